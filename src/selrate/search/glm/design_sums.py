"""Sums over the rows of X, written so that they vectorise. X is stored a column a row."""

from selrate.support.arrays import Floats, Ints
from selrate.support.jit import finite_kernel
from selrate.support.vectors import add_multiple, fill

SPARE_PLACES = 2  # by which a last block of three can overhang


@finite_kernel
def combine(x: Floats, columns: Ints, size: int, weights: Floats, out: Floats) -> None:
    """out = Σ weights[j] · x[columns[j]], over j < size. Four at a time saves passes over `out`."""
    fill(out, 0.0)
    for j in range(0, size - 3, 4):
        x0 = x[columns[j]]
        x1 = x[columns[j + 1]]
        x2 = x[columns[j + 2]]
        x3 = x[columns[j + 3]]
        w0 = weights[j]
        w1 = weights[j + 1]
        w2 = weights[j + 2]
        w3 = weights[j + 3]
        for i in range(len(out)):
            out[i] += w0 * x0[i] + w1 * x1[i] + w2 * x2[i] + w3 * x3[i]
    for j in range(size - size % 4, size):
        add_multiple(out, weights[j], x[columns[j]])


@finite_kernel
def cross_products(
    x: Floats,
    columns: Ints,
    size: int,
    residual: Floats,
    weight: Floats,
    score: Floats,
    information: Floats,
) -> None:
    """X'·residual and the lower triangle of X'WX. Blocks of 3 × 3 reuse what is loaded.

    `columns`, `score` and `information` need SPARE_PLACES, which are read and written. Each sum
    has a variable of its own so that it stays in a register: h21 is row 2 and column 1 of a block.
    """
    for j in range(0, size, 3):
        # The block on the diagonal, and the score.
        a0 = x[columns[j]]
        a1 = x[columns[j + 1]]
        a2 = x[columns[j + 2]]
        g0 = g1 = g2 = h00 = h10 = h11 = h20 = h21 = h22 = 0.0
        for i in range(len(weight)):
            w0 = weight[i] * a0[i]
            w1 = weight[i] * a1[i]
            w2 = weight[i] * a2[i]
            g0 += residual[i] * a0[i]
            g1 += residual[i] * a1[i]
            g2 += residual[i] * a2[i]
            h00 += w0 * a0[i]
            h10 += w1 * a0[i]
            h11 += w1 * a1[i]
            h20 += w2 * a0[i]
            h21 += w2 * a1[i]
            h22 += w2 * a2[i]
        score[j] = g0
        score[j + 1] = g1
        score[j + 2] = g2
        _store(information, j, j, h00, 0.0, 0.0)
        _store(information, j + 1, j, h10, h11, 0.0)
        _store(information, j + 2, j, h20, h21, h22)

        # The blocks to its left.
        for k in range(0, j, 3):
            b0 = x[columns[k]]
            b1 = x[columns[k + 1]]
            b2 = x[columns[k + 2]]
            h00 = h01 = h02 = h10 = h11 = h12 = h20 = h21 = h22 = 0.0
            for i in range(len(weight)):
                w0 = weight[i] * a0[i]
                w1 = weight[i] * a1[i]
                w2 = weight[i] * a2[i]
                h00 += w0 * b0[i]
                h01 += w0 * b1[i]
                h02 += w0 * b2[i]
                h10 += w1 * b0[i]
                h11 += w1 * b1[i]
                h12 += w1 * b2[i]
                h20 += w2 * b0[i]
                h21 += w2 * b1[i]
                h22 += w2 * b2[i]
            _store(information, j, k, h00, h01, h02)
            _store(information, j + 1, k, h10, h11, h12)
            _store(information, j + 2, k, h20, h21, h22)


@finite_kernel
def _store(matrix: Floats, row: int, column: int, a: float, b: float, c: float) -> None:
    matrix[row, column] = a
    matrix[row, column + 1] = b
    matrix[row, column + 2] = c
