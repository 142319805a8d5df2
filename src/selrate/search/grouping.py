"""Which columns enter a model together, and which groups of them need others."""

import functools
from typing import NamedTuple

import numpy as np

from selrate.search.masks import FORCED, pack
from selrate.support.arrays import Flags, Ints, Keys


class Grouping(NamedTuple):
    """The candidates of a search: the sets of groups that hold all that their groups need."""

    of_column: Ints
    """Each column's group, or FORCED."""
    widths: Ints
    """Each group's number of columns."""
    full: Keys
    """The model that holds every column, as a mask."""
    needs: Flags
    """Whether group g needs group h, directly or through others."""
    is_hierarchy: bool
    """Whether any group needs another."""
    is_plain: bool
    """Whether each column j is group j."""


def grouping_of(
    p: int, groups: Ints | None, requires: Flags | None = None, nested: bool = False
) -> Grouping:
    """From the arguments of `search_linear`. Searches share the result, and must not change it."""
    of_column = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    pairs = b"" if requires is None else np.argwhere(requires).tobytes()
    return _grouping(of_column.tobytes(), pairs, nested)


@functools.lru_cache(256)  # it costs as much as many small searches
def _grouping(groups: bytes, pairs: bytes, nested: bool) -> Grouping:
    of_column = np.frombuffer(groups, np.int64).copy()
    widths = np.bincount(of_column[of_column != FORCED])
    # Nested models are the hierarchy in which each group needs those before it.
    needs = np.tri(len(widths), k=-1, dtype=bool) & nested
    needing, needed = np.frombuffer(pairs, np.int64).reshape(-1, 2).T
    needs[needing, needed] = True
    for middle in range(len(widths)):  # Warshall's transitive closure
        needs[needs[:, middle]] |= needs[middle]
    is_plain = np.array_equal(of_column, range(len(of_column)))
    return Grouping(of_column, widths, pack(widths), needs, bool(needs.any()), is_plain)
