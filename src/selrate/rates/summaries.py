"""Each replicate's scores as means with Monte Carlo standard errors, and as paired differences."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from selrate.model.sharding import Point, points
from selrate.model.study import SubsetStudy
from selrate.support.arrays import Floats, Ints

Summary = tuple[Floats, Floats, Ints]  # value, standard error, replicates


def measure_tables(
    study: SubsetStudy, scores: Iterable[Sequence[np.ndarray]]
) -> dict[str, pd.DataFrame]:
    """The study's tables but its rates, from the scores of each point and each of its parts."""
    sizes = [len(part.methods) for part in study.parts.values()]
    rows: dict[str, list[tuple]] = {"measures": [], "differences": []}
    for point, parts in zip(points(study), scores, strict=True):
        for keys, p, values in _cells(point, parts, sizes):
            assert isinstance(point.study, SubsetStudy)
            if values.shape[-1] != study.replicates:
                raise RuntimeError(
                    f"expected {study.replicates} replicates, got {values.shape[-1]}"
                )
            for kind, *row in _summaries(point.study, p, values):
                rows[kind].append((*keys, *row))
    return {
        kind: pd.DataFrame(rows[kind], columns=study.columns(kind)) for kind in study.tables[1:]
    }


def _cells(
    point: Point, parts: Sequence[np.ndarray], sizes: list[int]
) -> Iterator[tuple[list[Any], int, np.ndarray]]:
    """Each cell's keys, its p, and its scores shaped methods × measures' names × replicates."""
    study, start = point.study, 0
    assert isinstance(study, SubsetStudy)
    for p, truth in study.cells:
        names = len(study.measure_names(p))
        rows = [
            part[start * size : (start + names) * size]
            for part, size in zip(parts, sizes, strict=True)
        ]
        start += names
        keys = [*point.labels.values(), point.n, p, *[study.true_size(truth)] * bool(study.p_true)]
        yield keys, p, np.concatenate(rows).reshape(sum(sizes), names, -1)


def _summaries(study: SubsetStudy, p: int, scores: np.ndarray) -> Iterator[tuple]:
    measures = study.named_measures(p)
    roots = np.array([measure.root for measure in measures.values()])
    methods = [method.name for method in study.methods]
    for method, values in zip(methods, scores, strict=True):
        for row in zip(measures, *mean_and_error(values, roots), strict=True):
            yield "measures", method, *row

    single = np.array([not (measure.each or measure.root) for measure in measures.values()])
    names = list(itertools.compress(measures, single))
    for (a, first), (b, second) in itertools.permutations(zip(methods, scores, strict=True), 2):
        paired = first[single].astype(float) - second[single]
        for row in zip(names, *mean_and_error(paired, roots[single]), strict=True):
            yield "differences", a, b, *row


def mean_and_error(values: np.ndarray, roots: np.ndarray) -> Summary:
    """Of each row, without its NaNs. For a mean's square root, the error is by the delta method."""
    values = values.astype(float)
    count = (~np.isnan(values)).sum(axis=1)
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=1) / count
        error = np.sqrt(np.nansum((values - mean[:, None]) ** 2, axis=1) / (count - 1) / count)
        root = np.sqrt(mean)
        of_root = np.where(error == 0, 0, error / (2 * root))
    return np.where(roots, root, mean), np.where(roots, of_root, error), count
