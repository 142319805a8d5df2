"""Finds the first n at which a study's rate reaches a target.

1. Start. If the rate tends to a limit above the target, the formula proposes n or, where there is
   no formula, short simulations bracket it. Otherwise `peaks.py` looks for any n that will do.
2. Close in. A curve is fitted to all the simulations near n (`interpolation.py`), and the n at
   which it reaches the target is simulated in full, until the curve and that simulation agree.
3. The same curve, moved by its standard errors, gives the range of n.
"""

import math
from dataclasses import replace
from functools import cached_property, partial

from selrate.curves.ceiling import rate_ceiling
from selrate.curves.of_study import beyond_formula, formula_of, is_normal_linear
from selrate.planning.sample_size.crossings import RateCurve
from selrate.planning.sample_size.interpolation import THEORY_REACH, LocalCurve, are_near
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.peaks import SampleSize, failed_with_less_noise, find_peak
from selrate.planning.sample_size.simulations import Simulations, standard_error
from selrate.rates.rate import SimulatedRate
from selrate.support.limits import MAX_N

FUSSY_TRIALS = 8  # after so many, an n that is enough is taken even if a smaller one would do
MAX_TRIALS = 16
SHORT_TRIALS = 2  # in the first trials, a size far from the last gets only a short simulation
LONGEST_JUMP = 4  # the factor by which one trial may lower n, or raise it without guidance
LARGE = 10  # rows for each parameter, from which the theory's error is measured
LIMIT_REPLICATES = 10  # times a full simulation's, for a simulated limit
ROOM_SHARE = 1 / 8  # of the gap between target and limit, the most that the margin may take
CLOSER = 16  # times the replicates, for a second look
Z = 1.96  # standard errors on each side of a 95% range


