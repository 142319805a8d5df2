"""Runs a subset study's methods on a block of data sets, and scores what they pick."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from selrate.generate.data import Block
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.rates.scores import SelectedInBlock, score
from selrate.rates.tally import CORRECT, FAILED, OVERFIT, UNDERFIT, Picks
from selrate.studies.methods import Method
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Ints, Keys
from selrate.support.errors import InputError

SINGULAR = "a column of X is constant, or a combination of others, as when a rare level is missed"


def subset_picker(study: SubsetStudy, n: int) -> Callable[[Block], list[list[Picks]]]:
    """A function from a block to the picks of each cell and method, with their scores."""
    select = selector(study, n)
    measures = study.stored_measures
    moments = cache(partial(study.x_moments, n))

    def picks(data: DataSets, found: Selections, sigma: float) -> Picks:
        outcomes = _classify(found.packed, data.model.packed_truth)
        if found.failures:
            outcomes[list(found.failures)] = FAILED
        picked = Picks(outcomes, found.failures, found.separated, found.boundary, found.packed)
        if not measures:
            return picked
        selected = SelectedInBlock(data, found, study, sigma, moments)
        return picked._replace(scores=score(measures, selected))

    def pick(block: Block) -> list[list[Picks]]:
        widest_first = [
            [picks(data, found, sigma) for found in data.selections.values()]
            for data, sigma in select(block)
        ]
        return widest_first[::-1]

    return pick


def selector(study: SubsetStudy, n: int) -> Callable[[Block], Iterator[tuple[DataSets, float]]]:
    """A function that runs the methods on a block, and yields each cell's data sets and σ.

    It starts from the widest cell, since the best of more columns is often the best of fewer too.
    `study` is one of a study's `parts`: criteria that share the exact search, or one other method.
    """
    penalties = {p: cache(partial(study.penalty, n=n, p=p)) for p in study.p}
    cells = [
        (truth, model.at(n, penalties[p]), study.error_scale(truth, n))
        for (p, truth), model in zip(study.cells, _models(study), strict=True)
    ]
    methods = study.methods
    together = methods[0].searcher.together
    search = methods[0].searcher.function
    singular_fails = not study.x or study.x.singular_fails

    def select(block: Block) -> Iterator[tuple[DataSets, float]]:
        shared: dict = {}
        widest: dict[int, DataSets] = {}
        for truth, model, sigma in reversed(cells):
            if study.is_linear:
                data: DataSets = LinearDataSets(model, block, sigma, shared)
            else:
                data = DataSets(model, block, study.truths.index(truth), widest.get(truth))
                widest[truth] = data
            results = search(data, list(methods)) if together else [search(data, *methods)]
            data.wider = None  # so that the wider cells' arrays can be freed
            for method, result in zip(methods, results, strict=True):
                found = _checked(result, data, method)
                if singular_fails and "independent" in block:
                    found = _failing_unless(block["independent"] >= len(model.predictors), found)
                data.selections[method.name] = found
            yield data, sigma

    return select


def _failing_unless(regular: Flags, found: Selections) -> Selections:
    """A singular X was fitted with a trace of noise, so that its separation means nothing."""
    singular = dict.fromkeys(np.flatnonzero(~regular).tolist(), SINGULAR)
    separated = None if found.separated is None else found.separated & regular
    return dataclasses.replace(found, failures={**found.failures, **singular}, separated=separated)


def _classify(packed: Keys, truth: Keys) -> Ints:
    """Overfit is a strict superset of the true model; underfit misses a true predictor."""
    missed = (truth & ~packed).any(axis=1)
    extra = (packed & ~truth).any(axis=1)
    return np.where(missed, UNDERFIT, np.where(extra, OVERFIT, CORRECT))


def _models(study: SubsetStudy) -> list[Model]:
    """They are the same at every n, and a grid has many."""
    if "_models" not in study.__dict__:
        study.__dict__["_models"] = [Model.of(study, p, truth) for p, truth in study.cells]
    return study.__dict__["_models"]


def _checked(found: object, data: DataSets, method: Method) -> Selections:
    """With the kept predictors, of which a search from outside the package need not know."""
    model = data.model
    if (
        not isinstance(found, Selections)
        or found.packed.shape != (len(data), len(model.packed_truth))
        or found.predictors not in (None, model.p)
    ):
        raise InputError(
            f"{method.name} must return Selections, with a row for each data set and a column for "
            f"each of the {model.p} predictors"
        )
    own = found.coefficients
    if own is not None and own.shape != (expected := (len(data), *model.beta.shape)):
        raise InputError(f"{method.name} gave coefficients shaped {own.shape}, not {expected}")
    if model.kept.any():
        return dataclasses.replace(found, packed=model.with_kept(found.packed))
    return found
