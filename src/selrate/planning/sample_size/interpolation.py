"""The rate near one sample size, estimated from all the simulations around it.

    rate = P(every true predictor is retained) × P(no noise predictor is, given that).

Each factor is nearly a straight line on a scale of its own. The probit of the first is linear in
√n, as a test's power is. The log of minus the log of the second is linear in log n; or, where the
large-sample theory gives it, it differs from the theory's by c / n, as Bartlett's correction does.
Then a cheap simulation at a small n, where that difference is plain to see, settles it at a large
one. The lines are fitted by weighted least squares, and distant points count for less.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from selrate.planning.sample_size.crossings import RateCurve
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations
from selrate.studies.study import MAX_N
from selrate.support.arrays import Flags, Floats

NEAR = 1.5  # sizes within this factor of one another
REACH = 4.5  # no simulation beyond this factor of the centre is used
THEORY_REACH = 8  # but the theory's error is measured this many times lower
CURVATURE = 0.15  # a line's error is this many times the squared distance, in log n
THEORY_MISFIT = 0.3  # the share of the theory's error at a distant size that may not follow c / n
THEORY_ERROR = 50  # the prior standard deviation of c, for each predictor
CONTRADICTED = 4  # standard errors

# From n and a number of standard errors to a probability.
Factor = Callable[[int, float], float]


class _Line(NamedTuple):
    coefficients: Floats
    covariance: Floats

    @classmethod
    def through(cls, x: Floats, y: Floats, variance: Floats, slope_sd: float) -> Self:
        """The slope has a vague normal prior, so that one point is enough."""
        design = np.column_stack([np.ones(len(x)), x])
        weighted = design.T / variance
        covariance = np.linalg.inv(weighted @ design + np.diag([0, slope_sd**-2]))
        return cls(covariance @ weighted @ y, covariance)

    def at(self, x: float, errors: float = 0.0) -> float:
        row = np.array([1, x])
        return float(row @ self.coefficients + errors * math.sqrt(row @ self.covariance @ row))


class _Counts(NamedTuple):
    """An entry for each simulated size. `scale` is its n − p over the centre's."""

    n: Floats
    scale: Floats
    replicates: Floats
    retained: Floats
    overfit: Floats

    def where(self, chosen: Flags) -> "_Counts":
        return _Counts(*(column[chosen] for column in self))

    @property
    def distance(self) -> Floats:
        return np.abs(np.log(self.scale))

    @property
    def lost(self) -> Floats:
        return 1 - self.retained / self.replicates


@dataclass(frozen=True)
class LocalCurve:
    factors: list[Factor]
    sizes: list[int]
    """Where it may be trusted."""
    centre: int
    uses_theory: bool
    extrapolates: bool
    """Does it hold at every larger n?"""

    @classmethod
    def around(cls, centre: int, simulations: Simulations, theory: LargeSample) -> Self:
        """It runs the few more simulations that the slopes need."""
        floor, sizes = simulations.ladder[0] - 1, simulations.sizes

        def scale(n: int) -> float:
            return (n - floor) / (centre - floor)

        def scaled(factor: float) -> int:
            return floor + max(1, round(factor * (centre - floor)))

        def counts() -> _Counts:
            rows = [(r.n, r.replicates, r.rate, r.overfit) for r in simulations.done]
            n, total, rate, overfit = np.array(rows, float).T
            overfit *= simulations.goal == "exact"
            shares = np.round(total * (rate + overfit)), np.round(total * overfit)
            return _Counts(n, (n - floor) / (centre - floor), total, *shares)

        simulations.short(centre)
        for low, high in (1 / 3, 1 / 1.9), (1.3, 3):
            beside = [r.n for r in simulations.done if low <= scale(r.n) <= high]
            new = min(max(scaled(min(max(1 / 2, low * 1.15), high)), sizes[0]), sizes[-1])
            simulations.short(min(beside, key=lambda n: abs(scale(n) - 1), default=new))

        no_overfit, seen = None, counts()
        near = seen.where(seen.distance <= math.log(NEAR))
        overfits = near.overfit.sum() >= (near.replicates - near.retained).sum()
        if simulations.goal == "exact" and theory.gives_overfitting and overfits:
            # The expansion in 1 / n needs a good many rows for each predictor.
            least = min(1 / 2, max(1 / THEORY_REACH, 20 * theory.parameters / centre))
            beside = [r.n for r in simulations.done if least <= scale(r.n) <= 2 * least]
            if least < 1 / 2:
                simulations.full(beside[0] if beside else max(scaled(least), sizes[0]))
            seen = counts()
            no_overfit = _by_theory(seen.where(seen.scale >= 0.9 * least), scale, centre, theory)
        seen = seen.where(seen.distance <= math.log(REACH))
        none_added = no_overfit or _no_overfit(seen, scale)
        # Beside overfitting, losses are negligible if there were none even at half the size.
        half = seen.scale[seen.scale <= 1 / 1.9].max(initial=0) if none_added else 0
        retention = _retention(seen, scale) if seen.lost[seen.scale >= half].any() else None
        factors = [retention, none_added]
        extrapolates = no_overfit is not None and retention is None
        steps = range(-12, 80 if extrapolates else 7)
        trusted = sorted({min(scaled(2 ** (k / 2)), MAX_N) for k in steps})
        return cls([f for f in factors if f], trusted, centre, no_overfit is not None, extrapolates)

    def rate(self, n: int, errors: float = 0.0) -> float:
        """The estimate, moved by so many standard errors."""
        rate = math.prod(values := [factor(n, 0) for factor in self.factors])
        changes = [
            (factor(n, errors) - values[i]) * math.prod(values[:i] + values[i + 1 :])
            for i, factor in enumerate(self.factors)
        ]
        return rate + math.copysign(math.hypot(*changes), errors)

    def rise(self, level: float, errors: float = 0.0) -> int | None:
        """The n, nearest the centre, at which the moved estimate rises through `level`."""
        return RateCurve(lambda n: self.rate(n, errors), self.sizes, self.centre).rise(level)


