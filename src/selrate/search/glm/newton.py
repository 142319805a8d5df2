"""Maximum likelihood for one model of any family, with certified lower bounds on the way."""

from typing import Any, NamedTuple

import numpy as np

from selrate.families.rows import (
    ESTIMATE,
    INFORMATION,
    OFFSET,
    PREDICTOR,
    PRIOR,
    RESPONSE,
    SEPARATING,
    STEP,
    WEIGHT,
    WIDTH,
    mixed,
)
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton_step import DELTA, ORIGIN, THETA, VECTORS
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import entry, kernel

# How a fit ends.
CONVERGED = 0
BOUNDED = 1  # stopped early with a lower bound
DIVERGED = 2  # the deviance has reached its infimum, which no finite estimate attains
SEPARATED = 3  # complete separation: the infimum is 0
STALLED = 4  # this and the next are failures
OVERFLOWED = 5

ZERO: Any = np.int64(0)  # for a plain 0, numba would compile a kernel a second time
MAX_ITERATIONS = 400
PRECISION = 1e-9  # of a deviance of ordinary size
ROUGH = 1.0  # a quadratic approximation this close to its bound is as good as converged
# Up to this variance inflation, rounding in an inverse costs a bound less than SLACK of its rise.
MAX_INFLATION, SLACK = 1e9, 1e-3

# Entries of `Workspace.scalars`.
AT_ZERO, ROUNDING, INFLATION, QUADRATIC, REACH, SPENT = range(6)


class Batch(NamedTuple):
    """Data sets. Each array's first axis has an entry a replicate, or one that all share."""

    x: Floats
    """… × columns × n."""
    y: Floats
    prior: Floats
    offset: Floats
    start: Floats
    """… × coefficients: every column's in each linear predictor in turn."""


class Workspace(NamedTuple):
    rows: Floats
    nuisance: Floats
    vectors: Floats
    matrices: Floats
    """The inverse of the information, and a spare."""
    columns: Ints
    """Those of the model in hand."""
    scalars: Floats


def workspace(n: int, columns: int, predictors: int, nuisance: int) -> Workspace:
    width = predictors * columns + nuisance + 2
    return Workspace(
        np.zeros((mixed(predictors, predictors, nuisance), n)),
        np.zeros((INFORMATION + nuisance, max(nuisance + 1, WIDTH))),
        np.zeros((VECTORS, width)),
        np.zeros((2, width, width)),
        np.zeros(columns + 2, np.int64),
        np.zeros(SPENT + 1),
    )


@kernel
def shared(r: int, entries: int) -> int:
    """Where replicate r is, in an array with this many entries."""
    return r if entries > 1 else 0


@kernel
def load(family: Kernels, batch: Batch, r: int, work: Workspace) -> None:
    """Make replicate r the data set in hand."""
    rows, _, vectors, _, _, scalars = work
    for target, source in ((RESPONSE, batch.y), (PRIOR, batch.prior), (OFFSET, batch.offset)):
        new, old = rows[target], source[shared(r, len(source))]
        for i in range(len(new)):
            new[i] = old[i]
    for j in range(vectors.shape[1]):
        vectors[THETA, j] = 0.0
    scalars[ROUNDING] = 0.0  # marks the data set as fresh
    at_zero, information = evaluate(family, rows, ZERO, vectors[THETA], work), 0.0
    for weight in rows[WEIGHT]:
        information += weight
    # With huge counts, the rounding of η puts a floor under the decrement.
    scalars[AT_ZERO] = at_zero
    scalars[ROUNDING] = PRECISION + 1e-28 * abs(at_zero) + 1e-26 * information


@kernel
def evaluate(family: Kernels, x: Floats, size: int, theta: Floats, work: Workspace) -> float:
    """The deviance at θ, with the derivatives in η left in the workspace."""
    rows, nuisance, _, _, columns, scalars = work
    family.predict(x, columns, size, family.predictors, theta, rows, nuisance, PREDICTOR)
    scalars[SPENT] += rows.shape[1] * family.predictors * (size / 3 + 7)
    return family.evaluate(rows, nuisance, family.predictors, scalars[ROUNDING] == 0)


@kernel
def excess_of_step(family: Kernels, x: Floats, size: int, work: Workspace) -> tuple[float, float]:
    """The excess and reach of the step vectors[DELTA], as `families/rows.py` defines them."""
    rows, nuisance, vectors, _, columns, scalars = work
    family.predict(x, columns, size, family.predictors, vectors[DELTA], rows, nuisance, STEP)
    scalars[SPENT] += rows.shape[1] * family.predictors * (size / 3 + 2) + 300
    return family.excess(rows, nuisance, family.predictors)


