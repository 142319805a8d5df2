"""From a user's data and options to a design."""

from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from selrate.datasets.columns import place
from selrate.datasets.datafile import Column, Data, read_table
from selrate.datasets.options import FileFormat, Names, as_list, find_name, split_names
from selrate.datasets.roles import column_roles, named_by, required_columns
from selrate.datasets.variables import Variables, read_variables
from selrate.families import FAMILIES
from selrate.selection.design.formula import Formula
from selrate.selection.design.matrix import Design, build_design, check_rows
from selrate.selection.design.recipe import Recipe
from selrate.selection.design.response import Response, code_response
from selrate.selection.design.syntax import DOT
from selrate.selection.design.terms import Term, estimable
from selrate.support.arrays import Flags
from selrate.support.errors import InputError
from selrate.support.schema import whole_number
from selrate.support.wording import listing

_PRINTED_SHARE = 5e-3  # how far a proportion with two decimals can be from the true one


def read_design(
    data: Data,
    response: str | None = None,
    family: str = "linear",
    file_format: FileFormat | None = None,
    *,
    formula: str | None = None,
    keep: Names = (),
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
    offset: str | None = None,
    weights: str | None = None,
    trials: str | int | None = None,
    order: Names = (),
) -> Design:
    """The formula's terms, or else one for each usable column. The options are `select`'s."""
    model = Formula(formula, response)
    if trials is not None and "trials" not in FAMILIES[family].settings:
        raise InputError(f"`trials=` is for `family=` binomial, not {family}.")
    table = read_table(data, model.response, file_format, as_list(factors) + as_list(exclude))

    # Without a formula, terms are columns, so `keep` can already say how those are read.
    names = table.columns
    in_terms = model.bind(names)
    kept = () if formula else keep
    named = named_by(names, keep=kept, exclude=exclude, factors=factors, numeric=numeric)
    named["response"] = set(model.left.columns)
    named["formula"] = in_terms - {DOT}
    named["exclude"] |= set(model.right.columns) - in_terms - named["response"]
    special = _special_columns(names, offset=offset, weights=weights, trials=trials)
    named |= {option: {name} for option, name in special.items()}

    variables = read_variables(table, column_roles(names, named, every=DOT in in_terms))
    for name in sorted(required_columns(named).intersection(variables.set_aside)):
        raise InputError(f"Column {name} cannot be in a model ({variables.set_aside[name]}).")
    variables, coded = _response(model, variables, family, special, trials, order)

    others = {*named["response"], *special.values()}
    model.choose_terms([name for name in variables.values if name not in others], named["offset"])
    made = model.evaluate(variables.values)
    terms = made.terms
    if formula:  # the data's own columns are finite, and no factor repeats a column
        _refuse_infinite(made.columns | made.offsets, variables)
        terms = [estimable(t, terms, made.columns) if _may_repeat_columns(t) else t for t in terms]
    if made.offsets and coded.family.linear_predictors > 1:
        raise InputError(f"The {family} family has several linear predictors, and takes no offset.")
    made = made._replace(terms=_keeping(terms, keep))
    return build_design(variables, coded, made, Recipe(variables.values, model, file_format))


def _special_columns(names: Collection[str], **options: str | int | None) -> dict[str, str]:
    """The column that each option names. `trials` may be one number instead."""
    trials = options["trials"]
    if isinstance(trials, Real) or (str(trials).isdecimal() and trials not in names):
        del options["trials"]
    return {key: find_name(str(n), names, key) for key, n in options.items() if n is not None}


def _response(
    model: Formula,
    variables: Variables,
    family: str,
    special: Mapping[str, str],
    trials: str | int | None,
    order: Names,
) -> tuple[Variables, Response]:
    """The response, and the variables less the rows that hold no observation."""
    if "weights" in special:
        variables = _positive_weights(variables, special["weights"])
    check_rows(variables, 1)
    name = model.left.text
    column = model.left_side(variables.values)
    extra: dict[str, Any] = {option: variables.values[name] for option, name in special.items()}
    if trials is not None and "trials" not in extra:
        extra["trials"] = whole_number(
            "trials", int(trials) if isinstance(trials, str) else trials, 1
        )
    if "trials" in FAMILIES[family].settings and "trials" not in extra:
        column = _successes(column, extra, family)
    if column.ndim > 1:
        raise InputError(f"A response like {name} is for `family=` binomial, with no `trials=`.")
    _refuse_infinite({name: column}, variables)
    if "trials" in extra and column.dtype.kind == "f":
        used = (extra["trials"] != 0) | (column != 0)
        if not used.all():
            others = _only(variables, used, "no trials")
            return _response(model, others, family, special, trials, order)
    y, law, categories = code_response(name, column, family, variables, extra.get("trials"), order)
    weights = extra.get("weights", np.ones(len(y)))
    return variables, Response(name, y, law, weights, "weights" in extra, categories)


def _positive_weights(variables: Variables, name: str) -> Variables:
    weights = variables.values[name]
    if (negative := weights < 0).any():
        raise InputError(
            f"`weights=`: {name} is negative ({weights[negative][0]:g}) at "
            f"{place(variables.rows, negative.argmax())}."
        )
    return _only(variables, weights > 0, "weight 0")


def _only(variables: Variables, used: Flags, others: str) -> Variables:
    """Leave out rows that hold no observation."""
    if used.all():
        return variables
    where = f"{variables.rows.name} {listing(variables.rows[~used])}"
    variables.notes.append(f"Rows of {others} are left out: {where}.")
    return variables.on_rows(used)


def _successes(column: Column, extra: dict[str, Column], family: str) -> Column:
    """R's other ways to give totals: `cbind(successes, failures)`, and proportions with weights."""
    if column.ndim == 2:
        extra["trials"] = column.sum(axis=1)
        return column[:, 0]
    if "weights" not in extra or column.dtype.kind != "f":
        raise InputError(
            f"The {family} family needs each row's number of trials: give `trials=`, or a formula "
            "such as 'cbind(successes, failures) ~ .'. For one trial a row, `family=` logistic."
        )
    extra["trials"] = extra.pop("weights")
    counts = column * extra["trials"]
    # A proportion that was rounded for printing still shows which count it was.
    near = np.abs(counts - counts.round()) <= np.minimum(_PRINTED_SHARE * extra["trials"], 0.25)
    return np.where(near, counts.round(), counts)


def _refuse_infinite(columns: Mapping[str, Column], variables: Variables) -> None:
    for name, column in columns.items():
        if column.dtype.kind == "f" and (bad := ~np.isfinite(column)).any():
            where = place(variables.rows, bad.argmax())
            raise InputError(f"`formula=`: {name} is not a finite number at {where}.")


def _may_repeat_columns(term: Term) -> bool:
    """One column cannot, and neither can a factor's indicators."""
    return bool(term.requires) or (len(term.columns) > 1 and not term.levels)


def _keeping(terms: list[Term], keep: Names) -> list[Term]:
    """To keep an interaction is to keep its main effects."""
    if not as_list(keep):
        return terms
    requires = {term.name: term.requires for term in terms}
    spelled = {_unordered(name): name for name in requires}
    given = split_names(keep, requires)
    given = [n if n in requires else spelled.get(_unordered(n), n) for n in given]
    kept = {find_name(name, requires, "keep", "term") for name in given}
    kept = kept.union(*(requires[name] for name in kept))
    return [term._replace(kept=term.name in kept) for term in terms]


def _unordered(term: str) -> frozenset[str]:
    """b:a is a:b."""
    return frozenset(term.replace(" ", "").replace("**", "^").split(":"))
