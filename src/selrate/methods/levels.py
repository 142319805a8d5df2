"""Factors with a level that a data set, or a training set, happens to lack."""

import numpy as np

from selrate.methods.data import DataSets, LinearDataSets
from selrate.methods.sweep import ALIASED
from selrate.support.arrays import Flags


def redundant(data: DataSets) -> Flags:
    """The columns that add nothing to the intercept and their own factor's earlier columns.

    R drops such levels, so that the factor has fewer degrees of freedom.
    """
    model = data.model
    flags = np.zeros((len(data), len(model.predictors)), bool)
    for factor in np.flatnonzero(np.bincount(model.predictors) > 1):
        own = np.flatnonzero(model.predictors == factor)
        if isinstance(data, LinearDataSets) and len(model.predictors) <= model.n:
            gram = data.noise_gram[:, own[:, None] + 1, own + 1]
        else:
            x = data.x[:, own] - data.means[:, own + 1, None]
            gram = x @ x.mT
        floor = ALIASED * gram.max(axis=(1, 2))
        for a, column in enumerate(own):
            flags[:, column] = gram[:, a, a] <= floor
            pivot = np.where(flags[:, column], np.inf, gram[:, a, a])
            gram = gram - gram[:, a, :, None] * (gram[:, a] / pivot[:, None])[:, None]
    return flags
