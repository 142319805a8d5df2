"""Branch and bound over the subsets of a generalised linear model.

A node is a model with a list of free groups, costliest first. Its i-th child drops the i-th of
them and keeps those before it for good; its last child is the model itself. No submodel has a
smaller deviance than its parent, so a lower bound for a child, plus the least penalty that it can
reach, bounds its whole subtree. All criteria share one tree.

Most nodes are never fitted. They are solved in the quadratic approximation to the deviance at an
ancestor's fit, their *centre*, and one pass over the rows turns that into a certified bound. A
node is fitted only if it may earn a place, or if that bound has become loose; it is then the
centre of its own subtree. A family without a certified bound fits every node that it meets.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.model.families.rows import ESTIMATE, INFORMATION
from selrate.search import glm_nodes as nodes
from selrate.search import newton
from selrate.search.family_kernels import Kernels
from selrate.search.glm_nodes import (
    APPROXIMATION,
    BOUNDS,
    CENTRE,
    COUNT,
    FIRST,
    FLOOR,
    FREE,
    MASK,
    NOTHING,
    OPTIMUM,
    POINT,
    STARTS,
    USE,
    VALUES,
    VISITED,
    Space,
    Stack,
)
from selrate.search.masks import TIE
from selrate.search.newton import (
    BOUNDED,
    DIVERGED,
    INFLATION,
    MAX_INFLATION,
    QUADRATIC,
    ROUNDING,
    SLACK,
    SPENT,
    STALLED,
    Batch,
    Workspace,
)
from selrate.search.newton_step import DELTA, THETA
from selrate.search.ranking import contains, insert
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, kernel

LOOSE = 1.0  # a node whose bound is this far below its approximation is fitted
START = (0, -1, -1, 0, 0)
PAUSE = 2e8  # the work after which the kernel returns, to show progress and heed Ctrl-C


class Results(NamedTuple):
    """With an entry a replicate. The first four are a `Ranking`'s."""

    values: Floats
    packed: Keys
    unexplored: Floats
    work: Floats
    endings: Ints
    """How the full model's fit ended, unless another failed."""
    nuisance: Floats
    """The full model's estimates."""


