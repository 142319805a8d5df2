"""A data file or DataFrame as typed columns: floats where every cell is a number, else text."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from selrate.arrays import Floats
from selrate.datasets import cells as cell
from selrate.datasets.cells import Cells
from selrate.datasets.layout import Grid, name_key, read_grid
from selrate.datasets.limits import check_table_size
from selrate.errors import InputError
from selrate.wording import listing

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame

UNNAMED = "Unnamed: "
_SUMMARY = re.compile(r"(grand |sub-?)?totals?|sum|summe|gesamt|mean|average|median", re.IGNORECASE)
_SUMMARY_ROWS = 3


@dataclass(frozen=True)
class FileFormat:
    """What a file does not say about itself. `None` means: find it from the contents."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    missing: Collection[str] = ()
    skip_lines: Collection[int] = ()

    def __post_init__(self) -> None:
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"--separator must be one character or tab, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")


@dataclass(frozen=True)
class Table:
    """Typed columns. The index is named `line` and holds line numbers if they came from a file."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


def read_data(data: Data, response: str, file_format: FileFormat | None = None) -> Table:
    """Read the table that has a column named `response`, from a file or a DataFrame."""
    form = file_format or FileFormat()
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, response, form)
    grid = read_grid(
        Path(data),
        response,
        separator=form.separator,
        encoding=form.encoding,
        skip_lines=frozenset(form.skip_lines),
    )
    grid = _without_totals(grid)
    names, notes = _distinct_names(grid.names, response)
    index = pd.Index(grid.lines, name="line")
    texts = dict(zip(names, grid.columns, strict=True))
    frame = pd.DataFrame(_typed(texts, form, usual_point=grid.separator in ", "), copy=False)
    padding = [name for name in names if name.startswith(UNNAMED) and frame[name].isna().all()]
    return Table(frame.drop(columns=padding).set_axis(index), (*grid.notes, *notes))


def find_column(name: str, names: Sequence[str], option: str) -> str:
    """The column that `name` means: itself, or the only one that differs in letter case."""
    if name in names:
        return name
    matches = [other for other in names if name_key(other) == name_key(name)]
    if len(matches) != 1:
        raise InputError(f"{option}: no column is named {name!r}. There are {listing(names, 40)}.")
    return matches[0]


def _from_frame(data: pd.DataFrame, response: str, form: FileFormat) -> Table:
    check_table_size(*data.shape)
    names, notes = _distinct_names([str(name) for name in data.columns], response)
    frame = data.set_axis(names, axis="columns").set_axis(data.index.to_flat_index().rename("row"))
    texts = {}
    for name, column in frame.items():
        if column.dtype.kind in "biuf":
            frame[name] = _without_codes(column.to_numpy(float, na_value=np.nan), form.missing)
        elif column.dtype.kind not in "mM" and column.dtype != "category":
            words = column.astype("str").fillna("").to_numpy(object)
            texts[name] = np.strings.strip(words.astype(cell.TEXT))
    for name, values in _typed(texts, form, usual_point=True).items():
        frame[name] = values
    return Table(frame, tuple(notes))


def _distinct_names(names: Sequence[str], response: str) -> tuple[list[str], list[str]]:
    distinct: list[str] = []
    notes = []
    for position, name in enumerate(names):
        fresh, copies = name or f"{UNNAMED}{position}", 0
        while fresh in distinct or (copies and fresh in names):
            copies += 1
            fresh = f"{name}.{copies}"
        if copies and name_key(name) == name_key(response):
            raise InputError(f"Two columns are named {name!r}, the response. Rename one.")
        if copies:
            notes.append(f"Column {position + 1} repeats the name {name} and is called {fresh}.")
        distinct.append(fresh)
    return distinct, notes


def _typed(
    texts: dict[str, Cells], form: FileFormat, *, usual_point: bool
) -> dict[str, Floats | pd.Categorical | pd.api.extensions.ExtensionArray]:
    """Each column as floats or text. Columns that show their decimal mark settle the others'."""
    missing = cell.MISSING | set(form.missing)
    readings = {name: _readings(cells, missing, form.decimal) for name, cells in texts.items()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found} - {""}
    typed = {}
    for name, cells in texts.items():
        found = readings.pop(name)
        if not found:
            words = cells.astype(object)
            words[cell.is_among(cells, missing)] = None
            typed[name] = pd.array(words, dtype="str")
            continue
        mark = next(iter(found)) if len(found) == 1 else _settle(name, cells, shown, usual_point)
        typed[name] = _without_codes(found[mark], form.missing)
    return typed


