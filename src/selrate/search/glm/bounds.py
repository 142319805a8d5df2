"""Certified lower bounds for the nodes of `tree.py`, each from one pass over the rows.

Let a node's approximation have least value Q at b, and inverse information V. For any vector t,
the dual point of `families/rows.py` at b − V·t shows that, for all of its coefficients θ,

    D(θ) ≥ Q + 2t'b − t'Vt − excess − 2t'θ.

With t = 0 that bounds the node's deviance. At the root, with one entry in t, it limits that
coefficient in any model whose deviance is small enough to matter. Given those limits, t can be
spread over all the free coefficients, as long as no 2t_jθ_j can exceed the penalty that a model
pays for keeping θ_j. That bounds deviance plus penalty over the node's whole subtree.

The choice of t affects only how tight a bound is, never whether it holds. Throughout, the
workspace must hold the derivatives at the centre's POINT.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.search.glm import newton
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import SLACK, Workspace
from selrate.search.glm.newton_step import DELTA
from selrate.search.glm.nodes import BOUNDS, OPTIMUM, POINT, Cursor, Node, Space, Stack
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel, step
from selrate.support.vectors import add_multiple, assign

# To allow for the excess, a bound aims past its mark: by a factor on the rise, plus a deviance.
OVERSHOOT_FACTOR = 1.25
OVERSHOOT = 1.0
SAFE_REACH = 0.8  # a step whose reach was too long is cut to this
ATTEMPTS = 3  # at a step, if any bound is welcome
LIMIT_ATTEMPTS = 4
SHORTEST_STEP = 0.1  # standard errors
ASCENTS = 2  # sweeps of coordinate ascent in t
TINY = 1e-100
# A bound gives up this many times a fit's precision, and this share of its own size, to rounding.
PRECISIONS = 1e4
ROUNDING = 1e-12


class Limits(NamedTuple):
    """For the bounds on subtrees, which only wide searches use.

    A model whose deviance is at most h above the root's Q has ±θ_j ≤ intercept + slope·h.
    """

    intercepts: Floats
    slopes: Floats
    """(θ, −θ) × the full model's coefficients."""
    extremes: Floats
    """Room for the highest and the lowest value that each t_j may take."""
    t: Floats
    target: Floats
    """b − V·t."""


def empty_limits(parameters: int) -> Limits:
    intercepts, slopes, extremes = np.empty((3, 2, parameters))
    return Limits(intercepts, slopes, extremes, np.empty(parameters), np.empty(parameters))


@step
def node_bound(
    family: Kernels,
    x: Floats,
    child: Node,
    stack: Stack,
    cursor: Cursor,
    work: Workspace,
) -> float:
    """A bound on the deviance of the top node's child.

    It is −∞ if there is none, or if the child is a single model that looks worth fitting.
    """
    if child.use == BOUNDS and (child.free != 0 or child.approximation > child.hopeless):
        target = stack.tables[cursor.depth + 1, OPTIMUM]
        centre = stack.tables[child.centre]
        rise = child.approximation - child.baseline
        return _certified(family, x, child, centre, target, rise, rise, cursor, work)
    return -np.inf


@kernel
def _certified(
    family: Kernels,
    x: Floats,
    node: Node,
    centre: Floats,
    target: Floats,
    linear: float,
    square: float,
    cursor: Cursor,
    work: Workspace,
) -> float:
    """The bound from a dual point between the optimum of a node's centre and `target`; −∞ if none.

    A share s of the way gains 2s·linear − s²·square on the centre's Q. The excess grows faster, so
    it goes no further than it needs to prove the node hopeless. If the search is stopping, any
    bound is welcome, and it goes as far as the reach allows.
    """
    scalars = work.scalars
    baseline = node.baseline
    share = 1.0
    enough = OVERSHOOT_FACTOR * (node.hopeless - baseline) + OVERSHOOT
    if not cursor.stopping and 0 < enough < 2 * linear - square:
        share = enough / (linear + math.sqrt(linear * linear - enough * square))  # the smaller root
    for _ in range(ATTEMPTS if cursor.stopping else 1):
        for j in range(cursor.parameters):
            optimum = centre[OPTIMUM, j]
            work.vectors[DELTA, j] = optimum + share * (target[j] - optimum) - centre[POINT, j]
        excess, scalars.reach = newton.excess_of_step(family, x, cursor.columns, work)
        if scalars.reach < 1:
            gain = share * (2 * linear - share * square) * (1 - SLACK)
            bound = baseline + gain - excess
            return bound - PRECISIONS * scalars.precision - ROUNDING * abs(baseline)
        share *= SAFE_REACH / scalars.reach
    return -np.inf


