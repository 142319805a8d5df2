"""When a job is current, whatever has become of Snakemake's own records.

A job's recipe is its params, its code and the files that it reads. Its fingerprint is a hash of
the recipe and of the fingerprints of the jobs that make its inputs. A finished job leaves a stamp:
the recipe, the fingerprint and each output's SHA-256. It is current while they still match.
"""

import functools
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selrate.pipeline.imports import imports_of, version_of
from selrate.pipeline.locations import LOGS, PROJECT
from selrate.pipeline.stamps import read_stamp
from selrate.support.schema import as_sequence
from selrate.support.sources import PACKAGE, first_digest, outline, source_files
from selrate.support.wording import listing

# The libraries whose version can change an output.
LIBRARIES = ("jinja2", "jupytext", "matplotlib", "nbformat", "numba", "numpy", "pandas", "scipy")

# The inputs by which a rule is given a user's files.
_USERS_INPUTS = ("plugins", "files")
_LOCATION = f"{PACKAGE.parent}/"


@dataclass(eq=False)
class Job:
    """One of Snakemake's jobs that runs a script of ours, with its files as the run began."""

    name: str
    """The rule, then its wildcards: `render_figure/joo/figure1`."""
    script: str
    input: dict[str, Any]
    """By name, a path or a list of them."""
    output: dict[str, str]
    wildcards: dict[str, str]
    params: dict[str, Any]
    """As JSON would give them back, since they are compared with a stamp's."""
    needs: list["Job"]
    """The jobs that make its inputs."""
    local: bool
    """Does it run on the run's own machine?"""

    def __post_init__(self) -> None:
        own = [file for key in _USERS_INPUTS for file in self.input.get(key, [])]
        self.users_code = [file for file in own if file.suffix == ".py"]
        self.imports = imports_of(*self.users_code)

        # For the provenance record: what is the user's, here and in the jobs before it.
        self.users_files = {file: first_digest(file) for file in (*own, *self.imports.files)}
        self.users_packages = dict(self.imports.packages)
        for need in self.needs:
            self.users_files |= need.users_files
            self.users_packages |= need.users_packages

        # `files` are those that it reads and no job makes.
        inputs = [path for paths in self.input.values() for path in as_sequence(paths)]
        made = {path for need in self.needs for path in need.output.values()}
        files = [path for path in inputs if str(path) not in made]
        files += sorted(self.imports.files)
        self.inputs = set(map(str, inputs))
        # The recipe has them by name alone, so that a folder can be moved.
        contents: dict[str, list[str]] = {}
        for file in files:
            contents.setdefault(file.name, []).append(first_digest(file))

        # `sources` has the SHA-256 of all the code and files that the recipe vouches for.
        self.sources = {file: first_digest(file) for file in files}
        code: dict[str, str | None] = {self.script: outline(PROJECT / self.script).digest}
        for file in (PROJECT / self.script, *files):
            if file.suffix == ".py":
                self.sources |= _sources_behind(file)
                code |= _code_behind(file)
        code.update(sorted(self.imports.packages.items()))
        self.recipe = {"params": self.params, "code": code, "files": contents}
        self.take_fingerprint()

    def take_fingerprint(self) -> None:
        # Every shard of a study has the same one, so it does not matter how many there are.
        before = sorted({need.fingerprint for need in self.needs})
        self.fingerprint: str = digest([self.recipe, before])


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
    # Their names must be the same wherever selrate is installed.
    modules = {str(file).removeprefix(_LOCATION): outline(file).digest[:16] for file in files[1:]}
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
    return f"Changed: {listing(_changes(stamp.recipe, job.recipe)) or 'its inputs'}"


def _changes(old: Any, new: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """The dotted keys, such as `study.sigma`, at which two recipes differ."""
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), (*path, key))
    else:
        yield ".".join(path[1:])  # the first is the recipe's section, which says nothing
