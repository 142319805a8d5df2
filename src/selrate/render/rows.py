"""Picking the numbers that an exhibit shows from its source's tables."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from selrate.config.context import Traits, traits_of
from selrate.config.exhibits.query import RATES, Query
from selrate.config.levels import scenario_columns
from selrate.rates.intervals import Z, wilson
from selrate.studies.measures import CORRECT, MEASURES, Measure
from selrate.support.errors import InputError
from selrate.support.where import Where, require, rows_where
from selrate.support.wording import close_to, interval, listing

Tables = Mapping[str, pd.DataFrame]
ESTIMATE = ("value", "se", "low", "high", "replicates")
_TROUBLES = ("separated", "left_out", "boundary", "failed", "failure", "all_failed")
_RESULTS = (*ESTIMATE, *RATES, *_TROUBLES, "proportion", "among")
FAILED = "failed"  # in the place of a number


def _proportions(rows: pd.DataFrame, declared: bool | None) -> pd.Series | bool:
    """Which rows of a measure are proportions of the data sets."""
    if "versus" in rows:
        return False
    if declared is not None:
        return declared
    # Values in [0, 1] with the mean m have the variance m(1 − m) only if each is 0 or 1.
    variance = rows.se.fillna(0) ** 2 * (rows.replicates - 1)
    return pd.Series(np.isclose(variance, rows.value * (1 - rows.value), atol=0), rows.index)


def _with_intervals(rows: pd.DataFrame, proportion: pd.Series | bool) -> pd.DataFrame:
    """Wilson's for a proportion, which is sound at 0 and 1 too; else the normal one."""
    rows = rows.assign(proportion=proportion)
    trials = rows.replicates.where(rows.proportion & (rows.replicates > 0))
    low, high = wilson((rows.value * trials).round(), trials)
    return rows.assign(
        low=(rows.value - Z * rows.se).mask(rows.proportion, low),
        high=(rows.value + Z * rows.se).mask(rows.proportion, high),
    )


def with_aliases(table: pd.DataFrame) -> pd.DataFrame:
    """Adds x, the range from x_low to x_high as text, and the other name of the method."""
    if "x_low" in table:
        table = table.assign(x=list(map(interval, table.x_low, table.x_high)))
    for name, alias in (("method", "criterion"), ("criterion", "method")):
        if name in table and alias not in table:
            table = table.assign(**{alias: table[name]})
    return table


def matching(table: pd.DataFrame, where: Where) -> pd.DataFrame:
    """The rows that `where` keeps, with their index."""
    if table.empty:
        raise InputError("its source has no rows")
    return table.iloc[rows_where(with_aliases(table), where)]


def estimates(query: Query, tables: Tables, measures: Traits | None = None) -> pd.DataFrame:
    """A row for each number: its keys, `measure`, `value`, and its `se`, `low` and `high` if it was
    simulated, and whether it is a `proportion`. The index is its row in its own table.

    Where every fit failed there is no number, and `all_failed` names the method. Where only some
    data sets have a value, `among` says which. `measures` adds the study's own summaries.
    """
    known = traits_of(MEASURES.values()) | (measures or {})
    table = tables[query.source]
    parts = [
        _of_column(table, name)
        if name in table and not query.versus
        else _of_measure(query, tables, name, known)
        for name in query.values
    ]
    return matching(with_aliases(pd.concat(parts)), query.where)


