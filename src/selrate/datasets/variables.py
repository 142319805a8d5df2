"""A table's columns as numbers and factors, on the rows where none of them is missing."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from selrate.datasets.columns import DOUBTFUL_NAME, SetAside, interpret
from selrate.datasets.datafile import Column, Data, DataTable, read_table
from selrate.datasets.limits import check_design_size
from selrate.datasets.options import FileFormat, Names, as_list
from selrate.datasets.roles import column_roles, named_by
from selrate.datasets.summaries import without_summaries
from selrate.support.arrays import Flags, Floats, Ints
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

    def on_rows(self, used: Flags) -> Self:
        """A factor loses the levels that these rows lack."""
        values = {name: column[used] for name, column in self.values.items()}
        for name, column in values.items():
            if isinstance(column, pd.Categorical):
                values[name] = column.remove_unused_categories()
        return replace(self, values=values, rows=self.rows[used])


def read_variables(table: DataTable, roles: Mapping[str, str | None]) -> Variables:
    """The columns in `roles`, each read as `interpret` reads it. All questions come at once."""
    if table.rows.name == "line":
        table = without_summaries(table, {n for n, role in roles.items() if role == "factor"})
    values = {}
    set_aside = {}
    gaps = {}
    questions = []
    for name, role in roles.items():
        if _is_plain(table, name, role):
            values[name] = table.columns[name]
            continue
        try:
            values[name] = column = interpret(table, name, role)
        except InputError as question:
            questions.append(str(question))
        except SetAside as reason:
            set_aside[name] = str(reason)
        else:
            if (gap := pd.isna(column)).any():
                gaps[name] = gap
    if questions:
        raise InputError("\n".join(questions))
    missing = {name: int(gap.sum()) for name, gap in gaps.items()}
    found = Variables(values, table.rows, table.rows[:0], missing, set_aside, table.notes)
    if gaps:
        incomplete = np.any(list(gaps.values()), axis=0)
        found = replace(found.on_rows(~incomplete), dropped=table.rows[incomplete])
    for name, column in found.values.items():
        if isinstance(column, pd.Categorical):
            if lone := column.categories[column.value_counts() == 1].tolist():
                table.notes.append(
                    f"In {name}, only one row has {listing(map(repr, lone))}: a misspelling?"
                )
        elif table.dtypes[name].kind == "b" and roles[name] in (None, "predictor"):
            found.values[name] = column.astype(bool)
    return found


def _is_plain(table: DataTable, name: str, role: str | None) -> bool:
    """Whether a column is finite numbers that need no interpreting, as most are."""
    column = table.columns[name]
    if role == "factor" or table.form.missing or column.dtype.kind != "f":
        return False
    return math.isfinite(np.vdot(column, column)) and not DOUBTFUL_NAME.fullmatch(name)


def indicators(factor: pd.Categorical, every_level: bool = False) -> dict[str, Flags]:
    """A column for each level but the first. A lone level has one, which is constant."""
    levels = list(enumerate(factor.categories))
    if not every_level:
        levels = levels[1:] or levels
    check_design_size(len(factor), len(levels))
    return {level: factor.codes == code for code, level in levels}


def read_matrix(
    data: Data,
    form: FileFormat | None = None,
    *,
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
) -> tuple[str | None, Floats, Ints]:
    """A table of predictors alone: its sheet, the matrix, and each column's predictor."""
    table = read_table(data, None, form, as_list(factors) + as_list(exclude))
    named = named_by(table.columns, exclude=exclude, factors=factors, numeric=numeric)
    found = read_variables(table, column_roles(table.columns, named))
    if found.missing:
        where = f"{found.rows.name} {listing(found.dropped)}"
        raise InputError(f"Values are missing in {listing(found.missing)}, at {where}.")
    if not found.values:
        raise InputError("No column holds a predictor.")
    columns: list[np.ndarray] = []
    groups: list[int] = []
    for group, variable in enumerate(found.values.values()):
        own = indicators(variable).values() if isinstance(variable, pd.Categorical) else [variable]
        columns += own
        groups += [group] * len(own)
        check_design_size(len(variable), len(columns))
    return table.form.sheet, np.array(columns, np.float64).T, np.array(groups)
