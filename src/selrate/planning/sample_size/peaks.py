"""Does a rate that is not known to settle above the target pass through it on the way?

A penalty that shrinks with n (AICc's) or grows too fast makes the rate peak. The rate is the chance
of retaining the true predictors times the chance of then adding no others. Between two nearby
sizes each factor moves one way, so the product of their larger values bounds the rate there. Past
the last size simulated, the large-sample theory bounds it. The target is unreachable only when
these bounds cover every n.
"""

import itertools
import math
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations
from selrate.rates.intervals import wilson
from selrate.rates.rate import SimulatedRate
from selrate.studies.expressions import names_in

Status = Literal["reached", "unreachable", "undecided", "not found"]

MAX_REFINEMENTS = 30
FEW_NOISE = 10
LARGE = 10  # rows for each parameter, from which the large-sample theory is used
SETTLED = 0.005  # a bound this close to the limit will fall no further


class Peak(NamedTuple):
    status: Status
    best: SimulatedRate


def find_peak(simulations: Simulations, theory: LargeSample, target: float) -> Peak:
    """`reached` comes with a size at which the rate is clearly above the target."""
    search = _Search(simulations, theory, target)
    found = search.upwards() or search.downwards() or search.at_turns() or search.between()
    if found:
        return Peak("reached", found)
    best = max(simulations.done, key=lambda seen: seen.low)
    if search.tail < target and search.covers_small_sizes and not search.open_gaps():
        return Peak("unreachable", best)
    close = theory.limit is not None and theory.limit.low <= target <= theory.limit.high
    close |= any(seen.high >= target and simulations.is_full(seen.n) for seen in simulations.done)
    return Peak("undecided" if close else "not found", best)


def unreachable_with_less_noise(simulations: Simulations, target: float) -> bool:
    """A true model that is the best of all is also the best among the first predictors.

    So their rate bounds the whole study's, whose small samples may be far too slow to search.
    """
    study, rule = simulations.study, simulations.study.methods[0].criterion
    if not (study.methods[0].is_exact and rule and rule.a) or simulations.goal != "exact":
        return False
    true = np.flatnonzero(study.true_model(*study.cells[0]))
    p = max(int(true.max(initial=0)) + 1, len(true) + FEW_NOISE)
    if p + FEW_NOISE > study.width or rule.known_variance or names_in(rule.a) & {"p", "J_union"}:
        return False
    narrow = study.changed(p=p, margins=study.margins[:p])
    fewer = replace(simulations, study=narrow, replicates=None, seconds=None)
    theory = LargeSample(fewer.study, seed=fewer.seed)
    below = theory.limit is not None and theory.limit.high < target
    return below and find_peak(fewer, theory, target).status == "unreachable"


class _Search:
    def __init__(self, simulations: Simulations, theory: LargeSample, target: float) -> None:
        self.simulations, self.theory, self.target = simulations, theory, target
        self.tail = 1.0  # bounds the rate past the sizes simulated
        self.covers_small_sizes = False

    def upwards(self) -> SimulatedRate | None:
        limit = self.theory.limit
        low_enough = max(self.target, limit.high + SETTLED if limit else 0)
        for n in (n for n in self.simulations.sizes if n >= self.simulations.start):
            if found := self._clearly_enough(n):
                return found
            seen = self.simulations.run(n, 0)
            self.tail = self.theory.ceiling(n)
            large = n >= LARGE * self.theory.parameters and seen.underfit < 0.5
            if seen.low > self.tail:  # the theory does not hold yet
                self.tail = 1.0
            elif large and self.tail < low_enough:
                break
        return None

    def downwards(self) -> SimulatedRate | None:
        sizes = self.simulations.sizes
        for n in (n for n in reversed(sizes) if n <= self.simulations.start):
            if found := self._clearly_enough(n):
                return found
            # With fewer rows, only a lighter penalty retains more, and a heavier one adds less.
            retained, none_added = self._factors(self.simulations.run(n, 0))
            lighter, heavier = self.theory.penalty_below(n)
            if min(max(retained, lighter), max(none_added, heavier)) < self.target:
                self.covers_small_sizes = True
                return None
        self.covers_small_sizes = sizes[0] == self.simulations.ladder[0]
        return None

    def at_turns(self) -> SimulatedRate | None:
        """The factors move one way only between sizes where the penalty does."""
        done = self.simulations.done
        turns = (n for n in self.theory.turning_points() if done[0].n < n < done[-1].n)
        return next(filter(None, map(self._clearly_enough, turns)), None)

    def between(self) -> SimulatedRate | None:
        """Halve the gap with the highest bound, or first sharpen the bound if noise holds it up."""
        for _ in range(MAX_REFINEMENTS):
            for left, right in self.open_gaps():
                vague = [seen for seen in (left, right) if not self.simulations.is_full(seen.n)]
                doubtful = [seen for seen in vague if seen.high >= self.target]
                if doubtful or right.n - left.n <= max(1, left.n // 20):
                    if not vague:
                        continue
                    n = self.simulations.full((doubtful or vague)[0].n).n
                elif min(left.high, right.high) >= self.target:
                    continue  # both are within Monte Carlo error of the target
                else:
                    n = min(max(round(math.sqrt(left.n * right.n)), left.n + 1), right.n - 1)
                if found := self._clearly_enough(n):
                    return found
                break
            else:
                break
        return None

    def open_gaps(self) -> list[tuple[SimulatedRate, SimulatedRate]]:
        """Neighbouring simulations between which the rate may reach the target, likeliest first."""

        def bound(pair: tuple[SimulatedRate, SimulatedRate]) -> float:
            if pair[1].n - pair[0].n == 1:
                return max(seen.high for seen in pair)
            return math.prod(map(max, *map(self._factors, pair)))

        pairs = sorted(itertools.pairwise(self.simulations.done), key=bound, reverse=True)
        return [pair for pair in pairs if bound(pair) >= self.target]

    def _clearly_enough(self, n: int) -> SimulatedRate | None:
        if self.simulations.short(n, self.target).rate < self.target:
            return None
        # The best of many noisy points is asked for more than a 95% interval.
        if (seen := self.simulations.full(n)).low >= self.target > 2 * seen.low - seen.rate:
            seen = self.simulations.run(n, 4 * self.simulations.affordable(n))
        return seen if seen.rate - 1.5 * (seen.rate - seen.low) >= self.target else None

    def _factors(self, seen: SimulatedRate) -> tuple[float, float]:
        """Upper limits for the two factors of the rate. A failed fit might have been correct."""
        correct = round(seen.rate * seen.replicates) + seen.failed
        retained = round((1 - seen.underfit) * seen.replicates)
        none_added = float(wilson(correct, retained)[1]) if retained else 1.0
        return float(wilson(retained, seen.replicates)[1]), none_added
