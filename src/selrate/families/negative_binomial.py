"""Overdispersed counts, under the log link, with variance μ + μ²/θ.

Every model estimates θ. Newton's method works on ν, where 1/θ = (sinh²ν + FLOOR)·Σy / Σy².
For large ν that is a log scale, on which the likelihood is concave. Counts that vary no more than
Poisson's have θ = ∞, and that boundary becomes an ordinary maximum at ν = 0.

The log-likelihood is written as that of the saturated model less half the deviance, with
Stirling's error S in place of log Γ (Loader 2000), so that large θ or y cost no digits.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

from selrate.families.base import Draws
from selrate.families.poisson import Counts, draw_counts
from selrate.families.rows import (
    ESTIMATE,
    IMPOSSIBLE,
    INFORMATION,
    KEPT,
    MAX_EXPONENT,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    SCORE,
    VALUE,
    WEIGHT,
    WIDTH,
    exp,
    log,
    mixed,
    polynomial,
)
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError

FLOOR = 1e-12
# What the kernel keeps: the tally of each count below WIDTH, and four summaries. The last two are
# the latest deviance, and the one from which `search/glm/dispersion.py` last looked for a better.
TALLIES = KEPT
SUMMARIES = KEPT + 1
SCALE, NU_AT_ZERO, DEVIANCE, SCANNED = range(4)
POISSON_THETA = 1e30  # stands for θ = ∞, which the kernel cannot write
# Series, highest power first. Those of S(x) and of its first two derivatives are in 1/x².
_STIRLING = -1 / 1680, 1 / 1260, -1 / 360, 1 / 12
_STIRLING_FIRST = -1 / 240, 1 / 252, -1 / 120, 1 / 12
_STIRLING_SECOND = -1 / 30, 1 / 42, -1 / 30, 1 / 6
_BEND_SERIES = -4 / 5, 3 / 4, -2 / 3, 1 / 2  # of (log(1 + z) − z / (1 + z)) / z²


@dataclass(frozen=True)
class NegativeBinomial(Counts):
    """y is a count with mean μ = exp(η) and variance μ + μ²/θ, as in MASS's `glm.nb`."""

    name = "negative-binomial"
    settings = ("theta",)
    has_several_maxima = True

    theta: float = 1.0

    def __post_init__(self) -> None:
        if isinstance(self.theta, bool | str) or not self.theta > 0:
            raise InputError(f"theta: expected a positive number, got {self.theta!r}")

    @property
    def nuisance(self) -> tuple[str, ...]:
        return ("theta",)

    def at(self, nuisance: Floats) -> Self:
        return replace(self, theta=float(nuisance[0]))

    def at_boundary(self, nuisance: Floats) -> Flags:
        return nuisance[:, 0] >= POISSON_THETA

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        theta = min(self.theta, POISSON_THETA)
        return draw_counts(self.mean(eta) * streams.gamma(theta, eta.shape[-1]) / theta, streams)

    def information(self, eta: Floats) -> Floats:
        return 1 / (self.mean(-eta) + 1 / self.theta)

    @staticmethod
    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        eta = rows[PREDICTOR]
        residual = rows[RESIDUAL]
        weight = rows[WEIGHT]
        cross = rows[mixed(1, 1, 0)]
        if fresh:
            _summarise(y, prior, nuisance[TALLIES], nuisance[SUMMARIES])
        # The parameter is ν less its starting value, so that a fit may start from zero.
        nu = nuisance[VALUE, 0] + nuisance[SUMMARIES, NU_AT_ZERO]
        if abs(nu) > 100:
            return IMPOSSIBLE
        spread = math.sinh(nu) ** 2 + FLOOR
        alpha = spread / nuisance[SUMMARIES, SCALE]
        theta = 1 / alpha
        slope = math.sinh(2 * nu) / spread

        # −ℓ, and its first two derivatives in log α = −log θ.
        total, first, second = _saturated(y, prior, nuisance[TALLIES], theta)
        for i in range(len(y)):
            weight[i] = exp(eta[i])
        # With ratio = (1 + αμ) / (1 + αy) = 1 + z, half a row's deviance is
        # y·log(ratio·y / μ) + θ·log(ratio). `half` is its first term, and `bend`, which is
        # θ·(log(1 + z) − z / (1 + z)), is minus its derivative in log α.
        for i in range(len(y)):
            mean = weight[i]
            over_y = 1 / (1 + alpha * y[i])
            over_mean = 1 / (1 + alpha * mean)
            z = alpha * (mean - y[i]) * over_y
            ratio = (1 + alpha * mean) * over_y
            per_mean = over_y / mean
            # Where `exp` is cut off, both terms go on rising, in straight lines.
            log_ratio = log(ratio, z) + max(eta[i] - MAX_EXPONENT, 0.0)
            half = y[i] * log(
                (1 + alpha * mean) * max(y[i], 1.0) * per_mean, (y[i] - mean) * per_mean
            )
            half -= y[i] * min(eta[i] + MAX_EXPONENT, 0.0)
            score = (y[i] - mean) * over_mean
            series = z * z * polynomial(_BEND_SERIES, z)
            bend = theta * (series if abs(z) < 1e-3 else log_ratio + alpha * score)
            total += prior[i] * (half + theta * log_ratio)
            first -= prior[i] * bend
            second += prior[i] * (bend - alpha * score * score * over_y)
            residual[i] = prior[i] * score
            weight[i] = prior[i] * mean * (1 + alpha * y[i]) * over_mean * over_mean
            cross[i] = slope * prior[i] * score * alpha * mean * over_mean

        # By the chain rule, from log α to ν: `slope` and `curve` are log α's two derivatives.
        curve = 2 * math.cosh(2 * nu) / spread - slope * slope
        nuisance[SCORE, 0] = -first * slope
        nuisance[INFORMATION, 0] = second * slope * slope + first * curve
        # Close to the boundary, a deviance that is linear in 1/θ has its least value there.
        at_boundary = spread < 1e-8 or (spread < 0.01 and first > max(second / 2, 0.0))
        nuisance[ESTIMATE, 0] = POISSON_THETA if at_boundary else theta
        nuisance[SUMMARIES, DEVIANCE] = 2 * total
        return 2 * total


