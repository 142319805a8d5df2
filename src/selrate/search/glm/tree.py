"""Depth-first branch and bound over the subsets of a generalised linear model.

The search ranks models by deviance + penalty, for several criteria in one tree. No submodel has a
smaller deviance than its parent. So a lower bound on a node's deviance, plus the least penalty in
its subtree, bounds the value of every model there. If under every criterion that is worse than the
last model in the ranking, the node is *hopeless*, and its subtree is skipped. This is the search
of Lawless and Singhal (1978, Biometrics 34, 318–327), with the bounds of `bounds.py`.

Invariant: every model that deserves a place either has one, or is in the subtree of a child that a
node on the stack has yet to visit. So the rankings are exact once the stack is empty. Past its work
limit the search goes no deeper, and keeps a bound on the subtrees that it leaves `unexplored`.

Most nodes are never fitted. They are solved in the quadratic approximation to the deviance at an
ancestor's fit, their *centre*, and one pass over the rows turns that into a certified bound. A
node is fitted only if it may earn a place, or if that bound has become loose; it is then the
centre of its own subtree. Approximations decide what to try next, but only certified bounds and
fits prune. A family without a certified bound fits every node that it meets.
"""

import numpy as np

from selrate.search.glm import newton, nodes
from selrate.search.glm.bounds import Limits, limit_coefficients, node_bound, subtree_bound
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import (
    BOUNDED,
    DIVERGED,
    MAX_INFLATION,
    STALLED,
    Batch,
    Workspace,
    of_replicate,
)
from selrate.search.glm.newton_step import DELTA, INVERSE, THETA
from selrate.search.glm.nodes import (
    BOUNDS,
    NO_MODEL,
    NOTHING,
    OPTIMUM,
    POINT,
    STARTS,
    Cursor,
    Node,
    Space,
    Stack,
)
from selrate.search.masks import EMPTY, TIE
from selrate.search.ranking import Ranking, contains, insert
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, step
from selrate.support.vectors import assign, fill

PAUSE = 2e8  # the work after which the kernel returns, to show progress and heed Ctrl-C
ORDERING_PASSES = 3  # the work of ordering a node's children, in passes over its table

# A node that could do without a fit gets one all the same if it has over FEW_COLUMNS to drop, and
FEW_COLUMNS = 2
LOOSE = 2.0  # either its bound is this far below its approximation,
LONG_REACH = 0.5  # or its bound has this reach,
STRAINED = 0.75  # and those of its subtree are expected to have this.


