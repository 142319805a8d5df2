"""Compiles a family's likelihood, for the kernels that all families share.

Those kernels call it through function pointers, once for all the rows of a data set. So they are
compiled once whatever the family, and a run compiles only the families that it uses.
"""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple

from numba import types
from numba.core.errors import NumbaError

from selrate.model.families import Family
from selrate.model.families.rows import PREDICTOR, PRIOR, RESIDUAL, RESPONSE, WEIGHT, no_bound
from selrate.search import newton_step
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.jit import finite_kernel, kernel, pointer

_INT, _VECTOR, _MATRIX = types.int64, types.float64[::1], types.float64[:, ::1]
_PAIR = types.UniTuple(types.float64, 2)
_MODEL = _MATRIX, _INT[::1], _INT, _INT
_PREDICT = types.void(*_MODEL, _VECTOR, _MATRIX, _MATRIX, _INT)
_SOLVE = _PAIR(*_MODEL, _MATRIX, _MATRIX, _MATRIX, types.float64[:, :, ::1])
_EVALUATE = types.float64(_MATRIX, _MATRIX, _INT, types.boolean)
_EXCESS = _PAIR(_MATRIX, _MATRIX, _INT)


class Kernels(NamedTuple):
    """`model/families/rows.py` and `newton_step.py` describe the four functions."""

    evaluate: Any
    excess: Any
    predict: Any
    solve: Any
    predictors: int
    certified: bool


def is_single(family: Family) -> bool:
    """Whether one linear predictor's coefficients are all its parameters."""
    return family.linear_predictors == 1 and not family.nuisance


def kernels_of(family: Family, *, stiff: bool = False) -> Kernels:
    kind = type(family)
    single = newton_step.solve_stiff if stiff else newton_step.solve_single
    try:
        if kind.likelihood is not None:
            evaluate, excess = _row_by_row(kind.likelihood), None
        elif kind.evaluate is not None:
            evaluate = _compiled(kind.evaluate, _EVALUATE)
            excess = kind.excess and _compiled(kind.excess, _EXCESS)
        else:
            raise InputError(f"the family {family.name} has no `likelihood`")
    except NumbaError as error:
        raise InputError(f"numba cannot compile the family {family.name}: {error}") from None
    return Kernels(
        evaluate,
        excess or _compiled(no_bound, _EXCESS),
        _compiled(newton_step.predict, _PREDICT),
        _compiled(single if is_single(family) else newton_step.solve_joint, _SOLVE),
        family.linear_predictors,
        excess is not None,
    )


@functools.cache
def _compiled(function: FunctionType, signature: Any) -> Any:
    # Only selrate's own sources can vouch for a cached kernel.
    cache = function.__module__.startswith("selrate.")
    finite = function.__module__ != newton_step.__name__
    return pointer(_linked(function, finite_kernel), signature, finite=finite, cache=cache)


@functools.cache
def _row_by_row(likelihood: FunctionType) -> Any:
    of_row = _helper(likelihood, kernel)

    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        total = 0.0
        for i in range(rows.shape[1]):
            prior, value, slope, curvature = rows[PRIOR, i], 0.0, 0.0, 0.0
            if prior > 0:
                value, slope, curvature = of_row(rows[RESPONSE, i], rows[PREDICTOR, i])
            rows[RESIDUAL, i], rows[WEIGHT, i] = prior * slope, -prior * curvature
            total += prior * value
        return -2 * total

    return pointer(evaluate, _EVALUATE, finite=False, cache=False)


@functools.cache
def _helper(function: FunctionType, compile_: Callable) -> Any:
    return compile_(_linked(function, compile_))


def _linked(function: FunctionType, compile_: Callable) -> FunctionType:
    """A copy of a plain function, in which the plain functions that it names are compiled."""
    helpers = {
        name: _helper(value, compile_)
        for name in function.__code__.co_names
        if isinstance(value := function.__globals__.get(name), FunctionType)
        and value is not function
    }
    scope = function.__globals__ | helpers
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy
