"""The sweep operator (Goodnight 1979), which moves one column into or out of a least-squares fit.

Only the rows of the columns in the model are stored, with the diagonal and the response's row.
A move then costs O(p · size), and p may be far larger than n. For a column j,

                    in the model           out of it
    diagonal[j]     −((X'X)⁻¹)ⱼⱼ           its residual sum of squares
    cross[j]        its coefficient        its product with the residuals

so that moving it, either way, takes cross[j]² / diagonal[j] off the RSS.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from selrate.search.glm.design_sums import combine
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import finite_kernel, inlined_kernel, kernel
from selrate.support.rank import ALIASED
from selrate.support.vectors import add_multiple, assign, dot, multiply

# What `Source.matrix` holds: X'X; the columns of X, a row each; or the full model's (X'X)⁻¹.
GRAM, COLUMNS, INVERSE = range(3)
OUT = -1


class Source(NamedTuple):
    """A batch of least-squares problems, with y = Xβ + e.

    Sums are given for e, since those of y lose it to rounding when the signal is strong.
    """

    form: int
    matrix: Floats
    """With INVERSE, it may have one entry that all data sets share."""
    cross: Floats
    """X'e, or with INVERSE the full model's coefficients."""
    rss: Floats
    """e'e, or with INVERSE the full model's RSS."""
    beta: Floats


class Tableau(NamedTuple):
    """One fit in progress. Its RSS and number of columns are passed beside it."""

    rows: Floats
    diagonal: Floats
    cross: Floats
    floor: Floats
    """The diagonal at or below which each column is aliased."""
    scratch: Floats
    along: Floats
    """Room for a number for each member."""
    members: Ints
    """The column that each row belongs to."""
    slots: Ints
    """The row of each column, or OUT."""
    columns: Ints
    """0, 1, …, p − 1."""

    @classmethod
    def empty(cls, p: int, largest: int) -> Self:
        """Room for models with up to `largest` of p columns."""
        vectors = np.empty((5, p))
        members, slots = np.empty((2, p), np.int64)
        return cls._make([np.empty((largest, p)), *vectors, members, slots, np.arange(p)])


@kernel
def start(table: Tableau, form: int, matrix: Floats) -> int:
    """Begin at the empty model, or with INVERSE at the full one. Returns its size."""
    p = len(table.cross)
    for j in range(p):
        table.cross[j] = 0.0
        if form == INVERSE:
            for i in range(p):
                table.rows[j, i] = -matrix[j, i]
            table.diagonal[j] = -matrix[j, j]
            table.floor[j] = np.inf
            table.members[j] = table.slots[j] = j
        else:
            table.diagonal[j] = _product(form, matrix, j, j)
            table.floor[j] = ALIASED * table.diagonal[j]
            table.slots[j] = OUT
    return p if form == INVERSE else 0


@kernel
def respond(table: Tableau, size: int, source: Source, r: int) -> float:
    """Fit data set r's response on the model's columns, afresh. Returns the RSS.

    The part of Xβ that the model holds is left out of the sums, and added to the coefficients.
    """
    sums = table.scratch
    beta = source.beta
    rss = source.rss[r]
    assign(sums, source.cross[r])
    assign(table.cross, sums)
    if source.form == INVERSE:
        return rss
    # With u = e + the part of Xβ that the model leaves out, `sums` becomes X'u and `rss` u'u.
    for j in range(len(beta)):
        if beta[j] != 0 and table.slots[j] == OUT:
            for i in range(len(beta)):
                sums[i] += beta[j] * _product(source.form, source.matrix[r], j, i)
    for j in range(len(beta)):
        if table.slots[j] == OUT:
            rss += beta[j] * (source.cross[r, j] + sums[j])
    # Regress u on the model's columns.
    _regress(table, size, table.cross)
    for j in table.members[:size]:
        rss -= sums[j] * table.cross[j]
        table.cross[j] += beta[j]
    return rss


@kernel
def enter(table: Tableau, size: int, form: int, matrix: Floats, j: int) -> int:
    """Add column j to a model of `size` columns, unless it is aliased. Returns the new size."""
    if not table.diagonal[j] > table.floor[j] or size == len(table.rows):
        return size
    # The new row has the products of column j's residual with the columns that are out, and its
    # coefficients on those that are in.
    row = table.rows[size]
    if form == GRAM:
        assign(table.scratch, matrix[j])
    else:
        products(matrix, table.columns, matrix[j], table.scratch)
    _regress(table, size, row)
    for s in range(size):
        row[table.members[s]] = table.rows[s, j]
    table.members[size] = j
    table.slots[j] = size
    _pivot(table, size, j, 1.0)
    scale = -table.diagonal[j]
    multiply(row, scale)
    row[j] = -scale
    return size + 1


@kernel
def leave(table: Tableau, size: int, j: int) -> int:
    """Drop column j from a model of `size` columns. Returns the new size."""
    # Its row changes places with the last, so that the rows in use stay together.
    slot = table.slots[j]
    last = size - 1
    for i in range(len(table.cross)):
        table.rows[slot, i], table.rows[last, i] = table.rows[last, i], table.rows[slot, i]
    table.members[slot] = table.members[last]
    table.slots[table.members[slot]] = slot
    table.slots[j] = OUT
    _pivot(table, last, j, -1.0)
    return last


@kernel
def fall_with(
    table: Tableau, size: int, form: int, matrix: Floats, columns: Ints, block: Floats
) -> float:
    """The fall in RSS if these columns all entered, or all left; −∞ if one is aliased.

    It is c'D⁻¹c, where D is the tableau's block for these columns and c their entries of `cross`.
    `block` gets D's lower triangle with c as one more row, and Gaussian elimination sums the form.
    """
    width = len(columns)
    entering = width > 0 and table.slots[columns[0]] == OUT
    for a in range(width):
        j = columns[a]
        block[width, a] = table.cross[j]
        for b in range(a + 1):
            if entering:
                block[a, b] = _product(form, matrix, j, columns[b])
                for s in range(size):
                    along = _product(form, matrix, j, table.members[s])
                    block[a, b] -= along * table.rows[s, columns[b]]
            else:
                block[a, b] = table.rows[table.slots[j], columns[b]]
    fall = 0.0
    for a in range(width):
        if entering and not block[a, a] > table.floor[columns[a]]:
            return -math.inf
        fall += block[width, a] ** 2 / block[a, a]
        for i in range(a + 1, width + 1):
            for b in range(a + 1, min(i + 1, width)):
                block[i, b] -= block[i, a] * block[b, a] / block[a, a]
    return fall


@inlined_kernel
def _pivot(table: Tableau, others: int, j: int, sign: float) -> None:
    """Sweep on column j, whose row follows those of the `others`. `sign` is −1 if it leaves."""
    rows, diagonal, cross = table[:3]
    pivot = rows[others]
    reciprocal = 1 / diagonal[j]
    along = cross[j]
    for s in range(others):
        ratio = rows[s, j] * reciprocal
        add_multiple(rows[s], -ratio, pivot)
        rows[s, j] = sign * ratio
    for i in range(len(pivot)):
        diagonal[i] -= pivot[i] * reciprocal * pivot[i]
        cross[i] -= pivot[i] * reciprocal * along
    diagonal[j] = -reciprocal
    cross[j] = sign * along * reciprocal


@kernel
def _regress(table: Tableau, size: int, row: Floats) -> None:
    """The table's row for a vector whose products with the columns are in `scratch`."""
    for s in range(size):
        table.along[s] = table.scratch[table.members[s]]
    combine(table.rows, table.columns, size, table.along, row)
    for i in range(len(row)):
        row[i] = (table.scratch[i] if table.slots[i] == OUT else 0.0) - row[i]


@inlined_kernel
def _product(form: int, matrix: Floats, i: int, j: int) -> float:
    return matrix[i, j] if form == GRAM else dot(matrix[i], matrix[j])


@finite_kernel
def products(x: Floats, columns: Ints, vector: Floats, out: Floats) -> None:
    """out = x[columns] @ vector, four at a time, so that each entry of the vector is read once."""
    count = len(columns)
    for a in range(0, count - 3, 4):
        x0, x1, x2, x3 = x[columns[a]], x[columns[a + 1]], x[columns[a + 2]], x[columns[a + 3]]
        s0 = s1 = s2 = s3 = 0.0
        for i in range(len(vector)):
            s0 += x0[i] * vector[i]
            s1 += x1[i] * vector[i]
            s2 += x2[i] * vector[i]
            s3 += x3[i] * vector[i]
        out[a], out[a + 1], out[a + 2], out[a + 3] = s0, s1, s2, s3
    for a in range(count - count % 4, count):
        out[a] = dot(x[columns[a]], vector)
