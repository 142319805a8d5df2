"""What a check may read, under one reading, with a record of what it did read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from selrate.audit.probes import AS_CONFIGURED
from selrate.audit.rows import Row
from selrate.model.schema import as_sequence, close_to
from selrate.model.study import CandidateStudy
from selrate.specs.audit import ProbeFits, ProbeRates
from selrate.support.errors import InputError

Where = dict[str, Any]


class NoEvidence(Exception):
    """The run lacks what a check needs. The message is the note of its row."""


class Results:
    """The tables of studies, analyses and probes, and the descriptions that they came from."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], described: Mapping[str, Any]) -> None:
        self.described = described
        self.tables = {(name, AS_CONFIGURED): table for name, table in tables.items()}
        self.origins = {name: [name] for name in tables}
        self.readings: dict[str, dict[str, dict[str, Any]]] = {}
        kinds: dict[str, type[ProbeRates | ProbeFits]]
        kinds = {"probe-rates": ProbeRates, "probe-fits": ProbeFits}
        for name, table in tables.items():
            if kind := kinds.get(described[name].get("kind")):
                self._add_probes(name, kind.parse(described[name]), table)

    def _add_probes(self, name: str, options: ProbeRates | ProbeFits, table: pd.DataFrame) -> None:
        # A probe that is named after a study supplies that study's alternative readings.
        for key, rows in table.groupby(["probe", "reading"]):
            self.tables.setdefault(key, rows.dropna(axis=1, how="all").reset_index(drop=True))
        for probe, options_of_probe in options.probes.items():
            self.origins.setdefault(probe, [name, options_of_probe.source])
        self.readings = options.readings | self.readings


@dataclass
class Evidence:
    results: Results
    reading: str
    earlier: Mapping[str, tuple[Row, set[str]]]
    """The rows that are already decided, each with the names that it read."""
    read: set[str] = field(default_factory=set)

    def table(self, name: str) -> pd.DataFrame:
        self._record(name)
        for reading in (self.reading, AS_CONFIGURED):
            if (name, reading) in self.results.tables:
                return self.results.tables[name, reading]
        raise NoEvidence(f"The probe {name} cannot be run on the studies as configured.")

    def select(self, name: str, where: Where) -> pd.DataFrame:
        """The rows that have one of these values in each of these columns. None may be absent."""
        rows = self.table(name)
        for column, wanted in where.items():
            if column not in rows:
                raise InputError(f"{name} has no column {column!r}: {close_to(column, rows)}")
            rows = rows[rows[column].isin(as_sequence(wanted))]
        for column, wanted in where.items():
            if set(as_sequence(wanted)) - set(rows[column]):
                cells = ", ".join(f"{key} = {value}" for key, value in where.items())
                raise NoEvidence(f"This run's {name} lacks cells with {cells}.")
        return rows

    def study(self, name: str) -> CandidateStudy:
        self._record(name)
        return CandidateStudy.parse(self.results.described.get(name))

    def rows(self, pattern: str) -> list[Row]:
        """The earlier rows whose ids match a pattern with * in it."""
        found = [item for key, item in self.earlier.items() if fnmatchcase(key, pattern)]
        if not found:
            raise NoEvidence(f"No earlier row matches {pattern}.")
        self.read.update(*(names for _, names in found))
        return [row for row, _ in found]

    @property
    def sources(self) -> list[str]:
        """The studies and analyses behind what has been read."""
        return sorted({source for name in self.read for source in self.results.origins[name]})

    def _record(self, name: str) -> None:
        if name not in self.results.origins:
            raise InputError(
                f"{name!r} is neither a probe nor among the audit's `evidence`: "
                f"{close_to(name, self.results.origins)}"
            )
        self.read.add(name)
