"""How a design's columns are made from variables: those of the data, or of new data."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from selrate.datasets.cells import as_label, read_numbers
from selrate.datasets.columns import BLANK, SetAside, interpret, level_key, place
from selrate.datasets.datafile import Column, Data, DataTable, read_table
from selrate.datasets.options import FileFormat, find_name
from selrate.selection.design.formula import Evaluated, Formula
from selrate.support.arrays import Flags
from selrate.support.errors import InputError
from selrate.support.wording import listing


@dataclass(frozen=True)
class Recipe:
    variables: Mapping[str, Column]
    """As the data had them, for their kinds and levels."""
    formula: Formula
    form: FileFormat | None

    def read(self, data: Data, terms: Collection[str]) -> tuple[Evaluated, Flags, pd.Index]:
        """New data's columns, which rows have all that `terms` and the offset need, and the labels.

        The data's own first row stands in for whatever else is absent.
        """
        needed = self.formula.needs(terms)
        names = [name for name in self.variables if name in needed]
        factors = [name for name in names if isinstance(self.variables[name], pd.Categorical)]
        form = self.form and self.form.model_copy(update={"skip_lines": ()})
        table = read_table(data, names[0] if names else None, form, factors, reused=True)
        values = {
            name: column[np.zeros(len(table.rows), int)] for name, column in self.variables.items()
        }
        complete = np.ones(len(table.rows), bool)
        for name in names:
            found = find_name(name, table.columns, "data")
            column: Column = np.full(len(table.rows), np.nan)
            if name in factors:
                column = _as_levels(table, found, pd.Categorical(values[name]).dtype)
            else:
                with suppress(SetAside):  # it is empty
                    column = interpret(table, found, "numeric")
            known = ~pd.isna(column)
            if values[name].dtype == bool and not np.isin(column[known], (0, 1)).all():
                values[name] = values[name].astype(float)  # such as the share that is true
            values[name][known] = column[known]
            complete &= known
        return self.formula.evaluate(values), complete, table.rows


def _as_levels(table: DataTable, name: str, dtype: pd.CategoricalDtype) -> pd.Categorical:
    """A label may be spelled otherwise than its level: `yes` for `Yes`, 1 for `01` or `TRUE`."""
    levels = dtype.categories.tolist()
    column = pd.Categorical(table.columns[name]).remove_unused_categories()
    labels = [as_label(label) for label in column.categories.tolist()]
    ticked = BLANK in levels
    known = _meanings(levels)
    gaps = table.form.of_column(name).gaps(among_numbers=ticked)
    gap = levels.index(BLANK) if ticked else -1
    codes = []
    for position, (label, meaning) in enumerate(zip(labels, _meanings(labels), strict=True)):
        if label in levels:
            codes.append(levels.index(label))
        elif label in gaps:
            codes.append(gap)
        elif known.count(meaning) == 1:
            codes.append(known.index(meaning))
        else:
            where = place(table.rows, np.argmax(column.codes == position))
            raise InputError(
                f"{name} has the new level {label!r} at {where}. The model knows {listing(levels)}."
            )
    return pd.Categorical.from_codes(np.array([*codes, gap])[column.codes], dtype=dtype)


def _meanings(labels: list[str]) -> list[object]:
    values, units = read_numbers(labels, ".")
    return [
        level_key(label) if np.isnan(value) else (value, unit)
        for label, value, unit in zip(labels, values, units, strict=True)
    ]
