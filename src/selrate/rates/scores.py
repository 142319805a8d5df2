"""Each measure's value in each data set of a block."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from selrate.methods.data import DataSets, Selections
from selrate.studies.measures import CORRECT, LeftOut, Measure, Selected
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.lazy import lazy

if TYPE_CHECKING:
    from selrate.methods.refit import Refit

# Single precision is far finer than Monte Carlo error, and halves what a shard stores.
Scores = NDArray[np.float32]
# Gives the means and covariance of the columns of X, or of more columns.
Moments = Callable[[], tuple[Floats, Floats]]


def score(measures: Sequence[Measure], selected: "SelectedInBlock") -> Scores:
    """A column a data set: each of the measures' rows, then why any of them is `LeftOut`.

    A data set in which the method failed is not correct, and is left out of the other measures.
    """
    rows = []
    failed = selected.failed
    count = len(selected.left_out)
    each = {None: (), "predictor": selected.truth.shape, "coefficient": (selected.beta.size,)}
    for measure in measures:
        values = np.asarray(measure.value(cast(Selected, selected)), float)
        if values.shape != (expected := (count, *each[measure.each])):
            raise InputError(
                f"the measure {measure.name!r} gave an array shaped {values.shape}, not {expected}"
            )
        rows.append(values.reshape(count, -1).T.astype(np.float32))
        rows[-1][:, failed] = 0 if measure is CORRECT else np.nan
    selected.left_out[failed] = LeftOut.METHOD_FAILED
    return np.concatenate([*rows, selected.left_out[None]])


class SelectedInBlock:
    """One method's work on a block, as `studies.measures.Selected` describes it.

    `methods.refit` is imported only if a measure needs it.
    """

    def __init__(
        self,
        data: DataSets,
        found: Selections,
        scenario: SubsetStudy,
        sigma: float,
        moments: Moments,
    ) -> None:
        self._data = data
        self._found = found
        self._model = data.model
        self._moments = moments
        self.scenario = scenario
        self.sigma = sigma
        self.n = data.model.n
        self.beta = data.model.beta
        self.failed = list(found.failures)
        self.truth = data.model.truth
        self.effects = data.model.effects
        self.left_out = np.zeros(len(data), np.float32)
        """What has gone wrong in the fits that measures have asked for so far."""

    @property
    def x_mean(self) -> Floats:
        mean, _ = self._moments()
        return mean[: len(self._model.predictors)]

    @property
    def x_covariance(self) -> Floats:
        _, covariance = self._moments()
        columns = len(self._model.predictors)
        return covariance[:columns, :columns]

    @lazy
    def selected(self) -> Flags:
        selected = self._found.selected(self._model.p).copy()
        selected[self.failed] = self._model.kept
        return selected

    @lazy
    def _refit(self) -> "Refit":
        """Without the estimates of separated fits, which say only where Newton's method stopped."""
        from selrate.methods.refit import TOO_WIDE, refit

        fit = refit(self._data, self.selected)
        for values in (fit.coefficients, fit.intercept, fit.standard_errors):
            values[fit.separated] = np.nan
        # An empty category has no finite intercept or threshold either.
        self.left_out[_any_nan(fit.intercept) | _any_nan(fit.coefficients)] = LeftOut.SEPARATED
        for row, why in fit.failures.items():
            self.left_out[row] = LeftOut.TOO_WIDE if why == TOO_WIDE else LeftOut.NOT_CONVERGED
        return fit

    @lazy
    def _refitted(self) -> Flags:
        """The data sets for which the method has no finite estimates of its own."""
        own = self._found.coefficients
        if own is None:
            return np.ones(len(self._data), bool)
        if self._found.separated is None:
            return _any_nan(own)
        return _any_nan(own) | self._found.separated

    def _or_refit(self, name: str, columns: int, own: Floats | None = None) -> Floats:
        """The method's `own` values or NaN, and the refit's `name` where it is refitted."""
        values = np.full((len(self._data), columns), np.nan)
        if own is not None:
            values[:] = np.reshape(own, values.shape)
        if self._refitted.any():
            of_refit = getattr(self._refit, name).reshape(values.shape)
            np.copyto(values, of_refit, where=self._refitted[:, None])
        return values

    @lazy
    def estimates(self) -> Floats:
        return self._or_refit("coefficients", self.beta.size, self._found.coefficients)

    @lazy
    def errors(self) -> Floats:
        return self.estimates - self.beta.ravel()

    @lazy
    def standard_errors(self) -> Floats:
        return self._or_refit("standard_errors", self.beta.size)

    @lazy
    def df(self) -> Floats:
        return self._or_refit("df", 1)[:, 0]

    @lazy
    def _intercepts(self) -> Floats:
        """Data sets × the linear predictors, or an ordinal model's cumulative logits."""
        from selrate.methods.refit import intercepts_given

        family = self._model.family
        if family.has_thresholds:
            intercepts = self._or_refit("intercept", len(family.nuisance))
        else:
            intercepts = self._or_refit(
                "intercept", family.linear_predictors, self._found.intercept
            )
        # Where the method gave slopes and no intercept, it is fitted given them.
        lacking = _any_nan(intercepts) & ~self._refitted
        lacking[self.failed] = False
        if lacking.any():
            slopes = self.estimates[lacking].reshape(-1, *self.beta.shape)
            fitted = intercepts_given(self._data, lacking, slopes)
            intercepts[lacking] = fitted.reshape(len(slopes), -1)
            self.left_out[lacking & _any_nan(intercepts)] = LeftOut.SEPARATED
        return intercepts

    @lazy
    def model_error(self) -> Floats:
        """e'Σe + (e'μ + the intercept's error)², for the errors e, and X's moments μ and Σ."""
        model = self._model
        # einsum, unlike BLAS, gives a data set the same digits in a block of any size.
        errors = self.errors.reshape(len(self._data), -1, len(model.predictors))
        shift = np.einsum("rlj,j->rl", errors, self.x_mean)
        if model.has_constant:
            shift = shift + (self._intercepts - model.intercept)
        weighted = np.einsum("rli,ij->rlj", errors, self.x_covariance)
        return (np.einsum("rlj,rlj->rl", weighted, errors) + shift**2).mean(axis=1)

    @lazy
    def covered(self) -> Floats:
        from scipy.special import stdtrit  # slow to load

        fit = self._refit
        count = len(self._data)
        self.left_out[(fit.df <= 0) & (self.left_out == LeftOut.NOT)] = LeftOut.TOO_WIDE
        df, index = np.unique(fit.df, return_inverse=True)  # the quantile is slow, and df are few
        reach = stdtrit(df, 0.975)[index, None] * fit.standard_errors.reshape(count, -1)
        error = np.abs(fit.coefficients.reshape(count, -1) - self.beta.ravel())
        return np.where(np.isnan(reach + error), np.nan, error <= reach)


def _any_nan(values: Floats) -> Flags:
    """For each data set."""
    return np.asarray(np.isnan(values).reshape(len(values), -1).any(axis=1))
