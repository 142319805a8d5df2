"""From typed columns to one response and one design matrix, on the rows that all models share."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from selrate.datasets.collinearity import find_copies, refuse_collinear, triangular_factor
from selrate.datasets.columns import Unusable, interpret, place, response_column
from selrate.datasets.datafile import Names, Table, find_column, find_columns
from selrate.datasets.limits import check_design_size
from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import counted, listing

FAMILIES = ("linear", "logistic", "poisson")
# Of two labels, these mark the event even where they sort first: "case" before "control".
_EVENTS = frozenset({"case", "event", "ja", "+"})


@dataclass(frozen=True)
class Term:
    """A column of the data. A factor has `levels`, and a contrast for each but the first."""

    name: str
    kept: bool = False
    levels: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of its columns in the design matrix."""
        return tuple(f"{self.name}[{level}]" for level in self.levels[1:]) or (self.name,)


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
    dropped: pd.Index
    missing: dict[str, int]
    set_aside: dict[str, str]
    notes: tuple[str, ...]


def build_design(
    table: Table,
    response: str,
    *,
    family: str = "linear",
    keep: Names = (),
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
) -> Design:
    """Every usable column but the response and `exclude` becomes a term of a full-rank design."""
    if family not in FAMILIES:
        raise InputError(f"--family must be one of {listing(FAMILIES)}, not {family!r}.")
    frame, notes = table.frame, list(table.notes)
    response = find_column(response, list(frame), "--response")
    kept, excluded, declared = _roles(frame, response, keep, exclude, factors, numeric)
    outcome = response_column(frame[response], declared.get(response), notes)
    candidates = frame.drop(columns=[response, *excluded])
    columns, set_aside = _usable(candidates, declared, notes)

    gaps = pd.DataFrame(
        {name: c.isna().array for name, c in {response: outcome, **columns}.items()}
    )
    complete = ~gaps.any(axis="columns").to_numpy()
    missing = {name: int(count) for name, count in gaps.sum().items() if count}
    _check_rows(int(complete.sum()), 1, missing)
    columns = {name: _on_rows(column, complete) for name, column in columns.items()}
    set_aside |= {name: "constant on the rows used" for name, c in columns.items() if _constant(c)}
    columns = {name: column for name, column in columns.items() if name not in set_aside}
    _check_terms(columns, kept, set_aside)

    terms = tuple(Term(name, name in kept, _levels(column)) for name, column in columns.items())
    groups = np.repeat(np.arange(len(terms)), [len(term.columns) for term in terms])
    check_design_size(int(complete.sum()), len(groups))
    y = _response_values(_on_rows(outcome, complete), family, notes)
    x, centre, scale = _standardised(columns.values(), len(y), len(groups))
    notes.extend(_lone_levels(columns.values()))
    dropped = frame.index[~complete]
    return _full_rank(
        Design(response, y, x, centre, scale, groups, terms, dropped, missing, set_aside, (*notes,))
    )


def _roles(
    frame: pd.DataFrame, response: str, keep: Names, exclude: Names, factors: Names, numeric: Names
) -> tuple[set[str], set[str], dict[str, str]]:
    """The kept columns, the excluded ones, and the kind declared for some."""
    options = {"--keep": keep, "--exclude": exclude, "--factor": factors, "--numeric": numeric}
    named = {option: find_columns(names, list(frame), option) for option, names in options.items()}
    named["--response"] = {response}
    clashes = [("--response", "--keep"), ("--response", "--exclude"), ("--keep", "--exclude")]
    for first, second in [*clashes, ("--factor", "--numeric")]:
        if both := named[first] & named[second]:
            raise InputError(f"{first} and {second} both name {listing(sorted(both))}.")
    numbers = named["--numeric"] | {n for n in named["--keep"] if frame[n].dtype.kind == "f"}
    declared = dict.fromkeys(numbers, "numeric") | dict.fromkeys(named["--factor"], "factor")
    return named["--keep"], named["--exclude"], declared


