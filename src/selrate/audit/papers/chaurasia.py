"""Chaurasia's equations, their fit to simulated rates, and the exact values they stand for."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from selrate.audit import observed
from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.verdicts import Computed, critical_z
from selrate.curves import bounds
from selrate.curves.fitting import closest_residuals
from selrate.curves.published import aic_most_noise, published_curve, published_sample_size
from selrate.studies.expressions import evaluate
from selrate.support.arrays import Floats
from selrate.support.schema import Count, Grid, Names, Probability
from selrate.support.where import Where


def curve(
    criterion: str,
    n: str,
    p: Count,
    d: Count,
    part: Literal["rate", "limit", "gap"] = "rate",
    a: float | None = None,
) -> Floats:
    """Eq. 8 or 9, its limit, or the gap between the two. n may be a formula, and a another."""
    equation = published_curve(criterion)
    if a is not None:
        equation = replace(equation, a=a)
    rate = equation.rate(evaluate(n), p, d)
    limit = equation.limit(d)
    return {"rate": rate, "limit": limit, "gap": limit - rate}[part]


def limit_sum(criterion: str, terms: Count) -> float:
    """§4's series: the limits of eq. 8 or 9 at d = 0, 1, …, added up to so many terms."""
    return published_curve(criterion).limit(range(terms)).sum()


def sample_size(criterion: str, p: Count, d: Count, reliability: Probability) -> float:
    """Eq. 11 or 12."""
    return published_sample_size(criterion, p, d, reliability) or np.nan


def most_noise(reliability: Probability) -> int:
    """Eq. 13."""
    return aic_most_noise(reliability)


def defined(n: Grid, p: Count, r: float) -> float:
    """The share of these n at which eq. 14, with eq. 9's other constants, is a real number."""
    return np.isfinite(replace(published_curve("bic"), r=r).rate(n, p, 1)).mean()


def aic_limit(d: Count) -> float:
    """AIC's exact rate as n → ∞, with d independent noise predictors: each must have χ²₁ < 2."""
    return special.chdtr(1, 2) ** d


def rate_bound(criterion: str, n: Count, p: Count, d: Count) -> list[Computed]:
    """The most that the rate can be with independent normal predictors, for any coefficients."""
    cell = f"n = {n}, p = {p}, p* = {p - d}"
    return [Computed.rate_at_most(bounds.rate_bound(criterion, n, p, d), cell)]


def tail(law: Literal["normal", "t5", "laplace"], beyond: float) -> float:
    """P(|ε| > beyond)."""
    below = {
        "normal": special.ndtr(-beyond),
        "t5": special.stdtr(5, -beyond),
        "laplace": np.exp(-beyond) / 2,
    }
    return 2 * below[law]


def misfit(evidence: Evidence, alpha: float, of: Names, where: Where) -> list[Computed]:
    """The simulated rate less eq. 8 or 9."""
    rows = observed.selected(evidence, of, where, "p_true")
    found = []
    for row in rows:
        ours = observed.simulated(row, "rate", alpha / len(rows))
        drawn = published_curve(row["criterion"]).rate(row["n"], row["p"], row["p"] - row["p_true"])
        cell = f"{row['cell']} (rate {ours.value:.3f}, equation {drawn:.3f})"
        found.append(observed.less(ours, Computed.exact(drawn))._replace(cell=cell))
    return found


def constant(evidence: Evidence, alpha: float, of: Names, where: Where) -> list[Computed]:
    """A fitted constant of the mean function. Unless `where` names a cut in n, it has the least."""
    rows = pd.DataFrame(observed.selected(evidence, of, where, "estimate"))
    if "n_from" in rows:
        rows = rows[rows.n_from == rows.n_from.min()]
    found = []
    for row in rows.itertuples():
        # The fit's 95% interval is cut at the constant's bounds, so its longer arm is the true one.
        se = max(row.estimate - row.low, row.high - row.estimate) / critical_z(0.05)
        found.append(Computed.of_mean(row.estimate, se, row.replicates, alpha / len(rows)))
    return found


def fit_error(
    evidence: Evidence, alpha: float, of: Names, where: Where, equation: Literal[5, 14]
) -> list[Computed]:
    """The root mean square error of the best eq. 5 or 14, with a = 0."""
    rows = pd.DataFrame(observed.selected(evidence, of, where, "p_true"))
    return [_by_delta_method(*_best_fit(rows, equation), rows, alpha)]


def shift_gain(evidence: Evidence, alpha: float, of: Names, where: Where) -> list[Computed]:
    """The root mean square error of the best eq. 5 less that of the best eq. 14."""
    rows = pd.DataFrame(observed.selected(evidence, of, where, "p_true"))
    plain, plain_slopes = _best_fit(rows, 5)
    shifted, shifted_slopes = _best_fit(rows, 14)
    gain = _by_delta_method(plain - shifted, plain_slopes - shifted_slopes, rows, alpha)
    return [gain._replace(cell=f"errors of {plain:.3f} and {shifted:.3f}")]


def _best_fit(rows: pd.DataFrame, equation: int) -> tuple[float, Floats]:
    """Its error, and that error's slope in each rate. At an optimum the constants may be held."""
    if rows.n.nunique() < 5 or rows.criterion.nunique() > 1:
        raise NoEvidence("It needs one criterion's rates at five sample sizes or more.")
    n, p, p_true, rates = rows[["n", "p", "p_true", "rate"]].to_numpy().T
    residuals = closest_residuals(n, p, p - p_true, rates, equation)
    error = np.sqrt(np.mean(residuals**2))
    return error, residuals / len(rows) / max(error, 1e-12)


def _by_delta_method(value: float, slopes: Floats, rows: pd.DataFrame, alpha: float) -> Computed:
    """A function of the rows' rates, given its slope in each."""
    shrunk = (rows.rate * rows.replicates + 1) / (rows.replicates + 2)  # so that no variance is 0
    terms = abs(slopes) * np.sqrt(shrunk * (1 - shrunk) / rows.replicates)
    se = math.hypot(*terms.groupby(rows.n).sum())  # the cells of one n share their data sets
    return Computed.of_mean(value, se, rows.replicates.min(), alpha)


QUANTITIES: list[Callable[..., Any]] = [
    *(curve, limit_sum, sample_size, most_noise, defined, aic_limit, rate_bound, tail),
    *(misfit, constant, fit_error, shift_gain),
]
