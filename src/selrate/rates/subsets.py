"""Runs a subset study's methods on a block of data sets, and scores what they pick."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from selrate.generate.data import Block
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.rates.scores import SelectedInBlock, score
from selrate.rates.tally import CORRECT, OUTCOMES, OVERFIT, UNDERFIT, Tally
from selrate.studies.methods import Method
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Ints, Keys
from selrate.support.errors import InputError

Selector = Callable[[Block], Iterator[tuple[int, DataSets]]]
SINGULAR = "a column of X is constant, or a combination of others, as when a rare level is missed"


def selector(study: SubsetStudy, n: int) -> Selector:
    """A function that runs every method on a block, and yields each cell's index and data sets."""
    penalties = {p: cache(partial(study.penalty, n=n, p=p)) for p in study.p}
    cells = [
        (index, truth, model.at(n, penalties[p]), study.error_scale(truth, n))
        for index, ((p, truth), model) in enumerate(zip(study.cells, _models(study), strict=True))
    ]
    calls = _calls(study.methods)
    singular_fails = not study.x or study.x.singular_fails

    def select(block: Block) -> Iterator[tuple[int, DataSets]]:
        # From the widest down: the best of more columns is often the best of fewer too.
        shared: dict = {}
        widest: dict[int, DataSets] = {}
        for index, truth, model, sigma in reversed(cells):
            if study.is_linear:
                data: DataSets = LinearDataSets(model, block, sigma, shared)
            else:
                data = DataSets(model, block, study.truths.index(truth), widest.get(truth))
                widest[truth] = data
            for call in calls:
                data.selections |= call(data)
            data.wider = None  # so that the wider cells' arrays can be freed
            if singular_fails and "independent" in block:
                regular = block["independent"] >= len(model.predictors)
                for name, found in data.selections.items():
                    data.selections[name] = _failing_unless(regular, found)
            yield index, data

    return select


def _failing_unless(regular: Flags, found: Selections) -> Selections:
    """A singular X was fitted with a trace of noise, so that its separation means nothing."""
    singular = dict.fromkeys(np.flatnonzero(~regular).tolist(), SINGULAR)
    separated = None if found.separated is None else found.separated & regular
    return dataclasses.replace(found, failures={**found.failures, **singular}, separated=separated)


def subset_counter(
    study: SubsetStudy, n: int
) -> Callable[[Block, range], tuple[Tally, np.ndarray]]:
    """A function from a block, and its replicates' indices, to their tally and their scores."""
    select = selector(study, n)
    measures = study.stored_measures
    sigmas = [study.error_scale(truth, n) for _, truth in study.cells if measures]
    moments = cache(partial(study.x_moments, n))
    shape = len(study.cells), len(study.methods)

    def count(block: Block, replicates: range) -> tuple[Tally, np.ndarray]:
        picks = np.empty((*shape, len(replicates)), np.int8)
        failures = {}
        separated = {}
        boundary = {}
        scores = {}
        for cell, data in select(block):
            for index, method in enumerate(study.methods):
                found = data.selections[method.name]
                picks[cell, index] = classify(found.packed, data.model.packed_truth)
                if measures:
                    selected = SelectedInBlock(data, found, study, sigmas[cell], moments)
                    scores[cell, index] = score(measures, selected)
                if found.failures:
                    failures[cell, index] = found.failures
                separated[cell, index] = found.separated
                boundary[cell, index] = found.boundary
        tally = Tally.of(picks, OUTCOMES, replicates, failures, separated, boundary)
        no_rows = np.empty((0, len(replicates)), np.float32)  # all there is without measures
        return tally, np.concatenate([no_rows, *(scores[place] for place in sorted(scores))])

    return count


def classify(packed: Keys, truth: Keys) -> Ints:
    """Overfit is a strict superset of the true model; underfit misses a true predictor."""
    missed = extra = np.zeros(len(packed), bool)
    for words, true in zip(packed.T, truth, strict=True):
        missed = missed | ((words & true) != true)
        extra = extra | (words != true)
    return np.where(missed, UNDERFIT, np.where(extra, OVERFIT, CORRECT))


def _models(study: SubsetStudy) -> list[Model]:
    """They are the same at every n, and a grid has many."""
    if "_models" not in study.__dict__:
        study.__dict__["_models"] = [Model.of(study, p, truth) for p, truth in study.cells]
    return list(study.__dict__["_models"])


def _calls(methods: tuple[Method, ...]) -> list[Callable[[DataSets], dict[str, Selections]]]:
    """One call for each method, or for all those of a search that shares work among them."""
    groups: dict[str, list[Method]] = {}
    for method in methods:
        key = method.search if method.searcher.together else method.name
        groups.setdefault(key, []).append(method)

    def call(group: list[Method], select: Callable, data: DataSets) -> dict[str, Selections]:
        found = select(data, group) if group[0].searcher.together else [select(data, group[0])]
        return {m.name: _checked(one, data, m) for m, one in zip(group, found, strict=True)}

    return [partial(call, group, group[0].searcher.function) for group in groups.values()]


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
