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

from typing import NamedTuple

import numpy as np

from selrate.families.rows import ESTIMATE, INFORMATION
from selrate.search.glm import newton, nodes
from selrate.search.glm.bounds import Limits, certified, limit_coefficients, subtree_bound
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import (
    BOUNDED,
    DIVERGED,
    INFLATION,
    MAX_INFLATION,
    QUADRATIC,
    REACH,
    SPENT,
    STALLED,
    ZERO,
    Batch,
    Workspace,
)
from selrate.search.glm.newton_step import DELTA, THETA
from selrate.search.glm.nodes import (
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
from selrate.search.ranking import contains, insert
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.jit import entry, kernel

LOOSE = 2.0  # a node is fitted if its bound is this far below its approximation,
STRAINED = 0.75  # or if its subtree's bounds are expected to have this reach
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
    limits: Limits | None,
) -> float:
    """Search on for a while from the cursor, which is START at first. Returns the work done.

    If `limits` is None, numba does not compile the lines under a test of that alone.
    """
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
            rise, overall = approximation - origin[VALUES, APPROXIMATION], -np.inf
            stopping = scalars[SPENT] > max_work and values[0, 0] < np.inf
            if limits is not None:  # noqa: SIM102
                if use == BOUNDS and free != 0 and approximation <= hopeless < np.inf:
                    sizes, aims = penalties[0, fewest : most + 1], (hopeless, stopping)
                    overall = subtree_bound(
                        family, x, size, depth, free, sizes, aims, stack, limits, work
                    )
            if use == BOUNDS and (free != 0 or approximation > hopeless) and overall <= hopeless:
                aim = -np.inf if stopping else hopeless
                bound = certified(family, x, size, origin, child[OPTIMUM], (rise, rise), aim, work)
            floor = max(floor, bound)
            if max(floor, overall) > hopeless:
                continue
            if stopping:
                for c in range(len(values)):
                    reachable = max(floor, overall) + nodes.least(penalties[c], fewest, most)
                    if reachable <= values[c, -1] + TIE and reachable < unexplored[r, c]:
                        unexplored[r, c] = reachable
                continue
            fitting = free == 0 or use != BOUNDS or approximation > hopeless
            if most - fewest > 2 and not fitting:
                # The reach grows as the root of the rise, and must stay below 1 in the subtree.
                reach, room = scalars[REACH], hopeless - approximation + rise
                strained = reach > 0.5 and reach * reach * room > STRAINED**2 * rise
                fitting = strained or bound < approximation - LOOSE
            integers[depth + 1, CENTRE] = centre

        if fitting:
            kept = ZERO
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
            in_hand, count, floor = depth + 1, kept, max(floor, deviance)
            bounds = family.certified and ending < DIVERGED and scalars[INFLATION] < MAX_INFLATION
            use = NOTHING if ending > DIVERGED else BOUNDS if bounds else STARTS
            _make_centre(child, count, ending, vectors, matrices[0])
            child[VALUES, APPROXIMATION] = 0.0 if use == NOTHING else scalars[QUADRATIC]
            integers[in_hand, CENTRE], integers[in_hand, USE] = in_hand, use

        depth += 1
        node = integers[depth]
        node[MASK], node[FREE], child[VALUES, FLOOR] = mask, free, floor
        nodes.branch(node, child, floats[depth + 1], owners, count, saved, costs)
        scalars[SPENT] += 3 * count * count
        if limits is not None:  # noqa: SIM102
            if depth == 0 and use == BOUNDS:
                limit_coefficients(family, x, child, limits, work)
        if use == NOTHING:
            node[FIRST] = node[COUNT] - (free != 0)

    cursor[0], cursor[1], cursor[2], cursor[3], cursor[4] = r, depth, in_hand, size, count
    return done + scalars[SPENT]


@kernel
def _make_centre(node: Floats, count: int, ending: int, vectors: Floats, inverse: Floats) -> None:
    """Keep a fit's approximation; under complete separation, a stand-in that only drops terms."""
    for j in range(count):
        node[POINT, j] = vectors[THETA, j]
        node[OPTIMUM, j] = vectors[THETA, j] + (vectors[DELTA, j] if ending < DIVERGED else 0.0)
        for k in range(count):
            node[j, k] = inverse[j, k] if ending <= DIVERGED else 1.0 * (j == k)
