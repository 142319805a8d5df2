"""The smallest sample size at which a criterion picks the true model reliably enough.

A cheap *guide* to the rate proposes n, and a simulation accepts it or shifts the guide by what it
missed. The guide is the formula where there is one, and short simulations elsewhere.

The rate need not rise with n. Near n = p + 2 it can fall, so the search starts well above that and
walks down only while the target is met. A penalty that shrinks with n (AICc) or grows too fast
makes the rate peak, so a limit below the target does not end the search until the peak is known.
"""

import functools
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from selrate.curves.formula import limit_rate
from selrate.curves.of_study import has_formula, rate_by_formula
from selrate.generate.margins import apply_margin
from selrate.generate.responses import glm_weights
from selrate.generate.streams import Streams
from selrate.model.laws import DESIGNS
from selrate.model.sharding import cost, row_cost
from selrate.model.study import DEFAULT_SEED, MAX_N, MAX_ROW_VALUES, ResampledStudy, SubsetStudy
from selrate.rates.engine import count_simulated
from selrate.rates.outcomes import subset_rates
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

MOST_REPLICATES, FEWEST_REPLICATES = 100_000, 400
PILOT_REPLICATES = 20_000  # the error of a pilot's estimates dwarfs that of so many
SIMULATION_COST = 1.5e9  # of one simulation by default, in the nanoseconds of `layout.cost`
MAX_DATA_SET_COST = 5e7
MAX_TRIALS = 8
SHORT = 10  # a guide's simulation has this many times fewer replicates, and seconds
CLOSER = 16  # times the replicates, for a second look
ROOM_SHARE = 1 / 8  # of the gap between target and limit, the most that the margin may take
PEAK_RUNGS = 5  # simulations look this many doublings far for a peak above a known limit
ASYMPTOTIC_N = 10**8


@dataclass(frozen=True)
class Estimate:
    """A simulated rate at one n, with its 95% Wilson interval."""

    n: int
    rate: float
    low: float
    high: float
    overfit: float
    underfit: float
    replicates: int
    separated: int
    failed: int


@dataclass(frozen=True)
class Limit:
    """The rate as n → ∞. If it is exact, low = rate = high; if simulated, a 95% interval."""

    rate: float
    low: float
    high: float


@dataclass(frozen=True)
class SampleSize:
    """What the search found.

    `unreachable`: the limit and any peak are below the target. `undecided`: one of them is within
    Monte Carlo error of it. `not found`: no n up to the largest that was tried reaches it.
    """

    status: Literal["reached", "unreachable", "undecided", "not found"]
    estimate: Estimate | None
    """At the answer; without one, at the best n that was simulated, if any was."""
    limit: Limit | None
    """None where theory does not give it."""

    @property
    def n(self) -> int | None:
        return self.estimate.n if self.estimate and self.status == "reached" else None


def study_without_n(settings: dict[str, Any]) -> SubsetStudy:
    """A validated study of one model and one criterion, whose n is only a placeholder."""
    study = SubsetStudy.parse(settings | {"n": 1000})
    if len(study.cells) * len(study.criteria) > 1:
        raise InputError("a sample size is for one p, one true model and one criterion")
    return study


def standard_error(rate: float, replicates: int) -> float:
    return math.sqrt(rate * (1 - rate) / replicates)


def noise_predictors(study: SubsetStudy) -> int:
    """Chaurasia's d."""
    return int((study.coefficients(*study.cells[0]) == 0).sum())


def formula_at(study: SubsetStudy, n: int) -> float:
    return rate_by_formula(study, study.criteria[0], n, *study.cells[0])


def estimate_at(
    study: SubsetStudy,
    n: int,
    replicates: int,
    *,
    seed: int,
    threads: int = 1,
    seconds: float | None = None,
) -> Estimate:
    """Simulate at n. If `seconds` run out, the result is that of the replicates finished."""
    count = functools.partial(count_simulated, _at(study, n), seed, threads=threads)
    # The clock starts after the first data set, which may have had to compile kernels.
    done = replicates if seconds is None else 1
    counts, deadline = count(range(done)), time.monotonic() + (seconds or 0)
    growth = 8
    while done < replicates and (begun := time.monotonic()) < deadline:
        more = range(done, min(done + growth, replicates))
        counts, done, now = counts + count(more), more.stop, time.monotonic()
        growth = max(1, int(len(more) * min(8, (deadline - now) / max(now - begun, 1e-6))))
    return Estimate(n, **{name: v.item() for name, v in subset_rates(counts, done).items()})