def _retention(seen: _Counts, scale: Callable[[int], float]) -> Factor:
    share = (seen.retained + 0.5) / (seen.replicates + 1)
    probit = special.ndtri(share)
    variance = share * (1 - share) / seen.replicates * 2 * math.pi * np.exp(probit**2)
    ends = np.select([seen.lost == 0, seen.lost == 1], [1, -1])
    line = _censored_line(seen, np.sqrt(seen.scale) - 1, probit, variance, ends, slope_sd=30)
    return lambda n, errors: float(special.ndtr(line.at(math.sqrt(scale(n)) - 1, errors)))


def _no_overfit(seen: _Counts, scale: Callable[[int], float]) -> Factor | None:
    """None if it is certain."""
    seen = seen.where(seen.retained > 0)
    if not seen.overfit.any():
        return None
    ends = np.select([seen.overfit == seen.retained, seen.overfit == 0], [1, -1])
    line = _censored_line(seen, np.log(seen.scale), *_log_hazard(seen), ends, slope_sd=3)
    return lambda n, errors: _survival(line.at(math.log(scale(n)), -errors))


def _by_theory(
    seen: _Counts, scale: Callable[[int], float], centre: int, theory: LargeSample
) -> Factor | None:
    """None if the simulations contradict it."""
    at_centre = seen.lost[seen.distance.argmin()]
    shift, shift_variance = theory.effect_of_correlation(centre)
    hazard = np.array([theory.hazard(int(n)) for n in seen.n])
    # The log of a count that is expected to be small is too biased to use.
    usable = np.maximum(-np.expm1(-hazard * math.exp(shift)) * seen.retained, seen.overfit) >= 10
    seen, hazard = seen.where(usable), np.maximum(hazard[usable], 1e-300)
    observed, variance = _log_hazard(seen)
    excess = observed - np.log(hazard)
    # Retention and overfitting are independent only if the predictors are.
    misfit = THEORY_MISFIT * np.hypot(excess - shift, seen.lost) * -np.expm1(-seen.distance)
    x, y = np.append(1 / seen.scale, 0), np.append(excess, shift)
    variance = np.append(variance + misfit**2, shift_variance + (THEORY_MISFIT * at_centre) ** 2)
    line = _Line.through(x, y, variance + 1e-12, THEORY_ERROR * theory.parameters / centre)
    residual = y - [line.at(value) for value in x]
    # A count that is high by chance understates the variance of its own log.
    expected_variance = variance * np.exp(np.clip(residual, 0, 1)) + 1e-12
    if (residual**2 > CONTRADICTED**2 * expected_variance).any():
        return None
    return lambda n, errors: _survival(line.at(1 / scale(n), -errors)) ** theory.hazard(n)


def _censored_line(
    seen: _Counts, x: Floats, y: Floats, variance: Floats, ends: Floats, *, slope_sd: float
) -> _Line:
    """A share of 0 or 1 says only that y is at least so extreme; `ends` is then −1 or 1."""
    variance = variance + (CURVATURE * seen.distance**2) ** 2
    used = ends == 0 if (ends == 0).any() else seen.distance <= math.log(REACH)
    line = _Line.through(x[used], y[used], variance[used], slope_sd)
    # It counts only where the other points leave that in doubt, and if far away, make it unlikely.
    errors = -ends * (seen.distance <= math.log(NEAR))
    used |= ends * (y - list(map(line.at, x, errors))) > 0
    return _Line.through(x[used], y[used], variance[used], slope_sd)


def _log_hazard(seen: _Counts) -> tuple[Floats, Floats]:
    """log(−log P(no overfit)), and its variance."""
    share = (seen.overfit + 0.5) / (seen.retained + 1)
    hazard = -np.log1p(-share)
    return np.log(hazard), share / (1 - share) / np.maximum(seen.retained, 1) / hazard**2


def _survival(log_hazard: float) -> float:
    return math.exp(-math.exp(min(log_hazard, 6)))
