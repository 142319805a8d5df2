"""Poisson counts, under the log link."""

import math
from dataclasses import dataclass

import numpy as np

from selrate.families.base import Draws, Family
from selrate.families.rows import (
    EXP_SERIES,
    MAX_EXPONENT,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    SPARE,
    STEP,
    WEIGHT,
    excess_of_mean,
    exp,
    larger,
    polynomial,
)
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_TOTAL_COUNT

_BEND_SERIES = EXP_SERIES[:-2]  # of (eᵈ − 1 − d) / d²


def check_total(counts: Floats, what: str, remedy: str) -> None:
    if not (total := counts.sum(axis=-1).max(initial=0)) <= MAX_TOTAL_COUNT:
        raise InputError(
            f"{what} add up to {total:.2g}, and past {MAX_TOTAL_COUNT:.0e} floating point "
            f"cannot tell one model's likelihood from another's. {remedy}"
        )


def draw_counts(means: Floats, streams: Draws) -> Floats:
    check_total(
        means,
        "the mean counts exp(η) of a data set",
        "Use a smaller intercept or coefficients, or predictors with shorter tails.",
    )
    return streams.poisson(means)


def half_deviance(y: float, d: float) -> tuple[float, float, float]:
    """Half a row's deviance, y − μ and μ, given d = log(μ / max(y, 1)), with all their digits."""
    ratio = exp(d)
    # `bend` is eᵈ − 1 − d. Near 0 that difference loses its digits, and its series does not.
    bend = d * d * polynomial(_BEND_SERIES, d) if abs(d) < 0.15 else ratio - 1 - d
    return (y * bend, -y * (bend + d), y * ratio) if y > 0 else (ratio, -ratio, ratio)


class Counts(Family):
    """y is a count with mean exp(η). Deviances share one `constant`, so that they compare."""

    response = "count"
    needs = "counts"
    link = "log"

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def invalid(self, y: Floats) -> Flags:
        return (y < 0) | (y != np.round(y))

    def check(self, y: Floats, column: str) -> None:
        check_total(y, f"the counts of {column}", "Model their logarithm in the linear family.")

    def null_intercept(self, y: Floats, weights: Floats, offset: Floats) -> Floats:
        with np.errstate(all="ignore"):
            intercept = np.log(np.vecdot(weights, y) / np.vecdot(weights, np.exp(offset)))
        return np.where(np.isfinite(intercept), intercept, 0.0)

    def constant(self, y: Floats, weights: Floats | float = 1.0) -> Floats:
        from scipy.special import gammaln, xlogy  # slow to load

        # log y! − y·log y + y; for large y that difference loses the digits that Stirling's keeps.
        large = np.maximum(y, 1e4)
        stirling = np.log(2 * np.pi * large) / 2 + 1 / (12 * large)
        terms = np.where(y < 1e4, gammaln(y + 1) - xlogy(y, y) + y, stirling)
        return 2 * np.sum(weights * terms, axis=-1)


class Poisson(Counts):
    """y is a Poisson count."""

    name = "poisson"

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        return draw_counts(self.mean(eta), streams)

    def overdispersed(self, dispersion: float) -> Family | None:
        return _ClusteredCounts(dispersion)

    def information(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        log_ratio = np.minimum(eta - np.log(np.maximum(y, 1)), MAX_EXPONENT)
        return 2 * np.where(y > 0, y * (np.expm1(log_ratio) - log_ratio), np.exp(log_ratio))

    @staticmethod
    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        eta = rows[PREDICTOR]
        log_y = rows[SPARE]
        residual = rows[RESIDUAL]
        weight = rows[WEIGHT]
        for i in range(len(y) if fresh else 0):
            log_y[i] = math.log(y[i]) if y[i] > 0 else 0.0
        total = 0.0
        for i in range(len(y)):
            term, difference, mean = half_deviance(y[i], eta[i] - log_y[i])
            residual[i] = prior[i] * difference
            weight[i] = prior[i] * mean
            total += prior[i] * term
        return 2 * total

    @staticmethod
    def excess(rows: Floats, nuisance: Floats, predictors: int) -> tuple[float, float]:
        step = rows[STEP]
        weight = rows[WEIGHT]
        total = 0.0
        reach = 0.0
        for i in range(len(step)):
            total += weight[i] * excess_of_mean(step[i])
            reach = larger(reach, -step[i] if weight[i] > 0 else 0.0)
        return total, reach


@dataclass(frozen=True)
class _ClusteredCounts(Poisson):
    """Neyman's type A law: a Poisson number of clusters, each of a Poisson size."""

    dispersion: float

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        size = self.dispersion - 1
        return draw_counts(size * draw_counts(self.mean(eta) / size, streams), streams)
