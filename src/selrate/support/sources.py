"""The code that a module or script depends on: which files, and a digest that ignores comments."""

import ast
import functools
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from selrate.support import cache

PACKAGE = Path(__file__).resolve().parents[1]


class Outline(NamedTuple):
    """What matters of a Python file."""

    digest: str
    """A SHA-256 that comments, docstrings and layout leave unchanged."""
    imports: list[str]
    """Every dotted name that it imports, in functions too: `from a import b` gives a and a.b.

    A module of selrate's that it names for loading later, as "selrate.a.b:function", counts too.
    """


def file_digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


# A file's SHA-256 when this process first asked for it.
first_digest = functools.cache(file_digest)


@functools.cache
def outline(path: Path) -> Outline:
    """Of a file as this process first saw it.

    Parsing all of selrate takes a second, half as long as a run that has nothing to do. So
    outlines are cached, by the bytes of the file and of this parser.
    """
    source = path.read_bytes()
    key = first_digest(Path(__file__)), hashlib.sha256(source).hexdigest()
    if cached := cache.read(key):
        return Outline(*json.loads(cached))
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError):
        return Outline(first_digest(path), [])  # whoever imports it will say what is wrong
    digest = hashlib.sha256(ascii(_meaning(tree)).encode()).hexdigest()
    found = Outline(digest, list(_imports(tree)))
    cache.write(key, json.dumps(found).encode())
    return found


def _meaning(node: Any) -> Any:
    """A syntax tree as plain values, less docstrings and empty fields, which vary by Python."""
    match node:
        case list():
            return [meaning for meaning in map(_meaning, node) if meaning != ()]
        case ast.Expr(ast.Constant(str())):
            return ()
        case ast.AST():
            fields = [field for field in ast.iter_fields(node) if field[1] not in (None, [])]
            return type(node).__name__, {name: _meaning(value) for name, value in fields}
    return node


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases, dots):
                parent = "." * dots + (module or "")
                yield parent
                yield from (f"{parent}.{alias.name}" for alias in aliases)
            case ast.Call(
                ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module"),
                [ast.Constant(str(name)), *_],
            ):
                yield name
            case ast.Constant(str(text)) if reference := re.match(r"(selrate\.[.\w]+):", text):
                yield reference[1]


@functools.cache
def source_files(path: Path) -> tuple[Path, ...]:
    """The file itself, then every selrate module that it imports, directly or not."""
    found: set[Path] = set()
    pending = [path]
    while pending:
        imported = filter(None, map(_module, outline(pending.pop()).imports))
        fresh = set(imported) - found - {path}
        found |= fresh
        pending.extend(fresh)
    return (path, *sorted(found))


@functools.cache
def _module(name: str) -> Path | None:
    """The file of one of selrate's modules.

    That of `selrate` itself is the stub, which lists what it loads on first use. Only the stub has
    relative imports, which start with a dot.
    """
    package, *parts = name.split(".")
    if package not in ("selrate", ""):
        return None
    stem = PACKAGE.joinpath(*parts)
    files = stem / "__init__.pyi", stem / "__init__.py", stem.with_suffix(".py")
    return next(filter(Path.is_file, files), None)
