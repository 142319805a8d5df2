"""Maximum likelihood for one model of any family, with certified lower bounds on the way.

At θ, with score g and information H, the deviance is approximated by D(θ) − 2g'δ + δ'Hδ. That is
least at the Newton step δ = H⁻¹g, where it has fallen by the *decrement* g'H⁻¹g. Under a canonical
link this is iteratively reweighted least squares (McCullagh and Nelder 1989, Generalized Linear
Models, section 2.5). With the step's *excess* and *reach*, which `families/rows.py` defines,

    least deviance ≥ D(θ) − decrement − excess,    if the reach is below 1.

So the least deviance is bracketed at each step, and a search can stop a fit once it knows enough.
Invariant: no accepted step raises the deviance, beyond rounding.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from selrate.search.glm.design_sums import SPARE_PLACES
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton_step import DELTA, INVERSE, ORIGIN, THETA, VECTORS
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import entry, kernel, step
from selrate.support.records import Record
from selrate.support.vectors import add_multiple, assign, fill

# How a fit ends.
CONVERGED = 0
BOUNDED = 1  # stopped early with a lower bound
DIVERGED = 2  # the deviance has reached its infimum, which no finite estimate attains
SEPARATED = 3  # complete separation: the infimum is 0
STALLED = 4  # this and the next are failures
OVERFLOWED = 5

ZERO: Any = np.int64(0)  # for a plain 0, numba would compile a kernel a second time
MAX_ITERATIONS = 400
MAX_EVALUATIONS = 10 * MAX_ITERATIONS
BACKTRACK = 0.25  # a step that raises the deviance is cut to this share
MAX_DEVIANCE = 1e299  # a point that a family calls IMPOSSIBLE is past this
MAX_DECREMENT = 1e200

# A deviance is sought to PRECISION, plus these shares of what its rounding error grows with.
PRECISION = 1e-9
OF_DEVIANCE = 1e-14
OF_DEVIANCE_AT_ZERO = 1e-28
OF_INFORMATION = 1e-26

# A fit can converge once its reach is NEAR. Its error is taken as at least a LEAST_ERROR share of
# the decrement. A family without a certified bound is held to more caution.
NEAR = 0.5
LEAST_ERROR = 1e-4
UNCERTIFIED_NEAR = 0.01
UNCERTIFIED_LEAST_ERROR = 0.01
TRUSTED = 0.01  # with a reach, and an excess over the decrement, below this, a step must be sound
# A fit that has not converged has diverged if its decrement is below this many times the precision,
VANISHING = 0.01
VANISHING_LATE = 10  # or this many, in the second half of its iterations.
# A sum over n rows can lose n times one term's rounding. So X'WX may be singular once n times its
# inflation passes SINGULAR. Separated rows' weights then stop falling, and they stop sooner if X is
# inflated by itself, as by a rare reference level. They are known by this share of their priors.
SINGULAR = 1e15
WEIGHTLESS = 1e-8

# A quadratic approximation is as good as converged if its excess and reach are below these.
ROUGH_EXCESS = 1.0
ROUGH_REACH = 0.9
# Up to this variance inflation, rounding in an inverse costs a bound less than SLACK of its rise.
MAX_INFLATION = 1e9
SLACK = 1e-3

# Work is counted in passes over one value.
COLUMNS_A_PASS = 3  # in forming η
PRODUCTS_A_PASS = 8  # in forming X'WX
LIKELIHOOD_PASSES = 7
EXCESS_PASSES = 2
STEP_WORK = 300


class Batch(NamedTuple):
    """Data sets. Each array's first axis has an entry a replicate, or one that all share."""

    x: Floats
    """… × columns × n."""
    y: Floats
    prior: Floats
    offset: Floats
    endings: Ints
    nuisance: Floats
    """These two always have an entry a replicate, which `report` fills."""


class Scalars(Record):
    at_zero: float
    """The data set's deviance at θ = 0."""
    precision: float
    """To which the data set's deviances are sought."""
    spent: float
    """Work, in passes over one value."""
    quadratic: float
    """The least value of the latest quadratic approximation."""
    inflation: float
    """That approximation's largest variance inflation factor."""
    reach: float
    """Of the latest bound in `bounds.py`."""


class Workspace(NamedTuple):
    """The data set in hand, and the fit of one model to it."""

    rows: Floats
    nuisance: Floats
    """These two are laid out in `families/rows.py`, and the next two in `newton_step.py`."""
    vectors: Floats
    matrices: Floats
    columns: Ints
    """Those of the model in hand."""
    scalars: Scalars


def workspace(n: int, columns: int, predictors: int, nuisance: int) -> Workspace:
    width = predictors * columns + nuisance + SPARE_PLACES
    return Workspace(
        np.zeros((mixed(predictors, predictors, nuisance), n)),
        np.zeros((INFORMATION + nuisance, max(nuisance + 1, WIDTH))),
        np.zeros((VECTORS, width)),
        np.zeros((2, width, width)),
        np.zeros(columns + SPARE_PLACES, np.int64),
        Scalars.new(),
    )


