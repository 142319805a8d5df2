"""A formula's text as a tree, by R's grammar. Python's differs at `^`, `:`, `&`, `|` and `!`."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

# The heads of the expressions that are neither an operator nor a function.
COLUMN = "<column>"
CONSTANT = "<constant>"
DOT = "."

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
# How tightly each operator binds, from R's help page Syntax.
_PREFIX = {"!": 4, "+": 9, "-": 9}
_INFIX = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 8, "^": 10}
_INFIX |= dict.fromkeys(COMPARISONS, 5)

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NAME = r"[\w.]+|`[^`]+`"
_TEXT = r"""'[^']*'|"[^"]*["]"""
_TOKEN = re.compile(rf"{_TEXT}|{_NUMBER}|{_NAME}|%[^%\s]*%|[<>=!]=|\*\*|&&|\|\||::|\S")
_END = ""


class Expression(NamedTuple):
    """`log(a, base=2)` has the head `log` and two arguments. The second has the head `=`."""

    head: str
    text: str
    """Evenly spaced, as results show it."""
    arguments: tuple["Expression", ...] = ()
    columns: tuple[str, ...] = ()
    """Those that it names."""
    value: Any = None
    """A constant's value, or the name before an `=`."""


def column(name: str) -> Expression:
    return Expression(COLUMN, name, (), (name,))


def parse(text: str, look_up: Callable[[str], Expression]) -> Expression:
    """`look_up` says which column or constant a name stands for."""
    parser = _Parser(text, look_up)
    tree = parser.expression()
    parser.expect(_END)
    return tree


class _Parser:
    """Precedence climbing: an operator's right side takes all that binds more tightly than it."""

    def __init__(self, text: str, look_up: Callable[[str], Expression]) -> None:
        tokens = [{"**": "^", "as.factor": "factor"}.get(t, t) for t in _TOKEN.findall(text)]
        self.ahead = [_END, *reversed(tokens)]  # the next token is the last
        self.look_up = look_up

    def expression(self, above: int = 0) -> Expression:
        left = self._operand()
        while _INFIX.get(self.ahead[-1], 0) > above:
            sign = self.ahead.pop()
            if sign in COMPARISONS and left.head in COMPARISONS:
                raise ValueError(f"{left.text} {sign} … is two comparisons; join them with &")
            # Powers alone group from the right.
            right = self.expression(_INFIX[sign] - (sign == "^"))
            spaced = sign if sign in ("^", ":") else f" {sign} "
            left = _joined(sign, left.text + spaced + right.text, left, right)
        return left

    def expect(self, wanted: str) -> None:
        if (token := self.ahead.pop()) != wanted:
            raise _unexpected(token)

    def _operand(self) -> Expression:
        token = self.ahead.pop()
        if token in _PREFIX:
            inner = self.expression(_PREFIX[token])
            return _joined(token, token + inner.text, inner)
        if token == "(":
            inner = self.expression()
            self.expect(")")
            return _joined("(", f"({inner.text})", inner)
        if token == DOT:
            return Expression(DOT, DOT)
        if re.fullmatch(_NUMBER, token):
            return Expression(CONSTANT, token, value=float(token))
        if re.fullmatch(_TEXT, token):
            return Expression(CONSTANT, repr(token[1:-1]), value=token[1:-1])
        if not re.fullmatch(_NAME, token):
            raise _unexpected(token)
        if self.ahead[-1] == "(":
            return self._call(token)
        if self.ahead[-1] == "=":
            self.ahead.pop()
            inner = self.expression()
            return _joined("=", f"{token}={inner.text}", inner)._replace(value=token)
        return self.look_up(token.strip("`"))

    def _call(self, function: str) -> Expression:
        if function == "Surv":
            raise ValueError("Surv(…) is for survival models, and selrate has no such models")
        self.expect("(")
        arguments = [self.expression()]
        while self.ahead[-1] == ",":
            self.ahead.pop()
            arguments.append(self.expression())
        self.expect(")")
        return _joined(function, f"{function}({', '.join(a.text for a in arguments)})", *arguments)


def _joined(head: str, text: str, *arguments: Expression) -> Expression:
    columns = tuple(name for argument in arguments for name in argument.columns)
    return Expression(head, text, arguments, columns)


def _unexpected(token: str) -> ValueError:
    if token == _END:
        return ValueError("it ends too soon")
    if token == "||":
        return ValueError("|| is for mixed models, and selrate has no such models. Write | for or")
    return ValueError(f"{token} is out of place, or is an operator that selrate lacks")
