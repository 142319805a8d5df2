"""Factors with a level that a data set, or a training set, happens to lack."""

import numpy as np

from selrate.methods.data import DataSets, LinearDataSets
from selrate.support.arrays import Flags
from selrate.support.rank import aliased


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
        # A missing level's own sum of squares is all rounding, so the largest is the measure.
        flags[:, own] = aliased(gram, gram.max(axis=(1, 2))[:, None])
    return flags
