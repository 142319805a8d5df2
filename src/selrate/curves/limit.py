"""How often noise predictors stay out as n → ∞.

Their scores are then normal, and a set of them lowers the deviance by a quadratic form in those
scores. All that matters of the design is their Fisher information, given the true predictors.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, special

from selrate.curves.fisher import profiled, row_information, slope_information, true_eta
from selrate.curves.overfit import pair_limit
from selrate.generate.design import population
from selrate.generate.streams import Streams
from selrate.rates.intervals import Estimate
from selrate.search.linear.regression import FullFit
from selrate.search.linear.search import search_linear
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.arrays import Floats, Ints

POPULATION_VALUES = 2_000_000  # rows × columns of the sample that stands for the law of X
FEWEST_EFFECTIVE_ROWS = 1000  # of that sample, once they are weighted by their information
DRAWS = 2_000_000  # normal scores, in all
MOST_REPLICATES = 200_000
FEWEST_REPLICATES = 4000
SEARCH_WORK = 1e10  # for all the replicates together


@dataclass(frozen=True)
class Noise:
    """The noise predictors of a study."""

    correlation: Floats
    """Of their scores, each predictor's own being made independent."""
    sizes: Ints
    """Each one's number of coefficients."""
    seed: int = DEFAULT_SEED
    most_replicates: int = MOST_REPLICATES

    @classmethod
    def of(cls, study: SubsetStudy, seed: int, most_replicates: int) -> Self | None:
        """None if the information rests on rows too rare to sample."""
        information = _study_information(study)
        if information is None:
            return None
        owners = np.tile(study.column_predictors, study.response_family.linear_predictors)
        # The noise predictors' coefficients, with each one's own together.
        order = np.argsort(owners, stable=True)
        noise = order[~study.correct_model[owners[order]]]
        predictor = owners[noise]
        given_truth = profiled(information, noise)
        _, sizes = np.unique(predictor, return_counts=True)
        within = given_truth * (predictor == predictor[:, None])
        whitening = np.linalg.inv(np.linalg.cholesky(within))
        return cls(whitening @ given_truth @ whitening.T, sizes, seed, most_replicates)

    @cached_property
    def independent(self) -> bool:
        return np.allclose(self.correlation, np.eye(len(self.correlation)))

    def none_alone(self, thresholds: Floats) -> Estimate:
        """The chance that no predictor, entering alone, lowers the deviance by its threshold."""
        if self.independent:
            return Estimate.exact(float(special.chdtr(self.sizes, thresholds).prod()))
        scores, _ = self._scores()
        stay_out = (self._gains(scores) < thresholds).all(axis=1)
        return Estimate.of_count(int(stay_out.sum()), len(scores))

    def no_subset(self, step: float, *, nested: bool = False) -> Estimate:
        """The chance that no set of them lowers the deviance by `step` for each coefficient."""
        thresholds = step * self.sizes.astype(float)
        if step == math.inf or len(self.sizes) == 1 or (self.independent and not nested):
            return self.none_alone(thresholds)
        if len(self.correlation) == 2 and not nested:
            single = special.chdtr(1, step)
            return Estimate.exact(float(pair_limit(single, abs(self.correlation[0, 1]))))

        # Only the data sets in which no predictor wins alone need a search. Of nested candidates,
        # only the first can enter alone.
        scores, streams = self._scores()
        rivals = slice(1 if nested else None)
        open_ = (self._gains(scores) < thresholds)[:, rivals].all(axis=1)
        inverse = linalg.inv(self.correlation)
        ones = np.ones(open_.sum())
        best = search_linear(
            FullFit(inverse[None], scores[open_] @ inverse, ones),
            1,
            np.arange(len(inverse) + 1, dtype=float) * step,
            streams.states[open_],
            groups=np.repeat(np.arange(len(self.sizes)), self.sizes),
            variance=ones,
            nested=nested,
            max_work=SEARCH_WORK / max(len(ones), 1),
        )
        empty = ~best.packed[:, 0].any(axis=1)
        # A search that ran out of work may have missed a winner, which widens the interval.
        perhaps = Estimate.of_count(int(empty.sum()), len(scores))
        surely = Estimate.of_count(int((empty & ~best.exhausted).sum()), len(scores))
        return Estimate(perhaps.rate, surely.low, perhaps.high)

    def _scores(self) -> tuple[Floats, Streams]:
        root = np.linalg.cholesky(self.correlation)
        replicates = max(FEWEST_REPLICATES, min(DRAWS // len(root), self.most_replicates))
        streams = Streams.open(self.seed, ["limit"], range(replicates))
        return streams.normal(len(root)) @ root.T, streams

    def _gains(self, scores: Floats) -> Floats:
        """By how much each predictor lowers the deviance, entering alone."""
        return np.add.reduceat(scores**2, self.sizes.cumsum() - self.sizes, axis=1)


def independent_of_truth(study: SubsetStudy) -> bool:
    """Are the noise predictors drawn independently of the true ones, with no mean in common?"""
    true = study.correct_model
    apart = study.x is None and not study.covariance_matrix[true][:, ~true].any()
    return apart and (study.has_constant or study.normal_design)


def _study_information(study: SubsetStudy) -> Floats | None:
    """A matrix that serves as the information about the slopes."""
    family = study.response_family
    # In these cases the rows' weights do not change the correlation of the noise given the truth.
    if family.least_squares or study.normal_design or independent_of_truth(study):
        mean, moments = study.x_moments(study.max_n)
        if not study.has_constant:
            moments = moments + np.outer(mean, mean)
        return linalg.block_diag(*[moments] * family.linear_predictors)
    columns = study.column_count()
    x = population(study, POPULATION_VALUES // max(columns, 10))
    each = row_information(family, true_eta(study, x, *study.cells[0]))
    weights = each[:, 0, 0]
    with np.errstate(all="ignore"):
        effective_rows = weights.sum() ** 2 / (weights @ weights)  # Kish's
    if effective_rows >= (columns if study.x else FEWEST_EFFECTIVE_ROWS):
        return slope_information(study, x, each)
    return None
