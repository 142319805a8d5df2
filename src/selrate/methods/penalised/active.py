"""The members of a penalised fit, and a step among them.

While the members keep their signs the objective is smooth in their coefficients, and the step is
M·gradient, with the M of `inverse.py`. The *gradient* here points downhill: it is the score less
the penalty's slope. M allows for the loss, the ridge, and as much of the penalty's concavity as
leaves it positive definite.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from selrate.methods.penalised import inverse, loss
from selrate.methods.penalised.loss import Fit, Problem
from selrate.methods.penalised.penalties import Penalty, concavity_at
from selrate.search.glm.design_sums import combine
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, kernel
from selrate.support.vectors import multiply

_ALIASED = 1e-9  # the least share of its curvature that a column is taken to add to the members'
_LEAST_CONVEXITY = 0.1  # the share of that which their concavity is allowed to leave
_WORTH_CORRECTING = 0.02  # a change in concavity that alters M by less is left to BFGS
_NOBODY = -1


class Objective(NamedTuple):
    """deviance / 2 + n·Σ penalty(|θⱼ|), at one λ."""

    problem: Problem
    penalty: Penalty
    lam: float


class Active(NamedTuple):
    members: Ints
    """Its first `size` entries, in the order of M's rows. The size is passed beside it."""
    matrix: Floats
    places: Ints
    """0, 1, 2, …"""
    direction: Floats
    spare: Floats
    """This and the last have an entry a member, and the rest an entry a column."""
    sign: Floats
    """±1 for a member, and otherwise 0."""
    gradient: Floats
    softened: Floats
    """The concavity that M allows for."""
    stiffness: Floats
    """What a coefficient is multiplied by before it is penalised: see `solver._rescale`."""

    @classmethod
    def empty(cls, p: int, most: int) -> Self:
        """Room for up to `most` members."""
        # Unsigned, since numba tests every signed index in case it counts from the end.
        places = np.arange(p, dtype=np.uint32)
        return cls(places.copy(), np.empty((most, most)), places, *np.zeros((6, p)))


@inlined_kernel
def times(active: Active, vector: Floats, out: Floats) -> None:
    """out = M·vector."""
    combine(active.matrix, active.places, len(out), vector, out)


@kernel
def admit(objective: Objective, fit: Fit, active: Active, size: int, j: int) -> None:
    """Make column j the next member after the first `size`."""
    problem, penalty, lam = objective
    active.members[size] = j
    members = active.members[: size + 1]
    # Along v, column j moves by 1 and the others so as to keep their gradients as they are.
    v = active.direction[: size + 1]
    loss.hessian_column(problem, fit, members, j, active.spare)
    times(active, active.spare, v[:size])
    multiply(v, -1.0)
    v[size] = 1.0

    convex = loss.curvature_along(problem, fit, members, v)
    concave = active.softened[j] = 0.0
    ridge = problem.n * (1 - penalty.alpha) * lam
    for a in range(size + 1):
        convex += ridge * problem.factors[members[a]] * v[a] ** 2
        concave += active.softened[members[a]] * v[a] ** 2
    # An aliased column takes a long step along v, which ends when it has replaced a member.
    convex = max(convex, _ALIASED * active.spare[size])
    allowed = min(concave, (1 - _LEAST_CONVEXITY) * convex)
    active.softened[j] = allowed - concave
    inverse.append(active.matrix, v, convex - allowed)


@kernel
def follow_weights(active: Active, size: int, ratio: float) -> None:
    """Correct M as if every row's weight had been multiplied by `ratio`."""
    for a in range(size):
        active.softened[active.members[a]] *= ratio
        multiply(active.matrix[a, :size], 1 / ratio)


@inlined_kernel
def follow_concavity(objective: Objective, fit: Fit, active: Active, size: int) -> bool:
    """Correct M for members that are on another piece of the penalty. Returns whether any are.

    Once one has been refused some of its concavity, the objective is not convex here. Each further
    one would take M ten times nearer to singular, so those wait until the step has been taken.
    """
    problem, penalty, lam = objective
    corrected = refused = False
    for a in range(size):
        j = active.members[a]
        t = active.stiffness[j] * abs(fit.theta[j])
        concavity = concavity_at(penalty, lam * problem.factors[j], t)
        lacking = problem.n * active.stiffness[j] * concavity - active.softened[j]
        waits = refused and lacking > 0
        if abs(lacking) * active.matrix[a, a] > _WORTH_CORRECTING and not waits:
            granted = inverse.soften(active.matrix, a, lacking, active.spare[:size])
            active.softened[j] += granted
            refused |= granted < lacking
            corrected = True
    return corrected


@inlined_kernel
def advance(objective: Objective, fit: Fit, active: Active, size: int) -> tuple[int, bool]:
    """Move θ to the minimum of the quadratic model that M and the gradient define.

    On the way, a member whose coefficient reaches zero leaves, and one that reaches the end of the
    penalty's concave piece loses its concavity. The rest of the step is then aimed anew. Returns
    the new size, and whether the step was straight.
    """
    members = active.members
    remaining = 1.0  # the share of the gradient that has not been used up
    while True:
        delta = active.direction[:size]
        for a in range(size):
            active.spare[a] = remaining * active.gradient[members[a]]
        times(active, active.spare, delta)
        length, first, leaves = _first_obstacle(objective, fit, active, delta)
        for a in range(size):
            fit.theta[members[a]] += length * delta[a]
        if first == _NOBODY:
            return size, remaining == 1
        remaining *= 1 - length
        j = members[first]
        if leaves:
            inverse.remove(active.matrix, first, active.spare[:size])
            size -= 1
            members[first] = members[size]
            fit.theta[j] = active.sign[j] = 0.0
        else:
            inverse.soften(active.matrix, first, -active.softened[j], active.spare[:size])
            active.softened[j] = 0.0


@inlined_kernel
def _first_obstacle(
    objective: Objective, fit: Fit, active: Active, delta: Floats
) -> tuple[float, int, bool]:
    """What share of the step can be taken, the member that stops it, and whether that leaves."""
    problem, penalty, lam = objective
    length = 1.0
    first = _NOBODY
    leaves = False
    for a in range(len(delta)):
        j = active.members[a]
        own = lam * problem.factors[j]
        if penalty.alpha * own == 0:
            continue  # its penalty has no corner at zero
        # The size of the coefficient may go from `low` to `high`.
        low = 0.0
        high = math.inf
        if active.softened[j] > 0:
            low = penalty.bend * own / active.stiffness[j]
            high = penalty.flat * own / active.stiffness[j]
        now = active.sign[j] * fit.theta[j]
        growth = active.sign[j] * delta[a]
        end = now + length * growth
        if (end < low and growth < 0) or (end > high and growth > 0):
            edge = low if growth < 0 else high
            length = max((edge - now) / growth, 0.0)
            first = a
            leaves = edge == 0
    return length, first, leaves
