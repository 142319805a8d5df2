"""The lasso path of a binomial or Poisson model, by Newton steps on the active columns.

It minimises deviance / 2 + λ·Σ weight[j]·|θ[j]|. While the signs hold the penalty is linear, so a
step solves a linear system; a coefficient that would change sign stops at zero and leaves.
"""

import math

import numpy as np

from selrate.families.rows import OFFSET, PREDICTOR, RESIDUAL, WEIGHT
from selrate.methods.lasso_grid import fill_grid, path_ends
from selrate.methods.sweep import ALIASED, dot, products
from selrate.search.glm.design_sums import combine, cross_products
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import Batch, Workspace, load, workspace
from selrate.search.glm.newton_step import DELTA, THETA
from selrate.support.arrays import Floats
from selrate.support.jit import entry, kernel

TOLERANCE = 1e-5  # of the optimality conditions, in standard deviations of a column's score
MAX_ITERATIONS = 500
DAMPING = 1e-11
# Rows of `state`, each with an entry a column.
COEFFICIENT, BEFORE, ORIGIN, NORM, SCORE, PULL = range(6)


def glm_lasso(
    family: Kernels,
    kind: int,
    batch: Batch,
    weights: Floats,
    lambdas: Floats,
    ratio: float,
) -> tuple[Floats, Floats]:
    """The coefficients and deviances at `lambdas`, as in `linear_lasso`.

    The first column is the intercept's: ones, or zeros if there is none.
    `kind` is the family, as `path_ends` takes it.
    """
    _, p, n = batch.x.shape
    coefficients, deviances = np.zeros((*lambdas.shape, p)), np.full(lambdas.shape, np.inf)
    work, state = workspace(n, min(p, n + 1), 1, 0), np.empty((PULL + 1, p))
    _path(family, kind, batch, weights, ratio, lambdas, coefficients, deviances, work, state)
    return coefficients, deviances


@entry
def _path(
    family: Kernels,
    kind: int,
    batch: Batch,
    weights: Floats,
    ratio: float,
    lambdas: Floats,
    coefficients: Floats,
    deviances: Floats,
    work: Workspace,
    state: Floats,
) -> None:
    theta, before = state[COEFFICIENT], state[BEFORE]
    for r in range(len(deviances)):
        x, weight, grid, deviance = batch.x[r], weights[r], lambdas[r], deviances[r]
        load(family, batch, r, work)
        for j in range(len(x)):
            theta[j], state[NORM, j] = 0.0, math.sqrt(dot(x[j], x[j]) / x.shape[1])
        null = _solve(family, x[:1], weight, math.inf, work, state)
        unpenalised = _solve(family, x, weight, math.inf, work, state)
        if ratio > 0:
            if not unpenalised > 1e-6:
                deviance[0] = math.nan
                continue
            largest = 0.0
            for j in range(len(x)):
                largest = max(largest, abs(state[SCORE, j]) / weight[j] if weight[j] else 0.0)
            fill_grid(grid, largest, ratio)

        for k in range(len(grid)):
            if math.isnan(grid[k]):
                break
            # The path is smooth in log λ, so the last step is a good guess at the next.
            for j in range(len(x)):
                guess = 2 * theta[j] - before[j] if k > 1 else theta[j]
                before[j], theta[j] = theta[j], guess if guess * theta[j] > 0 else 0.0
            deviance[k] = _solve(family, x, weight, grid[k], work, state)
            for j in range(len(x)):
                coefficients[r, k, j] = theta[j]
            if math.isnan(deviance[k]) or (ratio > 0 and path_ends(kind, deviance, k, null)):
                break


@kernel
def _solve(
    family: Kernels, x: Floats, weight: Floats, lam: float, work: Workspace, state: Floats
) -> float:
    """Move θ to the optimum at λ. Returns its deviance, or NaN if it is not found."""
    theta, origin, columns = state[COEFFICIENT], state[ORIGIN], work.columns
    previous = math.inf
    for _ in range(MAX_ITERATIONS):
        size, penalty = 0, 0.0
        for j in range(len(x)):
            if theta[j] != 0:
                columns[size], work.vectors[THETA, size] = j, theta[j]
                size, penalty = (
                    size + 1,
                    penalty + (lam * weight[j] * abs(theta[j]) if weight[j] else 0.0),
                )
        deviance = _evaluate(family, x, size, work)
        objective = deviance / 2 + penalty
        if not objective <= previous + 1e-12 * (1 + abs(previous)):
            for j in range(len(x)):
                theta[j] = origin[j] + (theta[j] - origin[j]) / 4
            continue
        size, optimal = _violations(x, weight, lam, size, work, state)
        if optimal:
            return deviance
        previous = objective
        for j in range(len(x)):
            origin[j] = theta[j]
        _step(x, size, work, state)
    return math.nan


