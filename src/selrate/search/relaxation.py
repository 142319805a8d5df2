"""Lower bounds that settle most of a node's columns without branching.

A model of size s can enter the ranking only if its RSS is at most `caps[s]`.
"""

import numpy as np

from selrate.search.nodes import DROP, FREE, HEIGHT, KEEP, LARGEST, OPEN, RSS, SIZE, SLOPE, SMALLEST
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel

PRUNE, SETTLED, BRANCH = range(3)
SCRATCH_ROWS = 4


@inlined_kernel
def settle(
    table: Floats,
    member: Ints,
    node: Ints,
    reals: Floats,
    caps: Floats,
    verdict: Ints,
    work: Floats,
) -> int:
    """Give the verdicts that hold for every model of the node that is worth ranking.

    Returns PRUNE if there is no such model, and SETTLED if some group has a verdict. Otherwise it
    returns BRANCH, and the group to branch on has the verdict to try first.
    """
    free, size, rss, b, cost = node[FREE], node[SIZE], reals[RSS], table[-1], work[0]
    smallest, largest = max(node[SMALLEST], size - free), min(node[LARGEST], size - 1)
    while smallest <= largest and caps[smallest] < rss:
        smallest += 1
    while smallest <= largest and caps[largest] < rss:
        largest -= 1
    if smallest > largest:
        return PRUNE
    cap = 0.0
    for s in range(smallest, largest + 1):
        cap = max(cap, caps[s])

    for j in range(free):
        verdict[member[j]] = OPEN
    settled, costliest = False, 0
    for j in range(free):
        cost[j] = b[j] * b[j] / table[j, j]
        if rss + cost[j] > cap:
            verdict[member[j]], settled = KEEP, True
        if cost[j] > cost[costliest]:
            costliest = j
    if settled:
        return SETTLED
    if cap == np.inf:
        verdict[member[costliest]] = KEEP
        return BRANCH

    # Under a line above the caps, the bound becomes a sum over columns.
    ends = min(largest + 1, size) if caps[min(largest + 1, size)] < cap else largest
    slope = max(caps[smallest] - caps[ends], 0.0) / max(ends - smallest, 1)
    margin, sign = work[0], work[1]
    reals[SLOPE] = slope
    reals[HEIGHT] = rss + slope * size + _bound(table, free, slope, margin, sign, work[2], work[3])
    slack = -np.inf
    for s in range(smallest, largest + 1):
        slack = max(slack, caps[s] + slope * s - reals[HEIGHT])
    if slack < 0:
        return PRUNE
    for j in range(free):
        if abs(margin[j]) > slack:
            verdict[member[j]] |= KEEP if margin[j] * sign[j] > 0 else DROP
            settled = True
    if settled:
        return SETTLED
    verdict[member[costliest]] = KEEP if sign[costliest] > 0 else DROP
    return BRANCH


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