def _summarise(y: Floats, prior: Floats, small: Floats, summaries: Floats) -> None:
    """Tally the small counts, and find a ν to start from, which errs on the large side."""
    for count in range(WIDTH):
        small[count] = 0.0
    total = first = second = 0.0
    for i in range(len(y)):
        if y[i] < WIDTH:
            small[int(y[i])] += prior[i]
        total += prior[i]
        first += prior[i] * y[i]
        second += prior[i] * y[i] * y[i]
    mean, scale = (first / total, second / first) if first > 0 else (1.0, 1.0)
    summaries[SCALE] = scale
    summaries[NU_AT_ZERO] = math.asinh(math.sqrt(max((scale - mean - 1) / mean * scale, 0.25)))
    summaries[SCANNED] = -1.0


def _saturated(y: Floats, prior: Floats, small: Floats, theta: float) -> tuple[float, float, float]:
    """Σ ½·log(1 + y/θ) + S(θ) − S(y + θ), and its first two derivatives in −log θ."""
    total = first = second = weights = 0.0
    alpha = 1 / theta
    for i in range(len(y)):
        inverse = 1 / (y[i] + theta)
        s, s1, s2 = _stirling_series(inverse if y[i] >= WIDTH else 0.0, theta)
        share = y[i] * inverse
        total += prior[i] * (log(1 + alpha * y[i], alpha * y[i]) / 2 - s)
        first += prior[i] * (share / 2 - s1)
        second += prior[i] * (share * theta * inverse / 2 - s2)
        weights += prior[i]
    # Where the series fails, S(x) = S(x + 1) + (x + ½)·log(1 + 1/x) − 1.
    s, s1, s2 = _stirling_series(1 / (theta + WIDTH), theta)
    for count in range(WIDTH - 1, -1, -1):
        x = theta + count
        if x >= WIDTH:
            s, s1, s2 = _stirling_series(1 / x, theta)
        else:
            step = math.log1p(1 / x)
            product = x * (x + 1)
            rise = theta * (step - (x + 0.5) / product)
            s = s + (x + 0.5) * step - 1
            s1 -= rise
            s2 += rise + (theta / product) ** 2 / 2
        times = (weights if count == 0 else 0.0) - small[count]
        total += times * s
        first += times * s1
        second += times * s2
    return total, first, second


def _stirling_series(inverse: float, theta: float) -> tuple[float, float, float]:
    """S at x = 1/inverse ≥ 16, and its first two derivatives in −log θ when x is θ + a count."""
    t = inverse * inverse
    share = theta * inverse
    value = inverse * polynomial(_STIRLING, t)
    first = share * inverse * polynomial(_STIRLING_FIRST, t)
    second = share * share * inverse * polynomial(_STIRLING_SECOND, t)
    return value, first, second - first
