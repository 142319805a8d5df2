"""Chaurasia's procedure for the constants of eqs. 5 and 14.

Each cell's limit is its mean rate over the largest n; a is fitted to the limits; then w, k, c
(and r) are fitted to the gaps between limit and rate. All three steps are least squares.

Intervals come from the delta method and cover Monte Carlo error. The cells of one n share their
data sets, so the variance is taken between batches of replicates, with an n's cells kept together.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, special

from selrate.config.analyses import MeanFunctionFit
from selrate.curves.published import MeanFunction
from selrate.rates.tally import Tally
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints

A_BOUNDS = (0, 1)
SMALLEST = 1e-6  # stands for the open end of (0, 1]
LATE = 0.8  # by default the limit is the mean rate from this share of the largest n on
STARTS = 4  # eq. 14 is started from this many dips in r, and from the best values near them


def fit_tally(study: SubsetStudy, tally: Tally, options: MeanFunctionFit) -> pd.DataFrame:
    """A row a constant, for each scenario, method and true model, and all true models pooled."""
    rows = []
    rest = tally.correct
    for labels, scenario in study.scenarios:
        # The tally has a row for each scenario, n and cell, in that order.
        correct, rest = np.split(rest, [len(scenario.n) * len(scenario.cells)])
        by_n = np.stack(np.split(correct, len(scenario.n)))
        for row in _fit_scenario(scenario, by_n, tally.replicates[0, 0], options):
            rows.append((*labels.values(), *row))
    return pd.DataFrame(rows, columns=[*study.varied, *options.columns])


def _fit_scenario(
    study: SubsetStudy, correct: Ints, sizes: Ints, options: MeanFunctionFit
) -> Iterator[tuple]:
    """`correct` is n × cells × methods × batches, and `sizes` has each batch's replicates."""
    n = np.array(study.n, float)
    correct = correct[n >= options.n_from]
    n = n[n >= options.n_from, None]
    late = n >= (options.limit_from or LATE * n[-1])
    p, p_true = np.transpose([(p, study.true_size(truth)) for p, truth in study.cells])
    d = p - p_true
    noisy = d > 0  # without noise predictors the equation is 1 whatever its constants
    groups = {str(k): noisy & (p_true == k) for k in np.unique(p_true[noisy])}
    if len(groups) > 1:
        groups["all"] = noisy

    for index, method in enumerate(study.methods):
        # Each procedure's known a, if any, and whether w is free.
        procedures: dict[str, tuple[float | None, bool]] = {"paper": (None, False)}
        if method.name in options.known_a or options.free_w:
            procedures["adjusted"] = options.known_a.get(method.name), options.free_w
        for group, cells in groups.items():
            hits = correct[:, cells, index]
            rates = hits.sum(axis=-1) / sizes.sum()
            grid = _Grid(n, p[cells], d[cells])
            for procedure, settings in procedures.items():
                constants = _fit(grid, rates, late / late.sum(), options.equation, *settings)
                for name, estimate, influence, bounds in constants:
                    if not hits.any():
                        estimate = np.nan  # there is no curve; the optimiser just ends at a bound
                    half = _half_width(influence, hits, sizes)
                    low, high = np.clip([estimate - half, estimate + half], *bounds)
                    at_bound = np.isclose(estimate, bounds, atol=1e-5).any()
                    yield method.name, group, procedure, name, estimate, low, high, at_bound


class _Grid(NamedTuple):
    """The cells of a fit. The three broadcast together, as a column of n and rows of p and d."""

    n: Floats
    p: Ints
    d: Ints


Bounds = dict[str, tuple[float, float]]


def _fit(
    grid: _Grid, rates: Floats, share: Floats, equation: int, known_a: float | None, free_w: bool
) -> Iterator[tuple[str, float, Floats, tuple[float, float]]]:
    """The paper's three steps. `share` is each n's weight in a cell's limit.

    It gives each constant's name, its estimate, its derivative with respect to each cell's rate,
    and its bounds.
    """
    if known_a is None:
        limits = (share * rates).sum(axis=0)
        a = optimize.least_squares(
            lambda a: 2 ** (-a * grid.d) - limits, 0.2, bounds=A_BOUNDS, gtol=1e-14
        )
        yield "a", a.x[0], share * np.linalg.pinv(a.jac), A_BOUNDS
    else:
        limits = 2.0 ** (-known_a * grid.d)
        share = np.zeros_like(rates)  # no rate has a part in these limits
        yield "a", known_a, share, A_BOUNDS

    bounds, fit = _fit_gaps(grid, limits, rates, equation, free_w, floored=equation == 14)
    estimates = fit.x if fit.success else fit.x * np.nan
    # Least squares moves the estimates by the Jacobian's pseudo-inverse times a change in the gaps.
    # Its columns are scaled first, since r and w differ by orders of magnitude.
    scale = np.maximum(np.linalg.norm(fit.jac, axis=0), 1e-300)
    to_gaps = (np.linalg.pinv(fit.jac / scale) / scale[:, None]).reshape(-1, *rates.shape)
    for name, estimate, influence in zip(bounds, estimates, to_gaps, strict=True):
        # A rate lowers its own gap, and a late one also raises all the gaps of its cell.
        yield name, estimate, share * influence.sum(axis=0) - influence, bounds[name]


