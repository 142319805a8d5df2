"""Stepwise searches of a linear model, by sweeps.

The tableau of `sweep.py` gives the RSS after every possible move without fitting any of them.
`moves.next_move` picks one, its columns are swept in or out, and so on until it says STOP.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.methods import sweep
from selrate.methods.moves import (
    EVERY_SIZE,
    STOP,
    Reached,
    Standing,
    Steps,
    TermColumns,
    next_move,
    terms_of,
)
from selrate.methods.sweep import INVERSE, OUT, Source, Tableau
from selrate.support.arrays import Flags, Floats, Keys
from selrate.support.jit import entry, inlined_kernel
from selrate.support.vectors import assign, fill

ROUNDING = 1e-15  # no move is known to leave a smaller share of the RSS than this
CANCELLED = 1e-5  # once subtractions have left this share of an RSS, it is worked out afresh
LEAST_RSS = 1e-300


class _Walk(NamedTuple):
    """Where one search has got to."""

    table: Tableau
    included: Flags
    after: Floats
    """The RSS after each term's move."""
    block: Floats
    """Room for `sweep.fall_with` to work on the widest term."""


def sweep_steps(
    source: Source, terms: TermColumns, steps: Steps, dispersion: Floats, keys: Keys
) -> Reached:
    """Only a search through EVERY_SIZE gives coefficients. One that fails has NaN for each RSS."""
    p = len(source.beta)
    free = terms.widths.shape[1]
    reached = Reached.empty(terms, steps, p if steps.until == EVERY_SIZE else 0)
    widest = terms.widths.max(initial=0)
    table = Tableau.empty(p, max(steps.largest, terms.starts[:, 0].max()))
    walk = _Walk(table, np.empty(free, bool), np.empty(free), np.empty((widest + 1, widest)))
    _search(source, terms, steps, dispersion, keys, reached, walk)
    return reached


@entry
def _search(
    source: Source,
    all_terms: TermColumns,
    steps: Steps,
    dispersion: Floats,
    keys: Keys,
    reached: Reached,
    walk: _Walk,
) -> None:
    table, included, after, _ = walk
    form = source.form
    for r in range(len(keys)):
        terms = terms_of(all_terms, r)
        matrix = source.matrix[r if len(source.matrix) > 1 else 0]
        least = reached.losses[r]

        # Start from the full model, or from the kept columns alone.
        size = sweep.start(table, form, matrix)
        for j in terms.columns[: terms.starts[0]]:
            size = sweep.enter(table, size, form, matrix, j)
        fill(included, form == INVERSE)
        rss = fresh_rss = sweep.respond(table, size, source, r)

        ended = False
        for _ in range(steps.limit if 0 < rss < math.inf else 0):
            smaller = 0.0
            if steps.until == EVERY_SIZE:
                count = included.sum()
                if rss < least[count]:
                    _record(walk, rss, reached, r, count)
                smaller = least[max(count - 1, 0)]
            _rss_after_moves(walk, terms, size, form, matrix, rss)
            now = Standing(included, size, rss, after, dispersion[r], keys[r])
            move = next_move(steps, terms, now, smaller)
            ended = move == STOP
            if ended:
                break
            for j in terms.columns[terms.starts[move] : terms.starts[move + 1]]:
                if table.slots[j] == OUT:
                    size = sweep.enter(table, size, form, matrix, j)
                else:
                    size = sweep.leave(table, size, j)
            included[move] = not included[move]
            rss = after[move]
            if rss < CANCELLED * fresh_rss:
                rss = fresh_rss = max(sweep.respond(table, size, source, r), LEAST_RSS)

        if not ended:
            fill(least, math.nan)
        elif steps.until != EVERY_SIZE:
            _record(walk, rss, reached, r, 0)


@inlined_kernel
def _rss_after_moves(
    walk: _Walk, terms: TermColumns, size: int, form: int, matrix: Floats, rss: float
) -> None:
    """Fill in `after`. It is ∞ for a term that is aliased with the model."""
    table, _, after, block = walk
    columns, starts, _, _ = terms
    if block.shape[1] != 1 or starts[-1] != len(columns):
        for g in range(len(after)):
            term = columns[starts[g] : starts[g + 1]]
            fall = sweep.fall_with(table, size, form, matrix, term, block)
            after[g] = max(rss - fall, ROUNDING * rss)
        return
    # Every term is one column. Taken in the columns' own order, the arithmetic vectorises.
    for j in range(len(table.scratch)):
        moved = max(rss - table.cross[j] ** 2 / table.diagonal[j], ROUNDING * rss)
        aliased = (table.slots[j] == OUT) & (table.diagonal[j] <= table.floor[j])
        table.scratch[j] = math.inf if aliased else moved
    free = columns[starts[0] :]
    for g in range(len(after)):
        after[g] = table.scratch[np.uint64(free[g])]  # unsigned, so no test for a negative index


@inlined_kernel
def _record(walk: _Walk, rss: float, reached: Reached, r: int, m: int) -> None:
    """Store the model in hand as replicate r's model m."""
    reached.losses[r, m] = rss
    assign(reached.included[r, m], walk.included)
    for j in range(reached.coefficients.shape[2]):
        reached.coefficients[r, m, j] = 0.0 if walk.table.slots[j] == OUT else walk.table.cross[j]
