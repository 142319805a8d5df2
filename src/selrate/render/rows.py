"""Picking a source's rows for an exhibit, and naming their values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from selrate.errors import InputError
from selrate.specs.labels import Labels
from selrate.wording import listing


def with_range(table: pd.DataFrame) -> pd.DataFrame:
    """Adds the column x, the range from x_low to x_high as text."""
    if "x_low" not in table:
        return table
    return table.assign(
        x=[f"[{a:g}, {b:g}]" for a, b in zip(table.x_low, table.x_high, strict=True)]
    )


def matching(table: pd.DataFrame, where: Mapping[str, tuple[Any, ...]]) -> pd.DataFrame:
    keep = pd.Series(True, table.index)
    for column, values in where.items():
        texts = with_range(table)[column].map(_text)
        left, keep = texts[keep].unique(), keep & texts.isin([_text(value) for value in values])
        if not keep.any():
            raise InputError(f"`where` leaves no rows: {column} can be {listing(map(repr, left))}")
    return table[keep]


def _text(value: Any) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def label(labels: Labels, column: str, value: Any) -> str:
    return labels.get(column, {}).get(value) or _text(value)
