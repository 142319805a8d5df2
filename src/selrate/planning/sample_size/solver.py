"""Finds n: by the rate formula and a simulation that confirms it, or else by simulation alone."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial

from selrate.curves.ceiling import rate_ceiling
from selrate.curves.of_study import beyond_formula, formula_of, is_normal_linear
from selrate.planning.sample_size.crossings import RateCurve
from selrate.planning.sample_size.interpolation import NEAR, THEORY_REACH, LocalCurve
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.peaks import Status, failed_with_less_noise, find_peak
from selrate.planning.sample_size.simulations import Simulations, standard_error
from selrate.rates.rate import SimulatedRate
from selrate.studies.study import MAX_N

MAX_TRIALS = 8
LARGE = 10  # rows for each parameter, from which the theory's error is measured
ROOM_SHARE = 1 / 8  # of the gap between target and limit, the most that the margin may take
Z = 1.96  # standard errors on each side of a 95% range


@dataclass(frozen=True)
class SampleSize:
    """What the search found. docs/plan.md explains the statuses."""

    status: Status
    n: int | None = None
    simulated: SimulatedRate | None = None
    """At n, if it was affordable. Without an n, at the best size that was tried, if any was."""
    n_low: int | None = None
    n_high: int | None = None
    """A 95% range for the n at which the rate reaches the target. It may have no upper end."""
    uses_theory: bool = False
    narrow: Simulations | None = None
    """What was searched in place of a wide model: its first predictors alone."""


class Solver:
    """Sample sizes for the study of `simulations`, aiming `margin` standard errors high."""

    def __init__(self, simulations: Simulations, margin: float = 1.0) -> None:
        self.simulations, self.margin = simulations, margin
        self.theory = LargeSample(
            simulations.study, simulations.goal, simulations.seed, 10 * simulations.most
        )

    @cached_property
    def formula(self) -> RateCurve | None:
        study, simulations = self.simulations.study, self.simulations
        method = study.methods[0]
        if (
            beyond_formula(study, method)
            or not is_normal_linear(study)
            or simulations.goal != "exact"
        ):
            return None
        assert method.criterion
        rate = partial(formula_of(study, *study.cells[0]), method.criterion)
        return RateCurve(rate, simulations.sizes, simulations.start)

    def solve(self, target: float, *, with_range: bool = True) -> SampleSize:
        """The first n at which the rate is `target`, or why there is none."""
        simulations, limit = self.simulations, self.theory.limit
        if limit is None or limit.low <= target:
            if simulations.goal == "exact" and rate_ceiling(simulations.study) < target:
                return SampleSize("unreachable")
            if narrow := failed_with_less_noise(simulations, target):
                return SampleSize("not found", narrow=narrow)
            status, best = find_peak(simulations, self.theory, target)
            if status != "reached":
                return SampleSize(status, simulated=best)
            sizes = sorted({best.n, *(n for n in simulations.sizes if n < best.n)})
            found = self._from_bracket(target, sizes, best.n)
            return found if found.n else SampleSize("reached", best.n, best, sizes[0], best.n)
        if self.formula and (ends := self.formula.bracket(target)):
            error = standard_error(target, simulations.affordable(ends[1]))
            aim = target + min(self.margin * error, ROOM_SHARE * (limit.low - target))
            n = self.formula.rise(aim) or ends[1]
            seen = simulations.full(n)
            if not -self.margin * error <= seen.rate - aim <= (self.margin + 1) * error:
                return self._close_in(target, n, simulations.sizes[0])
            found = SampleSize("reached", n, seen, uses_theory=True)
            return self._with_range(found, self._around(n), target) if with_range else found
        # Sizes at which overfitting alone rules out the target need no simulation.
        above = (n for n in simulations.sizes if n >= simulations.start)
        hopeful = (n for n in above if self._is_large(n) or not self._overfits(n, target))
        return self._from_bracket(target, simulations.sizes, next(hopeful, simulations.sizes[-1]))

    def last_size(self, target: float, n: int) -> int | None:
        """If the rate falls below the target again after n, about the last size that reaches it."""
        simulations, limit = self.simulations, self.theory.limit
        # Where no limit is known, it is looked for only if large samples cost no more than small.
        if limit.low > target if limit else simulations.sizes[-1] < MAX_N:
            return None
        seen = RateCurve(lambda n: simulations.short(n).rate, simulations.sizes, simulations.start)
        # From the highest rate seen, since just past n chance alone would put it below the target.
        best = max(simulations.done, key=lambda found: (found.n >= n, found.low))
        return (self.formula or seen).fall(target, best.n)

    def _is_large(self, n: int) -> bool:
        """Is there a theory of overfitting, and can its error be measured well below n?"""
        return self.theory.gives_overfitting and n >= THEORY_REACH * LARGE * self.theory.parameters

    def _overfits(self, n: int, target: float) -> bool:
        return self.theory.gives_overfitting and math.exp(-self.theory.hazard(n)) < target

    def _around(self, n: int) -> LocalCurve:
        return LocalCurve.around(n, self.simulations, self.theory)

    def _with_range(self, found: SampleSize, curve: LocalCurve, target: float) -> SampleSize:
        n, first, last = found.n or 0, curve.rise(target, Z), curve.rise(target, -Z)
        return replace(found, n_low=min(first or n, n), n_high=last and max(last, n))

    def _from_bracket(self, target: float, sizes: list[int], start: int) -> SampleSize:
        """Short simulations bracket n. Full ones then follow the curve fitted to them all."""
        simulations = self.simulations

        def enough_to_go_on(n: int) -> float:
            """Once no true predictor is missed, the theory points further than a simulation."""
            seen = simulations.short(n, target)
            return 1.0 if self._is_large(n) and seen.underfit + seen.failed == 0 else seen.rate

        ends = RateCurve(enough_to_go_on, sizes, start).bracket(target)
        if ends is None and simulations.run(sizes[-1], 0).high < target:
            return SampleSize("not found", simulated=simulations.run(sizes[-1], 0))
        return self._close_in(target, ends[1] if ends else sizes[-1], sizes[0])

    def _close_in(self, target: float, n: int, smallest: int) -> SampleSize:
        simulations, largest = self.simulations, self.simulations.sizes[-1]
        for trial in range(2 * MAX_TRIALS):
            curve = self._around(n)
            proposal = curve.rise(target, -self.margin) or curve.rise(target)
            found = SampleSize("reached", proposal, uses_theory=curve.uses_theory)
            if (proposal or math.inf) > largest and (curve.extrapolates or n == largest):
                if proposal and curve.extrapolates:
                    return self._with_range(found, curve, target)  # too large to simulate
                break
            proposal = max(smallest, n // 4, min(proposal or 4 * n, largest))
            if seen := self._settled(curve, target, proposal, fussy=trial < MAX_TRIALS):
                return self._with_range(replace(found, n=seen.n, simulated=seen), curve, target)
            if proposal == n and simulations.is_full(n):
                proposal = min(n + 1, largest)  # its own simulation fell short by chance
            close, n = 1 / NEAR <= proposal / n <= NEAR, proposal
            if close or trial > 1:
                simulations.full(n)
        best = simulations.best
        undecided = best.high >= target and simulations.is_full(best.n)
        return SampleSize("undecided" if undecided else "not found", simulated=best)

    def _settled(
        self, curve: LocalCurve, target: float, proposal: int, *, fussy: bool
    ) -> SimulatedRate | None:
        """The least full simulation whose n is enough and, if `fussy`, not surely too many."""
        for seen in self.simulations.done:
            if 1 / NEAR <= seen.n / curve.centre <= NEAR and self.simulations.is_full(seen.n):
                enough = curve.rate(seen.n) >= target and seen.high >= target
                ample = seen.n > proposal and curve.rate(seen.n - 1, -Z - self.margin) > target
                if enough and not (ample and fussy):
                    return seen
        return None
