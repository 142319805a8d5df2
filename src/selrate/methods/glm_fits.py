"""Maximum-likelihood fits of many small models, each of its own few columns."""

from dataclasses import dataclass

import numpy as np

from selrate.methods.data import DataSets
from selrate.search.glm import fit_glm
from selrate.support.arrays import Flags, Floats, Ints

_CACHED_VALUES = 200_000  # of the columns that are copied out at once


@dataclass(frozen=True)
class Fits:
    """Arrays have a row a model. Coefficients are … × linear predictors × (1 + columns).

    The intercept comes first, and is 0 if there is none; so is a column that was left out.
    """

    deviances: Floats
    coefficients: Floats
    variances: Floats
    """Of the coefficients, with NaN for those that were not estimated."""
    separated: Flags
    boundary: Flags
    failures: dict[int, str]
    """By data set."""


def fit_models(
    data: DataSets,
    rows: Ints,
    selected: Flags,
    *,
    start: Floats | None = None,
    coefficients: bool = True,
    variances: bool = False,
) -> Fits:
    """Fit data set `rows[m]` on the columns `selected[m]`, for each m.

    `start` has coefficients for each data set. What is not asked for is left empty.
    """
    model, count = data.model, len(rows)
    shape = model.family.linear_predictors, 1 + selected.shape[1]
    fits = Fits(
        np.empty(count),
        np.zeros((count * coefficients, *shape)),
        np.full((count * variances, *shape), np.nan),
        *np.empty((2, count), bool),
        {},
    )
    sizes = np.count_nonzero(selected, axis=1)
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        step = max(1, _CACHED_VALUES // (model.n * (size + 1)))
        for piece in np.split(alike, range(step, len(alike), step)):
            columns = np.flatnonzero(selected[piece]).reshape(len(piece), size) % selected.shape[1]
            _fit(data, rows[piece], columns, start, fits, piece)
    return fits


def _fit(
    data: DataSets, rows: Ints, columns: Ints, start: Floats | None, fits: Fits, piece: Ints
) -> None:
    model = data.model
    places = np.insert(columns + 1, 0, 0, axis=1) if model.takes_intercept else columns + 1
    at = np.arange(model.family.linear_predictors)[:, None], places[:, None]
    found = fit_glm(
        data.x[rows[:, None], columns],
        data.y[rows],
        model.family,
        intercept=model.has_intercept,
        start=None if start is None else start[rows[:, None, None], *at],
        covariance=len(fits.variances) > 0,
    )
    fits.deviances[piece] = found.deviance
    fits.separated[piece], fits.boundary[piece] = found.separated, found.boundary
    for m in np.flatnonzero(found.failure != ""):
        fits.failures.setdefault(int(rows[m]), str(found.failure[m]))
    shape = len(piece), len(at[0]), places.shape[1]
    if len(fits.coefficients):
        fits.coefficients[piece[:, None, None], *at] = found.coefficients.reshape(shape)
    if len(fits.variances):
        size = shape[1] * shape[2]
        covariance = found.covariance.reshape(len(piece), size, size)
        fits.variances[piece[:, None, None], *at] = covariance.diagonal(0, 1, 2).reshape(shape)
