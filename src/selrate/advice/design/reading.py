"""From a user's data and options to the design of a selection or a pilot."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from selrate.advice.design.matrix import Design, build_design, check_rows, main_effects
from selrate.datasets.cells import name_key
from selrate.datasets.columns import place
from selrate.datasets.datafile import Column, Data, FileFormat, Names, as_list, read_table
from selrate.datasets.variables import Variables, contrasts, read_variables
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.wording import listing

FAMILIES = ("linear", "logistic", "poisson")
# Of two labels, these mark the event even where they sort first: "case" before "control".
_EVENTS = frozenset({"case", "event", "ja", "+"})


def read_design(
    data: Data,
    response: str,
    family: str = "linear",
    file_format: FileFormat | None = None,
    *,
    keep: Names = (),
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
) -> Design:
    """Every usable column but the response and `exclude` becomes a term."""
    if family not in FAMILIES:
        raise InputError(f"`family=` must be one of {listing(FAMILIES)}, not {family!r}.")
    table = read_table(data, str(response), file_format, as_list(factors) + as_list(exclude))
    response = find_column(str(response), table.columns, "response")
    options = {"keep": keep, "exclude": exclude, "factors": factors, "numeric": numeric}
    named = {key: find_columns(names, table.columns, key) for key, names in options.items()}
    named["response"] = {response}
    clashes = [("response", "keep"), ("response", "exclude"), ("keep", "exclude")]
    for first, second in [*clashes, ("factors", "numeric")]:
        if both := named[first] & named[second]:
            raise InputError(f"`{first}=` and `{second}=` both name {listing(sorted(both))}.")
    roles: dict[str, str | None] = {response: "response"}
    roles |= {name: None for name in table.columns if name not in named["exclude"] | {response}}
    roles |= dict.fromkeys(named["keep"], "predictor")
    roles |= dict.fromkeys(named["numeric"] - named["exclude"] - {response}, "numeric")
    roles |= dict.fromkeys(named["factors"] - named["exclude"], "factor")
    variables = read_variables(table, roles)
    for name in sorted((named["keep"] | {response}) & set(variables.set_aside)):
        raise InputError(f"Column {name} cannot be in a model ({variables.set_aside[name]}).")
    check_rows(variables, 1)
    values = dict(variables.values)
    y = _response_values(variables, response, values.pop(response), family)
    terms = main_effects(values, named["keep"])
    return build_design(
        variables, response, y, terms, [c for block in contrasts(values.values()) for c in block]
    )


def _response_values(variables: Variables, name: str, column: Column, family: str) -> Floats:
    if (column == column[0]).all():
        raise InputError(f"The response {name} is {column[0]} in every row used.")
    if family == "logistic" or isinstance(column, pd.Categorical):
        return _binary(name, column, family, variables.notes)
    if family == "poisson" and (bad := (column < 0) | (column != np.round(column))).any():
        raise InputError(
            f"`family=` poisson needs counts, but {name} is {column[bad][0]:g} at "
            f"{place(variables.rows, bad.argmax())}."
        )
    if family == "linear" and len(set(column[:20])) <= 2 and len(np.unique(column)) == 2:
        variables.notes.append(f"{name} has two values; `family=` logistic may suit it better.")
    return np.array(column)


def _binary(name: str, column: Column, family: str, notes: list[str]) -> Floats:
    values = (
        column.categories if isinstance(column, pd.Categorical) else np.unique(column)
    ).tolist()
    if len(values) != 2:
        need = "two values" if family == "logistic" else "numbers"
        raise InputError(
            f"`family=` {family} needs a response of {need}, but {name} has "
            f"{len(values):,} values: {listing(values)}. `missing=` drops rows with a stray one."
        )
    if family != "logistic":
        raise InputError(
            f"The response {name} is text with two values ({listing(values)}): "
            "give `family=` logistic."
        )
    other, event = sorted(values, key=lambda value: str(value).casefold() in _EVENTS)
    if values != [0, 1]:
        notes.append(f"The model is for the probability that {name} is {event}, not {other}.")
    return np.asarray(column == event, float)


def find_column(name: str, names: Collection[str], option: str) -> str:
    """The column that `name` means: itself, or the only one that differs in letter case."""
    if name in names:
        return name
    matches = [other for other in names if name_key(other) == name_key(name)]
    if len(matches) != 1:
        raise InputError(
            f"`{option}=`: no column is named {name!r}. There are {listing(names, 40)}."
        )
    return matches[0]


def find_columns(given: Names, names: Collection[str], option: str) -> set[str]:
    """`a,b` means two columns, unless one has that name."""
    return {
        find_column(part, names, option)
        for entry in map(str, as_list(given))
        for part in ([entry] if entry in names else filter(None, map(str.strip, entry.split(","))))
    }
