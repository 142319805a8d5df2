"""What the text of a cell means: a missing value, a number or a date."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np

from selrate.support.arrays import Flags, Floats

TEXT = np.dtypes.StringDType()
Cells = np.ndarray[Any, Any]

MISSING = frozenset(
    {"", ".", "?", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "NaT", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# Among numbers these mark a gap. Among words they are levels: "none" and "some", "-" and "+".
MISSING_NUMBER = frozenset({"-", "--", "–", "—", "None", "none", "missing", "Missing", "Na"})

_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:e[-+]?\d+)?|[-+]?inf(?:inity)?",
        re.IGNORECASE,
    )
    for mark, group in ((".", ","), (",", "."))
}
_DECORATED = re.compile(r"[-+−<>≤≥~$€£¥( ]*[.,]?\d[\d.,'’\s]*(?:[eE][-+]?\d+)?[-%$€£¥)* ]*")
_WITH_UNIT = re.compile(r"[-+−]?\d+(?:[.,]\d+\s*|\s+)[^\d\s]\S{0,7}")

_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
# Without a year to show that it is a date, "Market 1" must not pass for one.
_WHOLE_MONTH = (
    r"(?:(?:jan|feb)(?:r?uary?)?|m[aä]r(?:ch|z)?|apr(?:il)?|ma[yi]|jun[ei]?|jul[yi]?|aug(?:ust)?"
    r"|(?:sept?|nov|de[cz])(?:ember)?|o[ck]t(?:ober)?)\.?"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]m)?\s*(?:[a-z]{1,4}|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
    r"(?:\d{4}[-/.年]\s?\d{1,2}[-/.月]\s?\d{1,2}日?|\d{1,2}[-/.]\s?\d{1,2}[-/.]\s?(?:\d\d){1,2}"
    r"|(?:19|20)\d\d[-/ ]?(?:[-/]\d\d?|[qwm]\d\d?)|(?:\d\d?/|q\d[- ]?)(?:19|20)\d\d"
    rf"|{_DAY}[-/ ]?(?:{_WHOLE_MONTH}|{_MONTH}[-/, ]*\d{{2,4}})|{_WHOLE_MONTH}[-/ ]?\d{{1,4}}"
    rf"|{_MONTH}[-/ ]?(?:{_DAY}[-/, ]+\d{{1,4}}|(?:19|20)\d\d)"
    rf"|\d{{4}}[-/ ]{_MONTH}(?:[-/ ]{_DAY})?)(?:[t, ]+{_CLOCK})?"
    rf"|(?!1:\d\d$){_CLOCK}",  # 1:10, 1:20 and 1:40 are dilutions
    re.IGNORECASE,
)


def is_among(cells: Cells, spellings: Collection[str]) -> Flags:
    """Which cells equal one of `spellings`."""
    found = np.zeros(len(cells), dtype=bool)
    # Most cells of a numeric column are longer than any spelling, and need no look-up.
    short = np.strings.str_len(cells) <= max(map(len, spellings))
    found[short] = [cell in spellings for cell in cells[short].tolist()]
    return found


def readings(cells: Cells, missing: frozenset[str], decimal: str | None) -> dict[str, Floats]:
    """The column's values under each decimal mark that fits it; under "" if it has no mark."""
    present = ~is_among(cells, missing | MISSING_NUMBER)
    if not present.any() and is_among(cells, MISSING_NUMBER).any():
        return {}
    filled = (cells if present.all() else cells[present]).tolist()
    marked = any("." in text or "," in text for text in filled)
    found = {}
    for mark in (decimal or ".,") if marked else ".":
        if (numbers := read_numbers(filled, mark)) is not None:
            values = np.full(len(cells), np.nan)
            values[present] = numbers
            found[mark if marked else ""] = values
    return found


def read_numbers(cells: list[str], decimal: str) -> Floats | None:
    """The cells as numbers with the given decimal mark, or None if any is not one."""
    other = "," if decimal == "." else "."
    joined = "".join(cells)
    # float() reads the label "1_2" as 12.
    if other not in joined and "_" not in joined:
        with suppress(ValueError):
            return np.array([float(cell.replace(",", ".")) for cell in cells])
    if not all(is_number(cell, decimal) for cell in cells):
        return None
    digits = str.maketrans(decimal, ".", other + " '’")
    return np.array([float(_plain(cell).translate(digits)) for cell in cells])


def is_number(cell: str, decimal: str) -> bool:
    """Whether a cell is a number with this decimal mark, with or without thousands separators."""
    return _NUMBER[decimal].fullmatch(_plain(cell)) is not None


def looks_numeric(cell: str) -> bool:
    """Whether a person would see a number: `12`, but also `$12`, `(12)`, `<0.1` or `12.5 kg`."""
    return bool(_DECORATED.fullmatch(cell) or _WITH_UNIT.fullmatch(cell))


def looks_like_date(cell: str) -> bool:
    """Whether a cell is a date or a time of day. Which date it is never matters here."""
    return _DATE.fullmatch(cell) is not None


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-")
