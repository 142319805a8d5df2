"""From a user's data and options to a design."""

import itertools
from collections.abc import Collection, Mapping
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd

from selrate.datasets.columns import place
from selrate.datasets.datafile import Column, Data, read_table
from selrate.datasets.options import FileFormat, Names, as_list, find_name, find_names, split_names
from selrate.datasets.variables import Variables, read_variables
from selrate.families import FAMILIES
from selrate.selection.design.collinearity import independent_columns
from selrate.selection.design.formula import Formula
from selrate.selection.design.matrix import Design, build_design, check_rows, main_effects
from selrate.selection.design.recipe import Recipe
from selrate.selection.design.response import code_response
from selrate.selection.design.terms import Term
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.schema import whole_number
from selrate.support.wording import listing

_SPECIAL = ("offset", "weights", "trials")  # the options whose column is no term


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
    if (response is None) == (formula is None):
        raise InputError("Give either `response=` or `formula=`.")
    counts_trials = "trials" in FAMILIES[family].settings
    if trials is not None and not counts_trials:
        raise InputError(f"`trials=` is for `family=` binomial, not {family}.")
    parsed = None if formula is None else Formula(formula)
    response = parsed.response if parsed else str(response)
    table = read_table(data, response, file_format, as_list(factors) + as_list(exclude))

    names = table.columns
    left, right, removed = (
        parsed.bind(names) if parsed else ([find_name(response, names, "response")], [], [])
    )
    given = {"offset": offset, "weights": weights, "trials": trials}
    if isinstance(trials, Real) or (str(trials).isdecimal() and trials not in names):
        del given["trials"]
    special = {key: find_name(str(n), names, key) for key, n in given.items() if n is not None}
    named = {
        "response": set(left),
        "formula": set(right),
        "keep": set() if parsed else find_names(keep, names, "keep"),
        "exclude": find_names(exclude, names, "exclude") | set(removed).difference(left),
        "factors": find_names(factors, names, "factors"),
        "numeric": find_names(numeric, names, "numeric"),
    } | {key: {special[key]} if key in special else set() for key in _SPECIAL}
    roles = _roles(names, named, every=not parsed or parsed.has_dot)
    variables = read_variables(table, roles)
    for name, reason in variables.set_aside.items():
        if name in {*left, *right, *named["keep"], *special.values()}:
            raise InputError(f"Column {name} cannot be in a model ({reason}).")
    if "weights" in special:
        variables = _positive_weights(variables, special["weights"])
    check_rows(variables, 1)

    values = variables.values
    extra = {key: values[name] for key, name in special.items()}
    if trials is not None and "trials" not in extra:
        count = int(trials) if isinstance(trials, str) else whole_number("trials", trials, 1)
        extra["trials"] = np.full(len(variables.rows), count)
    response, column = parsed.left_side(values) if parsed else (left[0], values[left[0]])
    if counts_trials and "trials" not in extra:
        column = _successes(column, extra)
    if column.ndim > 1:
        raise InputError(
            f"A response like {response} is for `family=` binomial, with no `trials=`."
        )
    if parsed:
        _refuse_infinite({response: column}, variables)
    if "trials" in extra and column.dtype.kind == "f":
        used = (extra["trials"] != 0) | (column != 0)
        variables, column = _only(variables, used, "no trials"), column[used]
        values, extra = variables.values, {key: given[used] for key, given in extra.items()}
        check_rows(variables, 1)
    coded = code_response(
        response, column, family, variables, trials=extra.get("trials"), order=order
    )

    others = {*left, *special.values()}
    predictors = {name: column for name, column in values.items() if name not in others}
    terms = parsed.terms(values, predictors) if parsed else main_effects(predictors, named["keep"])
    recipe = Recipe(values, tuple(terms), special.get("offset"), parsed, file_format)
    columns, offsets = recipe.columns(values)
    if parsed:
        _refuse_infinite(columns | offsets, variables)
        terms = _keeping([_estimable(term, terms, columns) for term in terms], keep)
    if offsets and coded.family.linear_predictors > 1:
        raise InputError(f"The {family} family has several linear predictors, and takes no offset.")
    return build_design(
        variables,
        coded,
        terms,
        columns,
        offset=np.sum(list(offsets.values()), axis=0) if offsets else None,
        weights=extra.get("weights"),
        recipe=recipe,
    )


