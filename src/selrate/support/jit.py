"""How kernels are compiled and cached.

numba's own cache returns old code after a callee in another file changes, and raises an error when
its files are damaged or the disk is full. So kernels go in selrate's cache, under the digests of
their module and everything that it imports.
"""

import gc
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.serialize import dumps

from selrate.support import cache as entries
from selrate.support.sources import outline, source_files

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


def step(function: Kernel) -> Kernel:
    """A named part of a kernel, which is compiled as if it were written out where it is called.

    So it costs nothing to pass it many arrays, and it may return part of one. numba takes time to
    copy it that grows as its length squared, so one that has steps of its own, or several callers,
    compiles sooner as a `kernel`.
    """
    return _inner(function, inline="always")


def finite_kernel(function: Kernel) -> Kernel:
    """Like `kernel`, for loops that meet no NaN or infinity: their maxima then vectorise too."""
    return _inner(function, fastmath=True)


def _inner(function: Kernel, **options: Any) -> Kernel:
    return cast(Kernel, numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function))


def entry(function: Kernel) -> Kernel:
    """Compile and cache a kernel that Python calls."""
    if numba.config.DISABLE_JIT:
        # The streams' arithmetic wraps around on purpose.
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(fastmath=_REORDER, **_OPTIONS)(function)
    _give_cache(compiled, function)
    return cast(Kernel, compiled)


def pointer(function: Callable[..., Any], signature: Any, *, cache: bool) -> Any:
    """Compile a function now, as an argument for kernels, which need no compiling anew for it."""
    if numba.config.DISABLE_JIT:
        return function
    types = signature.args, signature.return_type
    compiled: Any = CFunc(function, types, {}, _OPTIONS | {"fastmath": _REORDER})
    if cache:
        _give_cache(compiled, function)
    compiled.compile()
    return compiled


def _give_cache(compiled: Any, function: Callable[..., Any]) -> None:
    """numba calls `compile` for each new set of arguments' types, and that looks in `_cache`."""
    compiled._cache = _KernelCache(function)
    compiled.compile = compiled._cache.compiling()(compiled.compile)


class _KernelCache(NullCache):
    """One function's machine code, which numba asks for before compiling and hands over after."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # The key is made on import, since the files may have been edited by the first call. It
        # is the same wherever selrate is installed, so that copies of the code share kernels.
        files = source_files(Path(function.__code__.co_filename))
        # This file has the compiler's options, and the function's module need not import it.
        digests = [outline(file).digest for file in (*files, Path(__file__))]
        # A kernel may be made for one of several functions, which it then closes over.
        closure = [cell.cell_contents.__qualname__ for cell in function.__closure__ or ()]
        name = function.__module__, function.__qualname__
        self._key = name, digests, closure, numba.__version__, sys.version_info[:2]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        processor = context.codegen().magic_tuple()
        if content := entries.read((self._key, signature, processor)):
            # An argument's class may have moved to another module since.
            with suppress(ImportError, AttributeError):
                return CompileResult._rebuild(context, *pickle.loads(content))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        # Code that holds an address is good in this process alone.
        if not result.library.has_dynamic_globals:
            processor = result.codegen.magic_tuple()
            entries.write((self._key, signature, processor), dumps(result._reduce()))

    @contextmanager
    def compiling(self) -> Iterator[None]:
        """Of parallel processes one compiles, while the others wait for its result."""
        with ExitStack() as stack:
            with suppress(OSError):
                stack.enter_context(FileLock(f"{entries.path_of(self._key)}.lock"))
            stack.enter_context(global_compiler_lock)
            # Collecting the compiler's garbage as it goes would add a tenth to its time.
            if gc.isenabled():
                gc.disable()
                stack.callback(gc.enable)
            yield
