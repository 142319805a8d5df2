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

from selrate.families.rows import RESIDUAL, WEIGHT
from selrate.methods.penalised import inverse, loss
from selrate.methods.penalised.active import (
    Active,
    Objective,
    admit,
    advance,
    follow_concavity,
    follow_weights,
    times,
)
from selrate.methods.penalised.loss import Fit, Likelihood, Problem
from selrate.methods.penalised.penalties import threshold, value_and_slope
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, kernel, step
from selrate.support.vectors import assign, dot

TOLERANCE = 1e-5  # of the optimality conditions, in standard deviations of a column's score
EXACT = 1e-9  # where M is exact, so is a step, and this only allows for rounding
MAX_ITERATIONS = 2000
DEGREE = 3  # of the polynomial through the last fits that predicts the next
_ROUNDING = 1e-12  # relative differences this small are not real
_RETREAT = 0.25  # what is kept of a step that went uphill
_USUAL_STEPS = 3  # a λ that takes more shows that M has gone stale
_STEPS_A_MEMBER = 0.3  # what working M out afresh costs
_PATIENCE = 20  # the steps after which a rescaled fit goes over to coordinate descent
_STEADY = 0.4  # the most concavity at which that makes whole moves; the usual γs have less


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
    """For θ and for the scores, what the earlier λs predict: see `path._extrapolate`."""

    @classmethod
    def empty(cls, p: int, rows: int, most: int) -> Self:
        origin, gradient = np.zeros((2, p))
        entering = np.zeros(p, np.uint32)
        trend = np.zeros((2, DEGREE + 1, p))
        return cls(Fit.empty(p, rows), Active.empty(p, most), origin, gradient, entering, trend)


@step  # handing it so many arrays would take a tenth of a narrow path's time
def solve(
    likelihood: Likelihood,
    objective: Objective,
    sigma: float,
    floor: float,
    start: Progress,
    work: Work,
) -> Progress:
    """Move θ to the optimum, or until the deviance falls below `floor`.

    A column's score has the standard deviation sigma·‖x‖·√(mean weight).
    """
    fit, active = work[:2]
    problem, penalty, _ = objective
    rescales = likelihood is not None and penalty.concavity > 0
    precision = EXACT if likelihood is None and penalty.alpha == 1 else TOLERANCE
    size, deviance, modelled_weight, wasted = start
    patience = _PATIENCE if rescales else MAX_ITERATIONS
    weight = modelled_weight
    previous = math.inf  # the objective before the last step
    straight = False  # whether that step met no obstacle, so that M can learn from it
    for iteration in range(MAX_ITERATIONS):
        # 1. Go back if the last step went uphill. The first may follow a trend that was false.
        if iteration:
            deviance = loss.evaluate(likelihood, problem, fit, active.members[:size])
        value, gap = _assess(objective, deviance, size, work)
        rounding = _ROUNDING * (problem.n + previous + math.sqrt(weight * previous))
        if not value <= previous + rounding and iteration <= patience:
            size = _retreat(work, _RETREAT if iteration > 1 else 0.0)
            wasted = math.inf
            continue
        if rescales:
            _rescale(problem, active.members[:size], work)
            value, gap = _assess(objective, deviance, size, work)
        previous = abs(value)

        # 2. Test the optimality conditions. At a new λ, the members take a step before others try.
        weight = loss.total_weight(problem, fit)
        tolerance = _tolerance(precision * sigma, weight / problem.n)
        settled = gap <= tolerance
        count = _find_entering(objective, tolerance, work) if iteration or settled else 0
        if (settled and count == 0) or deviance < floor:
            return Progress(size, deviance, modelled_weight, wasted)
        if iteration >= patience:
            size = _cycle(objective, size, count, work)
            wasted = math.inf
            continue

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
        size, straight = advance(objective, fit, active, size)
    return Progress(size, math.nan, modelled_weight, wasted)


@inlined_kernel
def _tolerance(precision: float, mean_weight: float) -> float:
    """For a gradient over ‖x‖. With huge counts, the rounding of the means sets a floor."""
    return max(precision * math.sqrt(mean_weight), _ROUNDING * mean_weight)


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
def _rescale(problem: Problem, columns: Ints, work: Work) -> None:
    """ncvreg's adaptive rescaling: in a GLM, a coefficient is measured against its information.

    The penalty of θⱼ is penalty(v·|θⱼ|) / v, with v = x'Wx / n at the fit itself. Then γ means what
    it means in a linear model, where v is 1 (Breheny and Huang 2011).
    """
    for j in columns:
        information = loss.weighted_square(problem.x[j], work.fit.rows[WEIGHT])
        work.active.stiffness[j] = information / problem.n


@kernel
def _cycle(objective: Objective, size: int, count: int, work: Work) -> int:
    """One cycle of ncvreg's coordinate descent, over the members and `count` entering columns.

    The rescaled fit may be a saddle point of the objective at its own v. Steps that minimise at a
    fixed v then jump to and fro across it, but these short moves, which v follows, converge to it.
    Returns the new size.
    """
    fit, active = work[:2]
    problem, penalty, lam = objective
    columns = active.members[: min(size + count, len(active.matrix))]
    assign(columns[size:], work.entering)
    _rescale(problem, columns[size:], work)
    residual = fit.rows[RESIDUAL]
    # The threshold magnifies a change in v by 1 / (1 − concavity), so that a whole move can
    # overshoot for ever. A shorter one, a proximal gradient step, has the same fixed points.
    stride = min(1.0, _STEADY / penalty.concavity)
    for j in columns:
        v = active.stiffness[j]
        unpenalised = v * fit.theta[j] + stride * dot(problem.x[j], residual) / problem.n
        shrunken = threshold(penalty, lam * problem.factors[j], abs(unpenalised), stride)
        change = math.copysign(shrunken, unpenalised) / v - fit.theta[j]
        fit.theta[j] += change
        for i in range(len(residual)):
            residual[i] -= change * fit.rows[WEIGHT, i] * problem.x[j, i]
    return _list_members(fit, active)


@inlined_kernel
def _find_entering(objective: Objective, tolerance: float, work: Work) -> int:
    """List in `entering` the other columns whose scores are too large. Returns how many."""
    fit, active = work[:2]
    problem, penalty, lam = objective
    entering = work.entering
    at_zero = problem.n * penalty.alpha * lam
    suspects = 0
    # The ceilings are compared in a pass of their own, which vectorises.
    for j in range(len(problem.factors)):
        entering[j] = (active.sign[j] == 0) & (not fit.ceiling[j] <= at_zero * problem.factors[j])
    for j in range(len(problem.factors)):
        # Each column is written down, and overwritten if it is cleared: that needs no branch.
        suspected = entering[j]
        entering[np.uint64(suspects)] = j
        suspects += suspected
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
        _rescale(objective.problem, columns, work)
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
    of_theta = work.trend[0, DEGREE]
    for j in active.members[:size]:
        if (fit.theta[j] + of_theta[j]) * active.sign[j] <= 0:
            return False
    for j in active.members[:size]:
        fit.theta[j] += of_theta[j]
        fit.score[j] += work.trend[1, DEGREE, j]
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
    for j in range(len(origin)):
        fit.theta[j] = origin[j] + kept * (fit.theta[j] - origin[j])
    return _list_members(fit, active)


@kernel
def _list_members(fit: Fit, active: Active) -> int:
    """Those whose coefficients are not zero. Returns how many."""
    size = 0
    for j in range(len(fit.theta)):
        active.sign[j] = np.sign(fit.theta[j])
        if fit.theta[j] != 0:
            active.members[size] = j
            size += 1
    return size
