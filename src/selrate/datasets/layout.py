"""Where the table is in a delimited text file: its separator, header and rows of cells."""

import csv
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from selrate.datasets.cells import TEXT, Cells, looks_numeric
from selrate.datasets.limits import MAX_CELLS, MAX_FILE_BYTES, MAX_ROWS, check_table_size
from selrate.support.arrays import Ints
from selrate.support.errors import InputError
from selrate.support.wording import listing

SEPARATORS = (",", ";", "\t", "|", " ")
_HEAD_LINES = 100
_BLOCK_CELLS = 200_000

Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Grid:
    """A file's table as text. `lines` holds the line of the file on which each row starts."""

    names: list[str]
    columns: list[Cells]
    lines: Ints
    separator: str
    notes: list[str]


def name_key(name: str) -> str:
    """What is left of a name without its letter case, padding and Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_grid(
    path: Path, response: str, *, separator: str | None, encoding: str, skip_lines: Collection[int]
) -> Grid:
    """Read the table whose header names `response`."""
    try:
        _check_size(path)
        with path.open(encoding=encoding, newline="") as file:
            # A skipped line becomes blank, so that the others keep their numbers.
            lines = ("\n" if i in skip_lines else line for i, line in enumerate(file, 1))
            head = list(itertools.islice(lines, _HEAD_LINES))
            separator, start = _find_header(head, response, separator)
            records = _records(itertools.chain(head[start:], lines), separator, start)
            grid = _gather(records, separator)
    except UnicodeError:
        raise InputError(
            f"{path} is not {encoding} text. Save it as CSV in UTF-8, or name its encoding with "
            "--encoding (Excel on Windows writes cp1252 or utf-16)."
        ) from None
    except LookupError:
        raise InputError(f"--encoding {encoding} is not a known text encoding.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if any(line.strip() for line in head[:start]):
        grid.notes.insert(0, f"The header is line {start + 1}; the text above it is not read.")
    return grid


def _check_size(path: Path) -> None:
    if (size := path.stat().st_size) > MAX_FILE_BYTES:
        raise InputError(
            f"{path} has {size / 1e6:,.0f} MB; the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB "
            f"({MAX_ROWS:,} rows, {MAX_CELLS:,} cells). Save fewer rows or columns."
        )


def _find_header(head: list[str], response: str, separator: str | None) -> tuple[str, int]:
    """The separator that gives the fullest row with the response among its cells, and the header.

    The name settles what counting delimiters cannot: a title, or `1,5;2,5`.
    """
    splits = [
        (mark, index, [cell.strip() for cell in cells if cell.strip()])
        for mark in ([separator] if separator else SEPARATORS)
        for index, line in enumerate(head)
        for _, cells in _records([line], mark, index, strict=False)
    ]
    if not splits:
        raise InputError("The file is empty.")
    # Any title splits into many cells at its spaces, so the other separators go first.
    splits.sort(key=lambda split: (split[0] == " " or len(split[2]) < 2, -len(split[2]), split[1]))
    naming = [split for split in splits if name_key(response) in map(name_key, split[2])]
    mark, _, fullest = (naming or splits)[0]
    rows = {i: cells for m, i, cells in splits if m == mark and len(cells) >= min(2, len(fullest))}
    if (index := _header_among(rows, [i for m, i, _ in naming if m == mark])) is not None:
        return mark, index
    raise InputError(
        f"No column is named {response!r}. Line {min(rows) + 1} has "
        f"{listing(rows[min(rows)], 20)}. The file needs a header. If these cells are split "
        "wrongly, give --separator; if they are a title, --skip-lines."
    )


def _header_among(rows: dict[int, list[str]], naming: list[int]) -> int | None:
    """A row of data can hold the response's name too: `Y`, as an answer, for a column `y`."""
    words = {index: sum(not looks_numeric(cell) for cell in cells) for index, cells in rows.items()}
    if not (naming := [index for index in naming if index in rows]):
        return None
    # Over row names the header is a cell short.
    enough = max(words[index] for index in naming) - 1
    first = min(index for index in naming if words[index] >= enough)
    below_header = words[first] < len(rows[first]) and any(
        words[index] > words[first] and 0 <= len(rows[first]) - len(cells) <= 1
        for index, cells in rows.items()
        if index < first
    )
    return None if below_header else first