@entry
def search(
    family: Kernels,
    batch: Batch,
    replicates: Ints,
    starts: Floats,
    space: Space,
    keys: Keys,
    results: Ranking,
    work: Workspace,
    stack: Stack,
    limits: Limits | None,
    cursor: Cursor,
) -> float:
    """Search on for a while from the cursor. Returns the work done.

    Each turn of the loop deals with one child of the top node. The root is the child of an EMPTY
    stack. Without `limits`, numba does not compile the lines under the tests for them.
    """
    tally = work.scalars
    done = -tally.spent  # so that done + tally.spent is this call's work
    while cursor.finished < len(replicates) and done + tally.spent < PAUSE:
        r = replicates[cursor.finished]
        x = of_replicate(batch.x, r)
        values = results.values[r]
        packed = results.packed[r]
        child = stack.nodes[cursor.depth + 1]
        fitting = True

        if cursor.depth == EMPTY:
            newton.load(family, batch, r, work)
            _start(child, starts[r], space, stack, cursor)
        else:
            # 1. Take the next child, or back up if there is none or a fit has failed.
            parent = stack.nodes[cursor.depth]
            if parent.visited > parent.branches or batch.endings[r] >= STALLED:
                done += _back_up(space.criteria, results.work[r], tally, cursor)
                continue
            nodes.next_child(parent, stack.orders[cursor.depth], space, child)
            if not _may_earn_a_place(child, space, values, packed, stack.model):
                continue

            # 2. Solve it in its centre's approximation, and try to prove it hopeless.
            _approximate(family, x, parent, child, space, work, stack, cursor)
            cursor.stopping = tally.spent > space.max_work and values[space.criteria[0], 0] < np.inf
            subtree = bound = -np.inf
            if limits is not None:
                subtree = subtree_bound(family, x, child, space, stack, cursor, limits, work)
            if subtree <= child.hopeless:
                bound = node_bound(family, x, child, stack, cursor, work)
            child.floor = max(child.floor, bound)
            proven = max(child.floor, subtree)
            if proven > child.hopeless:
                continue
            if cursor.stopping:
                _leave_unexplored(child, proven, space, values, results.unexplored[r])
                continue
            fitting = _needs_a_fit(child, bound, tally.reach)

        # 3. Fit it and offer it a place. If its subtree is still open, it becomes a centre.
        if fitting:
            ending, deviance = _fit(family, x, child, space, work, stack, cursor)
            if ending != BOUNDED:
                _offer(child, deviance, space, keys[r], values, packed, stack.model)
            # The root always goes on the stack. So does a failure, which the next turns unwind.
            if cursor.depth == EMPTY or ending >= STALLED:
                newton.report(batch, r, ending, work)
            elif child.free == 0 or deviance > child.hopeless:
                continue
            _make_centre(family, child, ending, deviance, work, stack, cursor)

        # 4. Go down into its subtree.
        cursor.depth += 1
        nodes.order_children(stack, cursor.depth, stack.owners[: cursor.parameters], space.saved)
        tally.spent += ORDERING_PASSES * cursor.parameters * cursor.parameters
        if limits is not None:
            limit_coefficients(family, x, stack, cursor, limits, work)
    return done + tally.spent


@step
def _start(root: Node, start: Floats, space: Space, stack: Stack, cursor: Cursor) -> None:
    """Make the full model the child, to be fitted from `start`."""
    root.mask = root.free = space.full
    root.most = len(space.bits)
    root.floor = -np.inf
    root.hopeless = np.inf
    cursor.stopping = False
    cursor.parameters = len(stack.owners)
    assign(stack.tables[0, OPTIMUM], start)
    fill(stack.owners, 0)


@step
def _back_up(criteria: Ints, spent: Ints, tally: newton.Scalars, cursor: Cursor) -> float:
    """Take the top node off. If that ends a replicate, store and return the work of its tally."""
    cursor.depth -= 1
    if cursor.depth != EMPTY:
        return 0.0
    total = tally.spent
    for c in criteria:
        spent[c] += total
    tally.spent = 0.0
    cursor.finished += 1
    return total


@step
def _may_earn_a_place(child: Node, space: Space, values: Floats, packed: Keys, model: Keys) -> bool:
    """Set the child's `hopeless`, and say whether its parent's floor leaves it any hope."""
    if child.mask == NO_MODEL:
        return False
    model[0] = child.mask
    child.hopeless = -np.inf
    for c in space.criteria:
        # A model that one ranking holds has been offered to them all.
        if child.free == 0 and contains(model, values[c], packed[c]):
            return False
        penalty = nodes.least_penalty(space.penalties[c], child)
        if penalty < np.inf:
            child.hopeless = max(child.hopeless, values[c, -1] + TIE - penalty)
    return child.floor < child.hopeless


@step
def _approximate(
    family: Kernels,
    x: Floats,
    parent: Node,
    child: Node,
    space: Space,
    work: Workspace,
    stack: Stack,
    cursor: Cursor,
) -> None:
    """Fill the child's table, and its Q, from its parent's."""
    if cursor.in_hand != child.centre:  # a later fit has overwritten the centre's derivatives
        cursor.in_hand = child.centre
        nodes.take_up(
            family, space.bits, stack.nodes[child.centre].mask, work, stack.owners, cursor
        )
        if child.use == BOUNDS:
            newton.evaluate(family, x, cursor.columns, stack.tables[child.centre, POINT], work)

    source = stack.tables[cursor.depth]
    table = stack.tables[cursor.depth + 1]
    owners = stack.owners[: cursor.parameters]
    dropped = parent.mask & ~child.mask
    child.approximation = nodes.drop(
        source, table, parent.approximation, owners, dropped, child.free
    )
    if not dropped:  # the parent's own model, for which `drop` writes nothing
        assign(table[OPTIMUM], source[OPTIMUM])


