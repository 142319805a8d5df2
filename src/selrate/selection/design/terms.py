"""The terms that a formula's operators stand for, and the columns that R gives each."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.datasets.variables import indicators
from selrate.selection.design.collinearity import independent_columns
from selrate.selection.design.syntax import CONSTANT, DOT, Expression, column

INTERCEPT = "(Intercept)"

Product: TypeAlias = tuple[Expression, ...]  # a term's parts: a:log(b) has a and log(b)
# Keyed by the set of their parts, since b:a is a:b. The intercept has no parts.
_Products: TypeAlias = dict[frozenset[Expression], Product]
_NO_INTERCEPT = "every model has an intercept"


class Term(NamedTuple):
    """Columns of the design matrix that enter or leave a model together."""

    name: str
    columns: tuple[str, ...]
    kept: bool = False
    levels: tuple[str, ...] = ()
    """A factor's. It has a column for each but the first."""
    requires: frozenset[str] = frozenset()
    """The terms without which it may not enter: an interaction's main effects."""


def expand(right_side: Expression, rest: Collection[str]) -> list[Product]:
    """The terms, with main effects first and without the intercept. `rest` stands for the dot."""
    return sorted(filter(None, _expand(right_side, rest).values()), key=len)


def _expand(expression: Expression, rest: Collection[str]) -> _Products:
    """Wilkinson and Rogers' notation, as R's help page for `formula` defines it."""
    match expression.head, expression.arguments:
        case "(" | "+", [inner]:
            return _expand(inner, rest)
        case "+", [left, right]:
            return _sum(_expand(left, rest), _expand(right, rest))
        case "-", [*left, right]:
            removed = _expand(right, rest)
            if frozenset() in removed:
                raise ValueError(_NO_INTERCEPT)
            terms = _expand(left[0], rest) if left else {}
            return {parts: term for parts, term in terms.items() if parts not in removed}
        case ":", [left, right]:
            return _interactions(_expand(left, rest), _expand(right, rest))
        case "*", [left, right]:
            first = _expand(left, rest)
            second = _expand(right, rest)
            return _sum(first, second, _interactions(first, second))
        case "/", [left, right]:
            outer = _expand(left, rest)
            together = _products([sum(outer.values(), ())])
            return _sum(outer, _interactions(together, _expand(right, rest)))
        case "^", [left, right]:
            if not isinstance(right.value, float) or right.value % 1 or right.value < 1:
                raise ValueError(f"write I({expression.text}), or a whole number as the power")
            terms = base = _expand(left, rest)
            for _ in range(min(int(right.value), len(base)) - 1):
                terms = _interactions(base, terms)
            return terms
        case "|", _:
            raise ValueError(
                f"({expression.text}) is for mixed models, and selrate has no such models. "
                "For a logical or, write I(a | b)"
            )
    if expression.head == DOT:
        return _products([(column(name),) for name in rest])
    if expression.head != CONSTANT:
        return _products([(expression,)])
    if expression.value != 1:
        raise ValueError(f"{expression.text} is no term, and {_NO_INTERCEPT}")
    return _products([()])


def _products(products: Sequence[Product]) -> _Products:
    """Without repeats, of which the first spelling stays."""
    found: _Products = {}
    for product in products:
        found.setdefault(frozenset(product), product)
    check_design_size(1, len(found) - 1)
    return found


def _sum(*summands: _Products) -> _Products:
    return _products([product for terms in summands for product in terms.values()])


def _interactions(left: _Products, right: _Products) -> _Products:
    pairs = itertools.product(left.values(), right.values())
    return _products([tuple(dict.fromkeys(first + second)) for first, second in pairs])  # a:a is a


def name_of(product: Product) -> str:
    return ":".join([part.text for part in product])


def parts_with_every_level(
    product: Product, products: Sequence[Product], values: Mapping[Expression, Column]
) -> set[Expression]:
    """The factors of an interaction that keep their first level, as g does in a:g without a.

    R leaves the first level out if the term's other parts are also a term, which stands in for it.
    It does so too if they are only within an earlier term, and that a selection may drop.
    """
    found = set()
    for part in product:
        others = set(product) - {part}
        is_factor = values[part].dtype.kind not in "fiu"  # to R, a logical is a factor too
        if not is_factor or others in map(set, products):
            continue
        if any(others <= set(earlier) for earlier in products[: products.index(product)]):
            shared = name_of(tuple(other for other in product if other in others))
            raise ValueError(f"two interactions share {shared}, so add it as a term")
        found.add(part)
    return found


def columns_of(
    product: Product, every_level: Collection[Expression], values: Mapping[Expression, Column]
) -> dict[str, np.ndarray]:
    """Each product of one column from each part. As in R, the first part varies fastest."""
    columns, *others = [_coded(part.text, values[part], part in every_level) for part in product]
    for block in others:
        check_design_size(len(values[product[0]]), len(columns) * len(block))
        columns = {f"{a}:{b}": columns[a] * block[b] for b in block for a in columns}
    return columns


def _coded(name: str, value: Column, every_level: bool) -> dict[str, np.ndarray]:
    if isinstance(value, pd.Categorical):
        labelled: Iterable = indicators(value, every_level).items()
    elif every_level:
        labelled = [("FALSE", 1 - value), ("TRUE", value)]
    elif value.ndim == 2:
        labelled = enumerate(value.T, 1)
    else:
        return {name: value}
    return {f"{name}[{label}]": column for label, column in labelled}


def estimable(term: Term, terms: Iterable[Term], columns: Mapping[str, np.ndarray]) -> Term:
    """The term less the columns that it or its main effects repeat, as for an empty cell."""
    before = [name for other in terms if other.name in term.requires for name in other.columns]
    new = independent_columns([columns[name] for name in (*before, *term.columns)])[len(before) :]
    return term._replace(columns=tuple(itertools.compress(term.columns, new)))
