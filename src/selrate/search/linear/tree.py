"""The kernel of the linear search: depth first, over a stack of the nodes of `nodes.py`.

A first descent, by backward elimination, finds a good model to prune against.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.search.linear.nodes import (
    DROP,
    FREE,
    HEIGHT,
    KEEP,
    LARGEST,
    OPEN,
    RSS,
    SHRINKAGE,
    SIZE,
    SLOPE,
    SMALLEST,
    release,
    remove,
    spread,
)
from selrate.search.linear.pruning import PRUNE, SETTLED, SPOILT, settle
from selrate.search.masks import TIE
from selrate.search.ranking import contains, insert
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, kernel

FINISHED, DEPTH = 0, 1  # the cursor, from which a search resumes


class Stack(NamedTuple):
    """The nodes that wait to be searched, along each array's first axis."""

    tables: Floats
    members: Ints
    nodes: Ints
    reals: Floats
    models: Keys

    @classmethod
    def empty(cls, depth: int, p: int, words: int) -> "Stack":
        return cls(
            np.empty((depth, p + 1, p)),
            np.empty((depth, p), np.int64),
            np.empty((depth, 4), np.int64),
            np.empty((depth, 4)),
            np.empty((depth, words), np.uint64),
        )

    def least_rss(self, depth: int) -> Floats:
        """For each size, a lower bound on the RSS of the models that are yet to be ruled out."""
        nodes, reals, p = self.nodes[:depth].T, self.reals[:depth].T, self.members.shape[1]
        sizes = np.arange(p + 1)[:, None]
        within = (nodes[SIZE] - nodes[FREE] <= sizes) & (sizes <= nodes[SIZE])
        within &= (nodes[SMALLEST] <= sizes) & (sizes <= nodes[LARGEST])
        rounding = 1e-12 * p  # it shows under a huge penalty, where the line's two terms cancel
        least = np.maximum(reals[RSS], reals[HEIGHT] - reals[SLOPE] * (sizes + rounding))
        return least.min(axis=1, where=within, initial=np.inf)


@entry
def search_tree(
    inverse: Floats,
    coefficients: Floats,
    full_rss: Floats,
    variances: Floats,
    n: float,
    penalty: Floats,
    groups: Ints,
    widths: Ints,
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
    verdict: Ints,
    starts: Ints,
    caps: Floats,
    work: Floats,
    replicates: Ints,
    cursor: Ints,
    pause: int,
    max_work: int,
) -> int:
    """Search these replicates from the cursor, until a pause or a limit. Returns the work."""
    p = len(groups)
    finished, d, done, eliminated = cursor[FINISHED], cursor[DEPTH], 0, False
    while finished < len(replicates):
        r = replicates[finished]
        values, packed, spent, sound = all_values[r], all_packed[r], all_spent[r, 0], True
        variance, stale = variances[r] if len(variances) else 0.0, True
        eliminating = d < 0 and not eliminated
        if d < 0:
            d, source, sound = 0, r if len(inverse) > 1 else 0, 0 < full_rss[r] < np.inf
            for i in range(p):
                for j in range(p):
                    tables[0, i, j] = inverse[source, i, j]
                tables[0, p, i], members[0, i] = coefficients[r, i], groups[i]
                sound &= (0 < tables[0, i, i] < np.inf) & (abs(coefficients[r, i]) < np.inf)
            for w in range(len(full)):
                models[0, w] = full[w]
            nodes[0, FREE] = nodes[0, SIZE] = nodes[0, LARGEST] = p
            nodes[0, SMALLEST], reals[0, RSS] = 0, full_rss[r]
            reals[0, HEIGHT] = reals[0, SLOPE] = reals[0, SHRINKAGE] = 0.0
            for g in range(len(verdict) - 1):
                verdict[g] = OPEN
            release(tables[0], members[0], nodes[0], models[0], verdict)

        # Elimination passes over most models, so a search must not stop in it.
        while d >= 0 and sound and (eliminating or (spent < max_work and done < pause)):
            table, member, node, model = tables[d], members[d], nodes[d], models[d]
            free, size, rss = node[FREE], node[SIZE], reals[d, RSS]
            cost = (2 if eliminating else 8) * free * free + 200
            spent, done = spent + cost, done + cost
            if stale or rss <= caps[size]:
                row = min(size, len(values) - 1)
                value = (rss / variance if variance else n * math.log(rss)) + penalty[size]
                insert(value, model, keys[r], values[row], packed[row])
                _set_caps(values, variance, n, penalty, caps)
                stale = False
            group = settle(
                table, member, node, reals[d], caps, eliminating, verdict, widths, starts, work
            )
            sound = group != SPOILT
            if group in (PRUNE, SPOILT) or (
                group == SETTLED
                and len(values) == 1
                and _is_ranked(member, free, model, verdict, models[-1], values, packed)
            ):
                d -= 1
                continue
            # Of a branch, the likelier side goes on top, and the other waits below.
            first = verdict[group]
            if group >= 0:
                _copy(tables, members, nodes, reals, models, d)
            for side in range(2 if group >= 0 else 1):
                d += side
                if group >= 0:
                    for j in range(free):
                        verdict[members[d, j]] = OPEN
                    verdict[group] = first if side else KEEP + DROP - first
                if len(needs):
                    spread(verdict, members[d], free, needs)
                reals[d, RSS] += release(tables[d], members[d], nodes[d], models[d], verdict)
                sound &= reals[d, RSS] < np.inf

        all_spent[r, 0], eliminated = spent, eliminating and sound
        if eliminated:
            continue
        if not sound:
            for row in range(len(values)):
                for i in range(values.shape[1]):
                    values[row, i] = np.nan
        elif d >= 0:
            break
        finished, d = finished + 1, -1
    cursor[FINISHED], cursor[DEPTH] = finished, d
    return done


@kernel
def _set_caps(values: Floats, variance: float, n: float, penalty: Floats, caps: Floats) -> None:
    """The largest RSS with which a model of each size earns a place, or ties for one."""
    for s in range(len(caps)):
        room = values[min(s, len(values) - 1), -1] + TIE - penalty[s]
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
