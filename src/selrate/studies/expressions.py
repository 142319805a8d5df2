"""Formulas that users write: arithmetic and named functions of numbers, and nothing else.

A formula is never handed to `eval`. Its syntax tree is walked, and any other node is refused.
"""

import ast
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_EXPRESSION_LENGTH

CONSTANTS = {"pi": np.pi, "e": np.e}


def _log_binomial(total: float, chosen: float) -> float:
    if not 0 <= chosen <= total:
        return -math.inf
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)


FUNCTIONS: dict[str, np.ufunc] = {
    "abs": np.abs,
    "ceil": np.ceil,
    "cos": np.cos,
    "exp": np.exp,
    "floor": np.floor,
    "lchoose": np.frompyfunc(_log_binomial, 2, 1),
    "log": np.log,
    "log10": np.log10,
    "log2": np.log2,
    "max": np.maximum,
    "min": np.minimum,
    "round": np.rint,
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def evaluate(formula: str, **variables: ArrayLike) -> Floats:
    """The formula's value, in the broadcast shape of the variables. `^` is a power."""
    names = {name: np.asarray(value, float) for name, value in (CONSTANTS | variables).items()}

    def walk(node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=int() | float() as value) if abs(value) < 1e300:
                return float(value)
            case ast.Name(id=name) if name in names:
                return names[name]
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return _OPERATORS[type(operator)](walk(left), walk(right))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](walk(operand))
            case ast.Call(ast.Name(id=name), arguments, []) if (
                name in FUNCTIONS and len(arguments) == FUNCTIONS[name].nin
            ):
                return np.asarray(FUNCTIONS[name](*map(walk, arguments)), float)
        raise InputError(
            f"{ast.unparse(node)!r} is not allowed in the formula {formula!r}: use numbers, "
            f"+ - * / ^, {', '.join(names)} and the functions {', '.join(FUNCTIONS)}"
        )

    with np.errstate(all="ignore"):
        value = walk(_parse(formula))
    return np.asarray(value + np.zeros(np.broadcast(*names.values()).shape))


@functools.lru_cache(maxsize=256)
def names_in(formula: str) -> frozenset[str]:
    """The variables and functions that a formula uses."""
    return frozenset(node.id for node in ast.walk(_parse(formula)) if isinstance(node, ast.Name))


@functools.lru_cache(maxsize=256)
def _parse(formula: str) -> ast.expr:
    if len(formula) > MAX_EXPRESSION_LENGTH:
        raise InputError(
            f"a formula has at most {MAX_EXPRESSION_LENGTH} characters, not {len(formula)}"
        )
    try:
        return ast.parse(formula.replace("^", "**").strip(), mode="eval").body
    except (SyntaxError, ValueError) as error:
        raise InputError(
            f"cannot read the formula {formula!r}: write it like 1 + 3*cos(x) + x^2"
        ) from error