def _usable(
    frame: pd.DataFrame, declared: dict[str, str], notes: list[str]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """Columns are set aside before rows are dropped, so that their gaps cost no rows."""
    columns, set_aside = {}, {}
    for name, column in frame.items():
        reading = interpret(column, declared.get(name), notes)
        if isinstance(reading, Unusable):
            set_aside[name] = reading.reason
        elif _constant(reading):
            set_aside[name] = "constant"
        else:
            columns[name] = reading
    return columns, set_aside


def _on_rows(column: pd.Series, rows: np.ndarray) -> pd.Series:
    column = column if rows.all() else column[rows]
    return column.cat.remove_unused_categories() if column.dtype == "category" else column


def _levels(column: pd.Series) -> tuple[str, ...]:
    return tuple(column.cat.categories) if column.dtype == "category" else ()


def _constant(column: pd.Series) -> bool:
    if column.dtype == "category":
        return bool(column.nunique() < 2)
    # 0.1 + 0.2 and 0.3 are one value; scaling would turn their difference into a predictor.
    return bool(column.max() - column.min() <= 4 * np.spacing(abs(column.max())))


def _check_terms(columns: Collection[str], kept: set[str], set_aside: dict[str, str]) -> None:
    for name in sorted(kept & set(set_aside)):
        raise InputError(f"--keep names {name}, which cannot be in a model ({set_aside[name]}).")
    if not columns:
        reasons = listing(f"{name} ({reason})" for name, reason in set_aside.items())
        raise InputError("No predictor is left." + (f" Set aside: {reasons}." if reasons else ""))


def _check_rows(rows: int, columns: int, missing: dict[str, int]) -> None:
    if rows >= columns + 2:
        return
    worst = sorted(missing, key=missing.__getitem__, reverse=True)
    gaps = listing(f"{name} ({missing[name]:,})" for name in worst)
    raise InputError(
        f"Too few rows: {counted(rows, 'complete row')}, and an intercept with "
        f"{counted(columns, 'predictor column')} needs at least {columns + 2}. "
        + (f"Values are missing in {gaps}. " if gaps else "")
        + "Add rows, or leave columns out with --exclude."
    )


def _response_values(column: pd.Series, family: str, notes: list[str]) -> Floats:
    name = column.name
    if _constant(column):
        raise InputError(f"The response {name} is {column.iloc[0]} in every row used.")
    if family == "logistic" or column.dtype == "category":
        return _binary(column, family, notes)
    values = column.to_numpy()
    if family == "poisson" and (bad := (values < 0) | (values != np.round(values))).any():
        raise InputError(
            f"--family poisson needs counts, but {name} is {values[bad][0]:g} at "
            f"{place(column, int(bad.argmax()))}."
        )
    if family == "linear" and column.nunique() == 2:
        notes.append(f"{name} has two values; --family logistic may suit it better.")
    return np.array(values)


def _binary(column: pd.Series, family: str, notes: list[str]) -> Floats:
    values = list(_levels(column)) or np.unique(column).tolist()
    if len(values) != 2:
        need = "two values" if family == "logistic" else "numbers"
        raise InputError(
            f"--family {family} needs a response of {need}, but {column.name} has "
            f"{len(values):,} values: {listing(values)}. --missing drops rows with a stray one."
        )
    if family != "logistic":
        raise InputError(
            f"The response {column.name} is text with two values ({listing(values)}): "
            "give --family logistic."
        )
    other, event = sorted(values, key=lambda value: str(value).casefold() in _EVENTS)
    if values != [0, 1]:
        notes.append(
            f"The model is for the probability that {column.name} is {event}, not {other}."
        )
    return (column == event).to_numpy(float)


def _standardised(
    columns: Iterable[pd.Series], rows: int, width: int
) -> tuple[Floats, Floats, Floats]:
    x, centre, scale = np.empty((rows, width), order="F"), np.empty(width), np.empty(width)
    for j, values in enumerate(values for column in columns for values in _contrasts(column)):
        x[:, j], centre[j], scale[j] = standardise(values)
    return x, centre, scale


def standardise(values: Floats) -> tuple[Floats, float, float]:
    """The values with mean 0 and mean square 1, then their mean and their scale."""
    # Subtracting a value of the column loses no digits of a year or a time stamp, and dividing
    # by the range keeps the squares of 1e200 finite.
    shifted = values - values[0]
    span = np.abs(shifted).max()
    unit = shifted / span
    mean, spread = unit.mean(), unit.std()
    return (unit - mean) / spread, float(values[0] + span * mean), float(span * spread)


def _contrasts(column: pd.Series) -> Iterable[Floats]:
    if column.dtype != "category":
        return [column.to_numpy()]
    codes = column.cat.codes.to_numpy()
    return ((codes == code).astype(float) for code in range(1, len(column.cat.categories)))


def _lone_levels(columns: Iterable[pd.Series]) -> Iterable[str]:
    for column in columns:
        counts = column.value_counts() if column.dtype == "category" else pd.Series([], dtype=int)
        if lone := counts.index[counts == 1].tolist():
            yield f"In {column.name}, only one row has {listing(map(repr, lone))}: a misspelling?"


def _full_rank(design: Design) -> Design:
    """Set aside copies, which cannot change the answer. Refuse other dependences, which can."""
    if len(design.y) <= max(len(term.columns) for term in design.terms) + 1:
        _check_rows(len(design.y), len(design.groups), design.missing)
    root = triangular_factor(design.x)
    terms = design.terms
    kept_first = sorted(range(len(terms)), key=lambda term: not terms[term].kept)
    copies = find_copies(root, design.groups, kept_first)
    reasons = {terms[copy].name: f"a copy of {terms[twin].name}" for copy, twin in copies.items()}
    _check_terms([term.name for term in terms], {t.name for t in terms if t.kept}, reasons)
    stay = ~np.isin(design.groups, list(copies))
    design = replace(
        design,
        x=design.x[:, stay] if copies else design.x,
        centre=design.centre[stay],
        scale=design.scale[stay],
        groups=np.unique(design.groups[stay], return_inverse=True)[1],
        terms=tuple(term for term in terms if term.name not in reasons),
        set_aside=design.set_aside | reasons,
    )
    _check_rows(len(design.y), len(design.groups), design.missing)
    refuse_collinear(root[:, stay], design.groups, [term.name for term in design.terms])
    return design
