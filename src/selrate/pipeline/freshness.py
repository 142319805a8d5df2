"""When a job is current, whatever has become of Snakemake's own records.

A job's recipe is its params, its code, the files that it reads and its inputs' fingerprints. Its
fingerprint is the recipe's hash. A finished job leaves a stamp: the recipe, the fingerprint and
each output's SHA-256. It is current while they still match.
"""

import functools
import hashlib
import json
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Self

from selrate.pipeline.locations import LOGS, PROJECT, STAMPS, portable
from selrate.support.sources import file_digest, first_digest, outline, source_files

# The libraries whose version can change an output.
LIBRARIES = ("jinja2", "jupytext", "matplotlib", "nbformat", "numba", "numpy", "pandas", "scipy")

library_version = functools.cache(metadata.version)


@dataclass(eq=False)
class Job:
    """One of Snakemake's jobs that runs a script of ours."""

    name: str
    """The rule, then its wildcards: `render_figure/joo/figure1`."""
    script: str
    input: dict[str, Any]
    output: dict[str, str]
    wildcards: dict[str, str]
    recipe: dict[str, Any]
    needs: list["Job"]
    sources: dict[Path, str]
    """The SHA-256 of its code, and of the inputs that no job makes, as the run began."""

    @classmethod
    def of(cls, job: Any, script: str, needs: list["Job"]) -> Self:
        made = {path for need in needs for path in need.output.values()}
        files = {Path(file): first_digest(Path(file)) for file in job.input if file not in made}
        code, sources = dict[str, str](), dict(files)
        for file in (PROJECT / script, *(file for file in files if file.suffix == ".py")):
            code |= code_behind(file)
            sources |= {source: first_digest(source) for source in source_files(file)}
        contents = {f.name: [files[g] for g in files if g.name == f.name] for f in files}
        recipe = {"params": dict(job.params.items()), "code": code, "files": contents}
        output = {key: str(path) for key, path in job.output.items()}
        parts = dict(job.input.items()), output, dict(job.wildcards.items())
        return cls(job_name(job.log[0]), script, *parts, recipe, needs, sources)

    @functools.cached_property
    def fingerprint(self) -> str:
        # Every shard of a study has the same one, so it does not matter how many there are.
        return digest([self.recipe, sorted({need.fingerprint for need in self.needs})])


def job_name(log: str) -> str:
    return str(Path(log).relative_to(LOGS).with_suffix(""))


def digest(value: Any) -> str:
    # Keys are not sorted: the order of candidates, say, is part of a study.
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


@functools.cache
def code_behind(script: Path) -> dict[str, str]:
    """A digest of the script and of each module that it imports, and its libraries' versions."""
    files = source_files(script)
    imported = {name.partition(".")[0] for file in files for name in outline(file).imports}
    code = {portable(file): outline(file).digest[:16] for file in files}
    return code | {name: library_version(name) for name in LIBRARIES if name in imported}


def read_stamp(name: str) -> dict[str, Any]:
    """A stamp that is absent or damaged vouches for nothing."""
    try:
        stamp = json.loads((STAMPS / f"{name}.json").read_bytes())
        return stamp | {"fingerprint": stamp["fingerprint"], "outputs": dict(stamp["outputs"])}
    except (OSError, ValueError, KeyError, TypeError):
        return {"fingerprint": None, "outputs": {}}


def stamped_outputs() -> dict[str, str]:
    """Every file that a job has made in this folder, with its SHA-256 at the time."""
    names = [path.relative_to(STAMPS).with_suffix("") for path in STAMPS.rglob("*.json")]
    return {path: sha for name in names for path, sha in read_stamp(str(name))["outputs"].items()}


def faults(outputs: list[str], expected: str, stamp: dict[str, Any]) -> dict[str, str]:
    """What is wrong with each of a job's outputs."""
    found = {}
    for path in outputs:
        if not Path(path).is_file():
            found[path] = "missing"
        elif path in stamp["outputs"] and file_digest(Path(path)) != stamp["outputs"][path]:
            found[path] = "edited"
        elif path not in stamp["outputs"] or stamp["fingerprint"] != expected:
            found[path] = "out of date"
    return found


def why_stale(job: Job) -> str:
    """Why its outputs must not be used, if so. A job that has none is simply run when needed."""
    stamp, outputs = read_stamp(job.name), list(job.output.values())
    found = faults(outputs, job.fingerprint, stamp)
    if list(found.values()) == ["missing"] * len(outputs):
        return ""
    if "out of date" not in found.values():
        return "; ".join(f"{path} is {fault}" for path, fault in found.items())
    if "recipe" not in stamp:
        return "This version of the workflow did not write its outputs"
    changes = _changes(stamp["recipe"], job.recipe) or ["its inputs"]
    return f"Changed: {', '.join(changes[:6])}{', …' * (len(changes) > 6)}"


def _changes(old: Any, new: Any, key: str = "") -> list[str]:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [key] * (json.dumps(old) != json.dumps(new))
    prefix = "" if key in ("", "params", "code", "files") else f"{key}."
    return [c for k in old | new for c in _changes(old.get(k), new.get(k), prefix + k)]
