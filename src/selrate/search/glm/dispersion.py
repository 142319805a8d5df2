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
from selrate.search.glm.newton_step import (
    BEFORE,
    DELTA,
    INVERSE,
    THETA,
    TRIAL,
    predict,
    solve_joint,
)
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel, step
from selrate.support.vectors import add_multiple, assign, fill

STRIDE = 0.35  # in ν
NEAR_POISSON = 0.01  # the last ν of a scan downwards; at 0 the profile has no slope to read
FARTHEST = 40.0  # the last ν of a scan upwards
DEPTH = 20.0  # a scan also ends where the profile deviance is this far above the peak's
MAX_EVALUATIONS = 200  # in one climb
BACKTRACK = 0.25  # a step that raises the deviance is cut to this share

# Differences in deviance.
SAME_PEAK = 1e-5
BETTER = 1e-6
CONVERGED = 1e-7  # a decrement
NEGLIGIBLE = 1e-9  # a rise, or a slope
ROUNDING = 1e-12  # as a share of the deviance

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
    """A solver like those of `newton_step.py`. The parameter after the coefficients is ν − ν₀."""
    theta = vectors[THETA]
    trial = vectors[TRIAL]
    summaries = nuisance[SUMMARIES]
    peak = summaries[DEVIANCE]
    origin = summaries[NU_AT_ZERO]
    decrement, inflation = _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)
    climbing = decrement > CONVERGED + ROUNDING * peak
    steep = DEPTH * matrices[INVERSE, size, size] < STRIDE**2  # one stride would end the scan
    scanned = abs(peak - summaries[SCANNED]) < SAME_PEAK
    if climbing or steep or scanned:
        return decrement, inflation

    summaries[SCANNED] = peak
    for direction in (-1.0, 1.0):
        assign(trial, theta)
        nu = abs(theta[size] + origin)
        previous = peak
        while previous < peak + DEPTH and _may_go_on(nu, direction):
            nu = max(nu + direction * STRIDE, NEAR_POISSON)
            trial[size] = nu - origin
            # Hold ν, to find the profile. If its deviance has begun to fall, free ν and climb.
            for hold in (True, False):
                deviance = _climb(x, columns, size, rows, nuisance, vectors, matrices, hold)
                if deviance < peak - BETTER:
                    for j in range(size + 1):
                        vectors[DELTA, j] = trial[j] - theta[j]
                    return peak - deviance + 1, inflation  # so large that the fit goes on
                if hold:
                    slope = direction * nuisance[SCORE, 0]
                    worsening = slope < NEGLIGIBLE and deviance > previous - BETTER
                    previous = deviance
                    if worsening:
                        break

    # No other peak is higher. Put back the derivatives and the step that the scan has overwritten.
    _predict(x, columns, size, predictors, theta, rows, nuisance, PREDICTOR)
    _evaluate(rows, nuisance, predictors, False)
    return _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)


@step
def _may_go_on(nu: float, direction: float) -> bool:
    return nu > 2 * NEAR_POISSON if direction < 0 else nu < FARTHEST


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
    trial = vectors[TRIAL, : size + 1]
    before = vectors[BEFORE, : size + 1]
    predictors = len(nuisance) - INFORMATION  # for a plain 1, numba would compile the calls again
    previous = math.inf
    for _ in range(MAX_EVALUATIONS):
        _predict(x, columns, size, predictors, trial, rows, nuisance, PREDICTOR)
        deviance = _evaluate(rows, nuisance, predictors, False)
        if not deviance <= previous * (1 + ROUNDING) + NEGLIGIBLE:
            for j in range(size + 1):
                trial[j] = before[j] + BACKTRACK * (trial[j] - before[j])
            continue
        previous = deviance
        slope = nuisance[SCORE, 0]
        if hold:  # with no score, and no tie to the coefficients, ν takes no step
            nuisance[SCORE, 0] = 0.0
            nuisance[INFORMATION, 0] = 1.0
            fill(rows[_CROSS], 0.0)
        decrement, _ = _solve(x, columns, size, predictors, rows, nuisance, vectors, matrices)
        nuisance[SCORE, 0] = slope
        if not decrement > CONVERGED + ROUNDING * deviance:
            break
        assign(before, trial)
        add_multiple(trial, 1.0, vectors[DELTA])
    return previous
