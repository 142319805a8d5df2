"""The code that a module or script depends on: which files, and a digest that ignores comments."""

import functools
import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# `import selrate` loads the modules that this lists, on first use.
_API = PACKAGE / "__init__.pyi"

# Parsing every module with `ast` would double the cost of a run that has nothing to do.
# Tests hold these patterns to Python's own parser.
_IMPORT = re.compile(
    r"^[ \t]*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", flags=re.MULTILINE
)
# A table may name a function that is loaded on first use, as "selrate.methods.lasso:lasso".
_REFERENCE = re.compile(r"""["'](selrate(?:\.\w+)+):""")
_STRING_OR_COMMENT = re.compile(
    r'''("""(?:[^"\\]++|\\.|"(?!""))*+"""|"(?:[^"\\]++|\\.)*+"|'''
    r"""'''(?:[^'\\]++|\\.|'(?!''))*+'''|'(?:[^'\\]++|\\.)*+'|#[^\n]*)""",
    flags=re.DOTALL,
)
_STARTS_LINE = re.compile(r"\n *r?")
_BLANKS = re.compile(r"\s*\n")


def file_digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def code_of(path: Path) -> str:
    """A Python file without comments, docstrings or blank lines, as this process first saw it."""
    text = f"\n{path.read_text(encoding='utf-8', errors='backslashreplace')}\n"
    pieces = _STRING_OR_COMMENT.split(text)
    kept, code, depth = [], pieces[0], 0
    for before, token, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        depth += sum(map(before.count, "([{")) - sum(map(before.count, ")]}"))
        line = max(code.rfind("\n"), 0)
        if token.startswith("#"):
            code += after
        elif not depth and _STARTS_LINE.fullmatch(code, line) and after.startswith("\n"):
            code = code[:line] + after
        else:
            kept += [_BLANKS.sub("\n", code), token]
            code = after
    return "".join([*kept, _BLANKS.sub("\n", code)])


@functools.cache
def code_digest(path: Path) -> str:
    return hashlib.sha256(code_of(path).encode()).hexdigest()


@functools.cache
def imported_names(path: Path) -> frozenset[str]:
    """Every dotted name that a file imports, in functions too: `from a import b` gives a, a.b."""
    names: set[str] = set()
    for parent, members, module in _IMPORT.findall(code_of(path)):
        names.add(parent or module)
        names.update(f"{parent}.{member}" for member in re.findall(r"\w+", members))
    return frozenset(names)


@functools.cache
def source_files(path: Path, *, references: bool = True) -> tuple[Path, ...]:
    """The file itself, then every selrate module that it imports or refers to, directly or not."""
    found: set[Path] = set()
    pending = [path]
    while pending:
        fresh = _modules(pending.pop(), references) - found - {path}
        found |= fresh
        pending.extend(fresh)
    return (path, *sorted(found))


def source_digest(path: Path) -> str:
    """One SHA-256 for all that a file's kernels can call, wherever it is installed."""
    files = source_files(path, references=False)
    # A cached kernel names its module, so the same code under another name cannot share it.
    names = [file.relative_to(PACKAGE).as_posix() for file in files if is_library(file)]
    return hashlib.sha256("".join([*names, *map(code_digest, files)]).encode()).hexdigest()


@functools.cache
def _modules(path: Path, references: bool) -> frozenset[Path]:
    names = imported_names(path).union(_REFERENCE.findall(code_of(path)) if references else ())
    api = [_API] if "selrate" in names and not is_library(path) else []
    return frozenset([*api, *filter(None, map(_module, names))])


@functools.cache
def _module(name: str) -> Path | None:
    package, *parts = name.split(".")
    # Only _API has relative imports, which start with a dot.
    if package not in ("selrate", ""):
        return None
    stem = PACKAGE.joinpath(*parts)
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def is_library(path: Path) -> bool:
    """A wheel has the workflow's scripts inside the package."""
    return path.is_relative_to(PACKAGE) and not path.is_relative_to(PACKAGE / "project")
