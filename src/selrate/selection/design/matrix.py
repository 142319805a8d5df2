"""From variables to one design matrix, whose terms can be told apart."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from selrate.datasets.variables import Variables
from selrate.families import family_named
from selrate.selection.design.collinearity import (
    factorise,
    find_copies,
    first_dependence,
    standardise,
)
from selrate.selection.design.formula import Evaluated
from selrate.selection.design.recipe import Recipe
from selrate.selection.design.response import Response
from selrate.selection.design.terms import Term, estimable
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import counted, listing


@dataclass(kw_only=True)
class Design(Response):
    """What the models are fitted to: a response, and terms.

    `x` is n × p with columns of mean 0 and mean square 1, and has no intercept column; the data's
    own values are `centre + scale * x`. Column j belongs to `terms[groups[j]]`. Fits are made to
    `standard_y`. In a linear model, y less the offset is `y_centre + y_scale * standard_y`; in any
    other, it is y itself.

    `root` is the triangular factor of x and standardised y: on its few rows, every regression among
    them is the same. `inverse_root` is None if they are nearly collinear.
    """

    terms: list[Term]
    values: Mapping[str, Floats]
    """The terms' columns by name, in the data's units."""
    offset: Floats | None
    rows: pd.Index
    dropped: pd.Index
    """The labels of the rows left out."""
    missing: dict[str, int]
    """Their gaps, counted by column."""
    set_aside: dict[str, str]
    notes: list[str]
    recipe: Recipe
    dummy_sets: tuple[tuple[str, ...], ...] = ()
    """Sets of 0/1 terms that add up to the intercept. Nothing else makes x rank-deficient."""

    def __post_init__(self) -> None:
        self.columns = [name for term in self.terms for name in term.columns]
        self.groups = np.array([j for j, term in enumerate(self.terms) for _ in term.columns], int)
        y = self.y
        if self.family.least_squares and self.offset is not None:
            y = y - self.offset
        matrix, centre, scale = standardise([*(self.values[name] for name in self.columns), y])
        self.x = matrix[:-1].T
        self.centre = centre[:-1]
        self.scale = scale[:-1]
        self.root, self.inverse_root = factorise(matrix.T)
        self.is_collinear = self.inverse_root is None
        self.standard_y = y
        self.y_centre = 0.0
        self.y_scale = 1.0
        if self.family.least_squares:
            self.standard_y = matrix[-1]
            self.y_centre = centre.item(-1)
            self.y_scale = scale.item(-1)

    def without(self, names: Collection[str]) -> Self:
        """The design less these terms."""
        terms = [term for term in self.terms if term.name not in names]
        sets = tuple(one for one in self.dummy_sets if set(one).isdisjoint(names))
        return replace(self, terms=terms, dummy_sets=sets)

    def on_rows(self, rows: Ints) -> Self:
        """The design of these rows, less the columns for levels that they lack."""
        values = {name: self.values[name][rows] for name in self.columns}
        terms = [estimable(term, self.terms, values) for term in self.terms]
        family = self.family
        if np.ndim(self.trials):
            family = family_named(family.name, trials=self.trials[rows])
        design = replace(
            self,
            y=self.y[rows],
            family=family,
            weights=self.weights[rows],
            terms=[term for term in terms if term.columns],
            values=values,
            offset=None if self.offset is None else self.offset[rows],
        )
        coefficients = len(design.columns) + 1 - len(self.dummy_sets)
        if not design.terms or not np.ptp(design.y) or len(np.unique(rows)) <= coefficients:
            raise InputError("These rows are too few or too alike to select among the models.")
        return design


def build_design(
    variables: Variables,
    response: Response,
    made: Evaluated,
    recipe: Recipe,
) -> Design:
    """Set aside constants and copies, which cannot change the answer. Refuse other dependences."""
    terms = made.terms
    design = Design(
        **vars(response),
        terms=terms,
        values=made.columns,
        offset=made.offset,
        rows=variables.rows,
        dropped=variables.dropped,
        missing=variables.missing,
        set_aside=dict(variables.set_aside),
        notes=variables.notes,
        recipe=recipe,
    )
    set_aside = design.set_aside
    reason = "constant on the rows used" if variables.missing else "constant"
    set_aside |= {terms[term].name: reason for term in design.groups[design.scale == 0]}
    set_aside |= {term.name: "adds nothing to its parts" for term in terms if not term.columns}
    # Terms with as many columns as there are rows would all pass for copies.
    if design.is_collinear and all(len(term.columns) + 1 < len(design.y) for term in terms):
        order = [t for t in range(len(terms)) if terms[t].name not in set_aside]
        order.sort(key=lambda term: not terms[term].kept)  # of two copies, the kept one stays
        for copy, twin in find_copies(design.root[:, :-1], design.groups, order).items():
            set_aside[terms[copy].name] = f"a copy of {terms[twin].name}"
    for name in (term.name for term in terms if term.kept and term.name in set_aside):
        raise InputError(f"`keep=` names {name}, which cannot be in a model ({set_aside[name]}).")
    if len(set_aside) > len(variables.set_aside):
        design = design.without(set_aside)
    if not design.terms:
        reasons = listing(f"{name} ({reason})" for name, reason in set_aside.items())
        raise InputError("No predictor is left." + (f" Set aside: {reasons}." if reasons else ""))
    check_rows(variables, len(design.groups))
    if design.is_collinear:
        design.dummy_sets = _dummy_sets(design)
    return design


def check_rows(variables: Variables, columns: int) -> None:
    if (rows := len(variables.rows)) >= columns + 2:
        return
    worst = sorted(variables.missing.items(), key=lambda item: -item[1])
    gaps = listing(f"{name} ({count:,})" for name, count in worst)
    raise InputError(
        f"Too few rows: {counted(rows, 'complete row')}, and an intercept with "
        f"{counted(columns, 'predictor column')} needs at least {columns + 2}. "
        + (f"Values are missing in {gaps}. " if gaps else "")
        + "Add rows, or leave columns out with `exclude=`."
    )


def _dummy_sets(design: Design) -> tuple[tuple[str, ...], ...]:
    """Each dependence must be a full set of 0/1 terms, not all kept. Any other is refused."""
    columns = np.arange(len(design.groups))
    sets = []
    while dependence := first_dependence(design.root[:, columns]):
        positions, exact = dependence
        involved = columns[positions]
        terms = [design.terms[term] for term in np.unique(design.groups[involved])]
        values = np.array([design.values[design.columns[j]] for j in involved], float)
        one_hot = np.allclose(values * (1 - values), 0) and np.allclose(values.sum(axis=0), 1)
        if not one_hot or any(len(t.columns) > 1 for t in terms) or all(t.kept for t in terms):
            names = [term.name for term in terms]
            raise InputError(
                f"Columns {listing(names, 40)} are "
                f"{'collinear' if exact else 'too nearly collinear to tell apart'}: one is a "
                "linear combination of the others and the intercept. Which one goes changes the "
                f"answer, so choose with `exclude=`, for example {names[-1]}."
            )
        sets.append(tuple(term.name for term in terms))
        columns = columns[columns != involved[-1]]
    return tuple(sets)
