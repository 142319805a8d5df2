"""The nodes of `tree.py`: what each holds, and how it leads to its children.

Sets of groups are masks of one word. A node's *table* describes a quadratic approximation to its
deviance, in the parameters of its centre: Q + (θ − b)'V⁻¹(θ − b). Its leading rows are V, the
inverse of the information. Fixing parameter j at zero is then one sweep, as in a linear model: Q
rises by b_j² / V_jj, and every row a, b among them, becomes a − V_j·a_j / V_jj.
"""

from typing import Any, NamedTuple

import numpy as np

from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import ZERO, Workspace, parameters
from selrate.search.grouping import Grouping
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import kernel, step
from selrate.support.records import Record
from selrate.support.vectors import fill

# The last two rows of a table.
OPTIMUM = -1  # b
POINT = -2  # the θ at which the approximation was made; only a centre has it

# What an approximation is good for.
NOTHING = 0  # its fit separated the data completely, or failed
STARTS = 1  # to order the children, and to start their fits
BOUNDS = 2  # for certified bounds too

NO_MODEL = -1


class Space(NamedTuple):
    """The models to search."""

    bits: Ints
    """Each column's group as a mask; 0 if every model holds it."""
    needs: Ints
    """For each group, the groups that must stay if it does, itself among them."""
    needed_by: Ints
    """For each group, the groups that must leave if it does, itself among them."""
    penalties: Floats
    """Criteria × numbers of columns."""
    criteria: Ints
    """Those to search under."""
    saved: Floats
    """About what each group adds to the first one's penalty. It only guides the order."""
    full: int
    max_work: float


def model_space(grouping: Grouping, penalties: Floats, criteria: Ints, max_work: float) -> Space:
    widths = grouping.widths
    bit = 1 << np.arange(len(widths))
    needs = grouping.needs | np.eye(len(widths), dtype=bool)
    forced = len(grouping.of_column) - widths.sum()
    reachable = penalties[criteria[0], forced:]
    finite = reachable[np.isfinite(reachable)]
    price = finite[1] - finite[0] if len(finite) > 1 else 0.0
    return Space(
        bits=np.append(bit, 0)[grouping.of_column],  # FORCED indexes the 0
        needs=needs @ bit,
        needed_by=bit @ needs,
        penalties=np.ascontiguousarray(penalties),
        criteria=criteria,
        saved=widths * price,
        full=int(grouping.full[0]),
        max_work=float(max_work),
    )


class Node(Record):
    """A model, standing also for its subtree: the submodels that drop only free groups."""

    mask: int
    free: int
    fewest: int
    most: int
    """The subtree's models have from `fewest` to `most` columns."""
    floor: float
    """No deviance in the subtree is below this."""
    hopeless: float
    """With a deviance above this, no model of the subtree earns a place under any criterion."""
    centre: int
    """The depth of its nearest fitted ancestor, or its own if it has been fitted."""
    use: int
    """What the centre's approximation is good for."""
    approximation: float
    """Q, the least value of that approximation within this model."""
    baseline: float
    """The centre's Q."""
    branches: int
    """How many groups are free. It has a child for each, and one more."""
    first: int
    """The child to visit first. Then come the later ones, and then the earlier ones, backwards."""
    visited: int
    """How many children have had their turn."""


class Cursor(Record):
    """Where a search has got to, so that it can pause and resume."""

    finished: int
    """How many replicates have been searched."""
    depth: int
    """Of the top node, or EMPTY. The child that is being dealt with is one deeper."""
    in_hand: int
    """The depth of the centre that the workspace holds; NO_MODEL if it holds another fit."""
    columns: int
    parameters: int
    """How many of each the model in the workspace has."""
    stopping: bool
    """Whether the replicate has met its work limit, and has a model to show for it."""


class Stack(NamedTuple):
    """The nodes from the root to the one in hand. The first three have an entry a depth."""

    nodes: Any
    tables: Floats
    orders: Ints
    """The free groups, costliest first."""
    owners: Ints
    """The group of each parameter of the model in the workspace, as a mask."""
    costs: Floats
    """Room for a number a group."""
    model: Keys
    """Room for a mask, as a ranking takes it."""


