"""Certified lower bounds for the nodes of `tree.py`, each from one pass over the rows.

Let a node's approximation have least value Q at b, and inverse information V. For any vector t,
the dual point of `families/rows.py` at b − V·t shows that, for all of its coefficients θ,

    D(θ) ≥ Q + 2t'b − t'Vt − excess − 2t'θ.

With t = 0 that bounds the node's deviance. At the root, with one entry in t, it limits that
coefficient in any model whose deviance is small enough to matter. Given those limits, t can be
spread over all the free coefficients, as long as no 2t_jθ_j can exceed the penalty that a model
pays for keeping θ_j. That bounds deviance plus penalty over the node's whole subtree.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.families.rows import INFORMATION
from selrate.search.glm import newton
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import REACH, ROUNDING, SLACK, SPENT, Workspace
from selrate.search.glm.newton_step import DELTA
from selrate.search.glm.nodes import (
    APPROXIMATION,
    BOUNDS,
    CENTRE,
    OPTIMUM,
    POINT,
    USE,
    VALUES,
    Stack,
)
from selrate.support.arrays import Floats
from selrate.support.jit import kernel


class Limits(NamedTuple):
    """For the bounds on subtrees, which only wide searches use."""

    lines: Floats
    """(θ, −θ) × the full model's coefficients × (a, b). A model whose deviance is at most h above
    the root's approximation has ±θ ≤ a + b·h."""
    spare: Floats
    """Room for t, its highest and lowest values, and b − V·t."""


def empty_limits(parameters: int) -> Limits:
    return Limits(np.empty((2, parameters, 2)), np.empty((4, parameters)))


@kernel
def certified(
    family: Kernels,
    x: Floats,
    size: int,
    centre: Floats,
    target: Floats,
    gains: tuple[float, float],
    hopeless: float,
    work: Workspace,
) -> float:
    """The bound from a dual point on the way from a centre's optimum to `target`; −∞ if none.

    With `gains` (a, b), a share s of the way gains 2sa − s²b. It goes no further than it needs to
    pass `hopeless`. If that is −∞, any bound is welcome, and it goes as far as the reach allows.
    """
    _, nuisance, vectors, _, _, scalars = work
    step, count = vectors[DELTA], family.predictors * size + len(nuisance) - INFORMATION
    base, share, (linear, square) = centre[VALUES, APPROXIMATION], 1.0, gains
    enough = 1.25 * (hopeless - base) + 1
    if 0 < enough < 2 * linear - square:
        share = enough / (linear + math.sqrt(linear * linear - enough * square))
    for _ in range(3 if hopeless == -np.inf else 1):
        for j in range(count):
            optimum = centre[OPTIMUM, j]
            step[j] = optimum + share * (target[j] - optimum) - centre[POINT, j]
        excess, scalars[REACH] = newton.excess_of_step(family, x, size, work)
        if scalars[REACH] < 1:
            gain = share * (2 * linear - share * square) * (1 - SLACK)
            return base + gain - excess - 1e4 * scalars[ROUNDING] - 1e-12 * abs(base)
        share *= 0.8 / scalars[REACH]
    return -np.inf


@kernel
def limit_coefficients(
    family: Kernels, x: Floats, root: Floats, limits: Limits, work: Workspace
) -> None:
    """Fill `limits.lines`, while the workspace holds the root."""
    target, size = limits.spare[-1], len(x)
    errors = longest = math.sqrt(size)  # the length of a step, in standard errors
    for j in range(family.predictors * size):
        for side in range(2):
            sign, line = 1.0 - 2 * side, limits.lines[side, j]
            for _ in range(4):
                t = errors / math.sqrt(root[j, j])
                for k in range(len(target)):
                    target[k] = root[OPTIMUM, k] + sign * t * root[j, k]
                gains = 0.0, errors * errors * (1 + 2 * SLACK)
                bound = certified(family, x, size, root, target, gains, np.inf, work)
                line[0] = sign * root[OPTIMUM, j] + (root[VALUES, APPROXIMATION] - bound) / (2 * t)
                line[1] = 1 / (2 * t)
                errors = max(min(0.8 * errors / work.scalars[REACH], longest), 0.1)
                if bound > -np.inf:
                    break


@kernel
def subtree_bound(
    family: Kernels,
    x: Floats,
    size: int,
    depth: int,
    free: int,
    penalty: Floats,
    aims: tuple[float, bool],
    stack: Stack,
    limits: Limits,
    work: Workspace,
) -> float:
    """For the latest child of the node at `depth`: no model of its subtree that may earn a place
    has a deviance + penalty below this bound + penalty[0]. `penalty` covers the subtree's sizes.

    It returns −∞ at once if it foresees no pruning, unless the search is `stopping`.
    """
    hopeless, stopping = aims
    node, centre = stack.floats[depth + 1], stack.floats[stack.integers[depth, CENTRE]]
    price = np.inf  # the least that a further column adds
    for s in range(len(penalty) - 1):
        if penalty[s + 1] < np.inf:
            price = min(price, penalty[s + 1] - penalty[s])
    if stack.integers[0, USE] != BOUNDS or not 0 < price < np.inf:
        return -np.inf
    t, highest, lowest, target = limits.spare[0], limits.spare[1], limits.spare[2], limits.spare[3]
    count = family.predictors * size + len(work.nuisance) - INFORMATION
    room = hopeless - price - stack.floats[0, VALUES, APPROXIMATION]
    for j in range(count):
        t[j], target[j] = 0.0, node[OPTIMUM, j]
        for side in range(2 if stack.owners[j] & free else 0):
            line = limits.lines[side, j // size * len(x) + work.columns[j % size]]
            limit = max(line[0] + room * line[1], 1e-100)
            limits.spare[1 + side, j] = (0.5 - side) * price / family.predictors / limit
    for _ in range(2):  # coordinate ascent
        for j in range(count):
            if stack.owners[j] & free:
                change = min(max(t[j] + target[j] / node[j, j], lowest[j]), highest[j]) - t[j]
                t[j] += change
                for k in range(count):
                    target[k] -= change * node[j, k]
    linear = square = node[VALUES, APPROXIMATION] - centre[VALUES, APPROXIMATION]
    for j in range(count):
        linear += t[j] * node[OPTIMUM, j]
        square += t[j] * (node[OPTIMUM, j] - target[j])
    work.scalars[SPENT] += count * count
    if centre[VALUES, APPROXIMATION] + 2 * linear - square <= hopeless and not stopping:
        return -np.inf
    aim = -np.inf if stopping else hopeless
    return certified(family, x, size, centre, target, (linear, square), aim, work)
