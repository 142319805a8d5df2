"""The rate near one sample size, estimated from all the simulations around it.

    rate = P(every true predictor is retained) × P(no noise predictor is, given that).

Each factor is nearly a straight line on a scale of its own. The probit of the first is linear in
√n, as a test's power is. The second is exp(−hazard), and the log of its hazard is linear in log n;
or, where the large-sample theory gives it, it differs from the theory's by c / n, as Bartlett's
correction does. Then a cheap simulation at a small n, where that difference is plain to see,
settles it at a large one. The lines are fitted by weighted least squares, and distant points count
for less.

Throughout, a size is measured by its *scale*: its rows beyond the fewest possible, over those of
the centre.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from selrate.planning.sample_size.crossings import RateCurve
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations
from selrate.support.arrays import Flags, Floats
from selrate.support.limits import MAX_N

NEAR = 1.5  # sizes within this factor of one another
REACH = 4.5  # no simulation beyond this factor of the centre is used
HALF = 1 / 1.9  # a scale of about one half, after rounding
# A slope needs a simulation on each side: the scales that will serve, and one to add if none do.
FLANKS = ((1 / 3, HALF, 1 / 2), (1.3, 3, 1.495))
CURVATURE = 0.15  # a line's error is this many times the squared distance, in log n
PROBIT_SLOPE_SD = 30  # of the vague priors on the two slopes
HAZARD_SLOPE_SD = 3
# A curve is read at scales of √2 to these powers; if it extrapolates, up to the last.
LOWEST_POWER = -12
HIGHEST_POWER = 6
EXTRAPOLATED_POWER = 79

THEORY_REACH = 8  # the theory's error is measured this many times below the centre
THEORY_ROWS = 20  # but its expansion in 1 / n needs so many rows for each parameter
THEORY_MISFIT = 0.3  # the share of the theory's error at a distant size that may not follow c / n
THEORY_ERROR = 50  # the prior standard deviation of c, for each parameter
FEWEST_OVERFITS = 10  # the log of a smaller count is too biased to use
CONTRADICTED = 4  # standard errors
_TINY_VARIANCE = 1e-12  # stands for that of an exact value

# From n and a number of standard errors to a probability.
Factor = Callable[[int, float], float]


def are_near(n: int, other: int) -> bool:
    return 1 / NEAR <= n / other <= NEAR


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
        """Its height, moved by so many standard errors."""
        row = np.array([1, x])
        return float(row @ self.coefficients + errors * math.sqrt(row @ self.covariance @ row))


class _Counts(NamedTuple):
    """An entry for each simulated size."""

    n: Floats
    scale: Floats
    distance: Floats
    """From the centre: the size of the scale's log."""
    replicates: Floats
    retained: Floats
    """Data sets in which every true predictor was selected."""
    overfit: Floats
    """Those of them in which noise was too, if that counts as a miss."""

    def where(self, chosen: Flags) -> "_Counts":
        return _Counts(*(column[chosen] for column in self))

    def within(self, factor: float) -> Flags:
        return self.distance <= math.log(factor)

    @property
    def lost(self) -> Floats:
        return 1 - self.retained / self.replicates


