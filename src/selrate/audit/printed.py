"""A paper's table, validated, and the means to find its cells in a computed one."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from selrate.audit.rows import Row
from selrate.specs.audit import PrintedTable
from selrate.support.errors import InputError

RATE_KEYS = ["truth", "x_low", "x_high", "n", "criterion", "candidate"]
SIZE_KEYS = ["p", "reliability"]
ABSENT = "This run does not compute the cell."

_TEXT = ("truth", "criterion", "candidate")


@dataclass(frozen=True)
class Printed:
    exhibit: str
    options: PrintedTable
    cells: pd.DataFrame

    def __post_init__(self) -> None:
        keys = RATE_KEYS if self.has_rates else SIZE_KEYS
        for column in keys + (["penalty", "rate"] if self.has_rates else ["n"]):
            self._check(column, may_be_empty=column == "n" and not self.has_rates)
        if self.cells.duplicated(keys).any():
            raise InputError(f"{self.options.file} lists a cell twice")

    def _check(self, column: str, *, may_be_empty: bool) -> None:
        if column not in self.cells:
            raise InputError(f"{self.options.file} needs the column {column!r}")
        if column not in _TEXT and not pd.api.types.is_numeric_dtype(self.cells[column]):
            raise InputError(f"{self.options.file}: the column {column!r} must hold numbers")
        if self.cells[column].isna().any() and not may_be_empty:
            raise InputError(f"{self.options.file}: the column {column!r} has an empty cell")

    @property
    def has_rates(self) -> bool:
        return self.options.replicates is not None

    def row(self, name: str, kind: str, statement: str, published: float, **more: Any) -> Row:
        paper, _, table = self.exhibit.partition("/")
        location = table.replace("table", "Table ")
        return Row(f"{paper}-{table}-{name}", paper, location, kind, statement, published, **more)


def by_cell(table: pd.DataFrame, keys: list[str]) -> dict[tuple[Any, ...], Any]:
    """A table's rows by their keys. Each has its position as `Index`."""
    if missing := [key for key in keys if key not in table]:
        raise InputError(f"a table that the audit compares has no column {missing[0]!r}")
    return {key_of(row, keys): row for row in table.reset_index(drop=True).itertuples()}


def key_of(row: Any, keys: list[str]) -> tuple[Any, ...]:
    return tuple(getattr(row, key) for key in keys)
