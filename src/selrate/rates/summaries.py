"""A study's tables of measures, paired differences and replicates.

All three come from `Cell.values`: each measure's value for one method in each data set.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from selrate.rates.statistics import differences, summarised
from selrate.studies.measures import LeftOut
from selrate.studies.sharding import Point, points
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats

_CHUNK = 10**6  # scores that are summarised at once, in double precision
_LEFT_OUT = ["separated", "failed", "failure"]
_REASONS = {
    LeftOut.METHOD_FAILED: "the method failed, as its rates say",
    LeftOut.TOO_WIDE: "the selected model has too many coefficients for its rows",
    LeftOut.NOT_CONVERGED: "the refit of the selected model did not converge",
}


class Cell:
    """One p and true model of a point, with each method's scores."""

    def __init__(
        self, study: SubsetStudy, keys: list[Any], p: int, scores: list[np.ndarray]
    ) -> None:
        self.keys = keys
        self.replicates = study.replicates
        self.scores = dict(zip((method.name for method in study.methods), scores, strict=True))
        self.measures = study.named_measures(p)
        self.listed = study.named_measures(p, "replicates")
        self.rows = study.stored_rows(p)

    def values(self, method: str, names: Sequence[str]) -> Floats:
        """A row for each of these measures, and a column a data set."""
        values = self.scores[method][[self.rows[name] for name in names]].astype(float)
        for row, name in enumerate(names):
            if other := self.listed[name].relative_to:
                divisor = self.scores[other][self.rows[name]]
                values[row] /= np.where(divisor == 0, np.nan, divisor)
        return values

    def measure_rows(self) -> Iterator[tuple]:
        every = list(self.measures)
        step = max(1, _CHUNK // self.replicates)
        for method, start in itertools.product(self.scores, range(0, len(every), step)):
            names = every[start : start + step]
            values = self.values(method, names)
            summary = summarised(values, [self.measures[name] for name in names])
            troubled = self.scores[method][-1].any()
            for name, *numbers in zip(names, *summary, strict=True):
                left_out: tuple = (0, 0, None)
                if troubled:
                    left_out = self._left_out(method, name)
                yield *self.keys, method, name, *numbers, *left_out

    def _left_out(self, method: str, name: str) -> tuple[int, int, str | None]:
        """How many data sets were separated, how many failed, and the first of those."""
        scores = self.scores[method]
        lacking = np.isnan(scores[self.rows[name]])
        # A trouble counts only where it cost this measure its value, or made `correct` 0.
        why = np.where(lacking | (scores[-1] == LeftOut.METHOD_FAILED), scores[-1], LeftOut.NOT)
        failed = np.flatnonzero(why >= LeftOut.METHOD_FAILED)
        first = None
        if len(failed):
            first = f"replicate {failed[0]}: {_REASONS[LeftOut(why[failed[0]])]}"
        return int((why == LeftOut.SEPARATED).sum()), len(failed), first

    def difference_rows(self) -> Iterator[tuple]:
        names = [name for name, measure in self.measures.items() if measure.is_single]
        measures = [self.measures[name] for name in names]
        for method, versus in itertools.permutations(self.scores, 2):
            summary = differences(self.values(method, names), self.values(versus, names), measures)
            for row in zip(names, *summary, strict=True):
                yield *self.keys, method, versus, *row


def measure_tables(
    study: SubsetStudy, scores: Iterable[Sequence[np.ndarray]], kinds: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """These kinds of table, from the scores of each point and each of the study's parts."""
    measures: list[tuple] = []
    pairs: list[tuple] = []
    kept: list[Cell] = []  # otherwise, only one point's scores are in memory at a time
    for point, parts in zip(points(study), scores, strict=True):
        for cell in _cells(point, parts):
            if "measures" in kinds:
                measures += cell.measure_rows()
                pairs += cell.difference_rows()
            if "replicates" in kinds:
                kept.append(cell)
    table = pd.DataFrame(measures, columns=[*study.columns("measures"), *_LEFT_OUT])
    # Only a study in which a fit failed, or was separated, has the columns that count those.
    if not table.failed.any():
        table = table.drop(columns="failure" if table.separated.any() else _LEFT_OUT)
    tables = {
        "measures": table,
        "differences": pd.DataFrame(pairs, columns=study.columns("differences")),
    }
    if kept:
        tables["replicates"] = _replicate_table(study, kept)
    return {kind: tables[kind] for kind in kinds}


def _cells(point: Point, parts: Sequence[np.ndarray]) -> Iterator[Cell]:
    """A part's rows are in the order of its cells, then of its methods, then of the measures."""
    study = point.study
    assert isinstance(study, SubsetStudy)
    if (found := {part.shape[1] for part in parts}) != {study.replicates}:
        raise RuntimeError(f"expected {study.replicates} replicates, got {found}")
    sizes = [study.score_rows(p) for p, _ in study.cells]
    bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
    method_counts = [len(part) // sum(sizes) for part in parts]
    for (p, truth), (start, stop) in zip(study.cells, bounds, strict=True):
        scores = []
        for part, methods in zip(parts, method_counts, strict=True):
            scores += np.split(part[start * methods : stop * methods], methods)
        keys = [*point.labels.values(), point.n, p, *[study.true_size(truth)] * bool(study.p_true)]
        yield Cell(study, keys, p, scores)


def _replicate_table(study: SubsetStudy, cells: list[Cell]) -> pd.DataFrame:
    """A column that a cell lacks, such as that of a predictor beyond its p, is empty there."""
    names = study.measure_names("replicates")
    place = {name: column for column, name in enumerate(names)}
    groups = [(cell, method) for cell in cells for method in cell.scores]
    values = np.full((len(names), len(groups), study.replicates), np.nan)
    for group, (cell, method) in enumerate(groups):
        own = list(cell.listed)
        values[[place[name] for name in own], group] = cell.values(method, own)
    keys = pd.DataFrame([(*cell.keys, method) for cell, method in groups])
    keys = keys.loc[keys.index.repeat(study.replicates)].reset_index(drop=True)
    keys["replicate"] = keys.index % study.replicates
    numbers = pd.DataFrame(values.reshape(len(names), -1).T, copy=False)
    return pd.concat([keys, numbers], axis=1).set_axis(study.columns("replicates"), axis=1)
