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
CRITERION, TEST, EVERY_SIZE = range(3)
ESTIMATED = 0.0
STOP = -1
_INELIGIBLE = 1e9  # stands for a penalty of ∞, so that ineligible models can still be ranked


class TermColumns(NamedTuple):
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
        count = len(redundant)
        # Columns are sorted into bins: the kept ones, each term's in turn, and the redundant ones.
        labels, bins = np.unique(np.append(FORCED, groups), return_inverse=True)
        bins = np.where(redundant, len(labels), bins[1:])
        sizes = np.zeros((count, len(labels) + 1), np.int64)
        np.add.at(sizes, (np.arange(count)[:, None], bins), 1)
        widths = sizes[:, 1:-1].copy()
        return cls(
            columns=bins.argsort(axis=1, kind="stable"),
            starts=sizes[:, :-1].cumsum(axis=1),
            widths=widths,
            distinct_widths=np.flatnonzero(np.bincount(widths[widths > 0])),
        )


@inlined_kernel
def terms_of(batch: TermColumns, r: int) -> TermColumns:
    return TermColumns(batch.columns[r], batch.starts[r], batch.widths[r], batch.distinct_widths)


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
    limit: int
    """The most moves. F tests of factors can go round in a circle."""

    @property
    def largest(self) -> int:
        """The most columns that a model of the search can have."""
        eligible = np.flatnonzero(self.penalty < np.inf)
        return int(eligible.max(initial=0)) if self.adds else len(self.penalty) - 1


class Reached(NamedTuple):
    """Data sets × models × …: each search's last model, or its best with each number of terms."""

    included: Flags
    """By term."""
    coefficients: Floats
    losses: Floats
    """∞ for a size that was not reached."""
    separated: Flags

    @classmethod
    def empty(cls, terms: TermColumns, steps: Steps, columns: int) -> Self:
        """With room for the coefficients of this many columns."""
        count, free = terms.widths.shape
        shape = count, 1 + (steps.until == EVERY_SIZE) * min(free, steps.largest)
        return cls(
            included=np.zeros((*shape, free), bool),
            coefficients=np.zeros((*shape, columns)),
            losses=np.full(shape, np.inf),
            separated=np.zeros(shape, bool),
        )


class Standing(NamedTuple):
    """The model that one search has reached, and where each move from it would lead."""

    included: Flags
    """By term."""
    size: int
    """The number of columns."""
    loss: float
    after: Floats
    """The loss once each term has moved, in or out."""
    dispersion: float
    key: U64
    """The data set's random word, which breaks ties."""


@inlined_kernel
def next_move(steps: Steps, terms: TermColumns, now: Standing, smaller: float) -> int:
    """The term to move, or STOP.

    `smaller` is the least loss met so far with one term fewer. On its way through EVERY_SIZE, a
    search that adds drops a term only to improve on that, so that it cannot go round in a circle.
    """
    drop, drop_score = _best_move(steps, terms, now, True)
    add, add_score = _best_move(steps, terms, now, False)
    if steps.until == CRITERION:
        value = _deviance(now.loss, steps.n, now.dispersion) + steps.penalty[now.size]
        if not min(drop_score, add_score) < value - TIE:
            return STOP
        return drop if drop_score <= add_score else add
    if steps.until == TEST:
        if drop != STOP and -drop_score > steps.log_level:
            return drop
        return add if add_score < steps.log_level else STOP
    if drop == STOP:
        return add
    if not steps.adds or _tied(now.after[drop], steps.n, now.dispersion) < smaller:
        return drop
    return add


@inlined_kernel
def _best_move(steps: Steps, terms: TermColumns, now: Standing, leaving: bool) -> tuple[int, float]:
    """The best term to drop, if `leaving`, or else to add, and its score: the lower the better.

    Under a criterion the score is the new model's value. Otherwise it is the log p-value of a term
    to add, and minus that of a term to drop. Among terms of one width the least loss scores best,
    so only that term's score is worked out.
    """
    best = STOP
    best_score = math.inf
    if not (steps.drops if leaving else steps.adds):
        return best, best_score
    # An ineligible model may be left for any smaller one.
    escaping = leaving and steps.penalty[now.size] == math.inf
    for width in terms.distinct_widths:
        size = now.size - width if leaving else now.size + width
        if not 0 <= size < len(steps.penalty):
            continue
        if steps.penalty[size] == math.inf and not escaping:
            continue
        term = _least_loss(now, terms.widths, leaving, width, steps.n)
        if term == STOP:
            continue
        loss = now.after[term]
        if steps.until == CRITERION:
            score = _deviance(loss, steps.n, now.dispersion)
            score += steps.penalty[size] if steps.penalty[size] < math.inf else _INELIGIBLE
        elif leaving:
            score = -_log_p(steps, loss, now.loss, now.size, width, now.dispersion)
        else:
            score = _log_p(steps, now.loss, loss, size, width, now.dispersion)
        if score < best_score:
            best = term
            best_score = score
    return best, best_score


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
def _least_loss(now: Standing, widths: Ints, leaving: bool, width: int, n: float) -> int:
    """Of the moves of one direction and width, that with the least loss. Ties go by lot."""
    least = math.inf
    for g in range(len(now.after)):
        # With `&` and a selection in place of branches, the loop vectorises.
        alike = (now.included[g] == leaving) & (widths[g] == width)
        least = min(least, now.after[g] if alike else least)
    if least == math.inf:
        return STOP
    tied = _tied(least, n, now.dispersion)
    best = STOP
    best_lot = U64(0)
    for g in range(len(now.after)):
        alike = (now.included[g] == leaving) & (widths[g] == width)
        if alike & (now.after[g] <= tied) and lot(now.key, g) >= best_lot:
            best = g
            best_lot = lot(now.key, g)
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
