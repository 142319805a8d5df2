"""A batch of linear data sets, in the forms that the sweep kernels start from."""

import numpy as np

from selrate.methods.data import LinearDataSets
from selrate.methods.moves import ESTIMATED
from selrate.methods.sweep import COLUMNS, GRAM, INVERSE, Source
from selrate.studies.criteria import Criterion
from selrate.support.arrays import Floats


def from_empty_model(data: LinearDataSets) -> Source:
    """With more columns than rows, their products are formed only as they are needed."""
    model = data.model
    if len(model.beta) <= model.n:
        gram = data.noise_gram
        return _source(GRAM, gram[:, 1:, 1:], gram[:, 0, 1:], gram[:, 0, 0], model.beta)
    x = data.x - data.means[:, 1:, None]
    noise = data.noise - model.has_intercept * data.noise.mean(axis=1, keepdims=True)
    return _source(COLUMNS, x, np.matvec(x, noise), np.vecdot(noise, noise), model.beta)


def of_columns(x: Floats) -> Source:
    """With a response of zeros."""
    count, columns, _ = x.shape
    return _source(COLUMNS, x, np.zeros((count, columns)), np.zeros(count), np.zeros(columns))


def from_full_model(data: LinearDataSets) -> Source:
    fit = data.full_fit
    return _source(INVERSE, fit.inverse, fit.coefficients, fit.rss, data.model.beta)


def intercepts(data: LinearDataSets, coefficients: Floats) -> Floats:
    """Of fits with these coefficients, shaped data sets × models × columns."""
    return data.means[:, :1] - np.matvec(coefficients, data.means[:, 1:])


def dispersions(data: LinearDataSets, criterion: Criterion | None) -> Floats:
    """The full model's σ̂² for Mallows' Cp; with any other rule each model estimates its own."""
    if not (criterion and criterion.known_variance):
        return np.full(len(data), ESTIMATED)
    return data.full_variance


def _source(form: int, *arrays: Floats) -> Source:
    return Source(form, *(np.require(array, float, ["C", "W"]) for array in arrays))
