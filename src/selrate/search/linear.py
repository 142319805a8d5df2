"""The exact best subsets of a linear model, by branch and bound.

The search is depth first, over a stack of the nodes of `nodes.py`. `relaxation.py` has its bounds.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selrate.search.masks import FORCED, TIE, pack, unpack
from selrate.search.nodes import (
    DROP,
    FREE,
    HEIGHT,
    KEEP,
    LARGEST,
    OPEN,
    RSS,
    SIZE,
    SLOPE,
    SMALLEST,
    release,
    remove,
    spread,
)
from selrate.search.ranking import Ranking, closure, contains, insert
from selrate.search.regression import FullFit
from selrate.search.relaxation import BRANCH, PRUNE, SCRATCH_ROWS, settle
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, kernel

PAUSE = 200_000_000  # a search returns to Python after this much work, about a tenth of a second
REPLICATE, DEPTH, SPENT = range(3)  # the cursor, from which a search resumes


class _Stack(NamedTuple):
    tables: Floats
    members: Ints
    nodes: Ints
    reals: Floats
    models: Keys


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
    max_nodes: int | None = None,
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
    groups = _groups(fit, groups)
    penalty, count = np.ascontiguousarray(penalty, float), int(groups.max(initial=-1)) + 1
    needs = closure(requires, nested, count)
    ranking = Ranking.empty(len(fit.rss), 1, places, groups=count)
    if max_nodes is not None:
        max_work = max_nodes * (2 * np.count_nonzero(groups != FORCED) ** 2 + 500)
    if incumbent is not None:
        held, rss = incumbent
        if isinstance(held, int):
            held = unpack(np.array([held], np.uint64), count)
        if needs is None or not needs[held][:, ~held].any():
            size = np.count_nonzero(np.append(held, True)[groups])
            ranking.values[:, 0, 0] = _fit_term(rss, n, variance) + penalty[size]
            if penalty[size] < np.inf:
                ranking.packed[:, 0, 0] = pack(held)
    _run(fit, n, penalty, keys, groups, needs, variance, ranking, max_work, progress)
    if max_nodes is not None:
        ranking.packed[ranking.exhausted] = ~np.uint64(0)
    return ranking[:, 0]


def best_of_each_size(
    fit: FullFit, keys: Keys, *, groups: Ints | None = None, max_work: float = math.inf
) -> Ranking:
    """The model with least RSS among those of 0, 1, …, p columns; its value is log(RSS).

    The ranking is shaped replicates × (p + 1) × 1, and is unfilled at a size that no model has.
    The arguments are as in `search_linear`.
    """
    groups = _groups(fit, groups)
    forced, *widths = np.bincount(groups - FORCED, minlength=1).tolist()
    penalty = np.where(np.arange(len(groups) + 1) == forced, 0.0, np.inf)
    for width in filter(None, widths):
        penalty[width:] = np.minimum(penalty[width:], penalty[:-width])
    ranking = Ranking.empty(len(fit.rss), len(penalty), 1, groups=len(widths))
    _run(fit, 1, penalty, keys, groups, None, None, ranking, max_work, None)
    return ranking


def _groups(fit: FullFit, groups: Ints | None) -> Ints:
    p = fit.coefficients.shape[1]
    return np.arange(p) if groups is None else np.ascontiguousarray(groups, np.int64)


def _fit_term(rss: Floats, n: int, variance: Floats | None) -> Floats:
    return n * np.log(rss) if variance is None else rss / variance


def _run(
    fit: FullFit,
    n: int,
    penalty: Floats,
    keys: Keys,
    groups: Ints,
    needs: Flags | None,
    variance: Floats | None,
    ranking: Ranking,
    max_work: float,
    progress: Callable[[int], object] | None,
) -> None:
    """Fill a ranking of replicates × 1 × places, or with a row for each size in place of the 1."""
    p, count = len(groups), int(groups.max(initial=-1)) + 1
    depth, full = count + 2, pack(np.bincount(groups - FORCED, minlength=1)[1:])
    stack = _Stack(
        np.empty((depth, p + 1, p)),
        np.empty((depth, p), np.int64),
        np.empty((depth, 4), np.int64),
        np.empty((depth, 3)),
        np.empty((depth, len(full)), np.uint64),
    )
    least = min(penalty.min(), np.finfo(float).max)
    arguments = (
        np.ascontiguousarray(fit.inverse, float),
        np.ascontiguousarray(fit.coefficients, float),
        np.ascontiguousarray(fit.rss, float),
        np.ascontiguousarray(() if variance is None else variance, float),
        float(n),
        penalty,
        least,
        np.exp((least - penalty) / n),
        groups,
        full,
        np.zeros((0, 0), bool) if needs is None else np.ascontiguousarray(needs),
        keys,
        ranking.values,
        ranking.packed,
        ranking.work,
        *stack,
        np.empty(p + 1),
        np.full(count + 1, KEEP),
        np.empty((SCRATCH_ROWS, p)),
    )
    cursor = np.array([0, -1, 0])
    while cursor[REPLICATE] < len(fit.rss):
        done = _search(cursor, PAUSE, int(min(max_work, 2**62)), *arguments)
        if progress is not None and done >= PAUSE:
            progress(done)
        r, d, spent = cursor
        if d >= 0 and spent >= max_work:
            scale = None if variance is None else variance[r]
            floors = _fit_term(_least_rss(stack, d + 1, p), n, scale) + penalty
            ranking.unexplored[r] = floors if ranking.values.shape[1] > 1 else floors.min()
            cursor[:] = r + 1, -1, 0
    ranking.work[:] = ranking.work[:, :1]


def _least_rss(stack: _Stack, depth: int, p: int) -> Floats:
    """For each size, a lower bound on the RSS of the models that the stack has yet to rule out."""
    nodes, reals, sizes = stack.nodes[:depth].T, stack.reals[:depth].T, np.arange(p + 1)[:, None]
    within = (nodes[SIZE] - nodes[FREE] <= sizes) & (sizes <= nodes[SIZE])
    within &= (nodes[SMALLEST] <= sizes) & (sizes <= nodes[LARGEST])
    rounding = 1e-12 * p  # it shows under a huge penalty, where the line's two terms cancel
    least = np.maximum(reals[RSS], reals[HEIGHT] - reals[SLOPE] * (sizes + rounding))
    return least.min(axis=1, where=within, initial=np.inf)


@entry
def _search(
    cursor: Ints,
    pause: int,
    max_work: int,
    inverse: Floats,
    coefficients: Floats,
    full_rss: Floats,
    variances: Floats,
    n: float,
    penalty: Floats,
    least_penalty: float,
    discount: Floats,
    groups: Ints,
    full: Keys,
    needs: Flags,
    keys: Keys,
    all_values: Floats,
    all_packed: Keys,
    all_spent: Ints,
    tables: Floats,
    members: Ints,
    nodes: Ints,
    reals: Floats,
    models: Keys,
    caps: Floats,
    verdict: Ints,
    work: Floats,
) -> int:
    """Search on from the cursor, until a pause or a replicate's limit. Returns the work done."""
    p, by_size = len(groups), all_values.shape[1] > 1
    r, d, spent, done = cursor[REPLICATE], cursor[DEPTH], cursor[SPENT], 0
    while r < len(full_rss):
        values, packed, sound, stale = all_values[r], all_packed[r], True, True
        variance = variances[r] if len(variances) else 0.0
        if d < 0:
            d, spent, source = 0, 0, r if len(inverse) > 1 else 0
            sound = 0 < full_rss[r] < np.inf
            for i in range(p):
                for j in range(p):
                    tables[0, i, j] = inverse[source, i, j]
                tables[0, p, i], members[0, i] = coefficients[r, i], groups[i]
                sound &= 0 < tables[0, i, i] < np.inf and abs(coefficients[r, i]) < np.inf
            for w in range(len(full)):
                models[0, w] = full[w]
            for g in range(len(verdict) - 1):
                verdict[g] = OPEN
            nodes[0, FREE] = nodes[0, SIZE] = nodes[0, LARGEST] = p
            nodes[0, SMALLEST] = 0
            reals[0, RSS], reals[0, HEIGHT], reals[0, SLOPE] = full_rss[r], 0.0, 0.0
            release(tables[0], members[0], nodes[0], models[0], verdict)

        while d >= 0 and sound and spent < max_work and done < pause:
            if stale:
                _set_caps(values, variance, n, penalty, least_penalty, discount, caps)
            table, member, node, model = tables[d], members[d], nodes[d], models[d]
            free, size, rss = node[FREE], node[SIZE], reals[d, RSS]
            spent, done = spent + 3 * free * free + 200, done + 3 * free * free + 200
            stale = rss <= caps[size]
            if stale:
                row = size if by_size else 0
                value = (rss / variance if variance else n * math.log(rss)) + penalty[size]
                insert(value, model, keys[r], values[row], packed[row])
                _set_caps(values, variance, n, penalty, least_penalty, discount, caps)
                stale = False
            outcome = settle(table, member, node, reals[d], caps, verdict, work)
            if outcome == PRUNE:
                d -= 1
                continue

            if outcome == BRANCH:
                # The likelier side goes on top, and the other waits below.
                _copy(tables, members, nodes, reals, models, d)
            elif not by_size and _is_ranked(
                member, free, model, verdict, models[-1], values, packed
            ):
                d -= 1
                continue
            group, first = 0, OPEN
            for j in range(free if outcome == BRANCH else 0):
                if verdict[member[j]] != OPEN:
                    group, first = member[j], verdict[member[j]]
            for side in range(2 if outcome == BRANCH else 1):
                if outcome == BRANCH:
                    d += side
                    for j in range(free):
                        verdict[members[d, j]] = OPEN
                    verdict[group] = first if side else KEEP + DROP - first
                if len(needs):
                    spread(verdict, members[d], free, needs)
                reals[d, RSS] += release(tables[d], members[d], nodes[d], models[d], verdict)
                sound &= reals[d, RSS] < np.inf
        all_spent[r, 0] = spent
        if not sound:
            for row in range(len(values)):
                for i in range(values.shape[1]):
                    values[row, i] = np.nan
                    packed[row, i, 0] = ~np.uint64(0)
        elif d >= 0:
            break
        r, d = r + 1, -1
    cursor[REPLICATE], cursor[DEPTH], cursor[SPENT] = r, d, spent
    return done


