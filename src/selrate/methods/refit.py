"""The ordinary fit of each selected model, as if it had been chosen in advance."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets
from selrate.methods.levels import redundant
from selrate.methods.linear_fits import fit_linear
from selrate.methods.paths import failed, reasons
from selrate.search.glm import fit_glm
from selrate.support.arrays import Flags, Floats


@dataclass(frozen=True)
class Refit:
    """Arrays have a row a data set, which is NaN where the fit failed.

    In a multinomial model their second axis runs over the categories after the first.
    """

    coefficients: Floats
    """Of each column; 0 for one that was dropped, or that R would report as aliased."""
    intercept: Floats
    """0 where models have none."""
    standard_errors: Floats
    """NaN for a column that was dropped."""
    df: Floats
    """Of Student's t for an interval: the residual degrees of freedom, or ∞ in a GLM."""
    failures: Mapping[int, str]
    separated: Flags


def refit(data: DataSets, selected: Flags) -> Refit:
    """Fit each data set on its `selected` predictors."""
    columns = selected[:, data.model.predictors] & ~redundant(data)
    fit = _linear(data, columns) if isinstance(data, LinearDataSets) else _glm(data, columns)
    for values in (fit.coefficients, fit.intercept, fit.standard_errors):
        values[list(fit.failures)] = np.nan
    return fit


def _linear(data: LinearDataSets, columns: Flags) -> Refit:
    model, source = data.model, least_squares.from_empty_model(data)
    coefficients, diagonal, rss = fit_linear(source, model.n, columns[:, None])
    df = model.n - model.has_intercept - np.isfinite(diagonal[:, 0]).sum(axis=1, dtype=float)
    return Refit(
        coefficients[:, 0],
        least_squares.intercepts(data, coefficients)[:, 0],
        np.sqrt(diagonal[:, 0] * rss / np.where(df > 0, df, np.nan)[:, None]),
        df,
        _too_wide(data, columns),
        np.zeros(len(data), bool),
    )


def _glm(data: DataSets, columns: Flags) -> Refit:
    model, used = data.model, np.flatnonzero(columns.any(axis=0))
    fit = fit_glm(
        data.x[:, used],
        data.y,
        model.family,
        intercept=model.has_intercept,
        selected=columns[:, used],
        covariance=True,
    )
    assert fit.covariance is not None
    first, places = int(model.has_intercept), (len(data), *model.beta.shape)
    coefficients, variances = np.zeros((2, *places))
    coefficients[..., used] = fit.coefficients[..., first:]
    diagonal = fit.covariance.diagonal(axis1=1, axis2=2).reshape(fit.coefficients.shape)
    variances[..., used] = diagonal[..., first:]
    return Refit(
        coefficients,
        fit.coefficients[..., :first].sum(axis=-1),
        np.sqrt(np.where(variances > 0, variances, np.nan)),
        np.full(len(data), np.inf),
        reasons(fit.failure) | _too_wide(data, columns),
        fit.separated,
    )


def _too_wide(data: DataSets, columns: Flags) -> dict[int, str]:
    coefficients = columns.sum(axis=1) + data.model.has_intercept
    return failed(
        coefficients > data.model.n, "the model has more coefficients than there are rows"
    )
