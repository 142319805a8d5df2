"""The exact best subsets of a linear model, by branch and bound.

A node is a fitted model in which some columns are still free to leave. With V the free block of
its inverse Gram matrix and b the free coefficients, dropping a set T raises RSS by
b_T'·V_TT⁻¹·b_T. A model of size s can enter the ranking only if its RSS is below a cap(s).
Lower bounds on the rise settle most columns without branching: see `_settle`.
"""

import math

import numpy as np

from selrate.search.ranking import FAILED, TIE, Ranking, group_mask, is_ranked, offer
from selrate.search.regression import FullFit
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, inlined_kernel, kernel

# A node's integers: how many columns are free, how many it has in all, and its mask.
FREE, SIZE, MASK = 0, 1, 2
PRUNE = -1
Mask = int | np.int64
NONE = np.int64(0)  # as a plain 0, numba would compile its callee a second time


def search_linear(
    fit: FullFit,
    n: int,
    penalty: Floats,
    keys: Keys,
    *,
    groups: Ints | None = None,
    incumbent: tuple[int, Floats] | None = None,
    nested: bool = False,
    places: int = 1,
    max_nodes: int = 2**62,
) -> Ranking:
    """The `places` models with least n·log(RSS) + penalty, for each replicate.

    `penalty[s]` belongs to a model with s of the p columns, and never falls with s. `groups`
    numbers the sets of columns that enter or leave together, from 0 to at most 62, with FORCED for
    a column that stays. `incumbent`, a mask with each replicate's RSS under it, only saves time.
    `nested` keeps to models that hold the first groups. `keys` break ties. A search that needs
    more than `max_nodes` is given up: its masks are FAILED and its values infinite, not NaN.
    """
    count, p = fit.coefficients.shape
    groups = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    ranking = Ranking.empty(count, places)
    if incumbent is not None:
        mask, rss = incumbent
        size = sum(group < 0 or mask >> group & 1 for group in groups.tolist())
        if np.isfinite(penalty[size]):
            ranking.values[:, 0], ranking.masks[:, 0] = n * np.log(rss) + penalty[size], mask
    depth = int(groups.max(initial=0)) + 2
    _search(
        np.ascontiguousarray(fit.inverse, float),
        np.ascontiguousarray(fit.coefficients, float),
        np.ascontiguousarray(fit.rss, float),
        np.ascontiguousarray(penalty, float),
        float(n),
        np.exp((penalty[0] - penalty) / n),
        groups,
        group_mask(groups),
        nested,
        max_nodes,
        keys,
        ranking.values,
        ranking.masks,
        np.empty((depth, p + 1, p)),
        np.empty((depth, p), np.int64),
        np.empty((depth, 3), np.int64),
        np.empty(depth),
        np.empty((4, p)),
    )
    return ranking


@entry
def _search(
    inverse: Floats,
    coefficients: Floats,
    full_rss: Floats,
    penalty: Floats,
    n: float,
    discount: Floats,
    groups: Ints,
    full_mask: int,
    nested: bool,
    max_nodes: int,
    keys: Keys,
    values: Floats,
    masks: Ints,
    tables: Floats,
    members: Ints,
    nodes: Ints,
    rss: Floats,
    work: Floats,
) -> None:
    # The stack of nodes: tables[d] is V with b as its last row; members[d] has the columns' groups.
    p = len(groups)
    for r in range(len(full_rss)):
        source = r if len(inverse) > 1 else 0
        sound = 0 < full_rss[r] < np.inf
        for i in range(p):
            for j in range(p):
                tables[0, i, j] = inverse[source, i, j]
            tables[0, p, i], members[0, i] = coefficients[r, i], groups[i]
            sound &= 0 < tables[0, i, i] < np.inf
        nodes[0, FREE], nodes[0, SIZE], nodes[0, MASK], rss[0] = p, p, full_mask, full_rss[r]
        _release(tables[0], members[0], nodes[0], NONE, NONE)

        # cap(s) = level · discount[s]
        level = math.exp((values[r, -1] + TIE - penalty[0]) / n)
        d, visited = 0, 0
        while d >= 0 and sound and visited < max_nodes:
            visited += 1
            table, member, node = tables[d], members[d], nodes[d]
            if rss[d] <= level * discount[node[SIZE]]:
                value = n * math.log(rss[d]) + penalty[node[SIZE]]
                offer(value, node[MASK], keys[r], values[r], masks[r])
                level = math.exp((values[r, -1] + TIE - penalty[0]) / n)
            if node[FREE] == 0:
                d -= 1
                continue

            if nested:
                keep, drop, branch = 0, 1 << _highest(member, node[FREE]), 0
            else:
                keep, drop, branch = _settle(table, member, node, rss[d], level, discount, work)
            if keep == PRUNE or (
                keep | drop == _free_mask(member, node[FREE])
                and not nested
                and is_ranked(node[MASK] & ~drop, masks[r])
            ):
                d -= 1
                continue
            if keep | drop == 0:
                # The likelier side of the costliest group goes on top; the other waits below.
                _copy_node(tables, members, nodes, d)
                keep, drop = max(branch, 0), max(-branch, 0)
                rss[d + 1] = rss[d]
                rss[d] += _release(table, member, node, drop, keep)
                sound = rss[d] < np.inf
                d += 1
            rss[d] += _release(tables[d], members[d], nodes[d], keep, drop)
            sound &= rss[d] < np.inf
        if d >= 0 or not sound:
            for i in range(masks.shape[1]):
                values[r, i], masks[r, i] = np.inf if sound else np.nan, FAILED