@kernel
def _evaluate(family: Kernels, x: Floats, size: int, work: Workspace) -> float:
    """Given η as an offset, the family reports its deviance even if η separates the data."""
    rows, theta = work.rows, work.vectors[THETA]
    combine(x, work.columns, size, theta, rows[OFFSET])
    for i in range(rows.shape[1]):
        rows[PREDICTOR, i] = rows[OFFSET, i]
    return family.evaluate(rows, work.nuisance, 1, False)


@kernel
def _violations(
    x: Floats, weight: Floats, lam: float, size: int, work: Workspace, state: Floats
) -> tuple[int, bool]:
    """Add the columns that should enter. Returns how many there are, and whether θ is optimal."""
    theta, information, optimal = state[COEFFICIENT], 0.0, True
    for i in range(x.shape[1]):
        information += work.rows[WEIGHT, i]
    tolerance = TOLERANCE * math.sqrt(information)
    products(x, work.rows[RESIDUAL], state[SCORE])
    for j in range(len(x)):
        score, bound = state[SCORE, j], lam * weight[j] if weight[j] else 0.0
        state[PULL, j] = math.copysign(bound, theta[j] if theta[j] else score)
        gap = abs(score - state[PULL, j]) if theta[j] else abs(score) - bound
        if gap > tolerance * state[NORM, j]:
            optimal = False
            if theta[j] == 0 and size < len(work.columns) - 2:
                work.columns[size] = j
                size += 1
    return size, optimal


@kernel
def _step(x: Floats, size: int, work: Workspace, state: Floats) -> None:
    """A Newton step, as far as the first coefficient that reaches zero."""
    rows, _, vectors, matrices, columns, _ = work
    theta, pull, delta, tried = state[COEFFICIENT], state[PULL], vectors[DELTA], size + 1
    while size < tried:
        cross_products(x, columns, size, rows[RESIDUAL], rows[WEIGHT], delta, matrices[0])
        for a in range(size):
            delta[a] -= pull[columns[a]]
        _solve_damped(matrices[0], size, delta)
        # A column that would enter with the wrong sign stays out.
        tried, size = size, 0
        for a in range(tried):
            j = columns[a]
            if theta[j] != 0 or delta[a] * pull[j] >= 0:
                columns[size] = j
                size += 1

    length, leaving = 1.0, -1
    for a in range(size):
        j = columns[a]
        if (theta[j] + length * delta[a]) * pull[j] < 0:
            length, leaving = -theta[j] / delta[a], j
    for a in range(size):
        theta[columns[a]] = 0.0 if columns[a] == leaving else theta[columns[a]] + length * delta[a]


@kernel
def _solve_damped(matrix: Floats, size: int, vector: Floats) -> None:
    """Solve in place, by Cholesky, from the lower triangle.

    A column can be a combination of earlier ones. If they can do its work it stays as it is;
    otherwise it takes a long step, which ends when it has replaced one of them.
    """
    for a in range(size):
        row = matrix[a]
        for b in range(a):
            row[b] = (row[b] - dot(row[:b], matrix[b, :b])) / matrix[b, b]
        rest, gradient = row[a] - dot(row[:a], row[:a]), vector[a] - dot(row[:a], vector[:a])
        idle = rest <= ALIASED * row[a] and gradient**2 <= (TOLERANCE / 10) ** 2 * row[a]
        row[a] = 1e100 if idle else math.sqrt(max(rest, DAMPING * row[a]) + 1e-300)
        vector[a] = 0.0 if idle else gradient / row[a]
    for a in range(size - 1, -1, -1):
        vector[a] /= matrix[a, a]
        for b in range(a):
            vector[b] -= matrix[a, b] * vector[a]
