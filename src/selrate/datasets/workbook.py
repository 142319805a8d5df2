"""The table in an Excel workbook. Its sheet becomes CSV, and is then read like any file."""

import io
import re
import zipfile
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import numpy as np
import pandas as pd

from selrate.datasets import limits
from selrate.datasets.cells import UNSAVED
from selrate.datasets.delimited import Delimited, Text
from selrate.datasets.options import FileFormat, find_name
from selrate.support.errors import InputError
from selrate.support.wording import listing

SUFFIXES = (".xlsx", ".xlsm")
_MERGE_OR_FORMULA = re.compile(rb"[<:](mergeCell|f)\b")


def find_table(
    path: Path, response: str | None, form: FileFormat, reused: bool
) -> tuple[str, Delimited]:
    """The sheet that `form` names, or else the one visible sheet whose header has the response."""
    with zipfile.ZipFile(path) as archive:
        limits.check_file_size(sum(part.file_size for part in archive.infolist()))
        # A program that cannot calculate asks the spreadsheet to do so on opening the file.
        uncalculated = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    tables: dict[str, Delimited] = {}
    refusals = []
    with pd.ExcelFile(path) as book:
        names = [sheet.title for sheet in book.book.worksheets if sheet.sheet_state == "visible"]
        if form.sheet and (form.sheet in book.sheet_names or not reused):
            names = [find_name(form.sheet, book.sheet_names, "sheet", "sheet")]
        for name in names:
            content = _as_csv(book, name, form.decimal or ".", uncalculated)
            try:
                table = Delimited(Text(content, "utf-8", form.skip_lines), response, ",")
            except InputError as refusal:
                refusals.append(f"Sheet {name}: {refusal}")
                continue
            if tables:
                raise InputError(
                    f"More than one sheet could hold the data. Choose among {listing(names, 40)} "
                    "with `sheet=`."
                )
            table.notes.insert(0, f"The table is that of sheet {name}.")
            tables[name] = table
        if tables:
            return tables.popitem()
        if others := [name for name in book.sheet_names if name not in names]:
            refusals.append(f"`sheet=` reads another, even if it is hidden: {listing(others, 40)}.")
    raise InputError("\n".join(refusals))


def _as_csv(book: pd.ExcelFile, name: str, decimal: str, uncalculated: bool) -> bytes:
    """A sheet's cells as a person sees them, with a line for each row."""

    def written(cell: object) -> str:
        text = " ".join(str(cell).splitlines())
        return text.replace(".", decimal) if isinstance(cell, float) else text

    cells = pd.read_excel(book, name, header=None, dtype=object, na_filter=False).map(written)
    merged, unsaved = _merged_and_unsaved(book.book[name], uncalculated)
    # pandas leaves out the last rows and columns if they have no values.
    height, width = np.max([cells.shape, *unsaved], axis=0)
    grid = np.full((height, width), "", object)
    grid[: len(cells), : cells.shape[1]] = cells
    for row, column in unsaved:
        grid[row - 1, column - 1] = UNSAVED
    # A row with no cell of its own only makes the one above it taller, and stays blank.
    has_own_cell = (grid != "").any(axis=1)
    for left, top, _, bottom in merged:
        # The first column alone is filled, so that a title across the table stays one cell.
        span = grid[top - 1 : bottom, left - 1 : left]
        span[has_own_cell[top - 1 : bottom]] = span[:1]
    return pd.DataFrame(grid).to_csv(header=False, index=False).encode()


def _merged_and_unsaved(sheet: Any, uncalculated: bool) -> tuple[list[tuple], list[tuple]]:
    """The merged ranges, and the cells of formulas with no saved value. Both count from 1.

    openpyxl reports neither unless it holds the whole sheet, at many times the memory.
    """
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    merged = []
    unsaved = []
    # Some programs write 0 in place of a value that they have not calculated.
    placeholders = ("", "0") if uncalculated else ("",)
    with sheet._get_source() as source:
        xml = source.read()
    if not _MERGE_OR_FORMULA.search(xml):  # most sheets need no second parse
        return [], []
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}mergeCell"):
            merged.append(range_boundaries(element.attrib["ref"]))
        elif element.tag.endswith("}row"):
            unsaved += [
                coordinate_to_tuple(cell.attrib["r"])
                for cell in element.iterfind("*/{*}f/..")
                if cell.get("t") != "str" and cell.findtext("{*}v", "") in placeholders
            ]
            element.clear()
    return merged, unsaved
