"""`where`: the rows of a table that have one of some values in each of some columns.

A table is a DataFrame, or a dict of equally long lists. The config is checked on the latter, before
there are any results, and without the time that pandas takes to load.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from selrate.support.arrays import Ints
from selrate.support.errors import InputError
from selrate.support.schema import as_sequence
from selrate.support.wording import as_text, close_to, listing

# For each of some columns, a value or a list of them. They are compared as text: 50 is 50.0.
Where = Mapping[str, Any]


class NoRows(InputError):
    """`where` asks for values that the table lacks."""


def require(columns: Iterable[str], keys: Iterable[str], name: str = "the table") -> None:
    for key in keys:
        if key not in columns:
            raise InputError(f"{name} has no column {key!r}: {close_to(key, columns)}")


def rows_where(table: Any, where: Where, name: str = "the table", *, every: bool = False) -> Ints:
    """The positions of the rows that are kept, of which there must be some.

    With `every`, there must be some for each value that is named.
    """
    require(table, where, name)
    rows = np.arange(len(table[next(iter(table))]))
    for key, listed in where.items():
        values = np.asarray(table[key], object)[rows]
        texts = {value: as_text(value) for value in dict.fromkeys(values)}
        wanted = set(map(as_text, as_sequence(listed)))
        missing = wanted.difference(texts.values())
        if missing == wanted or (every and missing):
            narrowed = "" if len(rows) == len(table[key]) else " in the rows that other keys leave"
            raise NoRows(
                f"where: {name} has no {key} {listing(sorted(missing))}{narrowed}; "
                f"it has {listing(map(repr, texts.values()))}"
            )
        rows = rows[[texts[value] in wanted for value in values]]
    return rows
