"""The ordinary fit of each selected model, as if it had been chosen in advance."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Model
from selrate.methods.levels import redundant
from selrate.methods.linear_fits import fit_linear
from selrate.methods.paths import failed, reasons
from selrate.search.glm.search import GlmFit, fit_glm
from selrate.support.arrays import Flags, Floats
from selrate.support.rank import centred

TOO_WIDE = "the model has more coefficients than there are rows"


@dataclass(frozen=True)
class Refit:
    """Arrays have a row a data set, which is NaN where the fit failed.

    In a multinomial model their second axis runs over the categories after the first.
    """

    coefficients: Floats
    """Of each column; 0 for one that was dropped, or that R would report as aliased."""
    intercept: Floats
    """0 where models have none. An ordinal model's are −thresholds."""
    standard_errors: Floats
    """NaN for a column that was dropped."""
    df: Floats
    """Of Student's t for an interval: the residual degrees of freedom, or ∞ in a GLM."""
    failures: Mapping[int, str]
    separated: Flags
    """Where the estimates are only a point on the way to infinity."""


def refit(data: DataSets, selected: Flags) -> Refit:
    """Fit each data set on its `selected` predictors."""
    columns = selected[:, data.model.predictors] & ~redundant(data)
    wide = columns.sum(axis=1) + data.model.has_intercept > data.model.n
    columns[wide] = False
    fit = _linear(data, columns) if isinstance(data, LinearDataSets) else _glm(data, columns)
    fit = replace(fit, failures={**fit.failures, **failed(wide, TOO_WIDE)})
    for values in (fit.coefficients, fit.intercept, fit.standard_errors):
        values[list(fit.failures)] = np.nan
    return fit


def intercepts_given(data: DataSets, rows: Flags, coefficients: Floats) -> Floats:
    """The maximum-likelihood intercepts of some data sets, given their other coefficients.

    They are NaN where there is no finite one.
    """
    model = data.model
    if isinstance(data, LinearDataSets):
        return data.means[rows, 0] - np.vecdot(data.means[rows, 1:], coefficients)
    fit = fit_glm(
        np.empty((1, 0, model.n)),
        data.y[rows],
        model.family,
        intercept=model.has_intercept,
        offset=np.vecmat(coefficients, data.x[rows]),
    )
    intercepts = _intercepts(fit, model)
    intercepts[fit.separated] = np.nan
    return intercepts


def _linear(data: LinearDataSets, columns: Flags) -> Refit:
    model = data.model
    source = least_squares.from_empty_model(data)
    coefficients, diagonal, rss = fit_linear(source, model.n, columns[:, None])
    df = model.n - model.has_intercept - np.isfinite(diagonal[:, 0]).sum(axis=1, dtype=float)
    return Refit(
        coefficients[:, 0],
        least_squares.intercepts(data, coefficients)[:, 0],
        np.sqrt(diagonal[:, 0] * rss / np.where(df > 0, df, np.nan)[:, None]),
        df,
        {},
        np.zeros(len(data), bool),
    )


def _glm(data: DataSets, columns: Flags) -> Refit:
    model = data.model
    if model.may_be_singular:
        columns = _without_aliased(data, columns)
    used = np.flatnonzero(columns.any(axis=0))
    fit = fit_glm(
        model.about_centres(data.x)[:, used],
        data.y,
        model.family,
        intercept=model.has_intercept,
        selected=columns[:, used],
        covariance=True,
    )
    assert fit.covariance is not None
    first = int(model.has_intercept)
    places = (len(data), *model.beta.shape)
    coefficients, variances = np.zeros((2, *places))
    coefficients[..., used] = fit.coefficients[..., first:]
    diagonal = fit.covariance.diagonal(axis1=1, axis2=2).reshape(fit.coefficients.shape)
    variances[..., used] = diagonal[..., first:]
    held = columns.reshape(len(data), *[1] * (model.beta.ndim - 1), -1)
    shifts = np.vecdot(coefficients, model.centres)  # the digits of `@` depend on the block's size
    return Refit(
        np.where(held, coefficients, 0.0),
        (_intercepts(fit, model).T - shifts.T).T,  # an ordinal model's thresholds share one shift
        np.sqrt(np.where(variances > 0, variances, np.nan)),
        np.full(len(data), np.inf),
        reasons(fit.failure),
        fit.separated,
    )


def _without_aliased(data: DataSets, columns: Flags) -> Flags:
    """Those that a least-squares fit can estimate."""
    x = data.x
    if data.model.has_constant:
        x = centred(x)
    _, diagonal, _ = fit_linear(least_squares.of_columns(x), data.model.n, columns[:, None])
    return np.isfinite(diagonal[:, 0])


def _intercepts(fit: GlmFit, model: Model) -> Floats:
    if model.family.has_thresholds:
        return -fit.nuisance
    return fit.coefficients[..., : int(model.has_intercept)].sum(axis=-1)
