"""What a check may read, under some readings, with a record of what it did read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from selrate.audit.readings import Joint, named
from selrate.audit.rows import Row
from selrate.config.audit import Changes
from selrate.studies.study import CandidateStudy
from selrate.support.errors import InputError
from selrate.support.where import NoRows, Where, require, rows_where
from selrate.support.wording import close_to

Record = dict[str, Any]


class NoEvidence(Exception):
    """The run lacks what a check needs. The message is the note of its row."""


class RunTables:
    """The tables of studies, analyses and probes, and the descriptions that they came from."""

    def __init__(self, tables: Mapping[str, pd.DataFrame], described: Mapping[str, Any]) -> None:
        self.described = described
        self.own = tables
        """As they were given. A study's further ones are `measures/NAME` and `differences/NAME`."""
        self.tables: dict[str, dict[Joint, pd.DataFrame]] = {}
        """For each study, analysis and probe, its table under each set of readings."""
        self.origins: dict[str, list[str]] = {}
        """The sources behind each. A probe's are its analysis, and then its study."""
        self.readings: dict[str, dict[str, Changes]] = {}
        sources = [name for name in tables if name in described]
        for name in sources:
            self.tables[name] = {frozenset(): tables[name]}
            self.origins[name] = [name]
        for name in sources:
            if "probes" in described[name]:
                self._add_probes(name)

    def readings_of(self, names: Iterable[str]) -> set[str]:
        """The readings that change any of these tables."""
        return {r for name in names for joint in self.tables.get(name, ()) for r in joint}

    def _add_probes(self, name: str) -> None:
        # A probe that is named after a study supplies that study's alternative readings.
        for (probe, reading), rows in self.own[name].groupby(["probe", "reading"]):
            rows = rows.dropna(axis=1, how="all").reset_index(drop=True)
            self.tables.setdefault(probe, {}).setdefault(named(reading), rows)
        for probe, options in self.described[name]["probes"].items():
            self.origins.setdefault(probe, [name, options["source"]])
        self.readings = self.described[name].get("readings", {}) | self.readings


@dataclass
class Evidence:
    run: RunTables
    joint: Joint
    earlier: Callable[[str, Joint], tuple[list[Row], set[str]]]
    """The decided rows whose ids match a pattern, and the names that their checks read."""
    read: set[str] = field(default_factory=set)
    sizes: set[int] = field(default_factory=set)
    """The sample sizes of the rows that were selected."""

    def table(self, name: str, value: str = "") -> pd.DataFrame:
        """A source's table. For one of a study's measures, its rows of the table of measures."""
        self._record(name)
        measures = self.run.own.get(f"measures/{name}")
        if measures is not None and (wanted := measures.measure == value).any():
            return measures[wanted].rename(columns={"value": value})
        versions = self.run.tables.get(name, {})
        joint = self.joint & self.run.readings_of([name])
        if joint not in versions:
            raise NoEvidence(f"The probe {name} cannot be run on the studies as configured.")
        return versions[joint]

    def select(self, name: str, where: Where, value: str = "") -> pd.DataFrame:
        """The rows that have one of these values in each of these columns. None may be absent."""
        rows = self.table(name, value)
        require(rows, filter(None, [value]), name)
        try:
            rows = rows.iloc[rows_where(rows, where, name)]
            rows_where(rows, where, every=True)  # a claim is not decided on some of its cells
        except NoRows:
            cells = ", ".join(f"{key} = {value}" for key, value in where.items())
            raise NoEvidence(f"This run's {name} lacks cells with {cells}.") from None
        self.sizes.update(rows.n.dropna() if "n" in rows else ())
        return rows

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
        rows, read = self.earlier(pattern, self.joint)
        if not rows:
            raise NoEvidence(f"No earlier row matches {pattern}.")
        self.read.update(read)
        return rows

    @property
    def sources(self) -> list[str]:
        """The studies and analyses behind what has been read."""
        return sorted({source for name in self.read for source in self.run.origins[name]})

    def _record(self, name: str) -> None:
        if name not in self.run.origins:
            raise InputError(
                f"{name!r} is neither a probe nor among the audit's `evidence`: "
                f"{close_to(name, self.run.origins)}"
            )
        self.read.add(name)
