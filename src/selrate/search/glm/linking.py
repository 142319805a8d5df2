"""Lets kernels be written as plain functions, in modules that do not load numba."""

import functools
from collections.abc import Callable
from types import FunctionType
from typing import Any

from selrate.support.jit import inlined_kernel


def linked(function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of a plain function, in which the plain functions that it names are compiled."""
    helpers = {
        name: compiled(value)
        for name in function.__code__.co_names
        if isinstance(value := function.__globals__.get(name), FunctionType)
        and value is not function
    }
    scope = function.__globals__ | helpers
    copy = FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy


@functools.cache
def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """It is inlined where it is called, so that loops over it vectorise."""
    return inlined_kernel(linked(function))
