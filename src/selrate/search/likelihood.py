"""Loops over the rows of a logistic or Poisson data set, written so that they vectorise.

X is stored a column a row. `rows` holds one vector of length n for each name below.
"""

import math

import numpy as np

from selrate.support.arrays import Floats, Ints
from selrate.support.jit import finite_kernel

PREDICTOR = 0  # η
RESIDUAL = 1  # y − μ
WEIGHT = 2  # the variance function at μ
ABOVE = 3  # weight / μ
BELOW = 4  # weight / (1 − μ); zero for Poisson, whose mean has no upper end
STEP = 5  # the change in η under a Newton step
SHIFT = 6  # the change in η towards a submodel
SATURATED = 7  # y·log(y) − y, for Poisson
ROW_VECTORS = 8


@finite_kernel
def _exp(x: float) -> float:
    """exp(x) to a relative 1e-14, in arithmetic alone; libm's cannot be vectorised."""
    x = min(max(x, -300.0), 300.0)
    k = np.floor(x * 1.4426950408889634 + 0.5)
    r = x - k * 0.6931471805599453
    s = r * r
    even = 1 + s * (1 / 2 + s * (1 / 24 + s * (1 / 720 + s * (1 / 40320 + s * (1 / 3628800)))))
    odd = 1 + s * (1 / 6 + s * (1 / 120 + s * (1 / 5040 + s * (1 / 362880 + s * (1 / 39916800)))))
    # Adding 2⁵² moves k + 1023 to the low bits, and the shift makes them the exponent of 2ᵏ.
    bits = np.float64(k + (2.0**52 + 1023)).view(np.uint64) << np.uint64(52)
    return (even + r * odd) * np.uint64(bits).view(np.float64)


@finite_kernel
def combine(x: Floats, columns: Ints, size: int, weights: Floats, out: Floats) -> None:
    """out = Σ weights[j] · x[columns[j]], over j < size."""
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(0, size - 3, 4):
        x0, x1, x2, x3 = x[columns[j]], x[columns[j + 1]], x[columns[j + 2]], x[columns[j + 3]]
        w0, w1, w2, w3 = weights[j], weights[j + 1], weights[j + 2], weights[j + 3]
        for i in range(len(out)):
            out[i] += w0 * x0[i] + w1 * x1[i] + w2 * x2[i] + w3 * x3[i]
    for j in range(size - size % 4, size):
        x0, w0 = x[columns[j]], weights[j]
        for i in range(len(out)):
            out[i] += w0 * x0[i]


@finite_kernel
def logistic_deviance(y: Floats, rows: Floats) -> float:
    """The deviance at η, or 0 if η separates the classes: its multiples then approach that."""
    eta, residual, weight = rows[PREDICTOR], rows[RESIDUAL], rows[WEIGHT]
    above, below = rows[ABOVE], rows[BELOW]
    for i in range(len(y)):
        weight[i] = _exp(-abs(eta[i]))
    total, wrong = 0.0, 0.0
    # One logarithm serves 1,000 factors, none above 2.
    for start in range(0, len(y), 1000):
        odds, product = weight[start : start + 1000], 1.0
        for i in range(len(odds)):
            product *= 1 + odds[i]
        total += math.log(product)
    for i in range(len(y)):
        likely = 1 / (1 + weight[i])
        unlikely = weight[i] * likely
        below[i] = likely if eta[i] > 0 else unlikely
        above[i] = unlikely if eta[i] > 0 else likely
        weight[i] = likely * unlikely
    for i in range(len(y)):
        residual[i] = y[i] * above[i] - (1 - y[i]) * below[i]
        miss = eta[i] * (1 - 2 * y[i])
        total += max(miss, 0.0)
        wrong += 1.0 if miss > -1e-9 else 0.0
    return 2 * total if wrong > 0 else 0.0