def _at(study: SubsetStudy, n: int) -> SubsetStudy:
    """Without validation, which would cost as much as a short simulation."""
    return study.model_copy(update={"n": (n,)})


def limit_of(study: SubsetStudy, *, seed: int = DEFAULT_SEED, threads: int = 1) -> Limit | None:
    """The rate as n → ∞, where no true predictor is missed and only overfitting is left."""
    step, misspecified = _limiting_step(study), study.family != "linear" and study.errors != "none"
    # With normal X, errors in a logistic model shrink the coefficients but keep the zeros.
    keeps_zeros = not misspecified or (study.family == "logistic" and study.normal_design)
    if step is None or not keeps_zeros or (study.response == "threshold" and not misspecified):
        return None
    if step == math.inf or not noise_predictors(study):
        return Limit(1.0, 1.0, 1.0)
    if misspecified or (study.family != "linear" and DESIGNS[study.design].margin):
        return None
    beta, moments = study.coefficients(*study.cells[0]), _second_moments(study, seed)
    partial = np.linalg.inv(moments)[np.ix_(beta == 0, beta == 0)]
    spread = np.sqrt(partial.diagonal())
    independent = np.allclose(partial / spread / spread[:, None], np.eye(len(spread)))
    if len(spread) == 1 or (independent and study.candidates == "all-subsets"):
        exact = limit_rate(beta, moments, step)
        return Limit(exact, exact, exact)
    # Otherwise it has no closed form, but it is the rate of this model at a huge n.
    spread = np.sqrt(moments.diagonal())
    equivalent = {
        "p": len(beta),
        "beta": np.sign(beta).tolist(),
        "covariance": (moments / spread / spread[:, None]).tolist(),
        "candidates": study.candidates,
        "criteria": f"limit={step / 2!r}",
    }
    normal = study_without_n(equivalent)
    replicates = affordable_replicates(normal, ASYMPTOTIC_N)
    found = estimate_at(normal, ASYMPTOTIC_N, replicates, seed=seed, threads=threads)
    return Limit(found.rate, found.low, found.high)


def _limiting_step(study: SubsetStudy) -> float | None:
    """The limit of the penalty for one coefficient; infinite if it diverges more slowly than n."""
    if study.cross_validates:
        return 2.0  # CV(1) is asymptotically AIC (Stone 1977)
    sizes = 1e25, 1e50, 1e100
    far, further, furthest = (
        np.diff(study.penalty(study.criteria[0], n, study.width)) for n in sizes
    )
    if np.allclose([far, further], furthest[0]):
        return float(furthest[0])
    # From one size to the next log log n gains a constant; what converges gains less and less.
    diverges = (furthest - further >= 0.99 * (further - far)) & (further > far)
    return math.inf if diverges.all() and furthest.max() < 1e-6 * sizes[-1] else None


def _second_moments(study: SubsetStudy, seed: int) -> Floats:
    """The limit of X'X / n, centred if models have an intercept. A pilot's GLM weights the rows."""
    if isinstance(study, ResampledStudy) and study.family != "linear":
        x = study.population
        weights = glm_weights(study.family, x @ study.beta + (study.intercept or 0))
        return np.atleast_2d(np.cov(x.T, aweights=weights))
    margin, rows = DESIGNS[study.design].margin, 200_000
    if margin is None:
        return study.covariance_matrix
    z = Streams.open(seed, ["moments"], range(study.width)).normal(rows)
    apply_margin(margin, x := study.mixing @ z)
    x -= study.has_intercept * x.mean(axis=1, keepdims=True)
    return x @ x.T / rows


def affordable_replicates(study: SubsetStudy, n: int) -> int:
    """What takes a second or so."""
    fitting = int(SIMULATION_COST / cost(study, n))
    most = PILOT_REPLICATES if isinstance(study, ResampledStudy) else MOST_REPLICATES
    return max(FEWEST_REPLICATES, min(fitting - fitting % 100, most))