def _of_column(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    is_rate = name.endswith(RATES)
    value = rows[name]
    found = rows.assign(value=value, measure=rows.get("measure", name))
    found[["se", "low", "high", "all_failed", "among"]] = np.nan
    found["proportion"] = is_rate
    if is_rate and {"replicates", "low"} <= {*rows}:
        simulated = rows.replicates.where(rows.low.notna())  # an exact rate has no interval
        se = np.sqrt(value * (1 - value) / simulated)
        found = _with_intervals(found.assign(se=se), simulated.notna())
    return without_failed(found) if is_rate or name in ("low", "high") else found


def _of_measure(query: Query, tables: Tables, name: str, known: Traits) -> pd.DataFrame:
    rates = tables[query.source]
    # In Python, the one table that a figure is given may itself be of measures or differences.
    if query.versus:
        table = tables.get(f"differences/{query.source}", rates)
        table = matching(table, {"versus": query.versus})
    else:
        table = tables.get(f"measures/{query.source}", rates)
        require(table, ["measure" if "measure" in table else name])
    stored = CORRECT.name if name == "rate" else name
    rows = table[table.measure == stored]
    if rows.empty:  # `bias` stands for bias_1, bias_2, …
        predictor = table.measure.str.extract(rf"^{re.escape(name)}_([\d.]+)$")[0]
        rows = table.assign(predictor=predictor)[predictor.notna().to_numpy()]
    if rows.empty:
        raise InputError(f"the table has no measure {name!r}: {close_to(name, {*table.measure})}")
    if "separated" in rows and table is not rates:
        rows = rows.assign(left_out=rows.separated)  # a rate keeps them
    stem = stored if stored in known else stored.rpartition("_")[0]
    proportion, among = known.get(stem, (None, Measure.among))
    rows = _with_intervals(rows, _proportions(rows, proportion)).assign(measure=name, among=None)
    # A measure's own `replicates` are those that are left of the study's.
    replicates = rates.replicates.max()
    rows.loc[rows.replicates < replicates, "among"] = among
    described = _with_cells(rows, rates)
    failed = all_failed(described, replicates)
    if "versus" in rows:  # a difference needs both its methods
        others = _with_cells(rows.assign(method=rows.versus), rates)
        failed = failed.fillna(all_failed(others, replicates))
    return _blanked(described, failed)


def all_failed(rows: pd.DataFrame, replicates: Any) -> pd.Series:
    """The method's name in each row where all these replicates failed, and elsewhere nothing."""
    failed = rows.get("failed", pd.Series(0, rows.index)).astype(float)
    names = with_aliases(rows).get("criterion", pd.Series("the method", rows.index))
    return names.where((failed > 0) & (failed == replicates))


def without_failed(rates: pd.DataFrame) -> pd.DataFrame:
    """Rows of rates, with none where every fit failed: such a 0 says nothing of the method."""
    return _blanked(rates, all_failed(rates, rates.get("replicates")))


def _blanked(rows: pd.DataFrame, failed: pd.Series) -> pd.DataFrame:
    numbers = rows.filter(["value", "se", "low", "high", "rate", "error_rate"])
    return rows.assign(**numbers.mask(failed.notna(), axis="index"), all_failed=failed)


def _with_cells(rows: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    """Adds what only the table of rates says of each cell, such as its family and failed fits."""
    more = [column for column in rates if column not in rows and column not in RATES]
    keys = [column for column in rates if column in rows and column not in _RESULTS]
    if not more:
        return rows
    return rows.merge(rates[keys + more], "left", keys, validate="many_to_one").set_axis(rows.index)


def published_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Of estimates, for a CSV: their keys, and each number with its error."""
    keys = ["panel", *scenario_columns(rows), "family", "design", "errors", "truth", "x", "n", "p"]
    keys += ["p_true", "method", "versus", "candidate", "measure", "predictor", "curve"]
    failures = ["all_failed"] if rows.all_failed.notna().any() else []
    return rows.filter(dict.fromkeys([*keys, *ESTIMATE, *failures]))


def check_told_apart(rows: pd.DataFrame, keys: list[str], remedy: str) -> None:
    """Refuse rows that agree in all the `keys`, and name a column in which they differ."""
    if rows.duplicated(keys).any():
        varies = rows.groupby(keys, dropna=False).nunique().gt(1).any()
        if others := [column for column in varies.index[varies] if column not in _RESULTS]:
            raise InputError(f"several rows fall in one place: add {others[0]!r} to {remedy}")
        raise InputError(
            f"several rows have the same {listing(k for k in keys if k != 'measure')}, and no "
            f"column says how their scenarios differ: add one, and name it in {remedy}"
        )
