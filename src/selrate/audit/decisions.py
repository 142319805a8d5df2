"""Runs each check as configured, and again under the readings that could change its verdicts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from fnmatch import filter as matching
from functools import partial
from typing import NamedTuple

from selrate.audit.evidence import Evidence, RunTables
from selrate.audit.readings import Joint, joint_readings
from selrate.audit.rows import SEPARATOR, Row
from selrate.support.errors import InputError

Check = Callable[[Evidence], Iterable[Row]]


class Rerun(NamedTuple):
    """A row as configured, and under some readings."""

    joint: Joint
    row: Row
    other: Row


class _Ran(NamedTuple):
    """A check that has been run as configured."""

    check: Check
    rows_before: int
    """How many rows the checks before it gave. It may read only those."""
    read: set[str]
    """The names of the tables that it read."""
    rows: dict[Joint, dict[str, Row]]
    """By id, under each set of readings tried so far. With none, these are all the audit's rows."""


class Decisions:
    """Checks run in order, and each may read the rows of those before it."""

    def __init__(self, checks: Iterable[Check], run: RunTables) -> None:
        self.run = run
        self.rows: dict[str, Row] = {}
        """By id, as configured."""
        self._checks: list[_Ran] = []
        self._owners: dict[str, _Ran] = {}  # by the id of a row, the check that gave it
        for check in checks:
            evidence = self.evidence()
            ran = _Ran(check, len(self.rows), evidence.read, {frozenset(): self.rows})
            self._checks.append(ran)
            for row in list(check(evidence)):
                if row.id in self.rows:
                    raise InputError("two rows of the audit have one id")
                source = row.source or SEPARATOR.join(evidence.sources)
                self.rows[row.id] = replace(row, source=source)
                self._owners[row.id] = ran

    def evidence(self, joint: Joint = frozenset(), rows: int | None = None) -> Evidence:
        """The run's tables under these readings, and the first so many rows, or all."""
        return Evidence(self.run, joint, partial(self._earlier, rows))

    def reruns(self) -> Iterator[Rerun]:
        """Each row under each set of the readings that change a table behind it."""
        for ran in self._checks:
            for joint in joint_readings(self.run.readings_of(ran.read), self.run.readings):
                for key, other in self._under(ran, joint).items():
                    yield Rerun(joint, self.rows[key], other)

    def _under(self, ran: _Ran, joint: Joint) -> dict[str, Row]:
        """A check's rows under those of these readings that reach it. Each is computed once."""
        joint &= self.run.readings_of(ran.read)
        if joint not in ran.rows:
            rows = ran.check(self.evidence(joint, ran.rows_before))
            ran.rows[joint] = {row.id: row for row in rows}
        return ran.rows[joint]

    def _earlier(self, count: int | None, pattern: str, joint: Joint) -> tuple[list[Row], set[str]]:
        """The rows whose ids match, and the tables behind them, which their reader rests on too."""
        rows = []
        read = set()
        for key in matching(list(self.rows)[:count], pattern):
            ran = self._owners[key]
            rows.append(self._under(ran, joint)[key])
            read |= ran.read
        return rows, read
