"""The path of penalised fits: `solver.py` at each λ in turn, from the largest down."""

import math

import numpy as np

from selrate.methods.penalised import loss
from selrate.methods.penalised.active import Objective
from selrate.methods.penalised.grid import Grid, fill, is_last
from selrate.methods.penalised.loss import Likelihood, Problem
from selrate.methods.penalised.penalties import Penalty
from selrate.methods.penalised.solver import Progress, Work, solve
from selrate.support.arrays import Floats
from selrate.support.jit import entry, kernel

_HUGE_LAMBDA = 1e100
_LEAST_ALPHA = 1e-3  # glmnet's, for the first λ of a ridge
# A path needs more than this much left to explain: of a GLM's deviance; of a linear model's y'y.
_LEAST_DEVIANCE = 1e-6
_LEAST_SHARE = 1e-12


def solve_paths(
    likelihood: Likelihood,
    batch: Problem,
    units: Floats,
    penalty: Penalty,
    lambdas: Floats,
    grid: Grid,
) -> tuple[Floats, Floats]:
    """The coefficients and deviances at `lambdas`, a row a data set, which the grid may fill in.

    Each data set's coefficients are multiplied by its `units`, which undo the standardising.
    The deviance is ∞ past the end of a path, and NaN where a fit was not found.
    """
    _, p, rows = batch.x.shape
    coefficients = np.zeros((*lambdas.shape, p))
    deviances = np.full(lambdas.shape, np.inf)
    # Only a ridge can tell more columns apart than there are rows.
    most = p if penalty.alpha < 1 else min(p, rows + 1)
    work = Work.empty(p, rows, most)
    past = np.zeros((2, 2, p))
    _paths(likelihood, batch, units, penalty, grid, lambdas, coefficients, deviances, work, past)
    return coefficients, deviances


@entry
def _paths(
    likelihood: Likelihood,
    batch: Problem,
    units: Floats,
    penalty: Penalty,
    grid: Grid,
    lambdas: Floats,
    coefficients: Floats,
    deviances: Floats,
    work: Work,
    past: Floats,
) -> None:
    fit, active = work[:2]
    x, y, factors, prior, n, gram, intercepts = batch
    lasso = Penalty(1.0, 0.0, 0.0, 0.0)
    for r in range(len(lambdas)):
        problem = Problem(x[r], y[r], factors[r], prior, n, gram, intercepts)
        loss.load(likelihood, problem, fit)
        for j in range(len(fit.theta)):
            active.sign[j] = work.trend[0, j] = work.trend[1, j] = 0.0
            active.stiffness[j] = 1.0
        deviance = loss.evaluate(likelihood, problem, fit, active.members[:0])
        now = Progress(0, deviance, loss.total_weight(problem, fit), 0.0)

        # Fit the intercept alone, and then the kept columns too.
        intercept = Problem(x[r], y[r], factors[r, :intercepts], prior, n, gram, intercepts)
        now = solve(likelihood, Objective(intercept, lasso, _HUGE_LAMBDA), 1.0, 0.0, now, work)
        null = now.deviance
        now = solve(likelihood, Objective(problem, lasso, _HUGE_LAMBDA), 1.0, 0.0, now, work)
        sigma = 1.0
        least = _LEAST_DEVIANCE
        if likelihood is None:
            sigma = math.sqrt(now.deviance / n)
            least = _LEAST_SHARE * n
        if grid.ratio > 0:
            if not now.deviance > least:
                deviances[r, 0] = math.nan
                continue
            fill(grid, lambdas[r], _first_lambda(problem, work) / max(penalty.alpha, _LEAST_ALPHA))

        floor = grid.saturated * null
        for k in range(lambdas.shape[1]):
            if math.isnan(lambdas[r, k]):
                break
            if likelihood is not None:
                q = lambdas[r, k] / lambdas[r, k - 1] if k > len(past) else 0.0
                _extrapolate(fit.theta, q, past[0], work.trend[0])
                _extrapolate(fit.score, q, past[1], work.trend[1])
            objective = Objective(problem, penalty, lambdas[r, k])
            now = solve(likelihood, objective, sigma, floor, now, work)
            # Near saturation a rescaled fit may cease to exist. ncvreg's path ends there too.
            if k > 0 and grid.saturated > 0 and not now.deviance >= floor:
                break
            deviances[r, k] = now.deviance
            for j in active.members[: now.size]:
                coefficients[r, k, j] = fit.theta[j] * units[r, j]
            if math.isnan(now.deviance) or is_last(grid, deviances[r], k, null):
                break


@kernel
def _first_lambda(problem: Problem, work: Work) -> float:
    """The least λ at which the lasso holds only the kept columns."""
    columns = work.entering
    for j in range(len(columns)):
        columns[j] = j
    loss.renew_scores(problem, work.fit, columns)
    largest = 0.0
    for j in columns:
        if problem.factors[j] > 0:
            largest = max(largest, abs(work.fit.score[j]) / problem.factors[j])
    return largest / problem.n


@kernel
def _extrapolate(values: Floats, q: float, past: Floats, change: Floats) -> None:
    """The next change in `values`, were they quadratic in λ, which falls by a factor q each time.

    `past` has their values at the two λs before, and is moved on by one.
    """
    for j in range(len(values)):
        change[j] = (q + q**2) * (values[j] - past[0, j]) - q**3 * (past[0, j] - past[1, j])
        past[1, j] = past[0, j]
        past[0, j] = values[j]
