"""Forward, backward and stepwise searches, which add or drop one predictor at a time.

By a criterion they make the moves of R's `step`. By cross-validation they go on through every
size, and the folds pick one.
"""

import math
from functools import partial

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.methods.folds import cross_validate
from selrate.methods.glm_steps import refit_steps
from selrate.methods.linear_steps import sweep_steps
from selrate.methods.moves import CRITERION, EVERY_SIZE, TEST, Steps, Terms
from selrate.methods.paths import Path, failed
from selrate.model.methods import Method


def forward(data: DataSets, method: Method) -> Selections:
    return _select(data, method, adds=True, drops=False)


def backward(data: DataSets, method: Method) -> Selections:
    return _select(data, method, adds=False, drops=True)


def stepwise(data: DataSets, method: Method) -> Selections:
    return _select(data, method, adds=True, drops=True)


def _select(data: DataSets, method: Method, *, adds: bool, drops: bool) -> Selections:
    search = partial(_path, method=method, adds=adds, drops=drops)
    whole = search(data)
    if method.cross_validates:
        return cross_validate(data, method, whole, search)
    return whole.pick(np.zeros(len(data), int), whole.failures, data.model.kept)


def _path(data: DataSets, *, method: Method, adds: bool, drops: bool) -> Path:
    """Under cross-validation, a model for each number of terms; otherwise only the last model."""
    model = data.model
    terms, steps = Terms.of(model.groups), _steps(model, method, adds, drops)
    if not isinstance(data, LinearDataSets):
        return refit_steps(data, terms, steps)
    start = least_squares.from_empty_model if adds else least_squares.from_full_model
    dispersions = least_squares.dispersions(data, method.criterion)
    included, coefficients, rss = sweep_steps(start(data), terms, steps, dispersions, data.keys)
    selected = np.ones((*rss.shape, model.p), bool)
    selected[..., ~model.kept] = included
    return Path(
        coefficients,
        least_squares.intercepts(data, coefficients) if method.cross_validates else np.empty(0),
        rss,
        failed(np.isnan(rss[:, 0]), "the steps did not end, or X is singular to rounding"),
        selected,
    )


def _steps(model: Model, method: Method, adds: bool, drops: bool) -> Steps:
    residual_df = model.n - model.has_intercept
    # A model with as many coefficients as rows fits any data, so no search goes that far.
    penalty = np.where(np.arange(len(model.predictors) + 1) < residual_df, 0.0, np.inf)
    until = EVERY_SIZE if method.cross_validates else TEST if method.level else CRITERION
    if method.criterion and until == CRITERION:
        penalty += model.penalty(method.criterion)
    log_level = math.log(method.level or 1)
    df_a_column = model.family.linear_predictors
    return Steps(adds, drops, until, penalty, log_level, float(model.n), residual_df, df_a_column)