@step
def of_replicate(array: NDArray, r: int) -> NDArray:
    """Replicate r's entry, of an array that may have one entry for all."""
    return array[min(r, len(array) - 1)]


@step
def parameters(family: Kernels, size: int, work: Workspace) -> int:
    """How many a model with `size` columns has."""
    return family.predictors * size + len(work.nuisance) - INFORMATION


@kernel
def load(family: Kernels, batch: Batch, r: int, work: Workspace) -> None:
    """Make replicate r the data set in hand."""
    rows, _, vectors, _, _, scalars = work
    assign(rows[RESPONSE], of_replicate(batch.y, r))
    assign(rows[PRIOR], of_replicate(batch.prior, r))
    assign(rows[OFFSET], of_replicate(batch.offset, r))
    fill(vectors[THETA], 0.0)
    scalars.precision = 0.0  # marks the data set as fresh
    scalars.at_zero = evaluate(family, rows, ZERO, vectors[THETA], work)  # no column of x is read
    information = 0.0
    for weight in rows[WEIGHT]:
        information += weight
    # With huge counts, the rounding of η puts a floor under the decrement.
    scalars.precision = (
        PRECISION + OF_DEVIANCE_AT_ZERO * abs(scalars.at_zero) + OF_INFORMATION * information
    )


@kernel
def report(batch: Batch, r: int, ending: int, work: Workspace) -> None:
    """Note how a fit of replicate r ended, unless another ended worse, and its estimates."""
    batch.endings[r] = max(batch.endings[r], ending)
    assign(batch.nuisance[r, : len(work.nuisance) - INFORMATION], work.nuisance[ESTIMATE])


@kernel
def evaluate(family: Kernels, x: Floats, size: int, theta: Floats, work: Workspace) -> float:
    """The deviance at θ, with the derivatives in η left in the workspace."""
    rows, nuisance, _, _, columns, scalars = work
    family.predict(x, columns, size, family.predictors, theta, rows, nuisance, PREDICTOR)
    scalars.spent += rows.shape[1] * family.predictors * (size / COLUMNS_A_PASS + LIKELIHOOD_PASSES)
    fresh = scalars.precision == 0
    return family.evaluate(rows, nuisance, family.predictors, fresh)


@kernel
def excess_of_step(family: Kernels, x: Floats, size: int, work: Workspace) -> tuple[float, float]:
    """The excess and reach of the step vectors[DELTA], as `families/rows.py` defines them."""
    rows, nuisance, vectors, _, columns, scalars = work
    family.predict(x, columns, size, family.predictors, vectors[DELTA], rows, nuisance, STEP)
    passes = size / COLUMNS_A_PASS + EXCESS_PASSES
    scalars.spent += rows.shape[1] * family.predictors * passes + STEP_WORK
    return family.excess(rows, nuisance, family.predictors)


@kernel
def fit(
    family: Kernels, x: Floats, size: int, wanted: float, hopeless: float, work: Workspace
) -> tuple[int, float]:
    """Newton's method from vectors[THETA]. Returns the ending and the least deviance.

    It stops early, with a lower bound for the least deviance, once that exceeds `hopeless`, or
    exceeds `wanted` and is nearly tight. It leaves behind the quadratic approximation at θ: the
    step to its optimum, its value there and the inverse of the information.
    """
    rows, nuisance, vectors, matrices, columns, scalars = work
    count = parameters(family, size, work)
    theta = vectors[THETA, :count]
    origin = vectors[ORIGIN, :count]
    previous = np.inf  # the deviance at the origin, where the latest step began
    length = 1.0  # the share of that step that has been taken
    trusted = False
    iteration = 0
    for evaluation in range(MAX_EVALUATIONS):
        # 1. Evaluate θ. Give up a start that is worse than zero; shorten a step that went uphill.
        deviance = evaluate(family, x, size, theta, work)
        if deviance == SEPARATING:
            return SEPARATED, 0.0
        if evaluation == 0 and not deviance <= scalars.at_zero + scalars.precision:
            fill(theta, 0.0)
            continue
        if iteration == 0 and not abs(deviance) < MAX_DEVIANCE:
            return OVERFLOWED, np.nan
        lower = deviance if deviance < previous else previous  # never NaN
        precision = scalars.precision + OF_DEVIANCE * abs(lower)
        if not (deviance <= previous + precision or trusted):
            length *= BACKTRACK
            assign(theta, origin)
            add_multiple(theta, length, vectors[DELTA])
            continue

        # 2. Solve for the next step, and see how far the approximation can be believed.
        decrement, scalars.inflation = family.solve(
            x, columns, size, family.predictors, rows, nuisance, vectors, matrices
        )
        if not abs(decrement) < MAX_DECREMENT:
            return OVERFLOWED, np.nan
        excess, reach = excess_of_step(family, x, size, work)
        scalars.spent += count * count * (count + rows.shape[1] / PRODUCTS_A_PASS)
        scalars.quadratic = deviance - decrement

        # 3. Stop if the deviance is known, or if enough is known of it.
        bound = scalars.quadratic - excess
        if _has_converged(family.certified, decrement, excess, reach, precision):
            return DIVERGED if _has_lost_rows(rows, scalars.inflation) else CONVERGED, bound
        # At an outlying x even a converging step is long, but the one before it gained much.
        if _has_diverged(decrement, precision, iteration) and previous - deviance < precision:
            return DIVERGED, deviance
        if family.certified and reach < 1 and scalars.inflation < MAX_INFLATION:
            bound -= SLACK * decrement
            tight = abs(excess) < ROUGH_EXCESS and reach < ROUGH_REACH
            if bound > hopeless or (bound > wanted and tight):
                return BOUNDED, bound
        iteration += 1
        if iteration == MAX_ITERATIONS:
            break

        # 4. Take the step. Near the optimum, rounding in the deviance can hide a sound step's gain.
        previous = deviance
        length = 1.0
        trusted = reach < TRUSTED and abs(excess) < TRUSTED * decrement
        assign(origin, theta)
        add_multiple(theta, length, vectors[DELTA])
    return STALLED, np.nan


