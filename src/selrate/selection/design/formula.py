"""A formula such as `y ~ a*b + log(c) + offset(log(t))`, from its text to a design's columns."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.datasets.options import find_name
from selrate.selection.design import syntax
from selrate.selection.design.bases import State
from selrate.selection.design.functions import CONSTANTS, evaluate
from selrate.selection.design.syntax import COLUMN, CONSTANT, Expression
from selrate.selection.design.terms import (
    INTERCEPT,
    Product,
    Term,
    column_names,
    columns_of,
    expand,
    name_of,
    parts_with_every_level,
)
from selrate.support.arrays import Floats
from selrate.support.errors import InputError


class Formula:
    """A formula, read in three steps: its `response`, then `bind`, then `terms`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.states: dict[Expression, State] = {}
        with self._errors():
            tree = syntax.parse(str(text), syntax.column)
        if tree.head != "~" or not tree.arguments[0].columns:
            raise InputError(f"`formula=` must be like 'y ~ a*b + log(c)', not {text!r}.")
        self.response = tree.columns[0]
        """The first column that it names, by which a file's header is found."""

    def bind(self, columns: Collection[str]) -> tuple[list[str], list[str], list[str]]:
        """The columns that its left side uses, its right side uses, and `- a` takes out."""

        def look_up(name: str) -> Expression:
            if name in CONSTANTS and name not in columns:
                return Expression(CONSTANT, name, value=CONSTANTS[name])
            return syntax.column(find_name(name, columns, "formula"))

        with self._errors():
            self.left, self.right = syntax.parse(self.text, look_up).arguments
            named = self.right.columns
            # The dot stands for the columns that are named, and for others, here called ".".
            used = _columns_in(expand(self.right, [*named, "."]))
        self.has_dot = "." in used
        return (
            list(self.left.columns),
            [name for name in named if name in used],
            [name for name in named if name not in used],
        )

    def left_side(self, values: Mapping[str, Column]) -> tuple[str, Column]:
        """The response's name and values. `cbind(successes, failures)` gives two columns."""
        with self._errors():
            column = self._values([(self.left,)], values)[self.left]
        return self.left.text, column.astype(float) if column.dtype == bool else column

    def terms(self, values: Mapping[str, Column], rest: Collection[str]) -> list[Term]:
        """The right side's terms, with `rest` for its dot. It fixes their levels and knots."""
        rows = max(map(len, values.values()))
        with self._errors():
            products = expand(self.right, rest)
            check_design_size(rows, len(products))
            self.offsets = [p for p in products if any(part.head == "offset" for part in p)]
            if shared := [name_of(offset) for offset in self.offsets if len(offset) > 1]:
                raise ValueError(f"an offset cannot be in an interaction, as in {shared[0]}")
            self.products = [product for product in products if product not in self.offsets]
            parts = self._values(self.products, values)
            self.every_level = []
            terms = []
            for product in self.products:
                every_level: set[Expression] = set()
                requires: Iterable[str] = ()
                levels = ()
                if len(product) > 1:
                    every_level = parts_with_every_level(product, self.products, parts)
                    requires = [name_of(p) for p in self.products if set(p) < set(product)]
                elif product[0].head == COLUMN:
                    levels = getattr(parts[product[0]], "categories", ())
                self.every_level.append(every_level)
                columns = column_names(product, every_level, parts)
                terms.append(
                    Term(name_of(product), columns, False, tuple(levels), frozenset(requires))
                )
            self.named_terms = _told_apart(terms, values)
        check_design_size(rows, sum(len(term.columns) for term in terms))
        return self.named_terms

    def evaluate(self, values: Mapping[str, Column]) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The design's columns, and the offsets, by name."""
        columns: dict[str, Floats] = {}
        with self._errors():
            parts = self._values([*self.products, *self.offsets], values)
            for term, product, every_level in zip(
                self.named_terms, self.products, self.every_level, strict=True
            ):
                made = columns_of(product, every_level, parts)
                columns.update(zip(term.columns, made, strict=True))
        return columns, {offset.text: parts[offset] for (offset,) in self.offsets}

    def needs(self, terms: Collection[str]) -> set[str]:
        """The columns of the data from which these terms and the offsets are made."""
        return _columns_in([*(p for p in self.products if name_of(p) in terms), *self.offsets])

    def _values(
        self, products: list[Product], values: Mapping[str, Column]
    ) -> dict[Expression, Column]:
        """Those of the products' parts."""
        found = {}
        for part in dict.fromkeys(part for product in products for part in product):
            if part.head == COLUMN:
                found[part] = values[part.text]
                continue
            found[part] = evaluate(part, values, self.states)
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


def _told_apart(terms: list[Term], variables: Collection[str]) -> list[Term]:
    """As in R, a column of the data that is named like another coefficient is put in backticks."""
    uses = Counter([INTERCEPT, *(name for term in terms for name in term.columns)])
    for name, count in Counter(term.name for term in terms).items():
        if count > 1:
            raise ValueError(f"{name} is both a column and another term; rename the column")
    return [
        term._replace(columns=(f"`{term.name}`",))
        if uses[term.name] > 1 and term.columns == (term.name,) and term.name in variables
        else term
        for term in terms
    ]
