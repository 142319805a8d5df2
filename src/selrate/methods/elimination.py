"""Backward elimination of single columns from a narrow linear model, many data sets abreast.

It picks what `linear_steps` picks, in half the time. One data set's rows are too short to
vectorise, so here the last axis of every work array runs over LANES data sets. Dropping columns is
a pivoted Cholesky factorisation of (X'X)⁻¹, which needs only the row of the column that leaves.
"""

import math

import numpy as np

from selrate.methods.moves import Steps, lot, should_drop
from selrate.methods.sweep import Source
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, finite_kernel

LANES = 48
MAX_COLUMNS = 32  # wider factors outgrow the processor's cache
_STAYS = 1e300  # the cost of dropping a column that is kept, or has already left
# Rows of `columns`, each p × LANES. A column's cost is COEFFICIENT² / VARIANCE · NUDGE + BARRIER.
VARIANCE, COEFFICIENT, NUDGE, BARRIER = range(4)
# Rows of `lanes`.
RSS, LEAST, SCALE, SHIFT = range(4)


def eliminate(
    source: Source, kept: Flags, steps: Steps, dispersion: Floats, keys: Keys
) -> tuple[Flags, Floats]:
    """Each data set's last model and its RSS, shaped as in `sweep_steps`."""
    count, p = source.cross.shape
    selected, rss = np.ones((count, p), bool), source.rss.copy()
    factor, columns = np.zeros((p + 1, p, LANES)), np.ones((4, p, LANES))
    work = factor, columns, np.zeros((p + 3, LANES)), np.ones((4, LANES)), np.zeros(LANES, np.int64)
    _eliminate(source, kept, steps, dispersion, keys, selected, rss, *work, np.empty(LANES, bool))
    return selected[:, None], rss[:, None]


@entry
def _eliminate(
    source: Source,
    kept: Flags,
    steps: Steps,
    dispersion: Floats,
    keys: Keys,
    selected: Flags,
    rss: Floats,
    factor: Floats,
    columns: Floats,
    weights: Floats,
    lanes: Floats,
    leaving: Ints,
    going: Flags,
) -> None:
    p, shared = len(kept), len(source.matrix) == 1
    for first in range(0, len(keys), LANES):
        used = min(LANES, len(keys) - first)
        for lane in range(used):
            r = first + lane
            inverse = source.matrix[0 if shared else r]
            for j in range(p):
                columns[VARIANCE, j, lane] = inverse[j, j]
                columns[COEFFICIENT, j, lane] = source.cross[r, j]
                # Too slight to reorder any but tied costs.
                columns[NUDGE, j, lane] = (
                    1 + 1e-10 * float(lot(keys[r], j) >> np.uint64(40)) / 2**24
                )
                columns[BARRIER, j, lane] = _STAYS if kept[j] else 0.0
                if not 0 < inverse[j, j] < math.inf:
                    rss[r] = math.nan
            going[lane] = rss[r] > 0

        for left in range(p):
            _cheapest(columns, lanes[LEAST], leaving)
            row, any_going = factor[left], False
            for lane in range(used):
                r, j = first + lane, max(leaving[lane], 0)
                variance, b = columns[VARIANCE, j, lane], columns[COEFFICIENT, j, lane]
                after = rss[r] + b * b / variance
                going[lane] = (
                    going[lane]
                    and lanes[LEAST, lane] < _STAYS
                    and should_drop(steps, p - left, rss[r], after, dispersion[r])
                )
                if not going[lane]:
                    continue
                any_going, selected[r, j], rss[r] = True, False, after
                lanes[SCALE, lane] = scale = 1 / math.sqrt(variance)
                lanes[SHIFT, lane], columns[BARRIER, j, lane] = b * scale, _STAYS
                inverse = source.matrix[0 if shared else r]
                for i in range(p):
                    row[i, lane] = inverse[j, i]
                for t in range(left):
                    weights[t, lane] = factor[t, j, lane]
            if not any_going:
                break
            _drop(factor, left, weights, lanes[SCALE], lanes[SHIFT], columns)


@finite_kernel
def _cheapest(columns: Floats, least: Floats, leaving: Ints) -> None:
    for lane in range(len(least)):
        least[lane] = _STAYS
    for j in range(columns.shape[1]):
        variance, b = columns[VARIANCE, j], columns[COEFFICIENT, j]
        nudge, barrier = columns[NUDGE, j], columns[BARRIER, j]
        for lane in range(len(least)):
            cost = b[lane] * b[lane] / max(variance[lane], 1e-200) * nudge[lane] + barrier[lane]
            leaving[lane] = j if cost < least[lane] else leaving[lane]
            least[lane] = min(cost, least[lane])


@finite_kernel
def _drop(
    factor: Floats, left: int, weights: Floats, scale: Floats, shift: Floats, columns: Floats
) -> None:
    """Finish row `left` of the factor, and take its column out of the fit."""
    rows = factor[left]
    for t in range(0, left, 4):
        # Four rows at a time; the factor's spare last row, of zeros, makes up the number.
        one, two = factor[t], factor[t + 1 if t + 1 < left else -1]
        three, four = factor[t + 2 if t + 2 < left else -1], factor[t + 3 if t + 3 < left else -1]
        for i in range(len(rows)):
            for lane in range(len(scale)):
                rows[i, lane] -= (
                    weights[t, lane] * one[i, lane]
                    + weights[t + 1, lane] * two[i, lane]
                    + weights[t + 2, lane] * three[i, lane]
                    + weights[t + 3, lane] * four[i, lane]
                )
    for i in range(len(rows)):
        row, variance, b = rows[i], columns[VARIANCE, i], columns[COEFFICIENT, i]
        for lane in range(len(row)):
            row[lane] = value = row[lane] * scale[lane]
            variance[lane] -= value * value
            b[lane] -= value * shift[lane]
