"""The terms that a formula's operators stand for, and the columns that R gives each."""

import functools
import itertools
import math
import operator
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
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
        found.setdefault(frozenset(product), tuple(dict.fromkeys(product)))
    check_design_size(1, len(found) - 1)
    return found


def _sum(*summands: _Products) -> _Products:
    return _products([product for terms in summands for product in terms.values()])


def _interactions(left: _Products, right: _Products) -> _Products:
    return _products([first + second for first in left.values() for second in right.values()])


def name_of(product: Product) -> str:
    return ":".join(part.text for part in product)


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


def column_names(
    product: Product, every_level: Collection[Expression], values: Mapping[Expression, Column]
) -> tuple[str, ...]:
    """Those of `columns_of`, once their number is known to be within the limits."""
    names = []
    for part in reversed(product):
        value = values[part]
        labels: Sequence[object] = ()
        if isinstance(value, pd.Categorical):
            labels = value.categories[_first_level(value, part in every_level) :].tolist()
        elif part in every_level:
            labels = ("FALSE", "TRUE")
        elif value.ndim == 2:
            labels = range(1, value.shape[1] + 1)
        names.append([f"{part.text}[{label}]" for label in labels] or [part.text])
    check_design_size(len(value), math.prod(map(len, names)))
    return tuple(":".join(reversed(parts)) for parts in itertools.product(*names))


def columns_of(
    product: Product, every_level: Collection[Expression], values: Mapping[Expression, Column]
) -> list[np.ndarray]:
    """Each product of one column from each part. As in R, the first part varies fastest."""
    blocks = []
    for part in reversed(product):
        value = values[part]
        if isinstance(value, pd.Categorical):
            codes = range(_first_level(value, part in every_level), len(value.categories))
            blocks.append([value.codes == code for code in codes])
        elif part in every_level:
            blocks.append([1 - value, value])
        else:
            blocks.append(list(np.atleast_2d(value.T)))
    return [functools.reduce(operator.mul, columns) for columns in itertools.product(*blocks)]


def _first_level(factor: pd.Categorical, every_level: bool) -> int:
    """The first that has a column. A lone level has one, which is then found to be constant."""
    return 0 if every_level or len(factor.categories) == 1 else 1
