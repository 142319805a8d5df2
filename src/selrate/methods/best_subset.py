"""The best of all candidates, found exactly."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from selrate.families import Family
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.search.glm.search import search_glm
from selrate.search.linear.cv import search_cv
from selrate.search.linear.search import search_linear
from selrate.studies.criteria import Criterion
from selrate.studies.methods import Method
from selrate.support.arrays import Flags, Floats, Keys

_INELIGIBLE = "the criterion is infinite for every model"


def best_subsets(data: DataSets, methods: Sequence[Method]) -> list[Selections]:
    """By each method's criterion, or of the size that its cross-validation picks."""
    exact = {method.name: method.criterion for method in methods if method.criterion}
    if isinstance(data, LinearDataSets):
        found = {name: _linear(data, criterion) for name, criterion in exact.items()}
    else:
        found = _glm(data, exact) if exact else {}
    for method in methods:
        if method.folds:
            from selrate.methods.best_size import best_subset_by_folds  # not for the papers

            found[method.name] = best_subset_by_folds(data, method)
    return [found[method.name] for method in methods]


def _linear(data: LinearDataSets, criterion: Criterion) -> Selections:
    model = data.model
    if criterion.cross_validates:
        best = search_cv(
            data.centred[:, 1:],
            data.sigma * data.centred[:, 0],
            data.keys,
            beta=model.beta,
            intercept=model.has_intercept,
            groups=model.groups,
            nested=model.nested,
        )
    else:
        best = search_linear(
            data.full_fit,
            model.n,
            model.penalty(criterion),
            data.keys,
            groups=model.groups,
            incumbent=data.true_fit,
            variance=data.full_variance if criterion.known_variance else None,
            nested=model.nested,
            max_work=model.work_limit,
        )
    failures = {
        row: "X is singular to rounding" if best.failed[row] else _INELIGIBLE
        for row in np.flatnonzero(~best.filled).tolist()
    }
    return Selections(model.best_in(best, criterion.label), failures=failures)


def _glm(data: DataSets, criteria: dict[str, Criterion]) -> dict[str, Selections]:
    """All criteria share one search, and so share its fits."""
    model = data.model

    packed, open_ = _inherited(data, criteria)
    start = model.beta
    if model.has_intercept:
        start = np.insert(start, 0, model.intercept + start @ model.centres, axis=-1)
    found = search_glm(
        *data.rows(open_),
        model.family,
        partial(_penalties, model, criteria),
        data.keys[open_],
        intercept=model.has_intercept,
        groups=model.groups,
        start=start,
        nested=model.nested,
        max_work=model.work_limit,
    )
    label = " or ".join(criterion.label for criterion in criteria.values())
    separated, boundary = np.zeros((2, len(data)), bool)
    packed[open_] = model.best_in(found.ranking, label)
    separated[open_] = found.separated
    boundary[open_] = found.boundary
    rows = np.flatnonzero(open_)
    selections = {}
    for index, name in enumerate(criteria):
        unfilled = np.flatnonzero(~found.ranking.filled[:, index, 0])
        failures = {int(rows[i]): found.failure[i] or _INELIGIBLE for i in unfilled}
        selections[name] = Selections(packed[:, index], None, None, failures, separated, boundary)
    return selections


def _penalties(model: Model, criteria: dict[str, Criterion], family: Family) -> Floats:
    return np.array([model.penalty(criterion, family=family) for criterion in criteria.values()])


def _inherited(data: DataSets, criteria: dict[str, Criterion]) -> tuple[Keys, Flags]:
    """The picks among more columns, and which data sets must be searched all the same.

    Under the same penalties, the best of more columns is the best of fewer if it uses only those.
    """
    model = data.model
    wider = data.wider
    if (
        wider is None
        or not model.family.is_plain  # whether a fit lies on a boundary depends on the columns
        or not np.array_equal(
            _penalties(model, criteria, model.family),
            _penalties(wider.model, criteria, model.family)[:, : len(model.predictors) + 1],
        )
    ):
        return np.zeros((len(data), len(criteria), 1), np.uint64), np.ones(len(data), bool)
    before = [wider.selections[name] for name in criteria]
    packed = np.stack([found.packed for found in before], axis=1)
    assert before[0].separated is not None
    open_ = before[0].separated | (packed >> np.uint64(model.p)).any(axis=(1, 2))
    open_[[row for found in before for row in found.failures]] = True
    return packed, open_
