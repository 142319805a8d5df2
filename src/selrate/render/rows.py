"""Picking the numbers that an exhibit shows from its source's tables."""

import re
from collections.abc import Mapping
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from selrate.config.exhibits.query import RATES, Query
from selrate.config.labels import Labels
from selrate.config.levels import scenario_columns
from selrate.rates.intervals import wilson
from selrate.render.wording import label
from selrate.studies.measures import CORRECT, MEASURES
from selrate.support.errors import InputError
from selrate.support.where import Where, require, rows_where
from selrate.support.wording import close_to, counted, interval, listing

Tables = Mapping[str, pd.DataFrame]
ESTIMATE = ("value", "se", "low", "high", "replicates")
_TROUBLES = ("separated", "left_out", "boundary", "failed", "failure", "all_failed")
_RESULTS = (*ESTIMATE, *RATES, *_TROUBLES, "proportion")
FAILED = "failed"  # in the place of a number
_Z = NormalDist().inv_cdf(0.975)


def _proportions(rows: pd.DataFrame, name: str) -> pd.Series:
    """Which rows of a measure are proportions of the data sets."""
    measure = MEASURES.get(name) or MEASURES.get(name.rpartition("_")[0])
    if "versus" in rows:
        return pd.Series(False, rows.index)
    if measure and measure.proportion is not None:
        return pd.Series(measure.proportion, rows.index)
    # Values in [0, 1] with the mean m have the variance m(1 − m) only if each is 0 or 1.
    variance = rows.se.fillna(0) ** 2 * (rows.replicates - 1)
    return pd.Series(np.isclose(variance, rows.value * (1 - rows.value), atol=0), rows.index)


def _with_intervals(rows: pd.DataFrame, proportion: pd.Series | bool) -> pd.DataFrame:
    """Wilson's for a proportion, which is sound at 0 and 1 too; else the normal one."""
    rows = rows.assign(proportion=proportion)
    trials = rows.replicates.where(rows.proportion & (rows.replicates > 0))
    low, high = wilson((rows.value * trials).round(), trials)
    return rows.assign(
        low=(rows.value - _Z * rows.se).mask(rows.proportion, low),
        high=(rows.value + _Z * rows.se).mask(rows.proportion, high),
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


def estimates(query: Query, tables: Tables) -> pd.DataFrame:
    """A row for each number: its keys, `measure`, `value`, and its `se`, `low` and `high` if it was
    simulated, and whether it is a `proportion`. The index is its row in its own table.

    Where every fit failed there is no number, and `all_failed` names the method.
    """
    where = {key: values for key, values in query.where.items() if key != "measure"}
    parts = [
        _of_column(matching(tables[query.source], where), name)
        if name in tables[query.source] and not query.versus
        else matching(_of_measure(query, tables, name), where)
        for name in query.values
    ]
    rows = with_aliases(pd.concat(parts))
    return matching(rows, {key: query.where[key] for key in query.where.keys() - where})


def _of_column(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    is_rate = name.endswith(RATES)
    value = rows[name]
    found = rows.assign(value=value, measure=rows.get("measure", name))
    found = found.assign(se=np.nan, low=np.nan, high=np.nan, proportion=is_rate, all_failed=np.nan)
    if is_rate and {"replicates", "low"} <= {*rows}:
        simulated = rows.replicates.where(rows.low.notna())  # an exact rate has no interval
        se = np.sqrt(value * (1 - value) / simulated)
        found = _with_intervals(found.assign(se=se), simulated.notna())
    return without_failed(found) if is_rate or name in ("low", "high") else found


def _of_measure(query: Query, tables: Tables, name: str) -> pd.DataFrame:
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
    rows = _with_intervals(rows, _proportions(rows, stored)).assign(measure=name)
    # A measure's own `replicates` are those that are left. A difference needs both its methods.
    replicates = rates.replicates.max()
    failed = all_failed(_with_laws(rows, rates), replicates)
    if "versus" in rows:
        others = _with_laws(rows.assign(method=rows.versus), rates)
        failed = failed.fillna(all_failed(others, replicates))
    return _blanked(_with_laws(rows, rates), failed)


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


def failure_note(rows: pd.DataFrame, labels: Labels, mark: str = "") -> str:
    """`Every fit of BIC failed in 2 cells.`, if so, and the `mark` that they have in a figure."""
    failed = rows.dropna(subset="all_failed")
    if failed.empty:
        return ""
    # A cell may have a row for each measure, predictor and candidate.
    keys = [*scenario_columns(failed), "n", "p", "p_true", "truth", "x", "setting", "all_failed"]
    cells = failed.filter(set(keys)).drop_duplicates().all_failed.value_counts(sort=False)
    clauses = [
        f"{label(labels, 'method', name)} failed in {counted(count, 'cell')}"
        for name, count in cells.items()
    ]
    marked = f", marked {mark}" if mark else ""
    return f"Every fit of {', and of '.join(clauses)}{marked}."


def _with_laws(rows: pd.DataFrame, rates: pd.DataFrame) -> pd.DataFrame:
    """Adds what only the table of rates says of each cell, such as its family and failed fits."""
    more = [column for column in rates if column not in rows and column not in RATES]
    keys = [column for column in rates if column in rows and column not in _RESULTS]
    if not more:
        return rows
    return rows.merge(rates[keys + more], "left", keys, validate="many_to_one").set_axis(rows.index)


def most(rows: pd.DataFrame, count: str) -> int:
    """The largest of a count, such as `failed`, that not every table has."""
    return int(rows[count].fillna(0).max()) if count in rows else 0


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