def _readings(cells: Cells, missing: frozenset[str], decimal: str | None) -> dict[str, Floats]:
    """The column's values under each decimal mark that fits it; under "" if it has no mark."""
    present = ~cell.is_among(cells, missing | cell.MISSING_NUMBER)
    if not present.any() and cell.is_among(cells, cell.MISSING_NUMBER).any():
        return {}
    filled = (cells if present.all() else cells[present]).tolist()
    marked = any("." in text or "," in text for text in filled)
    readings = {}
    for mark in (decimal or ".,") if marked else ".":
        if (numbers := cell.read_numbers(filled, mark)) is not None:
            values = np.full(len(cells), np.nan)
            values[present] = numbers
            readings[mark if marked else ""] = values
    return readings


def _settle(name: str, cells: Cells, shown: set[str], usual_point: bool) -> str:
    if len(shown) == 1:
        return next(iter(shown))
    if usual_point and not any("," in text for text in cells):
        return "."
    example = next(text for text in cells if re.search(r"\d[.,]\d", text))
    raise InputError(
        f"In column {name}, {example} may have decimals or a thousands separator. "
        "Name the decimal mark: --decimal . or --decimal ,"
    )


def _without_codes(values: Floats, missing: Collection[str]) -> Floats:
    """`--missing -99` also covers -99.0."""
    codes = pd.to_numeric(pd.Series(list(missing), dtype=object), errors="coerce").dropna()
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values


def _without_totals(grid: Grid) -> Grid:
    """Leave out a last row that is labelled as a total and adds up. Refuse one that may be."""
    count = len(grid.lines)
    for row in range(max(count - _SUMMARY_ROWS, 3), count):
        label, adds_up = _summary_label(grid.columns, row), _summarises(grid.columns, row)
        if label and adds_up and row == count - 1:
            note = f"Line {grid.lines[row]} ({label}) sums up the rows above and is not read."
            columns = [column[:row] for column in grid.columns]
            return replace(grid, columns=columns, lines=grid.lines[:row], notes=[*grid.notes, note])
        if label or adds_up:
            sign = f"it is labelled {label!r}" if label else "it holds the columns' sums or means"
            raise InputError(
                f"Line {grid.lines[row]} looks like a summary of the rows above: {sign}. Leave it "
                f"out with --skip-lines {','.join(map(str, grid.lines[row:]))}, or move it up "
                "if it is an observation."
            )
    return grid


def _summary_label(columns: Sequence[Cells], row: int) -> str | None:
    for column in columns:
        # A word that rows above have too is a level, as in "partial" and "total".
        if _SUMMARY.fullmatch(column[row].rstrip(": ")) and column[row] not in column[:row]:
            return str(column[row])
    return None


def _summarises(columns: Sequence[Cells], row: int) -> bool:
    """Whether most of a row's numbers are the sums of those above, or all are their means."""
    votes: Counter[str] = Counter()
    numeric = [column for column in columns if cell.looks_numeric(column[row])]
    for column in numeric:
        votes[_relation(column[: row + 1])] += 1
        if 2 * votes["other"] > min(len(numeric), 8):
            return False
    return votes["sum"] >= max(2, votes["other"] + 1) or votes["mean"] >= max(2, len(numeric))


def _relation(cells: Cells) -> str:
    readings = _readings(cells, cell.MISSING, None)
    for values in readings.values():
        above, last = values[:-1][np.isfinite(values[:-1])], values[-1]
        # With one or two values that are not zero, or with one value only, a match is chance.
        if np.count_nonzero(above) < 3 or np.ptp(above) == 0:
            return "unknown"
        for relation, value in (("sum", above.sum()), ("mean", above.mean())):
            if np.isclose(last, value, rtol=1e-3 if relation == "sum" else 1e-6, atol=0):
                return relation
    return "other"
