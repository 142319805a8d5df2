"""The best models of the user's own data."""

from typing import NamedTuple

import numpy as np

from selrate.search.masks import TIE
from selrate.selection.design import Design
from selrate.selection.linear import CvSelector, LinearSelector
from selrate.selection.selector import DATA_KEY, Fit, Found, Progress, Selector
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
    fits: list[Fit]
    work: float
    separated: bool | np.bool = False
    """Whether the full model has no finite estimate."""
    complete: bool = True
    """False if the work limit was met before every place that was asked for was settled."""


def selector_for(design: Design, method: Method) -> Selector:
    if design.family.least_squares:
        by_cv = method.is_exact and method.cross_validates
        return (CvSelector if by_cv else LinearSelector)(design, method)
    from selrate.selection.glm import GlmSelector  # loads numba

    return GlmSelector(design, method)


def best_models(
    selector: Selector, places: int, max_work: float, progress: Progress = None, seed: int = 0
) -> Best:
    """Up to `places` models, each shown to deserve its place. Without the first, it refuses.

    Any method but the exact search has only its one model, and `seed` deals its folds.
    """
    if not selector.method.is_exact:
        from selrate.selection import by_method  # loads numba

        return Best([by_method.on_data(selector, seed)], by_method.work(selector))
    every = 2.0**selector.free * selector.fit_work
    if isinstance(selector, CvSelector):
        if every > max_work:
            raise InputError(
                f"cv scores every subset, which takes {every:.1g} of work for these data. Raise "
                f"`work_limit=` from {max_work:.2g}, or settle some terms with `keep=` or "
                "`exclude=`."
            )
        return cross_validated(selector, places)
    if selector.family.least_squares and every <= _FEW_MODELS:
        return Best(_in_order(fit_all(selector, selector.every_model()))[:places], every / 100)
    return _searched(selector, places, max_work, progress)


def cross_validated(selector: CvSelector, places: int) -> Best:
    """The search gives the values, and the refits give the coefficients."""
    found = selector.search(selector.data, DATA_KEY, places)
    if not found.settled.any():
        raise InputError("The `keep=` columns fit some row by itself, so cv cannot predict it.")
    fits = selector.fit(found.models[found.settled])
    values = (found.values[found.settled] + selector.constant).tolist()
    return Best([fit._replace(value=v) for fit, v in zip(fits, values, strict=True)], found.work)


def _searched(selector: Selector, places: int, max_work: float, progress: Progress) -> Best:
    """Find finalists by the exact search, and rank them by their refits."""
    # The search's scores lose digits to collinearity, so more finalists than needed are refitted.
    collinear = selector.family.least_squares and selector.design.is_collinear
    spare = _SPARE_FINALISTS if collinear else 0
    # The best alone is found much sooner than its runners-up, and so is the limit.
    first = 1 + spare if selector.free > _EASY_TERMS else places + spare
    found = _search(selector, first, max_work, progress)
    work = found.work
    if found.settled[0, 0] and first < places + spare:
        more = _search(selector, places + spare, max_work, progress)
        found = more if more.settled[0, 0] else found
    if not found.settled[0, 0]:
        raise InputError(_unfinished(selector, found, max_work))

    fits = fit_all(selector, found.models[found.settled])
    errors = [fit.value for fit in fits] - found.values[found.settled]
    fits = _in_order(fits)
    # The two scores differ by a constant. If the rest of the difference is as large as the spare
    # finalists' range, a model that the search left out could belong among those shown.
    if spare and len(fits) == places + spare:
        margin = fits[-1].value - fits[places - 1].value
        if np.ptp(errors) > max(margin, _ROUNDING):
            raise InputError(_ILL_CONDITIONED)
    finished = found.unexplored[0] == np.inf and found.values.size >= places
    return Best(fits[:places], work, np.any(found.separated), len(fits) >= places or finished)


def _in_order(fits: list[Fit]) -> list[Fit]:
    """The eligible models, best first. Rounding does not reorder those that are tied."""
    values = np.array([fit.value for fit in fits])
    gaps = np.round((values - values.min()) / TIE)
    return [fits[i] for i in gaps.argsort(kind="stable")[: np.isfinite(gaps).sum()]]


def fit_all(selector: Selector, models: Flags, progress: Progress = None) -> list[Fit]:
    """Fit the models to the user's data, a few at a time."""
    fits = []
    step = int(_BATCH_WORK // selector.fit_work) + 1
    for start in range(0, len(models), step):
        fits += selector.fit(models[start : start + step])
        if progress:
            progress(int(step * selector.fit_work))
    if np.isnan([fit.value for fit in fits]).any():
        raise InputError(_NOT_CONVERGED)
    return fits


def _search(selector: Selector, places: int, max_work: float, progress: Progress) -> Found:
    found = selector.search(selector.data, DATA_KEY, places, max_work, progress)
    if np.isnan(found.values[0, 0]):
        raise InputError(_ILL_CONDITIONED if selector.family.least_squares else _NOT_CONVERGED)
    return found


def _unfinished(selector: Selector, found: Found, max_work: float) -> str:
    value = found.values[0, 0]
    bound = found.unexplored[0]
    message = "The search met its limit of work before it could show which model is best."
    if value < np.inf:
        label = selector.criterion.label
        (reached,) = selector.fit(found.models[0, :1])
        message += (
            f" The lowest {label} that it found, {reached.value:.3f}, is at most "
            f"{value - bound:.3f} above the optimum; that model is "
            f"{selector.design.response} ~ {' + '.join(selector.names(reached.model)) or 1}."
        )
    return (
        f"{message} To search on, raise `work_limit=` from {max_work:.2g} (1e11 takes about a "
        "minute), or settle some terms with `keep=` or `exclude=`."
    )