def ladder(study: SubsetStudy) -> list[int]:
    """Sample sizes from the smallest possible to the largest affordable, with n − p doubling."""
    floor, largest = study.width + study.has_intercept + 1, MAX_N
    if per_row := row_cost(study):
        largest = min(MAX_ROW_VALUES // (study.width + 1), int(MAX_DATA_SET_COST / per_row))
    return [floor + 2**k for k in range((largest - floor - 1).bit_length())] + [largest]


class Guide:
    """A cheap picture of the rate against n. A `noisy` probe is interpolated between rungs."""

    def __init__(self, study: SubsetStudy, probe: Callable[[int], float], *, noisy: bool) -> None:
        self.probe, self.noisy, self.rungs = functools.cache(probe), noisy, ladder(study)
        self.floor, self.stop = self.rungs[0] - 1, len(self.rungs) - 1
        # Past the small samples where the rate can fall, and where an exact search is slowest.
        self.start = min((2 * study.width + 15).bit_length(), self.stop)

    def __call__(self, n: int) -> float:
        if not self.noisy or n in self.rungs:
            return self.probe(n)
        above = int(np.searchsorted(self.rungs, n))
        ends = self.rungs[above - 1 : above + 1]
        return float(np.interp(math.log(n), np.log(ends), [self.probe(end) for end in ends]))

    def rise(self, level: float) -> int | None:
        """Where the guide rises through `level`, nearest the start. None if it never does."""
        rung = self.start
        while self.probe(self.rungs[rung]) < level:
            if (rung := rung + 1) > self.stop:
                return None
        while rung and self.probe(self.rungs[rung - 1]) >= level:
            rung -= 1
        return (
            self._bisect(self.rungs[rung - 1], self.rungs[rung], level) if rung else self.floor + 1
        )

    def fall(self, level: float, n: int) -> int | None:
        """The last size past n before the guide falls below `level`. None if it never does."""
        for rung in (rung for rung in self.rungs if rung > n):
            if self.probe(rung) < level:
                return self._bisect(rung, n, level)
            n = rung
        return None

    def climb(self, rungs: int | None) -> int:
        """The highest point of at most so many rungs from the start. `rise` then stays below it."""
        seen = self.rungs[self.start :][:rungs]
        for n in reversed(self.rungs[: self.start]):
            # Small samples are slow to simulate, and hopeless once the rate has halved.
            if self.noisy and self.probe(seen[0]) < max(map(self.probe, seen)) / 2:
                break
            seen.insert(0, n)
        best = max(seen, key=self.probe)
        if (top := seen.index(best)) + 1 < len(seen):
            near = np.geomspace(seen[max(top - 1, 0)], seen[top + 1], 7)
            best = max([best, *map(round, near.tolist())], key=self.probe)
        self.rungs = sorted({*self.rungs, best})
        self.start = self.stop = self.rungs.index(best)
        return best

    def _bisect(self, short: int, enough: int, level: float) -> int:
        # No simulation can tell apart sizes that differ by one part in a thousand.
        while abs(enough - short) > max(1, enough // 1000):
            middle = (short + enough) // 2
            short, enough = (short, middle) if self(middle) >= level else (middle, enough)
        return enough


class Solver:
    """Sample sizes for the model of `study`, whose own n and replicates are not used.

    The guide aims `margin` standard errors above the target, though no more than ROOM_SHARE of the
    way to the limit, where a little more reliability costs a much larger n. A simulation accepts n
    if its rate reaches the target. Where the limit has cut the margin short and there is a formula,
    which is then more precise than the simulation, it accepts a rate `margin` errors below the aim.

    `replicates` defaults to what is affordable at each n. `seconds` bounds each simulation.
    """

    def __init__(
        self,
        study: SubsetStudy,
        *,
        replicates: int | None = None,
        margin: float = 1.0,
        seed: int = DEFAULT_SEED,
        threads: int = 1,
        seconds: float | None = None,
    ) -> None:
        self.study, self.margin, self.seconds, self._replicates = study, margin, seconds, replicates
        self._run = functools.partial(estimate_at, study, seed=seed, threads=threads)
        self.limit = limit_of(study, seed=seed, threads=threads)
        self.trials: dict[int, Estimate] = {}
        noisy = not has_formula(study, study.criteria[0])
        probe = (lambda n: self.sketch(n).rate) if noisy else functools.partial(formula_at, study)
        self.guide = Guide(study, probe, noisy=noisy)

    def replicates(self, n: int) -> int:
        return self._replicates or affordable_replicates(self.study, n)

    def simulate(self, n: int) -> Estimate:
        if n not in self.trials:
            self.trials[n] = self._run(n, self.replicates(n), seconds=self.seconds)
        return self.trials[n]

    def sketch(self, n: int) -> Estimate:
        """A short simulation."""
        replicates = max(self.replicates(n), 2 * FEWEST_REPLICATES) // SHORT
        return self._run(n, replicates, seconds=self.seconds and self.seconds / SHORT * 2)

    def solve(self, target: float) -> SampleSize:
        if not 0 < target < 1:
            raise InputError(f"reliability must be between 0 and 1, such as 0.8; got {target:g}")
        rises = self.limit is None or self.limit.low > target
        if rises and (n := self.guide.rise(target)) is not None:
            return self._confirm(target, n, self.limit.low if self.limit else 1.0)
        return self._at_peak(target, PEAK_RUNGS if self.guide.noisy and not rises else None)

    def plausible(self, target: float, found: Estimate) -> tuple[int, int | None]:
        """The sizes at which the rate may cross the target, given `found`'s interval."""
        level = self.guide(found.n) + target
        first, last = self.guide.rise(level - found.high), self.guide.rise(level - found.low)
        return min(first or found.n, found.n), last and max(last, found.n)

    def _band(self, target: float, ceiling: float, replicates: int) -> tuple[float, float, float]:
        """The least rate that is accepted, the aim, and the rate that shows n to be too large."""
        error = standard_error(target, replicates)
        aim = target + min(self.margin * error, ROOM_SHARE * (ceiling - target))
        least = target if self.guide.noisy else min(aim - self.margin * error, target)
        return least, aim, aim + (self.margin + 1) * error

    def _confirm(
        self, target: float, near: int, ceiling: float, enough: Estimate | None = None
    ) -> SampleSize:
        """Narrow the gap between the largest n seen to fall short and the smallest seen not to."""
        short, largest = self.guide.floor, self.guide.rungs[-1]
        n = self.guide.rise(self._band(target, ceiling, self.replicates(near))[1]) or near
        for _ in range(MAX_TRIALS):
            found = self.simulate(n)
            least, aim, ample = self._band(target, ceiling, found.replicates)
            if found.rate < least < target:
                # Near the limit, a chance shortfall would multiply n, so look closer first.
                found = self._run(n, CLOSER * found.replicates, seconds=self.seconds)
                least, aim, ample = self._band(target, ceiling, found.replicates)
            short, enough = (short, found) if found.rate >= least else (n, enough)
            top = enough.n - 1 if enough else largest
            if least <= found.rate <= ample or short == top:
                break
            shift = aim - found.rate if enough is found else least - found.rate + aim - target
            shifted = self.guide.rise(self.guide(n) + shift) or math.inf
            if enough is found and shifted >= n:
                break
            n = self._within(shifted, short, top, bounded=enough is not None)
        return SampleSize("reached" if enough else "not found", enough or found, self.limit)

    def _within(self, proposal: float, short: int, top: int, *, bounded: bool) -> int:
        """The proposal if it is in (short, top] and no wild leap; otherwise a cautious step."""
        if bounded:
            return int(proposal) if short < proposal <= top else (short + top + 1) // 2
        return int(min(max(proposal, short + 1), 2 * short, top))

    def _at_peak(self, target: float, rungs: int | None) -> SampleSize:
        """The rate does not settle above the target, but it may pass through it."""
        limit, peak = self.limit, self.guide.climb(rungs)
        settles_below = limit is not None and limit.low <= target
        found = None
        if not limit or limit.low > target or self.guide(peak) > limit.rate + 1e-9:
            found = self.simulate(peak)
            # The best of many noisy points is asked for more than a 95% interval.
            if found.rate - 1.5 * (found.rate - found.low) >= target:
                return self._confirm(target, peak, found.rate, found)
        if not settles_below:
            return SampleSize("not found", found, limit)
        close = any(best and best.high >= target for best in (limit, found))
        return SampleSize("undecided" if close else "unreachable", found, limit)
