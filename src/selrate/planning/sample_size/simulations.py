"""The simulations of one search for n. Their sizes follow from work, never from the clock."""

import bisect
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Literal

from selrate.rates.engine import count_simulated
from selrate.rates.rate import SimulatedRate
from selrate.rates.tally import CELLS, Tally
from selrate.studies.sharding import cost
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.batches import in_batches
from selrate.support.errors import InputError

Goal = Literal["exact", "retain"]

MOST_REPLICATES = 100_000
FEWEST_REPLICATES = 400
WORK = 1.5e9  # of one full simulation, in the units of `sharding.cost`: about nanoseconds
BATCH_WORK = 5e8
MAX_DATA_SET_WORK = 5e7
USUAL_ROWS = 150  # for each column: such a sample is simulated even if it takes more than that
LEAST_REPLICATES = 40  # however costly they are
PLACEHOLDER_N = 2500  # valid at every p
SMALL_SAMPLE = 15  # rows beyond the least n and two for each column
SHORT = 10  # a short simulation has this many times fewer replicates
EARLY_LOOKS = (1 / 16, 1 / 4)  # shares of a short simulation, after which it may stop


def study_without_n(settings: dict[str, object]) -> SubsetStudy:
    """A validated study of one model and one method, whose n is only a placeholder."""
    if "x" not in settings:
        settings = settings | {"n": PLACEHOLDER_N}
    study = SubsetStudy.parse(settings)
    if len(study.cells) > 1:
        raise InputError("a sample size is for one p and one true model")
    return study


def standard_error(rate: float, replicates: int) -> float:
    return math.sqrt(rate * (1 - rate) / replicates)


def worst_variance(rate: float, within: float) -> float:
    """The variance of one data set's success, at the least favourable rate so near to this one."""
    return 0.25 - max(abs(rate - 0.5) - within, 0) ** 2


@dataclass(frozen=True)
class Simulations:
    """The rate of `study` at any n. A second request at one n adds to the first one's data sets."""

    study: SubsetStudy
    goal: Goal = "exact"
    """What counts as a success: exactly the true model, or any model that retains it."""
    replicates: int | None = None
    """Of a full simulation. By default, as many as `work` pays for, up to `most`."""
    most: int = MOST_REPLICATES
    work: float = WORK
    most_work: float = FEWEST_REPLICATES * MAX_DATA_SET_WORK
    """What it may take to make those up to FEWEST_REPLICATES."""
    seed: int = DEFAULT_SEED
    threads: int = 1
    seconds: float | None = None
    """Ends each simulation early."""
    progress: Callable[[int], object] | None = None
    """Told of each batch's number of data sets."""
    asked: dict[int, int] = field(default_factory=dict, init=False)
    """The replicates wanted at each n. Only the time limit leaves a simulation with fewer."""
    _tallies: dict[int, Tally] = field(default_factory=dict, init=False)

    @cached_property
    def ladder(self) -> list[int]:
        """Sample sizes from the least that is possible to the most, with n − p doubling."""
        floor = max(self.study.min_n, self.study.methods[0].folds or 0) - 1
        largest = self.study.max_n
        if self.study.fixed_design:
            # The first rows of a user's matrix may lack a level.
            floor += bisect.bisect_left(range(floor + 1, largest), True, key=self._is_valid)
        return [floor + 2**k for k in range((largest - floor - 1).bit_length())] + [largest]

    @cached_property
    def sizes(self) -> list[int]:
        """The part of the ladder where one data set is affordable.

        An exact search is slowest when n is close to p, and drawing rows when n is large.
        """
        costs = {n: cost(self.study, n) for n in self.ladder}
        usual = min(USUAL_ROWS * self.study.column_count(), self.study.max_n)
        allowed = max(MAX_DATA_SET_WORK, cost(self.study, usual), min(costs.values()))
        sizes = [n for n in self.ladder if costs[n] <= allowed]
        # The last affordable size lies between two rungs.
        between = range(sizes[-1], min(2 * sizes[-1], self.study.max_n) + 1)
        last = bisect.bisect(between, False, key=lambda n: cost(self.study, n) > allowed) - 1
        return sorted({*sizes, between[last]})

    @cached_property
    def start(self) -> int:
        """A size past the small samples in which the rate can fall."""
        least = self.ladder[0]
        beyond = least + 2 * min(self.study.column_count(), least) + SMALL_SAMPLE
        return next((n for n in self.sizes if n >= beyond), self.sizes[-1])

    @property
    def done(self) -> list[SimulatedRate]:
        """All that has been simulated, by increasing n."""
        return [self.so_far(n) for n in sorted(self._tallies)]

    @property
    def best(self) -> SimulatedRate:
        """The simulation whose rate is most surely high."""
        return max(self.done, key=lambda seen: seen.low)

    def affordable(self, n: int) -> int:
        """The replicates of a full simulation."""
        paid = int(self.work / cost(self.study, n))
        return self.replicates or max(self._fewest(n), min(paid - paid % 100, self.most))

    def full(self, n: int, multiple: float = 1) -> SimulatedRate:
        return self.run(n, round(multiple * self.affordable(n)))

    def short(self, n: int, level: float = 0.0) -> SimulatedRate:
        """It stops early if the rate is well below `level`."""
        replicates = max(self.affordable(n), 2 * self._fewest(n)) // SHORT
        for part in EARLY_LOOKS if level else ():
            seen = self.run(n, math.ceil(replicates * part))
            if seen.high < level:
                return seen
        return self.run(n, replicates)

    def is_full(self, n: int) -> bool:
        """Has a full simulation at n been run, or been cut by the time limit?"""
        return self.asked.get(n, 0) >= self.affordable(n)

    def run(self, n: int, replicates: int) -> SimulatedRate:
        """The rate from at least so many data sets, unless the time limit cuts them."""
        if replicates > self.asked.get(n, 0):
            self.asked[n] = replicates
            self._extend(n)
        return self.so_far(n)

    def so_far(self, n: int) -> SimulatedRate:
        """The rate from the data sets that have been drawn at n."""
        return SimulatedRate.of(self._tallies[n], n, retain=self.goal == "retain")

    def check_crashes(self) -> None:
        """A user's function that has raised in every data set, at every n, has no rate."""
        Tally.stacked(self._tallies.values(), CELLS).check_crashes(self.study.methods)

    def _is_valid(self, n: int) -> bool:
        try:
            self.study.changed(n=n)
        except InputError:
            return False
        return True

    def _fewest(self, n: int) -> int:
        paid = int(self.most_work / cost(self.study, n))
        return max(LEAST_REPLICATES, min(paid, FEWEST_REPLICATES))

    def _extend(self, n: int) -> None:
        count = partial(count_simulated, self.study.at(n), self.seed, threads=self.threads)
        largest = math.ceil(self.threads * BATCH_WORK / cost(self.study, n))
        drawn = self.so_far(n).replicates if n in self._tallies else 0
        wanted = range(drawn, self.asked[n])
        # Only a run that may have to stop starts with small batches.
        first = 1 if self.seconds else largest
        batches = in_batches(count, wanted, largest=largest, first=first, seconds=self.seconds)
        for batch, tally in batches:
            self._tallies[n] = self._tallies[n] + tally if batch.start else tally
            if self.progress:
                self.progress(len(batch))
