"""The best of a list of named models."""

import numpy as np
from numpy.typing import NDArray

from selrate.families import Family
from selrate.search.glm.search import fit_glm
from selrate.search.masks import TIE
from selrate.search.ranking import Ranking, insert
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry

FAILED = -1


def deviances(
    y: Floats, basis: Floats, family: Family, density_knots: int | None, n: int
) -> tuple[Floats, Flags, NDArray]:
    """One model's −2·log-likelihood less a constant, where it separates, and why a fit failed.

    `basis` is orthonormal. In a linear model, y and the basis may be in reduced coordinates.
    """
    if not family.least_squares:
        fit = fit_glm(basis.T[None], y, family)
        return fit.deviance, fit.separated, fit.failure
    if density_knots is None:
        residuals = y - (y @ basis) @ basis.T
        deviance = n * (np.log(2 * np.pi * np.vecdot(residuals, residuals) / n) + 1)
    else:
        from selrate.search.logspline import log_likelihoods  # scipy.optimize is slow to load

        deviance = -2 * log_likelihoods(y, basis, None, density_knots)
    failure = np.full(len(y), "", object)
    failure[np.isnan(deviance)] = "its likelihood could not be maximised"
    return deviance, np.zeros(len(y), bool), failure


def pick(scores: Floats, keys: Keys) -> Ints:
    """Each row's least score, ties broken at random; FAILED if any of its fits failed."""
    least = scores.min(axis=1)
    picks = np.where(least < np.inf, scores.argmin(axis=1), FAILED)
    tied = (least < np.inf) & (np.sum(scores <= least[:, None] + TIE, axis=1) > 1)
    if tied.any():  # so seldom that most runs never compile this
        ranking = Ranking.empty(int(tied.sum()), 1)
        _pick(scores[tied], keys[tied], ranking.values, ranking.packed, np.empty(1, np.uint64))
        picks[tied] = ranking.packed[:, 0, 0]
    return picks


@entry
def _pick(scores: Floats, keys: Keys, values: Floats, packed: Keys, model: Keys) -> None:
    for r in range(len(scores)):
        for candidate in range(scores.shape[1]):
            model[0] = candidate
            insert(scores[r, candidate], model, keys[r], values[r], packed[r])
