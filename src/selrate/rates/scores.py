"""Each measure's value in each data set of a block."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from selrate.methods.data import DataSets, Selections
from selrate.model.measures import CORRECT, Measure
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.lazy import lazy

if TYPE_CHECKING:
    from selrate.methods.refit import Refit

# Single precision is far finer than Monte Carlo error, and halves what a shard stores.
Scores = NDArray[np.float32]


def score(
    measures: Sequence[Measure], data: DataSets, found: Selections, moments: tuple[Floats, Floats]
) -> Scores:
    """A row for each of the study's `measure_names`, and a column a data set.

    A data set in which the method failed is not correct, and is left out of the other measures.
    """
    selected, rows = Selected(data, found, moments), []
    for measure in measures:
        values = np.asarray(measure.value(selected), float)
        each = {None: (), "predictor": (data.model.p,), "coefficient": (data.model.beta.size,)}
        if values.shape != (expected := (len(data), *each[measure.each])):
            raise InputError(
                f"the measure {measure.name!r} gave an array shaped {values.shape}, not {expected}"
            )
        rows.append(values.reshape(len(data), -1).T.astype(np.float32))
        rows[-1][:, list(found.failures)] = 0 if measure is CORRECT else np.nan
    return np.concatenate(rows)


class Selected:
    """One method's work on a block, as `model.measures.Selected` describes it."""

    def __init__(self, data: DataSets, found: Selections, moments: tuple[Floats, Floats]) -> None:
        self._data, self._found, self._model = data, found, data.model
        columns = len(data.model.predictors)
        self._mean, self._covariance = moments[0][:columns], moments[1][:columns, :columns]
        self.truth = data.model.truth

    @lazy
    def selected(self) -> Flags:
        selected = self._found.selected(self._model.p).copy()
        selected[list(self._found.failures)] = self._model.kept
        return selected

    @lazy
    def refit(self) -> "Refit":
        from selrate.methods.refit import refit  # compiled only if a measure needs it

        return refit(self._data, self.selected)

    @lazy
    def estimates(self) -> tuple[Floats, Floats]:
        """The coefficients and intercept: the method's own where it has them, else the refit's."""
        own, intercept = self._found.coefficients, self._found.intercept
        if own is None:
            return self.refit.coefficients, self.refit.intercept
        intercept = np.zeros(len(own)) if intercept is None else intercept
        if not (lacking := np.isnan(own).any(axis=1)).any():
            return own, intercept
        return (
            np.where(lacking[:, None], self.refit.coefficients, own),
            np.where(lacking, self.refit.intercept, intercept),
        )

    @lazy
    def errors(self) -> Floats:
        return self.estimates[0].reshape(len(self._data), -1) - self._model.beta.ravel()

    @lazy
    def model_error(self) -> Floats:
        # einsum, unlike BLAS, gives a data set the same digits in a block of any size.
        errors = self.errors.reshape(len(self._data), -1, len(self._mean))
        shift = np.einsum("rlj,j->rl", errors, self._mean)
        if self._model.takes_intercept:
            shift += np.reshape(self.estimates[1], shift.shape) - self._model.intercept
        spread = np.einsum(
            "rlj,rlj->rl", np.einsum("rli,ij->rlj", errors, self._covariance), errors
        )
        return (spread + shift**2).mean(axis=1)

    @lazy
    def covered(self) -> Floats:
        from scipy.special import stdtrit  # slow to load

        fit, count = self.refit, len(self._data)
        df, index = np.unique(fit.df, return_inverse=True)
        reach = stdtrit(df, 0.975)[index, None] * fit.standard_errors.reshape(count, -1)
        error = np.abs(fit.coefficients.reshape(count, -1) - self._model.beta.ravel())
        return np.where(np.isnan(reach + error), np.nan, error <= reach)
