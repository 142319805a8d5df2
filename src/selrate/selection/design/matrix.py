"""From variables to one design matrix, whose terms can be told apart."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from selrate.datasets.variables import Variables
from selrate.families import Family, family_named
from selrate.selection.design.collinearity import (
    factorise,
    find_copies,
    first_dependence,
    standardise_all,
)
from selrate.selection.design.formula import Evaluated
from selrate.selection.design.recipe import Recipe
from selrate.selection.design.response import Response
from selrate.selection.design.terms import Term, estimable
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import counted, listing


@dataclass(frozen=True)
class Design:
    """What the models are fitted to.

    `x` is n × p with columns of mean 0 and mean square 1, and has no intercept column; the data's
    own values are `centre + scale * x`. Column j belongs to `terms[groups[j]]`. `y` is in the
    data's units. `dropped` labels the rows left out, and `missing` counts their gaps by column.
    """

    response: str
    y: Floats
    x: Floats
    centre: Floats
    scale: Floats
    groups: Ints
    terms: tuple[Term, ...]
    rows: pd.Index
    dropped: pd.Index
    missing: dict[str, int]
    set_aside: dict[str, str]
    notes: tuple[str, ...]
    family: Family
    categories: tuple[str, ...]
    """The labels of y = 0, 1, …, if the response has categories."""
    offset: Floats | None
    weights: Floats | None
    recipe: Recipe
    root: Floats
    """On its few rows, every regression among the columns of x and standardised y is the same."""
    inverse_root: Floats | None
    """None if the columns are nearly collinear."""
    dummy_sets: tuple[tuple[str, ...], ...] = ()
    """Sets of 0/1 terms that add up to the intercept. Nothing else makes x rank-deficient."""

    @property
    def columns(self) -> list[str]:
        return [name for term in self.terms for name in term.columns]

    def without(self, names: Collection[str]) -> Self:
        """The design less these terms."""
        stay = np.array([term.name not in names for term in self.terms])[self.groups]
        sets = tuple(one for one in self.dummy_sets if set(one).isdisjoint(names))
        return replace(self._only(stay, self.root), dummy_sets=sets)

    def on_rows(self, rows: Ints) -> Self:
        """The design of these rows, less the columns for levels that they lack."""
        x = self.x[rows]
        columns = dict(zip(self.columns, x.T, strict=True))
        names = [name for t in self.terms for name in estimable(t, self.terms, columns).columns]
        stay = np.isin(self.columns, names)
        matrix, centre, scale = standardise_all([*x.T, self.y[rows]])
        coefficients = stay.sum() + 1 - len(self.dummy_sets)
        if not stay.any() or not scale[-1] or len(np.unique(rows)) <= coefficients:
            raise InputError("These rows are too few or too alike to select among the models.")
        family = self.family
        if np.ndim(trials := getattr(family, "trials", 1)):
            family = family_named(family.name, trials=np.asarray(trials)[rows])
        return replace(
            self,
            y=self.y[rows],
            x=matrix[:-1].T,
            centre=self.centre + self.scale * centre[:-1],
            scale=self.scale * scale[:-1],
            family=family,
            offset=None if self.offset is None else self.offset[rows],
            weights=None if self.weights is None else self.weights[rows],
        )._only(stay, matrix.T)

    def _only(self, stay: Flags, rows: Floats) -> Self:
        """`rows` are those of x and y, or of their root."""
        root, inverse_root = factorise(rows[:, [*stay, True]])
        names = set(itertools.compress(self.columns, stay))
        terms = (t._replace(columns=tuple(c for c in t.columns if c in names)) for t in self.terms)
        return replace(
            self,
            x=self.x[:, stay],
            centre=self.centre[stay],
            scale=self.scale[stay],
            groups=np.unique(self.groups[stay], return_inverse=True)[1],
            terms=tuple(term for term in terms if term.columns),
            root=root,
            inverse_root=inverse_root,
        )


def build_design(
    variables: Variables,
    response: Response,
    made: Evaluated,
    recipe: Recipe,
) -> Design:
    """Set aside constants and copies, which cannot change the answer. Refuse other dependences."""
    terms, columns, _ = made
    y = response.y
    set_aside = dict(variables.set_aside)
    matrix, centre, scale = standardise_all([*(columns[c] for t in terms for c in t.columns), y])
    groups = np.repeat(np.arange(len(terms)), [len(term.columns) for term in terms])
    reason = "constant on the rows used" if variables.missing else "constant"
    set_aside |= {terms[term].name: reason for term in groups[scale[:-1] == 0]}
    set_aside |= {term.name: "adds nothing to its parts" for term in terms if not term.columns}
    root, inverse_root = factorise(matrix.T)
    design = Design(
        response=response.name,
        y=y,
        x=matrix[:-1].T,
        centre=centre[:-1],
        scale=scale[:-1],
        groups=groups,
        terms=tuple(terms),
        rows=variables.rows,
        dropped=variables.dropped,
        missing=variables.missing,
        set_aside=set_aside,
        notes=tuple(variables.notes),
        family=response.family,
        categories=response.categories,
        offset=made.offset,
        weights=response.weights,
        recipe=recipe,
        root=root,
        inverse_root=inverse_root,
    )
    if design.inverse_root is None:
        order = [t for t in range(len(terms)) if terms[t].name not in set_aside]
        order.sort(key=lambda term: not terms[term].kept)  # of two copies, the kept one stays
        if len(y) > max((len(term.columns) for term in terms), default=0) + 1:
            for copy, twin in find_copies(design.root[:, :-1], groups, order).items():
                set_aside[terms[copy].name] = f"a copy of {terms[twin].name}"
    for name in (term.name for term in terms if term.kept and term.name in set_aside):
        raise InputError(f"`keep=` names {name}, which cannot be in a model ({set_aside[name]}).")
    if all(term.name in set_aside for term in terms):
        reasons = listing(f"{name} ({reason})" for name, reason in set_aside.items())
        raise InputError("No predictor is left." + (f" Set aside: {reasons}." if reasons else ""))
    if len(set_aside) > len(variables.set_aside):
        design = design.without(set_aside)
    check_rows(variables, len(design.groups))
    if design.inverse_root is not None:
        return design
    return replace(design, dummy_sets=_dummy_sets(design))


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
        values = design.centre[involved] + design.scale[involved] * design.x[:, involved]
        one_hot = np.allclose(values * (1 - values), 0) and np.allclose(values.sum(axis=1), 1)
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
