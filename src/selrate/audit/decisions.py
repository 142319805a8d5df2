"""Runs each check as configured, and again under the readings that could change its verdicts."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import filter as matching
from functools import partial
from typing import NamedTuple

from selrate.audit.evidence import Evidence, RunTables
from selrate.audit.readings import Joint, joint_readings
from selrate.audit.rows import SEPARATOR, Row
from selrate.audit.verdicts import DIFFERS, REPRODUCED
from selrate.support.errors import InputError

Check = Callable[[Evidence], Iterable[Row]]


class Rerun(NamedTuple):
    """A row as configured, and under some readings."""

    joint: Joint
    row: Row
    other: Row

    @property
    def changes(self) -> bool:
        return self.row.verdict != self.other.verdict


@dataclass
class _Ran:
    """A check that has been run as configured."""

    check: Check
    place: int
    """In the order of the checks."""
    read: set[str]
    """The names of the tables that it read."""
    readings: set[str]
    """Those that change one of these tables."""
    rows: dict[Joint, dict[str, Row]]
    """Its rows by id, under each set of readings that it has been run with so far."""


class Decisions:
    """Checks run in order, and each may read the rows of those before it."""

    def __init__(self, checks: Iterable[Check], run: RunTables) -> None:
        self.run = run
        self._checks: list[_Ran] = []
        self._owners: dict[str, _Ran] = {}  # by the id of a row, the check that gave it
        for place, check in enumerate(checks):
            evidence = self.evidence()
            rows = list(check(evidence))
            source = SEPARATOR.join(evidence.sources)
            by_id = {row.id: replace(row, source=row.source or source) for row in rows}
            if len(by_id) < len(rows) or by_id.keys() & self._owners.keys():
                raise InputError("two rows of the audit have one id")
            readings = run.readings_of(evidence.read)
            ran = _Ran(check, place, evidence.read, readings, {frozenset(): by_id})
            self._checks.append(ran)
            self._owners |= dict.fromkeys(by_id, ran)

    @property
    def rows(self) -> list[Row]:
        return [row for ran in self._checks for row in ran.rows[frozenset()].values()]

    def evidence(self, joint: Joint = frozenset(), before: float = math.inf) -> Evidence:
        """The run's tables under these readings, and the rows of the checks before this place."""
        return Evidence(self.run, joint, partial(self._earlier, before))

    def reruns(self) -> tuple[list[Rerun], dict[str, list[str]]]:
        """All of them, and for each reading that the paper rules out, the rows that do so.

        A reading is ruled out if a printed number that is reproduced as configured differs under
        it. Such a reading is run alone, and all the others jointly too.
        """
        single = list(self._reruns(lambda joint: len(joint) == 1))
        ruled_out: dict[str, list[str]] = {}
        for (reading,), row, other in single:
            if row.kind != "claim" and (row.verdict, other.verdict) == (REPRODUCED, DIFFERS):
                ruled_out.setdefault(reading, []).append(row.id)
        joint = self._reruns(lambda joint: len(joint) > 1 and joint.isdisjoint(ruled_out))
        return [*single, *joint], ruled_out

    def _reruns(self, wanted: Callable[[Joint], bool]) -> Iterator[Rerun]:
        for ran in self._checks:
            for joint in filter(wanted, joint_readings(ran.readings, self.run.readings)):
                for key, other in self._under(ran, joint).items():
                    yield Rerun(joint, ran.rows[frozenset()][key], other)

    def _under(self, ran: _Ran, joint: Joint) -> dict[str, Row]:
        """A check's rows under those of these readings that reach it. Each is computed once."""
        joint &= ran.readings
        if joint not in ran.rows:
            ran.rows[joint] = {row.id: row for row in ran.check(self.evidence(joint, ran.place))}
        return ran.rows[joint]

    def _earlier(self, before: float, pattern: str, joint: Joint) -> tuple[list[Row], set[str]]:
        """The rows whose ids match, and the tables behind them, which their reader rests on too."""
        rows = []
        read = set()
        for key in matching(self._owners, pattern):
            ran = self._owners[key]
            if ran.place < before:
                rows.append(self._under(ran, joint)[key])
                read |= ran.read
        return rows, read