@entry
def search(
    family: Kernels,
    batch: Batch,
    space: Space,
    keys: Keys,
    results: Results,
    work: Workspace,
    stack: Stack,
    cursor: Ints,
) -> float:
    """Search on for a while from the cursor, which is START at first. Returns the work done."""
    _, nuisance, vectors, matrices, columns, scalars = work
    bits, needs, needed_by, penalties, saved, full, max_work = space
    integers, floats, owners, costs, model = stack
    all_values, all_packed, unexplored, spent, endings, estimates = results
    theta, predictors, extra = vectors[THETA], family.predictors, len(nuisance) - INFORMATION
    # The workspace holds the centre at depth `in_hand`, of `size` columns and `count` parameters.
    r, depth, in_hand, size, count = cursor[0], cursor[1], cursor[2], cursor[3], cursor[4]
    done = -scalars[SPENT]

    while r < len(keys) and done + scalars[SPENT] < PAUSE:
        x, values, packed = batch.x[newton.shared(r, len(batch.x))], all_values[r], all_packed[r]
        child, mask, free = floats[depth + 1], full, full
        floor, hopeless, use, fitting = -np.inf, np.inf, STARTS, True
        if depth < 0:
            newton.load(family, batch, r, work)
            start = batch.start[newton.shared(r, len(batch.start))]
            count = len(start) + extra
            for j in range(count):
                child[OPTIMUM, j], owners[j] = start[j] if j < len(start) else 0.0, 0
        else:
            node, parent = integers[depth], floats[depth]
            if node[VISITED] > node[COUNT] or endings[r] >= STALLED:
                depth -= 1
                if depth < 0:
                    spent[r], scalars[SPENT] = scalars[SPENT], 0.0
                    r, done = r + 1, done + spent[r]
                continue
            mask, free = nodes.next_child(node, needs, needed_by)
            fewest, most = nodes.size(bits, mask & ~free), nodes.size(bits, mask)
            floor, hopeless, model[0] = parent[VALUES, FLOOR], -np.inf, mask
            ranked = False  # a model that one ranking holds has been offered to them all
            for c in range(len(values) if mask >= 0 else 0):
                penalty = nodes.least(penalties[c], fewest, most)
                if penalty < np.inf:
                    hopeless = max(hopeless, values[c, -1] + TIE - penalty)
                ranked |= free == 0 and contains(model, values[c], packed[c])
            if floor >= hopeless or ranked:
                continue

            centre, dropped = node[CENTRE], node[MASK] & ~mask
            use, origin = integers[centre, USE], floats[centre]
            if in_hand != centre:
                size = nodes.listed(bits, integers[centre, MASK], predictors, columns, owners)
                in_hand, count = centre, predictors * size + extra
                if use == BOUNDS:
                    newton.evaluate(family, x, size, origin[POINT], work)
            approximation, bound = nodes.drop(parent, child, owners, count, dropped, free), -np.inf
            for j in range(0 if dropped else count):
                child[OPTIMUM, j] = parent[OPTIMUM, j]
            if use == BOUNDS and (free != 0 or approximation > hopeless):
                bound = _certified(family, x, size, origin, child, hopeless, work)
            floor = max(floor, bound)
            if floor > hopeless:
                continue
            if scalars[SPENT] > max_work and values[0, 0] < np.inf:
                for c in range(len(values)):
                    reachable = floor + nodes.least(penalties[c], fewest, most)
                    if reachable <= values[c, -1] + TIE and reachable < unexplored[r, c]:
                        unexplored[r, c] = reachable
                continue
            fitting = free == 0 or bound < approximation - LOOSE or approximation > hopeless
            integers[depth + 1, CENTRE] = centre

        if fitting:
            kept = np.int64(0)
            for j in range(count):
                theta[kept] = child[OPTIMUM, j]
                kept += owners[j] & ~mask == 0
            size, in_hand = nodes.listed(bits, mask, predictors, columns, owners), -1
            wanted = -np.inf if free != 0 else hopeless
            ending, deviance = newton.fit(family, x, size, wanted, hopeless, work)
            model[0] = mask
            for c in range(len(values) if ending != BOUNDED else 0):
                insert(deviance + penalties[c, size], model, keys[r], values[c], packed[c])
            if depth < 0 or ending >= STALLED:
                endings[r] = ending
                for k in range(extra):
                    estimates[r, k] = nuisance[ESTIMATE, k]
            elif free == 0 or deviance > hopeless:
                continue
            in_hand, count, floor, regular = (
                depth + 1,
                kept,
                max(floor, deviance),
                ending < DIVERGED,
            )
            _make_centre(child, count, ending, vectors, matrices[0])
            child[VALUES, APPROXIMATION] = scalars[QUADRATIC] if regular else 0.0
            bounds = family.certified and scalars[INFLATION] < MAX_INFLATION
            use = (BOUNDS if bounds else STARTS) if regular else NOTHING
            integers[in_hand, CENTRE], integers[in_hand, USE] = in_hand, use

        depth += 1
        node = integers[depth]
        node[MASK], node[FREE], child[VALUES, FLOOR] = mask, free, floor
        nodes.branch(node, child, floats[depth + 1], owners, count, saved, costs)
        scalars[SPENT] += 3 * count * count
        if use == NOTHING:
            node[FIRST] = node[COUNT] - (free != 0)

    cursor[0], cursor[1], cursor[2], cursor[3], cursor[4] = r, depth, in_hand, size, count
    return done + scalars[SPENT]


@kernel
def _make_centre(node: Floats, count: int, ending: int, vectors: Floats, inverse: Floats) -> None:
    """Keep a fit's approximation.

    Without a finite estimate there is none, and a stand-in orders the groups by their estimates.
    Those of a separating model start its children well; diverged ones must shrink to nothing.
    """
    for j in range(count):
        node[POINT, j] = vectors[THETA, j]
        step = vectors[DELTA, j] if ending < DIVERGED else 0.0
        node[OPTIMUM, j] = (vectors[THETA, j] + step) * (1e-3 if ending == DIVERGED else 1.0)
        for k in range(count):
            node[j, k] = inverse[j, k] if ending < DIVERGED else 1.0 * (j == k)


@kernel
def _certified(
    family: Kernels,
    x: Floats,
    size: int,
    centre: Floats,
    node: Floats,
    hopeless: float,
    work: Workspace,
) -> float:
    """A lower bound on a node's deviance, from its centre's rows; −∞ if they give none.

    Every point between the centre's optimum and the node's meets the node's score equations. A
    share s of the way gains 2s − s² of the rise, so it goes no further than pruning needs.
    """
    _, nuisance, vectors, _, _, scalars = work
    step, count = vectors[DELTA], family.predictors * size + len(nuisance) - INFORMATION
    base = centre[VALUES, APPROXIMATION]
    rise, enough = (node[VALUES, APPROXIMATION] - base) * (1 - SLACK), 1.25 * (hopeless - base) + 1
    share = 1.0
    if 0 < enough < rise:
        share = enough / rise / (1 + math.sqrt(1 - enough / rise))
    for j in range(count):
        towards = share * (node[OPTIMUM, j] - centre[OPTIMUM, j])
        step[j] = centre[OPTIMUM, j] + towards - centre[POINT, j]
    excess, reach = newton.excess_of_step(family, x, size, work)
    margin = 1e4 * scalars[ROUNDING] + 1e-12 * abs(base)
    return base + share * (2 - share) * rise - excess - margin if reach < 1 else -np.inf
