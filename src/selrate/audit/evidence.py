"""What a check may read, under some readings, with a record of what it did read."""

from collections.abc import Callable, Iterable
from fnmatch import filter as matching
from typing import Any

import pandas as pd

from selrate.audit.decisions import Run
from selrate.audit.readings import AS_CONFIGURED, Joint
from selrate.audit.rows import SEPARATOR, Row
from selrate.studies.study import CandidateStudy
from selrate.support.errors import InputError
from selrate.support.where import NoRows, Where, require, rows_where
from selrate.support.wording import close_to

Record = dict[str, Any]


class NoEvidence(Exception):
    """The run lacks what a check needs. The message is the note of its row."""


class Evidence:
    """A run's tables under these readings, and its first so many rows, or all."""

    def __init__(self, run: Run, joint: Joint = AS_CONFIGURED, rows: int | None = None) -> None:
        self.run = run
        self.joint = joint
        self._rows = rows
        self.read: set[str] = set()
        self.sizes: set[int] = set()
        """The sample sizes of the rows that were selected."""

    def table(self, name: str, value: str = "") -> pd.DataFrame:
        """A source's table, which must have the column `value`, unless that is a study's measure.

        For a measure, it is that measure's rows of the table of measures.
        """
        self._record(name)
        measures = self.run.given.get(f"measures/{name}")
        if measures is not None and (wanted := measures.measure == value).any():
            return measures[wanted].rename(columns={"value": value})
        table = self.run.tables[name].get(self.joint & self.run.readings_of([name]))
        if table is None:
            raise NoEvidence(f"The probe {name} cannot be run on the studies as configured.")
        require(table, filter(None, [value]), name)
        return table

    def select(self, name: str, where: Where, value: str = "") -> list[Record]:
        """The rows that have one of these values in each of these columns. None may be absent."""
        table = self.table(name, value)
        try:
            table = table.iloc[rows_where(table, where, name)]
            rows_where(table, where, every=True)  # a claim is not decided on some of its cells
        except NoRows:
            cells = ", ".join(f"{key} = {value}" for key, value in where.items())
            raise NoEvidence(f"This run's {name} lacks cells with {cells}.") from None
        self.sizes.update(filter(pd.notna, table.get("n", ())))
        return records(table)

    def description(self, name: str) -> dict[str, Any]:
        """A study's or an analysis's keys."""
        self._record(name)
        if name not in self.run.described:
            raise InputError(f"{name!r} is a probe, where a study or an analysis is needed")
        return self.run.described[name]

    def study(self, name: str) -> CandidateStudy:
        return CandidateStudy.parse(self.description(name))

    def rows(self, pattern: str) -> list[Row]:
        """The earlier rows whose ids match a pattern with * in it."""
        keys = matching(list(self.run.rows)[: self._rows], pattern)
        if not keys:
            raise NoEvidence(f"No earlier row matches {pattern}.")
        # Whatever rests on these rows rests on their tables too.
        self.read.update(*(self.run.origin[key].read for key in keys))
        return [self.run.row(key, self.joint) for key in keys]

    @property
    def sources(self) -> str:
        """The studies and analyses behind what has been read."""
        return SEPARATOR.join(sorted({s for name in self.read for s in self.run.sources[name]}))

    def _record(self, name: str) -> None:
        if name not in self.run.sources:
            raise InputError(
                f"{name!r} is neither a probe nor among the audit's `evidence`: "
                f"{close_to(name, self.run.sources)}"
            )
        self.read.add(name)


Check = Callable[[Evidence], Iterable[Row]]


def records(table: pd.DataFrame) -> list[Record]:
    """As `to_dict("records")`, which takes ten times as long on a few rows."""
    keys = list(table)
    return [dict(zip(keys, row, strict=True)) for row in table.to_numpy(object)]
