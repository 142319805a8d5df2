"""Poisson counts, under the log link."""

import math
from dataclasses import dataclass

import numpy as np

from selrate.families.base import Draws, Family
from selrate.families.rows import (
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
)
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_TOTAL_COUNT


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


def half_deviance(y: float, log_ratio: float) -> tuple[float, float, float]:
    """Half a row's deviance, y − μ and μ, given log(μ / max(y, 1)). None is a small difference."""
    d = log_ratio
    ratio = exp(log_ratio)
    # `bend` is eᵈ − 1 − d. Near 0 that difference loses its digits, and its series does not.
    tail = 1 / 720 + d * (1 / 5040 + d * (1 / 40320 + d * (1 / 362880 + d * (1 / 3628800))))
    series = d * d * (1 / 2 + d * (1 / 6 + d * (1 / 24 + d * (1 / 120 + d * tail))))
    bend = series if abs(d) < 0.15 else ratio - 1 - d
    return (y * bend, -y * (bend + d), y * ratio) if y > 0 else (ratio, -ratio, ratio)


class Poisson(Family):
    """y is a Poisson count with mean exp(η)."""

    name = "poisson"
    response = "count"
    needs = "counts"
    link = "log"

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        return draw_counts(self.mean(eta), streams)

    def overdispersed(self, dispersion: float) -> Family | None:
        if self.nuisance:
            return None  # it estimates a dispersion of its own
        return _ClusteredCounts(dispersion)

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(eta)

    def information(self, eta: Floats) -> Floats:
        return self.mean(eta)

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        log_ratio = np.minimum(eta - np.log(np.maximum(y, 1)), 300)
        return 2 * np.where(y > 0, y * (np.expm1(log_ratio) - log_ratio), np.exp(log_ratio))

    def invalid(self, y: Floats) -> Flags:
        return (y < 0) | (y != np.round(y))

    def check(self, y: Floats, column: str = "the response") -> None:
        super().check(y, column)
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
