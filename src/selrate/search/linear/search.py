"""The exact best subsets of a linear model, by branch and bound.

`tree.py` searches any problem. The narrow, plain searches of a simulation first go to
`quick.py`, which hands over those that turn out to be hard.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selrate.search.linear.nodes import KEEP
from selrate.search.linear.quick import MOST_COLUMNS, search_quickly
from selrate.search.linear.regression import FullFit
from selrate.search.linear.relaxation import ROWS
from selrate.search.linear.tree import DEPTH, FINISHED, Stack, search_tree
from selrate.search.masks import FORCED, pack
from selrate.search.ranking import Ranking, closure
from selrate.support.arrays import Flags, Floats, Ints, Keys

PATIENCE = 3_000_000  # the work after which the quick search hands a replicate over
PAUSE = 200_000_000  # a search returns to Python after this much work, about a tenth of a second


def search_linear(
    fit: FullFit,
    n: int,
    penalty: Floats,
    keys: Keys,
    *,
    groups: Ints | None = None,
    incumbent: tuple[Flags, Floats] | None = None,
    requires: Flags | None = None,
    variance: Floats | None = None,
    nested: bool = False,
    places: int = 1,
    max_work: float = math.inf,
    progress: Callable[[int], object] | None = None,
) -> Ranking:
    """The `places` models with least n·log(RSS) + penalty, for each replicate.

    Parameters
    ----------
    penalty
        `penalty[s]` belongs to a model with s of the p columns. It may fall with s, and infinity
        makes a size ineligible.
    keys
        One a replicate. They break ties.
    groups
        Numbers the sets of columns that enter or leave together, from 0, with FORCED for a column
        that stays. By default each column is a group.
    incumbent
        A model, as a flag for each group, and each replicate's RSS under it. It only saves time.
    requires
        Where `requires[g, h]`, group g may enter only with group h.
    variance
        One a replicate. The score is then RSS / variance + penalty, as in Mallows' Cp.
    nested
        Keeps to the models that hold the first groups.
    max_work
        A limit for each replicate, in passes over one value. See `Ranking.exhausted`.
    progress
        During a long search, it is called with the work done since its last call.
    """
    layout, penalty = _Layout.of(fit, groups), np.ascontiguousarray(penalty, float)
    count = len(layout.widths)
    ranking, needs = (
        Ranking.empty(len(fit.rss), 1, places, groups=count),
        closure(requires, nested, count),
    )
    left = None
    if incumbent is not None:
        held, rss = np.asarray(incumbent[0], bool), incumbent[1]
        if needs is None or not needs[held][:, ~held].any():
            ranking.packed[:], size = _model(layout, held.tobytes())
            ranking.values[:, 0, 0] = _fit_term(rss, n, variance) + penalty[size]
        if layout.is_plain and places == 1 and requires is None and variance is None:
            left = _quick(fit, n, penalty, keys, nested, ranking, int(min(PATIENCE, max_work)))
    if left is None or len(left):
        _thorough(fit, n, penalty, keys, layout, ranking, max_work, needs, variance, progress, left)
    return ranking[:, 0]


def best_of_each_size(
    fit: FullFit, keys: Keys, *, groups: Ints | None = None, max_work: float = math.inf
) -> Ranking:
    """The model with least RSS among those of 0, 1, …, p columns; its value is log(RSS).

    The ranking is shaped replicates × (p + 1) × 1, and is unfilled at a size that no model has.
    The arguments are as in `search_linear`.
    """
    layout = _Layout.of(fit, groups)
    sizes = np.arange(len(layout.groups) + 1)
    penalty = np.where(sizes == np.sum(layout.groups == FORCED), 0.0, np.inf)
    for width in filter(None, layout.widths):
        penalty[width:] = np.minimum(penalty[width:], penalty[:-width])
    ranking = Ranking.empty(len(fit.rss), len(sizes), 1, groups=len(layout.widths))
    _thorough(fit, 1, penalty, keys, layout, ranking, max_work)
    ranking.work[:] = ranking.work[:, :1]
    return ranking


@dataclass(frozen=True, eq=False)
class _Layout:
    """What follows from the groups. Cached, since it costs as much as many small searches."""

    groups: Ints
    widths: Ints
    full: Keys
    is_plain: bool

    @staticmethod
    def of(fit: FullFit, groups: Ints | None) -> "_Layout":
        given = np.arange(fit.coefficients.shape[1]) if groups is None else groups
        return _layout(np.asarray(given, np.int64).tobytes())


@functools.lru_cache(256)
def _layout(octets: bytes) -> _Layout:
    groups = np.frombuffer(octets, np.int64).copy()
    widths = np.bincount(groups - FORCED, minlength=1)[1:]
    is_plain = len(groups) <= MOST_COLUMNS and groups.tolist() == list(range(len(groups)))
    return _Layout(groups, widths, pack(widths), is_plain)


@functools.lru_cache(256)
def _model(layout: _Layout, flags: bytes) -> tuple[Keys, int]:
    """A model's mask and size."""
    held = np.frombuffer(flags, bool)[: len(layout.widths)]
    return pack(held), len(layout.groups) - int(layout.widths @ ~held)


