"""The best subset, found exactly, of the size that K-fold cross-validation picks."""

from collections.abc import Callable
from functools import partial

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Selections
from selrate.methods.folds import cross_validate
from selrate.methods.linear_fits import fit_linear
from selrate.methods.paths import Path, failed, reasons
from selrate.methods.refit import refit
from selrate.search.glm.search import search_glm
from selrate.search.linear.search import best_of_each_size
from selrate.search.masks import unpack
from selrate.studies.methods import Method


def best_subset_by_folds(data: DataSets, method: Method) -> Selections:
    path_of: Callable[..., Path] = _linear if isinstance(data, LinearDataSets) else _glm
    search = partial(path_of, method=method)
    return cross_validate(data, method, search(data), search)


def _linear(data: LinearDataSets, method: Method) -> Path:
    model = data.model
    best = best_of_each_size(
        data.full_fit, data.keys, groups=model.groups, max_work=model.work_limit
    )
    selected = unpack(model.best_in(best, method.label), model.p)
    source = least_squares.from_empty_model(data)
    coefficients, _, _ = fit_linear(source, model.n, selected[..., model.predictors])
    return Path(
        coefficients,
        least_squares.intercepts(data, coefficients),
        np.exp(best.values[..., 0]),
        failed(best.failed.any(axis=1), "X is singular to rounding"),
        selected,
    )


def _glm(data: DataSets, method: Method) -> Path:
    """Each size is a criterion of one search, under which no other size is eligible."""
    model = data.model
    sizes = len(model.predictors) + 1
    found = search_glm(
        model.about_centres(data.x),
        data.y,
        model.family,
        np.where(np.eye(sizes), 0.0, np.inf),
        data.keys,
        intercept=model.has_intercept,
        groups=model.groups,
        max_work=model.work_limit,
    )
    selected = unpack(model.best_in(found.ranking, method.label), model.p)
    fits = [refit(data, models) for models in selected.swapaxes(0, 1)]
    failures = {row: why for fit in fits for row, why in fit.failures.items()}
    return Path(
        np.stack([fit.coefficients for fit in fits], axis=1),
        np.stack([fit.intercept for fit in fits], axis=1),
        found.ranking.values[..., 0],
        failures | reasons(found.failure),
        selected,
        np.stack([fit.separated for fit in fits], axis=1),
    )
