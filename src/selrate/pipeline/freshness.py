"""Freshness, defined once for the rules and for `selrate verify`.

A job's fingerprint covers its slice of the config, its inputs' fingerprints, the sources that its
script imports and the versions of the libraries they use. When a job ends it leaves a stamp: that
fingerprint and each output's SHA-256. It is current while both still match.
"""

import functools
import hashlib
import json
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from selrate.pipeline.locations import STAMPS
from selrate.support.sources import file_digest, imported_names, source_files

# The libraries whose version can change an output.
LIBRARIES = ("jinja2", "jupytext", "matplotlib", "nbformat", "numba", "numpy", "pandas", "scipy")


@dataclass(frozen=True)
class Job:
    name: str
    """The rule, then its wildcards: `render_figure/joo/figure1`."""
    script: Path
    spec: dict[str, Any]
    """Its slice of the config."""
    fingerprint: str
    needs: tuple["Job", ...]
    files: dict[str, Path]
    """What it reads besides its needs' outputs: published values, templates."""
    outputs: dict[str, str]

    @property
    def inputs(self) -> list[str]:
        return [path for job in self.needs for path in job.outputs.values()]


def fingerprint(script: Path, spec: Any, upstream: list[str], files: dict[str, Path]) -> str:
    contents = {label: _contents(path) for label, path in files.items()}
    # Keys are not sorted: the order of candidates, say, is part of a study.
    described = json.dumps([_contents(script), spec, upstream, contents])
    return hashlib.sha256(described.encode()).hexdigest()[:24]


@functools.cache
def digest_now(path: Path) -> str:
    """A source's SHA-256 when this process first looked, so that one plan sees one version."""
    return file_digest(path)


@functools.cache
def library_version(name: str) -> str:
    return metadata.version(name)


@functools.cache
def _contents(path: Path) -> list[str]:
    """Of a data file, or of a script with all that it imports."""
    files = source_files(path)
    imported = {name.partition(".")[0] for file in files for name in imported_names(file)}
    versions = [f"{name} {library_version(name)}" for name in LIBRARIES if name in imported]
    return [*map(digest_now, files), *versions]


def stamp_path(name: str) -> Path:
    return STAMPS / f"{name}.json"


def read_stamp(path: Path) -> dict[str, Any]:
    """A stamp that is absent or damaged vouches for nothing."""
    try:
        stamp = json.loads(path.read_bytes())
        return {"fingerprint": stamp["fingerprint"], "outputs": dict(stamp["outputs"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {"fingerprint": None, "outputs": {}}


def faults(outputs: list[str], expected: str, record: dict[str, Any]) -> dict[str, str]:
    """What is wrong with each of a job's outputs, going by a stamp or a provenance record."""
    found = {}
    for path in outputs:
        if not Path(path).is_file():
            found[path] = "missing"
        elif path in record["outputs"] and file_digest(Path(path)) != record["outputs"][path]:
            found[path] = "edited"
        elif path not in record["outputs"] or record["fingerprint"] != expected:
            found[path] = "out of date"
    return found


def is_stale(job: Job) -> bool:
    """Has it outputs that must not be used? One that has none is simply built when needed."""
    outputs = list(job.outputs.values())
    found = faults(outputs, job.fingerprint, read_stamp(stamp_path(job.name)))
    return bool(found) and list(found.values()) != ["missing"] * len(outputs)
