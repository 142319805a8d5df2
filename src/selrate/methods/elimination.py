"""Backward elimination of single columns from a linear model.

It picks what `linear_steps` picks, in half the time. With V = (X'X)⁻¹ and coefficients b, dropping
column j adds bⱼ² / Vⱼⱼ to the RSS. The smaller model has V − l·l' / Vⱼⱼ and b − l·bⱼ / Vⱼⱼ, where l
is row j of V. So only V's diagonal need be kept up to date: any row follows from the full model's V
and the earlier l's, as in a pivoted Cholesky factorisation.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.methods.moves import STOP, Steps, lot, should_drop
from selrate.methods.sweep import Source
from selrate.search.glm.design_sums import combine
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, inlined_kernel

_NUDGE = 1e-10  # too slight to reorder any but tied costs


class _Fit(NamedTuple):
    """The model in hand. The first four have an entry a column, and the rest one a drop so far."""

    variance: Floats
    """Vⱼⱼ."""
    b: Floats
    nudge: Floats
    """Just above 1, by a random amount that breaks ties; NaN for a column that cannot leave."""
    cost: Floats
    reciprocals: Floats
    """1 / Vⱼⱼ, when column j left."""
    weights: Floats
    rows: Floats
    """The l's."""
    places: Ints
    """0, 1, 2, …"""


def eliminate(
    source: Source, kept: Flags, steps: Steps, dispersion: Floats, keys: Keys
) -> tuple[Flags, Floats]:
    """Each data set's last model and its RSS, shaped as in `sweep_steps`."""
    count, p = source.cross.shape
    selected = np.ones((count, p), bool)
    rss = source.rss.copy()
    fit = _Fit._make([*np.empty((6, p)), np.empty((p, p)), np.arange(p)])
    _eliminate(source, kept, steps, dispersion, keys, selected, rss, fit)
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
    fit: _Fit,
) -> None:
    p = len(kept)
    for r in range(len(keys)):
        inverse = source.matrix[min(r, len(source.matrix) - 1)]  # all may share one X
        for j in range(p):
            uniform = float(lot(keys[r], j) >> np.uint64(40)) / 2**24  # the lot's first 24 bits
            fit.variance[j] = inverse[j, j]
            fit.b[j] = source.cross[r, j]
            fit.nudge[j] = math.nan if kept[j] else 1 + _NUDGE * uniform
            if not 0 < inverse[j, j] < math.inf:
                rss[r] = math.nan

        for gone in range(p):
            j = _cheapest(fit)
            if j == STOP or not rss[r] > 0:
                break
            after = rss[r] + fit.b[j] ** 2 / fit.variance[j]
            if not should_drop(steps, p - gone, rss[r], after, dispersion[r]):
                break
            selected[r, j] = False
            rss[r] = after
            _drop(fit, gone, j, inverse[j])


@inlined_kernel
def _cheapest(fit: _Fit) -> int:
    """The column that costs least to drop, or STOP if none can leave."""
    # The costs are worked out in a pass of their own, which vectorises.
    for j in range(len(fit.cost)):
        fit.cost[j] = fit.b[j] ** 2 / fit.variance[j] * fit.nudge[j]
    cheapest = STOP
    least = math.inf
    for j in range(len(fit.cost)):
        if fit.cost[j] < least:
            cheapest = j
            least = fit.cost[j]
    return cheapest


@inlined_kernel
def _drop(fit: _Fit, gone: int, j: int, full_row: Floats) -> None:
    """Take column j out, after `gone` others. `full_row` is its row of the full model's V."""
    variance, b, nudge, _, reciprocals, weights, rows, places = fit
    nudge[j] = math.nan
    reciprocal = reciprocals[gone] = 1 / variance[j]
    shift = b[j] * reciprocal
    for t in range(gone):
        weights[t] = rows[t, j] * reciprocals[t]
    row = rows[gone]
    combine(rows, places, gone, weights, row)
    for i in range(len(row)):
        row[i] = value = full_row[i] - row[i]
        variance[i] -= value * value * reciprocal
        b[i] -= value * shift