@inlined_kernel
def _settle(
    table: Floats,
    member: Ints,
    node: Ints,
    rss: float,
    level: float,
    discount: Floats,
    work: Floats,
) -> tuple[int, int, int]:
    """Masks of the groups that every model worth ranking keeps, and drops; or PRUNE.

    The third value is the group to branch on, as a mask, negated if dropping it looks better.
    """
    free, size, b, cost = node[FREE], node[SIZE], table[-1], work[0]
    cap = level * discount[size - free]
    if rss > cap:
        return PRUNE, 0, 0
    keep, costliest = 0, 0
    for j in range(free):
        cost[j] = b[j] * b[j] / table[j, j]
        if rss + cost[j] > cap:
            keep |= 1 << member[j]
        if cost[j] > cost[costliest]:
            costliest = j
    branch = 1 << member[costliest]
    if keep:
        return keep, 0, 0
    if level == np.inf:
        stays = (rss + cost[costliest]) * discount[size] > rss * discount[size - 1]
        return 0, 0, branch if stays and discount[size] > 0 else -branch

    # With k columns dropped, cap ≤ base + slope·k: the bound becomes a sum over columns.
    slope = level * (discount[size - free] - discount[size]) / free
    base = 0.0
    for k in range(free + 1):
        base = max(base, level * discount[size - k] - slope * k)
    margin, sign = work[0], work[1]
    slack = base - rss - _bound(table, free, slope, margin, sign, work[2], work[3])
    if slack < 0:
        return PRUNE, 0, 0
    drop = 0
    for j in range(free):
        if abs(margin[j]) > slack:
            if margin[j] * sign[j] > 0:
                keep |= 1 << member[j]
            else:
                drop |= 1 << member[j]
    if keep & drop:
        return PRUNE, 0, 0
    return keep, drop, branch if sign[costliest] > 0 else -branch


@inlined_kernel
def _bound(
    table: Floats, free: int, slope: float, margin: Floats, sign: Floats, t: Floats, left: Floats
) -> float:
    """A lower bound, over all sets T, on the rise in RSS less slope·|T|.

    For any t, the rise is at least 2·t_T'b_T − t_T'V_TT·t_T, with equality at t_T = V_TT⁻¹b_T.
    A Gauss–Seidel sweep chooses a likely T (sign −1) and nearly that t. Moving column j in or
    out of T then adds at least margin[j], once each harmful interaction between two moves is
    charged half to each. The sweep only affects how tight the bound is.
    """
    b = table[-1]
    for j in range(free):
        t[j], left[j] = 0.0, b[j]
    for j in range(free):
        reciprocal = 1 / table[j, j]
        sign[j] = -1.0 if left[j] * left[j] * reciprocal < slope else 1.0
        if sign[j] < 0:
            t[j] = step = left[j] * reciprocal
            for k in range(free):
                left[k] -= step * table[j, k]

    bound = 0.0
    for j in range(free):
        if sign[j] < 0:
            bound += t[j] * (b[j] + left[j]) - slope
            t[j] = -t[j]
        else:
            t[j] = left[j] / table[j, j]
    for j in range(free):
        harm = 0.0
        for k in range(free):
            interaction = t[j] * t[k] * table[j, k]
            harm += interaction + abs(interaction)
        margin[j] = 2 * t[j] * left[j] - harm / 2 - sign[j] * slope
        bound += min(margin[j], 0.0)
    return bound


@kernel
def _release(table: Floats, member: Ints, node: Ints, keep: Mask, drop: Mask) -> float:
    """Take forced columns and two masks of groups off the free list. Returns the rise in RSS."""
    b, free, rise = table[-1], node[FREE], 0.0
    for j in range(free - 1, -1, -1):
        if member[j] < 0 or keep >> member[j] & 1:
            free -= 1
            _swap(table, member, j, free)
    for j in range(free - 1, -1, -1):
        if drop >> member[j] & 1:
            free -= 1
            _swap(table, member, j, free)
            if not table[free, free] > 0:
                return np.inf
            pivot, reciprocal = table[free], 1 / table[free, free]
            rise += b[free] * b[free] * reciprocal
            for i in range(free):
                ratio = pivot[i] * reciprocal
                b[i] -= ratio * b[free]
                for k in range(free):
                    table[i, k] -= ratio * pivot[k]
            node[SIZE] -= 1
    node[FREE] = free
    node[MASK] &= ~drop
    return rise


@inlined_kernel
def _swap(table: Floats, member: Ints, j: int, last: int) -> None:
    if j == last:
        return
    for k in range(last + 1):
        table[j, k], table[last, k] = table[last, k], table[j, k]
    for k in range(last + 1):
        table[k, j], table[k, last] = table[k, last], table[k, j]
    table[-1, j], table[-1, last] = table[-1, last], table[-1, j]
    member[j], member[last] = member[last], member[j]


@kernel
def _copy_node(tables: Floats, members: Ints, nodes: Ints, d: int) -> None:
    for i in range(nodes[d, FREE]):
        for j in range(nodes[d, FREE]):
            tables[d + 1, i, j] = tables[d, i, j]
        tables[d + 1, -1, i], members[d + 1, i] = tables[d, -1, i], members[d, i]
    for i in range(3):
        nodes[d + 1, i] = nodes[d, i]


@kernel
def _free_mask(member: Ints, free: int) -> int:
    mask = 0
    for j in range(free):
        mask |= 1 << member[j]
    return mask


@kernel
def _highest(member: Ints, free: int) -> int:
    highest = 0
    for j in range(free):
        highest = max(highest, member[j])
    return highest
