"""Quantities for Joo's models and theory. None has Monte Carlo error."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.verdicts import Computed
from selrate.curves.bounds import aic_overfit_bound, cv_overfit_bound
from selrate.curves.error_rates import exact_rates
from selrate.curves.exact import nested_wins
from selrate.search.logspline import fit_logspline
from selrate.studies.candidate_study import Candidate, Case
from selrate.studies.expressions import evaluate
from selrate.support.arrays import Floats
from selrate.support.rank import orthonormal
from selrate.support.schema import Count, Names

POINTS = 200  # enough to tell the papers' basis functions apart
Range = tuple[float, float]


def dimension(models: list[Candidate], x: Range) -> int:
    """The number of coefficients in the model that encompasses these."""
    grid = np.linspace(*x, POINTS)
    union = orthonormal(np.column_stack([model.basis(grid) for model in models]))
    return union.shape[1]


def sizes(evidence: Evidence, of: str, place: Count, ascending: bool = False) -> list[Computed]:
    """The number of coefficients of a study's first, second, … candidate."""
    study = evidence.study(of)
    found = [model.size(study.n[0]) for model in study.candidates.values()]
    if ascending:
        found.sort()
    return [Computed.exact(size) for size in found[place - 1 : place]]


def grid_step(evidence: Evidence, of: str) -> float:
    """The step between the x of a study's first case, times n − 1."""
    study = evidence.study(of)
    x = study.cases[0].grid(study.n[0])
    return round((x[1] - x[0]) * (len(x) - 1), 9)


def exact_error(evidence: Evidence, of: str, case: Case) -> list[Computed]:
    """The exact error rates of a study's two candidates in a case of the ledger's own."""
    study = evidence.study(of)
    if len(study.candidates) != 2 or case.best not in study.candidates:
        raise NoEvidence(f"This run's {of} has other candidates than the paper's.")
    rows = exact_rates(study.changed(cases=[case])).itertuples()
    return [Computed.exact(row.error_rate, f"{row.criterion}, n = {row.n}") for row in rows]


def null_error(evidence: Evidence, of: str, criteria: Names, n: Count) -> list[Computed]:
    """The exact error rate in case (ii), for two nested candidates and a truth in the smaller.

    The F statistic is then central, so no design matrix is needed and n can be of any size.
    """
    study = evidence.study(of)
    known = {c.name: c for c in study.criteria if not c.cross_validates}
    if not study.reduces or set(criteria) - set(known):
        raise NoEvidence(f"This run's {of} has no exact rate for {', '.join(criteria)}.")
    small, large = sorted(model.size(n) for model in study.candidates.values())
    found = []
    for name in criteria:
        gap = np.ptp(study.penalty(known[name], n, study.encompassing or large))
        error = nested_wins(n, small, large, gap, 0, 0).larger
        found.append(Computed.exact(error, f"{name}, n = {n:.0e}, {large} coefficients"))
    return found


def null_error_bound(evidence: Evidence, of: str, n: Count) -> list[Computed]:
    """The most that AIC's error rate in case (ii) can be."""
    sizes = sorted(model.size(n) for model in evidence.study(of).candidates.values())
    return [Computed.rate_at_most(aic_overfit_bound(n, sizes[0], sizes[-1]), f"n = {n:.0e}")]


def cv_error_bound(knots: str, n: Count) -> list[Computed]:
    """The most that CV(1)'s error rate in case (ii) can be. The knots are a formula in n."""
    count = int(evaluate(knots, n=n))
    return [Computed.rate_at_most(cv_overfit_bound(n, count), f"n = {n:.0e}, {count} knots")]


def approximation_error(models: list[Candidate], mean: str, x: Range, n: Count) -> list[Computed]:
    """The root mean square distance from a mean function to each model."""
    grid = np.linspace(*x, n)
    truth = evaluate(mean, x=grid)
    return [
        Computed.exact(_misfit(model, grid, truth), f"n = {n}, {model.size(n)} coefficients")
        for model in models
    ]


def logspline_as_normal(
    model: Candidate, y: str, x: Range, part: Literal["log-likelihood", "parameters"]
) -> float:
    """Eq. 1 with B = (y, y²), less normal regression, on data given by a formula in x."""
    grid = np.linspace(*x, POINTS)
    response = evaluate(y, x=grid)
    fit = fit_logspline(response, model.basis(grid))
    if part == "parameters":
        return fit.parameters - model.size(POINTS)
    sigma = _misfit(model, grid, response)
    return fit.log_likelihood + POINTS / 2 * np.log(2 * np.pi * np.e * sigma**2)


def _misfit(model: Candidate, x: Floats, y: Floats) -> float:
    """The root mean square of the least-squares residuals."""
    frame = orthonormal(model.basis(x))
    return np.sqrt(np.mean((y - frame @ (frame.T @ y)) ** 2))


QUANTITIES: list[Callable[..., Any]] = [
    *(dimension, sizes, grid_step, exact_error, null_error, null_error_bound),
    *(cv_error_bound, approximation_error, logspline_as_normal),
]
