"""Dates and times, which models take as a number of days."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from selrate.datasets.cells import NUMBER
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

_HAS_YEAR = re.compile(r"\d{4}|\d\d?[-/. ]+\w+[-/. ]+\d\d")
_CLOCK = re.compile(r"(?i)(?!1:\d\d$)\d\d?:\d\d(:\d\d)?( ?[ap]m)?")  # 1:10 and 1:20 are dilutions
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?\d\d")


def read_dates(cells: Sequence[str], *, day_first: bool = False) -> Floats:
    """Each cell's days since 1970, or NaN unless it is a date with a year, or a time of day."""
    cells = [f"1970-01-01 {cell}" if _CLOCK.fullmatch(cell) else cell for cell in cells]
    dated = [c if _HAS_YEAR.search(c) and not NUMBER["."].fullmatch(c) else "" for c in cells]
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(dated, format="mixed", dayfirst=day_first, utc=True, errors="coerce")
    return np.where(dates.year > 1500, days(dates.tz_convert(None).to_numpy()), np.nan)


def days(times: np.ndarray) -> Floats:
    return (times - np.zeros((), times.dtype)) / np.timedelta64(1, "D")


def read_trend(name: str, cells: Sequence[str]) -> Floats:
    """The days of a column's cells, none of which may be in doubt, as 01/02/2024 can be."""
    pairs = [m for m in map(_DAY_AND_MONTH.match, cells) if m]
    day_first, month_first = (any(int(pair[i]) > 12 for pair in pairs) for i in (1, 2))
    found = read_dates(cells, day_first=day_first)
    if (pairs and day_first == month_first) or np.isnan(found).any():
        raise InputError(
            f"Not every value of {name} is a date that shows its year, month and day beyond "
            "doubt. Write them like 2024-01-31."
        )
    return found