def _records(
    lines: Iterable[str], separator: str, offset: int, *, strict: bool = True
) -> Iterator[Record]:
    """Each row that is not blank, with the number of its first line."""
    # csv's strict mode catches an unclosed quote, but would also reject `"padded" ,`.
    padded = (line.strip() + "\n" for line in lines) if separator == " " else lines
    ending = ["\n", "\x1a\n"] if strict else []
    reader = csv.reader(itertools.chain(padded, ending), delimiter=separator, skipinitialspace=True)
    line = offset + 1
    try:
        for cells in reader:
            if cells == ["\x1a"]:
                return
            if cells and cells[-1].endswith("\n\x1a\n"):
                raise csv.Error("unclosed quote")
            last = offset + reader.line_num
            if last > line and _holds_rows(cells, separator):
                raise InputError(
                    f"A quote in line {line} and one in line {last} make one cell of the rows "
                    f"between them. Remove the quotes, or give --skip-lines {line},{last}."
                )
            if any(map(str.strip, cells)):
                yield line, cells
            line = last + 1
    except csv.Error:
        raise InputError(
            f"Line {line} opens a quote that is never closed. Correct it, or give --skip-lines."
        ) from None


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell's lines have just the separators that whole rows would, as after a ditto."""
    gaps = len(cells) - 1
    for position, cell in enumerate(cells):
        counts = [part.count(separator) for part in re.split(r"\r\n?|\n", cell)]
        if gaps and counts == [gaps - position, *[gaps] * (len(counts) - 2), position]:
            return True
    return False


def _gather(records: Iterator[Record], separator: str) -> Grid:
    _, header = next(records)
    names = [" ".join(name.split()) for name in header]
    first = list(itertools.islice(records, _HEAD_LINES))
    if _has_row_names(names, [cells for _, cells in first], separator):
        names.insert(0, "")
    notes: list[str] = []
    rows = _fitted(itertools.chain(first, records), names, notes)
    pieces: list[list[Cells]] = [[] for _ in names]
    lines: list[int] = []
    while block := list(itertools.islice(rows, _BLOCK_CELLS // len(names) + 1)):
        numbers, cells = zip(*block, strict=True)
        lines.extend(numbers)
        check_table_size(len(lines), len(names))
        for piece, column in zip(pieces, zip(*cells, strict=True), strict=True):
            piece.append(np.array(list(map(str.strip, column)), dtype=TEXT))
    if not lines:
        raise InputError("The file has a header but no rows of data.")
    columns = [np.concatenate(pieces.pop(0)) for _ in names]
    return Grid(names, columns, np.array(lines), separator, notes)


def _has_row_names(names: Sequence[str], rows: Sequence[list[str]], separator: str) -> bool:
    """Whether the header is one cell short because R's write.table leaves row names unnamed."""
    longer = [row for row in rows if len(row) == len(names) + 1 and row[-1].strip()]
    if 2 * len(longer) <= len(rows):
        return False
    # An unquoted decimal comma lengthens every row too, but leaves repeats or disorder in front.
    labels = [row[0].strip() for row in longer]
    if separator == "," and all(label.removeprefix("-").isdecimal() for label in labels):
        return all(0 < int(a) < int(b) for a, b in itertools.pairwise(labels))
    return len(set(labels)) == len(labels)


def _fitted(records: Iterator[Record], names: list[str], notes: list[str]) -> Iterator[Record]:
    """Rows of the header's width. Lines of prose below the last row are left out."""
    width = len(names)
    named = max(index for index, name in enumerate(names, 1) if name)
    prose: list[Record] = []
    for line, cells in records:
        if named > 1 and _is_prose(cells):
            prose.append((line, cells))
            continue
        for number, row in (*prose, (line, cells)):
            if len(row) < named or any(map(str.strip, row[width:])):
                raise InputError(
                    f"Line {number} has {len(row)} cells and the header has {width}. Look for a "
                    "missing name or cell, or a separator inside an unquoted value; "
                    f"--skip-lines {number} leaves the line out."
                )
            yield number, row if len(row) == width else (row + [""] * width)[:width]
        prose.clear()
    if prose:
        notes.append(f"The text below the table, from line {prose[0][0]}, is not read.")


def _is_prose(cells: list[str]) -> bool:
    return not "".join(cells[1:]).strip() and cells[0].strip()[0] not in "+-.0123456789"
