"""A run's tables under each set of readings, and the rows that have been decided from them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from selrate.audit.readings import AS_CONFIGURED, Joint, named
from selrate.audit.rows import Row
from selrate.config.audit import Changes


class Origin(NamedTuple):
    """The check that gave a row."""

    read: set[str]
    """The names of the tables that it read."""
    rerun: Callable[[Joint], dict[str, Row]]
    """Its rows by id, under some readings."""


class Run:
    def __init__(self, given: Mapping[str, pd.DataFrame], described: Mapping[str, Any]) -> None:
        self.given = given
        """The tables by name. A study's further ones are `measures/NAME` and `differences/NAME`."""
        self.described = described
        """The keys of each study and analysis."""
        self.tables: dict[str, dict[Joint, pd.DataFrame]] = defaultdict(dict)
        """For each study, analysis and probe, its table under each set of readings."""
        self.sources = {name: [name] for name in given if name in described}
        """What is behind each. A probe's are its analysis, and then its study."""
        self.readings: dict[str, dict[str, Changes]] = {}
        self.rows: dict[str, Row] = {}
        """By id, as configured."""
        self.origin: dict[str, Origin] = {}
        for name in list(self.sources):
            self.tables[name][AS_CONFIGURED] = given[name]
            if "probes" in described[name]:
                self._add_probes(name)

    def _add_probes(self, name: str) -> None:
        # With one type for all columns, pandas selects rows several times as fast.
        table = self.given[name].astype(object).copy()
        # A probe that is named after a study supplies that study's alternative readings.
        for (probe, reading), rows in table.groupby(["probe", "reading"]):
            rows = rows.dropna(axis=1, how="all").reset_index(drop=True)
            self.tables[probe].setdefault(named(reading), rows)
        for probe, options in self.described[name]["probes"].items():
            self.sources.setdefault(probe, [name, options["source"]])
        self.readings = self.described[name].get("readings", {}) | self.readings

    def readings_of(self, names: Iterable[str]) -> set[str]:
        """The readings that change any of these tables."""
        return {reading for name in names for joint in self.tables[name] for reading in joint}

    def row(self, key: str, joint: Joint) -> Row:
        """A row under those of these readings that reach it."""
        read, rerun = self.origin[key]
        joint &= self.readings_of(read)
        # A check may have nothing to say under a reading, such as one that adds a candidate.
        if joint and key in rerun(joint):
            return rerun(joint)[key]
        return self.rows[key]
