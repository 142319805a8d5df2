"""Successes in one trial or in several, under the logit link."""

import math
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from selrate.families.base import Draws, Family
from selrate.families.rows import (
    CLEARLY_POSITIVE,
    KEPT,
    MEAN,
    OFFSET,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    SEPARATING,
    SPARE,
    STEP,
    WEIGHT,
    excess_of_odds,
    exp,
    larger,
    log1p,
)
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_TRIALS


def expit(eta: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -eta))


class Logistic(Family):
    """y is 1 with probability 1 / (1 + exp(−η)), and otherwise 0."""

    name = "logistic"
    response: ClassVar[Literal["binary", "count"]] = "binary"
    needs = "0 or 1"
    link = "logit"

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        with np.errstate(over="ignore"):
            return 1.0 * (streams.uniform(eta.shape[-1]) * (1 + np.exp(-eta)) < 1)

    def mean(self, eta: Floats) -> Floats:
        return expit(eta)

    def information(self, eta: Floats) -> Floats:
        odds = np.exp(-np.abs(eta))
        return odds / (1 + odds) ** 2

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        # log(1 + exp(η)), in little over half the time of `np.logaddexp`.
        return 2 * (np.log1p(np.exp(-abs(eta))) + np.maximum(eta, 0) - y * eta)

    def invalid(self, y: Floats) -> Flags:
        return (y != 0) & (y != 1)

    @staticmethod
    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        offset = rows[OFFSET]
        eta = rows[PREDICTOR]
        residual = rows[RESIDUAL]
        weight = rows[WEIGHT]
        p = rows[MEAN]
        q = rows[SPARE]
        if fresh:  # the saturated model's log-likelihood, which is 0 for a binary y
            saturated = 0.0
            for i in range(len(y)):
                if y[i] * (1 - y[i]) > 0:
                    saturated += prior[i] * (y[i] * math.log(y[i] / (1 - y[i])) + math.log1p(-y[i]))
            nuisance[KEPT, 0] = saturated
        # The loops are apart so that each vectorises. Until the last, `weight` has the odds of the
        # less likely outcome, exp(−|η|), which cannot overflow.
        for i in range(len(y)):
            weight[i] = exp(-abs(eta[i]))
        total = nuisance[KEPT, 0]
        unseparated = 0.0
        for i in range(len(y)):
            total += prior[i] * (log1p(weight[i]) + eta[i] * ((1.0 if eta[i] > 0 else 0.0) - y[i]))
            # Xβ separates if it is positive at every success and negative at every failure.
            side = eta[i] - offset[i]
            misplaced_successes = 0.0 if side > CLEARLY_POSITIVE else y[i]
            misplaced_failures = 0.0 if side < -CLEARLY_POSITIVE else 1 - y[i]
            unseparated += prior[i] * (misplaced_successes + misplaced_failures)
        for i in range(len(y)):
            likely = 1 / (1 + weight[i])
            unlikely = weight[i] * likely
            success, failure = (likely, unlikely) if eta[i] > 0 else (unlikely, likely)
            residual[i] = prior[i] * (y[i] * failure - (1 - y[i]) * success)
            weight[i] = prior[i] * likely * unlikely
            p[i] = success
            q[i] = failure
        return 2 * total if unseparated > 0 else SEPARATING

    @staticmethod
    def excess(rows: Floats, nuisance: Floats, predictors: int) -> tuple[float, float]:
        prior = rows[PRIOR]
        step = rows[STEP]
        p = rows[MEAN]
        q = rows[SPARE]
        total = 0.0
        reach = 0.0
        for i in range(len(step)):
            term, share = excess_of_odds(p[i], q[i], step[i])
            total += prior[i] * term
            reach = larger(reach, share if prior[i] > 0 else 0.0)
        return total, reach


@dataclass(frozen=True, eq=False)
class Binomial(Logistic):
    """y counts the successes in `trials` trials: one number, or one for each row."""

    name = "binomial"
    settings = ("trials",)
    response = "count"
    link = "logit"
    needs = "whole numbers from 0 to the number of trials"

    trials: int | Floats = 10

    def __post_init__(self) -> None:
        trials = np.asarray(self.trials)
        if trials.dtype.kind not in "iuf":
            raise InputError(f"trials: expected whole numbers, got {self.trials!r}")
        if (bad := (trials < 1) | (trials > MAX_TRIALS) | (trials != np.round(trials))).any():
            raise InputError(
                f"trials: expected whole numbers from 1 to {MAX_TRIALS:,}, got {trials[bad][0]:g}"
            )

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        return streams.binomial(np.asarray(self.trials, float), expit(eta))

    def overdispersed(self, dispersion: float) -> Family | None:
        if np.min(self.trials) == 1:
            return None  # one trial's variance follows from its mean
        return _CorrelatedTrials(self.trials, dispersion)

    def mean(self, eta: Floats) -> Floats:
        return self.trials * expit(eta)

    def information(self, eta: Floats) -> Floats:
        return self.trials * super().information(eta)

    def deviance(self, y: Floats, eta: Floats) -> Floats:
        from scipy.special import entr  # slow to load

        share = y / self.trials
        return self.trials * (super().deviance(share, eta) - 2 * (entr(share) + entr(1 - share)))

    def invalid(self, y: Floats) -> Flags:
        return (y < 0) | (y > self.trials) | (y != np.round(y))

    def as_fitted(self, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        return y / self.trials, weights * self.trials

    def constant(self, y: Floats, weights: Floats | float = 1.0) -> Floats:
        from scipy.stats import binom  # slow to load

        return -2 * np.sum(weights * binom.logpmf(y, self.trials, y / self.trials), axis=-1)


@dataclass(frozen=True, eq=False)
class _CorrelatedTrials(Binomial):
    """Each of a row's trials copies a shared one, with a chance that sets their correlation."""

    dispersion: float = 1.0

    def draw(self, eta: Floats, streams: Draws) -> Floats:
        trials = np.asarray(self.trials, float)
        chance = expit(eta)
        copying = np.sqrt(np.minimum((self.dispersion - 1) / (trials - 1), 1))
        shared = streams.uniform(eta.shape[-1]) < chance
        return streams.binomial(trials, (1 - copying) * chance + copying * shared)
