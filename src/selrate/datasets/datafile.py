"""A data file or DataFrame as typed columns: floats where every cell is a number, else text."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets import cells as cell
from selrate.datasets.cells import Cells
from selrate.datasets.layout import name_key, read_grid
from selrate.datasets.limits import check_table_size
from selrate.datasets.summaries import refuse_summary_labels, without_totals
from selrate.model.schema import as_sequence
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.wording import listing

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Names: TypeAlias = str | Collection[str]

UNNAMED = "Unnamed: "


@dataclass(frozen=True)
class FileFormat:
    """What a file does not say about itself. `None` means: find it from the contents."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    missing: Collection[str] = ()
    skip_lines: Collection[int] = ()
    not_missing: Collection[str] = ()

    def __post_init__(self) -> None:
        for name in ("missing", "not_missing"):
            object.__setattr__(self, name, tuple(map(str, as_sequence(getattr(self, name)))))
        object.__setattr__(self, "skip_lines", as_sequence(self.skip_lines))
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"--separator must be one character or tab, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")


@dataclass(frozen=True)
class Table:
    """Typed columns. The index is named `line` and holds line numbers if they came from a file."""

    frame: pd.DataFrame
    notes: tuple[str, ...] = ()


def read_data(
    data: Data,
    response: str,
    file_format: FileFormat | None = None,
    *,
    exclude: Names = (),
    factors: Names = (),
) -> Table:
    """Read the table that has a column named `response`, from a file or a DataFrame.

    Columns that are excluded or are factors have no say in how the others are read.
    """
    form = file_format or FileFormat()
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, response, form, exclude, factors)
    grid = read_grid(
        Path(data),
        response,
        separator=form.separator,
        encoding=form.encoding,
        skip_lines=frozenset(form.skip_lines),
    )
    grid = without_totals(grid)
    names, notes = _distinct_names(grid.names, response)
    texts = dict(zip(names, grid.columns, strict=True))
    declared = find_columns(factors, names, "--factor")
    labels = declared | find_columns(exclude, names, "--exclude")
    typed = _typed(texts, form, labels, usual_point=grid.separator in ", ")
    frame = pd.DataFrame(typed, copy=False).set_axis(pd.Index(grid.lines, name="line"))
    for name, column in frame.items():
        if column.dtype.kind != "f" and name not in declared:
            refuse_summary_labels(column)
    padding = [name for name in names if name.startswith(UNNAMED) and frame[name].isna().all()]
    return Table(frame.drop(columns=padding), (*grid.notes, *notes))


def find_column(name: str, names: Sequence[str], option: str) -> str:
    """The column that `name` means: itself, or the only one that differs in letter case."""
    if name in names:
        return name
    matches = [other for other in names if name_key(other) == name_key(name)]
    if len(matches) != 1:
        raise InputError(f"{option}: no column is named {name!r}. There are {listing(names, 40)}.")
    return matches[0]


def find_columns(given: Names, columns: list[str], option: str) -> set[str]:
    """`a,b` means two columns, unless one has that name."""
    found = set()
    for entry in [given] if isinstance(given, str) else map(str, given):
        parts = [entry] if entry in columns else filter(None, map(str.strip, entry.split(",")))
        found |= {find_column(part, columns, option) for part in parts}
    return found


def _from_frame(
    data: pd.DataFrame, response: str, form: FileFormat, exclude: Names, factors: Names
) -> Table:
    check_table_size(*data.shape)
    names, notes = _distinct_names([str(name) for name in data.columns], response)
    frame = data.set_axis(names, axis="columns").set_axis(data.index.to_flat_index().rename("row"))
    texts = {}
    for name, column in frame.items():
        if column.dtype.kind in "biuf":
            frame[name] = _without_codes(column.to_numpy(float, na_value=np.nan), form.missing)
        elif column.dtype == "category":
            frame[name] = column.mask(column.astype("str").isin(form.missing))
        elif column.dtype.kind not in "mM":
            words = column.astype("str").fillna("").to_numpy(object)
            texts[name] = np.strings.strip(words.astype(cell.TEXT))
    labels = find_columns(factors, names, "--factor") | find_columns(exclude, names, "--exclude")
    for name, values in _typed(texts, form, labels, usual_point=True).items():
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
    texts: dict[str, Cells], form: FileFormat, labels: set[str], *, usual_point: bool
) -> dict[str, Floats | pd.Categorical | pd.api.extensions.ExtensionArray]:
    """Each column as floats or text. Columns that show their decimal mark settle the others'."""
    missing = cell.MISSING.union(form.missing)
    no_label = missing.difference(form.not_missing)
    readings = {
        name: _codes(cells, no_label)
        if name in labels
        else cell.readings(cells, missing, form.decimal)
        for name, cells in texts.items()
    }
    shown = _shown_mark(readings)
    typed = {}
    for name, cells in texts.items():
        found = readings.pop(name)
        if not found:
            words = cells.astype(object)
            words[cell.is_among(cells, no_label)] = None
            typed[name] = pd.array(words, dtype="str")
            continue
        mark = next(iter(found)) if len(found) == 1 else _settle(name, cells, shown, usual_point)
        typed[name] = _without_codes(found[mark], form.missing)
    return typed


def _codes(cells: Cells, missing: frozenset[str]) -> dict[str, Floats]:
    """Labels as numbers, for their order, unless that would merge two: 250.1 and 250.10."""
    for values in cell.readings(cells, missing, ".").values():
        known = ~np.isnan(values)
        if len(set(cells[known].tolist())) == len(np.unique(values[known])):
            return {"": values}
    return {}


def _shown_mark(readings: dict[str, dict[str, Floats]]) -> str | None:
    shown = {mark: name for name, found in readings.items() if len(found) == 1 for mark in found}
    if "." in shown and "," in shown:
        raise InputError(
            f"Column {shown['.']} has decimal points and {shown[',']} has decimal commas. If one "
            "holds labels, name it with --factor or --exclude; if not, use one mark in both."
        )
    return next(filter(None, shown), None)


def _settle(name: str, cells: Cells, shown: str | None, usual_point: bool) -> str:
    usual = "." if usual_point and not any("," in text for text in cells) else None
    if len(marks := {mark for mark in (shown, usual) if mark}) == 1:
        return marks.pop()
    example = next(text for text in cells if re.search(r"\d[.,]\d", text))
    raise InputError(
        f"In column {name}, {example} may have decimals or a thousands separator. "
        "Name the decimal mark: --decimal . or --decimal ,"
    )


def _without_codes(values: Floats, missing: Collection[str]) -> Floats:
    """`--missing -99` also covers -99.0."""
    codes = pd.to_numeric(pd.Series(list(missing), dtype=object), errors="coerce").dropna()
    return np.where(np.isin(values, codes), np.nan, values) if len(codes) else values