class LocalCurve:
    """The rate around `centre`. Making one runs the few more simulations that the slopes need."""

    def __init__(self, centre: int, simulations: Simulations, theory: LargeSample) -> None:
        self.centre = centre
        self._simulations = simulations
        self._floor = simulations.ladder[0] - 1
        simulations.short(centre)
        for flank in FLANKS:
            simulations.short(self._size_between(*flank))

        by_theory = self._no_overfit_by_theory(theory)
        seen = self._counts()
        seen = seen.where(seen.within(REACH))
        no_overfit = by_theory or self._no_overfit(seen.where(seen.retained > 0))

        # Beside overfitting, losses are negligible if there were none even at half the size.
        half = seen.scale[seen.scale <= HALF].max(initial=0) if no_overfit else 0
        loses = seen.lost[seen.scale >= half].any()
        retention = self._retention(seen) if loses else _certain
        self._factors = retention, no_overfit or _certain

        self.extrapolates = by_theory and not loses
        """Does it hold at every larger n?"""
        highest = EXTRAPOLATED_POWER if self.extrapolates else HIGHEST_POWER
        scales = (2 ** (power / 2) for power in range(LOWEST_POWER, highest + 1))
        self._trusted = sorted({min(self._size(scale), MAX_N) for scale in scales})

    def rate(self, n: int, errors: float = 0.0) -> float:
        """The estimate, moved by so many standard errors. The factors' errors are independent."""
        retention, no_overfit = self._factors
        first = retention(n, 0)
        second = no_overfit(n, 0)
        by_first = (retention(n, errors) - first) * second
        by_second = (no_overfit(n, errors) - second) * first
        return first * second + math.copysign(math.hypot(by_first, by_second), errors)

    def rise(self, level: float, errors: float = 0.0) -> int | None:
        """The n, nearest the centre, at which the moved estimate rises through `level`."""
        return RateCurve(lambda n: self.rate(n, errors), self._trusted, self.centre).rise(level)

    def _scale(self, n: int) -> float:
        return (n - self._floor) / (self.centre - self._floor)

    def _size(self, scale: float) -> int:
        return self._floor + max(1, round(scale * (self.centre - self._floor)))

    def _size_between(self, low: float, high: float, otherwise: float) -> int:
        """The simulated size between these scales that is nearest the centre, or else a new one."""
        sizes = self._simulations.sizes
        new = min(max(self._size(otherwise), sizes[0]), sizes[-1])
        tried = [n for n in sorted(self._simulations.asked) if low <= self._scale(n) <= high]
        return min(tried, key=lambda n: abs(n - self.centre), default=new)

    def _counts(self) -> _Counts:
        rows = [
            (seen.n, self._scale(seen.n), seen.replicates, seen.rate, seen.overfit)
            for seen in self._simulations.done
        ]
        n, scale, total, rate, overfit = np.array(rows, float).T
        overfit *= self._simulations.goal == "exact"  # the other goal's rate includes them
        retained = np.round(total * (rate + overfit))
        return _Counts(n, scale, abs(np.log(scale)), total, retained, np.round(total * overfit))

    def _retention(self, seen: _Counts) -> Factor:
        share = (seen.retained + 0.5) / (seen.replicates + 1)
        probit = special.ndtri(share)
        # By the delta method: the share's variance over the normal density squared.
        variance = share * (1 - share) / seen.replicates * 2 * math.pi * np.exp(probit**2)
        ends = _ends(seen.retained, seen.replicates)
        x = np.sqrt(seen.scale) - 1
        line = _censored_line(seen, x, probit, variance, ends, PROBIT_SLOPE_SD)
        return lambda n, errors: special.ndtr(line.at(math.sqrt(self._scale(n)) - 1, errors))

    def _no_overfit(self, seen: _Counts) -> Factor | None:
        """None if it is certain."""
        if not seen.overfit.any():
            return None
        ends = _ends(seen.overfit, seen.retained)
        line = _censored_line(seen, np.log(seen.scale), *_log_hazard(seen), ends, HAZARD_SLOPE_SD)
        return lambda n, errors: _survival(line.at(math.log(self._scale(n)), -errors))

    def _no_overfit_by_theory(self, theory: LargeSample) -> Factor | None:
        """The theory's hazard times exp(shift + c / scale), where the shift is due to correlation.

        None if there is no theory, if most misses are not overfits, or if simulation contradicts
        it.
        """
        seen = self._counts()
        near = seen.where(seen.within(NEAR))
        mostly_overfits = near.overfit.sum() >= (near.replicates - near.retained).sum()
        if not (theory.noise and mostly_overfits):
            return None
        least = min(1 / 2, max(1 / THEORY_REACH, THEORY_ROWS * theory.parameters / self.centre))
        if least < 1 / 2:
            self._simulations.full(self._size_between(least, 2 * least, least))
        seen = self._counts()
        seen = seen.where(seen.scale >= 0.9 * least)  # a size is rounded
        lost_at_centre = seen.lost[seen.distance.argmin()]

        # The excess of each simulation's log hazard over the theory's.
        shift, shift_variance = theory.effect_of_correlation(self.centre)
        hazard = np.array([theory.hazard(n) for n in seen.n])
        expected = -np.expm1(-hazard * math.exp(shift)) * seen.retained
        usable = np.maximum(expected, seen.overfit) >= FEWEST_OVERFITS
        seen = seen.where(usable)
        observed, variance = _log_hazard(seen)
        excess = observed - np.log(np.maximum(hazard[usable], np.finfo(float).tiny))
        # Retention and overfitting are independent only if the predictors are, so losses add doubt.
        misfit = THEORY_MISFIT * np.hypot(excess - shift, seen.lost) * -np.expm1(-seen.distance)

        # The theory itself is one more point, at n = ∞.
        x = np.append(1 / seen.scale, 0)
        y = np.append(excess, shift)
        theory_variance = shift_variance + (THEORY_MISFIT * lost_at_centre) ** 2
        variance = np.append(variance + misfit**2, theory_variance) + _TINY_VARIANCE
        line = _Line.through(x, y, variance, THEORY_ERROR * theory.parameters / self.centre)
        residual = y - [line.at(value) for value in x]
        # A count that is high by chance understates the variance of its own log.
        if (residual**2 > CONTRADICTED**2 * variance * np.exp(np.clip(residual, 0, 1))).any():
            return None
        return lambda n, errors: _survival(line.at(1 / self._scale(n), -errors)) ** theory.hazard(n)


def _certain(n: int, errors: float) -> float:
    return 1.0


def _ends(count: Floats, trials: Floats) -> Floats:
    """1 where the share is 1, −1 where it is 0, and 0 between."""
    return np.trunc(2 * count / trials - 1)


def _censored_line(
    seen: _Counts, x: Floats, y: Floats, variance: Floats, ends: Floats, slope_sd: float
) -> _Line:
    """A share of 0 or 1 says only that y is at least so extreme; `ends` is then −1 or 1.

    Such a point is used only if the line through the others is less extreme than it. Near the
    centre, it is enough that the line may be so, by a standard error.
    """
    variance = variance + (CURVATURE * seen.distance**2) ** 2
    used = ends == 0
    if not used.any():
        used = ~used
    line = _Line.through(x[used], y[used], variance[used], slope_sd)
    inwards = -ends * seen.within(NEAR)
    used |= ends * (y - list(map(line.at, x, inwards))) > 0
    return _Line.through(x[used], y[used], variance[used], slope_sd)


def _log_hazard(seen: _Counts) -> tuple[Floats, Floats]:
    """log(−log P(no overfit)), and its variance by the delta method."""
    share = (seen.overfit + 0.5) / (seen.retained + 1)
    hazard = -np.log1p(-share)
    return np.log(hazard), share / (1 - share) / np.maximum(seen.retained, 1) / hazard**2


def _survival(log_hazard: float) -> float:
    return math.exp(-math.exp(min(log_hazard, 6)))  # past that it is 0, and exp would overflow
