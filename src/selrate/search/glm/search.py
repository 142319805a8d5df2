"""Exact best subsets, and batches of fits, in every family that Newton's method fits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selrate.families import Family
from selrate.search.glm import newton
from selrate.search.glm.batches import Endings, GlmData, check_memory
from selrate.search.glm.bounds import empty_limits
from selrate.search.glm.nodes import Cursor, empty_stack, model_space
from selrate.search.glm.tree import search
from selrate.search.grouping import grouping_of
from selrate.search.masks import EMPTY, FORCED
from selrate.search.ranking import Ranking
from selrate.support.arrays import Flags, Floats, Ints, Keys

WIDE = 26  # from this many terms, tighter bounds repay their compiling


@dataclass(frozen=True)
class GlmSearch(Endings):
    """`separated` and `boundary` describe the full model; `failure`, any fit of the search."""

    ranking: Ranking
    """Shaped replicates × criteria × places."""


@dataclass(frozen=True)
class GlmFit(Endings):
    """With an entry a replicate. A failed fit has NaN throughout."""

    deviance: Floats
    """−2·log-likelihood less the family's `constant`. Under separation, its infimum."""
    coefficients: Floats
    """… × columns, or … × (K − 1) × columns in a multinomial model. A column that is not selected
    has 0. Under separation, they are a point on the way to infinity."""
    covariance: Floats | None
    """Of the coefficients, flattened: from the observed information of all the parameters."""
    nuisance: Floats
    """… × the family's `nuisance`."""


def search_glm(
    x: NDArray[np.floating],
    y: ArrayLike,
    family: Family,
    penalties: Floats | Callable[[Family], Floats],
    keys: Keys,
    *,
    intercept: bool = False,
    groups: Ints | None = None,
    offset: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    requires: Flags | None = None,
    start: ArrayLike | None = None,
    nested: bool = False,
    places: int = 1,
    max_work: float = np.inf,
    progress: Callable[[float], object] | None = None,
) -> GlmSearch:
    """The `places` models with least deviance + penalty, for each replicate and criterion.

    Parameters
    ----------
    x, y, family, intercept, offset, weights
        As in `fit_glm`.
    start : array, optional
        Shaped like the coefficients of `fit_glm`, and near the full model's. It only saves time.
    penalties : array, or function of a family
        Criteria × (p + 1): the penalty of a model with each number of x's columns. It may fall,
        and be infinite. A function is called with the family of the categories that a data set
        has, which may have fewer parameters.
    keys : array
        One for each replicate; they break ties.
    groups, requires, nested, places, max_work, progress
        As in `search_linear`, with at most 62 groups.

    Examples
    --------
    >>> from selrate.families import family_named
    >>> from selrate.search.masks import unpack
    >>> rng = np.random.default_rng(0)
    >>> x = rng.normal(size=(1, 3, 200))
    >>> y = rng.poisson(np.exp(x[:, 1]))
    >>> bic = np.log(200) * np.arange(4)[None]
    >>> found = search_glm(x, y, family_named("poisson"), bic, np.zeros(1, np.uint64))
    >>> unpack(found.ranking.packed[0, 0, 0], 3)
    array([False,  True, False])
    """
    given = grouping_of(x.shape[1], groups)
    terms = len(given.widths)
    ones = family.fits_intercept(intercept)
    data = GlmData(x, y, family, ones, offset, weights, len(keys))
    with_ones = np.append(np.full(int(ones), FORCED), given.of_column)
    grouping = grouping_of(len(with_ones), with_ones, requires, nested)
    keys = np.array(keys)  # contiguous, or the kernel would be compiled again

    # All the parameters of each full model, measured from the point that the kernel calls zero.
    starts = np.zeros((len(keys), family.parameters(x.shape[1], intercept)))
    if start is not None:
        flat = np.reshape(start, (-1, family.linear_predictors * (intercept + x.shape[1])))
        flat = flat[:, intercept - ones :]  # less an intercept that thresholds replace
        starts[:, : flat.shape[1]] = flat
        starts[:, :ones] -= data.origin[:, None]
        starts[data.incomplete] = 0

    def penalties_of(family: Family) -> Floats:
        """By the kernel's count of columns, which includes the column of ones."""
        table = np.asarray(penalties(family) if callable(penalties) else penalties, float)
        return np.concatenate([table[:, :ones], table], axis=1)

    usual = penalties_of(family)
    ranking = Ranking.empty(len(keys), len(usual), places)
    for part in data.parts():
        rows = part.replicates
        ranking.values[rows] = ranking.unexplored[rows] = np.inf  # this may be a second attempt
        table = usual if part.family is family else penalties_of(part.family)
        parameters = part.family.parameters(x.shape[1], intercept)
        check_memory(family, (terms + 2) * parameters**2, f"{parameters:,} parameters")
        stack = empty_stack(terms, parameters)
        criteria = np.arange(len(table))[None]
        limits = None
        if terms >= WIDE and part.kernels.certified:
            # A wide search also bounds whole subtrees, which it can do for one criterion at a time.
            criteria = criteria.T
            limits = empty_limits(parameters)
        for together in criteria:
            space = model_space(grouping, table, together, max_work)
            task = part.kernels, data.batch, rows, starts, space, keys
            go_on = partial(search, *task, ranking, part.workspace, stack, limits)
            _to_the_end(go_on, len(rows), progress)

    endings = data.endings()
    ranking.values[endings.failure != ""] = np.nan
    return GlmSearch(**vars(endings), ranking=ranking)


