"""The nodes of `glm_tree.py`: what each holds, and how it leads to its children."""

from typing import NamedTuple

import numpy as np

from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import kernel

# A node's integers. Its COUNT free groups are listed from ORDER on. VISITED counts the children
# so far, which are taken from FIRST to the last and then back from FIRST.
MASK, FREE, CENTRE, USE, COUNT, FIRST, VISITED, ORDER = range(8)
# A centre's USE: what its approximation is good for.
NOTHING, STARTS, BOUNDS = range(3)
# A node's floats are in its centre's parameters: the inverse of the information, and then
OPTIMUM = -1  # of the quadratic approximation
POINT = -2  # at which a centre's approximation was made
VALUES = -3  # two deviances: a lower bound, and the approximation's least
FLOOR, APPROXIMATION = 0, 1


class Space(NamedTuple):
    """The models to search. Each is a mask of groups."""

    bits: Ints
    """Each column's group as a mask; 0 if every model holds it."""
    widths: Ints
    """Each group's number of columns."""
    needs: Ints
    """For each group, the groups that must stay if it does, itself among them."""
    needed_by: Ints
    """For each group, the groups that must leave if it does, itself among them."""
    penalties: Floats
    """Criteria × numbers of columns."""
    full: int
    incumbent: int
    """A model to fit first, or the full one."""
    max_work: float


class Stack(NamedTuple):
    """The nodes from the root to the one in hand."""

    integers: Ints
    floats: Floats
    owners: Ints
    """The group of each parameter of the model in hand, as a mask."""
    members: Ints
    """Room for the parameters of one group."""
    costs: Floats
    """Room for a number a group."""
    model: Keys
    """Room for a mask, as a ranking takes it."""


def empty_stack(groups: int, parameters: int) -> Stack:
    width = max(parameters, 2)
    return Stack(
        np.zeros((groups + 2, ORDER + groups), np.int64),
        np.empty((groups + 2, width + 3, width)),
        np.zeros(width, np.int64),
        np.zeros(width, np.int64),
        np.zeros(groups),
        np.zeros(1, np.uint64),
    )


@kernel
def size(bits: Ints, mask: int) -> int:
    """The number of a model's columns."""
    count = 0
    for j in range(len(bits)):
        count += bits[j] & ~mask == 0
    return count


@kernel
def listed(bits: Ints, mask: int, predictors: int, columns: Ints, owners: Ints) -> int:
    """List a model's columns, and the groups of its parameters. Returns the number of columns."""
    count = 0
    for j in range(len(bits)):
        columns[count] = j
        count += bits[j] & ~mask == 0
    columns[count] = 0
    for j in range(len(owners)):
        owners[j] = bits[columns[j % count]] if j < predictors * count else 0
    return count


@kernel
def least(penalty: Floats, fewest: int, most: int) -> float:
    """The least penalty among these numbers of columns. It need not rise with them."""
    smallest = np.inf
    for columns in range(fewest, most + 1):
        smallest = min(smallest, penalty[columns])
    return smallest


@kernel
def next_child(node: Ints, needs: Ints, needed_by: Ints) -> tuple[int, int]:
    """Its mask and its free groups. The mask is −1 if it would drop a group that must stay."""
    turn = node[VISITED]
    index = node[FIRST] + turn if node[FIRST] + turn <= node[COUNT] else node[COUNT] - turn
    node[VISITED] += 1
    if index == node[COUNT]:
        return node[MASK], 0
    free, group = node[FREE], node[ORDER + index]
    for i in range(index):
        free &= ~needs[node[ORDER + i]]
    if not free >> group & 1:
        return -1, 0
    return node[MASK] & ~needed_by[group], free & ~needed_by[group]


@kernel
def drop(parent: Floats, child: Floats, owners: Ints, count: int, dropped: int, free: int) -> float:
    """Fix the dropped groups' parameters at zero in the approximation; returns its least deviance.

    Of the inverse, only the rows of the groups that stay `free` are brought up to date.
    """
    for j in range(-1, count):
        for k in range(count if j == OPTIMUM or owners[j] & (dropped | free) else 0):
            child[j, k] = parent[j, k]
    deviance = parent[VALUES, APPROXIMATION]
    for t in range(count):
        if owners[t] & dropped:
            pivot, reciprocal = child[t], 1 / child[t, t]
            deviance += child[OPTIMUM, t] ** 2 * reciprocal
            for j in range(-1, count):
                if j == OPTIMUM or owners[j] & free or (j > t and owners[j] & dropped):
                    row, ratio = child[j], child[j, t] * reciprocal
                    for k in range(count):
                        row[k] -= ratio * pivot[k]
    child[VALUES, APPROXIMATION] = deviance
    return deviance


@kernel
def branch(
    stack: Stack,
    depth: int,
    mask: int,
    free: int,
    count: int,
    space: Space,
    block: Floats,
) -> None:
    """Order a node's free groups by their Wald statistics, less the penalty that each would save.

    Its first child drops the costliest group that is not worth its penalty, so that the search
    dives straight to a good model.
    """
    node, inverse, owners = stack.integers[depth], stack.floats[depth], stack.owners
    members, costs, groups, worthwhile = stack.members, stack.costs, 0, 0
    penalty, columns = space.penalties[0], size(space.bits, mask)
    for group in range(len(costs)):
        if not free >> group & 1:
            continue
        width = 0
        for j in range(count):
            members[width] = j
            width += owners[j] >> group & 1
        for j in range(width):
            block[j, width] = inverse[OPTIMUM, members[j]]
            for k in range(width):
                block[j, k] = inverse[members[j], members[k]]
        cost = 0.0
        for j in range(width):
            cost += block[j, width] ** 2 / block[j, j]
            for i in range(j + 1, width):
                for k in range(j + 1, width + 1):
                    block[i, k] -= block[i, j] / block[j, j] * block[j, k]
        saved = penalty[columns] - penalty[columns - space.widths[group]]
        cost -= saved if saved < np.inf else 0.0
        worthwhile += cost > 0 and saved < np.inf
        i = groups
        while i > 0 and cost > costs[i - 1]:
            costs[i], node[ORDER + i] = costs[i - 1], node[ORDER + i - 1]
            i -= 1
        costs[i], node[ORDER + i] = cost, group
        groups += 1
    informed = stack.integers[node[CENTRE], USE] != NOTHING
    node[MASK], node[FREE], node[COUNT], node[VISITED] = mask, free, groups, 0
    node[FIRST] = worthwhile if informed else max(groups - 1, 0)
