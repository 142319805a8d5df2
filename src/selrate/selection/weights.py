"""The criterion's weights: exp(−value / 2) for each model, as a share of the total."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from selrate.search.linear.weights import all_model_weights
from selrate.selection.limits import USUAL_WORK
from selrate.selection.linear import CvSelector, LinearSelector
from selrate.selection.ranking import cross_validated, fit_all
from selrate.selection.selector import DATA_KEY, Fit, Progress, Selector, finite_estimates
from selrate.support.arrays import Floats
from selrate.support.wording import counted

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
    cover: str
    """The models over which the weights add up to 1."""

    def of(self, value: float) -> float:
        return min(math.exp(-value / 2 - self.log_total), 1.0)


def criterion_weights(selector: Selector, best: list[Fit], progress: Progress) -> Weights:
    if isinstance(selector, CvSelector):
        return _summed(selector, cross_validated(selector, 2**selector.free).fits)
    if isinstance(selector, LinearSelector) and selector.free <= EXACT_LINEAR_TERMS:
        return _summed(selector, list(_averaged_parts(selector)))
    if selector.free <= EXACT_TERMS:
        return _summed(selector, fit_all(selector, selector.every_model(), progress))
    places = int(np.clip(USUAL_WORK / 10 / selector.fit_work, FEWEST_MODELS, MOST_MODELS))
    found = selector.search(selector.data, DATA_KEY, places, USUAL_WORK, progress)
    models = [*(fit.model for fit in best), *found.models[found.values < np.inf]]
    fits = fit_all(selector, np.unique(models, axis=0), progress)
    if found.unexplored[0] < np.inf or np.isnan(found.values[0, 0]):
        cover = f"only the {counted(len(fits), 'good model')} that a limited search found"
        return _summed(selector, fits, cover)
    if len(fits) < places:  # there are no more
        return _summed(selector, fits)
    return _summed(selector, fits, f"the best {counted(len(fits), 'model')} only")


def _summed(selector: Selector, fits: list[Fit], cover: str = "all models") -> Weights:
    values = np.array([fit.value for fit in fits])
    log_total = np.logaddexp.reduce(-values / 2)
    weights = np.exp(-values / 2 - log_total)
    inclusion = weights @ [fit.model for fit in fits]
    estimates = weights @ finite_estimates(selector.design, fits)
    # A mean over models of which one has an infinite coefficient is not a number.
    if separated := [fit for fit in fits if fit.separated]:
        widest = max(separated, key=lambda fit: fit.model.sum())
        estimates[np.isinf(selector.estimates([widest])[0])] = np.nan
    return Weights(log_total, np.minimum(inclusion, 1), estimates, cover)


def _averaged_parts(selector: LinearSelector) -> Iterator[Fit]:
    """For each part, a fit that stands for all its models: it has their total weight, and their
    weighted means for its flags and coefficients."""
    data = selector.data
    variance = selector.variance(data)
    for part in selector.parts:
        found = all_model_weights(
            selector.full_fit(part, data),
            selector.n,
            selector.penalty[: len(part.groups) + 1],
            groups=part.groups,
            requires=part.requires,
            variance=None if variance is None else variance[0],
        )
        if np.isfinite(found.log_total):  # a part may have no eligible model
            slopes = part.basis @ found.coefficients
            intercept = (data.y[0, 0] - data.x[0, 0, 1:] @ slopes) / data.x[0, 0, 0]
            value = selector.constant - 2 * found.log_total
            yield Fit(
                part.models(found.inclusion), value, np.nan, np.append(intercept, slopes)[None]
            )
