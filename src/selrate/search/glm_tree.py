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

from selrate.generate.variates import U64
from selrate.model.families.rows import ESTIMATE, INFORMATION, PREDICTOR, STEP
from selrate.search import glm_nodes as nodes
from selrate.search import newton
from selrate.search.family_kernels import Kernels
from selrate.search.glm_nodes import (
    APPROXIMATION,
    BOUNDS,
    CENTRE,
    COUNT,
    FLOOR,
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
from selrate.search.ranking import TIE, contains, insert
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, kernel

LOOSE = 1.0  # a node whose bound is this far below its approximation is fitted
PAUSE = 2e8  # the work after which the kernel returns, to show progress and heed Ctrl-C
# Depths above the root's children. The incumbent is fitted first, and starts the root's fit.
AT_ROOT, AT_INCUMBENT, UNLOADED = -1, -2, -3


class Results(NamedTuple):
    """With an entry a replicate. The first three are a `Ranking`'s."""

    values: Floats
    packed: Keys
    unexplored: Floats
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
    """Search on from the cursor, a replicate and a depth, for a while. Returns the work done."""
    rows, nuisance, vectors, matrices, columns, scalars = work
    bits, penalties, predictors, owners = (
        space.bits,
        space.penalties,
        family.predictors,
        stack.owners,
    )
    theta, extra, model = vectors[THETA], len(nuisance) - INFORMATION, stack.model
    r, depth, done = cursor[0], cursor[1], -scalars[SPENT]
    in_hand, size, count = -1, 0, 0  # the centre that the workspace holds: its columns, parameters

    while r < len(keys) and done + scalars[SPENT] < PAUSE:
        x, values, packed = batch.x[r % len(batch.x)], results.values[r], results.packed[r]
        child, floor, hopeless, use = stack.floats[max(depth + 1, 0)], -np.inf, np.inf, STARTS
        if depth == UNLOADED:
            newton.load(family, batch, r, work)
            start = batch.start[r % len(batch.start)]
            for j in range(len(start) + extra):
                child[OPTIMUM, j] = start[j] if j < len(start) else 0.0
            depth = AT_ROOT if space.incumbent == space.full else AT_INCUMBENT
        if depth < 0:
            mask, free = (space.full, space.full) if depth == AT_ROOT else (space.incumbent, 0)
            count = predictors * nodes.listed(bits, space.full, predictors, columns, owners) + extra
        else:
            node, parent = stack.integers[depth], stack.floats[depth]
            if node[VISITED] > node[COUNT] or results.endings[r] >= STALLED:
                depth -= 1
                if depth < 0:
                    r, depth, done, scalars[SPENT] = r + 1, UNLOADED, done + scalars[SPENT], 0.0
                continue
            mask, free = nodes.next_child(node, space.needs, space.needed_by)
            fewest, most = nodes.size(bits, mask & ~free), nodes.size(bits, mask)
            floor, hopeless, model[0] = parent[VALUES, FLOOR], -np.inf, U64(mask)
            ranked = False  # a model that one ranking holds has been offered to them all
            for c in range(len(values) if mask >= 0 else 0):
                penalty = nodes.least(penalties[c], fewest, most)
                if penalty < np.inf:
                    hopeless = max(hopeless, values[c, -1] + TIE - penalty)
                ranked |= free == 0 and contains(model, values[c], packed[c])
            if floor >= hopeless or ranked:
                continue

            centre, dropped = node[CENTRE], node[MASK] & ~mask
            use, origin = stack.integers[centre, USE], stack.floats[centre]
            if in_hand != centre:
                size = nodes.listed(bits, stack.integers[centre, MASK], predictors, columns, owners)
                in_hand, count = centre, predictors * size + extra
                if use == BOUNDS:
                    point = origin[POINT]
                    family.predict(x, columns, size, predictors, point, rows, nuisance, PREDICTOR)
                    family.evaluate(rows, nuisance, predictors, False)
                    scalars[SPENT] += rows.shape[1] * (count / 3 + 6 * predictors)
            approximation, bound = nodes.drop(parent, child, owners, count, dropped, 0), -np.inf
            if use == BOUNDS and (free != 0 or approximation > hopeless):
                bound = _certified(family, x, size, origin, child, hopeless, work)
            floor = max(floor, bound)
            if floor > hopeless:
                continue
            if scalars[SPENT] > space.max_work and values[0, 0] < np.inf:
                for c in range(len(values)):
                    reachable = floor + nodes.least(penalties[c], fewest, most)
                    if reachable <= values[c, -1] + TIE:
                        results.unexplored[r, c] = min(results.unexplored[r, c], reachable)
                continue
            if free != 0 and approximation - LOOSE < bound and approximation <= hopeless:
                nodes.drop(parent, child, owners, count, dropped, free)
                depth, child[VALUES, FLOOR] = depth + 1, floor
                stack.integers[depth, CENTRE] = centre
                nodes.branch(stack, depth, mask, free, count, space, matrices[1])
                scalars[SPENT] += count * count
                continue

        # Fit the model, starting from the approximation's optimum.
        kept = 0
        for j in range(count):
            theta[kept] = 0.0 if use == NOTHING else child[OPTIMUM, j]
            kept += owners[j] & ~mask == 0
        size, in_hand = nodes.listed(bits, mask, predictors, columns, owners), -1
        wanted = -np.inf if free != 0 else hopeless
        ending, deviance = newton.fit(family, x, size, wanted, hopeless, work)
        model[0] = U64(mask)
        for c in range(len(values) if ending != BOUNDED else 0):
            insert(deviance + penalties[c, size], model, keys[r], values[c], packed[c])
        # A submodel can lack a finite estimate only if the full model does.
        if depth < 0 or ending >= STALLED:
            results.endings[r] = max(results.endings[r], ending)

        if depth == AT_INCUMBENT:
            nodes.listed(bits, space.full, predictors, columns, owners)
            depth, kept = AT_ROOT, 0
            for j in range(count if ending <= DIVERGED else 0):
                held = owners[j] & ~mask == 0
                child[OPTIMUM, j] = theta[kept] + vectors[DELTA, kept] if held else 0.0
                kept += held
        elif depth == AT_ROOT or (free != 0 and deviance <= hopeless):
            for k in range(extra if depth == AT_ROOT else 0):
                results.nuisance[r, k] = nuisance[ESTIMATE, k]
            in_hand = depth = depth + 1
            count, regular = kept, ending < DIVERGED
            for j in range(count):
                child[POINT, j] = theta[j]
                child[OPTIMUM, j] = theta[j] + (vectors[DELTA, j] if regular else 0.0)
                for k in range(count):
                    child[j, k] = matrices[0, j, k] if regular else 1.0 * (j == k)
            child[VALUES, FLOOR] = max(floor, deviance)
            child[VALUES, APPROXIMATION] = scalars[QUADRATIC]
            bounds = family.certified and scalars[INFLATION] < MAX_INFLATION
            stack.integers[depth, USE] = (BOUNDS if bounds else STARTS) if regular else NOTHING
            stack.integers[depth, CENTRE] = depth
            nodes.branch(stack, depth, mask, free, count, space, matrices[1])

    cursor[0], cursor[1] = r, depth
    return done + scalars[SPENT]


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
    rows, nuisance, vectors, _, columns, scalars = work
    step, count = vectors[DELTA], family.predictors * size + len(nuisance) - INFORMATION
    base = centre[VALUES, APPROXIMATION]
    rise, enough = (node[VALUES, APPROXIMATION] - base) * (1 - SLACK), 1.25 * (hopeless - base) + 1
    share = 1.0
    if 0 < enough < rise:
        share = enough / rise / (1 + math.sqrt(1 - enough / rise))
    for j in range(count):
        towards = share * (node[OPTIMUM, j] - centre[OPTIMUM, j])
        step[j] = centre[OPTIMUM, j] + towards - centre[POINT, j]
    family.predict(x, columns, size, family.predictors, step, rows, nuisance, STEP)
    excess, reach = family.excess(rows, nuisance, family.predictors)
    scalars[SPENT] += rows.shape[1] * (count / 3 + 2 * family.predictors) + 300
    margin = 1e4 * scalars[ROUNDING] + 1e-12 * abs(base)
    return base + share * (2 - share) * rise - excess - margin if reach < 1 else -np.inf
