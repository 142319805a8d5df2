"""Does a rate that is not known to settle above the target pass through it on the way?

A penalty that shrinks with n (AICc's) or grows too fast makes the rate peak. So do rare events and
rare levels, which keep noise out of small samples. This search can find such a peak, but never
shows that there is none.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations
from selrate.rates.rate import SimulatedRate
from selrate.studies.expressions import names_in
from selrate.studies.sharding import cost

PEAK_WORK = 3e6  # the most that one data set may take, if the limit is known to fall short
REFINEMENTS = 3  # how often the gaps beside the highest rate are halved
FEW_NOISE = 10  # a wide model is first tried with so many noise predictors
NARROW_SHARE = 1 / 8  # and with this share of the work
PENALTY_POINTS = 1500  # sizes at which a user's penalty is looked at
# A rate that is too close to call gets these multiples of a full simulation's data sets, in turn.
LOOKS = (0.3, 1)
LAST_LOOKS = (1, 4)  # for the highest rate, if none was clearly enough
CLEARLY = 1.5  # half-widths of a 95% interval: the best of many noisy rates is asked for more


@dataclass(frozen=True)
class SampleSize:
    """What the search found. docs/your-data/plan.md explains the statuses."""

    status: Literal["reached", "unreachable", "undecided", "not found"]
    n: int | None = None
    simulated: SimulatedRate | None = None
    """At n, if it was affordable. Without an n, at the best size that was tried, if any was."""
    n_low: int | None = None
    n_high: int | None = None
    """A 95% range for the n at which the rate reaches the target. It may have no upper end."""
    narrow: Simulations | None = None
    """What was searched in place of a wide model: its first predictors alone."""


def find_peak(simulations: Simulations, theory: LargeSample, target: float) -> SampleSize:
    """Any n whose rate is clearly above the target, which need not be the least."""
    for n in _sizes_to_try(simulations, theory):
        seen = simulations.short(n, target)
        if not _clearly_above(seen, target):
            for multiple in LOOKS:
                if seen.rate >= target:
                    seen = simulations.full(n, multiple)
        if _clearly_above(seen, target):
            return SampleSize("reached", n, seen)

    simulations.check_crashes()
    # The highest of many noisy rates flatters itself, so it gets more data sets.
    best = simulations.short(simulations.best.n)
    for multiple in LAST_LOOKS:
        if best.high >= target:
            best = simulations.full(best.n, multiple)
    if _clearly_above(best, target):
        return SampleSize("reached", best.n, best)
    limit = theory.limit
    if best.high >= target or (limit and limit.low <= target <= limit.high):
        return SampleSize("undecided", simulated=best)
    return SampleSize("not found", simulated=best)


def failed_with_less_noise(simulations: Simulations, target: float) -> Simulations | None:
    """A search of a wide model's first predictors, if even they do not reach the target.

    A true model that is the best of all is also the best among the first predictors. So their
    rate bounds the wide model's, whose small samples may be far too slow to search.
    """
    study = simulations.study
    method = study.methods[0]
    rule = method.criterion
    if not (method.is_exact and rule and rule.a) or simulations.goal != "exact":
        return None
    if rule.known_variance or names_in(rule.a) & {"p", "J_union"}:
        return None  # the criterion itself would change with p
    true = np.flatnonzero(study.correct_model)
    p = max(int(true.max(initial=0)) + 1, len(true) + FEW_NOISE)
    if p + FEW_NOISE > study.width:
        return None
    narrow_study = study.changed(p=p, margins=study.margins[:p])
    work = NARROW_SHARE * simulations.work
    narrow = replace(simulations, study=narrow_study, replicates=None, work=work, seconds=None)
    theory = LargeSample(narrow_study, seed=narrow.seed)
    if theory.limit is None or theory.limit.high >= target:
        return None
    if find_peak(narrow, theory, target).status == "not found":
        return narrow
    return None


def _sizes_to_try(simulations: Simulations, theory: LargeSample) -> Iterator[int]:
    """Each is simulated before the next is chosen."""
    start = simulations.start
    sizes = simulations.sizes
    if theory.limit:
        sizes = [n for n in sizes if cost(simulations.study, n) <= PEAK_WORK or n == start]
    yield from (n for n in sizes if n >= start)
    yield from (n for n in reversed(sizes) if n < start)
    if (rule := theory.method.criterion) and not rule.is_built_in:
        # A user's penalty may do anything between two rungs. Noise is rarest where it is heaviest.
        yield round(max(np.geomspace(sizes[0], sizes[-1], PENALTY_POINTS).round(), key=theory.step))
    for _ in range(REFINEMENTS):
        tried = [seen.n for seen in simulations.done]
        place = tried.index(simulations.best.n)
        neighbours = tried[max(place - 1, 0) : place + 2]
        yield from (round(math.sqrt(tried[place] * n)) for n in neighbours)


def _clearly_above(seen: SimulatedRate, target: float) -> bool:
    return seen.rate - CLEARLY * (seen.rate - seen.low) >= target