@kernel
def fit(
    family: Kernels, x: Floats, size: int, wanted: float, hopeless: float, work: Workspace
) -> tuple[int, float]:
    """Newton's method from vectors[THETA]. Returns the ending and the least deviance.

    It stops early, with a lower bound for the least deviance, once that exceeds `hopeless`, or
    exceeds `wanted` and is nearly tight. It leaves behind the quadratic approximation at θ: the
    step to its optimum, its value there (QUADRATIC) and the inverse of the information.
    """
    rows, nuisance, vectors, matrices, columns, scalars = work
    theta, delta, predictors = vectors[THETA], vectors[DELTA], family.predictors
    count = predictors * size + len(nuisance) - INFORMATION
    previous, length, trusted, iteration = np.inf, 1.0, False, 0
    for attempt in range(10 * MAX_ITERATIONS):
        deviance = evaluate(family, x, size, theta, work)
        if deviance == SEPARATING:
            return SEPARATED, 0.0
        if attempt == 0 and not deviance <= scalars[AT_ZERO] + scalars[ROUNDING]:
            for j in range(count):
                theta[j] = 0.0
            continue
        if iteration == 0 and not abs(deviance) < 1e299:
            return OVERFLOWED, np.nan
        precision = scalars[ROUNDING] + 1e-14 * abs(deviance if deviance < previous else previous)
        if not (deviance <= previous + precision or trusted):
            for j in range(count):
                theta[j] = vectors[ORIGIN, j] + 0.25 * length * delta[j]
            length *= 0.25
            continue

        decrement, inflation = family.solve(
            x, columns, size, predictors, rows, nuisance, vectors, matrices
        )
        if not abs(decrement) < 1e200:
            return OVERFLOWED, np.nan
        excess, reach = excess_of_step(family, x, size, work)
        scalars[SPENT] += count * count * (count + rows.shape[1] / 8)
        scalars[QUADRATIC], scalars[INFLATION] = deviance - decrement, inflation

        bound = deviance - decrement - excess
        near = 0.5 if family.certified else 0.01
        error = max(abs(excess), decrement * max(reach, 1e-4 if family.certified else 1e-2))
        if reach < near and error < precision and decrement >= 0:
            # One long step can take separated rows so far that the information forgets them.
            for i in range(rows.shape[1] if inflation > 1e13 else 0):
                if rows[WEIGHT, i] < 1e-15 * rows[PRIOR, i]:
                    return DIVERGED, bound
            return CONVERGED, bound
        # Each step divides the decrement by e, until X'WX is singular to rounding and it stalls.
        if abs(decrement) < precision * (0.01 if iteration < MAX_ITERATIONS // 2 else 10):
            return DIVERGED, deviance
        if family.certified and reach < 1 and inflation < MAX_INFLATION:
            bound -= SLACK * decrement
            if bound > hopeless or (bound > wanted and abs(excess) < ROUGH and reach < 0.9):
                return BOUNDED, bound
        iteration += 1
        if iteration == MAX_ITERATIONS:
            break

        # Close to the optimum, rounding in the deviance can exceed the gain of a sound step.
        previous, length = deviance, 1.0
        trusted = reach < 0.01 and abs(excess) < 0.01 * decrement
        for j in range(count):
            vectors[ORIGIN, j] = theta[j]
            theta[j] += delta[j]
    return STALLED, np.nan


@entry
def fit_each(
    family: Kernels,
    batch: Batch,
    selected: Flags,
    work: Workspace,
    endings: Ints,
    deviances: Floats,
    coefficients: Floats,
    covariances: Floats,
    estimates: Floats,
) -> None:
    """Fit each replicate's selected columns. Covariances are skipped if they have no room."""
    rows, nuisance, vectors, matrices, columns, _ = work
    theta, predictors, p = vectors[THETA], family.predictors, batch.x.shape[1]
    one_response = len(batch.y) == len(batch.prior) == len(batch.offset) == 1
    for r in range(len(endings)):
        if r == 0 or not one_response:
            load(family, batch, r, work)
        x, start = batch.x[shared(r, len(batch.x))], batch.start[shared(r, len(batch.start))]
        size = ZERO
        for j in range(p):
            if selected[shared(r, len(selected)), j]:
                columns[size] = j
                size += 1
        count = predictors * size
        for j in range(count + estimates.shape[1]):
            theta[j] = start[j // size * p + columns[j % size]] if j < count else 0.0
        endings[r], deviances[r] = fit(family, x, size, np.inf, np.inf, work)

        for j in range(count + estimates.shape[1] if endings[r] == CONVERGED else 0):
            theta[j] += vectors[DELTA, j]
        if endings[r] == CONVERGED and (covariances.size or estimates.size):
            evaluate(family, x, size, theta, work)
            if covariances.size:
                family.solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)
        for k in range(estimates.shape[1]):
            estimates[r, k] = nuisance[ESTIMATE, k]
        for j in range(count):
            a, column = j // size, columns[j % size]
            coefficients[r, a, column] = theta[j]
            for k in range(count if covariances.size else 0):
                value = np.nan if endings[r] == SEPARATED else matrices[0, j, k]
                covariances[r, a, column, k // size, columns[k % size]] = value
