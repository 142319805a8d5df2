"""A data file or DataFrame as a table, whose columns are floats, times or labels."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets import cells, formats, limits, workbook
from selrate.datasets.cells import name_key
from selrate.datasets.delimited import Delimited, Text, unpacked
from selrate.datasets.options import FileFormat, Names, as_list
from selrate.support.errors import InputError

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Column: TypeAlias = np.ndarray | pd.Categorical

UNNAMED = "Unnamed: "
_NO_MARK = "\x7f"  # as pandas' decimal mark, it leaves all but whole numbers as text


@dataclass(frozen=True)
class DataTable:
    """Text is a categorical of the cells as they were written, less their padding."""

    columns: dict[str, Column]
    rows: pd.Index
    """Named `line` and holding line numbers, or named `row` and holding a DataFrame's index."""
    form: FileFormat
    """With the sheet that was read, and the decimal mark if anything shows it."""
    categorical: set[str]
    """Columns that came as categoricals, with their own order of levels."""
    notes: list[str]
    dtypes: dict[str, Any]
    """How each column was stored, which tells logicals and 32-bit numbers from other floats."""
    codes: dict[str, formats.Codes] = field(default_factory=dict)
    """The codes behind a Stata or SPSS file's value labels."""


def read_table(
    data: Data,
    response: str | None = None,
    form: FileFormat | None = None,
    labels: Names = (),
    *,
    reused: bool = False,
) -> DataTable:
    """The table that has a column named `response`. A file's suffix says how it is read.

    The columns in `labels` stay text, and have no say in how the numbers are written. A `form`
    that is `reused` was given for other data, so these need not have its sheet or its columns.
    """
    form = form or FileFormat()
    labels = {
        name_key(n) for entry in map(str, as_list(labels)) for n in (entry, *entry.split(","))
    }
    if isinstance(data, pd.DataFrame):
        table = _from_frame(data, response, form, labels)
    elif isinstance(data, str | os.PathLike):
        with _naming_the_cause(Path(data), form):
            table = _from_file(Path(data).expanduser(), response, form, labels, reused)
    else:
        raise InputError(f"The data must be a file or a DataFrame, not {type(data).__name__}.")
    if not reused:
        form.check_columns(table.columns)
    return table


@contextmanager
def _naming_the_cause(path: Path, form: FileFormat) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each format's library has its own exceptions for a damaged file
        kind = formats.NOT_READ.get(path.suffix.lower())
        if kind and not isinstance(error, OSError):
            reason = f"selrate does not read {kind} ({path.suffix}). Save it as .csv or .xlsx"
        elif isinstance(error, InputError):
            raise
        elif isinstance(error, UnicodeError):
            reason = (
                f"it is not {form.encoding} text. Save it as CSV in UTF-8, or give `encoding=` "
                "(Excel on Windows writes cp1252 or utf-16)"
            )
        elif isinstance(error, ImportError):
            reason = "its format needs the extra selrate[files]: in a clone, pip install '.[files]'"
        else:
            reason = getattr(error, "strerror", None) or str(error).strip().split("\n\n")[0]
        raise InputError(f"Cannot read {path}: {reason.rstrip('.')}.") from None


def _from_file(
    path: Path, response: str | None, form: FileFormat, labels: set[str], reused: bool
) -> DataTable:
    limits.check_file_size(path.stat().st_size)
    suffix = path.suffix.lower()
    if suffix in workbook.SUFFIXES:
        sheet, file = workbook.find_table(path, response, form, reused)
        return _from_text(file, response, form.model_copy(update={"sheet": sheet}), labels)
    if form.sheet and not reused:
        raise InputError(f"`sheet=` is for a workbook (.xlsx or .xlsm), which {path} is not.")
    if suffix in formats.READERS:
        frame, codes = formats.read_stored(path, form)
        return replace(_from_frame(frame, response, form, labels), codes=codes)
    text = Text(unpacked(path), form.encoding, frozenset(form.skip_lines))
    return _from_text(Delimited(text, response, form.separator), response, form, labels)


