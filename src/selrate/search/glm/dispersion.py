"""Newton steps for the negative binomial, whose likelihood can have several maxima in θ.

In a small data set, one large count may be explained by a steep slope with Poisson variance, or
by overdispersion. At a fixed θ the likelihood is concave. So when Newton's method has converged,
the profile likelihood is followed both ways in steps of a factor 2 in θ, and any other peak that
it shows is climbed. If that one is higher, the next Newton step is the jump to it.
"""

import math

from selrate.families.negative_binomial import (
    DEVIANCE,
    NU_AT_ZERO,
    SCANNED,
    SUMMARIES,
    NegativeBinomial,
)
from selrate.families.rows import INFORMATION, PREDICTOR, SCORE, mixed
from selrate.search.glm.linking import linked
from selrate.search.glm.newton_step import BEFORE, DELTA, THETA, TRIAL, predict, solve_joint
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

STRIDE = 0.35  # in ν
NEAR_POISSON = 0.01  # the last ν of a scan; at 0 the profile has no slope to read
DEPTH = 20.0  # a scan ends where the profile deviance is this far above the peak's

_CROSS = mixed(1, 1, 0)
_evaluate, _predict, _solve = (
    kernel(linked(function)) for function in (NegativeBinomial.evaluate, predict, solve_joint)
)


def solve_dispersed(
    x: Floats,
    columns: Ints,
    size: int,
    predictors: int,
    rows: Floats,
    nuisance: Floats,
    vectors: Floats,
    matrices: Floats,
) -> tuple[float, float]:
    """A solver like those of `newton_step.py`."""
    theta, trial, summaries = vectors[THETA], vectors[TRIAL], nuisance[SUMMARIES]
    peak, origin = summaries[DEVIANCE], summaries[NU_AT_ZERO]
    decrement, inflation = _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)
    steep = DEPTH * matrices[0, size, size] < STRIDE**2
    if decrement > 1e-7 + 1e-12 * peak or steep or abs(peak - summaries[SCANNED]) < 1e-5:
        return decrement, inflation

    summaries[SCANNED] = peak
    for direction in (-1.0, 1.0):
        for j in range(size):
            trial[j] = theta[j]
        nu, previous = abs(theta[size] + origin), peak
        while previous < peak + DEPTH and (nu > 2 * NEAR_POISSON if direction < 0 else nu < 40):
            nu = max(nu + direction * STRIDE, NEAR_POISSON)
            trial[size] = nu - origin
            for hold in (True, False):
                deviance = _climb(x, columns, size, rows, nuisance, vectors, matrices, hold)
                if deviance < peak - 1e-6:
                    for j in range(size + 1):
                        vectors[DELTA, j] = trial[j] - theta[j]
                    return peak - deviance + 1, inflation
                if hold:
                    rising = direction * nuisance[SCORE, 0] < 1e-9 and deviance > previous - 1e-6
                    previous = deviance
                    if rising:
                        break
    _predict(x, columns, size, predictors, theta, rows, nuisance, PREDICTOR)
    _evaluate(rows, nuisance, predictors, False)
    return _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)


@kernel
def _climb(
    x: Floats,
    columns: Ints,
    size: int,
    rows: Floats,
    nuisance: Floats,
    vectors: Floats,
    matrices: Floats,
    hold: bool,
) -> float:
    """Newton's method on vectors[TRIAL], with ν held or free. Returns the deviance."""
    trial, before, cross = vectors[TRIAL], vectors[BEFORE], rows[_CROSS]
    previous, predictors = math.inf, len(nuisance) - INFORMATION
    for _ in range(200):
        _predict(x, columns, size, predictors, trial, rows, nuisance, PREDICTOR)
        deviance = _evaluate(rows, nuisance, predictors, False)
        if not deviance <= previous * (1 + 1e-12) + 1e-9:
            for j in range(size + 1):
                trial[j] = before[j] + 0.25 * (trial[j] - before[j])
            continue
        previous, slope = deviance, nuisance[SCORE, 0]
        if hold:
            nuisance[SCORE, 0], nuisance[INFORMATION, 0] = 0.0, 1.0
            for i in range(len(cross)):
                cross[i] = 0.0
        decrement, _ = _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)
        nuisance[SCORE, 0] = slope
        if not decrement > 1e-7 + 1e-12 * deviance:
            break
        for j in range(size + 1):
            before[j] = trial[j]
            trial[j] += vectors[DELTA, j]
    return previous
