"""A user's own Python files: plugins, which register things, and methods' functions."""

import functools
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path

from selrate.support.errors import InputError


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Run each file, so that the methods, measures and families that it registers are known."""
    for path in paths:
        load_file(Path(path))


def read_source(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def load_file(path: Path) -> types.ModuleType:
    """The file as a module. It is run again only after it has been edited."""
    return _run(path.resolve(), read_source(path))


@functools.cache
def _run(path: Path, source: bytes) -> types.ModuleType:
    # Compiled from these very bytes, since cached bytecode can outlive a quick edit.
    module = types.ModuleType(f"selrate_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(source, path, "exec"), module.__dict__)
    except Exception as error:
        raise InputError(f"cannot load {path.name}: {describe(error, path)}") from error
    return module


def describe(error: BaseException, path: Path | None) -> str:
    """An exception in one line, with the last line of the user's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if path and frame.filename == str(path)]
    where = f" (line {lines[-1]})" if lines else ""
    return " ".join(f"{type(error).__name__}: {error}{where}".split())
