"""The nodes of `tree.py`: what each holds, and how it leads to its children."""

from typing import NamedTuple

import numpy as np

from selrate.search.glm.newton import ZERO
from selrate.search.masks import FORCED
from selrate.support.arrays import Flags, Floats, Ints, Keys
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
    needs: Ints
    """For each group, the groups that must stay if it does, itself among them."""
    needed_by: Ints
    """For each group, the groups that must leave if it does, itself among them."""
    penalties: Floats
    """Criteria × numbers of columns."""
    saved: Floats
    """About what each group adds to the first criterion's penalty. It only guides the order."""
    full: int
    max_work: float


def model_space(groups: Ints, needs: Flags | None, penalties: Floats, max_work: float) -> Space:
    """`groups` has each column's, and `needs` is as `ranking.closure` returns it."""
    widths = np.bincount(groups[groups != FORCED])
    bit = 1 << np.arange(len(widths))
    needs = np.eye(len(bit), dtype=bool) | (False if needs is None else needs)
    finite = penalties[0, len(groups) - widths.sum() :]
    finite = finite[np.isfinite(finite)]
    return Space(
        bits=np.concatenate([bit, [0]])[groups],
        needs=needs @ bit,
        needed_by=bit @ needs,
        penalties=np.ascontiguousarray(penalties),
        saved=widths * (finite[1] - finite[0] if len(finite) > 1 else 0.0),
        full=int((widths > 0) @ bit),
        max_work=float(max_work),
    )


class Stack(NamedTuple):
    """The nodes from the root to the one in hand."""

    integers: Ints
    floats: Floats
    owners: Ints
    """The group of each parameter of the model in hand, as a mask."""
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
        owners[j] = 0
    for a in range(predictors):
        for j in range(count):
            owners[a * count + j] = bits[columns[j]]
    return count


@kernel
def least(penalty: Floats, fewest: int, most: int) -> float:
    """The least penalty among these numbers of columns. It need not rise with them."""
    smallest = np.inf
    for columns in range(fewest, most + 1):
        if penalty[columns] < smallest:
            smallest = penalty[columns]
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
    source, deviance = parent, parent[VALUES, APPROXIMATION]
    for t in range(count):
        if owners[t] & dropped:
            pivot, reciprocal, estimate = source[t], 1 / source[t, t], source[OPTIMUM, t]
            deviance += estimate * estimate * reciprocal
            for j in range(OPTIMUM, count):
                if j == OPTIMUM or (owners[j] & (free | dropped if j > t else free)):
                    old, new = source[j], child[j]
                    ratio = old[t] * reciprocal
                    for k in range(count):
                        new[k] = old[k] - ratio * pivot[k]
            source = child
    child[VALUES, APPROXIMATION] = deviance
    return deviance


@kernel
def branch(
    node: Ints,
    floats: Floats,
    spare: Floats,
    owners: Ints,
    count: int,
    saved: Floats,
    costs: Floats,
) -> None:
    """Order a node's free groups by their Wald statistics, less the penalty that each would save.

    Its first child drops the costliest group that is not worth its penalty, so that the search
    dives straight to a good model.
    """
    node[COUNT] = node[FIRST] = node[VISITED] = 0
    for group in range(len(costs)):
        if node[FREE] >> group & 1:
            deviance = drop(floats, spare, owners, count, 1 << group, ZERO)
            cost, i = deviance - floats[VALUES, APPROXIMATION] - saved[group], node[COUNT]
            while i > 0 and cost > costs[i - 1]:
                costs[i], node[ORDER + i] = costs[i - 1], node[ORDER + i - 1]
                i -= 1
            costs[i], node[ORDER + i] = cost, group
            node[COUNT] += 1
            node[FIRST] += cost > 0
