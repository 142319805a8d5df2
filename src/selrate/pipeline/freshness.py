"""When a job is current, whatever has become of Snakemake's own records.

A job's recipe is its params, its code and the files that it reads. Its fingerprint is a hash of
the recipe and of the fingerprints of the jobs that make its inputs. A finished job leaves a stamp:
the recipe, the fingerprint and each output's SHA-256. It is current while they still match.
"""

import functools
import hashlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from selrate.pipeline.imports import Imports, imports_of, version_of
from selrate.pipeline.locations import LOGS, PROJECT, portable
from selrate.pipeline.stamps import read_stamp
from selrate.support.schema import as_sequence
from selrate.support.sources import first_digest, outline, source_files

# The libraries whose version can change an output.
LIBRARIES = ("jinja2", "jupytext", "matplotlib", "nbformat", "numba", "numpy", "pandas", "scipy")

# The inputs by which a rule is given a user's files.
_USERS_INPUTS = ("plugins", "files")
_MOST_CHANGES = 6  # that a reason names


@dataclass(eq=False)
class Job:
    """One of Snakemake's jobs that runs a script of ours."""

    name: str
    """The rule, then its wildcards: `render_figure/joo/figure1`."""
    script: str
    input: dict[str, Any]
    output: dict[str, str]
    wildcards: dict[str, str]
    params: dict[str, Any]
    needs: list["Job"]
    """The jobs that make its inputs."""
    sources: dict[Path, str] = field(init=False)
    """The SHA-256 of all the code and files that its recipe vouches for, as the run began."""

    def __post_init__(self) -> None:
        self.sources = {file: first_digest(file) for file in self._files}
        for program in self._programs:
            self.sources |= _sources_behind(program)

    @functools.cached_property
    def fingerprint(self) -> str:
        # Every shard of a study has the same one, so it does not matter how many there are.
        return digest([self.recipe, sorted({need.fingerprint for need in self.needs})])

    @functools.cached_property
    def recipe(self) -> dict[str, Any]:
        code: dict[str, str | None] = {self.script: outline(PROJECT / self.script).digest}
        for file in self._programs:
            code |= _code_behind(file)
        # By name alone, so that a folder can be moved.
        contents: dict[str, list[str]] = {}
        for file in self._files:
            contents.setdefault(file.name, []).append(first_digest(file))
        packages = dict(sorted(self.imports.packages.items()))
        return {"params": self.params, "code": code | packages, "files": contents}

    @functools.cached_property
    def users_files(self) -> list[Path]:
        return [Path(file) for key in _USERS_INPUTS for file in self.input.get(key, [])]

    @property
    def users_code(self) -> list[Path]:
        return [file for file in self.users_files if file.suffix == ".py"]

    @functools.cached_property
    def imports(self) -> Imports:
        """Of the user's code."""
        return imports_of(*self.users_code)

    @functools.cached_property
    def users_record(self) -> dict[str, dict[str, str]]:
        """The user's files and the packages that they import, here and in the jobs before it."""
        own = [*self.users_files, *self.imports.files]
        files = {os.path.relpath(file): first_digest(file) for file in own}
        packages = dict(self.imports.packages)
        for need in self.needs:
            files |= need.users_record["files"]
            packages |= need.users_record["packages"]
        return {"files": files, "packages": packages}

    @functools.cached_property
    def _files(self) -> list[Path]:
        """The inputs that no job makes, and the user's modules that they import."""
        made = {path for need in self.needs for path in need.output.values()}
        given = [Path(path) for path in paths_in(self.input) if path not in made]
        return [*given, *sorted(self.imports.files)]

    @property
    def _programs(self) -> list[Path]:
        """The Python files, from outside the library, that it runs."""
        return [PROJECT / self.script, *(file for file in self._files if file.suffix == ".py")]


def paths_in(inputs: dict[str, Any]) -> list[str]:
    """Each of a rule's named inputs is one path or a list of them."""
    return [path for paths in inputs.values() for path in as_sequence(paths)]


def job_name(log: str) -> str:
    """A job is named after its log, which every rule has."""
    return str(Path(log).relative_to(LOGS).with_suffix(""))


def digest(value: Any) -> str:
    # Keys are not sorted: the order of candidates, say, is part of a study.
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


@functools.cache
def _sources_behind(program: Path) -> dict[Path, str]:
    return {file: first_digest(file) for file in source_files(program)}


@functools.cache
def _code_behind(program: Path) -> dict[str, str | None]:
    """A digest of each selrate module that it imports, and the versions of their libraries."""
    files = source_files(program)
    imported = {name.partition(".")[0] for file in files for name in outline(file).imports}
    modules = {portable(file): outline(file).digest[:16] for file in files[1:]}
    return modules | {name: version_of(name) for name in LIBRARIES if name in imported}


def why_stale(job: Job) -> str:
    """Why its outputs must not be used, if so. A job that has none is simply run when needed."""
    stamp = read_stamp(job.name)
    faults = {path: stamp.fault(path, job.fingerprint) for path in job.output.values()}
    if set(faults.values()) == {"missing"}:
        return ""
    if "out of date" not in faults.values():
        return "; ".join(f"{path} is {fault}" for path, fault in faults.items() if fault)
    if not stamp.recipe:
        return "This version of the workflow did not write its outputs"
    changes = list(_changes(stamp.recipe, job.recipe)) or ["its inputs"]
    if len(changes) > _MOST_CHANGES:
        changes[_MOST_CHANGES:] = ["…"]
    return f"Changed: {', '.join(changes)}"


def _changes(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """The dotted keys, such as `study.sigma`, at which two recipes differ."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), (*path, key))
    elif json.dumps(old) != json.dumps(new):  # a tuple is a list once it has been stamped
        yield ".".join(path[1:])  # the first is the recipe's section, which says nothing
