"""The path of penalised fits: `solver.py` at each λ in turn, from the largest down."""

import math
from typing import NamedTuple

import numpy as np

from selrate.methods.penalised import loss
from selrate.methods.penalised.active import Objective
from selrate.methods.penalised.grid import Grid, is_last, lay_out
from selrate.methods.penalised.loss import Likelihood, Problem
from selrate.methods.penalised.penalties import LASSO, Penalty
from selrate.methods.penalised.solver import DEGREE, Progress, Work, solve
from selrate.support.arrays import Floats
from selrate.support.jit import entry, inlined_kernel, kernel
from selrate.support.vectors import fill

_HUGE_LAMBDA = 1e100
_LEAST_ALPHA = 1e-3  # glmnet's, for the first λ of a ridge
# A path needs more than this much left to explain: of a GLM's deviance; of a linear model's y'y.
_LEAST_DEVIANCE = 1e-6
_LEAST_SHARE = 1e-12
_COIN_TOSS = 2 * math.log(2)  # the deviance of a row that is given even odds


class _Points(NamedTuple):
    """The fits of one path. In a batch, each has one more axis."""

    lambdas: Floats
    coefficients: Floats
    deviances: Floats
    units: Floats
    """What each coefficient is multiplied by, to undo the standardising."""


def solve_paths(
    likelihood: Likelihood,
    batch: Problem,
    units: Floats,
    penalty: Penalty,
    lambdas: Floats,
    grid: Grid,
) -> tuple[Floats, Floats]:
    """The coefficients and deviances at `lambdas`, a row a data set, which the grid may fill in.

    Each data set's coefficients are multiplied by its `units`. The deviance is ∞ past the end of a
    path, and NaN where a fit was not found.
    """
    _, p, rows = batch.x.shape
    paths = _Points(lambdas, np.zeros((*lambdas.shape, p)), np.full(lambdas.shape, np.inf), units)
    # A path of one λ, so large that only the kept columns enter.
    kept = _Points(np.array([_HUGE_LAMBDA]), np.empty((1, p)), np.empty(1), np.ones(p))
    # Only a ridge can tell more columns apart than there are rows.
    most = p if penalty.alpha < 1 else min(p, rows + 1)
    _paths(likelihood, batch, penalty, grid, paths, kept, Work.empty(p, rows, most))
    return paths.coefficients, paths.deviances


@entry
def _paths(
    likelihood: Likelihood,
    batch: Problem,
    penalty: Penalty,
    grid: Grid,
    paths: _Points,
    kept: _Points,
    work: Work,
) -> None:
    fit, active = work[:2]
    x, y, factors, prior, n, gram, intercepts = batch
    lambdas, coefficients, deviances, units = paths
    for r in range(len(lambdas)):
        problem = Problem(x[r], y[r], factors[r], prior, n, gram, intercepts)
        loss.load(likelihood, problem, fit)
        fill(active.sign, 0.0)
        fill(active.stiffness, 1.0)
        deviance = loss.evaluate(likelihood, problem, fit, active.members[:0])
        now = Progress(0, deviance, loss.total_weight(problem, fit), 0.0)

        # Fit the intercept alone, and then the kept columns too.
        intercept = Problem(x[r], y[r], factors[r, :intercepts], prior, n, gram, intercepts)
        now = _follow(likelihood, intercept, LASSO, grid, 0.0, 1.0, now, kept, work)
        null = now.deviance
        now = _follow(likelihood, problem, LASSO, grid, 0.0, 1.0, now, kept, work)
        sigma = 1.0
        least = _LEAST_DEVIANCE
        if likelihood is None:
            sigma = math.sqrt(now.deviance / n)
            least = _LEAST_SHARE * n
        if grid.ratio > 0:
            if not now.deviance > least:
                deviances[r, 0] = math.nan
                continue
            largest = _first_lambda(problem, work) / max(penalty.alpha, _LEAST_ALPHA)
            lay_out(grid, lambdas[r], largest)
        path = _Points(lambdas[r], coefficients[r], deviances[r], units[r])
        _follow(likelihood, problem, penalty, grid, null, sigma, now, path, work)


@kernel
def _follow(
    likelihood: Likelihood,
    problem: Problem,
    penalty: Penalty,
    grid: Grid,
    null: float,
    sigma: float,
    now: Progress,
    path: _Points,
    work: Work,
) -> Progress:
    """Fit each λ of one path, starting from the fit in hand. `null` is the null deviance."""
    fit, active = work[:2]
    lambdas, coefficients, deviances, units = path
    # With large counts or many trials, even the true model leaves only a sliver of the null
    # deviance. So the null deviance is capped here at the most that a binary response can have.
    floor = grid.saturated * min(null, _COIN_TOSS * len(problem.prior))
    for k in range(len(lambdas)):
        if math.isnan(lambdas[k]):
            break
        if likelihood is not None:
            q = lambdas[k] / lambdas[k - 1]
            _extrapolate(fit.theta, q, k > DEGREE, work.trend[0])
            _extrapolate(fit.score, q, k > DEGREE, work.trend[1])
        now = solve(likelihood, Objective(problem, penalty, lambdas[k]), sigma, floor, now, work)
        # Near saturation a rescaled fit may cease to exist. ncvreg's path ends there too.
        if k > 0 and grid.saturated > 0 and not now.deviance >= floor:
            break
        deviances[k] = now.deviance
        for j in active.members[: now.size]:
            coefficients[k, j] = fit.theta[j] * units[j]
        if math.isnan(now.deviance) or is_last(grid, deviances, k, null):
            break
    return now


@kernel
def _first_lambda(problem: Problem, work: Work) -> float:
    """The least λ at which the lasso holds only the kept columns."""
    columns = work.active.places
    loss.renew_scores(problem, work.fit, columns)
    largest = 0.0
    for j in columns:
        if problem.factors[j] > 0:
            largest = max(largest, abs(work.fit.score[j]) / problem.factors[j])
    return largest / problem.n


@inlined_kernel
def _extrapolate(values: Floats, q: float, ready: bool, trend: Floats) -> None:
    """The next change in `values`, were they a polynomial in λ, which falls by a factor q a step.

    Let D₀ be the value, and Dₘ the change in Dₘ₋₁ beyond its multiplication by qᵐ⁻¹, so that Dₘ is
    free of the powers below λᵐ. The next change is Σ qᵐ·Dₘ, over m ≥ 1. Row m of `trend` keeps Dₘ,
    and its last row gets the change, which is 0 until enough fits have made it `ready`.
    """
    for j in range(len(values)):
        difference = values[j]
        power = 1.0
        change = 0.0
        for m in range(DEGREE):
            earlier = trend[m, j]
            trend[m, j] = difference
            difference -= power * earlier
            power *= q
            change += power * difference
        trend[DEGREE, j] = change if ready else 0.0
