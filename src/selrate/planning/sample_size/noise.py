"""How often noise predictors stay out as n → ∞.

Their scores are then normal, and a set of them lowers the deviance by a quadratic form in those
scores. All that matters of the design is their Fisher information, given the true predictors.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg, special

from selrate.families import Family
from selrate.generate.design import population
from selrate.generate.streams import Streams
from selrate.rates.intervals import wilson
from selrate.search.linear.regression import FullFit
from selrate.search.linear.search import search_linear
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints

POPULATION_VALUES = 2_000_000  # rows × columns of the sample that stands for the law of X
FEWEST_EFFECTIVE_ROWS = 1000  # of that sample, once they are weighted by their information
DRAWS = 2_000_000  # normal scores, in all
MOST_REPLICATES, FEWEST_REPLICATES = 200_000, 4000
SEARCH_WORK = 1e10  # for all the replicates together


class Limit(NamedTuple):
    """A rate as n → ∞. If it is exact, low = rate = high; if simulated, a 95% interval."""

    rate: float
    low: float
    high: float

    @classmethod
    def exact(cls, rate: float) -> Self:
        return cls(rate, rate, rate)


def row_information(family: Family, eta: Floats) -> Floats:
    """Each row's Fisher information, rows × k × k, where η is linear predictors × rows."""
    return family.joint_information(eta[None] if len(eta) > 1 else eta)[0]


def information(family: Family, x: Floats, each: Floats) -> Floats:
    """The Fisher information of the rows x, whose own is `each`, from `row_information`.

    The parameters are each linear predictor's coefficients in turn, and then any thresholds.
    """
    parts = [x] * family.linear_predictors
    parts += [np.ones((len(x), 1))] * (each.shape[-1] - len(parts))
    return np.block(
        [[a.T * each[:, i, j] @ b for j, b in enumerate(parts)] for i, a in enumerate(parts)]
    )


@dataclass(frozen=True)
class Noise:
    """The noise predictors of a study."""

    correlation: Floats
    """Of their scores, each predictor's own being made independent."""
    sizes: Ints
    """Each one's number of coefficients."""
    seed: int
    replicates: int

    @classmethod
    def of(cls, study: SubsetStudy, seed: int, replicates: int) -> Self | None:
        """None if the information rests on rows too rare to sample."""
        true = study.true_model(*study.cells[0])
        owners, matrix = _study_information(study)
        if matrix is None:
            return None
        noise = np.flatnonzero(np.isin(owners, np.flatnonzero(~true)))
        noise = noise[np.argsort(owners[noise], kind="stable")]
        spread = np.sqrt(matrix.diagonal())
        partial = np.linalg.inv(np.linalg.inv(matrix / spread / spread[:, None])[noise][:, noise])
        groups = owners[noise] == np.flatnonzero(~true)[:, None]
        root = linalg.block_diag(*(np.linalg.cholesky(partial[own][:, own]) for own in groups))
        whitening = np.linalg.inv(root)
        replicates = max(FEWEST_REPLICATES, min(DRAWS // len(noise), replicates))
        return cls(whitening @ partial @ whitening.T, groups.sum(axis=1), seed, replicates)

    @cached_property
    def independent(self) -> bool:
        return np.allclose(self.correlation, np.eye(len(self.correlation)))

    def none_alone(self, thresholds: Floats) -> Limit:
        """The chance that no predictor, entering alone, lowers the deviance by its threshold."""
        if self.independent:
            return Limit.exact(float(special.chdtr(self.sizes, thresholds).prod()))
        scores, _ = self._scores()
        return _share(int((self._gains(scores) < thresholds).all(axis=1).sum()), 0, len(scores))

    def no_subset(self, step: float, *, nested: bool = False) -> Limit:
        """The chance that no set of them lowers the deviance by `step` for each coefficient."""
        thresholds = step * self.sizes.astype(float)
        if self.independent and (not nested or len(self.sizes) == 1):
            return self.none_alone(thresholds)
        scores, streams = self._scores()
        rivals = slice(1 if nested else None)
        open_ = (self._gains(scores) < thresholds)[:, rivals].all(axis=1)
        inverse, count = linalg.inv(self.correlation), int(open_.sum())
        best = search_linear(
            FullFit(inverse[None], scores[open_] @ inverse, np.ones(count)),
            1,
            np.arange(len(inverse) + 1, dtype=float) * step,
            streams.states[open_],
            groups=np.repeat(np.arange(len(self.sizes)), self.sizes),
            variance=np.ones(count),
            nested=nested,
            max_work=SEARCH_WORK / max(count, 1),
        )
        empty = ~best.packed[:, 0].any(axis=1)
        undecided = empty & best.exhausted
        return _share(int((empty & ~undecided).sum()), int(undecided.sum()), len(scores))

    def _scores(self) -> tuple[Floats, Streams]:
        streams = Streams.open(self.seed, ["limit"], range(self.replicates))
        root = np.linalg.cholesky(self.correlation)
        return streams.normal(len(root)) @ root.T, streams

    def _gains(self, scores: Floats) -> Floats:
        return np.add.reduceat(scores**2, self.sizes.cumsum() - self.sizes, axis=1)


def _share(successes: int, undecided: int, replicates: int) -> Limit:
    low, high = wilson([successes, successes + undecided], replicates)
    return Limit((successes + undecided) / replicates, float(low[0]), float(high[1]))


def independent_of_truth(study: SubsetStudy) -> bool:
    """Are the noise predictors drawn independently of the true ones, with no mean in common?"""
    true = study.true_model(*study.cells[0])
    apart = study.x is None and not study.covariance_matrix[true][:, ~true].any()
    return apart and (_centred(study) or study.normal_design)


def _centred(study: SubsetStudy) -> bool:
    return study.has_intercept or study.response_family.has_thresholds


def _study_information(study: SubsetStudy) -> tuple[Ints, Floats | None]:
    """Each parameter's predictor (−1 if it has none), and a matrix that serves as information."""
    family, owners = study.response_family, study.column_predictors
    # In these cases the rows' weights do not change the correlation of the noise given the truth.
    if family.least_squares or study.normal_design or independent_of_truth(study):
        mean, covariance = study.x_moments(study.max_n)
        moments = covariance + np.outer(mean, mean) * (not _centred(study))
        copies = family.linear_predictors
        return np.tile(owners, copies), linalg.block_diag(*[moments] * copies)
    x = population(study, POPULATION_VALUES // max(len(owners), 10))
    eta = np.atleast_2d(study.coefficients(*study.cells[0])) @ x.T
    each = row_information(family, eta + np.reshape(study.intercept or 0, (-1, 1)))
    weights = each[:, 0, 0]
    with np.errstate(all="ignore"):
        effective = weights.sum() ** 2 / (weights @ weights)
    if not effective >= (len(owners) if study.x else FEWEST_EFFECTIVE_ROWS):
        return owners, None
    if study.has_intercept and not family.has_thresholds:
        x, owners = np.insert(x, 0, 1, axis=1), np.insert(owners, 0, -1)
    matrix, owners = information(family, x, each), np.tile(owners, family.linear_predictors)
    return np.pad(owners, (0, len(matrix) - len(owners)), constant_values=-1), matrix
