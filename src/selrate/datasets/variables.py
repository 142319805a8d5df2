"""A table's columns as numbers and factors, on the rows where none of them is missing."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from selrate.datasets.columns import DOUBTFUL_NAME, SetAside, interpret
from selrate.datasets.datafile import Column, Data, Table, read_table
from selrate.datasets.limits import check_design_size
from selrate.datasets.options import FileFormat, Names, as_list, find_names
from selrate.datasets.summaries import without_summaries
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import listing


@dataclass(frozen=True)
class Variables:
    """`dropped` labels the rows left out, and `missing` counts their gaps by column."""

    values: dict[str, Column]
    rows: pd.Index
    dropped: pd.Index
    missing: dict[str, int]
    set_aside: dict[str, str]
    notes: list[str]


def read_variables(table: Table, roles: Mapping[str, str | None]) -> Variables:
    """The columns in `roles`, each read as `interpret` reads it. All questions come at once."""
    if table.rows.name == "line":
        table = without_summaries(table, {n for n, role in roles.items() if role == "factor"})
    values, set_aside, gaps, questions = {}, {}, {}, []
    with np.errstate(over="ignore", invalid="ignore"):
        plain = {name for name, role in roles.items() if _is_plain(table, name, role)}
    for name, role in roles.items():
        try:
            column = table.columns[name] if name in plain else interpret(table, name, role)
        except InputError as question:
            questions.append(str(question))
            continue
        if isinstance(column, SetAside):
            set_aside[name] = column.reason
            continue
        values[name] = column
        if name not in plain and (gap := pd.isna(column)).any():
            gaps[name] = gap
    if questions:
        raise InputError("\n".join(questions))
    rows, dropped = table.rows, table.rows[:0]
    if gaps:
        complete = ~np.any(list(gaps.values()), axis=0)
        rows, dropped = rows[complete], rows[~complete]
        values = {name: column[complete] for name, column in values.items()}
    for name, column in values.items():
        if isinstance(column, pd.Categorical):
            values[name] = column = column.remove_unused_categories()
            if lone := column.categories[column.value_counts() == 1].tolist():
                table.notes.append(
                    f"In {name}, only one row has {listing(map(repr, lone))}: a misspelling?"
                )
        elif table.dtypes[name].kind == "b" and roles[name] in (None, "predictor"):
            values[name] = column.astype(bool)
    missing = {name: int(gap.sum()) for name, gap in gaps.items()}
    return Variables(values, rows, dropped, missing, set_aside, table.notes)


def _is_plain(table: Table, name: str, role: str | None) -> bool:
    """Whether a column is finite numbers that need no interpreting, as most are."""
    column = table.columns[name]
    if role == "factor" or table.form.missing or column.dtype.kind != "f":
        return False
    return math.isfinite(column.dot(column)) and not DOUBTFUL_NAME.fullmatch(name)


def contrasts(columns: Collection[Column]) -> list[list[np.ndarray]]:
    """Each variable's columns in a design: a factor's are indicators of its later levels."""
    widths = [max(len(getattr(column, "categories", ())) - 1, 1) for column in columns]
    check_design_size(max(map(len, columns), default=0), sum(widths))
    return [
        [c.codes == code + 1 for code in range(width)] if isinstance(c, pd.Categorical) else [c]
        for c, width in zip(columns, widths, strict=True)
    ]


def read_matrix(
    data: Data,
    form: FileFormat | None = None,
    *,
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
) -> tuple[list[str], Floats, Ints]:
    """A table of predictors alone: their names, the matrix, and each column's predictor."""
    table = read_table(data, None, form, as_list(factors) + as_list(exclude))
    as_factors = find_names(factors, table.columns, "factors")
    as_numbers = find_names(numeric, table.columns, "numeric")
    if both := as_factors & as_numbers:
        raise InputError(f"`factors=` and `numeric=` both name {listing(sorted(both))}.")
    roles: dict[str, str | None] = dict.fromkeys(table.columns)
    roles |= dict.fromkeys(as_factors, "factor") | dict.fromkeys(as_numbers, "numeric")
    for name in find_names(exclude, table.columns, "exclude"):
        del roles[name]
    found = read_variables(table, roles)
    if found.missing:
        where = f"{found.rows.name} {listing(found.dropped)}"
        raise InputError(f"Values are missing in {listing(found.missing)}, at {where}.")
    if not (blocks := contrasts(found.values.values())):
        raise InputError("No column holds a predictor.")
    groups = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    return list(found.values), np.concatenate(blocks, dtype=float).T, groups