@finite_kernel
def poisson_deviance(y: Floats, rows: Floats) -> float:
    eta, residual, weight, saturated = (
        rows[PREDICTOR],
        rows[RESIDUAL],
        rows[WEIGHT],
        rows[SATURATED],
    )
    for i in range(len(y)):
        weight[i] = _exp(eta[i])
    total = 0.0
    for i in range(len(y)):
        residual[i] = y[i] - weight[i]
        total += weight[i] - y[i] * eta[i] + saturated[i]
    return 2 * total


@finite_kernel
def derivatives(
    x: Floats, columns: Ints, size: int, rows: Floats, score: Floats, information: Floats
) -> None:
    """X'(y − μ) and the lower triangle of X'WX. Blocks of 3 × 3 reuse what is loaded.

    `columns` and `information` have two places to spare, which are read and written.
    """
    residual, weight = rows[RESIDUAL], rows[WEIGHT]
    for j in range(0, size, 3):
        a0, a1, a2 = x[columns[j]], x[columns[j + 1]], x[columns[j + 2]]
        g0 = g1 = g2 = h00 = h10 = h11 = h20 = h21 = h22 = 0.0
        for i in range(len(weight)):
            w0, w1, w2 = weight[i] * a0[i], weight[i] * a1[i], weight[i] * a2[i]
            g0, g1, g2 = (
                g0 + residual[i] * a0[i],
                g1 + residual[i] * a1[i],
                g2 + residual[i] * a2[i],
            )
            h00, h10, h11 = h00 + w0 * a0[i], h10 + w1 * a0[i], h11 + w1 * a1[i]
            h20, h21, h22 = h20 + w2 * a0[i], h21 + w2 * a1[i], h22 + w2 * a2[i]
        score[j], score[j + 1], score[j + 2] = g0, g1, g2
        _store(information, j, j, h00, 0.0, 0.0)
        _store(information, j + 1, j, h10, h11, 0.0)
        _store(information, j + 2, j, h20, h21, h22)
        for k in range(0, j, 3):
            b0, b1, b2 = x[columns[k]], x[columns[k + 1]], x[columns[k + 2]]
            h00 = h01 = h02 = h10 = h11 = h12 = h20 = h21 = h22 = 0.0
            for i in range(len(weight)):
                w0, w1, w2 = weight[i] * a0[i], weight[i] * a1[i], weight[i] * a2[i]
                h00, h01, h02 = h00 + w0 * b0[i], h01 + w0 * b1[i], h02 + w0 * b2[i]
                h10, h11, h12 = h10 + w1 * b0[i], h11 + w1 * b1[i], h12 + w1 * b2[i]
                h20, h21, h22 = h20 + w2 * b0[i], h21 + w2 * b1[i], h22 + w2 * b2[i]
            _store(information, j, k, h00, h01, h02)
            _store(information, j + 1, k, h10, h11, h12)
            _store(information, j + 2, k, h20, h21, h22)


@finite_kernel
def _store(matrix: Floats, row: int, column: int, a: float, b: float, c: float) -> None:
    matrix[row, column], matrix[row, column + 1], matrix[row, column + 2] = a, b, c


@finite_kernel
def divergence(rows: Floats, t: float) -> tuple[float, float]:
    """A bound on 2·KL(α ‖ μ) for the means α = μ + W·u, u = STEP + t·SHIFT; and their reach.

    A row's reach m is the share of the way from μ to the end of its range that α has gone. The
    bound Σ w·u²·(1 + m/3 + 2m²/3) holds if no m exceeds 1, and follows from
    (1 − m)·log(1 − m) + m ≤ m²/2 · (1 + m/3 + 2m²/3).
    """
    step, shift, weight, above, below = (
        rows[STEP],
        rows[SHIFT],
        rows[WEIGHT],
        rows[ABOVE],
        rows[BELOW],
    )
    total, reach = 0.0, 0.0
    for i in range(len(weight)):
        u = step[i] + t * shift[i]
        m = (abs(u) * (below[i] + above[i]) + u * (below[i] - above[i])) / 2
        total += weight[i] * u * u * (1 + m * (1 / 3 + m * (2 / 3)))
        reach = np.fmax(reach, m)
    return total, reach
