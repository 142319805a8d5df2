"""One penalised fit, of any penalty in any family, by an active-set quasi-Newton method.

It minimises deviance / 2 + n·Σ penalty(|θⱼ|), starting from the fit at the λ before. A fit is
accepted when its optimality conditions hold: each member's score equals its penalty's slope, and
no other column's score exceeds the slope at zero. Under SCAD or MCP there may be several such fits,
and this finds one that lies downhill from the last.

Nothing is factorised along the way. `active.py` takes steps with an estimate M of the inverse
Hessian, which is exact in a linear model without a ridge, and otherwise learns from each step.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from selrate.families.rows import WEIGHT
from selrate.methods.penalised import inverse, loss
from selrate.methods.penalised.active import (
    Active,
    Objective,
    admit,
    follow_concavity,
    follow_weights,
    step,
    times,
)
from selrate.methods.penalised.loss import Fit, Likelihood, Problem
from selrate.methods.penalised.penalties import value_and_slope
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, kernel
from selrate.support.vectors import assign

TOLERANCE = 1e-5  # of the optimality conditions, in standard deviations of a column's score
EXACT = 1e-9  # where M is exact, so is a step, and this only allows for rounding
MAX_ITERATIONS = 400
_ROUNDING = 1e-12  # relative differences this small are not real
_RETREAT = 0.25  # what is kept of a step that went uphill
_USUAL_STEPS = 3  # a λ that takes more shows that M has gone stale
_STEPS_A_MEMBER = 0.3  # what working M out afresh costs
_UNDAMPED_STEPS = 10
_DAMPING = 0.3


class Progress(NamedTuple):
    """What one λ hands on to the next, beside its arrays."""

    size: int
    deviance: float
    """NaN if the fit was not found."""
    weight: float
    """The total of the rows' weights that M allows for."""
    wasted: float
    """The steps that a stale M has cost since it was last worked out; ∞ if it is void."""


class Work(NamedTuple):
    fit: Fit
    active: Active
    origin: Floats
    """θ before the last step."""
    earlier_gradient: Floats
    entering: Ints
    trend: Floats
    """What the earlier λs predict of the change in θ, and in the scores, at this one."""

    @classmethod
    def empty(cls, p: int, rows: int, most: int) -> Self:
        origin, gradient = np.zeros((2, p))
        entering = np.zeros(p, np.int64)
        trend = np.zeros((2, p))
        return cls(Fit.empty(p, rows), Active.empty(p, most), origin, gradient, entering, trend)


@kernel
def solve(
    likelihood: Likelihood, objective: Objective, floor: float, start: Progress, work: Work
) -> Progress:
    """Move θ to the optimum, or until the deviance falls below `floor`."""
    fit, active = work[:2]
    problem, penalty, _ = objective
    rescales = likelihood is not None and penalty.concavity > 0
    precision = EXACT if likelihood is None and penalty.alpha == 1 else TOLERANCE
    size, deviance, modelled_weight, wasted = start
    previous = math.inf
    straight = settled = False
    for iteration in range(MAX_ITERATIONS):
        # 1. Go back if the last step went uphill. The first may follow a trend that was false.
        value, gap = _assess(objective, deviance, size, work)
        if not value <= previous + _ROUNDING * (problem.n + abs(previous)):
            size = _retreat(work, _RETREAT if iteration > 1 else 0.0)
            deviance = loss.evaluate(likelihood, problem, fit, active.members[:size])
            wasted = math.inf
            continue
        damped = rescales and iteration >= _UNDAMPED_STEPS and not settled
        if rescales:
            _rescale(problem, active.members[:size], _DAMPING if damped else 1.0, work)
            value, gap = _assess(objective, deviance, size, work)
        previous = value

        # 2. Test the optimality conditions. At a new λ, the members take a step before others try.
        weight = loss.total_weight(problem, fit)
        tolerance = precision * math.sqrt(weight / problem.n)
        settled = gap <= tolerance
        count = _find_entering(objective, tolerance, work) if iteration or settled else 0
        if (settled and count == 0 and not damped) or deviance < floor:
            return Progress(size, deviance, modelled_weight, wasted)

        # 3. Bring M up to date: afresh, once its staleness has cost as much as that does.
        wasted += iteration >= _USUAL_STEPS
        if wasted > 1 + _STEPS_A_MEMBER * size:
            for a in range(size):
                admit(objective, fit, active, a, active.members[a])
            modelled_weight = weight
            wasted = 0.0
            straight = False
        elif iteration == 1 and weight != modelled_weight:
            follow_weights(active, size, weight / modelled_weight)
            modelled_weight = weight
        bent = penalty.concavity > 0 and follow_concavity(objective, fit, active, size)
        if straight and not (bent or settled):
            _learn(size, work)
        if count:
            size = _enter(objective, rescales, size, work.entering[:count], work)

        # 4. Step.
        assign(work.origin, fit.theta)
        assign(work.earlier_gradient, active.gradient)
        if likelihood is not None and iteration == 0 and _follow_trend(size, work):
            _assess(objective, deviance, size, work)
        size, straight = step(objective, fit, active, size)
        deviance = loss.evaluate(likelihood, problem, fit, active.members[:size])
    return Progress(size, math.nan, modelled_weight, wasted)


