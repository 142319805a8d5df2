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
    def search(sample: DataSets) -> Path:
        """Under cross-validation, a model for each number of terms; otherwise only the last."""
        steps_in = partial(_steps, sample.model, method, adds, drops)
        if isinstance(sample, LinearDataSets):
            dispersions = least_squares.dispersions(sample, method.criterion)
            return _linear(sample, steps_in(sample.model.family), dispersions)
        return _glm(sample, steps_in, adds)

    whole = search(data)
    if method.cross_validates:
        return cross_validate(data, method, whole, search)
    return whole.pick(np.zeros(len(data), int), whole.failures, data.model.kept)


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
        # A backward search starts from every column, even a redundant one.
        terms = TermColumns.of(model.groups, redundant(data) & steps.adds)
        included, coefficients, rss, _ = sweep_steps(source, terms, steps, dispersions, data.keys)
        selected = _with_kept(included, model)
    return Path(
        coefficients,
        least_squares.intercepts(data, coefficients) if coefficients.size else coefficients,
        rss,
        failed(np.isnan(rss[:, 0]), "the steps did not end, or X is singular to rounding"),
        selected,
    )


def _glm(data: DataSets, steps_in: Callable[[Family], Steps], adds: bool) -> Path:
    model = data.model
    ones = int(model.takes_intercept)
    glm = GlmData(model.about_centres(data.x), data.y, model.family, model.takes_intercept)
    groups = np.append(np.full(ones, FORCED), model.groups)
    unused = np.pad(redundant(data) & adds, [(0, 0), (ones, 0)])
    reached = newton_steps(glm, TermColumns.of(groups, unused), steps_in, data.keys)
    endings = glm.endings()
    slopes = reached.coefficients[..., ones:]
    intercepts = reached.coefficients[..., :ones].sum(axis=-1) + glm.origin[:, None]
    return Path(
        slopes,
        intercepts - slopes @ model.centres,
        reached.losses,
        reasons(endings.failure),
        _with_kept(reached.included, model),
        reached.separated,
        endings.boundary,
    )


def _with_kept(included: Flags, model: Model) -> Flags:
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
    return Steps(
        adds,
        drops,
        until,
        penalty,
        log_level=math.log(method.level or 1),
        n=float(model.n),
        residual_df=residual_df,
        df_a_column=family.linear_predictors,
        limit=1000 + 20 * len(penalty),
    )
