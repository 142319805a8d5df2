"""A response column, coded as its family needs it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from selrate.datasets.cells import as_label
from selrate.datasets.columns import place
from selrate.datasets.datafile import Column
from selrate.datasets.options import Names, as_list, find_name, split_names
from selrate.datasets.variables import Variables
from selrate.families import FAMILIES, Family, family_named
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_CATEGORIES
from selrate.support.wording import listing

# Of two labels, these mark the event even where they sort first: "case" before "control".
_EVENTS = frozenset({"case", "event", "ja", "+"})


@dataclass
class Response:
    response: str
    """Its name."""
    y: Floats
    """In the data's units."""
    family: Family
    weights: Floats
    is_weighted: bool
    """If not, the weights are all 1."""
    categories: tuple[str, ...]
    """The labels of y = 0, 1, …, if the response has categories."""

    @property
    def trials(self) -> Any:
        """A binomial response's totals: one number, unless they differ by row."""
        return getattr(self.family, "trials", 1)


def code_response(
    name: str, column: Column, family: str, variables: Variables, trials: Any, order: Names
) -> tuple[Floats, Family, tuple[str, ...]]:
    """y, its family and its categories. `order` lists those, the lowest first."""
    kind = FAMILIES[family].response
    labelled = isinstance(column, pd.Categorical)
    share = column if trials is None or labelled else column / np.maximum(trials, 1)
    if (share == share[0]).all():
        raise InputError(f"The response {name} is {share[0]} in every row used.")
    if kind in ("binary", "ordered", "unordered"):
        y, categories = _categories(name, column, family, order, variables.notes)
        count = None if kind == "binary" else len(categories)
        return y, family_named(family, categories=count), categories
    if as_list(order):
        raise InputError(f"`order=` is for a response of categories, not the {family} family's.")
    if isinstance(column, pd.Categorical):
        levels = column.categories
        raise InputError(
            f"The {family} family needs numbers, but the response {name} is text "
            f"({listing(levels)}): give `family=` "
            + ("logistic." if len(levels) == 2 else "ordinal or multinomial.")
            + " If these are value labels, `numeric=` takes their codes."
        )
    if np.ndim(trials) and not np.ptp(trials):
        trials = trials[0]
    law = family_named(family, trials=trials)
    if (bad := law.invalid(column)).any():
        raise InputError(
            f"The {family} family needs {law.needs}, but {name} is {column[bad][0]:g} at "
            f"{place(variables.rows, bad.argmax())}."
        )
    law.check(column, name)
    if law.least_squares and len(set(column[:20].tolist())) <= 2 == len(np.unique(column)):
        variables.notes.append(f"{name} has two values; `family=` logistic may suit it better.")
    return np.array(column), law, ()


def _categories(
    name: str, column: Column, family: str, order: Names, notes: list[str]
) -> tuple[Floats, tuple[str, ...]]:
    kind = FAMILIES[family].response
    if not isinstance(column, pd.Categorical):
        column = pd.Categorical(column, ordered=True)
    labels = list(map(as_label, column.categories[:1000].tolist()))  # enough to refuse by
    if len(labels) > (2 if kind == "binary" else MAX_CATEGORIES):
        need = "two values" if kind == "binary" else f"at most {MAX_CATEGORIES} categories"
        raise InputError(
            f"The {family} family needs a response of {need}, but {name} has "
            f"{len(column.categories):,} values: {listing(labels)}. `missing=` drops rows with "
            "a stray one; the binomial, ordinal and multinomial families take other responses."
        )
    if stated := split_names(order, labels):
        # A category that no row has is left out, as R does.
        places = [stated.index(find_name(label, stated, "order", "category")) for label in labels]
    elif kind == "ordered" and not column.ordered:
        raise InputError(
            f"The order of {name}'s categories ({listing(labels)}) is not known: they are text, or "
            "their codes have a gap. List them in `order=`, from the lowest to the highest, or "
            f"drop one that is off the scale with `missing=` {name}=LABEL."
        )
    else:
        places = [kind == "binary" and label.casefold() in _EVENTS for label in labels]
    ranked = np.argsort(places, kind="stable")
    categories = tuple(labels[i] for i in ranked)
    if kind == "binary" and categories != ("0", "1"):
        notes.append(
            f"The model is for the probability that {name} is {categories[1]}, not {categories[0]}."
        )
    return np.argsort(ranked)[column.codes].astype(float), categories
