"""Quantities that are read from the tables of studies, analyses and probes."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import pandas as pd

from selrate.audit.evidence import Evidence, Record
from selrate.audit.pairing import paired
from selrate.audit.verdicts import Computed
from selrate.config.audit import Names
from selrate.support.errors import InputError
from selrate.support.where import Where
from selrate.support.wording import as_text

_ALIASES = ("criterion", "method")  # two names of one key
_KEYS = ("design", "truth", "x_low", "n", "p", "p_true", "candidate")
_LABELS = {"p_true": "p* =", "x_low": "x from"}


def rate(
    evidence: Evidence, alpha: float, of: Names, where: Where, column: str = "rate"
) -> list[Computed]:
    """A simulated proportion, or the mean of one of a study's measures."""
    found = labelled(evidence, of, where, column)
    return [simulated(row, column, alpha / len(found))._replace(cell=cell) for row, cell in found]


def value(evidence: Evidence, of: Names, where: Where, column: str) -> list[Computed]:
    """A column that has no Monte Carlo error."""
    return [
        Computed.exact(row[column], cell) for row, cell in labelled(evidence, of, where, column)
    ]


def contrast(
    evidence: Evidence,
    alpha: float,
    of: Names,
    where: Where,
    by: str,
    pairs: list[tuple[Any, Any]],
    column: str = "rate",
    exact: bool = False,
) -> list[Computed]:
    """For each pair of values of `by`, the first's column less the second's, in like cells."""
    if by != "design":  # of which each source has only one
        where = {**where, by: list(dict.fromkeys(chain(*pairs)))}
    left_out = _ALIASES if by in _ALIASES else [by]
    rows = labelled(evidence, of, where, column, left_out)
    found = {(row[by], cell): row for row, cell in rows}
    if len(found) < len(rows):
        raise InputError(f"contrast: `where` leaves several rows for one cell and {by}; narrow it")
    compared = [
        (found[one, cell], found[other, cell], f"{cell} ({_label(by)} {one}, less {other})")
        for one, other in pairs
        for level, cell in found
        if level == one and (other, cell) in found
    ]
    if exact:
        return [Computed.exact(a[column] - b[column], cell) for a, b, cell in compared]
    # Only one study's methods have a table of differences.
    differences = None
    if by == "method" and len(of) == 1:
        differences = evidence.run.given.get(f"differences/{of[0]}")
    cells = []
    for first, second, cell in compared:
        share = alpha / len(compared)
        # Where the paired error is not known, the difference has the extremes of both intervals.
        difference = paired(first, second, column, differences, share) or less(
            simulated(first, column, share / 2), simulated(second, column, share / 2)
        )
        cells.append(difference._replace(cell=cell))
    return cells


def simulated(row: Record, column: str, alpha: float) -> Computed:
    """A row's value with its interval: a measure has a standard error, and a rate is binomial."""
    if pd.isna(row.get("replicates")):
        return Computed.exact(row[column])
    if "measure" in row:
        return Computed.of_measure(row[column], row["se"], row["replicates"], alpha)
    return Computed.of_rate(row[column], row["replicates"], alpha)


def less(one: Computed, other: Computed) -> Computed:
    """The difference, with the extremes of both intervals."""
    return one._replace(
        value=one.value - other.value, low=one.low - other.high, high=one.high - other.low
    )


def labelled(
    evidence: Evidence, of: Names, where: Where, column: str, left_out: Sequence[str] = ()
) -> list[tuple[Record, str]]:
    """Each selected row, with its keys in words. Those that are `left_out` are not named."""
    found = []
    for name in of:
        for row in evidence.select(name, where, column):
            study = evidence.run.described[evidence.run.sources[name][-1]]
            method = "criterion" if "criterion" in row else "method"
            keys = dict.fromkeys([method, *_KEYS, *(study.get("vary") or ())])
            words = [_in_words(key, row[key]) for key in keys if key in row and key not in left_out]
            found.append((row, ", ".join(words)))
    return found


def _label(key: str) -> str:
    return _LABELS.get(key, f"{key} =")


def _in_words(key: str, level: Any) -> str:
    """A name speaks for itself, and a number needs its key."""
    if isinstance(level, str):
        return level
    return f"{_label(key)} {as_text(level)}"
