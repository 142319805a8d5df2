"""What a user's Python files import: installed packages, and other files of the user's.

This reads the files without running them, so it sees an import inside a function too.
"""

import functools
import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from selrate.support.sources import outline

_CODE = (".py", ".so")
_INSTALLED = {"site-packages", "dist-packages"}
# selrate's own modules are tracked one by one.
_IGNORED = {"", "selrate", *sys.stdlib_module_names}

_packages_by_module = functools.cache(metadata.packages_distributions)


class Imports(NamedTuple):
    files: set[Path]
    """Modules that no version vouches for, such as a helper.py or an editable install."""
    packages: dict[str, str]
    """Versions of the installed packages, and of all that those require."""
    unfound: set[str]
    """Modules that are neither. The import may be optional, or follow a change to `sys.path`."""


@functools.cache
def imports_of(*files: Path) -> Imports:
    """All that these plugins or methods' files import, directly or not."""
    found = Imports(files=set(), packages={}, unfound=set())
    for file in files:
        _follow(file, str(file.resolve().parent), set(_IGNORED), found)
    return found


def _follow(file: Path, folder: str, seen: set[str], found: Imports) -> None:
    """Add a file's imports to `found`. They are sought in `folder` and on Python's path."""
    names = {name.partition(".")[0] for name in outline(file).imports} - seen
    seen |= names
    for name in names:
        for package in _packages_by_module().get(name, []):
            _add_with_requirements(package, found.packages)
        # Both are tracked where a file beside the user's has an installed module's name.
        specs = list(filter(None, [PathFinder.find_spec(name, [folder]), _find_on_path(name)]))
        if not specs:
            found.unfound.add(name)
        for path in {path for spec in specs for path in _unversioned_files(spec)}:
            found.files.add(path)
            _follow(path, folder, seen, found)


def _find_on_path(name: str) -> ModuleSpec | None:
    with suppress(ValueError):  # a module that was made by hand, such as __main__
        return importlib.util.find_spec(name)
    return None


def _unversioned_files(spec: ModuleSpec) -> Iterator[Path]:
    """A module's file, or all the code of a package, unless an installer has put it there."""
    for place in map(Path, spec.submodule_search_locations or filter(None, [spec.origin])):
        if _INSTALLED & set(place.parts) and spec.name in _packages_by_module():
            continue
        for path in (place, *place.rglob("*")):
            if path.suffix in _CODE and path.is_file():
                yield Path(os.path.relpath(path))


def _add_with_requirements(package: str, versions: dict[str, str]) -> None:
    name = canonicalize_name(package)
    if name in versions or name == "selrate" or not (version := version_of(name)):
        return
    versions[name] = version
    for line in metadata.requires(name) or []:
        with suppress(InvalidRequirement):
            needed = Requirement(line)
            if not needed.marker or needed.marker.evaluate({"extra": ""}):
                _add_with_requirements(needed.name, versions)


@functools.cache
def version_of(package: str) -> str | None:
    """An installed package's version, as this process first saw it.

    A package that was installed from a folder or a repository can change and keep its version, so
    a digest of its code is added: `0.1.0+3fa2c81e`.
    """
    try:
        installed = metadata.distribution(package)
    except metadata.PackageNotFoundError:
        return None
    if not installed.read_text("direct_url.json"):
        return installed.version
    code = [file for file in installed.files or [] if file.suffix in _CODE]
    hashes = sorted(file.hash.value for file in code if file.hash)
    return f"{installed.version}+{hashlib.sha256(str(hashes).encode()).hexdigest()[:8]}"
