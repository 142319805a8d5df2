"""One Newton step of a generalised linear model: its change in η, and three ways to solve for it.

A model's parameters are the coefficients of its `size` columns in each linear predictor in turn,
then the family's nuisance parameters. Each solver fills vectors[DELTA] and the inverse of the
information. It returns the decrement, which is the fall in deviance that the step promises, and
the largest variance inflation factor, which says how many digits the inverse has lost.
"""

import math

from selrate.families.rows import (
    CHANGE,
    INFORMATION,
    OFFSET,
    PREDICTOR,
    RESIDUAL,
    SCORE,
    STRIDE,
    VALUE,
    WEIGHT,
    mixed,
)
from selrate.search.glm.design_sums import combine, cross_products
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

# Rows of `vectors`. ORIGIN is where a step began; TRIAL and BEFORE are a solver's to use.
THETA, DELTA, GRADIENT, DIAGONAL, ORIGIN, TRIAL, BEFORE = range(VECTORS := 7)


def predict(
    x: Floats,
    columns: Ints,
    size: int,
    predictors: int,
    parameters: Floats,
    rows: Floats,
    nuisance: Floats,
    target: int,
) -> None:
    """Hand parameters to the family: as a point if `target` is PREDICTOR, or as a STEP."""
    for a in range(predictors):
        combine(x, columns, size, parameters[a * size :], rows[target + STRIDE * a])
    eta, offset = rows[PREDICTOR], rows[OFFSET]
    for i in range(len(eta) if target == PREDICTOR else 0):
        eta[i] += offset[i]
    for k in range(len(nuisance) - INFORMATION):
        nuisance[VALUE if target == PREDICTOR else CHANGE, k] = parameters[predictors * size + k]


def solve_single(
    x: Floats,
    columns: Ints,
    size: int,
    predictors: int,
    rows: Floats,
    nuisance: Floats,
    vectors: Floats,
    matrices: Floats,
) -> tuple[float, float]:
    """For one linear predictor and nothing else, by the normal equations."""
    cross_products(x, columns, size, rows[RESIDUAL], rows[WEIGHT], vectors[GRADIENT], matrices[0])
    decrement, inflation, _ = _solve(matrices[0], size, vectors)
    return decrement, inflation


def solve_joint(
    x: Floats,
    columns: Ints,
    size: int,
    predictors: int,
    rows: Floats,
    nuisance: Floats,
    vectors: Floats,
    matrices: Floats,
) -> tuple[float, float]:
    """For several linear predictors, or for one with nuisance parameters."""
    information, block, score, part = matrices[0], matrices[1], vectors[GRADIENT], vectors[DELTA]
    for a in range(predictors):
        for b in range(a + 1):
            weight = rows[WEIGHT + STRIDE * a if a == b else mixed(predictors, a, b)]
            cross_products(x, columns, size, rows[RESIDUAL + STRIDE * a], weight, part, block)
            for j in range(size):
                score[a * size + j] = part[j]
                for k in range(size):
                    information[a * size + j, b * size + k] = block[max(j, k), min(j, k)]
    count = predictors * size
    for k in range(len(nuisance) - INFORMATION):
        score[count], cross = nuisance[SCORE, k], rows[mixed(1, 1, k)]
        for j in range(size):
            column, total = x[columns[j]], 0.0
            for i in range(len(cross)):
                total += cross[i] * column[i]
            information[count, j] = total
        for other in range(k + 1):
            information[count, size + other] = nuisance[INFORMATION + k, other]
        count += 1

    decrement, inflation, pivot = _solve(information, count, vectors)
    if pivot < -1e-7 and len(nuisance) > INFORMATION:
        # The likelihood is convex in a dispersion here. However flat it is, this is no maximum.
        last, delta = count - 1, vectors[DELTA]
        shift = math.copysign(0.5, delta[last]) - delta[last]
        for j in range(count):
            delta[j] += shift * information[last, j] / information[last, last]
        decrement += 1
    return decrement, inflation


def solve_stiff(
    x: Floats,
    columns: Ints,
    size: int,
    predictors: int,
    rows: Floats,
    nuisance: Floats,
    vectors: Floats,
    matrices: Floats,
) -> tuple[float, float]:
    """Like `solve_single`, for weights so unequal that X'WX would be singular to rounding.

    Givens rotations fold each weighted row, with its working residual, into a triangular factor.
    """
    inverse, factor, row = matrices[0], matrices[1], vectors[GRADIENT]
    residual, weight = rows[RESIDUAL], rows[WEIGHT]
    delta, diagonal = vectors[DELTA], vectors[DIAGONAL]
    for j in range(size):
        diagonal[j] = 1e-100
        for i in range(len(weight)):
            diagonal[j] += weight[i] * x[columns[j], i] ** 2
        for k in range(size + 1):
            factor[j, k] = 1e-15 * math.sqrt(diagonal[j]) if j == k else 0.0
    for i in range(len(weight)):
        root = math.sqrt(weight[i])
        for j in range(size):
            row[j] = root * x[columns[j], i]
        row[size] = residual[i] / root
        for j in range(size if root > 0 else 0):
            length = math.hypot(factor[j, j], row[j])
            cos, sin = factor[j, j] / length, row[j] / length
            for k in range(j, size + 1):
                factor[j, k], row[k] = (
                    cos * factor[j, k] + sin * row[k],
                    cos * row[k] - sin * factor[j, k],
                )

    decrement = inflation = 0.0
    for j in range(size - 1, -1, -1):
        decrement += factor[j, size] ** 2
        delta[j] = factor[j, size]
        for k in range(j + 1, size):
            delta[j] -= factor[j, k] * delta[k]
        delta[j] /= factor[j, j]
        for k in range(size - 1, j - 1, -1):
            entry = 1 / factor[j, j] if j == k else 0.0
            for other in range(j + 1, size):
                entry -= factor[j, other] * inverse[other, k]
            inverse[j, k] = inverse[k, j] = entry / factor[j, j]
        inflation = max(inflation, inverse[j, j] * diagonal[j])
    return decrement, inflation


@kernel
def _solve(matrix: Floats, size: int, vectors: Floats) -> tuple[float, float, float]:
    """Invert in place, from the lower triangle, and solve. Also returns the last pivot.

    Under quasi-separation some directions lose all their weight. A floor under the pivots bounds
    the step along them, and leaves the others to within rounding.
    """
    score, delta, diagonal = vectors[GRADIENT], vectors[DELTA], vectors[DIAGONAL]
    for j in range(size):
        diagonal[j] = abs(matrix[j, j]) + 1e-100
        for k in range(j):
            matrix[k, j] = matrix[j, k]
    pivot = decrement = inflation = 0.0
    for j in range(size):
        pivot, matrix[j, j] = matrix[j, j], 1.0
        reciprocal = 1 / (abs(pivot) + 1e-15 * diagonal[j])
        for k in range(size):
            matrix[j, k] *= reciprocal
        for i in range(size):
            if i != j:
                ratio, matrix[i, j] = matrix[i, j], 0.0
                for k in range(size):
                    matrix[i, k] -= ratio * matrix[j, k]
    for j in range(size):
        step = 0.0
        for k in range(size):
            step += matrix[j, k] * score[k]
        delta[j], decrement = step, decrement + step * score[j]
        inflation = max(inflation, abs(matrix[j, j]) * diagonal[j])
    return decrement, inflation, pivot