@kernel
def limit_coefficients(
    family: Kernels, x: Floats, stack: Stack, cursor: Cursor, limits: Limits, work: Workspace
) -> None:
    """If the top node is the root, and it gives bounds, set the limits on its coefficients.

    With t = ∓τ in place j alone, D(θ) ≥ bound ± 2τ(θ_j − b_j), which is solved for ±θ_j.
    """
    node = stack.nodes[0]
    if cursor.depth > 0 or node.use != BOUNDS:
        return
    root = stack.tables[0]
    target = limits.target
    errors = longest = math.sqrt(len(x))  # the length of a step, in standard errors
    for j in range(family.predictors * len(x)):
        for side in range(2):
            sign = 1.0 - 2 * side
            for _ in range(LIMIT_ATTEMPTS):
                tau = errors / math.sqrt(root[j, j])
                assign(target, root[OPTIMUM])
                add_multiple(target, sign * tau, root[j])
                square = errors * errors * (1 + 2 * SLACK)
                bound = _certified(family, x, node, root, target, 0.0, square, cursor, work)
                shortfall = node.approximation - bound
                limits.intercepts[side, j] = sign * root[OPTIMUM, j] + shortfall / (2 * tau)
                limits.slopes[side, j] = 1 / (2 * tau)
                # The next step, for this coefficient or the next, learns from this one's reach.
                safe = SAFE_REACH * errors / work.scalars.reach
                errors = max(min(safe, longest), SHORTEST_STEP)
                if bound > -np.inf:
                    break


@kernel
def subtree_bound(
    family: Kernels,
    x: Floats,
    child: Node,
    space: Space,
    stack: Stack,
    cursor: Cursor,
    limits: Limits,
    work: Workspace,
) -> float:
    """A bound for the whole subtree of the top node's child; −∞ if there is none.

    No model there that may earn a place has a deviance + penalty below this bound + the penalty of
    the subtree's smallest size.
    """
    table = stack.tables[cursor.depth + 1]
    penalty = space.penalties[space.criteria[0]]
    price = np.inf  # the least that a further column adds to the penalty
    for size in range(child.fewest, child.most):
        if penalty[size + 1] < np.inf:
            price = min(price, penalty[size + 1] - penalty[size])
    usable = child.use == stack.nodes[0].use == BOUNDS and 0 < price < np.inf
    if not (usable and child.approximation <= child.hopeless < np.inf):
        return -np.inf

    # 1. A model that keeps a free column and earns a place has a deviance within `room` of the
    # root's Q. That limits its θ_j, and so the t_j for which the column's price covers 2t_jθ_j.
    room = child.hopeless - price - stack.nodes[0].approximation
    for j in range(cursor.parameters):
        limits.t[j] = 0.0
        limits.target[j] = table[OPTIMUM, j]
        if stack.owners[j] & child.free:
            in_full = j // cursor.columns * len(x) + work.columns[j % cursor.columns]
            for side in range(2):
                limit = limits.intercepts[side, in_full] + room * limits.slopes[side, in_full]
                signed_half = 0.5 - side
                limits.extremes[side, j] = (
                    signed_half * price / family.predictors / max(limit, TINY)
                )

    # 2. Within those extremes, choose t to raise 2t'b − t'Vt.
    _ascend(table, stack.owners[: cursor.parameters], child.free, limits)
    linear = square = child.approximation - child.baseline
    for j in range(cursor.parameters):
        linear += limits.t[j] * table[OPTIMUM, j]
        square += limits.t[j] * (table[OPTIMUM, j] - limits.target[j])
    work.scalars.spent += cursor.parameters * cursor.parameters

    # 3. Certify it, if it promises to prune or the search is stopping.
    if cursor.stopping or child.baseline + 2 * linear - square > child.hopeless:
        centre = stack.tables[child.centre]
        return _certified(family, x, child, centre, limits.target, linear, square, cursor, work)
    return -np.inf


@step
def _ascend(table: Floats, owners: Ints, free: int, limits: Limits) -> None:
    """Coordinate ascent in the free groups' t, keeping `target` at b − V·t."""
    _, _, extremes, t, target = limits
    for _sweep in range(ASCENTS):
        for j in range(len(owners)):
            if owners[j] & free:
                best = t[j] + target[j] / table[j, j]
                change = min(max(best, extremes[1, j]), extremes[0, j]) - t[j]
                t[j] += change
                add_multiple(target[: len(owners)], -change, table[j])
