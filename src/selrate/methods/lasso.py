"""The lasso (Tibshirani 1996) as glmnet fits it, and the adaptive lasso (Zou 2006).

Standardising a column is the same as weighting its coefficient's penalty by its standard deviation,
so X is never rescaled. A criterion counts the coefficients that are not zero (Zou et al. 2007).
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from selrate.families.binomial import Logistic
from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Selections
from selrate.methods.folds import cross_validate
from selrate.methods.glm_lasso import glm_lasso
from selrate.methods.lasso_grid import BINOMIAL, GIVEN, POINTS, POISSON, grid_ratio
from selrate.methods.linear_lasso import linear_lasso
from selrate.methods.paths import Path, failed, least
from selrate.methods.refit import refit
from selrate.search.glm.family_kernels import kernels_of
from selrate.search.glm.newton import Batch
from selrate.studies.methods import Method
from selrate.support.arrays import Floats


def lasso(data: DataSets, method: Method) -> Selections:
    return _select(data, method, np.ones((1, data.model.p)), {})


def adaptive_lasso(data: DataSets, method: Method) -> Selections:
    """Its penalty is λ·Σ|βⱼ| / |bⱼ|. Every fold uses the whole data's full fit b."""
    full = refit(data, np.ones((len(data), data.model.p), bool))
    failures = {row: f"in the full model, {why}" for row, why in full.failures.items()}
    failures |= failed(full.separated, "the full model is separated, so it gives no weights")
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = 1 / abs(full.coefficients * _deviations(data))
    factors[list(failures)] = np.inf
    return _select(data, method, factors, failures)


def lasso_path(data: DataSets, factors: Floats, lambdas: Floats, ratio: float = GIVEN) -> Path:
    """The fits at `lambdas`, which a positive `ratio` fills in. `factors` scale the penalties."""
    model, deviations = data.model, _deviations(data)
    with np.errstate(invalid="ignore"):
        weights = np.where(deviations > 0, model.n * factors * deviations, np.inf)
    weights[:, model.kept] = 0.0
    if not isinstance(data, LinearDataSets):
        return _glm_path(data, weights, lambdas, ratio)
    source = least_squares.from_empty_model(data)
    coefficients, rss = linear_lasso(source, model.n, weights, lambdas, ratio)
    failures = failed(np.isnan(rss[:, 0]), "X is too nearly singular to follow the lasso's path")
    return Path(coefficients, least_squares.intercepts(data, coefficients), rss, failures)


def _glm_path(data: DataSets, weights: Floats, lambdas: Floats, ratio: float) -> Path:
    family, intercept, means = data.model.family, data.model.has_intercept, data.means[:, 1:]
    x = np.insert(data.x - means[:, :, None], 0, intercept, axis=1)
    y, prior = family.as_fitted(data.y, np.ones((1, data.model.n)))
    coefficients, deviances = glm_lasso(
        kernels_of(family),
        BINOMIAL if isinstance(family, Logistic) else POISSON,
        Batch(x, y, prior, np.zeros_like(prior), np.empty((0, 0))),
        np.insert(weights, 0, 0.0, axis=1),
        lambdas,
        ratio,
    )
    failures = failed(np.isnan(deviances).any(axis=1), "the lasso's Newton steps did not converge")
    if ratio > 0:
        constant = np.isnan(deviances[:, 0])
        failures |= failed(constant, "y is constant, or the kept predictors separate it")
    slopes = coefficients[..., 1:]
    return Path(slopes, coefficients[..., 0] - np.matvec(slopes, means), deviances, failures)


def _select(
    data: DataSets, method: Method, factors: Floats, failures: Mapping[int, str]
) -> Selections:
    model, lambdas = data.model, np.empty((len(data), POINTS))
    whole = lasso_path(data, factors, lambdas, grid_ratio(model.n, model.p))
    whole = replace(whole, failures={**whole.failures, **failures})
    if method.cross_validates:
        lambdas[~(whole.losses < np.inf)] = np.nan
        search = partial(lasso_path, factors=factors, lambdas=lambdas)
        return cross_validate(data, method, whole, search)

    assert method.criterion
    deviances = whole.losses
    if isinstance(data, LinearDataSets) and method.criterion.known_variance:
        deviances = deviances / least_squares.dispersions(data, method.criterion)[:, None]
    elif isinstance(data, LinearDataSets):
        deviances = model.n * np.log(deviances)
    sizes = np.count_nonzero(model.kept | (whole.coefficients != 0), axis=-1)
    scores = deviances + model.penalty(method.criterion)[sizes]
    return whole.pick(least(scores), whole.failures, model.kept)


def _deviations(data: DataSets) -> Floats:
    """Each column's standard deviation, about its mean even without an intercept; 0 if constant."""
    model = data.model
    if isinstance(data, LinearDataSets) and model.has_intercept and model.p <= model.n:
        return np.sqrt(data.noise_gram.diagonal(axis1=1, axis2=2)[:, 1:] / model.n)
    x = data.x - data.x[:, :, :1]
    variances = np.einsum("rji,rji->rj", x, x) / model.n - (np.einsum("rji->rj", x) / model.n) ** 2
    return np.sqrt(np.where(variances > 1e-24 * data.x[:, :, 0] ** 2, variances, 0.0))
