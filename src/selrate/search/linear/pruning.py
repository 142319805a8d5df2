"""What the lower bounds decide at a node of a linear search.

A model of size s can enter the ranking only if its RSS is at most `caps[s]`.
"""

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
    gather,
)
from selrate.search.linear.relaxation import COST, HARM, MARGIN, OWN, SIGN, relax
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

SPOILT, PRUNE, SETTLED = -3, -2, -1


@kernel
def settle(
    table: Floats,
    member: Ints,
    node: Ints,
    reals: Floats,
    caps: Floats,
    eliminating: bool,
    verdict: Ints,
    widths: Ints,
    starts: Ints,
    work: Floats,
) -> int:
    """Give the verdicts that hold for every model of the node that is worth ranking.

    Returns PRUNE if there is no such model, and SETTLED if some group has a verdict. Otherwise it
    returns the group to branch on, whose verdict is the side to try first. While
    `eliminating`, it drops the cheapest group instead. SPOILT means that rounding has ruined V.
    """
    count, size, rss, b, cost = node[FREE], node[SIZE], reals[RSS], table[-1], work[COST]
    smallest, largest, cap = size, -1, 0.0
    for s in range(max(node[SMALLEST], size - count), min(node[LARGEST], size - 1) + 1):
        if rss <= caps[s]:
            smallest, largest, cap = min(smallest, s), s, max(cap, caps[s])
    if largest < 0:
        return PRUNE
    count = gather(table, member, count, widths, starts)

    settled, cheapest, least = False, 0, np.inf
    for g in range(count):
        first, end, cost[g] = starts[g], starts[g + 1], 0.0
        for j in range(first, end):
            if not table[j, j] > 0:
                return SPOILT
            cost[g] += b[j] * b[j] / table[j, j]
        verdict[member[first]] = KEEP if rss + cost[g] > cap else OPEN
        settled |= rss + cost[g] > cap
        if cost[g] < least * (end - first):
            cheapest, least = first, cost[g] / (end - first)
    if settled:
        return SETTLED
    if eliminating or cap == np.inf:
        verdict[member[cheapest]] = DROP
        return SETTLED if eliminating else member[cheapest]

    # Any slope gives a line below the RSS. That of the caps' chord leaves the least room.
    right = largest + 1 if 0 < caps[largest + 1] < cap else largest
    slope = max(caps[smallest] - caps[right], 0.0) / max(right - smallest, 1)
    bound, suited = relax(table, starts, count, slope, reals[SHRINKAGE], work)
    reals[HEIGHT], reals[SLOPE] = rss + bound + slope * size, slope
    reals[SHRINKAGE] = (reals[SHRINKAGE] + suited) / 2
    slack = -np.inf
    for s in range(smallest, largest + 1):
        slack = max(slack, caps[s] - rss - bound - slope * (size - s))
    if slack < 0:
        return PRUNE

    margin, sign, branch, weight = work[MARGIN], work[SIGN], 0, 0.0
    for g in range(count):
        if abs(margin[g]) > slack:
            verdict[member[starts[g]]] = KEEP if margin[g] * sign[g] > 0 else DROP
            settled = True
        score = cost[g] * (work[HARM, g] + slope / 100)
        if score > weight:
            branch, weight = g, score
    if settled:
        return SETTLED
    if not _narrow(node, rss + bound, slope, caps, starts, count, work):
        return PRUNE
    group = member[starts[branch]]
    verdict[group] = KEEP if sign[branch] > 0 else DROP
    return group


@kernel
def _narrow(
    node: Ints,
    least: float,
    slope: float,
    caps: Floats,
    starts: Ints,
    count: int,
    work: Floats,
) -> bool:
    """Bound each size by its cheapest columns, and keep to the sizes that pass, if any do.

    Where the caps are far from a line, as when n is near p, this shortens the children's chords.
    """
    prices = work[OWN]
    for g in range(count):
        first, end, price = starts[g], starts[g + 1], work[MARGIN, g] * work[SIGN, g]
        least -= min(price, 0.0)
        price /= end - first
        for j in range(first, end):
            i = j
            while i > 0 and prices[i - 1] > price:
                prices[i] = prices[i - 1]
                i -= 1
            prices[i] = price
    smallest, largest = node[SIZE], -1
    for k in range(node[FREE]):
        least, s = least + prices[k] + slope, node[SIZE] - k - 1
        if node[SMALLEST] <= s <= node[LARGEST] and least - 1e-12 * slope <= caps[s]:
            smallest, largest = s, max(largest, s)
    node[SMALLEST], node[LARGEST] = smallest, largest
    return largest >= 0
