"""A study's tables of measures, paired differences and replicates.

All three come from `Cell.values`: each measure's value for one method in each data set.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from selrate.rates.statistics import difference, summarised
from selrate.studies.measures import LeftOut
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats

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
        self.scores = dict(zip((method.name for method in study.methods), scores, strict=True))
        self.measures = study.named_measures(p)
        self.listed = study.named_measures(p, "replicates")
        self.rows = study.stored_rows(p)

    def values(self, method: str, name: str) -> Floats:
        """The measure's value in each data set."""
        values = self.scores[method][self.rows[name]].astype(float)
        if other := self.listed[name].relative_to:
            divisor = self.scores[other][self.rows[name]]
            values /= np.where(divisor == 0, np.nan, divisor)
        return values

    def measure_rows(self) -> Iterator[tuple]:
        for method, scores in self.scores.items():
            troubled = scores[-1].any()
            for name, measure in self.measures.items():
                summary = summarised(self.values(method, name), measure)
                left_out = self._left_out(scores, name) if troubled else (0, 0, None)
                yield *self.keys, method, name, *summary, *left_out

    def _left_out(self, scores: np.ndarray, name: str) -> tuple[int, int, str | None]:
        """How many data sets were separated, how many failed, and the first of those."""
        lacking = np.isnan(scores[self.rows[name]])
        # A trouble counts only where it cost this measure its value, or made `correct` 0.
        why = np.where(lacking | (scores[-1] == LeftOut.METHOD_FAILED), scores[-1], LeftOut.NOT)
        failed = np.flatnonzero(why >= LeftOut.METHOD_FAILED)
        first = None
        if len(failed):
            first = f"replicate {failed[0]}: {_REASONS[LeftOut(why[failed[0]])]}"
        return int((why == LeftOut.SEPARATED).sum()), len(failed), first

    def difference_rows(self) -> Iterator[tuple]:
        for method, versus in itertools.permutations(self.scores, 2):
            for name, measure in self.measures.items():
                if measure.is_single:
                    first, second = (self.values(one, name) for one in (method, versus))
                    yield *self.keys, method, versus, name, *difference(first, second, measure)


def measure_tables(
    study: SubsetStudy, scores: Iterable[Sequence[np.ndarray]], kinds: Sequence[str]
) -> dict[str, pd.DataFrame]:
    """These kinds of table, from the scores of each point and each of the study's parts."""
    cells: Iterable[Cell] = _cells(study, scores)
    tables = {}
    if "replicates" in kinds:
        cells = list(cells)  # otherwise, only one point's scores are in memory at a time
        tables["replicates"] = _replicate_table(study, cells)
    if "measures" in kinds:
        measures: list[tuple] = []
        pairs: list[tuple] = []
        for cell in cells:
            measures += cell.measure_rows()
            pairs += cell.difference_rows()
        table = pd.DataFrame(measures, columns=[*study.columns("measures"), *_LEFT_OUT])
        # Only a study in which a fit failed, or was separated, has the columns that count those.
        if not table.failed.any():
            table = table.drop(columns="failure" if table.separated.any() else _LEFT_OUT)
        tables["measures"] = table
        if "differences" in kinds:
            tables["differences"] = pd.DataFrame(pairs, columns=study.columns("differences"))
    return tables


def _cells(study: SubsetStudy, scores: Iterable[Sequence[np.ndarray]]) -> Iterator[Cell]:
    """A part's rows are in the order of its methods, then of the cells, then of the measures."""
    grid = ((labels, scenario, n) for labels, scenario in study.scenarios for n in scenario.n)
    for (labels, scenario, n), parts in zip(grid, scores, strict=True):
        sizes = [scenario.score_rows(p) for p, _ in scenario.cells]
        shape = -1, sum(sizes), study.replicates
        of_methods = (rows for part in parts for rows in part.reshape(shape))
        pieces = [np.split(rows, np.cumsum(sizes[:-1])) for rows in of_methods]
        for (p, truth), *of_cell in zip(scenario.cells, *pieces, strict=True):
            p_true = [scenario.true_size(truth)] * bool(scenario.p_true)
            yield Cell(scenario, [*labels.values(), n, p, *p_true], p, of_cell)


def _replicate_table(study: SubsetStudy, cells: list[Cell]) -> pd.DataFrame:
    """A column that a cell lacks, such as that of a predictor beyond its p, is empty there."""
    names = study.measure_names("replicates")
    groups = [(cell, method) for cell in cells for method in cell.scores]
    values = np.full((len(names), len(groups), study.replicates), np.nan)
    of_name = dict(zip(names, values, strict=True))
    for group, (cell, method) in enumerate(groups):
        for name in cell.listed:
            of_name[name][group] = cell.values(method, name)
    keys = pd.DataFrame([(*cell.keys, method) for cell, method in groups])
    keys = keys.merge(pd.DataFrame({"replicate": range(study.replicates)}), how="cross")
    numbers = pd.DataFrame(values.reshape(len(names), -1).T, copy=False)
    return pd.concat([keys, numbers], axis=1).set_axis(study.columns("replicates"), axis=1)