@step
def _leave_unexplored(
    child: Node, deviance: float, space: Space, values: Floats, unexplored: Floats
) -> None:
    """Note the least value that the child's subtree might have, if that would earn a place."""
    for c in space.criteria:
        least = deviance + nodes.least_penalty(space.penalties[c], child)
        if least <= values[c, -1] + TIE and least < unexplored[c]:
            unexplored[c] = least


@step
def _needs_a_fit(child: Node, bound: float, reach: float) -> bool:
    """Whether to fit a child that no bound has pruned, or to go on with its centre."""
    # A single model needs its exact deviance, and one that looks hopeless needs a proof.
    if child.free == 0 or child.use != BOUNDS or child.approximation > child.hopeless:
        return True
    if child.most - child.fewest <= FEW_COLUMNS:
        return False
    # A bound holds only while its reach is below 1. The reach grows as the root of the rise, and
    # the subtree's bounds must rise as far as `hopeless`.
    rise = child.approximation - child.baseline
    needed_rise = child.hopeless - child.baseline
    strained = reach > LONG_REACH and reach * reach * needed_rise > STRAINED * STRAINED * rise
    return strained or bound < child.approximation - LOOSE


@step
def _fit(
    family: Kernels,
    x: Floats,
    child: Node,
    space: Space,
    work: Workspace,
    stack: Stack,
    cursor: Cursor,
) -> tuple[int, float]:
    """Fit the child from its approximation's optimum. Returns what `newton.fit` does."""
    kept = 0
    for j in range(cursor.parameters):
        if stack.owners[j] & ~child.mask == 0:
            work.vectors[THETA, kept] = stack.tables[cursor.depth + 1, OPTIMUM, j]
            kept += 1
    cursor.in_hand = NO_MODEL
    nodes.take_up(family, space.bits, child.mask, work, stack.owners, cursor)
    # A node with a subtree needs only a tight bound: its own model comes again as its last child.
    wanted = -np.inf if child.free else child.hopeless
    return newton.fit(family, x, cursor.columns, wanted, child.hopeless, work)


@step
def _offer(
    child: Node,
    deviance: float,
    space: Space,
    key: np.uint64,
    values: Floats,
    packed: Keys,
    model: Keys,
) -> None:
    """Give the fitted child any place that it earns."""
    model[0] = child.mask
    for c in space.criteria:
        insert(deviance + space.penalties[c, child.most], model, key, values[c], packed[c])


@step
def _make_centre(
    family: Kernels,
    child: Node,
    ending: int,
    deviance: float,
    work: Workspace,
    stack: Stack,
    cursor: Cursor,
) -> None:
    """Keep the approximation that the child's fit has left, or a stand-in if it has left none."""
    child.centre = cursor.in_hand = cursor.depth + 1
    child.floor = max(child.floor, deviance)
    child.approximation = work.scalars.quadratic
    finite = ending < DIVERGED
    if ending > DIVERGED:
        child.use = NOTHING
        child.approximation = 0.0
    elif finite and family.certified and work.scalars.inflation < MAX_INFLATION:
        child.use = BOUNDS
    else:
        child.use = STARTS
    child.baseline = child.approximation

    table = stack.tables[child.centre]
    for j in range(cursor.parameters):
        table[POINT, j] = table[OPTIMUM, j] = work.vectors[THETA, j]
        if finite:
            table[OPTIMUM, j] += work.vectors[DELTA, j]
        for k in range(cursor.parameters):
            # The stand-in is the identity, so that dropping a group leaves the rest as they are.
            table[j, k] = 1.0 * (j == k) if child.use == NOTHING else work.matrices[INVERSE, j, k]
