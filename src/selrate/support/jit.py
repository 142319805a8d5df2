"""How kernels are compiled and cached.

numba's own cache returns old code after a callee in another file changes. Here each module's
cache folder is named by a hash of the module and everything it imports.
"""

import functools
import gc
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import InTreeCacheLocator
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from selrate.support.sources import source_digest

Kernel = TypeVar("Kernel", bound=Callable[..., Any])

# Kernels fill arrays that they are given. Without numba's allocator they count no references,
# which would cost more than the arithmetic on matrices this small.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_REORDER = {"reassoc", "contract", "nsz"}


def kernel(function: Kernel) -> Kernel:
    """Compile a function that only other kernels call. It cannot allocate arrays."""
    return _inner(function, fastmath=_REORDER)


def inlined_kernel(function: Kernel) -> Kernel:
    """Like `kernel`, for one so brief that calls would show. Each use adds to compile time."""
    return _inner(function, fastmath=_REORDER, forceinline=True)


def finite_kernel(function: Kernel) -> Kernel:
    """Like `kernel`, for loops that meet no NaN or infinity: their maxima then vectorise too."""
    return _inner(function, fastmath=True)


def _inner(function: Kernel, **options: Any) -> Kernel:
    return cast(Kernel, numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function))


def entry(function: Kernel) -> Kernel:
    """Compile and cache a kernel that Python calls. Of parallel processes, only one compiles."""
    if numba.config.DISABLE_JIT:
        # The streams' arithmetic wraps around on purpose.
        return np.errstate(all="ignore")(function)
    if not (folder := _writable_folder(function)):
        return cast(Kernel, numba.njit(fastmath=_REORDER, **_OPTIONS)(function))
    with _compiling():
        compiled = numba.njit(cache=True, fastmath=_REORDER, **_OPTIONS)(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if not compiled.overloads:
            with FileLock(folder / f"{function.__name__}.lock"), _compiling():
                compiled.compile(tuple(map(numba.typeof, arguments)))
        return compiled(*arguments)

    return cast(Kernel, call)


def pointer(function: Callable[..., Any], signature: Any, *, cache: bool) -> Any:
    """Compile a function now, as an argument for kernels, which need no compiling anew for it."""
    if numba.config.DISABLE_JIT:
        return function
    options = _OPTIONS | {"fastmath": _REORDER}
    if not (cache and (folder := _writable_folder(function))):
        return numba.cfunc(signature, **options)(function)
    # Its module need not import this one, so the folder's name does not vouch for the options.
    function.__qualname__ += f"_{_digest(__file__)}"
    with FileLock(folder / f"{function.__qualname__}.lock"), _compiling():
        return numba.cfunc(signature, cache=True, **options)(function)


def _writable_folder(function: Callable[..., Any]) -> Path | None:
    folder = _folder(function.__code__.co_filename)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else None


@contextmanager
def _compiling() -> Iterator[None]:
    """Use our cache folders. Collecting the compiler's garbage as it goes would add a tenth."""
    with global_compiler_lock:
        collecting = gc.isenabled()
        gc.disable()
        users_locators = numba.config.CACHE_LOCATOR_CLASSES
        numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
        try:
            yield
        finally:
            numba.config.CACHE_LOCATOR_CLASSES = users_locators
            if collecting:
                gc.enable()


class CacheLocator(InTreeCacheLocator):
    """The folder's name vouches for the code, so every copy of that code shares its kernels."""

    def get_cache_path(self) -> str:
        return str(_folder(self._py_file))

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "0"


def _folder(file: str) -> Path:
    return Path(os.environ.get("SELRATE_CACHE") or user_cache_path("selrate")) / _digest(file)


@functools.cache
def _digest(file: str) -> str:
    return source_digest(Path(file))[:20]
