"""Which source files a module or script depends on, found by following its imports."""

import functools
import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# `import selrate` loads the modules that this lists, on first use.
_API = PACKAGE / "__init__.pyi"

# Parsing every module with `ast` would double the cost of a run that has nothing to do.
# A test holds this pattern to what `ast` finds.
_IMPORT = re.compile(
    r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", flags=re.MULTILINE
)


def file_digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def imported_names(path: Path) -> frozenset[str]:
    """Every dotted name that a file imports, in functions too: `from a import b` gives a, a.b."""
    names: set[str] = set()
    code = path.read_text(encoding="utf-8") if path.suffix in (".py", ".pyi") else ""
    for parent, members, module in _IMPORT.findall(code):
        names.add(parent or module)
        names.update(f"{parent}.{member}" for member in re.findall(r"\w+", members))
    return frozenset(names)


@functools.cache
def source_files(path: Path) -> tuple[Path, ...]:
    """The file itself, then every selrate module that it imports, directly or not."""
    found: set[Path] = set()
    pending = [path]
    while pending:
        fresh = _modules(pending.pop()) - found - {path}
        found |= fresh
        pending.extend(fresh)
    return (path, *sorted(found))


def source_digest(path: Path) -> str:
    """One SHA-256 for the contents of `source_files(path)`, wherever they are installed."""
    return hashlib.sha256("".join(map(file_digest, source_files(path))).encode()).hexdigest()


@functools.cache
def _modules(path: Path) -> frozenset[Path]:
    names = imported_names(path)
    api = [_API] if "selrate" in names and not _is_library(path) else []
    return frozenset([*api, *filter(None, map(_module, names))])


@functools.cache
def _module(name: str) -> Path | None:
    package, *parts = name.split(".")
    # Only _API has relative imports, which start with a dot.
    if package not in ("selrate", ""):
        return None
    stem = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def _is_library(path: Path) -> bool:
    """A wheel has the workflow's scripts inside the package."""
    return path.is_relative_to(PACKAGE) and not path.is_relative_to(PACKAGE / "project")
