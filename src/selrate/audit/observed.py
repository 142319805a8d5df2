"""Quantities that are read from the tables of studies, analyses and probes."""

from dataclasses import replace
from itertools import chain
from typing import Any

import pandas as pd

from selrate.audit.evidence import Evidence, Record
from selrate.audit.pairing import paired_means, paired_rates
from selrate.audit.verdicts import Computed
from selrate.config.audit import Names
from selrate.support.where import Where
from selrate.support.wording import as_text

_KEYS = ("criterion", "design", "truth", "x_low", "n", "p", "p_true", "candidate")
_LABELS = {"p_true": "p* =", "x_low": "x from"}


def rate(
    evidence: Evidence, alpha: float, of: Names, where: Where, column: str = "rate"
) -> list[Computed]:
    """A simulated proportion, or the mean of one of a study's measures."""
    rows = selected(evidence, of, where, column)
    keys = _keys(evidence, of, rows)
    return [simulated(row, column, alpha / len(rows), _cell(row, keys)) for row in records(rows)]


def value(evidence: Evidence, of: Names, where: Where, column: str) -> list[Computed]:
    """A column that has no Monte Carlo error."""
    rows = selected(evidence, of, where, column)
    keys = _keys(evidence, of, rows)
    return [Computed.exact(row[column], _cell(row, keys)) for row in records(rows)]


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
    rows = selected(evidence, of, where, column)
    same = {by, *(("criterion", "method") if by in ("criterion", "method") else ())}
    keys = [key for key in _keys(evidence, of, rows) if key not in same]
    found = {(row[by], _cell(row, keys)): row for row in records(rows)}
    compared = [
        (found[one, cell], found[other, cell], f"{cell} ({_label(by)} {one}, less {other})")
        for one, other in pairs
        for level, cell in found
        if level == one and (other, cell) in found
    ]
    if exact:
        return [Computed.exact(a[column] - b[column], cell) for a, b, cell in compared]
    # Only one study's methods have a table of differences.
    differences = evidence.run.differences.get(of[0]) if (by, len(of)) == ("method", 1) else None
    return [
        replace(_difference(a, b, column, differences, alpha / len(compared)), cell=cell)
        for a, b, cell in compared
    ]


def _difference(
    first: Record, second: Record, column: str, differences: pd.DataFrame | None, alpha: float
) -> Computed:
    """With the paired error if it is known, and otherwise with the extremes of both intervals."""
    if "measure" in first and differences is not None:
        paired = paired_means(first, second, differences, alpha)
    else:
        paired = paired_rates(first, second, column, alpha)
    return paired or less(simulated(first, column, alpha / 2), simulated(second, column, alpha / 2))


def selected(evidence: Evidence, of: Names, where: Where, column: str) -> pd.DataFrame:
    return pd.concat([evidence.select(name, where, column) for name in of])


def records(rows: pd.DataFrame) -> list[Record]:
    return rows.to_dict("records")


def simulated(row: Record, column: str, alpha: float, cell: str = "") -> Computed:
    """A row's value with its interval: a measure has a standard error, and a rate is binomial."""
    if "replicates" not in row:
        return Computed.exact(row[column], cell)
    if "measure" in row:
        mean = Computed.of_measure(row[column], row["se"], row["replicates"], alpha)
        return replace(mean, cell=cell)
    return Computed.of_rate(row[column], row["replicates"], alpha, cell)


def less(one: Computed, other: Computed, cell: str = "") -> Computed:
    low, high = one.low - other.high, one.high - other.low
    return replace(one, value=one.value - other.value, low=low, high=high, cell=cell)


def _keys(evidence: Evidence, of: Names, rows: pd.DataFrame) -> list[str]:
    studies = [evidence.run.origins[name][-1] for name in of]
    varied = [key for name in studies for key in evidence.run.described[name].get("vary") or ()]
    method = ["method"] * ("criterion" not in rows)
    return [key for key in dict.fromkeys([*method, *_KEYS, *varied]) if key in rows]


def _label(key: str) -> str:
    return _LABELS.get(key, f"{key} =")


def _cell(row: Record, keys: list[str]) -> str:
    return ", ".join(
        row[key] if isinstance(row[key], str) else f"{_label(key)} {as_text(row[key])}"
        for key in keys
    )
