"""A table in delimited text. pandas parses it; this finds the header and checks the rows."""

import csv
import functools
import io
import itertools
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pandas.io.common import get_handle, infer_compression

from selrate.datasets import limits
from selrate.datasets.cells import looks_numeric, name_key
from selrate.support.errors import InputError
from selrate.support.limits import MAX_FILE_BYTES
from selrate.support.wording import listing

SEPARATORS = ",;\t| "  # a space stands for any run of spaces and tabs
HEAD_LINES = 100
_HEAD_CHARACTERS = 1_000_000
_END = "\x1a"  # a last line of our own, which a quote that is never closed swallows

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


@dataclass(frozen=True)
class Text:
    """A plain file, which pandas reads in parallel, or bytes. Lines in `skip` count as blank."""

    source: Path | bytes
    encoding: str
    skip: Collection[int] = ()

    def open(self) -> Path | io.BytesIO:
        return self.source if isinstance(self.source, Path) else io.BytesIO(self.source)

    def lines(self) -> Iterator[str]:
        with get_handle(self.open(), "r", encoding=self.encoding) as file:
            for number, line in enumerate(file.handle, 1):
                yield "\n" if number in self.skip else line


def unpacked(path: Path) -> Path | bytes:
    """A plain file itself. Of a compressed one, or a pipe that can be read once, the contents."""
    if path.is_file() and not infer_compression(path, "infer"):
        return path
    with get_handle(path, "rb", compression="infer", is_text=False) as file:
        # Unbuffered, a read may stop short of the end.
        content = io.BufferedReader(file.handle).read(MAX_FILE_BYTES + 1)
    limits.check_file_size(len(content))
    return content


