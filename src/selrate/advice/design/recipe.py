"""How a design's columns are made from variables: those of the data, or of new data."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from selrate.advice.design.options import find_name
from selrate.datasets.cells import as_label
from selrate.datasets.columns import BLANK, SetAside, interpret, level_key, place
from selrate.datasets.datafile import Column, Data, FileFormat, Table, read_table
from selrate.datasets.variables import contrasts
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.wording import listing

if TYPE_CHECKING:
    from selrate.advice.design.formula import Formula
    from selrate.advice.design.matrix import Term


@dataclass(frozen=True)
class Recipe:
    variables: Mapping[str, Column]
    """As the data had them, for their kinds and levels."""
    terms: tuple["Term", ...]
    offset: str | None
    formula: "Formula | None"
    form: FileFormat | None

    def columns(self, values: Mapping[str, Column]) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The design's columns, and the offsets, by name."""
        if self.formula:
            columns, offsets = self.formula.evaluate(values)
        else:
            blocks = contrasts([values[term.name] for term in self.terms])
            names = (name for term in self.terms for name in term.columns)
            columns, offsets = dict(zip(names, itertools.chain(*blocks), strict=True)), {}
        return columns, offsets | ({self.offset: values[self.offset]} if self.offset else {})

    def read(self, data: Data, terms: Collection[str]) -> tuple[dict[str, Column], pd.Series]:
        """New data's variables, and which rows have all that `terms` and the offset need.

        The data's own first row stands in for whatever else is absent.
        """
        needed = self.formula.needs(terms) if self.formula else set(terms)
        names = [name for name in self.variables if name in needed or name == self.offset]
        factors = [name for name in names if isinstance(self.variables[name], pd.Categorical)]
        form = self.form and replace(self.form, skip_lines=())
        table = read_table(data, names[0] if names else None, form, factors)
        values = {
            name: column[np.zeros(len(table.rows), int)] for name, column in self.variables.items()
        }
        complete = np.ones(len(table.rows), bool)
        for name in names:
            found = find_name(name, table.columns, "data")
            if name in factors:
                column = _as_levels(table, found, list(pd.Categorical(values[name]).categories))
            elif isinstance(column := interpret(table, found, "numeric"), SetAside):
                column = np.full(len(table.rows), np.nan)
            known = ~pd.isna(column)
            values[name][known] = column[known]
            complete &= known
        return values, pd.Series(complete, table.rows)


def _as_levels(table: Table, name: str, levels: list[str]) -> pd.Categorical:
    column = pd.Categorical(table.columns[name])
    known = {level_key(level): code for code, level in enumerate(levels)}
    gap = levels.index(BLANK) if BLANK in levels else -1
    codes = []
    for position, label in enumerate(map(as_label, column.categories.tolist())):
        if label in levels:
            codes.append(levels.index(label))
        elif label in table.form.gaps():
            codes.append(gap)
        elif len(known) == len(levels) and level_key(label) in known:
            codes.append(known[level_key(label)])
        elif (rows := column.codes == position).any():
            raise InputError(
                f"{name} has the new level {label!r} at {place(table.rows, rows.argmax())}. The "
                f"model knows {listing(levels)}."
            )
        else:
            codes.append(-1)
    return pd.Categorical.from_codes(np.array([*codes, gap])[column.codes], levels)
