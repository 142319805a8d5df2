"""The true model fitted to a pilot, as it is and under the Bayesian bootstrap (Rubin 1981).

That bootstrap gives each row an exponential weight in place of a count. No row is ever left out,
so a rare level never vanishes and no resample is separated unless the pilot is.
"""

from typing import NamedTuple

import numpy as np

from selrate.families import Family
from selrate.search.glm.search import fit_glm
from selrate.support.arrays import Flags, Floats


class WeightedFits(NamedTuple):
    """Each has an entry for each set of weights."""

    coefficients: Floats
    """… × linear predictors × columns."""
    variance: Floats
    """σ² in a linear model, the dispersion of Poisson or binomial counts, and otherwise 1."""
    nuisance: Floats
    failed: Flags


def fit_weighted(x: Floats, y: Floats, family: Family, weights: Floats) -> WeightedFits:
    """x is rows × columns, with a column of ones unless the family has thresholds."""
    rows, columns = x.shape
    count = len(weights)
    if family.least_squares:
        solutions = [np.linalg.lstsq(x * root[:, None], y * root)[0] for root in np.sqrt(weights)]
        coefficients = np.array(solutions)[:, None]
        nuisance = np.empty((count, 0))
        failed = np.zeros(count, bool)
    else:
        fit = fit_glm(x.T[None], y, family, weights=weights)
        coefficients = fit.coefficients.reshape(count, family.linear_predictors, columns)
        nuisance = fit.nuisance
        failed = fit.separated | (fit.failure != "")
    if not (family.least_squares or family.overdispersed(1)):
        return WeightedFits(coefficients, np.ones(count), nuisance, failed)
    # This ratio, unlike Pearson's, is what inflates a noise predictor's likelihood ratio however
    # the variance depends on the mean.
    eta = coefficients[:, 0] @ x.T
    with np.errstate(all="ignore"):
        squares = np.vecdot(weights, (y - family.mean(eta)) ** 2)
        variance = squares / np.vecdot(weights, family.information(eta))
    # A fit under random weights uses up the degrees of freedom a second time.
    variance /= (1 - columns / rows) ** (1 + (np.ptp(weights, axis=1) > 0))
    if not family.least_squares:
        variance = np.maximum(variance, 1)
    return WeightedFits(coefficients, variance, nuisance, failed)
