"""What the text of a cell means: a missing value or a number."""

import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from selrate.support.arrays import Floats
from selrate.support.errors import InputError

MISSING = frozenset(
    {"", ".", "?", "NA", "na", "N/A", "n/a", "N/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NAN"}
    | {"NULL", "null", "Null", "NaT", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# Among numbers these mark a gap. Among words they are levels: "none" and "some", "-" and "+".
MISSING_NUMBER = frozenset({"-", "--", "–", "—", "None", "none", "missing", "Missing", "Na"})
UNSAVED = "(a formula with no saved value)"  # stands in such a cell of a workbook

# A sign, a currency, the digits, and a unit. "2a" and "T1" are labels, "2 mg" is not.
NUMBER = {
    mark: re.compile(
        r"([-+]?)([$€£¥]?) ?((?:(?<![-+])[-+])?"
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?|(?i:inf(?:inity)?))( ?[%$€£¥]| (?:[^\W\d]|°)\S{0,7})?"
    )
    for mark, group in ((".", ","), (",", "."))
}
TRUTH = {"TRUE": "1", "True": "1", "true": "1", "FALSE": "0", "False": "0", "false": "0"}
_DIGITS = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_NUMERIC = re.compile(
    r"[-+<>≤≥~$€£¥( ]*[.,]?\d[\d.,'’ ]*(?:[eE][-+]?\d+)?[-%$€£¥)* ]*"
    r"|[-+]?\d+(?:[.,]\d+ ?| )[^\d ]\S{0,7}"
)


def name_key(name: str) -> str:
    """What is left of a name without its letter case, padding and Unicode form."""
    return " ".join(_plain(name).casefold().split())


def as_label(value: object) -> str:
    """A cell as text, without padding. The code 2.0 is written 2."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def looks_numeric(cell: str) -> bool:
    """Whether a person would see a number: `12`, but also `$12`, `(12)`, `<0.1` or `12.5 kg`."""
    return _NUMERIC.fullmatch(_plain(cell)) is not None


def read_numbers(cells: Iterable[str], decimal: str) -> tuple[Floats, list[str]]:
    """Each cell's value, NaN if it is no number, and its unit: `$` or `%` or `kg`."""
    found = [NUMBER[decimal].fullmatch(TRUTH.get(cell) or _plain(cell)) for cell in cells]
    values = [
        float(m[3].translate(_DIGITS[decimal])) * (-1 if m[1] == "-" else 1) if m else np.nan
        for m in found
    ]
    return np.array(values, float), [m[2] + (m[4] or "").strip() if m else "" for m in found]


def decimal_mark(columns: Mapping[str, Collection[str]], usual_point: bool) -> str | None:
    """The one decimal mark that fits the columns of numbers, if their cells show it.

    The columns come without their gaps. `1.234` fits both marks. With `usual_point` it is a
    decimal, unless some number has a comma.
    """
    shown: dict[str, str] = {}
    points = commas = False
    for name, numbers in columns.items():
        if 2 * sum(map(looks_numeric, numbers)) >= len(numbers):
            point, comma = (np.isfinite(read_numbers(numbers, mark)[0]) for mark in ".,")
            if point.sum() != comma.sum():
                shown["." if point.sum() > comma.sum() else ","] = name
            readable = "".join(itertools.compress(numbers, point | comma))
            commas |= "," in readable
            points |= "." in readable and "," not in readable
    if len(shown) == 2:
        raise InputError(
            f"Column {shown['.']} has decimal points and {shown[',']} has decimal commas. If one "
            "holds labels, name it with `factors=` or `exclude=`; if not, use one mark in both."
        )
    if usual_point and points and "." not in shown:
        return None if commas else "."
    return next(iter(shown), None)


def _plain(cell: str) -> str:
    return cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
