"""What the lower bounds decide at a node of a linear search.

A submodel of size s is worth ranking only if its RSS is at most caps[s]. Four bounds on that RSS
are tried, the cheapest first:

1. It is at least the node's own.
2. If it lacks a group, it is at least the RSS without that group alone.
3. It lies above a line in s, which `relaxation.py` finds. Each group has a *margin*, by which the
   line rises for the models that go against the relaxation's choice for that group.
4. To reach size s, a model pays at least for the cheapest columns that take it there.

A verdict holds for every submodel that is worth ranking, so none of those is lost.
"""

from typing import NamedTuple

import numpy as np

from selrate.search.linear.nodes import COEFFICIENTS, DROP, KEEP, OPEN, Node, Stack, gather
from selrate.search.linear.relaxation import Moves, empty_moves, relax
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, step

# What `settle` returns, unless it returns a group.
SETTLED = -1  # some group has a verdict
PRUNE = -2  # no submodel is worth ranking
SPOILT = -3  # rounding has ruined V

ROUNDING = 1e-12  # of a slope; it shows under a huge penalty, where a line's two terms cancel
LEAST_HARM = 0.01  # of the slope; among groups that harm none, a branch takes the costliest


class Scratch(NamedTuple):
    """What is worked out for the node in hand."""

    caps: Floats
    """For each size."""
    verdicts: Ints
    """For each group."""
    starts: Ints
    """Where each free group's columns start in the table. `moves` has them in this order too."""
    moves: Moves


def empty_scratch(groups: int, p: int) -> Scratch:
    verdicts = np.full(groups + 1, KEEP)
    return Scratch(np.empty(p + 1), verdicts, np.empty_like(verdicts), empty_moves(groups, p))


@inlined_kernel
def settle(stack: Stack, depth: int, widths: Ints, scratch: Scratch, eliminating: bool) -> int:
    """Give a node's free groups their verdicts. Returns SETTLED, PRUNE, SPOILT or a group.

    A group is one to branch on, and its verdict is only the side to try first. While
    `eliminating`, the cheapest group is dropped without proof, and there is no branch.
    """
    caps, verdicts, starts, moves = scratch
    node = stack.nodes[depth]
    table = stack.tables[depth]
    members = stack.members[depth]

    # 1. The node's own RSS.
    smallest, largest, cap = _open_sizes(node, caps)
    if largest < 0:
        return PRUNE

    # 2. Each group alone.
    count = gather(table, members, node.free, widths, starts)
    outcome = _keep_costly(table, members, count, node.rss, cap, scratch)
    if outcome < 0:
        return outcome
    if eliminating or cap == np.inf:  # with a place unfilled, no bound can prune
        verdicts[outcome] = DROP
        return SETTLED if eliminating else outcome

    # 3. A line below all the submodels. Any slope will do; that of the caps' chord prunes most.
    chord_end = largest + 1 if 0 < caps[largest + 1] < cap else largest
    slope = max(caps[smallest] - caps[chord_end], 0.0) / max(chord_end - smallest, 1)
    rise, suited_shrinkage = relax(table, starts, count, slope, node.shrinkage, moves)
    least = node.rss + rise  # the line's height at the node's own size
    node.height = least + slope * node.columns
    node.slope = slope
    node.shrinkage = (node.shrinkage + suited_shrinkage) / 2
    slack = -np.inf  # the most by which a cap is above the line
    for size in range(smallest, largest + 1):
        slack = max(slack, caps[size] - least - slope * (node.columns - size))
    if slack < 0:
        return PRUNE
    outcome = _judge_margins(members, count, slack, slope, scratch)

    # 4. Each size on its own, which is worth its cost only before a branch.
    if outcome != SETTLED and not _narrow(node, least, count, scratch):
        return PRUNE
    return outcome


@step
def _open_sizes(node: Node, caps: Floats) -> tuple[int, int, float]:
    """Of the submodels' sizes whose caps the node meets: the least, the most, and the top cap."""
    smallest = node.columns
    largest = -1
    cap = 0.0
    fewest = max(node.smallest, node.columns - node.free)
    most = min(node.largest, node.columns - 1)
    for size in range(fewest, most + 1):
        if node.rss <= caps[size]:
            smallest = min(smallest, size)
            largest = size
            cap = max(cap, caps[size])
    return smallest, largest, cap


@step
def _keep_costly(
    table: Floats, members: Ints, count: int, rss: float, cap: float, scratch: Scratch
) -> int:
    """Keep each group whose loss alone would take the RSS past the cap.

    Returns SETTLED if there is one, or else the group that costs least a column; or SPOILT.
    """
    _, verdicts, starts, moves = scratch
    b = table[COEFFICIENTS]
    settled = False
    cheapest = members[0]
    least_price = np.inf
    for g in range(count):
        group = members[starts[g]]
        width = starts[g + 1] - starts[g]
        cost = 0.0
        for j in range(starts[g], starts[g + 1]):
            if not table[j, j] > 0:
                return SPOILT
            cost += b[j] * b[j] / table[j, j]
        moves.cost[g] = cost
        costly = rss + cost > cap
        verdicts[group] = KEEP if costly else OPEN
        settled |= costly
        if cost < least_price * width:
            cheapest = group
            least_price = cost / width
    return SETTLED if settled else cheapest


@step
def _judge_margins(members: Ints, count: int, slack: float, slope: float, scratch: Scratch) -> int:
    """Decide each group whose worse side would lift the line above all the caps.

    Returns SETTLED if there is one. If not, it returns the group to branch on: one that is costly
    and whose interactions loosen the bound, so that both sides' bounds gain.
    """
    _, verdicts, starts, moves = scratch
    settled = False
    branch = 0
    top_score = 0.0
    for g in range(count):
        if abs(moves.margin[g]) > slack:
            costs_to_drop = moves.margin[g] * moves.sign[g] > 0
            verdicts[members[starts[g]]] = KEEP if costs_to_drop else DROP
            settled = True
        score = moves.cost[g] * (moves.harm[g] + LEAST_HARM * slope)
        if score > top_score:
            branch = g
            top_score = score
    if settled:
        return SETTLED
    group = members[starts[branch]]
    verdicts[group] = KEEP if moves.sign[branch] > 0 else DROP
    return group


@step
def _narrow(node: Node, least: float, count: int, scratch: Scratch) -> bool:
    """Keep the node to the sizes at which its cheapest columns meet the cap. False if none do.

    Where the caps are far from a line, as when n is near p, this shortens the children's chords.
    """
    caps, _, starts, moves = scratch
    # A group's price is what dropping it adds to the bound, beyond the slope. `least` has assumed
    # that every group with a negative price is dropped: undo that, and sort the columns by price.
    prices = moves.own  # free to reuse
    bound = least
    for g in range(count):
        price = moves.margin[g] * moves.sign[g]
        bound -= min(price, 0.0)
        price /= starts[g + 1] - starts[g]
        for j in range(starts[g], starts[g + 1]):
            place = j
            while place > 0 and prices[place - 1] > price:
                prices[place] = prices[place - 1]
                place -= 1
            prices[place] = price

    smallest = node.columns
    largest = -1
    for k in range(node.free):
        size = node.columns - k - 1
        bound += prices[k] + node.slope
        if node.smallest <= size <= node.largest and bound - ROUNDING * node.slope <= caps[size]:
            smallest = size
            largest = max(largest, size)
    node.smallest = smallest
    node.largest = largest
    return largest >= 0
