"""The terms that a formula's operators stand for, and the columns that R gives each."""

import itertools
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.datasets.variables import indicators
from selrate.selection.design.collinearity import standardise, triangular_factor
from selrate.selection.design.syntax import CONSTANT, DOT, Expression, column
from selrate.support.rank import independent

INTERCEPT = "(Intercept)"

Product: TypeAlias = tuple[Expression, ...]  # a term's parts: a:log(b) has a and log(b)
_OPERATORS = ("(", "+", "-", ":", "*", "/", "^")


class Term(NamedTuple):
    """Columns of the design matrix that enter or leave a model together."""

    name: str
    columns: tuple[str, ...]
    kept: bool = False
    levels: tuple[str, ...] = ()
    """A factor's. It has a column for each but the first."""
    requires: frozenset[str] = frozenset()
    """The terms without which it may not enter: an interaction's main effects."""


def expand(expression: Expression, rest: Collection[str]) -> list[Product]:
    """The terms that it stands for, without the intercept. `rest` stands for the dot.

    This is Wilkinson and Rogers' notation, as R's help page for `formula` defines it.
    """
    head = expression.head
    sides = expression.arguments
    if head == DOT:
        return [(column(name),) for name in rest]
    if head == CONSTANT:
        raise ValueError(
            f"{expression.text} is no term, and every model has an intercept. "
            "For arithmetic, write I(…)"
        )
    if head == "|":
        raise ValueError(
            f"({expression.text}) is for mixed models, and selrate has no such models. "
            "For a logical or, write I(a | b)"
        )
    if head not in _OPERATORS:
        return [(expression,)]
    if head == "^":
        return _power(expression, expand(sides[0], rest))

    # Adding 1 asks for the intercept, which is there anyway. A sign or a bracket has no left side.
    expanded = [[] if head == "+" and side.value == 1 else expand(side, rest) for side in sides]
    *_, left, right = [[], *expanded]
    match head:
        case "-":
            if any(part.head == "offset" for term in right for part in term):
                raise ValueError("an offset cannot be taken out; write + offset(-a)")
            removed = set(map(frozenset, right))
            return [term for term in left if frozenset(term) not in removed]
        case ":":
            return _interactions(left, right)
        case "*":
            right += _interactions(left, right)
        case "/":
            right = _interactions([sum(left, ())], right)
    return _distinct(left + right)


def _power(expression: Expression, base: list[Product]) -> list[Product]:
    """(a + b + c)^2 has the interactions of up to two of the terms."""
    order = expression.arguments[1].value
    if not isinstance(order, float) or order % 1 or order < 1:
        raise ValueError(f"write I({expression.text}), or a whole number as the power")
    terms = base
    for _ in range(min(int(order), len(base)) - 1):
        terms = _interactions(base, terms)
    return terms


def _interactions(left: list[Product], right: list[Product]) -> list[Product]:
    pairs = itertools.product(left, right)
    return _distinct(tuple(dict.fromkeys(first + second)) for first, second in pairs)  # a:a is a


def _distinct(products: Iterable[Product]) -> list[Product]:
    """b:a is a:b, and the first spelling stays."""
    found: dict[frozenset[Expression], Product] = {}
    for product in products:
        found.setdefault(frozenset(product), product)
    check_design_size(1, len(found))
    return list(found.values())


def name_of(product: Product) -> str:
    return ":".join([part.text for part in product])


def parts_with_every_level(
    product: Product, products: Sequence[Product], values: Sequence[Column]
) -> set[Expression]:
    """The factors of an interaction that keep their first level, as g does in a:g without a.

    R leaves the first level out if the term's other parts are also a term, which stands in for it.
    R does so too if they are only within an earlier interaction, as in a:g + a:h. A selection may
    drop that one, which would leave the later with a column too few, so that is refused.
    """
    found = set()
    for part, value in zip(product, values, strict=True):
        others = set(product) - {part}
        is_factor = value.dtype.kind not in "fiu"  # to R, a logical is a factor too
        if not is_factor or others in map(set, products):
            continue
        if any(others <= set(earlier) for earlier in products[: products.index(product)]):
            shared = name_of(tuple(other for other in product if other in others))
            raise ValueError(f"two interactions share {shared}, so add it as a term")
        found.add(part)
    return found


def columns_of(
    product: Product, every_level: Collection[Expression], values: Sequence[Column]
) -> dict[str, np.ndarray]:
    """Each product of one column from each part. As in R, the first part varies fastest."""
    columns, *others = [
        coded(part.text, value, part in every_level)
        for part, value in zip(product, values, strict=True)
    ]
    for block in others:
        check_design_size(len(values[0]), len(columns) * len(block))
        columns = {f"{a}:{b}": columns[a] * block[b] for b in block for a in columns}
    return columns


def coded(name: str, value: Column, every_level: bool = False) -> dict[str, np.ndarray]:
    """One part's columns: a factor's indicators, a basis, or the numbers themselves."""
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
    centred, _, _ = standardise([columns[name] for name in (*before, *term.columns)])
    new = independent(triangular_factor(centred.T))[len(before) :]
    return term._replace(columns=tuple(itertools.compress(term.columns, new)))