@step
def _has_converged(
    certified: bool, decrement: float, excess: float, reach: float, precision: float
) -> bool:
    """Whether the approximation's least value, less the excess, is the least deviance."""
    near = NEAR if certified else UNCERTIFIED_NEAR
    least_error = LEAST_ERROR if certified else UNCERTIFIED_LEAST_ERROR
    error = max(abs(excess), decrement * max(reach, least_error))
    return reach < near and error < precision and decrement >= 0


@step
def _has_diverged(decrement: float, precision: float, iteration: int) -> bool:
    """Whether the deviance has stopped falling, in a fit whose steps are still long.

    That is quasi-separation. Each step then divides the decrement by e, until X'WX is singular to
    rounding and it stalls; so a late iteration settles for less.
    """
    late = iteration >= MAX_ITERATIONS // 2
    return abs(decrement) < precision * (VANISHING_LATE if late else VANISHING)


@step
def _has_lost_rows(rows: Floats, inflation: float) -> bool:
    """Separated rows can get so light that the information forgets them, and the steps end."""
    n = rows.shape[1]
    if inflation * n > SINGULAR:
        for i in range(n):
            if rows[WEIGHT, i] < WEIGHTLESS * rows[PRIOR, i]:
                return True
    return False


@kernel
def position(family: Kernels, p: int, size: int, j: int, work: Workspace) -> int:
    """Where the jth parameter of a model with `size` columns is among those of all p."""
    if j >= family.predictors * size:
        return j + family.predictors * (p - size)
    return j // size * p + work.columns[j % size]


@entry
def fit_each(
    family: Kernels,
    batch: Batch,
    replicates: Ints,
    selected: Flags,
    work: Workspace,
    deviances: Floats,
    coefficients: Floats,
    covariances: Floats,
) -> None:
    """Fit these replicates' selected columns, and put the estimates in their `position`s.

    `covariances` is empty if they are not wanted.
    """
    rows, nuisance, vectors, matrices, columns, _ = work
    theta = vectors[THETA]
    one_response = len(batch.y) == len(batch.prior) == len(batch.offset) == 1
    nearby = -1  # the last fit to the same data, if any: its estimates are a good start
    for r in replicates:
        if r == replicates[0] or not one_response:
            load(family, batch, r, work)
        x = of_replicate(batch.x, r)
        size = ZERO
        for j, is_selected in enumerate(of_replicate(selected, r)):
            if is_selected:
                columns[size] = j
                size += 1
        count = family.predictors * size
        fill(theta, 0.0)
        for j in range(count if nearby >= 0 else 0):
            theta[j] = coefficients[nearby, position(family, len(x), size, j, work)]
        ending, deviances[r] = fit(family, x, size, np.inf, np.inf, work)

        # A fit ends one step short of its estimates. Take that step, and update what depends on it.
        if ending == CONVERGED:
            if one_response and len(batch.x) == 1:
                nearby = r
            add_multiple(theta, 1.0, vectors[DELTA])
            if covariances.size or batch.nuisance.size:
                evaluate(family, x, size, theta, work)
            if covariances.size:
                family.solve(x, columns, size, family.predictors, rows, nuisance, vectors, matrices)
        report(batch, r, ending, work)
        for j in range(count):
            place = position(family, len(x), size, j, work)
            coefficients[r, place] = theta[j]
            for k in range(count if covariances.size else 0):
                other = position(family, len(x), size, k, work)
                covariances[r, place, other] = matrices[INVERSE, j, k]