def empty_stack(groups: int, width: int) -> Stack:
    """For models of up to `width` parameters."""
    depth = groups + 2  # the root, a level for each group, and a spare
    return Stack(
        Node.array(depth),
        np.empty((depth, width + 2, width)),
        np.zeros((depth, groups), np.int64),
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
def take_up(
    family: Kernels, bits: Ints, mask: int, work: Workspace, owners: Ints, cursor: Cursor
) -> None:
    """Make a model the workspace's: list its columns, and the groups of its parameters."""
    columns = work.columns
    count = 0
    for j in range(len(bits)):
        columns[count] = j
        count += bits[j] & ~mask == 0
    fill(owners, 0)  # a nuisance parameter belongs to no group
    for a in range(family.predictors):
        for j in range(count):
            owners[a * count + j] = bits[columns[j]]
    cursor.columns = count
    cursor.parameters = parameters(family, count, work)


@kernel
def least_penalty(penalty: Floats, node: Node) -> float:
    """The least in a node's subtree. A penalty need not rise with the number of columns."""
    least = np.inf
    for columns in range(node.fewest, node.most + 1):
        if penalty[columns] < least:
            least = penalty[columns]
    return least


@step
def next_child(parent: Node, order: Ints, space: Space, child: Node) -> None:
    """Say which models the parent's next child has. Its mask is NO_MODEL if there are none.

    Child i drops group order[i], and keeps those before it for good. The last child is the parent's
    own model. So every model of the parent's subtree belongs to exactly one child.
    """
    index = parent.first + parent.visited
    if index > parent.branches:
        index = parent.branches - parent.visited
    parent.visited += 1

    free = parent.free
    for i in range(index):
        free &= ~space.needs[order[i]]
    leaving = 0
    if index < parent.branches:
        group = order[index]
        if not free >> group & 1:  # a group that is kept needs it
            child.mask = NO_MODEL
            return
        leaving = space.needed_by[group]
    child.mask = parent.mask & ~leaving
    child.free = free & ~leaving
    child.fewest = size(space.bits, child.mask & ~child.free)
    child.most = size(space.bits, child.mask)
    child.floor = parent.floor
    child.centre = parent.centre
    child.use = parent.use
    child.baseline = parent.baseline


@kernel
def drop(
    parent: Floats, child: Floats, deviance: float, owners: Ints, dropped: int, free: int
) -> float:
    """Sweep the dropped groups' parameters out of the parent's table, into the child's.

    `deviance` is the parent's Q, and the child's is returned. Of V, only the rows that may yet be
    pivots are brought up to date: those of the groups that stay `free`.
    """
    source = parent
    count = len(owners)
    for t in range(count):
        if owners[t] & dropped:
            pivot = source[t]
            reciprocal = 1 / pivot[t]
            deviance += source[OPTIMUM, t] * source[OPTIMUM, t] * reciprocal
            for j in range(OPTIMUM, count):
                wanted = free | dropped if j > t else free
                if j == OPTIMUM or owners[j] & wanted:
                    old = source[j]
                    new = child[j]
                    ratio = old[t] * reciprocal
                    for k in range(count):
                        new[k] = old[k] - ratio * pivot[k]
            source = child
    return deviance


@step
def order_children(stack: Stack, depth: int, owners: Ints, saved: Floats) -> None:
    """Sort a node's free groups by their Wald statistics, less the penalty that each would save.

    The largest subtrees then lack the most important groups, and are the easiest to prune. The
    first child to be visited drops the costliest group that is not worth its penalty, so that the
    search dives straight to a good model.
    """
    node = stack.nodes[depth]
    order = stack.orders[depth]
    costs = stack.costs
    table = stack.tables[depth]
    spare = stack.tables[depth + 1]
    node.branches = node.first = node.visited = 0
    for group in range(len(costs)):
        if node.free >> group & 1:
            without = drop(table, spare, node.approximation, owners, 1 << group, ZERO)
            cost = without - node.approximation - saved[group]
            place = node.branches
            while place > 0 and cost > costs[place - 1]:
                costs[place] = costs[place - 1]
                order[place] = order[place - 1]
                place -= 1
            costs[place] = cost
            order[place] = group
            node.branches += 1
            node.first += cost > 0
    if node.use == NOTHING:  # the costs mean nothing, so start with the smallest subtree
        node.first = max(node.branches - 1, 0)
