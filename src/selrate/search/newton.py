"""Maximum likelihood for one logistic or Poisson model, with certified lower bounds on the way.

By duality, any means α within their range that satisfy X'(y − α) = 0 bound the least deviance:
it is at least D(θ) + 2·θ'X'(y − α) − 2·KL(α ‖ μ(θ)). A Newton step δ supplies α = μ + W·X·δ.
"""

import math

import numpy as np

from selrate.search import likelihood
from selrate.search.likelihood import PREDICTOR, SHIFT, STEP, combine, divergence
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

# How a fit ends.
CONVERGED = 0
DIVERGED = 1  # quasi-separation: the deviance has reached its infimum, which no θ attains
SEPARATED = 2  # complete separation: the infimum is 0
BOUNDED = 3  # stopped early with a lower bound
UNSOLVED = 4

# Rows of `vectors`.
THETA, DELTA, SCORE = 0, 1, 2
MAX_ITERATIONS = 400
PRECISION = 1e-9  # of a deviance
ROUGH = 0.25  # a bound this close to the deviance is as good as converged for pruning


@kernel
def fit(
    x: Floats,
    y: Floats,
    poisson: bool,
    columns: Ints,
    size: int,
    wanted: float,
    hopeless: float,
    vectors: Floats,
    inverse: Floats,
    rows: Floats,
) -> tuple[int, float, float]:
    """Newton's method from vectors[THETA]. Returns the ending, the least deviance and D(θ).

    It stops early, with a lower bound for the least deviance, once that exceeds `hopeless`, or
    exceeds `wanted` and is nearly tight. It leaves θ, the next step and (X'WX)⁻¹ behind.
    """
    theta, delta, score = vectors[THETA], vectors[DELTA], vectors[SCORE]
    previous, length, trusted = np.inf, 1.0, False
    for iteration in range(MAX_ITERATIONS):
        combine(x, columns, size, theta, rows[PREDICTOR])
        if poisson:
            deviance = likelihood.poisson_deviance(y, rows)
        else:
            deviance = likelihood.logistic_deviance(y, rows)
            if deviance == 0:
                return SEPARATED, 0.0, 0.0
        if iteration == 0 and deviance > _deviance_at_zero(y, poisson, rows):
            for j in range(size):
                theta[j] = 0.0
            continue
        if deviance > previous + PRECISION and not trusted:
            for j in range(size):
                theta[j] -= 0.75 * length * delta[j]
            length *= 0.25
            continue

        likelihood.derivatives(x, columns, size, rows, score, inverse)
        _invert(inverse, size)
        decrement = 0.0
        for j in range(size):
            delta[j] = 0.0
            for k in range(size):
                delta[j] += inverse[j, k] * score[k]
            decrement += delta[j] * score[j]
        if not abs(decrement) < 1e200:
            break
        combine(x, columns, size, delta, rows[STEP])
        gap, reach = divergence(rows, 0.0)
        if reach < 0.5 and gap * reach < PRECISION and gap < 1e-5:
            return CONVERGED, deviance - decrement, deviance
        # Each step divides the decrement by e, until X'WX is singular to rounding and it stalls.
        if abs(decrement) < (
            PRECISION / 100 if iteration < MAX_ITERATIONS // 2 else 10 * PRECISION
        ):
            return DIVERGED, deviance, deviance
        if reach < 1 and (deviance - gap > hopeless or (deviance - gap > wanted and gap < ROUGH)):
            return BOUNDED, deviance - gap, deviance

        # Close to the optimum, rounding in the deviance can exceed the gain of a sound step.
        previous, length, trusted = deviance, 1.0, gap < 1e-4 and reach < 0.01
        for j in range(size):
            theta[j] += delta[j]
    return UNSOLVED, 0.0, np.nan


@kernel
def bound_without(
    j: int,
    x: Floats,
    columns: Ints,
    size: int,
    deviance: float,
    vectors: Floats,
    inverse: Floats,
    rows: Floats,
) -> float:
    """After `fit`, a lower bound on the deviance of every submodel that lacks column j.

    Moving α along X·(X'WX)⁻¹·e_j keeps all the other score equations. It goes as far towards
    θ_j = 0 as the range of the means allows.
    """
    theta = vectors[THETA, j]
    combine(x, columns, size, inverse[j], rows[SHIFT])
    t = -(theta + vectors[DELTA, j]) / inverse[j, j]
    for _ in range(3):
        gap, reach = divergence(rows, t)
        if reach < 1:
            return deviance - 2 * t * theta - gap
        t *= 0.9 / reach
    return 0.0


@kernel
def _deviance_at_zero(y: Floats, poisson: bool, rows: Floats) -> float:
    """A start that is worse than θ = 0 is given up for it."""
    total = float(len(y)) if poisson else len(y) * math.log(2)
    for i in range(len(y) if poisson else 0):
        total += rows[likelihood.SATURATED, i]
    return 2 * total * (1 + PRECISION)


@kernel
def _invert(matrix: Floats, size: int) -> None:
    """Invert in place, from the lower triangle.

    Under quasi-separation some directions lose all their weight; the small ridge bounds the step
    along them, and leaves the others to within rounding.
    """
    for j in range(size):
        matrix[j, j] = matrix[j, j] * (1 + 1e-15) + 1e-100
        for k in range(j):
            matrix[k, j] = matrix[j, k]
    for j in range(size):
        reciprocal = 1 / abs(matrix[j, j])
        matrix[j, j] = 1.0
        for k in range(size):
            matrix[j, k] *= reciprocal
        for i in range(size):
            if i != j:
                ratio, matrix[i, j] = matrix[i, j], 0.0
                for k in range(size):
                    matrix[i, k] -= ratio * matrix[j, k]
