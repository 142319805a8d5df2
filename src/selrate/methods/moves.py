"""Which term a stepwise search adds or drops next. Searches of every family ask `next_move`.

A term is a group of columns. A model's loss is its RSS or deviance. A `dispersion` of
ESTIMATED puts the loss on the deviance scale as n·log(loss), with F tests; any other divides it,
with likelihood-ratio tests.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from selrate.generate.variates import STEP, U64, scramble
from selrate.methods.tails import log_chisquare_tail, log_f_tail
from selrate.search.masks import FORCED, TIE
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import inlined_kernel

# What ends a search: no move lowers the criterion; no test calls for one; or every size is met.
CRITERION, TEST, EVERY_SIZE = 0, 1, 2
ESTIMATED = 0.0
STOP = -1


class Terms(NamedTuple):
    """Term g has the columns `columns[starts[g]:starts[g + 1]]`. Kept columns come before them.

    Until `terms_of` takes one out, the first three have a row for each data set of a batch.
    """

    columns: Ints
    starts: Ints
    widths: Ints
    distinct_widths: Ints

    @classmethod
    def of(cls, groups: Ints, redundant: Flags) -> Self:
        """From each column's group, or FORCED, and the columns that each data set does without."""
        labels, numbers = np.unique(np.append(FORCED, groups), return_inverse=True)
        numbers, count = np.where(redundant, len(labels), numbers[1:]), len(redundant)
        sizes = np.zeros((count, len(labels) + 1), np.int64)
        np.add.at(sizes, (np.arange(count)[:, None], numbers), 1)
        columns, widths = numbers.argsort(axis=1, kind="stable"), sizes[:, 1:-1].copy()
        distinct = np.flatnonzero(np.bincount(widths[widths > 0]))
        return cls(columns, sizes[:, :-1].cumsum(axis=1), widths, distinct)


@inlined_kernel
def terms_of(batch: Terms, r: int) -> Terms:
    return Terms(batch.columns[r], batch.starts[r], batch.widths[r], batch.distinct_widths)


class Steps(NamedTuple):
    """How a search moves, and when it stops."""

    adds: bool
    drops: bool
    until: int
    penalty: Floats
    """Of a model with each number of columns. No rule moves to a model whose penalty is ∞."""
    log_level: float
    n: float
    residual_df: int
    """Of the model with no columns."""
    df_a_column: int

    @property
    def limit(self) -> int:
        """The most moves. F tests of factors can go round in a circle."""
        return 1000 + 20 * len(self.penalty)

    @property
    def largest(self) -> int:
        """The most columns that a model of the search can have."""
        eligible = np.flatnonzero(self.penalty < np.inf)
        return int(eligible.max(initial=0)) if self.adds else len(self.penalty) - 1

    def models(self, terms: int) -> int:
        """How many the search reports, if it has this many terms to choose among."""
        return 1 + (self.until == EVERY_SIZE) * min(terms, self.largest)


@inlined_kernel
def next_move(
    steps: Steps,
    terms: Terms,
    included: Flags,
    size: int,
    loss: float,
    after: Floats,
    smaller: float,
    dispersion: float,
    key: U64,
) -> int:
    """The term to move, or STOP, for a model with `size` columns and this `loss`.

    `after[g]` is the loss once term g has moved. `smaller` is the least loss met so far with one
    term fewer: on its way through EVERY_SIZE, a search that adds drops only to improve on that.
    """
    drop, drop_score, add, add_score = STOP, math.inf, STOP, math.inf
    for width in terms.distinct_widths:
        for leaving in (True, False):
            new = size - width if leaving else size + width
            if not (steps.drops if leaving else steps.adds) or not 0 <= new < len(steps.penalty):
                continue
            # An ineligible model may be left for any smaller one.
            stuck = leaving and steps.penalty[size] == math.inf
            if steps.penalty[new] == math.inf and not stuck:
                continue
            g = _least(after, included, terms.widths, leaving, width, steps.n, dispersion, key)
            if g == STOP:
                continue
            if steps.until == CRITERION:
                score = _deviance(after[g], steps.n, dispersion)
                score += steps.penalty[new] if steps.penalty[new] < math.inf else 1e9
            elif leaving:
                score = -_log_p(steps, after[g], loss, size, width, dispersion)
            else:
                score = _log_p(steps, loss, after[g], new, width, dispersion)
            if leaving and score < drop_score:
                drop, drop_score = g, score
            elif not leaving and score < add_score:
                add, add_score = g, score

    if steps.until == CRITERION:
        now = _deviance(loss, steps.n, dispersion) + steps.penalty[size]
        best = drop if drop_score <= add_score else add
        return best if min(drop_score, add_score) < now - TIE else STOP
    if steps.until == TEST:
        if drop != STOP and -drop_score > steps.log_level:
            return drop
        return add if add_score < steps.log_level else STOP
    if drop != STOP and (not steps.adds or _tied(after[drop], steps.n, dispersion) < smaller):
        return drop
    return add


@inlined_kernel
def should_drop(steps: Steps, size: int, loss: float, after: float, dispersion: float) -> bool:
    """Whether `next_move` would drop one column, were that the best move."""
    if steps.until == TEST:
        return _log_p(steps, after, loss, size, 1, dispersion) > steps.log_level
    if steps.penalty[size] == math.inf:
        return True
    saving = steps.penalty[size] - steps.penalty[size - 1] - TIE
    if dispersion != ESTIMATED:
        return after - loss < saving * dispersion
    # Since log(1 + x) ≤ x, most drops need no logarithm.
    return steps.n * (after - loss) < saving * loss or steps.n * math.log(after / loss) < saving


@inlined_kernel
def lot(key: U64, term: int) -> U64:
    """A random word for each term of a data set, which orders tied moves."""
    return scramble(key + U64(term + 1) * STEP)


@inlined_kernel
def _least(
    after: Floats,
    included: Flags,
    widths: Ints,
    leaving: bool,
    width: int,
    n: float,
    dispersion: float,
    key: U64,
) -> int:
    """Of the moves of one direction and width, that with the least loss. The key breaks ties."""
    least = math.inf
    for g in range(len(after)):
        least = min(least, after[g] if (included[g] == leaving) & (widths[g] == width) else least)
    if least == math.inf:
        return STOP
    tied, best, best_lot = _tied(least, n, dispersion), STOP, U64(0)
    for g in range(len(after)):
        if (after[g] <= tied) & (included[g] == leaving) & (widths[g] == width):
            best, best_lot = (g, lot(key, g)) if lot(key, g) >= best_lot else (best, best_lot)
    return best


@inlined_kernel
def _tied(loss: float, n: float, dispersion: float) -> float:
    """The largest loss that ties with this one."""
    return loss + TIE * (loss / n if dispersion == ESTIMATED else dispersion)


@inlined_kernel
def _deviance(loss: float, n: float, dispersion: float) -> float:
    return n * math.log(loss) if dispersion == ESTIMATED else loss / dispersion


@inlined_kernel
def _log_p(
    steps: Steps, without: float, within: float, size: int, width: int, dispersion: float
) -> float:
    """Of the test of a term in a model with `size` columns, from the losses without and with it."""
    if dispersion == ESTIMATED:
        return log_f_tail(within / without, width, steps.residual_df - size)
    return log_chisquare_tail((without - within) / dispersion, width * steps.df_a_column)
