"""Exact best subsets, and batches of fits, in every family that Newton's method fits."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selrate.families import Family
from selrate.search.glm import newton
from selrate.search.glm.batches import BatchPart, Endings, GlmData, restored, taken
from selrate.search.glm.bounds import empty_limits
from selrate.search.glm.nodes import Cursor, Space, empty_stack, model_space
from selrate.search.glm.tree import Searched, search
from selrate.search.grouping import grouping_of
from selrate.search.masks import EMPTY, FORCED
from selrate.search.ranking import Ranking
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.errors import InputError
from selrate.support.limits import MAX_GLM_TERMS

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
    x, y, family, intercept, offset, weights, start
        As in `fit_glm`.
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
    if (terms := len(given.widths)) > MAX_GLM_TERMS:
        raise InputError(f"a {family.name} search takes at most {MAX_GLM_TERMS} terms, not {terms}")
    data = GlmData(
        x,
        y,
        family,
        intercept=intercept,
        offset=offset,
        weights=weights,
        start=start,
        count=len(keys),
    )
    with_ones = np.append(np.full(data.ones, FORCED), given.of_column)
    grouping = grouping_of(len(with_ones), with_ones, requires, nested)

    def penalties_of(family: Family) -> Floats:
        """By the kernel's count of columns, which includes the column of ones."""
        table = np.asarray(penalties(family) if callable(penalties) else penalties, float)
        return np.concatenate([table[:, : data.ones], table], axis=1)

    usual = penalties_of(family)
    ranking = Ranking.empty(data.count, len(usual), places)

    def run(part: BatchPart) -> tuple[Ints, Floats]:
        rows = part.replicates
        table = usual if part.family is family else penalties_of(part.family)
        # A wide search also bounds whole subtrees, which it can do for one criterion at a time.
        wide = terms >= WIDE and part.kernels.certified
        endings = np.zeros(len(rows), np.int64)
        together = 1 if wide else len(table)
        for first in range(0, len(table), together):
            own = slice(first, first + together)
            space = model_space(grouping, table[own], max_work)
            found = _search_part(part, space, keys[rows], places, wide, progress)
            ranking.values[rows, own] = found.values
            ranking.packed[rows, own] = found.packed
            ranking.unexplored[rows, own] = found.unexplored
            ranking.work[rows, own] += found.work[:, None].astype(int)
            endings = np.maximum(endings, found.endings)
        return endings, found.nuisance

    endings, _ = data.solve(run)
    ranking.values[endings.failure != ""] = np.nan
    return GlmSearch(endings.separated, endings.boundary, endings.failure, ranking)


def _search_part(
    part: BatchPart,
    space: Space,
    keys: Keys,
    places: int,
    wide: bool,
    progress: Callable[[float], object] | None,
) -> Searched:
    count = len(keys)
    terms = len(space.needs)
    extra = len(part.family.nuisance)
    parameters = part.batch.start.shape[1] + extra
    part.check_memory((terms + 2) * parameters**2, f"{parameters:,} parameters")
    empty = Ranking.empty(count, len(space.penalties), places)
    results = Searched(
        empty.values,
        empty.packed,
        empty.unexplored,
        work=np.zeros(count),
        endings=np.zeros(count, np.int64),
        nuisance=np.zeros((count, extra)),
    )
    work = part.workspace()
    stack = empty_stack(terms, parameters)
    limits = empty_limits(parameters) if wide else None
    cursor = Cursor.new()
    cursor.depth = EMPTY
    has_paused = False  # a short search reports no progress
    while cursor.replicate < count:
        done = search(part.kernels, part.batch, space, keys, results, work, stack, cursor, limits)
        has_paused |= cursor.replicate < count
        if progress and has_paused:
            progress(done)
    return results


def fit_glm(
    x: NDArray[np.floating],
    y: ArrayLike,
    family: Family,
    *,
    intercept: bool = False,
    selected: Flags | None = None,
    offset: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    start: ArrayLike | None = None,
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
        Replicates × n. The offset joins the linear predictor, and each row's log-likelihood is
        multiplied by its weight.
    family : Family
    intercept : bool
        Add one, as the first of the coefficients. Where thresholds take its place it is 0.
    selected : array of bool, optional
        Replicates × p: the columns to fit. By default, all.
    start : array, optional
        Shaped like the coefficients, and near them. It only saves time.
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
    data = GlmData(
        x,
        y,
        family,
        intercept=intercept,
        offset=offset,
        weights=weights,
        start=start,
        count=len(chosen),
    )
    chosen = np.hstack([np.ones((len(chosen), data.ones), bool), chosen.astype(bool)])
    count = data.count
    predictors = family.linear_predictors
    width = x.shape[1] + int(intercept)
    own = slice(int(intercept) - data.ones, None)  # the coefficients that the kernel estimates
    deviance = np.zeros(count)
    coefficients = np.zeros((count, predictors, width))
    covariances = np.zeros((count * covariance, predictors, width, predictors, width))

    def run(part: BatchPart) -> tuple[Ints, Floats]:
        rows = part.replicates
        shape = part.kernels.predictors, chosen.shape[1]
        found = newton.Estimates(
            endings=np.zeros(len(rows), np.int64),
            deviances=np.zeros(len(rows)),
            coefficients=np.zeros((len(rows), *shape)),
            covariances=np.zeros((len(rows) * covariance, *shape, *shape)),
            nuisance=np.zeros((len(rows), len(part.family.nuisance))),
        )
        columns = np.ascontiguousarray(taken(chosen, rows))
        newton.fit_each(part.kernels, part.batch, columns, part.workspace(), found)
        deviance[rows] = found.deviances
        coefficients[rows, :, own] = restored(found.coefficients, part.predictors, axis=1)
        if covariance:
            in_rows = restored(found.covariances, part.predictors, axis=1)
            covariances[rows, :, own, :, own] = restored(in_rows, part.predictors, axis=3)
        return found.endings, found.nuisance

    endings, nuisance = data.solve(run)
    coefficients[:, :, : data.ones] += data.origin[:, None, None]
    failed = endings.failure != ""
    deviance[failed] = coefficients[failed] = nuisance[failed] = np.nan
    if covariance:
        covariances[failed] = np.nan
    return GlmFit(
        endings.separated,
        endings.boundary,
        endings.failure,
        deviance,
        coefficients[:, 0] if predictors == 1 else coefficients,
        covariances.reshape(count, *[predictors * width] * 2) if covariance else None,
        nuisance,
    )
