"""Picking a source's rows for an exhibit, and naming their values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from selrate.specs.labels import Labels
from selrate.support.errors import InputError
from selrate.support.wording import as_text, interval, listing


def with_range(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the column x, the range from x_low to x_high as text."""
    if "x_low" not in table:
        return table
    return table.assign(x=list(map(interval, table.x_low, table.x_high)))


def matching(table: pd.DataFrame, where: Mapping[str, tuple[Any, ...]]) -> pd.DataFrame:
    if table.empty:
        raise InputError("its source has no rows")
    rows = with_range(table).reset_index(drop=True)
    for column, values in where.items():
        texts = rows[column].map(as_text)
        rows = rows[texts.isin(map(as_text, values))]
        if rows.empty:
            left = listing(map(repr, texts.unique()))
            raise InputError(f"`where` leaves no rows: {column} can be {left}")
    return table.iloc[rows.index]


def label(labels: Labels, column: str, value: Any) -> str:
    return labels.get(column, {}).get(value) or as_text(value)
