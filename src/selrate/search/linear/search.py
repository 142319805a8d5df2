"""The exact best subsets of a linear model, by branch and bound.

`tree.py` searches any problem. The narrow, plain searches of a simulation first go to
`quick.py`, which hands over those that turn out to be hard.
"""

import math
from collections.abc import Callable

import numpy as np

from selrate.search.grouping import Grouping, grouping_of
from selrate.search.linear.nodes import Problems, Stack, empty_stack
from selrate.search.linear.pruning import ROUNDING, empty_scratch
from selrate.search.linear.quick import MOST_COLUMNS, Vectors, search_quickly
from selrate.search.linear.regression import FullFit
from selrate.search.linear.tree import Cursor, search_tree
from selrate.search.masks import EMPTY, FORCED
from selrate.search.ranking import Ranking
from selrate.support.arrays import Flags, Floats, Ints, Keys

MOST_WORK = 2**62  # stands for no limit, in an integer
PATIENCE = 3_000_000  # the work after which the quick search hands a replicate over
PAUSE = 200_000_000  # a search returns to Python after this much work, about a tenth of a second


def search_linear(
    fit: FullFit,
    n: int,
    penalty: Floats,
    keys: Keys,
    *,
    groups: Ints | None = None,
    incumbent: tuple[int, Floats] | None = None,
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
        A candidate, with a bit for each column, and each replicate's RSS under it. It only saves
        time: the quick search starts from it.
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
    problems = _problems(fit, variance, n, penalty, keys)
    p = fit.coefficients.shape[1]
    grouping = grouping_of(p, groups, requires, nested)
    ranking = Ranking.empty(len(fit.rss), 1, places, groups=len(grouping.widths))
    left: Ints = np.arange(len(fit.rss))
    narrow = grouping.is_plain and p <= MOST_COLUMNS
    if incumbent and narrow and places == 1 and requires is None and variance is None:
        mask, rss = incumbent
        ranking.packed[:] = mask
        ranking.values[:, 0, 0] = n * np.log(rss) + penalty[mask.bit_count()]
        left = _quick(problems, nested, ranking, int(min(PATIENCE, max_work)))
    if len(left):
        _thorough(problems, grouping, left, ranking, max_work, progress)
    return ranking.only()


def best_of_each_size(
    fit: FullFit, keys: Keys, *, groups: Ints | None = None, max_work: float = math.inf
) -> Ranking:
    """The model with least RSS among those of 0, 1, …, p columns; its value is log(RSS).

    The ranking is shaped replicates × (p + 1) × 1, and is unfilled at a size that no model has.
    All the work is counted at size 0. The arguments are as in `search_linear`.
    """
    p = fit.coefficients.shape[1]
    grouping = grouping_of(p, groups)
    # The penalty is 0 at each size that some set of groups has, and infinite at the rest.
    penalty = np.full(p + 1, np.inf)
    penalty[np.sum(grouping.of_column == FORCED)] = 0
    for width in filter(None, grouping.widths):
        penalty[width:] = np.minimum(penalty[width:], penalty[:-width])
    ranking = Ranking.empty(len(fit.rss), p + 1, 1, groups=len(grouping.widths))
    problems = _problems(fit, None, 1, penalty, keys)
    _thorough(problems, grouping, np.arange(len(fit.rss)), ranking, max_work)
    return ranking


def _problems(
    fit: FullFit, variance: Floats | None, n: int, penalty: Floats, keys: Keys
) -> Problems:
    variances = np.zeros(len(fit.rss)) if variance is None else variance
    arrays = fit.inverse, fit.coefficients, fit.rss, variances, penalty
    return Problems._make([*(np.ascontiguousarray(a, float) for a in arrays), float(n), keys])


def _quick(problems: Problems, nested: bool, ranking: Ranking, max_work: int) -> Ints:
    """Returns the replicates that are left unfinished."""
    replicates, p = problems.coefficients.shape
    bits = 1 << np.arange(p)
    stack = empty_stack(p, p, words=0)
    vectors = Vectors(*np.empty((len(Vectors._fields), p + 1)))
    unfinished = np.empty(replicates, bool)
    search_quickly(problems, ranking, nested, max_work, bits, stack, vectors, unfinished)
    return np.flatnonzero(unfinished)


def _thorough(
    problems: Problems,
    grouping: Grouping,
    replicates: Ints,
    ranking: Ranking,
    max_work: float,
    progress: Callable[[int], object] | None = None,
) -> None:
    """Fill a ranking of replicates × 1 × places, or with a row for each size in place of the 1."""
    p = len(grouping.of_column)
    groups = len(grouping.widths)
    limit = int(min(max_work, MOST_WORK))
    stack = empty_stack(groups, p, len(grouping.full))
    scratch = empty_scratch(groups, p)
    cursor = Cursor.new()
    cursor.depth = EMPTY
    while True:
        done = search_tree(
            problems, grouping, ranking, replicates, stack, scratch, cursor, PAUSE, limit
        )
        if progress is not None and done >= PAUSE:
            progress(done)
        finished = cursor.finished
        if finished == len(replicates):
            return
        r = replicates[finished]
        if ranking.work[r, 0] >= limit:
            # Give this replicate up, with a bound on the values of what it has left unexplored.
            least_rss = _least_rss(stack, cursor.depth)
            variance = problems.variances[r]
            misfits = least_rss / variance if variance else problems.n * np.log(least_rss)
            ranking.unexplored[r] = np.min(misfits + problems.penalty)
            cursor.finished = finished + 1
            cursor.depth = EMPTY


def _least_rss(stack: Stack, depth: int) -> Floats:
    """For each size, a lower bound on the RSS of the models that are still on the stack."""
    nodes = stack.nodes[: depth + 1]
    p = stack.members.shape[1]
    sizes = np.arange(p + 1)[:, None]
    within = (nodes["columns"] - nodes["free"] <= sizes) & (sizes <= nodes["columns"])
    within &= (nodes["smallest"] <= sizes) & (sizes <= nodes["largest"])
    line = nodes["height"] - nodes["slope"] * (sizes + ROUNDING * p)
    return np.maximum(nodes["rss"], line).min(axis=1, where=within, initial=np.inf)
