"""The best of a list of named models."""

import numpy as np

from selrate.search.glm import fit_glm
from selrate.search.ranking import Ranking, insert
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry

FAILED = -1


def deviances(
    y: Floats, basis: Floats, family: str, density_knots: int | None, n: int
) -> tuple[Floats, Flags]:
    """One model's −2·log-likelihood, less a constant of the family, and where it separates.

    `basis` is orthonormal. In a linear model, y and the basis may be in reduced coordinates.
    """
    if family != "linear":
        fit = fit_glm(basis.T[None], y, family)
        return fit.deviance, fit.separated
    regular = np.zeros(len(y), bool)
    if density_knots is not None:
        from selrate.search.logspline import log_likelihoods  # scipy.optimize is slow to load

        return -2 * log_likelihoods(y, basis, None, density_knots), regular
    residuals = y - (y @ basis) @ basis.T
    return n * (np.log(2 * np.pi * np.vecdot(residuals, residuals) / n) + 1), regular


def pick(scores: Floats, keys: Keys) -> Ints:
    """Each row's least score, ties broken at random; FAILED if any of its fits failed."""
    ranking = Ranking.empty(len(scores), 1)
    _pick(
        np.ascontiguousarray(scores), keys, ranking.values, ranking.packed, np.empty(1, np.uint64)
    )
    failed = np.isnan(scores).any(axis=1) | ~ranking.filled[:, 0]
    return np.where(failed, FAILED, ranking.packed[:, 0, 0].view(np.int64))


@entry
def _pick(scores: Floats, keys: Keys, values: Floats, packed: Keys, model: Keys) -> None:
    for r in range(len(scores)):
        for candidate in range(scores.shape[1]):
            model[0] = candidate
            insert(scores[r, candidate], model, keys[r], values[r], packed[r])
