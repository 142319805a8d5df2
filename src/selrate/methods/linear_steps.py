"""Stepwise searches of a linear model, by sweeps."""

import math

import numpy as np

from selrate.methods import sweep
from selrate.methods.moves import EVERY_SIZE, STOP, Steps, Terms, next_move, terms_of
from selrate.methods.sweep import INVERSE, OUT, Source, Table
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, inlined_kernel

ROUNDING = 1e-15  # no move is known to leave a smaller share of the RSS than this
CANCELLED = 1e-5  # once subtractions have left this share of an RSS, it is worked out afresh
LEAST_RSS = 1e-300


def sweep_steps(
    source: Source, terms: Terms, steps: Steps, dispersion: Floats, keys: Keys
) -> tuple[Flags, Floats, Floats]:
    """The terms, coefficients and RSS of the models found, each shaped replicates × models × ….

    There is one model, or under EVERY_SIZE one for each number of terms. The RSS is ∞ for a size
    that was not reached, and NaN throughout for a search that failed. Only EVERY_SIZE fills in
    the coefficients.
    """
    (count, p), every_size = source.cross.shape, steps.until == EVERY_SIZE
    models = steps.models(free := terms.widths.shape[1])
    included = np.zeros((count, models, free), bool)
    coefficients, rss = np.zeros((count, models, p * every_size)), np.full((count, models), np.inf)
    widest = terms.widths.max(initial=0)
    _search(
        source,
        terms,
        steps,
        steps.limit,
        dispersion,
        keys,
        included,
        coefficients,
        rss,
        Table.empty(p, max(steps.largest, terms.starts[:, 0].max())),
        np.empty(free, bool),
        np.empty(free),
        np.empty((widest + 1, widest)),
    )
    return included, coefficients, rss


@entry
def _search(
    source: Source,
    all_terms: Terms,
    steps: Steps,
    limit: int,
    dispersion: Floats,
    keys: Keys,
    found: Flags,
    coefficients: Floats,
    least: Floats,
    table: Table,
    included: Flags,
    after: Floats,
    block: Floats,
) -> None:
    form = source.form
    for r in range(len(keys)):
        terms = terms_of(all_terms, r)
        columns, starts = terms.columns, terms.starts
        matrix = source.matrix[r if len(source.matrix) > 1 else 0]
        size = sweep.start(table, form, matrix)
        for j in columns[: starts[0]]:
            size = sweep.enter(table, size, form, matrix, j)
        for g in range(len(included)):
            included[g] = form == INVERSE
        count, move = len(included) if form == INVERSE else 0, 0
        rss = fresh_rss = sweep.respond(table, size, source, r)

        for _ in range(limit if 0 < rss < math.inf else 0):
            if steps.until == EVERY_SIZE and rss < least[r, count]:
                least[r, count] = rss
                _record(table, included, found[r, count], coefficients[r, count])
            if block.shape[1] == 1 and starts[-1] == len(columns):
                _after_columns(table, columns[starts[0] :], rss, after)
            else:
                for g in range(len(included)):
                    term = columns[starts[g] : starts[g + 1]]
                    fall = sweep.fall_with(table, size, form, matrix, term, block)
                    after[g] = max(rss - fall, ROUNDING * rss)
            smaller = least[r, count - 1] if steps.until == EVERY_SIZE and count else 0.0
            move = next_move(
                steps, terms, included, size, rss, after, smaller, dispersion[r], keys[r]
            )
            if move == STOP:
                break
            for j in columns[starts[move] : starts[move + 1]]:
                if table.slots[j] == OUT:
                    size = sweep.enter(table, size, form, matrix, j)
                else:
                    size = sweep.leave(table, size, j)
            count += -1 if included[move] else 1
            rss, included[move] = after[move], not included[move]
            if rss < CANCELLED * fresh_rss:
                rss = fresh_rss = max(sweep.respond(table, size, source, r), LEAST_RSS)

        if move != STOP:
            for k in range(least.shape[1]):
                least[r, k] = math.nan
        elif steps.until != EVERY_SIZE:
            least[r, 0] = rss
            _record(table, included, found[r, 0], coefficients[r, 0])


@inlined_kernel
def _after_columns(table: Table, columns: Ints, rss: float, after: Floats) -> None:
    """The RSS after each move, where every term is one column."""
    for j in range(len(table.scratch)):
        moved = max(rss - table.cross[j] ** 2 / table.diagonal[j], ROUNDING * rss)
        aliased = (table.slots[j] == OUT) & (table.diagonal[j] <= table.floor[j])
        table.scratch[j] = math.inf if aliased else moved
    for g in range(len(after)):
        after[g] = table.scratch[np.uint64(columns[g])]


@inlined_kernel
def _record(table: Table, included: Flags, found: Flags, coefficients: Floats) -> None:
    for g in range(len(included)):
        found[g] = included[g]
    for j in range(len(coefficients)):
        coefficients[j] = 0.0 if table.slots[j] == OUT else table.cross[j]
