"""The value of an expression in a formula. Each operator and function means what it does in R.

A value is numbers, logicals, a factor, or one constant. Whatever is not in the tables at the end
is refused, so a formula runs no code.
"""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from selrate.datasets.cells import TRUTH, as_label
from selrate.datasets.datafile import Column
from selrate.selection.design import bases
from selrate.selection.design.bases import State
from selrate.selection.design.syntax import COLUMN, CONSTANT, Expression
from selrate.support.arrays import Flags, Floats
from selrate.support.wording import listing

_Text = str | pd.Categorical

CONSTANTS = {"pi": np.pi, "np.pi": np.pi}
CONSTANTS |= dict.fromkeys(["TRUE", "True", "T"], True)
CONSTANTS |= dict.fromkeys(["FALSE", "False", "F"], False)


def evaluate(
    expression: Expression, values: Mapping[str, Column], states: dict[Expression, State]
) -> Any:
    """`states` holds the levels, knots and means that each function found in the first data."""
    head = expression.head
    if head == CONSTANT:
        return expression.value
    if head == COLUMN:
        return _logical_if_truths(values[expression.text])
    if head not in FUNCTIONS:
        known = ", ".join(name for name in FUNCTIONS if name.isidentifier())
        raise ValueError(
            f"in {expression.text}, selrate has no {head!r}. Its functions are {known}"
        )
    given = []
    named = {}
    for argument in expression.arguments:
        if argument.head == "=":
            named[argument.value] = evaluate(argument.arguments[0], values, states)
        else:
            given.append(evaluate(argument, values, states))
    if head in _REMEMBERING:
        given.insert(0, states.setdefault(expression, {}))
    try:
        inspect.signature(FUNCTIONS[head]).bind(*given, **named)
        return FUNCTIONS[head](*given, **named)
    except (TypeError, ValueError) as error:
        raise ValueError(f"in {expression.text}, {error}") from None


def _logical_if_truths(column: Column) -> Column:
    """A file's TRUE and FALSE are read as a factor's levels. R reads them as logicals."""
    if isinstance(column, pd.Categorical) and set(column.categories) <= set(TRUTH):
        return np.array([TRUTH[level] == "1" for level in column.categories])[column.codes]
    return column


def _numbers(x: Any) -> Floats:
    """TRUE counts as 1."""
    if isinstance(x, pd.Categorical):
        raise ValueError(
            f"a factor ({listing(x.categories)}) stands where numbers or logicals must. Compare it "
            "with a level by ==, or take its codes with `numeric=`"
        )
    if isinstance(x, str):
        raise ValueError(f"the text {x!r} stands where a number or a logical must")
    if np.ndim(x) > 1:
        raise ValueError("several columns stand where one must")
    return np.asarray(x, float)


def _known(x: Any) -> Floats:
    """Where R would give NA, as for log(-1) > 0, NumPy gives FALSE."""
    if np.isnan(numbers := _numbers(x)).any():
        raise ValueError("a value is not a number")
    return numbers


def _elementwise(function: Callable, numbers: Callable = _numbers) -> Callable:
    """With just its own arguments, since NumPy would take one more as the place for the result."""
    if getattr(function, "nin", 1) == 1:
        return lambda x: function(numbers(x))
    return lambda x, y: function(numbers(x), numbers(y))


def _sign(function: np.ufunc) -> Callable:
    """-x is 0 - x."""
    return lambda *sides: _elementwise(function)(*(0, *sides)[-2:])


def _parallel(function: Callable) -> Callable:
    return lambda *columns: functools.reduce(function, map(_numbers, columns))


def _basis(function: Callable) -> Callable:
    return functools.wraps(function)(
        lambda state, x, *options, **named: function(state, _known(x), *options, **named)
    )


def _equal(x: Any, y: Any) -> Flags:
    if isinstance(y, pd.Categorical):
        x, y = y, x
    if not isinstance(x, pd.Categorical):
        return _known(x) == _known(y)
    if isinstance(y, pd.Categorical):
        return np.asarray(x) == np.asarray(y)
    return x.codes == _position(x, y)


