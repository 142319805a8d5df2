"""Forward, backward and stepwise searches, which add or drop one predictor at a time.

By a criterion they make the moves of R's `step`. By cross-validation they go on through every
size, and the folds pick one.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from selrate.families import Family
from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.methods.elimination import eliminate
from selrate.methods.folds import cross_validate
from selrate.methods.glm_steps import newton_steps
from selrate.methods.levels import redundant
from selrate.methods.linear_steps import sweep_steps
from selrate.methods.moves import CRITERION, EVERY_SIZE, TEST, Steps, TermColumns
from selrate.methods.paths import Path, failed, reasons
from selrate.search.glm.batches import GlmData
from selrate.search.glm.newton import CONVERGED
from selrate.search.masks import FORCED
from selrate.studies.methods import Method
from selrate.support.arrays import Flags, Floats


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
    steps_in = partial(_steps, data.model, method, adds, drops)
    if isinstance(data, LinearDataSets):
        dispersions = least_squares.dispersions(data, method.criterion)
        return _linear(data, steps_in(data.model.family), dispersions)
    return _glm(data, steps_in)


def _linear(data: LinearDataSets, steps: Steps, dispersions: Floats) -> Path:
    model = data.model
    if steps.adds:
        source = least_squares.from_empty_model(data)
    else:
        source = least_squares.from_full_model(data)
    coefficients = np.empty(0)  # only cross-validation needs them
    no_factors = model.p == len(model.predictors)
    if no_factors and not steps.adds and steps.until != EVERY_SIZE:
        selected, rss = eliminate(source, model.kept, steps, dispersions, data.keys)
    else:
        terms = TermColumns.of(model.groups, _unused(data, steps))
        included, coefficients, rss = sweep_steps(source, terms, steps, dispersions, data.keys)
        selected = _with_kept(included, model)
    return Path(
        coefficients,
        least_squares.intercepts(data, coefficients) if coefficients.size else coefficients,
        rss,
        failed(np.isnan(rss[:, 0]), "the steps did not end, or X is singular to rounding"),
        selected,
    )


def _glm(data: DataSets, steps_in: Callable[[Family], Steps]) -> Path:
    """A data set with an empty category is fitted in a family with fewer parameters."""
    model = data.model
    steps = steps_in(model.family)
    ones = int(model.family.fits_intercept(model.has_intercept))
    glm = GlmData(data.x, data.y, model.family, bool(ones))
    groups = np.append(np.full(ones, FORCED), model.groups)
    unused = np.pad(_unused(data, steps), [(0, 0), (ones, 0)])
    free = int((~model.kept).sum())
    shape = len(data), steps.models(free)
    included = np.zeros((*shape, free), bool)
    coefficients = np.zeros((*shape, 1 + len(model.predictors)))
    deviances = np.full(shape, np.inf)
    separated = np.zeros(shape, bool)
    for part in glm.parts():
        rows = part.replicates
        columns = len(groups)
        own = steps if part.family is model.family else steps_in(part.family)
        terms = TermColumns.of(groups, unused[rows])
        found = newton_steps(glm.batch, part, terms, own, data.keys[rows])
        included[rows] = found.included
        deviances[rows] = found.deviances
        coefficients[rows, :, -columns:] = found.parameters[..., :columns]
        separated[rows] = found.endings != CONVERGED

    endings = glm.endings()
    return Path(
        coefficients[..., 1:],
        coefficients[..., 0] + glm.origin[:, None],
        deviances,
        reasons(endings.failure),
        _with_kept(included, model),
        separated,
        endings.boundary,
    )


def _unused(data: DataSets, steps: Steps) -> Flags:
    """A backward search starts from every column."""
    return redundant(data) & steps.adds


def _with_kept(included: Flags, model: Model) -> Flags:
    if not model.kept.any():
        return included
    selected = np.ones((*included.shape[:-1], model.p), bool)
    selected[..., ~model.kept] = included
    return selected


def _steps(model: Model, method: Method, adds: bool, drops: bool, family: Family) -> Steps:
    residual_df = model.n - model.has_intercept
    # A model with as many coefficients as rows fits any data, so no search goes that far.
    penalty = np.where(np.arange(len(model.predictors) + 1) < residual_df, 0.0, np.inf)
    if method.cross_validates:
        until = EVERY_SIZE
    elif method.level:
        until = TEST
    else:
        until = CRITERION
        penalty += model.penalty(method.criterion, family=family)
    log_level = math.log(method.level or 1)
    df_a_column = family.linear_predictors
    return Steps(adds, drops, until, penalty, log_level, float(model.n), residual_df, df_a_column)
