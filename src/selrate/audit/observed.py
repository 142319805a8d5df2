"""Quantities that are read from the tables of studies, analyses and probes."""

from collections.abc import Sequence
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

_ALIASES = ("criterion", "method")  # two names of one key
_KEYS = ("design", "truth", "x_low", "n", "p", "p_true", "candidate")
_LABELS = {"p_true": "p* =", "x_low": "x from"}


def rate(
    evidence: Evidence, alpha: float, of: Names, where: Where, column: str = "rate"
) -> list[Computed]:
    """A simulated proportion, or the mean of one of a study's measures."""
    found = labelled(evidence, of, where, column)
    return [replace(simulated(row, column, alpha / len(found)), cell=cell) for row, cell in found]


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
    found = {(row[by], cell): row for row, cell in labelled(evidence, of, where, column, left_out)}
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
        differences = evidence.run.own.get(f"differences/{of[0]}")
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


def simulated(row: Record, column: str, alpha: float) -> Computed:
    """A row's value with its interval: a measure has a standard error, and a rate is binomial."""
    if "replicates" not in row:
        return Computed.exact(row[column])
    if "measure" in row:
        return Computed.of_measure(row[column], row["se"], row["replicates"], alpha)
    return Computed.of_rate(row[column], row["replicates"], alpha)


def less(one: Computed, other: Computed, cell: str = "") -> Computed:
    """The difference, with the extremes of both intervals."""
    return replace(
        one,
        value=one.value - other.value,
        low=one.low - other.high,
        high=one.high - other.low,
        cell=cell,
    )


def labelled(
    evidence: Evidence, of: Names, where: Where, column: str, left_out: Sequence[str] = ()
) -> list[tuple[Record, str]]:
    """Each selected row, with its keys in words. Those that are `left_out` are not named."""
    rows = selected(evidence, of, where, column)
    studies = [evidence.run.origins[name][-1] for name in of]
    varied = [key for name in studies for key in evidence.run.described[name].get("vary") or ()]
    method = "criterion" if "criterion" in rows else "method"
    keys = dict.fromkeys([method, *_KEYS, *varied])
    named = [key for key in keys if key in rows and key not in left_out]
    return [(row, ", ".join(_in_words(key, row[key]) for key in named)) for row in records(rows)]


def _label(key: str) -> str:
    return _LABELS.get(key, f"{key} =")


def _in_words(key: str, level: Any) -> str:
    """A name speaks for itself, and a number needs its key."""
    if isinstance(level, str):
        return level
    return f"{_label(key)} {as_text(level)}"
