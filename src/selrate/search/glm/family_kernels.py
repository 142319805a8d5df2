"""Compiles a family's likelihood, for the kernels that all families share.

Those kernels call it through function pointers, once for all the rows of a data set. So they are
compiled once whatever the family, and a run compiles only the families that it uses.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types
from numba.core.errors import NumbaError

from selrate.families import Family
from selrate.families.rows import PREDICTOR, PRIOR, RESIDUAL, RESPONSE, WEIGHT, no_bound
from selrate.search.glm import newton_step
from selrate.search.glm.dispersion import solve_dispersed
from selrate.search.glm.linking import compiled, linked
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.jit import pointer

_INT = types.int64
_VECTOR = types.float64[::1]
_MATRIX = types.float64[:, ::1]
_PAIR = types.UniTuple(types.float64, 2)
_MODEL = _MATRIX, _INT[::1], _INT, _INT
_PREDICT = types.void(*_MODEL, _VECTOR, _MATRIX, _MATRIX, _INT)
_SOLVE = _PAIR(*_MODEL, _MATRIX, _MATRIX, _MATRIX, types.float64[:, :, ::1])
_EVALUATE = types.float64(_MATRIX, _MATRIX, _INT, types.boolean)
_EXCESS = _PAIR(_MATRIX, _MATRIX, _INT)


class Kernels(NamedTuple):
    """`families/rows.py` and `newton_step.py` describe the four functions."""

    evaluate: Any
    excess: Any
    predict: Any
    solve: Any
    predictors: int
    certified: bool


# Told the type, numba does not work it out at each call, which takes longer than a small search.
Kernels._numba_type_ = types.NamedTuple(  # type: ignore[attr-defined]
    (*map(types.FunctionType, (_EVALUATE, _EXCESS, _PREDICT, _SOLVE)), _INT, types.boolean), Kernels
)


def is_single(family: Family) -> bool:
    """Whether one linear predictor's coefficients are all its parameters."""
    return family.linear_predictors == 1 and not family.nuisance


def kernels_of(family: Family, stiff: bool = False) -> Kernels:
    solver = newton_step.solve_joint
    if family.has_several_maxima:
        solver = solve_dispersed
    elif is_single(family):
        solver = newton_step.solve_stiff if stiff else newton_step.solve_single
    kind = type(family)
    excess = None
    try:
        if kind.likelihood is not None:
            evaluate = _row_by_row(kind.likelihood, family.known_settings)
        elif kind.evaluate is not None:
            evaluate = _pointer_to(kind.evaluate, _EVALUATE)
            excess = kind.excess and _pointer_to(kind.excess, _EXCESS)
        else:
            raise InputError(f"the family {kind.name} has no `likelihood`")
    except NumbaError as error:
        raise InputError(f"numba cannot compile the family {kind.name}: {error}") from None
    return Kernels(
        evaluate,
        excess or _pointer_to(no_bound, _EXCESS),
        _pointer_to(newton_step.predict, _PREDICT),
        _pointer_to(solver, _SOLVE),
        family.linear_predictors,
        excess is not None,
    )


@functools.cache
def _pointer_to(function: Callable, signature: Any) -> Any:
    # Only selrate's own sources can vouch for a cached kernel.
    cache = function.__module__.startswith("selrate.")
    return pointer(linked(function), signature, cache=cache)


@functools.cache
def _row_by_row(likelihood: Callable, known: tuple) -> Any:
    of_row = compiled(likelihood)

    def evaluate(rows: Floats, nuisance: Floats, predictors: int, fresh: bool) -> float:
        total = 0.0
        for i in range(rows.shape[1]):
            prior = rows[PRIOR, i]
            value = slope = curvature = 0.0
            if prior > 0:
                value, slope, curvature = of_row(rows[RESPONSE, i], rows[PREDICTOR, i], *known)
            rows[RESIDUAL, i] = prior * slope
            rows[WEIGHT, i] = -prior * curvature
            total += prior * value
        return -2 * total

    return pointer(evaluate, _EVALUATE, cache=False)