def _from_text(
    file: Delimited, response: str | None, form: FileFormat, labels: set[str]
) -> DataTable:
    head = {
        j: {row[j].strip() for row in file.head if j < len(row)}
        - form.of_column(name).gaps(among_numbers=True)
        for j, name in enumerate(file.names)
        if name_key(name) not in labels
    }
    point = file.separator in ", "
    decimal = form.decimal or cells.decimal_mark({file.names[j]: head[j] for j in head}, point)
    # In a column of one value, a blank may be the other, and must stay apart from NA.
    numbers = {j for j in head if len(head[j]) > 1 and all(map(cells.looks_numeric, head[j]))}
    # So must a missing code such as 9, which stays a number until its column is interpreted.
    gaps = [gap for gap in form.gaps(among_numbers=True) if not cells.looks_numeric(gap)]
    frame = file.parse(numbers, gaps, decimal or _NO_MARK)
    frame.columns = file.names
    table = _from_frame(
        frame, response, form.model_copy(update={"decimal": decimal}), labels, point
    )
    return replace(table, rows=table.rows.rename("line"), notes=file.notes + table.notes)


def _from_frame(
    frame: pd.DataFrame,
    response: str | None,
    form: FileFormat,
    labels: set[str],
    usual_point: bool = True,
) -> DataTable:
    limits.check_table_size(*frame.shape)
    names, notes = _distinct_names([str(name) for name in frame.columns.tolist()], response)
    dtypes = dict(zip(names, frame.dtypes.tolist(), strict=True))
    table = DataTable({}, frame.index.to_flat_index().rename("row"), form, set(), notes, dtypes)
    if frame.size < 1e6 and all(dtype.kind in "biuf" for dtype in set(dtypes.values())):
        # One call for all the columns costs less than pandas takes to hand over two.
        table.columns.update(zip(names, frame.to_numpy(float).T, strict=True))
        return table
    texts = {}
    for name, (_, column) in zip(names, frame.items(), strict=True):
        if column.dtype.kind in "biuf":
            table.columns[name] = column.to_numpy(float)
        elif column.dtype.kind in "mM":
            table.columns[name] = column.to_numpy(f"{column.dtype.kind}8[us]")
        else:
            table.columns[name] = text = _as_labels(column)
            # A categorical of both numbers and words has labels for some codes only.
            if column.dtype == "category" and "mixed" not in column.cat.categories.inferred_type:
                table.categorical.add(name)
            elif name_key(name) not in labels:
                texts[name] = set(text.categories[:10_000].tolist()) - form.gaps(among_numbers=True)
    decimal = form.decimal or cells.decimal_mark(texts, usual_point)
    return replace(table, form=form.model_copy(update={"decimal": decimal}))


def _as_labels(column: pd.Series) -> pd.Categorical:
    """A missing value becomes a blank."""
    coded = column.dtype == "category"
    if pd.api.types.infer_dtype(column) == "mixed":  # a cell may hold a list
        column = column.astype("str")
    codes, values = (column.cat.codes, column.cat.categories) if coded else pd.factorize(column)
    written = [cells.as_label(value) for value in values.tolist()]
    merged, labels = pd.factorize(np.array([*written, ""], object))
    return pd.Categorical.from_codes(merged[codes], labels, ordered=coded and column.cat.ordered)


def _distinct_names(names: Sequence[str], response: str | None) -> tuple[list[str], list[str]]:
    distinct: dict[str, None] = {}
    notes = []
    for position, name in enumerate(names):
        fresh = name or f"{UNNAMED}{position}"
        copies = 0
        while fresh in distinct or (copies and fresh in names):
            copies += 1
            fresh = f"{name}.{copies}"
        if copies and response and name_key(name) == name_key(response):
            raise InputError(f"Two columns are named {name!r}, the response. Rename one.")
        if copies:
            notes.append(f"Column {position + 1} repeats the name {name} and is called {fresh}.")
        distinct[fresh] = None
    return list(distinct), notes