class Solver:
    """Sample sizes for the study of `simulations`, aiming `margin` standard errors high."""

    def __init__(self, simulations: Simulations, margin: float = 1.0) -> None:
        self.simulations = simulations
        self.margin = margin
        self.study = simulations.study
        self.sizes = simulations.sizes
        self.theory = LargeSample(
            self.study, simulations.goal, simulations.seed, LIMIT_REPLICATES * simulations.most
        )

    @cached_property
    def formula(self) -> RateCurve | None:
        """The rate formula, where it holds in small samples too."""
        method = self.theory.method
        applies = is_normal_linear(self.study) and not beyond_formula(self.study, method)
        if not (applies and method.criterion and self.simulations.goal == "exact"):
            return None
        rate = partial(formula_of(self.study, *self.study.cells[0]), method.criterion)
        return RateCurve(rate, self.sizes, self.simulations.start)

    def solve(self, target: float, *, with_range: bool = True) -> SampleSize:
        """The first n at which the rate is `target`, or why there is none."""
        limit = self.theory.limit
        if limit is None or limit.low <= target:
            return self._from_peak(target)
        if found := self._from_formula(target, limit.low, with_range):
            return found
        hopeful = (n for n in self.sizes if n >= self.simulations.start and self._may_do(n, target))
        return self._from_bracket(target, self.sizes, next(hopeful, self.sizes[-1]))

    def last_size(self, target: float, n: int) -> int | None:
        """If the rate falls below the target again after n, about the last size that reaches it."""
        simulations = self.simulations
        limit = self.theory.limit
        if limit and limit.low > target:
            return None
        # Where no limit is known, a fall is sought only if no rows need be drawn. Every n up to
        # MAX_N is then affordable.
        if limit is None and self.sizes[-1] < MAX_N:
            return None
        seen = RateCurve(lambda n: simulations.short(n).rate, self.sizes, simulations.start)
        # From the highest rate seen, since just past n chance alone would put it below the target.
        best = max(simulations.done, key=lambda found: (found.n >= n, found.low))
        return (self.formula or seen).fall(target, best.n)

    def _from_peak(self, target: float) -> SampleSize:
        if self.simulations.goal == "exact" and rate_ceiling(self.study) < target:
            return SampleSize("unreachable")
        if narrow := failed_with_less_noise(self.simulations, target):
            return SampleSize("not found", narrow=narrow)
        peak = find_peak(self.simulations, self.theory, target)
        if not peak.n:
            return peak
        up_to_peak = [*(n for n in self.sizes if n < peak.n), peak.n]
        found = self._from_bracket(target, up_to_peak, peak.n)
        if found.n:
            return found
        return replace(peak, n_low=up_to_peak[0], n_high=peak.n)

    def _from_formula(self, target: float, limit: float, with_range: bool) -> SampleSize | None:
        """Start where the formula reaches the target and the margin. None if it does nowhere.

        Near the limit, a little more reliability costs a much larger n, so the margin is cut to
        ROOM_SHARE of the way there. The formula is then the more precise of the two, and its n
        stands even if the simulated rate falls a little short of the target.
        """
        if not (self.formula and (ends := self.formula.bracket(target))):
            return None
        error = standard_error(target, self.simulations.affordable(ends[1]))
        room = ROOM_SHARE * (limit - target)
        aim = target + min(self.margin * error, room)
        n = self.formula.rise(aim) or ends[1]
        seen = self.simulations.full(n)
        if seen.rate > aim + (self.margin + 1) * error:
            # n is surely enough, so a smaller one replaces it only if its own simulation is too.
            smaller = self._close_in(target, n, self.sizes[0])
            if smaller.n and smaller.simulated and smaller.simulated.rate >= target:
                return smaller
        if room < self.margin * error and seen.rate < aim - self.margin * error:
            # Near the limit, a chance shortfall would multiply n, so look closer first.
            seen = self.simulations.run(n, CLOSER * seen.replicates)
            error /= math.sqrt(CLOSER)
        if seen.rate < min(aim - self.margin * error, target):
            return self._close_in(target, n, smallest=min(n + 1, self.sizes[-1]))
        if with_range:
            return _reached(n, seen, LocalCurve(n, self.simulations, self.theory), target)
        return SampleSize("reached", n, seen)

    def _from_bracket(self, target: float, sizes: list[int], start: int) -> SampleSize:
        """Start at the first size whose short simulation reaches the target, or at the last."""

        def short_rate(n: int) -> float:
            seen = self.simulations.short(n, target)
            # Once no true predictor is missed, the theory points further than a simulation.
            if self._is_large(n) and seen.underfit + seen.failed == 0:
                return 1.0
            return seen.rate

        ends = RateCurve(short_rate, sizes, start).bracket(target)
        return self._close_in(target, (ends or sizes)[-1], sizes[0])

    def _close_in(self, target: float, n: int, smallest: int) -> SampleSize:
        """From n to the answer, which is no less than `smallest`."""
        simulations = self.simulations
        largest = self.sizes[-1]
        for trial in range(MAX_TRIALS):
            curve = LocalCurve(n, simulations, self.theory)
            crossing = curve.rise(target, -self.margin) or curve.rise(target)
            if crossing is None or crossing > largest:
                if crossing and curve.extrapolates:
                    return _reached(crossing, None, curve, target)  # too large to simulate
                if curve.extrapolates or n == largest:
                    break

            proposal = max(smallest, n // LONGEST_JUMP, min(crossing or LONGEST_JUMP * n, largest))
            if seen := self._settled(curve, target, smallest, proposal, trial < FUSSY_TRIALS):
                return _reached(seen.n, seen, curve, target)
            if proposal == n and simulations.is_full(n):
                proposal = min(n + 1, largest)  # its own simulation fell short by chance
            if are_near(proposal, n) or trial >= SHORT_TRIALS:
                simulations.full(proposal)
            n = proposal

        best = simulations.best
        if best.high >= target and simulations.is_full(best.n):
            return SampleSize("undecided", simulated=best)
        return SampleSize("not found", simulated=best)

    def _settled(
        self, curve: LocalCurve, target: float, smallest: int, proposal: int, fussy: bool
    ) -> SimulatedRate | None:
        """The least full simulation whose n is enough and, if `fussy`, not surely too many."""
        for seen in self.simulations.done:
            eligible = seen.n >= smallest and are_near(seen.n, curve.centre)
            if eligible and self.simulations.is_full(seen.n):
                enough = curve.rate(seen.n) >= target and seen.high >= target
                ample = seen.n > proposal and curve.rate(seen.n - 1, -Z - self.margin) > target
                if enough and not (ample and fussy):
                    return seen
        return None

    def _is_large(self, n: int) -> bool:
        """Is there a theory of overfitting, and can its error be measured well below n?"""
        return bool(self.theory.noise) and n >= THEORY_REACH * LARGE * self.theory.parameters

    def _may_do(self, n: int, target: float) -> bool:
        """A size at which overfitting alone rules out the target is no place to start."""
        if self._is_large(n) or not self.theory.noise:
            return True
        return math.exp(-self.theory.hazard(n)) >= target


def _reached(n: int, seen: SimulatedRate | None, curve: LocalCurve, target: float) -> SampleSize:
    """The range runs between the rises of the curve's confidence limits, and always holds n."""
    first = curve.rise(target, Z) or n
    last = curve.rise(target, -Z)
    return SampleSize("reached", n, seen, n_low=min(first, n), n_high=last and max(last, n))
