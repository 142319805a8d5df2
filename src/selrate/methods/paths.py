"""A search's models in order of size, among which a criterion or cross-validation then picks."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selrate.methods.data import Selections
from selrate.support.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Path:
    """Arrays are shaped data sets × models × …, with the simplest model first."""

    coefficients: Floats
    intercepts: Floats
    losses: Floats
    """The RSS or deviance. It is ∞ where there is no model."""
    failures: Mapping[int, str]
    """Why the search failed, by data set."""
    selected: Flags | None = None
    """The predictors of each model. Without them the coefficients are shrunken, and tell which."""
    separated: Flags | None = None
    boundary: Flags | None = None
    """By data set; these two are as in `Selections`."""

    def pick(self, models: Ints, failures: Mapping[int, str], kept: Flags) -> Selections:
        """One model for each data set."""
        at = np.arange(len(models)), models
        if self.selected is None:
            coefficients = self.coefficients[at]
            return Selections.of(
                kept | (coefficients != 0),
                coefficients=coefficients,
                intercept=self.intercepts[at],
                failures=failures,
            )
        return Selections.of(
            self.selected[at],
            failures=failures,
            separated=None if self.separated is None else self.separated[at],
            boundary=self.boundary,
        )


def least(scores: Floats) -> Ints:
    """Each data set's model with the least score. Of tied ones, it is the simplest."""
    scores = np.where(np.isnan(scores), np.inf, scores)
    best = scores.min(axis=1, keepdims=True)
    return (scores <= best + 1e-12 * abs(best)).argmax(axis=1)


def failed(data_sets: Flags | np.bool_, reason: str) -> dict[int, str]:
    return dict.fromkeys(np.flatnonzero(data_sets).tolist(), reason)


def reasons(failure: NDArray[np.object_]) -> dict[int, str]:
    """From the text that a GLM fit gives each data set, which is empty if it went well."""
    return {row: failure[row] for row in np.flatnonzero(failure).tolist()}
