"""The linear search, cut down for the case that simulations run by the million.

It finds one best model among few single columns, under a penalty that does not fall. Its nodes are
those of `nodes.py`, and its bound is that of `relaxation.py` after one sweep, with equal shares.
Doing no more than that, it takes half the time of `tree.py` to run and to compile.
"""

import math
from typing import cast

import numpy as np

from selrate.generate.variates import U64
from selrate.search.linear.nodes import drop_last, swap
from selrate.search.masks import TIE
from selrate.search.ranking import lot
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, inlined_kernel, kernel

MOST_COLUMNS = 40  # with more, the thorough search's tighter bounds pay for themselves
# A node's integers: how many columns are free, how many it has in all, and its mask.
FREE, SIZE, MASK = 0, 1, 2
PRUNE = -1
ROOT = cast(int, np.int64(0))  # as a plain 0, numba would compile `_copy` a second time


@entry
def search_quickly(
    inverse: Floats,
    coefficients: Floats,
    full_rss: Floats,
    n: float,
    penalty: Floats,
    nested: bool,
    max_work: int,
    keys: Keys,
    values: Floats,
    packed: Keys,
    spent: Ints,
    unfinished: Ints,
    tables: Floats,
    members: Ints,
    nodes: Ints,
    work: Floats,
) -> int:
    """Improve on the models in a ranking. Lists the replicates left unfinished, and counts them."""
    # members[d] has each free column's bit. A model of size s earns the place only if its RSS is at
    # most level·discount[s].
    p, rss, discount, suited, count = len(penalty) - 1, work[4], work[5], True, 0
    for s in range(p + 1):
        discount[s] = math.exp((penalty[0] - penalty[s]) / n)
        suited &= (discount[s] <= discount[max(s - 1, 0)]) & (
            (discount[s] > 1e-100) | (penalty[s] == np.inf)
        )
    for r in range(len(full_rss)):
        source, sound = r if len(inverse) > 1 else 0, suited & (0 < full_rss[r] < np.inf)
        for i in range(p):
            for j in range(p):
                tables[0, i, j] = inverse[source, i, j]
            tables[0, p, i], members[0, i] = coefficients[r, i], 1 << i
            sound &= (tables[0, i, i] > 0) & (tables[0, i, i] + abs(tables[0, p, i]) < np.inf)
        nodes[0, FREE], nodes[0, SIZE], nodes[0, MASK], rss[0] = p, p, (1 << p) - 1, full_rss[r]
        least, best, d, done = values[r, 0, 0], np.int64(packed[r, 0, 0, 0]), ROOT, 0
        level = math.exp((least + TIE - penalty[0]) / n)
        while d >= 0 and sound and done < max_work:
            table, member, node = tables[d], members[d], nodes[d]
            free, size, mask = node[FREE], node[SIZE], node[MASK]
            done += 2 * free * free + 200
            if rss[d] <= level * discount[size] and (mask != best or least == np.inf):
                value = n * math.log(rss[d]) + penalty[size]
                if value < least - TIE or lot(U64(mask), keys[r]) < lot(U64(best), keys[r]):
                    least, best = value, mask
                    level = math.exp((least + TIE - penalty[0]) / n)
            if free == 0 or rss[d] > level * discount[size - free]:
                d -= 1
                continue

            keep, drop, branch, last = 0, 1 << (size - 1), 0, False
            if not nested:
                keep, drop, branch, last = _settle(
                    table, member, node, rss[d], level, discount, work
                )
            if keep == PRUNE or (last and mask & ~drop == best):
                d -= 1
                continue
            if branch:
                # The likelier side of the costliest column goes on top; the other waits below.
                _copy(tables, members, nodes, d)
                keep, drop, rss[d + 1] = max(branch, 0), max(-branch, 0), rss[d]
                rss[d] += _release(table, member, node, drop, keep)
                sound = rss[d] < np.inf
                d += 1
            rss[d] += _release(tables[d], members[d], nodes[d], keep, drop)
            sound &= rss[d] < np.inf
        values[r, 0, 0], packed[r, 0, 0, 0], spent[r, 0], unfinished[count] = least, best, done, r
        count += d >= 0
    return count


@inlined_kernel
def _settle(
    table: Floats,
    member: Ints,
    node: Ints,
    rss: float,
    level: float,
    discount: Floats,
    work: Floats,
) -> tuple[int, int, int, bool]:
    """Masks of the columns that every model worth the place keeps, and drops; or PRUNE.

    If there are none, the third value is the bit to branch on, negated if dropping it looks
    better. The fourth says whether one model is left.
    """
    free, size, b = node[FREE], node[SIZE], table[-1]
    cap, keep, costliest, most = level * discount[size - free], 0, 0, 0.0
    for j in range(free):
        cost = b[j] * b[j] / table[j, j]
        if rss + cost > cap:
            keep |= member[j]
        if cost > most:
            costliest, most = j, cost
    if keep or not level < np.inf:
        return keep, 0, 0 if keep else -member[costliest], False

    # With k columns dropped, the cap on RSS is at most base + slope·k.
    slope, base = (cap - level * discount[size]) / free, 0.0
    for k in range(free + 1):
        base = max(base, level * discount[size - k] - slope * k)
    margin, sign, t, left = work[0], work[1], work[2], work[3]
    for j in range(free):
        t[j], left[j] = 0.0, b[j]
    for j in range(free):
        step = left[j] / table[j, j]
        sign[j] = -1.0 if left[j] * step < slope else 1.0
        if sign[j] < 0:
            t[j] = step
            for k in range(free):
                left[k] -= step * table[j, k]
    slack = base - rss
    for j in range(free):
        if sign[j] < 0:
            slack -= t[j] * (b[j] + left[j]) - slope
        t[j] = -t[j] if sign[j] < 0 else 0.7 * left[j] / table[j, j]
    for j in range(free):
        harm = 0.0
        for k in range(free):
            interaction = t[j] * t[k] * table[j, k]
            harm += interaction + abs(interaction)
        margin[j] = 2 * t[j] * left[j] - harm / 2 - sign[j] * slope
        slack -= min(margin[j], 0.0)
    if slack < 0:
        return PRUNE, 0, 0, False

    drop, last = 0, True
    for j in range(free):
        if not abs(margin[j]) > slack:
            last = False
        elif margin[j] * sign[j] > 0:
            keep |= member[j]
        else:
            drop |= member[j]
    branch = member[costliest] if sign[costliest] > 0 else -member[costliest]
    return keep, drop, 0 if keep | drop else branch, last


@kernel
def _release(table: Floats, member: Ints, node: Ints, keep: int, drop: int) -> float:
    """Take two masks of columns off the free list. Returns the rise in RSS."""
    free, rise = node[FREE], 0.0
    for dropping in range(2):
        for j in range(free - 1, -1, -1):
            if member[j] & (drop if dropping else keep):
                swap(table, member, j, free - 1, free)
                free -= 1
                if dropping:
                    rise += drop_last(table, free)
                    node[SIZE] -= 1
    node[FREE] = free
    node[MASK] &= ~drop
    return rise


@kernel
def _copy(tables: Floats, members: Ints, nodes: Ints, d: int) -> None:
    for i in range(nodes[d, FREE]):
        for j in range(nodes[d, FREE]):
            tables[d + 1, i, j] = tables[d, i, j]
        tables[d + 1, -1, i], members[d + 1, i] = tables[d, -1, i], members[d, i]
    for i in range(3):
        nodes[d + 1, i] = nodes[d, i]
