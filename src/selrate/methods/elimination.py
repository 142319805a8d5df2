"""Backward elimination of single columns from a narrow linear model, many data sets abreast.

It picks what `linear_steps` picks, in half the time. One data set's rows are too short to
vectorise, so here the last axis of every work array runs over LANES data sets.

With V = (X'X)⁻¹ and coefficients b, dropping column j adds bⱼ² / Vⱼⱼ to the RSS. The smaller model
has V − l·l' and b − l·bⱼ / √Vⱼⱼ, where l is row j of V over √Vⱼⱼ. So the l's are the rows of a
pivoted Cholesky factor of V, and only V's diagonal need be kept up to date.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.methods.moves import Steps, lot, should_drop
from selrate.methods.sweep import Source
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, finite_kernel, inlined_kernel
from selrate.support.vectors import fill

LANES = 48
MAX_COLUMNS = 32  # wider factors outgrow the processor's cache
_STAYS = 1e300  # the cost of dropping a column that is kept, or has already left
_NUDGE = 1e-10  # too slight to reorder any but tied costs
_LEAST_VARIANCE = 1e-200


class _Columns(NamedTuple):
    """Each is p × LANES. Dropping a column costs coefficient² / variance · nudge + barrier."""

    variance: Floats
    """Vⱼⱼ."""
    coefficient: Floats
    nudge: Floats
    """Just above 1, by a random amount that breaks ties."""
    barrier: Floats
    """0, or _STAYS."""


class _Drop(NamedTuple):
    """The column j that is next to leave in each lane."""

    column: Ints
    cost: Floats
    scale: Floats
    """1 / √Vⱼⱼ."""
    shift: Floats
    """bⱼ / √Vⱼⱼ."""
    weights: Floats
    """Entry j of each earlier row of the factor; three more rows pad these to a multiple of 4."""
    going: Flags
    """Whether the lane's search is still dropping columns."""


def eliminate(
    source: Source, kept: Flags, steps: Steps, dispersion: Floats, keys: Keys
) -> tuple[Flags, Floats]:
    """Each data set's last model and its RSS, shaped as in `sweep_steps`."""
    count, p = source.cross.shape
    selected = np.ones((count, p), bool)
    rss = source.rss.copy()
    factor = np.zeros((p + 1, p, LANES))
    columns = _Columns(*np.ones((4, p, LANES)))
    cost, scale, shift = np.ones((3, LANES))
    weights = np.zeros((p + 3, LANES))
    drop = _Drop(np.zeros(LANES, np.int64), cost, scale, shift, weights, np.empty(LANES, bool))
    _eliminate(source, kept, steps, dispersion, keys, selected, rss, factor, columns, drop)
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
    columns: _Columns,
    drop: _Drop,
) -> None:
    p = len(kept)
    shared = len(source.matrix) == 1
    for first in range(0, len(keys), LANES):
        used = min(LANES, len(keys) - first)
        for lane in range(used):
            r = first + lane
            inverse = source.matrix[0 if shared else r]
            if not _load(inverse, source.cross[r], kept, keys[r], columns, lane):
                rss[r] = math.nan
            drop.going[lane] = rss[r] > 0

        for gone in range(p):
            _cheapest(columns, drop.cost, drop.column)
            any_going = False
            for lane in range(used):
                r = first + lane
                j = max(drop.column[lane], 0)
                variance = columns.variance[j, lane]
                b = columns.coefficient[j, lane]
                after = rss[r] + b * b / variance
                drop.going[lane] = (
                    drop.going[lane]
                    and drop.cost[lane] < _STAYS
                    and should_drop(steps, p - gone, rss[r], after, dispersion[r])
                )
                # A lane that has stopped is still computed on, but is never read again.
                if not drop.going[lane]:
                    continue
                any_going = True
                selected[r, j] = False
                rss[r] = after
                columns.barrier[j, lane] = _STAYS
                scale = 1 / math.sqrt(variance)
                drop.scale[lane] = scale
                drop.shift[lane] = b * scale
                inverse = source.matrix[0 if shared else r]
                for i in range(p):
                    factor[gone, i, lane] = inverse[j, i]
                for t in range(gone):
                    drop.weights[t, lane] = factor[t, j, lane]
            if not any_going:
                break
            _downdate(factor, gone, drop, columns)


@inlined_kernel
def _load(
    inverse: Floats, coefficients: Floats, kept: Flags, key: np.uint64, columns: _Columns, lane: int
) -> bool:
    """Put one data set's full model in a lane. Returns whether its X has full rank."""
    regular = True
    for j in range(len(kept)):
        uniform = float(lot(key, j) >> np.uint64(40)) / 2**24  # from the lot's first 24 bits
        columns.variance[j, lane] = inverse[j, j]
        columns.coefficient[j, lane] = coefficients[j]
        columns.nudge[j, lane] = 1 + _NUDGE * uniform
        columns.barrier[j, lane] = _STAYS if kept[j] else 0.0
        regular &= 0 < inverse[j, j] < math.inf
    return regular


@finite_kernel
def _cheapest(columns: _Columns, least: Floats, leaving: Ints) -> None:
    """In each lane, the column that costs least to drop, and that cost."""
    fill(least, _STAYS)
    for j in range(len(columns.variance)):
        for lane in range(len(least)):
            b = columns.coefficient[j, lane]
            rise = b * b / max(columns.variance[j, lane], _LEAST_VARIANCE)
            cost = rise * columns.nudge[j, lane] + columns.barrier[j, lane]
            leaving[lane] = j if cost < least[lane] else leaving[lane]
            least[lane] = min(cost, least[lane])


@finite_kernel
def _downdate(factor: Floats, gone: int, drop: _Drop, columns: _Columns) -> None:
    """Turn row `gone` of the factor from the full model's Vⱼ into l, and take column j out."""
    _, _, scale, shift, weights, _ = drop
    row = factor[gone]
    # Subtract the earlier rows, four at a time. The spare last row, of zeros, makes up the number.
    for t in range(0, gone, 4):
        one = factor[t]
        two = factor[t + 1 if t + 1 < gone else -1]
        three = factor[t + 2 if t + 2 < gone else -1]
        four = factor[t + 3 if t + 3 < gone else -1]
        for i in range(len(row)):
            for lane in range(len(scale)):
                row[i, lane] -= (
                    weights[t, lane] * one[i, lane]
                    + weights[t + 1, lane] * two[i, lane]
                    + weights[t + 2, lane] * three[i, lane]
                    + weights[t + 3, lane] * four[i, lane]
                )
    for i in range(len(row)):
        for lane in range(len(scale)):
            row[i, lane] = value = row[i, lane] * scale[lane]
            columns.variance[i, lane] -= value * value
            columns.coefficient[i, lane] -= value * shift[lane]