def _roles(
    names: Collection[str], named: dict[str, set[str]], every: bool
) -> dict[str, str | None]:
    """How each column is to be read. With `every`, also those that no option names."""
    clashes = [
        *itertools.product(["response"], ["keep", "exclude"]),
        # In k/n ~ x, n may also give the weights.
        *itertools.product(["response"], _SPECIAL if len(named["response"]) == 1 else ()),
        *itertools.product(["keep"], ["exclude", *_SPECIAL]),
        *itertools.product(["factors"], ["numeric", *_SPECIAL]),
        ("formula", "exclude"),
    ]
    for first, second in clashes:
        if both := named[first] & named[second]:
            raise InputError(f"`{first}=` and `{second}=` both name {listing(sorted(both))}.")
    roles: dict[str, str | None] = dict.fromkeys(sorted(named["response"]), "response")
    required, numbers = (
        named["keep"] | named["formula"],
        set().union(*(named[key] for key in _SPECIAL)),
    )
    for name in names:
        if name in numbers:
            roles[name] = "numeric"
        elif name in roles or name in required or (every and name not in named["exclude"]):
            if name in named["factors"]:
                roles[name] = "factor"
            elif name in named["numeric"]:
                roles[name] = "numeric"
            elif name not in roles:
                roles[name] = "predictor" if name in required else None
    return roles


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
    values = {
        key: c[used].remove_unused_categories() if isinstance(c, pd.Categorical) else c[used]
        for key, c in variables.values.items()
    }
    return replace(variables, values=values, rows=variables.rows[used])


def _successes(column: Column, extra: dict[str, Column]) -> Column:
    """R's other ways to give totals: `cbind(successes, failures)`, and proportions with weights."""
    if column.ndim == 2:
        extra["trials"] = column.sum(axis=1)
        return column[:, 0]
    if "weights" not in extra or isinstance(column, pd.Categorical):
        return column
    extra["trials"] = extra.pop("weights")
    counts = column * extra["trials"]
    # A proportion that was rounded for printing still shows which count it was.
    near = np.abs(counts - counts.round()) <= np.minimum(5e-3 * extra["trials"], 0.25)
    return np.where(near, counts.round(), counts)


def _refuse_infinite(columns: Mapping[str, Column], variables: Variables) -> None:
    for name, column in columns.items():
        if column.dtype.kind == "f" and (bad := ~np.isfinite(column)).any():
            where = place(variables.rows, bad.argmax())
            raise InputError(f"`formula=`: {name} is not a finite number at {where}.")


def _estimable(term: Term, terms: list[Term], columns: Mapping[str, Floats]) -> Term:
    """The term less the columns that it or its main effects repeat, as for an empty cell."""
    if not term.columns or (len(term.columns) == 1 and not term.requires):
        return term
    before = [name for other in terms if other.name in term.requires for name in other.columns]
    new = independent_columns([columns[name] for name in (*before, *term.columns)])[len(before) :]
    return term._replace(columns=tuple(itertools.compress(term.columns, new)))


def _keeping(terms: list[Term], keep: Names) -> list[Term]:
    """To keep an interaction is to keep its main effects."""
    requires = {term.name: term.requires for term in terms}
    spelled = {_unordered(name): name for name in requires}
    given = split_names([str(name).replace("**", "^") for name in as_list(keep)], requires)
    given = [n if n in requires else spelled.get(_unordered(n), n) for n in given]
    kept = {find_name(name, requires, "keep", "term") for name in given}
    kept = kept.union(*(requires[name] for name in kept))
    return [term._replace(kept=term.name in kept) for term in terms]


def _unordered(term: str) -> frozenset[str]:
    """b:a is a:b."""
    return frozenset(term.replace(" ", "").split(":"))
