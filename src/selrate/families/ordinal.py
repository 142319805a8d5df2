"""Ordered categories, under proportional odds.

With F the logistic distribution function, a = ζ_y − η and b = ζ_{y−1} − η, a row's probability
F(a) − F(b) equals F(a) · F(−b) · (1 − exp(b − a)). So the likelihood is that of two Bernoulli rows
and of a geometric one in the gap between two thresholds, and the certified bound is theirs.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from selrate.families.binomial import expit
from selrate.families.categorical import DEFAULT_CATEGORIES, Categorical, check_categories
from selrate.families.rows import (
    CHANGE,
    CLEARLY_POSITIVE,
    ESTIMATE,
    IMPOSSIBLE,
    INFORMATION,
    KEPT,
    MAX_EXPONENT,
    MEAN,
    OFFSET,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    SCORE,
    SEPARATING,
    SPARE,
    STEP,
    VALUE,
    WEIGHT,
    excess_of_odds,
    exp,
    larger,
    log1p,
    mixed,
)
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError

FAR = 1e100  # the threshold beyond the first or last category


@dataclass(frozen=True, init=False)
class Ordinal(Categorical):
    """logit P(y ≤ k) = ζ_k − η, as in MASS's `polr`.

    `thresholds` are the ζ. By default they make the `categories` equally likely at η = 0.
    """

    name = "ordinal"
    settings = ("thresholds", "categories")
    response = "ordered"
    has_thresholds = True

    thresholds: tuple[float, ...] = ()
    categories: int = DEFAULT_CATEGORIES

    def __init__(self, thresholds: Floats | None = None, categories: int | None = None) -> None:
        if categories is None:
            categories = DEFAULT_CATEGORIES if thresholds is None else np.size(thresholds) + 1
        check_categories(categories)
        below = np.arange(1, categories)
        zeta = np.log(below / below[::-1]) if thresholds is None else np.ravel(thresholds)
        if zeta.dtype.kind not in "iuf" or not (np.diff([-FAR, *zeta, FAR]) > 0).all():
            raise InputError(f"thresholds: expected increasing numbers, got {zeta.tolist()}")
        if len(zeta) != categories - 1:
            raise InputError(
                f"thresholds: {categories} categories have {categories - 1}, got {len(zeta)}"
            )
        object.__setattr__(self, "thresholds", tuple(map(float, zeta)))
        object.__setattr__(self, "categories", categories)

    @property
    def nuisance(self) -> tuple[str, ...]:
        return tuple(f"{k}|{k + 1}" for k in range(self.categories - 1))

    def at(self, nuisance: Floats) -> Self:
        return type(self)(nuisance)

    def restricted(self, seen: Flags) -> tuple[Self, Ints, Ints]:
        below = seen.cumsum()[:-1]
        count = int(seen.sum())
        thresholds = np.where(below < count, below - 1, -1)
        return type(self)(categories=max(count, 2)), np.zeros(1, int), thresholds

    def probabilities(self, eta: Floats) -> Floats:
        zeta = np.array([-FAR, *self.thresholds, FAR])[:, None]
        gaps = -np.expm1(zeta[:-1] - zeta[1:])
        return expit(zeta[1:] - eta[..., None, :]) * expit(eta[..., None, :] - zeta[:-1]) * gaps

    def joint_information(self, eta: Floats) -> Floats:
        distance = np.array(self.thresholds) - eta[..., None]
        count = self.categories
        # The derivatives of each category's probability: in the thresholds, and then first in η.
        signs = np.eye(count, count - 1) - np.eye(count, count - 1, k=-1)
        slopes = signs * (expit(distance) * expit(-distance))[..., None, :]
        slopes = np.concatenate([-slopes.sum(axis=-1, keepdims=True), slopes], axis=-1)
        return slopes.mT @ (slopes / np.maximum(self.probabilities(eta).mT, 1e-300)[..., None])

    @staticmethod
    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        eta = rows[PREDICTOR]
        residual = rows[RESIDUAL]
        weight = rows[WEIGHT]
        count = len(nuisance) - INFORMATION
        zeta = nuisance[ESTIMATE]
        sizes = nuisance[KEPT]
        if fresh:
            _marginal_thresholds(y, prior, count, sizes, nuisance[KEPT + 1])
        # The parameters are the thresholds' distances from those of the model without predictors.
        for k in range(count):
            zeta[k] = nuisance[KEPT + 1, k] + nuisance[VALUE, k]
            if k > 0 and zeta[k] <= zeta[k - 1]:
                return IMPOSSIBLE

        # First −a and b; then F(−a) and F(b), the chances of a category above y and of one below.
        above = rows[MEAN]
        below = rows[SPARE]
        for i in range(len(y)):
            k = int(y[i])
            above[i] = eta[i] - (zeta[k] if k < count else FAR)
            below[i] = (zeta[k - 1] if k > 0 else -FAR) - eta[i]
        # It separates if every row's Xβ is inside the thresholds of its own category.
        offset = rows[OFFSET]
        unseparated = 0.0
        for i in range(len(y)):
            inside = max(above[i] - offset[i], below[i] + offset[i]) < -CLEARLY_POSITIVE
            unseparated += 0.0 if inside else prior[i]
        if unseparated == 0:
            return SEPARATING
        total = _chances(above, prior) + _chances(below, prior)
        for i in range(len(y)):
            residual[i] = prior[i] * (below[i] - above[i])
            weight[i] = prior[i] * (above[i] * (1 - above[i]) + below[i] * (1 - below[i]))

        # Threshold k is the upper end of category k, and the lower end of category k + 1.
        for k in range(count):
            cross = rows[mixed(1, 1, k)]
            score = 0.0
            information = 0.0
            for i in range(len(y)):
                up = above[i] if y[i] == k else 0.0
                down = below[i] if y[i] == k + 1 else 0.0
                cross[i] = prior[i] * (up * (up - 1) + down * (down - 1))
                score += prior[i] * (up - down)
                information -= cross[i]
            nuisance[SCORE, k] = score
            nuisance[INFORMATION + k, k] = information
        # The geometric terms, one for each category that has two ends.
        for k in range(1, count):
            mean = _mean_of_geometric(zeta, k)
            variance = sizes[k] * mean * (1 + mean)
            total += sizes[k] * math.log1p(mean)
            nuisance[SCORE, k] += sizes[k] * mean
            nuisance[SCORE, k - 1] -= sizes[k] * mean
            nuisance[INFORMATION + k, k] += variance
            nuisance[INFORMATION + k - 1, k - 1] += variance
            nuisance[INFORMATION + k, k - 1] = -variance
        return 2 * total

    @staticmethod
    def excess(rows: Floats, nuisance: Floats, predictors: int) -> tuple[float, float]:
        y = rows[RESPONSE]
        prior = rows[PRIOR]
        step = rows[STEP]
        above = rows[MEAN]
        below = rows[SPARE]
        up = rows[SPARE + 1]
        down = rows[SPARE + 2]
        count = len(nuisance) - INFORMATION
        zeta = nuisance[ESTIMATE]
        change = nuisance[CHANGE]
        for i in range(len(y)):
            k = int(y[i])
            up[i] = step[i] - change[k] if k < count else 0.0
            down[i] = change[k - 1] - step[i] if k > 0 else 0.0
        total = 0.0
        reach = 0.0
        for i in range(len(y)):
            first, share = excess_of_odds(above[i], 1 - above[i], up[i])
            second, other = excess_of_odds(below[i], 1 - below[i], down[i])
            total += prior[i] * (first + second)
            reach = larger(reach, max(share, other) if prior[i] > 0 else 0.0)
        # The geometric terms' excess is exact: twice their divergence, less its approximation.
        for k in range(1, count):
            mean = _mean_of_geometric(zeta, k)
            u = change[k - 1] - change[k]
            v = (1 + mean) * u
            reach = max(reach, -v)
            if v > -1:
                moved = mean * (1 + v)
                divergence = moved * math.log1p(v) - (1 + moved) * math.log1p(mean * u)
                total += nuisance[KEPT, k] * (2 * divergence - mean * v * u)
        return total, reach


def _marginal_thresholds(y: Floats, prior: Floats, count: int, sizes: Floats, zeta: Floats) -> None:
    """Each category's size, and the thresholds of the model without predictors."""
    for k in range(count + 1):
        sizes[k] = 0.0
    total = 0.0
    below = 0.0
    for i in range(len(y)):
        sizes[int(y[i])] += prior[i]
        total += prior[i]
    for k in range(count):
        below += sizes[k]
        zeta[k] = math.log(below / max(total - below, 1e-9 * total))


def _mean_of_geometric(zeta: Floats, k: int) -> float:
    """The mean of category k's geometric term."""
    return 1 / math.expm1(min(zeta[k] - zeta[k - 1], MAX_EXPONENT))


def _chances(logits: Floats, prior: Floats) -> float:
    """Turn logits into probabilities p, in place. Returns −Σ prior · log(1 − p)."""
    total = 0.0
    for i in range(len(logits)):
        odds = exp(-abs(logits[i]))
        total += prior[i] * (log1p(odds) + max(logits[i], 0.0))
        logits[i] = (1.0 if logits[i] > 0 else odds) / (1 + odds)
    return total