def closest_residuals(n: Floats, p: Ints, d: Ints, rates: Floats, equation: int) -> Floats:
    """The rates less the nearest eq. 5 or 14 with a = 0, in the paper's bounds and floored at 0."""
    _, fit = _fit_gaps(_Grid(n, p, d), 1, rates, equation, free_w=False, floored=True)
    return fit.fun


def _fit_gaps(
    grid: _Grid, limits: Floats | int, rates: Floats, equation: int, free_w: bool, *, floored: bool
) -> tuple[Bounds, optimize.OptimizeResult]:
    """The constants that are fitted, with their bounds, and the fit."""
    bounds = {"w": (SMALLEST, 1e6 if free_w else 1.0), "k": (SMALLEST, 1.0), "c": (SMALLEST, 1.0)}
    if equation == 14:
        bounds["r"] = 0.0, grid.n.max() - grid.p.max()
    if len(set(grid.d)) == 1:
        del bounds["k"]  # w·d^k is then one number, and k stays 1
    gaps = limits - rates

    def residuals(values: Sequence[Any]) -> Floats:
        gap = 1 - MeanFunction(a=0, **{"k": 1} | dict(zip(bounds, values, strict=True))).rate(*grid)
        # A floored curve is zero up to n = p + r, and where it is still negative after that.
        return (np.fmin(gap, limits) if floored else gap) - gaps

    starts = [(0.5,) * len(bounds)]
    if "r" in bounds:
        starts = _starts(np.broadcast_to(grid.n, rates.shape), residuals, bounds)
    box = np.transpose(list(bounds.values()))
    fits = [
        optimize.least_squares(lambda at: residuals(at).ravel(), start, bounds=box, x_scale="jac")
        for start in dict.fromkeys(starts)
    ]
    return bounds, min(fits, key=lambda fit: fit.cost)


def _starts(
    n: Floats, residuals: Callable[[Sequence[Any]], Floats], bounds: Bounds
) -> list[tuple[float, ...]]:
    """Eq. 14's loss has a local minimum between any two sample sizes, so a coarse search leads."""
    tried: dict[str, Any] = {
        "w": [w for w in (0.3, 0.99, 3, 10, 30, 100) if w < bounds["w"][1]],
        "k": [0.3, 0.65, 0.99],
        "c": np.linspace(0.2, 0.99, 12),
    }
    axes = [values for name, values in tried.items() if name in bounds]
    points = list(itertools.product(*axes))
    lattice = [axis[..., None, None] for axis in np.ix_(*axes)]  # the last two are the rates'
    # For each r, the least loss over the lattice of w, k and c, and where it is.
    found = []
    for r in np.linspace(0, min(np.quantile(n, 0.4), bounds["r"][1]), 100, endpoint=False):
        loss = (residuals([*lattice, r]) ** 2).sum(axis=(-2, -1))
        found.append((loss.min(), (*points[loss.argmin()], r)))
    # A dip is an r whose loss is the least of itself and its two neighbours.
    dips = [here for i, here in enumerate(found) if here == min(found[max(i - 1, 0) : i + 2])]
    return [at for _, at in sorted(dips)[:STARTS] + sorted(found)[1:STARTS]]


def _half_width(influence: Floats, hits: Ints, sizes: Ints) -> float:
    """Of the 95% interval of Σ influence × rate. `hits` is n × cells × batches."""
    hits = hits[..., sizes > 0]
    sizes = sizes[sizes > 0]
    # The sum's terms for one n, computed from each batch alone. Different n are independent.
    means = np.einsum("nc,ncb->nb", influence, hits) / sizes
    centred = means - np.average(means, axis=1, weights=sizes, keepdims=True)
    variances = (centred**2 @ sizes) / (len(sizes) - 1) / sizes.sum()
    if not variances.any():
        return 0.0
    # Satterthwaite's degrees of freedom: a few small n can carry most of the variance.
    df = (len(sizes) - 1) * variances.sum() ** 2 / (variances**2).sum()
    return float(special.stdtrit(df, 0.975) * np.sqrt(variances.sum()))
