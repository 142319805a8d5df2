"""A paper's table, validated, and the means to find its lines in a computed one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from selrate.audit.evidence import Record, records
from selrate.audit.rows import Row
from selrate.config.audit import PrintedTable
from selrate.support.errors import InputError
from selrate.support.where import require
from selrate.support.wording import as_text

ABSENT = "This run does not compute the cell."


@dataclass
class Printed:
    """Each kind of table adds its `checks`, and how many `comparisons` could err by chance."""

    exhibit: str
    options: PrintedTable
    lines: pd.DataFrame
    resolution: float
    alpha: float = 0
    """The chance of a false alarm that one comparison may have."""

    def validate(self, keys: Sequence[str], numbers: Sequence[str]) -> None:
        """`keys` must identify each line. `numbers` may have empty cells."""
        file = self.options.file
        require(self.lines, [*keys, *numbers], file)
        for column in numbers:
            if not pd.api.types.is_numeric_dtype(self.lines[column]):
                raise InputError(f"{file}: the column {column!r} must hold numbers")
        for column in keys:
            if self.lines[column].hasnans:
                raise InputError(f"{file}: the column {column!r} has an empty cell")
        if not keys:
            raise InputError(f"{file} has none of the key columns of {self.options.source}")
        if self.lines.duplicated(keys).any():
            raise InputError(f"{file} lists a cell twice: its keys are {', '.join(keys)}")

    def row(self, name: str, kind: str, statement: str, published: float, **more: Any) -> Row:
        paper, table = self.exhibit.split("/")
        location = re.sub(r"^table[_-]?", "Table ", table).replace("_", " ").strip()
        return Row(f"{paper}-{table}-{name}", paper, location, kind, statement, published, **more)

    def beside(
        self, table: pd.DataFrame, keys: Sequence[str], needed: Sequence[str] = ()
    ) -> Iterator[tuple[Record, Record]]:
        """Each line with its row of a computed table, which has its label there as `index`.

        If the table has none, the row is all NaN. A line is passed over if it lacks a `needed`
        value.
        """
        require(table, keys, "a table that the audit compares")
        computed = {_key(row, keys): row for row in records(table.assign(index=table.index))}
        for line in records(self.lines.dropna(subset=needed)):
            yield line, computed.get(_key(line, keys), defaultdict(lambda: math.nan))

    def headings(
        self, table: pd.DataFrame, keys: Sequence[str], value: str
    ) -> Iterator[tuple[Record, Record]]:
        """Like `beside`, for a value that heads several cells and is repeated in their lines.

        Of the lines under one heading, it gives the one that is furthest from the computed value.
        """
        groups = defaultdict(list)
        for line, ours in self.beside(table, keys, [value]):
            groups[_key(line, keys)].append((line, ours))
        for group in groups.values():
            yield max(group, key=lambda pair: abs(pair[0][value] - pair[1][value]))


def _key(row: Record, keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(as_text(row[key]) for key in keys)