def _fit_term(rss: Floats, n: int, variance: Floats | None) -> Floats:
    return n * np.log(rss) if variance is None else rss / variance


def _arrays(fit: FullFit) -> tuple[Floats, Floats, Floats]:
    parts = fit.inverse, fit.coefficients, fit.rss
    inverse, coefficients, rss = (np.ascontiguousarray(part, float) for part in parts)
    return inverse, coefficients, rss


def _quick(
    fit: FullFit, n: int, penalty: Floats, keys: Keys, nested: bool, ranking: Ranking, max_work: int
) -> Ints:
    """Returns the replicates that are left unfinished."""
    p, unfinished = len(penalty) - 1, np.empty(len(fit.rss), np.int64)
    count = search_quickly(
        *_arrays(fit),
        float(n),
        penalty,
        nested,
        max_work,
        keys,
        ranking.values,
        ranking.packed,
        ranking.work,
        unfinished,
        np.empty((p + 1, p + 1, p)),
        np.empty((p + 1, p), np.int64),
        np.empty((p + 1, 3), np.int64),
        np.empty((6, p + 1)),
    )
    return unfinished[:count]


def _thorough(
    fit: FullFit,
    n: int,
    penalty: Floats,
    keys: Keys,
    layout: _Layout,
    ranking: Ranking,
    max_work: float,
    needs: Flags | None = None,
    variance: Floats | None = None,
    progress: Callable[[int], object] | None = None,
    replicates: Ints | None = None,
) -> None:
    """Fill a ranking of replicates × 1 × places, or with a row for each size in place of the 1."""
    p, count, limit = len(layout.groups), len(layout.widths), int(min(max_work, 2**62))
    replicates = np.arange(len(fit.rss)) if replicates is None else replicates
    stack, cursor = Stack.empty(count + 2, p, len(layout.full)), np.array([0, -1])
    arguments = (
        *_arrays(fit),
        np.ascontiguousarray(() if variance is None else variance, float),
        float(n),
        penalty,
        layout.groups,
        layout.widths,
        layout.full,
        np.zeros((0, 0), bool) if needs is None else np.ascontiguousarray(needs),
        keys,
        ranking.values,
        ranking.packed,
        ranking.work,
        *stack,
        np.full(count + 1, KEEP),
        np.empty(count + 1, np.int64),
        np.empty(p + 1),
        np.empty((ROWS + count, p)),
    )
    while cursor[FINISHED] < len(replicates):
        done = search_tree(*arguments, replicates, cursor, PAUSE, limit)
        if progress is not None and done >= PAUSE:
            progress(done)
        if cursor[DEPTH] >= 0 and ranking.work[r := replicates[cursor[FINISHED]], 0] >= limit:
            least_rss = stack.least_rss(cursor[DEPTH] + 1)
            floors = _fit_term(least_rss, n, None if variance is None else variance[r]) + penalty
            ranking.unexplored[r] = floors if ranking.values.shape[1] > 1 else floors.min()
            cursor[:] = cursor[FINISHED] + 1, -1
