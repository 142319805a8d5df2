"""A user's own function of (x, y, rng), called on one data set at a time."""

import copy
import functools
import random
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from selrate.methods.data import DataSets, Model, Selections
from selrate.studies.methods import Method
from selrate.studies.plugins import describe, load_file
from selrate.support.arrays import Flags
from selrate.support.errors import Crash, InputError

_ONE_AT_A_TIME = threading.Lock()
# These tell of the machine and not of the data set, so another run may well be spared them.
_NOT_OF_THE_DATA = (ImportError, MemoryError, OSError, BrokenExecutor)


class Raised(str):
    """The reason for a failure that was an exception."""

    traceback: str


def users_function(data: DataSets, method: Method) -> Selections:
    """An exception counts as a failure. A value that is no selection is refused."""
    model = data.model
    selected = np.zeros((len(data), model.p), bool)
    # The intercept, then the columns. A row stays NaN, and is refitted, if a mask comes back.
    estimates = np.full((len(data), 1 + len(model.predictors)), np.nan)
    failures: dict[int, str] = {}
    with _undisturbed(method) as pick:
        for row, key in enumerate(data.keys.tolist()):
            # Libraries that are given no generator draw from these two.
            np.random.seed(key % 2**32)  # noqa: NPY002
            random.seed(key)
            # Copies, so that nothing the function changes reaches another data set or method.
            x = data.x[row].T.copy()
            y = data.y[row].copy()
            args = copy.deepcopy(method.args)
            try:
                returned = pick(x, y, np.random.default_rng(key), **args)
            except Exception as error:
                failures[row] = _reason(error, method)
                continue
            value = _checked(returned, model, method.name)
            if not np.isfinite(value).all():
                failures[row] = "it returned coefficients that are not finite"
            elif value.dtype == bool:
                selected[row] = _by_predictor(value, model)
            else:
                estimates[row, -len(value) :] = value
                selected[row] = _by_predictor(estimates[row, 1:] != 0, model)
    if np.isnan(estimates).all():
        return Selections.of(selected, failures=failures)
    return Selections.of(
        selected, coefficients=estimates[:, 1:], intercept=estimates[:, 0], failures=failures
    )


def _reason(error: Exception, method: Method) -> Raised:
    """Why the data set counts as failed. Some exceptions stop the run instead."""
    reason = Raised(describe(error, method.file and method.file.resolve()))
    # A TimeoutError is an OSError, but is how a function gives up on a hard data set.
    if isinstance(error, _NOT_OF_THE_DATA) and not isinstance(error, TimeoutError):
        raise Crash(f"the method {method.name!r} cannot run here: {reason}") from error
    reason.traceback = "".join(traceback.format_exception(error))
    return reason


@contextmanager
def _undisturbed(method: Method) -> Iterator[Callable[..., Any]]:
    """The function, on one thread of everything, so that cores cannot change what it returns."""
    with _ONE_AT_A_TIME:
        pick = method.python
        if isinstance(pick, str) and method.file:
            pick = getattr(load_file(method.file).module, pick.rpartition(":")[2], None)
        if not callable(pick):
            raise InputError(f"{method.name}: {method.python} is not a function")
        states = np.random.get_state(), random.getstate()  # noqa: NPY002
        try:
            with _thread_pools(len(sys.modules)).limit(limits=1):
                yield pick
        finally:
            np.random.set_state(states[0])  # noqa: NPY002
            random.setstate(states[1])


@functools.lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Looked for again whenever more modules have been loaded."""
    return ThreadpoolController()


def _checked(returned: Any, model: Model, name: str) -> np.ndarray:
    """A mask as booleans, or coefficients as floats."""
    columns = len(model.predictors)
    try:
        value = np.asarray(returned)
    except ValueError:
        value = np.asarray(None)
    if value.ndim == 2 and 1 in value.shape:
        value = value.ravel()
    whole = value.dtype.kind in "iu"
    flags = value.dtype == bool or (whole and ((value == 0) | (value == 1)).all())
    if flags and value.shape in ((model.p,), (columns,)):
        return value.astype(bool)
    fits = value.shape in ((columns,), (columns + model.takes_intercept,))
    if value.dtype.kind == "f" and fits and model.family.linear_predictors == 1:
        return value
    expected = f"a mask of {model.p} booleans"
    if model.family.linear_predictors == 1:
        expected += f", or {columns} coefficients as floats"
        expected += " (one more with the intercept first)" * model.takes_intercept
    hint = "; for indices, set mask[indices] = True" * whole
    shown = " ".join(repr(returned).split())
    raise InputError(f"the method {name!r} must return {expected}, not {shown:.80}{hint}")


def _by_predictor(columns: Flags, model: Model) -> Flags:
    return columns if len(columns) == model.p else np.bincount(model.predictors, columns) > 0
