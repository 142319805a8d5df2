"""Terms from a formula such as `y ~ a*b + log(c) + offset(log(t))`. formulaic evaluates it.

Each column's name is first replaced by a placeholder, so that a column may be called anything.
"""

import math
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from selrate.advice.design.matrix import Term
from selrate.advice.design.options import find_name
from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

# Text, numbers, functions, keywords and constants come first, so that they pass for no column.
_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|\.?\d[\w.]*|[\w.]+\s*(?:\(|=(?!=))|(?:np|contr)\.\w+|(?i:true|false)\b"""
    r"|`(?P<quoted>[^`]+)`|(?P<name>[^\W\d][\w.]*)|(?P<rest>\.)"
)
_PLACEHOLDER = re.compile(r"column_(\d+)_")


class Formula:
    """A formula, read in three steps: its `response`, then `bind`, then `terms`."""

    def __init__(self, text: str) -> None:
        self.text = text
        if not isinstance(text, str) or text.count("~") != 1 or not _names(text.split("~")[0]):
            raise InputError(f"`formula=` must be like 'y ~ a*b + log(c)', not {text!r}.")
        self.response = _names(text)[0]
        """The first column that it names, by which a file's header is found."""
        self.has_dot = any(token["rest"] for token in _TOKEN.finditer(text))

    def bind(self, columns: Collection[str]) -> tuple[list[str], list[str]]:
        """The columns that its left side names, and those that its right side does."""
        self.columns = list(columns)
        left, right = (
            [find_name(name, columns, "formula") for name in _names(side)]
            for side in self.text.split("~")
        )
        return left, right

    def left_side(self, values: Mapping[str, Column]) -> tuple[str, Column]:
        """The response's name and values. `cbind(successes, failures)` gives two columns."""
        code = self._coded(self.text.split("~")[0], ()).strip()
        if _PLACEHOLDER.fullmatch(code):
            return self._named(code), values[self._named(code)]
        with self._errors():
            matrix = self._matrix(f"0 + I({code})", values)
        return self._named(code), np.squeeze(np.array(matrix, float))

    def terms(self, values: Mapping[str, Column], rest: Collection[str]) -> list[Term]:
        """The right side's terms, with `rest` for its dot. It fixes their levels and knots."""
        from formulaic import SimpleFormula
        from formulaic.formula import Formula as Parsed

        with self._errors():
            parsed = Parsed(self._coded(self.text.split("~")[1], rest))
            if not isinstance(parsed, SimpleFormula) or "1" not in map(str, parsed):
                raise InputError("every model has an intercept, and one right side")
            rows = max(map(len, values.values()))
            widths = (math.prod(self._width(str(f), values) for f in t.factors) for t in parsed)
            check_design_size(rows, sum(widths) - 1)
            self.spec = self._matrix(parsed, values).model_spec
            check_design_size(rows, len(self.spec.column_names) - 1)
        factors = {term: set(term.factors) for term in parsed if not self._is_fixed(term)}
        terms = []
        for term, own in factors.items():
            name = self._named(str(term))
            columns = [self.spec.column_names[j] for j in self.spec.term_indices[term]]
            terms.append(
                Term(
                    name,
                    tuple(map(self._named, columns)),
                    levels=tuple(getattr(values.get(name), "categories", ())),
                    requires=frozenset(self._named(str(t)) for t in factors if factors[t] < own),
                )
            )
        return terms

    def evaluate(self, values: Mapping[str, Column]) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """The design's columns, and the offsets, by name."""
        with self._errors():
            matrix = np.asarray(self._matrix(self.spec, values), float)
        found: tuple[dict[str, Floats], dict[str, Floats]] = {}, {}
        for term, indices in self.spec.term_indices.items():
            for j in indices if str(term) != "1" else ():
                found[self._is_fixed(term)][self._named(self.spec.column_names[j])] = matrix[:, j]
        return found

    def needs(self, terms: Collection[str]) -> set[str]:
        """The columns of the data from which these terms and the offsets are made."""
        return {
            self.columns[int(number)]
            for term in self.spec.terms
            if self._is_fixed(term) or self._named(str(term)) in terms
            for number in _PLACEHOLDER.findall(str(term))
        }

    def _width(self, code: str, values: Mapping[str, Column]) -> int:
        """The fewest columns that a part of a term can have, known before any is made."""
        if not (found := re.match(rf"(C\(|factor\()?{_PLACEHOLDER.pattern}", code)):
            return 1
        column = values[self.columns[int(found[2])]]
        return max(len(pd.unique(column)) - 1, 1) if found[1] or column.dtype.kind != "f" else 1

    def _is_fixed(self, term: Any) -> bool:
        return str(term) == "1" or (len(term.factors) == 1 and str(term).startswith("offset("))

    def _coded(self, side: str, rest: Collection[str]) -> str:
        def placeholder(name: str) -> str:
            return f"column_{self.columns.index(find_name(name, self.columns, 'formula'))}_"

        def replaced(token: re.Match[str]) -> str:
            if token["rest"]:
                return f"({' + '.join(map(placeholder, rest)) or '1'})"
            name = token["quoted"] or token["name"]
            return placeholder(name) if name else token[0]

        return _TOKEN.sub(replaced, side).replace("^", "**")

    def _named(self, code: str) -> str:
        code = re.sub(r"\[(?:T\.)?(.*?)(?:\.0)?\]", r"[\1]", code).replace(" ** ", "^")
        return _PLACEHOLDER.sub(lambda found: self.columns[int(found[1])], code)

    def _matrix(self, spec: Any, values: Mapping[str, Column]) -> Any:
        from formulaic import model_matrix
        from formulaic.transforms import C

        frame = pd.DataFrame({f"column_{self.columns.index(n)}_": c for n, c in values.items()})
        context = {
            "TRUE": True,
            "FALSE": False,
            "factor": C,
            "sqrt": np.sqrt,
            "offset": lambda column: column,
            "cbind": lambda *columns: np.column_stack(columns),
        }
        return model_matrix(spec, frame, context=context, na_action="ignore", output="numpy")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        from formulaic.errors import DataMismatchWarning

        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                warnings.simplefilter("error", DataMismatchWarning)
                yield
        except Exception as error:  # a formula runs the user's own expressions
            reason = self._named(str(error).split("\n")[0].rstrip("."))
            raise InputError(f"`formula=` {self.text!r} cannot be used: {reason}.") from None


def _names(text: str) -> list[str]:
    return [name for token in _TOKEN.finditer(text) if (name := token["quoted"] or token["name"])]