def _position(factor: pd.Categorical, level: Any) -> int:
    label = _label(level)
    if label not in factor.categories:
        raise ValueError(
            f"{label!r:.40} is not a level. There are {listing(map(repr, factor.categories))}; "
            "`numeric=` takes a labelled column's codes"
        )
    return factor.categories.get_loc(label)


def _label(value: Any) -> str:
    return str(value).upper() if isinstance(value, bool) else as_label(value)


def _factor(state: State, x: Any) -> pd.Categorical:
    if not isinstance(x, pd.Categorical):
        is_number = np.asarray(x).dtype.kind == "f"
        x = pd.Categorical(_known(x) + 0 if is_number else x)  # -0 + 0 is 0
        x = x.rename_categories(list(map(_label, x.categories.tolist())))
    levels: pd.Index = state.setdefault("levels", x.categories)
    if new := set(x.categories).difference(levels):
        raise ValueError(f"the level {min(new)!r} is new. The model knows {listing(levels)}")
    return x.set_categories(levels)


def _relevel(x: Any, ref: Any) -> pd.Categorical:
    """`ref` is a level if it is text, and a level's position if it is a number."""
    if not isinstance(x, pd.Categorical):
        raise ValueError("the first argument must be a factor, as factor() makes")
    levels = x.categories.tolist()
    position = _position(x, ref) if isinstance(ref, str) else ref - 1
    if position not in range(len(levels)):
        raise ValueError(f"a number as ref is a position, from 1 to {len(levels)}. Quote a level")
    baseline = levels.pop(int(position))
    return x.reorder_categories([baseline, *levels])


def _ifelse(state: State, test: Any, yes: Any, no: Any) -> Column:
    if isinstance(yes, _Text) and isinstance(no, _Text):
        return _factor(state, np.where(_known(test), np.asarray(yes, object), no))
    chosen = np.where(_known(test), _numbers(yes), _numbers(no))
    return chosen.astype(np.result_type(yes, no))  # between two logicals, it is a logical


_REMEMBERING: dict[str, Callable] = {
    **{f.__name__: _basis(f) for f in (bases.bs, bases.ns, bases.poly, bases.scale, bases.center)},
    "factor": _factor,
    "C": _factor,
    "ifelse": _ifelse,
}
_OF_ONE_NUMBER = ("abs", "sqrt", "exp", "log2", "log10", "log1p", "sin", "cos")
OF_A_COLUMN = ("mean", "median", "std", "min", "max")
# A ufunc with a signature, such as np.vecdot, is not elementwise.
_NUMPY = {
    f"np.{name}": _elementwise(function)
    for name, function in vars(np).items()
    if name in OF_A_COLUMN or (isinstance(function, np.ufunc) and not function.signature)
}
_LOGIC: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "&": np.logical_and,
    "|": np.logical_or,
    "!": np.logical_not,
}
FUNCTIONS: dict[str, Callable] = {
    **_REMEMBERING,
    **dict.fromkeys(["I", "("], lambda x: x),
    **{name: _NUMPY[f"np.{name}"] for name in _OF_ONE_NUMBER},
    "log": lambda x, base=np.e: np.log(_numbers(x)) / np.log(_numbers(base)),
    "pmax": _parallel(np.maximum),
    "pmin": _parallel(np.minimum),
    "relevel": _relevel,
    "offset": _numbers,
    "c": lambda *values: np.hstack(list(map(_numbers, values))),
    "cbind": lambda successes, failures: np.c_[_numbers(successes), _numbers(failures)],
    "+": _sign(np.add),
    "-": _sign(np.subtract),
    "*": _NUMPY["np.multiply"],
    "/": _NUMPY["np.divide"],
    "^": _NUMPY["np.power"],
    "==": _equal,
    "!=": lambda x, y: ~_equal(x, y),
    **{sign: _elementwise(function, _known) for sign, function in _LOGIC.items()},
    **_NUMPY,
}
