"""Each replicate's scores as means with Monte Carlo standard errors, and as paired differences."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from selrate.studies.measures import LeftOut
from selrate.studies.sharding import Point, points
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Floats, Ints

_CHUNK = 10**6  # scores that are summarised at once, in double precision
_LEFT_OUT = ["separated", "failed", "failure"]
_REASONS = {
    LeftOut.METHOD_FAILED: "the method failed, as its rates say",
    LeftOut.TOO_WIDE: "the selected model has too many coefficients for its rows",
    LeftOut.NOT_CONVERGED: "the refit of the selected model did not converge",
}


def measure_tables(
    study: SubsetStudy, scores: Iterable[Sequence[np.ndarray]]
) -> dict[str, pd.DataFrame]:
    """The study's tables but its rates, from the scores of each point and each of its parts.

    If a fit failed or was separated, the measures have columns that count those data sets.
    """
    measures: list[tuple] = []
    differences: list[tuple] = []
    for point, parts in zip(points(study), scores, strict=True):
        assert isinstance(point.study, SubsetStudy)
        for keys, p, by_method in _cells(point, parts):
            measures += [(*keys, *row) for row in _measures(point.study, p, by_method)]
            differences += [(*keys, *row) for row in _differences(point.study, p, by_method)]
    table = pd.DataFrame(measures, columns=[*study.columns("measures"), *_LEFT_OUT])
    if not table.failed.any():
        table = table.drop(columns="failure" if table.separated.any() else _LEFT_OUT)
    tables = {
        "measures": table,
        "differences": pd.DataFrame(differences, columns=study.columns("differences")),
    }
    return {kind: tables[kind] for kind in study.tables[1:]}


def _cells(
    point: Point, parts: Sequence[np.ndarray]
) -> Iterator[tuple[list[Any], int, dict[str, np.ndarray]]]:
    """Each cell's keys, its p, and each method's scores."""
    study, start = point.study, 0
    assert isinstance(study, SubsetStudy)
    if (found := {part.shape[1] for part in parts}) != {study.replicates}:
        raise RuntimeError(f"expected {study.replicates} replicates, got {found}")
    one_method = study.point_rows // len(study.methods)
    for p, truth in study.cells:
        rows, scores = study.score_rows(p), []
        for part in parts:
            methods = len(part) // one_method
            scores += np.split(part[start * methods : (start + rows) * methods], methods)
        start += rows
        keys = [*point.labels.values(), point.n, p, *[study.true_size(truth)] * bool(study.p_true)]
        yield keys, p, dict(zip((method.name for method in study.methods), scores, strict=True))


def _measures(study: SubsetStudy, p: int, by_method: dict[str, np.ndarray]) -> Iterator[tuple]:
    measures = study.named_measures(p)
    names, roots = list(measures), np.array([measure.root for measure in measures.values()])
    step = max(1, _CHUNK // study.replicates)
    for method, scores in by_method.items():
        values, why = scores[:-1], scores[-1]
        for rows in (slice(start, start + step) for start in range(0, len(names), step)):
            summary = mean_and_error(values[rows], roots[rows])
            for row in zip(names[rows], *summary, *_left_out(values[rows], why), strict=True):
                yield method, *row


def _left_out(values: np.ndarray, why: np.ndarray) -> tuple[Ints, Ints, list[str | None]]:
    """For each row: how many data sets were separated, how many failed, and the first of those."""
    troubled = np.flatnonzero(why)
    lacking, why = np.isnan(values[:, troubled]), why[troubled]
    failed = (why == LeftOut.METHOD_FAILED) | (lacking & (why > LeftOut.METHOD_FAILED))
    firsts = [row.argmax() if row.any() else None for row in failed]
    failures = [
        None if i is None else f"replicate {troubled[i]}: {_REASONS[LeftOut(why[i])]}"
        for i in firsts
    ]
    return (lacking & (why == LeftOut.SEPARATED)).sum(axis=1), failed.sum(axis=1), failures


def _differences(study: SubsetStudy, p: int, by_method: dict[str, np.ndarray]) -> Iterator[tuple]:
    measures = study.named_measures(p)
    single = [row for row, measure in enumerate(measures.values()) if measure.is_single]
    names = [name for name, measure in measures.items() if measure.is_single]
    for (a, first), (b, second) in itertools.permutations(by_method.items(), 2):
        paired = first[single].astype(float) - second[single]
        for row in zip(names, *mean_and_error(paired, np.False_), strict=True):
            yield a, b, *row


def mean_and_error(values: np.ndarray, roots: Flags | np.bool_) -> tuple[Floats, Floats, Ints]:
    """Each row's mean, its standard error, and its count, without its NaNs.

    For a mean's square root, the error is by the delta method.
    """
    values = np.asarray(values, float)
    count = (~np.isnan(values)).sum(axis=1)
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=1) / count
        error = np.sqrt(np.nansum((values - mean[:, None]) ** 2, axis=1) / (count - 1) / count)
        root = np.sqrt(mean)
        of_root = np.where(error == 0, 0, error / (2 * root))
    return np.where(roots, root, mean), np.where(roots, of_root, error), count
