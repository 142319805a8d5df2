"""The best models of the user's own data."""

from typing import NamedTuple

import numpy as np

from selrate.search.masks import TIE
from selrate.selection import limits
from selrate.selection.design import Design
from selrate.selection.linear import CvSelector, LinearSelector
from selrate.selection.selector import DATA_KEY, Fits, Found, Progress, Selector
from selrate.selection.subsets import Subsets
from selrate.studies.methods import Method
from selrate.support.arrays import Flags
from selrate.support.errors import InputError

_FEW_MODELS = 1e6  # if fitting them all takes no more work than this, no search is loaded
_EASY_TERMS = 20
_SPARE_FINALISTS = 5
_BATCH_WORK = 2e7
_ROUNDING = 1e3 * TIE  # by which a search's score may differ from its refit's
_ILL_CONDITIONED = (
    "The predictors are too nearly collinear to rank the models. Leave some out with `exclude=`."
)
_NOT_CONVERGED = (
    "A maximum-likelihood fit did not converge, so the models cannot be ranked. Look for extreme "
    "values or nearly collinear columns, and leave them out with `exclude=`."
)


class Best(NamedTuple):
    fits: Fits
    work: float
    separated: bool = False
    """Whether the full model has no finite estimate."""
    complete: bool = True
    """False if the work limit was met before every place that was asked for was settled."""


def selector_for(design: Design, method: Method) -> Selector:
    limits.check_size(design, method)
    subsets = Subsets(design, method)
    if design.family.least_squares:
        return (CvSelector if subsets.criterion.cross_validates else LinearSelector)(subsets)
    from selrate.selection.glm import GlmSelector  # loads numba

    return GlmSelector(subsets)


def best_models(
    selector: Selector, places: int, max_work: float, progress: Progress = None, seed: int = 0
) -> Best:
    """Up to `places` models, each shown to deserve its place. Without the first, it refuses.

    Any method but the exact search has only its one model, and `seed` deals its folds.
    """
    if not selector.method.is_exact:
        from selrate.selection import by_method  # loads numba

        return Best(by_method.on_data(selector, seed), by_method.work(selector))
    subsets = selector.subsets
    linear = selector.family.least_squares
    every = 2.0**subsets.free * selector.fit_work
    if subsets.criterion.cross_validates and every > max_work:
        raise InputError(
            f"cv scores every subset, which takes {every:.1g} of work for these data. Raise "
            f"`work_limit=` from {max_work:.2g}, or settle some terms with `keep=` or `exclude=`."
        )
    if linear and not subsets.criterion.cross_validates and every <= _FEW_MODELS:
        return Best(fit_all(selector, every_model(subsets)).in_order()[:places], every / 100)
    return _searched(selector, places, max_work, progress)


def _searched(selector: Selector, places: int, max_work: float, progress: Progress) -> Best:
    """Find finalists by the exact search, and rank them by their refits."""
    # The search's scores lose digits to collinearity, so more finalists than needed are refitted.
    collinear = selector.family.least_squares and selector.design.inverse_root is None
    spare = _SPARE_FINALISTS if collinear else 0
    # The best alone is found much sooner than its runners-up, and so is the limit.
    first = 1 + spare if selector.subsets.free > _EASY_TERMS else places + spare
    found = _search(selector, first, max_work, progress)
    work = found.work
    if found.solved[0] and first < places + spare:
        more = _search(selector, places + spare, max_work, progress)
        found = more if more.solved[0] else found
    if not found.solved[0]:
        raise InputError(_unfinished(selector, found, max_work))

    settled = (found.values[0] < np.inf) & (found.values[0] <= found.unexplored[0])
    fits = fit_all(selector, found.models[0, settled])
    errors = fits.values - found.values[0, settled]
    fits = fits.in_order()
    # The two scores differ by a constant. If the rest of the difference is as large as the spare
    # finalists' range, a model that the search left out could belong among those shown.
    if spare and len(fits) == places + spare:
        margin = fits.values[-1] - fits.values[places - 1]
        if np.ptp(errors) > max(margin, _ROUNDING):
            raise InputError(_ILL_CONDITIONED)
    finished = found.unexplored[0] == np.inf and found.values.shape[1] >= places
    return Best(
        fits[:places], work, bool(found.separated[0]), len(fits) >= places or bool(finished)
    )


def every_model(subsets: Subsets) -> Flags:
    return np.concatenate([part.every_model() for part in subsets.parts])


def fit_all(selector: Selector, models: Flags, progress: Progress = None) -> Fits:
    """Fit the models to the user's data, a few at a time."""
    pieces = []
    step = int(_BATCH_WORK // selector.fit_work) + 1
    for start in range(0, len(models), step):
        pieces.append(selector.fit(models[start : start + step]))
        if progress:
            progress(int(len(pieces[-1]) * selector.fit_work))
    fits = pieces[0] if len(pieces) == 1 else Fits.join(pieces)
    if np.isnan(fits.values).any():
        raise InputError(_NOT_CONVERGED)
    return fits


def _search(selector: Selector, places: int, max_work: float, progress: Progress) -> Found:
    found = selector.search(selector.data, DATA_KEY, places, max_work, progress)
    if np.isnan(found.values[0, 0]):
        raise InputError(_ILL_CONDITIONED if selector.family.least_squares else _NOT_CONVERGED)
    return found


def _unfinished(selector: Selector, found: Found, max_work: float) -> str:
    subsets = selector.subsets
    value = found.values[0, 0]
    bound = found.unexplored[0]
    if bound == np.inf:
        return "The `keep=` columns fit some row by itself, so cv cannot predict it."
    message = "The search met its limit of work before it could show which model is best."
    if value < np.inf:
        label = subsets.criterion.label
        (reached,) = selector.fit(found.models[0, :1]).values
        message += (
            f" The lowest {label} that it found, {reached:.3f}, is at most {value - bound:.3f} "
            f"above the optimum; that model is {selector.design.response} ~ "
            f"{' + '.join(subsets.names(found.models[0, 0])) or 1}."
        )
    return (
        f"{message} To search on, raise `work_limit=` from {max_work:.2g} (1e11 takes about a "
        "minute), or settle some terms with `keep=` or `exclude=`."
    )
