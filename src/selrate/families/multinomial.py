"""Unordered categories, each with a linear predictor for its log odds against the first."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from selrate.families.categorical import DEFAULT_CATEGORIES, Categorical, check_categories
from selrate.families.rows import (
    MEAN,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    SEPARATING,
    STEP,
    STRIDE,
    WEIGHT,
    excess_of_mean,
    exp,
    larger,
    log,
    mixed,
)
from selrate.support.arrays import Flags, Floats, Ints

# If each row's own category has more probability than this, multiples of the coefficients separate.
_MAJORITY = 0.501
# In `rows`, the SPARE vectors serve the first category as a linear predictor −1. Its η and its step
# stay zero, and its residual and weight, which nothing reads, are room for these.
_TOP = WEIGHT - STRIDE
_SCALE = RESIDUAL - STRIDE


@dataclass(frozen=True)
class Multinomial(Categorical):
    """log(P(y = k) / P(y = 0)) = η_k, as in nnet's `multinom`.

    An η with three axes is replicates × (K − 1) × n. One with fewer serves every category after
    the first.
    """

    name = "multinomial"
    settings = ("categories",)
    response = "unordered"

    categories: int = DEFAULT_CATEGORIES

    def __post_init__(self) -> None:
        check_categories(self.categories)

    @property
    def linear_predictors(self) -> int:
        return self.categories - 1

    def restricted(self, seen: Flags) -> tuple[Self, Ints, Ints]:
        predictors = np.where(seen[1:] & seen[0], seen[1:].cumsum() - 1, -1)
        return type(self)(max(int(seen.sum()), 2)), predictors, np.zeros(0, int)

    def probabilities(self, eta: Floats) -> Floats:
        eta = eta if eta.ndim == 3 else eta[..., None, :]
        logits = np.zeros((*eta.shape[:-2], self.categories, eta.shape[-1]))
        logits[..., 1:, :] = eta
        odds = np.exp(logits - logits.max(axis=-2, keepdims=True))
        return odds / odds.sum(axis=-2, keepdims=True)

    def joint_information(self, eta: Floats) -> Floats:
        mean = self.probabilities(eta).mT[..., 1:, None]
        return mean * (np.eye(self.linear_predictors) - mean.mT)

    @staticmethod
    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        first = rows[MEAN - STRIDE]
        top = rows[_TOP]
        scale = rows[_SCALE]
        total = unseparated = 0.0
        # `top` is each row's largest η. Less that, no exp overflows. A row adds
        # top − η_y + log Σ exp(η − top) to half the deviance, and `scale` has that sum.
        for i in range(len(y)):
            top[i] = scale[i] = 0.0
        for a in range(predictors):
            eta = rows[PREDICTOR + STRIDE * a]
            for i in range(len(y)):
                top[i] = max(top[i], eta[i])
        for a in range(-1, predictors):
            eta = rows[PREDICTOR + STRIDE * a]
            mean = rows[MEAN + STRIDE * a]
            for i in range(len(y)):
                mean[i] = exp(eta[i] - top[i])
                scale[i] += mean[i]
                total += prior[i] * (top[i] - eta[i]) if y[i] == a + 1 else 0.0
        for i in range(len(y)):
            total += prior[i] * log(scale[i], scale[i] - 1)
            scale[i] = 1 / scale[i]

        # 1 − μ is summed from the other categories, to keep its digits under separation.
        for a in range(-1, predictors):
            mean = rows[MEAN + STRIDE * a]
            rest = rows[WEIGHT + STRIDE * a]
            for i in range(len(y)):
                mean[i] = mean[i] * scale[i]
                unseparated += prior[i] if y[i] == a + 1 and not mean[i] > _MAJORITY else 0.0
            for i in range(len(y)):
                rest[i] = first[i]
            for b in range(a):
                other = rows[MEAN + STRIDE * b]
                others_rest = rows[WEIGHT + STRIDE * b]
                cross = rows[mixed(predictors, a, b)]
                for i in range(len(y)):
                    cross[i] = -prior[i] * mean[i] * other[i]
                    rest[i] += other[i]
                    others_rest[i] += mean[i]
        for a in range(predictors):
            mean = rows[MEAN + STRIDE * a]
            rest = rows[WEIGHT + STRIDE * a]
            residual = rows[RESIDUAL + STRIDE * a]
            for i in range(len(y)):
                residual[i] = prior[i] * (rest[i] if y[i] == a + 1 else -mean[i])
                rest[i] *= prior[i] * mean[i]
        return 2 * total if unseparated > 0 else SEPARATING

    @staticmethod
    def excess(rows: Floats, nuisance: Floats, predictors: int) -> tuple[float, float]:
        prior = rows[PRIOR]
        average = rows[_TOP]
        # A step u moves a category's mean μ to μ·(1 + u − ū), where ū = Σ μ·u is the `average`.
        for i in range(len(prior)):
            average[i] = 0.0
        for a in range(predictors):
            mean = rows[MEAN + STRIDE * a]
            step = rows[STEP + STRIDE * a]
            for i in range(len(prior)):
                average[i] += mean[i] * step[i]
        total = reach = 0.0
        for a in range(-1, predictors):
            mean = rows[MEAN + STRIDE * a]
            step = rows[STEP + STRIDE * a]
            for i in range(len(prior)):
                total += prior[i] * mean[i] * excess_of_mean(step[i] - average[i])
                reach = larger(reach, average[i] - step[i] if prior[i] > 0 else 0.0)
        return total, reach
