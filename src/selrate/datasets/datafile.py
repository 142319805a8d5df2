"""A data file or DataFrame as a table, whose columns are floats, times or labels."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets import cells, formats, limits
from selrate.datasets.cells import name_key
from selrate.datasets.delimited import Delimited, Text
from selrate.support.errors import InputError

Data: TypeAlias = str | os.PathLike[str] | pd.DataFrame
Names: TypeAlias = str | Collection[str]
Column: TypeAlias = np.ndarray | pd.Categorical

UNNAMED = "Unnamed: "
_NO_MARK = "\x7f"  # as pandas' decimal mark, it leaves all but whole numbers as text


@dataclass(frozen=True)
class FileFormat:
    """What a file does not say about itself. `None` means: find it from the contents.

    Parameters
    ----------
    separator : str, optional
        One character. A space stands for any run of spaces and tabs.
    decimal : {".", ","}, optional
    encoding : str
    missing : str or list of str
        More spellings of a missing value, such as ``"lost"`` or ``-99``.
    skip_lines : int or list of int
        Lines to leave out, counting from 1.
    not_missing : str or list of str
        Labels that are spelled like a missing value, such as ``"NA"`` or ``"None"``.

    Examples
    --------
    >>> FileFormat(decimal=",", missing=-99).missing
    ('-99',)
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    missing: Collection[str] = ()
    skip_lines: Collection[int] = ()
    not_missing: Collection[str] = ()

    def __post_init__(self) -> None:
        for name in ("missing", "not_missing"):
            object.__setattr__(self, name, tuple(map(str, as_list(getattr(self, name)))))
        object.__setattr__(self, "skip_lines", tuple(as_list(self.skip_lines)))
        if any(isinstance(n, bool | str) or n < 1 or n % 1 for n in self.skip_lines):
            raise InputError(f"`skip_lines=` takes line numbers, not {self.skip_lines!r}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(f"`separator=` must be one character or tab, not {self.separator!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"`decimal=` must be '.' or ',', not {self.decimal!r}.")

    def gaps(self, *, among_numbers: bool = False) -> frozenset[str]:
        """The spellings of a missing value."""
        if among_numbers:
            return cells.MISSING_NUMBER.difference(self.not_missing).union(
                cells.MISSING, self.missing
            )
        return cells.MISSING.difference(self.not_missing).union(self.missing)


@dataclass(frozen=True)
class Table:
    """Text is a categorical of the cells as they were written, less their padding."""

    columns: dict[str, Column]
    rows: pd.Index
    """Named `line` and holding line numbers, or named `row` and holding a DataFrame's index."""
    form: FileFormat
    """With the decimal mark, if anything shows it."""
    categorical: set[str]
    """Columns that came as categoricals, with their own order of levels."""
    notes: list[str]
    codes: dict[str, np.ndarray] = field(default_factory=dict)
    """The numbers behind a Stata or SPSS file's value labels."""


def read_table(
    data: Data, response: str | None = None, form: FileFormat | None = None, labels: Names = ()
) -> Table:
    """The table that has a column named `response`. A file's suffix says how it is read.

    The columns in `labels` stay text, and have no say in how the numbers are written.
    """
    form = form or FileFormat()
    labels = {
        name_key(n) for entry in map(str, as_list(labels)) for n in (entry, *entry.split(","))
    }
    if isinstance(data, pd.DataFrame):
        return _from_frame(data, response, form, labels)
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The data must be a file or a DataFrame, not {type(data).__name__}.")
    try:
        return _from_file(Path(data).expanduser(), response, form, labels)
    except InputError:
        raise
    except UnicodeError:
        reason = (
            f"it is not {form.encoding} text. Save it as CSV in UTF-8, or give `encoding=` "
            "(Excel on Windows writes cp1252 or utf-16)"
        )
    except ImportError:
        reason = "its format needs the extra selrate[files]: in a clone, pip install '.[files]'"
    except Exception as error:  # each format's library has its own exceptions for a damaged file
        reason = getattr(error, "strerror", None) or str(error).strip().split("\n\n")[0].rstrip(".")
    raise InputError(f"Cannot read {data}: {reason}.")


def as_list(given: object) -> list:
    """One value stands for a list of one, and None for an empty list."""
    if given is None:
        return []
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _from_file(path: Path, response: str | None, form: FileFormat, labels: set[str]) -> Table:
    limits.check_file_size(path.stat().st_size)
    suffix, skip = path.suffix.lower(), frozenset(form.skip_lines)
    if suffix in formats.READERS:
        stored = formats.read_stored(path, form.missing)
        frame, codes = (
            part.set_axis(part.index + 1).drop(index=list(skip), errors="ignore") for part in stored
        )
        table = _from_frame(frame, response, form, labels)
        table.codes.update((name, codes[name].to_numpy(float)) for name in codes)
        return table
    if suffix in formats.WORKBOOKS:
        file = _find_sheet(path, response, form)
    else:  # a pipe can be read only once
        text = Text(path if path.is_file() else path.read_bytes(), form.encoding, skip)
        file = Delimited(text, response, form.separator)
    head = {
        j: {row[j].strip() for row in file.head if j < len(row)} - form.gaps(among_numbers=True)
        for j, name in enumerate(file.names)
        if name_key(name) not in labels
    }
    point = file.separator in ", "
    decimal = form.decimal or cells.decimal_mark({file.names[j]: head[j] for j in head}, point)
    # In a column of one value, a blank may be the other, and must stay apart from NA.
    numbers = {j for j in head if len(head[j]) > 1 and all(map(cells.looks_numeric, head[j]))}
    frame = file.parse(numbers, form.gaps(among_numbers=True), decimal or _NO_MARK)
    frame.columns = file.names
    table = _from_frame(frame, response, replace(form, decimal=decimal), labels, point)
    return replace(table, rows=table.rows.rename("line"), notes=file.notes + table.notes)


def _find_sheet(path: Path, response: str | None, form: FileFormat) -> Delimited:
    """The first sheet with a table that has the response."""
    refusals = []
    for name, content in formats.sheets(path, form.decimal):
        try:
            file = Delimited(Text(content, "utf-8", form.skip_lines), response, ",")
        except InputError as refusal:
            refusals.append(f"Sheet {name}: {refusal}")
            continue
        if refusals:
            file.notes.append(f"The table is that of sheet {name}.")
        return file
    raise InputError("\n".join(refusals))


def _from_frame(
    frame: pd.DataFrame,
    response: str | None,
    form: FileFormat,
    labels: set[str],
    usual_point: bool = True,
) -> Table:
    limits.check_table_size(*frame.shape)
    names, notes = _distinct_names([str(name) for name in frame.columns.tolist()], response)
    table = Table({}, frame.index.to_flat_index().rename("row"), form, set(), notes)
    if frame.size < 1e6 and all(dtype.kind in "biuf" for dtype in set(frame.dtypes.tolist())):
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
                texts[name] = text.categories[:10_000].tolist()
    decimal = form.decimal or cells.decimal_mark(texts, usual_point)
    return replace(table, form=replace(form, decimal=decimal))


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
        fresh, copies = name or f"{UNNAMED}{position}", 0
        while fresh in distinct or (copies and fresh in names):
            copies += 1
            fresh = f"{name}.{copies}"
        if copies and response and name_key(name) == name_key(response):
            raise InputError(f"Two columns are named {name!r}, the response. Rename one.")
        if copies:
            notes.append(f"Column {position + 1} repeats the name {name} and is called {fresh}.")
        distinct[fresh] = None
    return list(distinct), notes