def _to_the_end(
    go_on: Callable[[Cursor], float], count: int, progress: Callable[[float], object] | None
) -> None:
    """Resume a search of `count` replicates after each of its pauses."""
    cursor = Cursor.new()
    cursor.depth = EMPTY
    has_paused = False  # a short search reports no progress
    while cursor.finished < count:
        done = go_on(cursor)
        has_paused |= cursor.finished < count
        if progress and has_paused:
            progress(done)


def fit_glm(
    x: NDArray[np.floating],
    y: ArrayLike,
    family: Family,
    *,
    intercept: bool = False,
    selected: Flags | None = None,
    offset: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    covariance: bool = False,
) -> GlmFit:
    """Maximum-likelihood fits of a batch of models.

    Every array has an entry a replicate along its first axis, or one entry that all share. So one
    call fits many data sets, many subsets of one, or many bootstrap weightings of one.

    Parameters
    ----------
    x : array
        Replicates × p × n.
    y, offset, weights : array
        Replicates × n. The offset joins the linear predictor, of a family that has only one. Each
        row's log-likelihood is multiplied by its weight, which must not be negative.
    family : Family
    intercept : bool
        Add one, as the first of the coefficients. Where thresholds take its place it is 0.
    selected : array of bool, optional
        Replicates × p: the columns to fit. By default, all.
    covariance : bool
        Whether to compute the coefficients' covariance.

    Examples
    --------
    >>> from selrate.families import family_named
    >>> x = np.array([[[0.0, 0, 1, 1]]])
    >>> fit = fit_glm(x, [1, 3, 5, 7], family_named("poisson"), intercept=True)
    >>> np.exp(fit.coefficients).round(6)
    array([[2., 3.]])
    """
    chosen = np.atleast_2d(np.ones(x.shape[1], bool) if selected is None else selected)
    ones = np.full((len(chosen), int(intercept)), not family.has_thresholds)
    chosen = np.ascontiguousarray(np.hstack([ones, chosen]), bool)
    data = GlmData(x, y, family, intercept, offset, weights, len(chosen))
    nuisance = data.batch.nuisance
    count = len(nuisance)
    predictors = family.linear_predictors
    width = chosen.shape[1]
    size = predictors * width
    deviance = np.zeros(count)
    flat = np.zeros((count, size))
    covariances = np.zeros((count * covariance, size, size))
    for part in data.parts():
        rows = part.replicates
        results = deviance, flat, covariances
        newton.fit_each(part.kernels, data.batch, rows, chosen, part.workspace, *results)
        if part.family is not family:
            # The smaller family's parameters came first. Move them to their own categories.
            _, of_predictor, of_nuisance = family.restricted(data.seen[rows[0]])
            places = np.add.outer(width * of_predictor, np.arange(width)).ravel()
            flat[rows] = _taken(flat[rows], places)
            nuisance[rows] = _taken(nuisance[rows], of_nuisance)
            if covariance:
                covariances[rows] = _taken(_taken(covariances[rows], places).mT, places).mT

    coefficients = flat.reshape(count, predictors, width)
    coefficients[..., :intercept] += data.origin[:, None, None]
    failed = data.batch.endings >= newton.STALLED
    deviance[failed] = coefficients[failed] = nuisance[failed] = np.nan
    if covariance:
        covariances[data.batch.endings >= newton.SEPARATED] = np.nan
    return GlmFit(
        **vars(data.endings()),
        deviance=deviance,
        coefficients=flat if predictors == 1 else coefficients,
        covariance=covariances if covariance else None,
        nuisance=nuisance,
    )


def _taken(values: Floats, places: Ints) -> Floats:
    """The values at these places of the last axis; NaN at a negative place."""
    return np.where(places < 0, np.nan, values[..., places])
