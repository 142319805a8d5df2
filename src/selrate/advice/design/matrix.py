"""From variables to one design matrix, whose terms can be told apart."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from selrate.advice.design.collinearity import factorise, find_copies, first_dependence
from selrate.datasets.datafile import Column
from selrate.datasets.variables import Variables
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import counted, listing

INTERCEPT = "(Intercept)"


class Term(NamedTuple):
    """Columns of the design matrix that enter or leave a model together."""

    name: str
    columns: tuple[str, ...]
    kept: bool = False
    levels: tuple[str, ...] = ()
    """A factor's. It has a column for each but the first."""
    requires: frozenset[str] = frozenset()
    """The terms without which it may not enter: an interaction's main effects."""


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
    root: Floats
    """On its few rows, every regression among the columns of x and standardised y is the same."""
    inverse_root: Floats | None
    """None if the columns are nearly collinear."""
    dummy_sets: tuple[tuple[str, ...], ...] = ()
    """Sets of 0/1 terms that add up to the intercept. Nothing else makes x rank-deficient."""

    def without(self, names: Collection[str]) -> Self:
        """The design less these terms."""
        stay = np.array([term.name not in names for term in self.terms])[self.groups]
        root, inverse_root = factorise(self.root[:, [*stay, True]])
        return replace(
            self,
            x=self.x[:, stay],
            centre=self.centre[stay],
            scale=self.scale[stay],
            groups=np.unique(self.groups[stay], return_inverse=True)[1],
            terms=tuple(term for term in self.terms if term.name not in names),
            root=root,
            inverse_root=inverse_root,
            dummy_sets=tuple(one for one in self.dummy_sets if set(one).isdisjoint(names)),
        )


def main_effects(values: Mapping[str, Column], kept: Collection[str] = ()) -> list[Term]:
    """A term for each variable."""
    terms = []
    for name, column in values.items():
        levels = tuple(column.categories) if isinstance(column, pd.Categorical) else ()
        columns = tuple(f"{name}[{level}]" for level in levels[1:]) if len(levels) > 1 else (name,)
        terms.append(Term(name, columns, name in kept, levels))
    # As in R, a column of the data that is named like another coefficient is put in backticks.
    taken = {INTERCEPT}.union(*(term.columns for term in terms if term.levels))
    return [
        term._replace(columns=(f"`{term.name}`",))
        if term.name in taken and not term.levels
        else term
        for term in terms
    ]


def build_design(
    variables: Variables, response: str, y: Floats, terms: list[Term], columns: list[np.ndarray]
) -> Design:
    """Set aside constants and copies, which cannot change the answer. Refuse other dependences."""
    check_rows(variables, 1)
    set_aside = dict(variables.set_aside)
    matrix, centre, scale = standardise_all([*columns, y])
    groups = np.repeat(np.arange(len(terms)), [len(term.columns) for term in terms])
    if not scale.all():
        reason = "constant on the rows used" if variables.missing else "constant"
        set_aside |= {terms[term].name: reason for term in groups[scale[:-1] == 0]}
    design = Design(
        *(response, y, matrix[:-1].T, centre[:-1], scale[:-1], groups, tuple(terms)),
        *(variables.rows, variables.dropped, variables.missing, set_aside, tuple(variables.notes)),
        *factorise(matrix.T),
    )
    if design.inverse_root is None:
        order = [t for t in range(len(terms)) if terms[t].name not in set_aside]
        order.sort(key=lambda term: not terms[term].kept)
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


def standardise(values: Floats) -> tuple[Floats, float, float]:
    """The values with mean 0 and mean square 1, then their mean and their scale."""
    (unit,), (centre,), (scale,) = standardise_all([values])
    return unit, float(centre), float(scale)


def standardise_all(columns: Sequence[np.ndarray]) -> tuple[Floats, Floats, Floats]:
    """Like `standardise`, with a row for each column. A constant has scale 0."""
    matrix = np.array(columns, float)
    # Subtracting a value of the column first loses no digits of a year or a time stamp.
    first, unit = matrix[:, 0].copy(), np.ones(len(matrix))
    matrix -= first[:, None]
    mean = matrix.mean(axis=1)
    matrix -= mean[:, None]
    with np.errstate(over="ignore", under="ignore"):
        squares = np.vecdot(matrix, matrix)
    for j in np.flatnonzero((squares > 1e200) | (squares < 1e-200)):
        unit[j] = np.abs(matrix[j]).max() or 1
        matrix[j] /= unit[j]
        squares[j] = matrix[j] @ matrix[j]
    spread = np.sqrt(squares / matrix.shape[1])
    # 0.1 + 0.2 and 0.3 are one value; scaling would turn their difference into a predictor.
    varies = unit * spread > 2 * np.spacing(np.abs(first))
    matrix *= np.divide(1, spread, out=np.zeros(len(spread)), where=varies)[:, None]
    return matrix, first + mean, unit * spread * varies


def _dummy_sets(design: Design) -> tuple[tuple[str, ...], ...]:
    columns, sets = np.arange(len(design.groups)), []
    while dependence := first_dependence(design.root[:, columns]):
        involved, exact = columns[dependence[0]], dependence[1]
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
