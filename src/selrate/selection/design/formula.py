"""A formula such as `y ~ a*b + log(c) + offset(log(t))`, from its text to a design's columns."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.datasets.options import find_name
from selrate.selection.design import syntax
from selrate.selection.design.bases import State
from selrate.selection.design.functions import CONSTANTS, OF_A_COLUMN, evaluate
from selrate.selection.design.syntax import COLUMN, CONSTANT, DOT, Expression
from selrate.selection.design.terms import (
    INTERCEPT,
    Product,
    Term,
    columns_of,
    expand,
    name_of,
    parts_with_every_level,
)
from selrate.support.arrays import Floats
from selrate.support.errors import InputError


class Evaluated(NamedTuple):
    terms: list[Term]
    columns: dict[str, Floats]
    offsets: dict[str, Floats]

    @property
    def offset(self) -> Floats | None:
        return np.sum(list(self.offsets.values()), axis=0) if self.offsets else None


class Formula:
    """A model's terms, read in three steps: its `response`, then `bind`, then `choose_terms`.

    A `response` in place of the `text` means `response ~ .`
    """

    def __init__(self, text: str | None, response: str | None) -> None:
        if (response is None) == (text is None):
            raise InputError("Give either `response=` or `formula=`.")
        self.text = text
        self.response = str(response)
        """The first column that it names, by which a file's header is found."""
        self._states: dict[Expression, State] = {}
        self._every_level: dict[Product, set[Expression]] = {}
        if text is not None:
            with self._errors():
                tree = syntax.parse(str(text), syntax.column)
            if tree.head != "~" or not tree.arguments[0].columns:
                raise InputError(f"`formula=` must be like 'y ~ a*b + log(c)', not {text!r}.")
            self.response = tree.columns[0]

    def bind(self, columns: Collection[str]) -> set[str]:
        """Find its `left` and `right` sides' columns. Returns those of the terms, and any dot."""

        def look_up(name: str) -> Expression:
            if name in CONSTANTS and name not in columns:
                return Expression(CONSTANT, name, value=CONSTANTS[name])
            return syntax.column(find_name(name, columns, "formula"))

        with self._errors():
            if self.text is None:
                self.left = syntax.column(find_name(self.response, columns, "response"))
                self.right = Expression(DOT, DOT)
            else:
                self.left, self.right = syntax.parse(self.text, look_up).arguments
            # Of `. - a`, only the dot is left, which then stands for the columns not named.
            return _columns_in(expand(self.right, [*self.right.columns, DOT]))

    def left_side(self, values: Mapping[str, Column]) -> Column:
        """The response. `cbind(successes, failures)` gives two columns."""
        with self._errors():
            column = self._values([(self.left,)], values)[self.left]
        return column.astype(float) if column.dtype == bool else column

    def choose_terms(self, rest: Collection[str], offset: Iterable[str]) -> None:
        """`rest` stands for the dot, and the column in `offset` joins the formula's offsets."""
        self._products: list[Product] = []
        self._offsets: list[Product] = [(syntax.column(name),) for name in offset]
        with self._errors():
            for product in expand(self.right, rest):
                if "offset" not in [part.head for part in product]:
                    self._products.append(product)
                elif len(product) == 1:
                    self._offsets.append(product)
                else:
                    raise ValueError(f"an offset cannot be in an interaction: {name_of(product)}")

    def evaluate(self, values: Mapping[str, Column]) -> Evaluated:
        """The first data that it is given fix the levels, knots and coding for any later."""
        rows = max(map(len, values.values()))
        check_design_size(rows, len(self._products))
        blocks: dict[Product, dict[str, Floats]] = {}
        with self._errors():
            parts = self._values([*self._products, *self._offsets], values)
            width = 0
            for product in self._products:
                if len(product) > 1 and product not in self._every_level:
                    found = parts_with_every_level(product, self._products, parts)
                    self._every_level[product] = found
                blocks[product] = columns_of(product, self._every_level.get(product, ()), parts)
                width += len(blocks[product])
                check_design_size(rows, width)
            terms = _terms(blocks, values)
        names = [name for term in terms for name in term.columns]
        made = [column for block in blocks.values() for column in block.values()]
        columns = dict(zip(names, made, strict=True))
        return Evaluated(terms, columns, {part.text: parts[part] for (part,) in self._offsets})

    def needs(self, terms: Collection[str]) -> set[str]:
        """The columns that new data must have, for these terms and the offsets."""
        products = [product for product in self._products if name_of(product) in terms]
        for name in map(name_of, products + self._offsets):
            # `a - np.mean(a)` would take the new data's mean, and so predict wrongly.
            if any(f"np.{summary}(" in name for summary in OF_A_COLUMN):
                raise InputError(
                    f"{name} depends on other rows, so it cannot be computed for new data. Make "
                    "it a column of the data, or use center() or scale()."
                )
        return _columns_in(products + self._offsets)

    def _values(
        self, products: list[Product], values: Mapping[str, Column]
    ) -> dict[Expression, Column]:
        """Those of the products' parts."""
        found = {}
        for part in dict.fromkeys(part for product in products for part in product):
            if part.head == COLUMN:
                found[part] = values[part.text]
                continue
            found[part] = evaluate(part, values, self._states)
            if not part.columns or np.shape(found[part])[:1] != values[part.columns[0]].shape:
                raise ValueError(f"{part.text} does not have one value for each row")
        return found

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"):
                yield
        except InputError:
            raise
        except RecursionError:
            raise InputError("`formula=` is too long. A dot stands for all columns.") from None
        except ValueError as error:
            reason = str(error).rstrip(".")
            raise InputError(f"`formula=` {self.text!r} cannot be used: {reason}.") from None


def _columns_in(products: list[Product]) -> set[str]:
    return {name for product in products for part in product for name in part.columns}


def _terms(blocks: dict[Product, dict[str, Floats]], values: Mapping[str, Column]) -> list[Term]:
    """A term for each product, whose columns are the keys of its block."""
    uses = Counter([INTERCEPT, *itertools.chain(*blocks.values())])
    terms: dict[str, Term] = {}
    for product, block in blocks.items():
        name = name_of(product)
        if name in terms:
            raise ValueError(f"{name} is both a column and another term; rename the column")
        term = Term(name, tuple(block))
        if len(product) > 1:
            within = (name_of(other) for other in blocks if set(other) < set(product))
            term = term._replace(requires=frozenset(within))
        elif isinstance(factor := values.get(name), pd.Categorical):
            term = term._replace(levels=tuple(factor.categories))
        elif name in values and uses[name] > 1:
            # As in R, a column that is named like another coefficient is put in backticks.
            term = term._replace(columns=(f"`{name}`",))
        terms[name] = term
    return list(terms.values())
