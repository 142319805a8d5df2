"""Terms from a formula such as `y ~ a*b + log(c) + offset(log(t))`. formulaic evaluates it.

Each column's name is first replaced by a placeholder, so that a column may be called anything.
"""

import ast
import itertools
import math
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from selrate.datasets.datafile import Column
from selrate.datasets.limits import check_design_size
from selrate.datasets.options import find_name
from selrate.selection.design.matrix import INTERCEPT, Term
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

# Text, numbers, functions, keywords and constants come first, so that they pass for no column.
_TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|\.?\d[\w.]*|[\w.]+\s*(?:\(|=(?!=))|(?:np|contr)\.\w+|(?i:true|false)\b"""
    r"|`(?P<quoted>[^`]+)`|(?P<name>[^\W\d][\w.]*)|(?P<rest>\.)|\^"
)
_PLACEHOLDER = re.compile(r"column_(\d+)_")
_PART = re.compile(
    rf"""(?s){_PLACEHOLDER.pattern}|'[^']*'|"[^"]*"| \*\* """
    r"|\[(?:T\.)?(?P<level>.*?)\](?=:column_\d|:[\w.]+\(|\Z)"
)


class Formula:
    """A formula, read in three steps: its `response`, then `bind`, then `terms`."""

    def __init__(self, text: str) -> None:
        self.text = text
        if not isinstance(text, str) or text.count("~") != 1 or not _names(text.split("~")[0]):
            raise InputError(f"`formula=` must be like 'y ~ a*b + log(c)', not {text!r}.")
        self.response = _names(text)[0]
        """The first column that it names, by which a file's header is found."""
        self.has_dot = any(token["rest"] for token in _TOKEN.finditer(text))

    def bind(self, columns: Collection[str]) -> tuple[list[str], list[str], list[str]]:
        """The columns that its left side uses, its right side uses, and `- a` takes out."""
        self.columns, self.shown = list(columns), list(columns)
        left, right = (
            [find_name(n, columns, "formula") for n in _names(side) if not self._is_constant(n)]
            for side in self.text.split("~")
        )
        # The response stands for the rest of the dot's columns.
        used = self._columns(" ".join(map(str, self._parsed([*right, *left]))))
        return left, [n for n in right if n in used], [n for n in right if n not in used]

    def left_side(self, values: Mapping[str, Column]) -> tuple[str, Column]:
        """The response's name and values. `cbind(successes, failures)` gives two columns."""
        code = self._coded(self.text.split("~")[0], ()).strip()
        if _PLACEHOLDER.fullmatch(code):
            return self._named(code), values[self._named(code)]
        with self._errors():
            _check_sums(code)
            matrix = self._matrix(f"0 + I({code})", values)
        return self._named(code), np.squeeze(np.array(matrix, float))

    def terms(self, values: Mapping[str, Column], rest: Collection[str]) -> list[Term]:
        """The right side's terms, with `rest` for its dot. It fixes their levels and knots."""
        parsed = self._parsed(rest)
        with self._errors():
            rows = max(map(len, values.values()))
            widths = (math.prod(self._width(str(f), values) for f in t.factors) for t in parsed)
            check_design_size(rows, sum(widths) - 1)
            self.spec = self._matrix(parsed, values).model_spec
            check_design_size(rows, len(self.spec.column_names) - 1)
            factors = {term: set(term.factors) for term in parsed if not self._is_fixed(term)}
            self._check_margins(list(factors.values()))
        # As in R, a column of the data that is named like another coefficient is put in backticks.
        taken = Counter(map(self._named, {INTERCEPT, *map(str, factors), *self.spec.column_names}))
        self.shown = [f"`{name}`" if taken[name] > 1 else name for name in self.columns]
        terms, indices = [], self.spec.term_indices
        for term, own in factors.items():
            plain = values[self._columns(str(term))[0]] if _PLACEHOLDER.fullmatch(str(term)) else ()
            terms.append(
                Term(
                    self._named(str(term)),
                    tuple(self._named(self.spec.column_names[j]) for j in indices[term]),
                    levels=tuple(getattr(plain, "categories", ())),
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
            name
            for term in self.spec.terms
            if self._is_fixed(term) or self._named(str(term)) in terms
            for name in self._columns(str(term))
        }

    def _parsed(self, rest: Collection[str]) -> Any:
        from formulaic import SimpleFormula
        from formulaic.formula import Formula as Parsed

        with self._errors():
            parsed = Parsed(self._coded(self.text.split("~")[1], rest))
            if not isinstance(parsed, SimpleFormula) or "1" not in map(str, parsed):
                raise InputError("every model has an intercept, and one right side")
            for code in {factor.expr for term in parsed for factor in term.factors}:
                _check_sums(code)
        return parsed

    def _check_margins(self, terms: list[set[Any]]) -> None:
        """Of a:g and a:h without a, the second has its columns only while the first is there."""
        kinds = {code: kind.value for code, (kind, _) in self.spec.encoder_state.items()}
        for first, second in itertools.combinations((own for own in terms if len(own) > 1), 2):
            shared = first & second
            alike = all(kinds.get(factor.expr) == "categorical" for factor in first ^ second)
            if shared and alike and shared not in terms:
                name = ":".join(sorted(map(str, shared)))
                raise InputError(f"two interactions share {name}, so add it as a term")

    def _width(self, code: str, values: Mapping[str, Column]) -> int:
        """The fewest columns that a part of a term can have, known before any is made."""
        if not (found := re.match(rf"(C\(|factor\()?{_PLACEHOLDER.pattern}", code)):
            return 1
        column = values[self.columns[int(found[2])]]
        return max(len(pd.unique(column)) - 1, 1) if found[1] or column.dtype.kind != "f" else 1

    def _is_fixed(self, term: Any) -> bool:
        return str(term) == "1" or (len(term.factors) == 1 and str(term).startswith("offset("))

    def _is_constant(self, name: str) -> bool:
        return name == "pi" and name not in self.columns

    def _columns(self, code: str) -> list[str]:
        return [self.columns[int(number)] for number in _PLACEHOLDER.findall(code)]

    def _placeholder(self, name: str) -> str:
        return f"column_{self.columns.index(find_name(name, self.columns, 'formula'))}_"

    def _coded(self, side: str, rest: Collection[str]) -> str:
        def replaced(token: re.Match[str]) -> str:
            if token["rest"]:
                return f"({' + '.join(map(self._placeholder, rest)) or '1'})"
            if (name := token["quoted"] or token["name"]) and not self._is_constant(name):
                return self._placeholder(name)
            return "**" if token[0] == "^" else token[0].replace("as.factor", "factor")

        return _TOKEN.sub(replaced, side)

    def _named(self, code: str) -> str:
        """A term or a column of the design, as its user would write it."""

        def replaced(part: re.Match[str]) -> str:
            if part["level"] is not None:
                coded = code[: part.start()].endswith(")")  # factor(k) has the level 2, not 2.0
                return f"[{part['level'].removesuffix('.0') if coded else part['level']}]"
            return "^" if part[0] == " ** " else self._with_names(part[0]) if part[1] else part[0]

        return _PART.sub(replaced, code)

    def _with_names(self, text: str) -> str:
        names = dict(enumerate(self.shown))
        return _PLACEHOLDER.sub(lambda found: names.get(int(found[1]), found[0]), text)

    def _matrix(self, spec: Any, values: Mapping[str, Column]) -> Any:
        from formulaic import model_matrix

        from selrate.selection.design.functions import FUNCTIONS

        frame = pd.DataFrame({self._placeholder(name): column for name, column in values.items()})
        return model_matrix(spec, frame, context=FUNCTIONS, na_action="ignore", output="numpy")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        from formulaic.errors import DataMismatchWarning

        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                warnings.simplefilter("error", DataMismatchWarning)
                yield
        except Exception as error:  # a formula runs the user's own expressions
            reason = self._with_names(str(error).split("\n")[0].rstrip("."))
            raise InputError(f"`formula=` {self.text!r} cannot be used: {reason}.") from None


def _check_sums(code: str) -> None:
    """R counts the comparisons that are true, where NumPy says whether any is."""

    def logical(node: ast.AST) -> bool:
        both = isinstance(node, ast.BinOp) and logical(node.left) and logical(node.right)
        return both or isinstance(node, ast.Compare)

    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and logical(node):
            raise InputError("to add comparisons, make them numbers: 1*(a > 0) + 1*(b > 0)")


def _names(text: str) -> list[str]:
    return [name for token in _TOKEN.finditer(text) if (name := token["quoted"] or token["name"])]
