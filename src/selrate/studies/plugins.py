"""A user's own Python files: plugins, which register things, and methods' functions."""

import functools
import sys
import traceback
import types
from collections.abc import Iterable
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from selrate.support.errors import InputError
from selrate.support.registry import REGISTERED, Named, Registry


class Loaded(NamedTuple):
    module: types.ModuleType
    registered: list[tuple[Registry, Named]]
    """What running it added to the tables of methods, measures and families."""


class Folder(NamedTuple):
    """A user's folder at one moment."""

    path: Path
    edited: frozenset[tuple[Path, int]]
    """When each of its Python files last changed."""


# The folder that this module has put on `sys.path`, if any. There is one at a time, since two
# folders may each have a helper.py.
_on_path: list[Folder] = []


def load_plugins(paths: Iterable[str | Path]) -> None:
    """Run each file, so that the methods, measures and families that it registers are known."""
    owners: dict[tuple[str, str], Path] = {}
    distinct = {Path(path).resolve(): Path(path) for path in paths}
    for path in distinct.values():
        for table, item in load_file(path).registered:
            entry = table.noun, item.name
            if entry in owners:
                raise InputError(
                    f"plugins: the {table.noun} {item.name!r} is registered twice, by "
                    f"{owners[entry]} and by {path}; rename one"
                )
            owners[entry] = path
            # Since the file ran, another config's plugin may have taken the name.
            table[item.name] = item


def read_source(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def load_file(path: Path) -> Loaded:
    """The file as a module. It is run again only after an edit of it, or of a file beside it."""
    source = read_source(path)
    path = path.resolve()
    edited = frozenset((file, file.lstat().st_mtime_ns) for file in path.parent.glob("*.py"))
    folder = Folder(path.parent, edited)
    _import_from(folder)
    return _run(path, source, folder)


def _import_from(folder: Folder) -> None:
    """Let `import helper` find this folder's helper.py, as it is now."""
    if _on_path == [folder]:
        return
    if _on_path:
        _forget(_on_path.pop().path)
    if str(folder.path) not in sys.path:
        # Last, so that a user's statistics.py cannot stand in for Python's.
        sys.path.append(str(folder.path))
        _on_path.append(folder)
    invalidate_caches()


def _forget(folder: Path) -> None:
    """Take the folder off the path, with the modules and packages that were imported from it."""
    sys.path[:] = [entry for entry in sys.path if entry != str(folder)]
    for name, module in list(sys.modules.items()):
        package = folder / name.partition(".")[0]
        if str(getattr(module, "__file__", "")).startswith(str(package)):
            del sys.modules[name]


@functools.cache
def _run(path: Path, source: bytes, _: Folder) -> Loaded:
    module = types.ModuleType(_module_name(path))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    earlier = len(REGISTERED)
    try:
        # Compiled from these very bytes, since cached bytecode can outlive a quick edit.
        exec(compile(source, path, "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {path.name}: {describe(error, path)}") from error
    return Loaded(module, REGISTERED[earlier:])


def _module_name(path: Path) -> str:
    """The name under which `import` finds the file, as a pool's workers must, if it has one."""
    found = PathFinder.find_spec(path.stem)
    if found and found.origin == str(path) and path.stem not in sys.stdlib_module_names:
        return path.stem
    return f"selrate_user_{path.stem}"


def describe(error: BaseException, path: Path | None) -> str:
    """An exception in one line, with the last line of the user's file that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    where = f" (line {lines[-1]})" if lines else ""
    return " ".join(f"{type(error).__name__}: {error}{where}".split())
