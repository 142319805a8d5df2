"""The two methods that do not look at the data, against which the others are judged."""

import numpy as np

from selrate.methods.data import DataSets, Selections
from selrate.studies.methods import Method


def full(data: DataSets, method: Method) -> Selections:
    return Selections.of(np.ones((len(data), data.model.p), bool))


def oracle(data: DataSets, method: Method) -> Selections:
    return Selections.of(np.tile(data.model.truth, (len(data), 1)))
