"""A formula such as `y ~ a*b + log(c) + offset(log(t))`, from its text to a design's columns."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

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
    coded,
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
    def offset(self) -> Any:
        return sum(self.offsets.values()) if self.offsets else None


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
        self._every_level: dict[str, set[Expression]] = {}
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
            # The dot stands for the columns that are named, and for DOT in place of all others.
            # So of `. - a`, DOT alone is left: a is not read, and every other column is.
            return _columns_in(expand(self.right, [*self.right.columns, DOT]))

    def left_side(self, values: Mapping[str, Column]) -> Column:
        """The response. `cbind(successes, failures)` gives two columns."""
        with self._errors():
            column = self._value(self.left, values)
        return column.astype(float) if column.dtype == bool else column

    def choose_terms(self, rest: Collection[str], offset: Iterable[str]) -> None:
        """`rest` stands for the dot, and the column in `offset` joins the formula's offsets."""
        self._products: dict[str, Product] = {}
        self._offsets = list(map(syntax.column, offset))
        with self._errors():
            for product in sorted(expand(self.right, rest), key=len):  # main effects come first
                name = name_of(product)
                if name in self._products:
                    raise ValueError(f"{name} is both a column and another term; rename the column")
                if "offset" not in [part.head for part in product]:
                    self._products[name] = product
                elif len(product) == 1:
                    self._offsets += product
                else:
                    raise ValueError(f"an offset cannot be in an interaction: {name}")

    def evaluate(self, values: Mapping[str, Column]) -> Evaluated:
        """The first data that it is given fix the levels, knots and coding for any later."""
        rows = len(values[self.left.columns[0]])
        if self.text is None and not self._offsets and _are_plain(values):
            # The usual case, where making terms one by one would add a tenth to the reading.
            check_design_size(rows, len(self._products))
            columns = {name: values[name] for name in self._products}
            return Evaluated([Term(name, (name,)) for name in columns], columns, {})
        terms = []
        made: list[Floats] = []
        with self._errors():
            for name, product in self._products.items():
                term, block = self._term(name, product, values)
                terms.append(term)
                made += block.values()
                check_design_size(rows, len(made))
            offsets = {part.text: self._value(part, values) for part in self._offsets}
        # As in R, a column that is named like another coefficient is put in backticks.
        uses = Counter([INTERCEPT, *_column_names(terms)])
        for position, term in enumerate(terms):
            if uses[term.columns[0]] > 1 and term.columns == (term.name,):
                terms[position] = term._replace(columns=(f"`{term.name}`",))
        return Evaluated(terms, dict(zip(_column_names(terms), made, strict=True)), offsets)

    def needs(self, terms: Collection[str]) -> set[str]:
        """The columns that new data must have, for these terms and the offsets."""
        for name in (*terms, *(part.text for part in self._offsets)):
            # `a - np.mean(a)` would take the new data's mean, and so predict wrongly.
            if any(f"np.{summary}(" in name for summary in OF_A_COLUMN):
                raise InputError(
                    f"{name} depends on other rows, so it cannot be computed for new data. Make "
                    "it a column of the data, or use center() or scale()."
                )
        return _columns_in([*(self._products[name] for name in terms), self._offsets])

    def _term(
        self, name: str, product: Product, values: Mapping[str, Column]
    ) -> tuple[Term, dict[str, Floats]]:
        """The term, and its columns by name."""
        if len(product) == 1:
            value = self._value(product[0], values)
            block = coded(name, value)
            levels = tuple(getattr(values.get(name), "categories", ()))
            return Term(name, tuple(block), False, levels), block
        parts = [self._value(part, values) for part in product]
        every_level = parts_with_every_level(product, list(self._products.values()), parts)
        block = columns_of(product, self._every_level.setdefault(name, every_level), parts)
        within = (key for key, other in self._products.items() if set(other) < set(product))
        return Term(name, tuple(block), requires=frozenset(within)), block

    def _value(self, part: Expression, values: Mapping[str, Column]) -> Column:
        if part.head == COLUMN:
            return values[part.text]
        found = evaluate(part, values, self._states)
        if not part.columns or np.shape(found)[:1] != values[part.columns[0]].shape:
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


def _are_plain(values: Mapping[str, Column]) -> bool:
    """Whether each is one column of the design, under its own name."""
    return INTERCEPT not in values and pd.Categorical not in map(type, values.values())


def _column_names(terms: list[Term]) -> list[str]:
    return [name for term in terms for name in term.columns]


def _columns_in(products: Iterable[Iterable[Expression]]) -> set[str]:
    return {name for product in products for part in product for name in part.columns}