class Delimited:
    """The table whose header names `response`: its `names`, and in `head` its first rows."""

    def __init__(self, text: Text, response: str | None, separator: str | None) -> None:
        csv.field_size_limit(MAX_FILE_BYTES)
        lines = list(itertools.islice(text.lines(), HEAD_LINES))
        longest = max(map(len, lines), default=1)
        del lines[max(_HEAD_CHARACTERS // longest, 10) :]  # of a very wide file
        self.text = text
        self.separator, self.above = _find_header(lines, response, separator or SEPARATORS)
        (_, header), *first = itertools.islice(self._rows(), len(lines))
        if not any("".join(cells[1:]) or len(header) == 1 for _, cells in first):
            raise InputError("The file has a header but no rows of data.")
        self.first_line = first[0][0]
        self.head = [cells for _, cells in first]
        self.names = [" ".join(name.split()) for name in header]
        if _has_row_names(len(header), self.head, self.separator):
            self.names.insert(0, "")
        limits.check_table_size(len(first), len(self.names))
        self.notes = []
        if "".join(lines[: self.above]).strip():
            self.notes.append(f"The header is line {self.above + 1}; the text above is not read.")

    def parse(self, numbers: set[int], missing: list[str], decimal: str) -> pd.DataFrame:
        """The rows, indexed by line. All is text but those of `numbers` that pandas can read.

        Of a table that is too long, it has enough rows to show that.
        """
        read = functools.partial(self._read, numbers=numbers, missing=missing, decimal=decimal)
        most = limits.most_rows(len(self.names)) + 1
        if self.first_line == 2 and not self.text.skip and len(self.head[0]) == len(self.names):
            # pandas reads in parallel only with no limit on the rows. A file needs none if it is
            # too small to hold far more than `most` lines as short as the shortest so far.
            shortest = min(len(",".join(cells)) for cells in self.head)
            source = self.text.source
            bounded = isinstance(source, Path) and source.stat().st_size < 2 * most * shortest
            with suppress(pd.errors.ParserError):
                frame = read(
                    self.text,
                    sep=self.separator.replace(" ", r"\s+"),
                    skiprows=1,
                    nrows=None if bounded else most,
                )
                if self._is_regular(frame):
                    return frame.set_axis(frame.index + 2)
        # pandas pads a short row and counts no lines, so here it is given checked rows.
        lines = []
        tidy = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="")
        writer = csv.writer(tidy)
        for line, cells in itertools.islice(self._checked_rows(), most):
            lines.append(line)
            writer.writerow(cells)
        return read(Text(tidy.detach().getvalue(), "utf-8")).set_axis(lines)

    def _is_regular(self, frame: pd.DataFrame) -> bool:
        """Whether each line was one whole row. A short row, a blank or a footnote ends in a gap."""
        texts = ("".join(column.unique()) for _, column in frame.items() if column.dtype == "O")
        if any("\n" in text or "\r" in text for text in texts):
            return False
        last = frame.iloc[:, -1]
        if not (last.hasnans or (last == "").any()):
            return True
        # Then each line must have all its separators, and a value after its first cell.
        mark = self.separator
        lines = itertools.islice(self.text.lines(), len(frame) + 1)
        rests = (line.partition(mark)[2] for line in lines)
        return mark != " " and all(
            rest.count(mark) == len(self.names) - 2 and rest.strip(f'{mark} "\r\n')
            for rest in rests
        )

    def _read(
        self, text: Text, numbers: set[int], missing: list[str], **options: Any
    ) -> pd.DataFrame:
        columns = range(len(self.names))
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                text.open(),
                encoding=text.encoding,
                names=columns,
                dtype=dict.fromkeys(set(columns) - numbers, object) or None,
                keep_default_na=False,
                na_values=dict.fromkeys(numbers, missing),
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        # A column that proves not to be all numbers is read again, as the text that it was.
        if mixed := {j for j in numbers if frame[j].dtype.kind not in "iuf"}:
            del frame
            return self._read(text, numbers - mixed, missing, **options)
        return frame

    def _rows(self) -> Iterator[Row]:
        """The header and the rows that are not blank."""
        lines = itertools.islice(self.text.lines(), self.above, None)
        reader = _reader(itertools.chain(lines, ["\n", _END]), self.separator)
        line = self.above + 1
        for cells in reader:
            if cells == [_END]:
                return
            last = self.above + reader.line_num
            if last > line and cells[-1].rstrip().endswith(_END):
                raise InputError(
                    f"Line {line} opens a quote that is never closed. Correct it, or give "
                    f"`skip_lines=` {line}."
                )
            if last > line and _holds_rows(cells, self.separator):
                raise InputError(
                    f"A quote in line {line} and one in line {last} make one cell of the rows "
                    f"between them. Remove the quotes, or give `skip_lines=` {line},{last}."
                )
            if "".join(cells).strip():
                yield line, cells
            line = last + 1

    def _checked_rows(self) -> Iterator[Row]:
        """Rows of the header's width. Lines of prose below the last row are left out."""
        width = len(self.names)
        named = max(j for j, name in enumerate(self.names, 1) if name)
        prose: list[Row] = []
        for line, cells in itertools.islice(self._rows(), 1, None):
            if named > 1 and not "".join(cells[1:]).strip() and not looks_numeric(cells[0]):
                prose.append((line, cells))
                continue
            for number, row in (*prose, (line, cells)):
                if len(row) < named or "".join(row[width:]).strip():
                    raise InputError(
                        f"Line {number} has {len(row)} cells and the header has {width}. Look for "
                        "a missing name or cell, or a separator inside an unquoted value; "
                        f"`skip_lines=` {number} leaves the line out."
                    )
                yield number, (row + [""] * width)[:width]
            prose.clear()
        if prose:
            self.notes.append(f"The text below the table, from line {prose[0][0]}, is not read.")


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


class _Candidate(NamedTuple):
    """A row that could be the header."""

    separator: str
    has_response: bool
    fitting: int
    """How many lines below it are as wide, or have a row name more."""
    rank: tuple[bool, int, int]
    """Whether those are most lines, how many different words it has, and how early it is."""
    above: int
    cells: list[str]


def _find_header(lines: list[str], response: str | None, marks: str) -> tuple[str, int]:
    """The separator, and how many lines are above the header.

    The header is as wide as most rows below it, names the response, and has the most words. Of
    the separators, the one wins under which the most lines fit their header, or else the first.
    """
    candidates = (list(_candidates(lines, response, mark)) for mark in marks)
    headers = [_likeliest(rows) for rows in candidates if rows]
    if not headers:
        raise InputError("The file is empty.")
    header = max(headers, key=lambda row: (row.has_response, row.fitting, len(row.cells) > 1))
    if not header.has_response:
        raise InputError(
            f"No column is named {response!r}. Line {header.above + 1} has "
            f"{listing(header.cells, 20)}. The file needs a header. If these cells are split "
            "wrongly, give `separator=`; if they are a title, `skip_lines=`."
        )
    return header.separator, header.above


def _candidates(lines: list[str], response: str | None, mark: str) -> Iterator[_Candidate]:
    reader = _reader(lines, mark)
    starts = (reader.line_num for _ in lines)  # a quoted cell may run over several lines
    rows = [(i, row) for i, row in zip(starts, reader, strict=False) if "".join(row).strip()]
    widths = [(i, len(row)) for i, row in rows for _ in "".join(row).split("\n")]
    for above, cells in rows:
        filled = [cell for cell in cells if cell.strip()]
        below = [width for start, width in widths if start > above]
        fitting = 0
        if len(filled) > 1:  # one cell is a title
            fitting = below.count(len(cells)) + below.count(len(cells) + 1)
        words = len({cell for cell in filled if not looks_numeric(cell)})
        named = response is None or name_key(response) in map(name_key, filled)
        rank = 2 * fitting > len(below), words, -above
        yield _Candidate(mark, named, fitting, rank, above, filled)


def _likeliest(candidates: list[_Candidate]) -> _Candidate:
    chosen = max(candidates, key=lambda row: (row.has_response, row.rank))
    wordiest = max(candidates, key=lambda row: row.rank)
    # A row of data can hold the response's name too: `Y`, as an answer, for a column `y`.
    has_few_words = chosen.rank[1] < min(wordiest.rank[1], len(chosen.cells))
    if wordiest.above < chosen.above and has_few_words:
        return wordiest._replace(has_response=False, fitting=chosen.fitting)
    return chosen


def _holds_rows(cells: list[str], separator: str) -> bool:
    """Whether a cell's lines have just the separators that whole rows would, as after a ditto."""
    gaps = len(cells) - 1
    for position, cell in enumerate(cells):
        counts = [part.count(separator) for part in re.split(r"\r\n?|\n", cell)]
        if gaps and counts == [gaps - position, *[gaps] * (len(counts) - 2), position]:
            return True
    return False


def _has_row_names(width: int, rows: Sequence[list[str]], separator: str) -> bool:
    """Whether the header is one cell short because R's write.table leaves row names unnamed."""
    labels = [row[0].strip() for row in rows if len(row) == width + 1 and row[-1].strip()]
    if 2 * len(labels) <= len(rows):
        return False
    # An unquoted decimal comma lengthens every row too, but leaves repeats or disorder in front.
    if separator == "," and all(label.removeprefix("-").isdecimal() for label in labels):
        return all(0 < int(a) < int(b) for a, b in itertools.pairwise(labels))
    return len(set(labels)) == len(labels)
