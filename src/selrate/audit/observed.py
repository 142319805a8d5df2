"""Quantities that are read from the tables of studies, analyses and probes."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import pandas as pd

from selrate.audit.evidence import Evidence, Record
from selrate.audit.pairing import paired
from selrate.audit.verdicts import Computed
from selrate.studies.criteria import BUILT_IN
from selrate.support.errors import InputError
from selrate.support.schema import Names
from selrate.support.where import Where
from selrate.support.wording import as_text, interval

METHOD = ("criterion", "method")  # two names of one key
_KEYS = ("design", "truth", "x_low", "x_high", "n", "p", "p_true", "candidate")
# When one of these keys is contrasted, the others change with it.
_TOGETHER = {"criterion": METHOD, "method": METHOD, "x_low": ("x_low", "x_high")}


def rate(
    evidence: Evidence, alpha: float, of: Names, where: Where, column: str = "rate"
) -> list[Computed]:
    """A simulated proportion, or the mean of one of a study's measures."""
    rows = selected(evidence, of, where, column)
    return [simulated(row, column, alpha / len(rows))._replace(cell=row["cell"]) for row in rows]


def value(evidence: Evidence, of: Names, where: Where, column: str) -> list[Computed]:
    """A column that has no Monte Carlo error."""
    rows = selected(evidence, of, where, column)
    return [Computed.exact(row[column], row["cell"]) for row in rows]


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
    rows = selected(evidence, of, where, column, left_out=_TOGETHER.get(by, [by]))
    found = {(row[by], row["cell"]): row for row in rows}
    if len(found) < len(rows):
        raise InputError(f"contrast: `where` leaves several rows for one cell and {by}; narrow it")
    compared = [
        (found[one, cell], found[other, cell], f"{cell} ({by} = {one}, less {other})")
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


def selected(
    evidence: Evidence, of: Names, where: Where, column: str, left_out: Sequence[str] = ()
) -> list[Record]:
    """Each row that `where` keeps. Its `cell` has its keys in words, but for those `left_out`."""
    found = []
    for name in of:
        for row in evidence.select(name, where, column):
            study = evidence.run.described[evidence.run.sources[name][-1]]
            method = "criterion" if "criterion" in row else "method"
            keys = dict.fromkeys([method, *_KEYS, *(study.get("vary") or ())])
            named = [key for key in keys if key in row and key not in left_out]
            found.append(row | {"cell": in_words(row, named)})
    return found


def in_words(row: Record, keys: Sequence[str]) -> str:
    """`AIC, n = 50, T1 on [3, 5]`."""
    parts = {key: f"{key.replace('p_true', 'p*')} = {as_text(row[key])}" for key in keys}
    for key in parts.keys() & METHOD:
        # A criterion is spelled as the field spells it: AICc, forward-BIC.
        parts[key] = "-".join(BUILT_IN.get(word, [word])[0] for word in str(row[key]).split("-"))
    if {"truth", "x_low", "x_high"} <= parts.keys():
        parts["truth"] = f"{row['truth']} on {interval(row['x_low'], row['x_high'])}"
        del parts["x_low"], parts["x_high"]
    return ", ".join(parts.values())
