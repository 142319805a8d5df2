"""The best of a list of named models."""

import numpy as np
from numpy.typing import NDArray

from selrate.families import Family
from selrate.generate.streams import Streams
from selrate.generate.variates import STEP
from selrate.search.glm.search import fit_glm
from selrate.search.masks import TIE
from selrate.support.arrays import Flags, Floats, Ints, Keys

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
    # A step back from the keys, the draws are the `lot`s of models 0, 1, …, as fractions.
    lots = Streams(keys - STEP).uniform(scores.shape[1])
    lots[scores > least[:, None] + TIE] = np.inf
    return np.where(least < np.inf, lots.argmin(axis=1), FAILED)