@kernel
def _set_caps(
    values: Floats,
    variance: float,
    n: float,
    penalty: Floats,
    least_penalty: float,
    discount: Floats,
    caps: Floats,
) -> None:
    """The largest RSS with which a model of each size earns a place, or ties for one."""
    level = math.exp((values[0, -1] + TIE - least_penalty) / n)
    for s in range(len(caps)):
        caps[s] = level * discount[s]  # one exponential serves every size, unless it overflows
        if variance or len(values) > 1 or not 0 < caps[s] < np.inf:
            room = values[s if len(values) > 1 else 0, -1] + TIE - penalty[s]
            cap = variance * room if variance else math.exp(room / n)
            caps[s] = cap if penalty[s] < np.inf else 0.0


@kernel
def _is_ranked(
    member: Ints, free: int, model: Keys, verdict: Ints, left: Keys, values: Floats, packed: Keys
) -> bool:
    """Whether the verdicts leave one model only, which has its place already."""
    for w in range(len(model)):
        left[w] = model[w]
    for j in range(free):
        if verdict[member[j]] == OPEN:
            return False
        if verdict[member[j]] == DROP:
            remove(left, member[j])
    return contains(left, values[0], packed[0])


@kernel
def _copy(tables: Floats, members: Ints, nodes: Ints, reals: Floats, models: Keys, d: int) -> None:
    for i in range(nodes[d, FREE]):
        for j in range(nodes[d, FREE]):
            tables[d + 1, i, j] = tables[d, i, j]
        tables[d + 1, -1, i], members[d + 1, i] = tables[d, -1, i], members[d, i]
    for i in range(nodes.shape[1]):
        nodes[d + 1, i] = nodes[d, i]
    for i in range(reals.shape[1]):
        reals[d + 1, i] = reals[d, i]
    for w in range(models.shape[1]):
        models[d + 1, w] = models[d, w]
