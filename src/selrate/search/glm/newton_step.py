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
from selrate.support.jit import kernel, step
from selrate.support.vectors import add_multiple, assign, dot, fill

# Rows of `vectors`. DIAGONAL is the information's, and ORIGIN is where a step began. TRIAL and
# BEFORE are for `dispersion.py`.
THETA, DELTA, GRADIENT, DIAGONAL, ORIGIN, TRIAL, BEFORE = range(VECTORS := 7)
# The two `matrices`. The first holds the information until it is inverted.
INVERSE, SPARE = range(2)

TINY = 1e-100  # stands for a diagonal entry of 0
PIVOT_FLOOR = 1e-15  # as a share of the diagonal entry
CONVEX = -1e-7  # a dispersion's pivot below this is negative by more than rounding
ESCAPE = 0.5  # the step in such a dispersion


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
    is_point = target == PREDICTOR
    if is_point:
        add_multiple(rows[PREDICTOR], 1.0, rows[OFFSET])
    for k in range(len(nuisance) - INFORMATION):
        nuisance[VALUE if is_point else CHANGE, k] = parameters[predictors * size + k]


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
    information = matrices[INVERSE]
    cross_products(x, columns, size, rows[RESIDUAL], rows[WEIGHT], vectors[GRADIENT], information)
    decrement, inflation, _ = _solve(information, size, vectors)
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
    information = matrices[INVERSE]
    score = vectors[GRADIENT]
    delta = vectors[DELTA]

    # A block X'WX for each pair of linear predictors, and the score of the first.
    block = matrices[SPARE]
    for a in range(predictors):
        for b in range(a + 1):
            weight = rows[WEIGHT + STRIDE * a if a == b else mixed(predictors, a, b)]
            residual = rows[RESIDUAL + STRIDE * a]
            cross_products(x, columns, size, residual, weight, score[a * size :], block)
            for j in range(size):
                for k in range(size):
                    information[a * size + j, b * size + k] = block[max(j, k), min(j, k)]

    # A row for each nuisance parameter.
    count = predictors * size
    for k in range(len(nuisance) - INFORMATION):
        score[count] = nuisance[SCORE, k]
        cross = rows[mixed(1, 1, k)]
        for j in range(size):
            information[count, j] = dot(cross, x[columns[j]])
        assign(information[count, size : count + 1], nuisance[INFORMATION + k])
        count += 1

    decrement, inflation, pivot = _solve(information, count, vectors)
    if pivot < CONVEX and len(nuisance) > INFORMATION:
        # The likelihood is convex in a dispersion here. However flat it is, this is no maximum.
        # Move on along its profile, and report a decrement that keeps the fit from stopping.
        last = count - 1
        shift = math.copysign(ESCAPE, delta[last]) - delta[last]
        add_multiple(delta[:count], shift / information[last, last], information[last])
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

    Givens rotations fold each weighted row, with its working residual, into a triangular factor
    [R, z] with R'R = X'WX and R'z = the score. Then R·δ = z, and the decrement is z'z.
    """
    factor = matrices[SPARE]
    row = vectors[GRADIENT]
    weight = rows[WEIGHT]
    diagonal = vectors[DIAGONAL]
    for j in range(size):
        diagonal[j] = TINY
        for i in range(len(weight)):
            diagonal[j] += weight[i] * x[columns[j], i] ** 2
        fill(factor[j], 0.0)
        factor[j, j] = PIVOT_FLOOR * math.sqrt(diagonal[j])
    for i in range(len(weight)):
        root = math.sqrt(weight[i])
        if root > 0:
            for j in range(size):
                row[j] = root * x[columns[j], i]
            row[size] = rows[RESIDUAL, i] / root
            _fold_in(row, factor, size)

    # Back substitution gives the step, and (R'R)⁻¹.
    delta = vectors[DELTA]
    inverse = matrices[INVERSE]
    decrement = inflation = 0.0
    for j in range(size - 1, -1, -1):
        decrement += factor[j, size] ** 2
        later = factor[j, j + 1 : size]
        delta[j] = (factor[j, size] - dot(later, delta[j + 1 :])) / factor[j, j]
        for k in range(size - 1, j - 1, -1):
            entry = (j == k) / factor[j, j] - dot(later, inverse[k, j + 1 :])
            inverse[j, k] = inverse[k, j] = entry / factor[j, j]
        inflation = max(inflation, inverse[j, j] * diagonal[j])
    return decrement, inflation


@step
def _fold_in(row: Floats, factor: Floats, size: int) -> None:
    """Rotate the row against each of the factor's in turn, so that its entries become 0."""
    for j in range(size):
        length = math.hypot(factor[j, j], row[j])
        cos = factor[j, j] / length
        sin = row[j] / length
        for k in range(j, size + 1):
            rotated = cos * factor[j, k] + sin * row[k]
            row[k] = cos * row[k] - sin * factor[j, k]
            factor[j, k] = rotated


@kernel
def _solve(matrix: Floats, size: int, vectors: Floats) -> tuple[float, float, float]:
    """Invert in place by Gauss–Jordan, from the lower triangle, and solve. Adds the last pivot.

    Under quasi-separation some directions lose all their weight. A floor under the pivots bounds
    the step along them, and leaves the others to within rounding.
    """
    score = vectors[GRADIENT]
    diagonal = vectors[DIAGONAL]
    for j in range(size):
        diagonal[j] = abs(matrix[j, j]) + TINY
        for k in range(j):
            matrix[k, j] = matrix[j, k]
    pivot = decrement = inflation = 0.0
    for j in range(size):
        pivot = matrix[j, j]
        reciprocal = 1 / (abs(pivot) + PIVOT_FLOOR * diagonal[j])
        matrix[j, j] = 1.0
        for k in range(size):
            matrix[j, k] *= reciprocal
        for i in range(size):
            if i != j:
                ratio = matrix[i, j]
                matrix[i, j] = 0.0
                for k in range(size):
                    matrix[i, k] -= ratio * matrix[j, k]
    for j in range(size):
        change = 0.0
        for k in range(size):
            change += matrix[j, k] * score[k]
        vectors[DELTA, j] = change
        decrement += change * score[j]
        inflation = max(inflation, abs(matrix[j, j]) * diagonal[j])
    return decrement, inflation, pivot