@inlined_kernel
def _assess(objective: Objective, deviance: float, size: int, work: Work) -> tuple[float, float]:
    """Fill in the members' gradients. Returns the objective, and the largest gradient over ‖x‖."""
    fit, active = work[:2]
    problem, penalty, lam = objective
    total = gap = 0.0
    for j in active.members[:size]:
        t = active.stiffness[j] * active.sign[j] * fit.theta[j]
        value, slope = value_and_slope(penalty, lam * problem.factors[j], t)
        total += value / active.stiffness[j]
        active.gradient[j] = fit.score[j] - problem.n * active.sign[j] * slope
        gap = max(gap, abs(active.gradient[j]) / fit.norm[j])
    return deviance / 2 + problem.n * total, gap


@inlined_kernel
def _rescale(problem: Problem, columns: Ints, share: float, work: Work) -> None:
    """ncvreg's adaptive rescaling: in a GLM, a coefficient is measured against its information.

    The penalty of θⱼ is penalty(v·|θⱼ|) / v, with v = x'Wx / n at the fit itself. Then γ means what
    it means in a linear model, where v is 1 (Breheny and Huang 2011). Since v and θ can chase each
    other round, v moves only this `share` of the way.
    """
    stiffness = work.active.stiffness
    for j in columns:
        v = loss.weighted_square(problem.x[j], work.fit.rows[WEIGHT]) / problem.n
        stiffness[j] += share * (v - stiffness[j])


@inlined_kernel
def _find_entering(objective: Objective, tolerance: float, work: Work) -> int:
    """List in `entering` the other columns whose scores are too large. Returns how many."""
    fit, active = work[:2]
    problem, penalty, lam = objective
    entering = work.entering
    at_zero = problem.n * penalty.alpha * lam
    suspects = 0
    for j in range(len(problem.factors)):
        # Each column is written down, and overwritten if it is cleared: that needs no branch.
        entering[suspects] = j
        suspects += (active.sign[j] == 0) & (not fit.ceiling[j] <= at_zero * problem.factors[j])
    loss.renew_scores(problem, fit, entering[:suspects])
    count = 0
    for j in entering[:suspects]:
        excess = abs(fit.score[j]) - at_zero * problem.factors[j]
        if excess > tolerance * fit.norm[j]:
            active.gradient[j] = math.copysign(excess, fit.score[j])
            entering[count] = j
            count += 1
    return count


@inlined_kernel
def _enter(objective: Objective, rescales: bool, size: int, columns: Ints, work: Work) -> int:
    """Make these columns members, as far as there is room. Returns the new size."""
    fit, active = work[:2]
    if rescales:
        _rescale(objective.problem, columns, 1.0, work)
    for j in columns:
        # A copy of a member would share its coefficient to no purpose. Its gradient gives it away.
        copied = False
        for member in active.members[:size]:
            difference = abs(active.gradient[member]) - abs(active.gradient[j])
            copied |= abs(difference) <= _ROUNDING * abs(fit.score[j])
        if not copied and size < len(active.matrix):
            active.sign[j] = math.copysign(1.0, fit.score[j])
            admit(objective, fit, active, size, j)
            size += 1
    follow_concavity(objective, fit, active, size)  # MCP bends from zero on
    return size


@inlined_kernel
def _follow_trend(size: int, work: Work) -> bool:
    """Move θ and the scores as the trend predicts, unless that would change a sign.

    The step from there then has only to allow for what the trend could not know, such as a column
    that has just entered, so that M's errors hardly matter.
    """
    fit, active = work[:2]
    of_theta = work.trend[0]
    for j in active.members[:size]:
        if (fit.theta[j] + of_theta[j]) * active.sign[j] <= 0:
            return False
    for j in active.members[:size]:
        fit.theta[j] += of_theta[j]
        fit.score[j] += work.trend[1, j]
    return True


@inlined_kernel
def _learn(size: int, work: Work) -> None:
    """Correct M by what the last step did to the gradient."""
    fit, active, origin, earlier_gradient = work[:4]
    moved = fit.packed[:size]
    change = active.spare[:size]
    for a in range(size):
        j = active.members[a]
        moved[a] = fit.theta[j] - origin[j]
        change[a] = earlier_gradient[j] - active.gradient[j]
    image = active.direction[:size]
    times(active, change, image)
    inverse.learn(active.matrix, moved, change, image)


@inlined_kernel
def _retreat(work: Work, kept: float) -> int:
    """Keep only this share of the last step. That brings back any member that left."""
    fit, active, origin = work[:3]
    size = 0
    for j in range(len(origin)):
        fit.theta[j] = origin[j] + kept * (fit.theta[j] - origin[j])
        active.sign[j] = np.sign(fit.theta[j])
        if fit.theta[j] != 0:
            active.members[size] = j
            size += 1
    return size
