"""The criterion's weights: exp(−value / 2) for each model, as a share of the total."""

import math
from typing import NamedTuple

import numpy as np

from selrate.search.linear.weights import all_model_weights
from selrate.selection.limits import USUAL_WORK
from selrate.selection.linear import CvSelector, LinearSelector
from selrate.selection.ranking import every_model, fit_all
from selrate.selection.selector import DATA_KEY, Fits, Progress, Selector, in_data_units
from selrate.support.arrays import Floats

# Up to so many terms the weights are summed over every model, and otherwise over the best.
EXACT_LINEAR_TERMS = 24
EXACT_TERMS = 12
MOST_MODELS = 1_000
FEWEST_MODELS = 100


class Weights(NamedTuple):
    log_total: float
    """log Σ exp(−value / 2)."""
    inclusion: Floats
    """Each term's weight."""
    estimates: Floats
    """The coefficients' weighted means, in the data's units."""
    models: int | None = None
    """How many models the weights cover, if not all."""
    best: bool = True
    """Whether those are shown to be the best so many."""

    def of(self, value: float) -> float:
        return min(math.exp(-value / 2 - self.log_total), 1.0)


def criterion_weights(selector: Selector, best: Fits, progress: Progress) -> Weights:
    subsets = selector.subsets
    if isinstance(selector, CvSelector):
        found = selector.search(selector.data, DATA_KEY, 2**subsets.free)
        scored = found.values[0] < np.inf
        # The search has scored every model, and only their coefficients are wanted of the fits.
        fits = fit_all(LinearSelector(subsets), found.models[0, scored])
        return _summed(selector, fits, found.values[0, scored] + selector.constant)
    if isinstance(selector, LinearSelector) and subsets.free <= EXACT_LINEAR_TERMS:
        return _all_linear_models(selector)
    if subsets.free <= EXACT_TERMS:
        fits = fit_all(selector, every_model(subsets), progress)
        return _summed(selector, fits, fits.values)
    places = int(np.clip(USUAL_WORK / 10 / selector.fit_work, FEWEST_MODELS, MOST_MODELS))
    found = selector.search(selector.data, DATA_KEY, places, USUAL_WORK, progress)
    models = np.concatenate([best.models, found.models[0, found.values[0] < np.inf]])
    fits = fit_all(selector, np.unique(models, axis=0), progress)
    finished = bool(found.unexplored[0] == np.inf and not np.isnan(found.values[0, 0]))
    weights = _summed(selector, fits, fits.values)
    if finished and len(fits) < places:  # there are no more
        return weights
    return weights._replace(models=len(fits), best=finished)


def _summed(selector: Selector, fits: Fits, values: Floats) -> Weights:
    log_total = float(np.logaddexp.reduce(-values / 2))
    weights = np.exp(-values / 2 - log_total)
    estimates = weights @ in_data_units(selector.design, fits.coefficients, fits.nuisance)
    # A mean over models of which one has an infinite coefficient is not a number.
    if fits.separated.any():
        widest = np.flatnonzero(fits.separated)[fits.models[fits.separated].sum(axis=1).argmax()]
        estimates[np.isinf(selector.estimates(fits[[widest]])[0])] = np.nan
    return Weights(log_total, np.minimum(weights @ fits.models, 1), estimates)


def _all_linear_models(selector: LinearSelector) -> Weights:
    subsets = selector.subsets
    root = selector.data.x[0]
    y = selector.data.y[0]
    variance = selector.variance(selector.data)
    totals = []
    inclusions = []
    slopes = []
    for part in subsets.parts:
        found = all_model_weights(
            selector.full_fit(part, selector.data),
            selector.n,
            subsets.penalty[: len(part.groups) + 1],
            groups=part.groups,
            requires=part.requires,
            variance=None if variance is None else variance[0],
        )
        if np.isfinite(found.log_total):  # a part may have no eligible model
            inclusion = part.forced.astype(float)
            inclusion[part.free] = found.inclusion
            totals.append(found.log_total)
            inclusions.append(inclusion)
            slopes.append(
                found.coefficients if part.basis is None else part.basis @ found.coefficients
            )
    log_total = float(np.logaddexp.reduce(totals))
    shares = np.exp(np.array(totals) - log_total)
    mean = shares @ slopes
    intercept = (y[0] - root[0, 1:] @ mean) / root[0, 0]  # from the factor's first row
    coefficients = selector.y_scale * np.append(intercept, mean)
    coefficients[0] += selector.y_centre
    estimates = in_data_units(selector.design, coefficients[None, None], np.zeros(0))[0]
    return Weights(log_total - selector.constant / 2, np.minimum(shares @ inclusions, 1), estimates)
