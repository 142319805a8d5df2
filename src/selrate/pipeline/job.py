"""A job as its script sees it: the rule's input, output, params and wildcards, by name."""

import functools
import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from selrate.pipeline.folder import keep_foreign
from selrate.pipeline.freshness import Job, job_name, paths_in
from selrate.pipeline.imports import version_of
from selrate.pipeline.locations import run_folder
from selrate.pipeline.stamps import Stamp, read_stamp, stamp_path
from selrate.studies.plugins import load_plugins
from selrate.support import forkserver
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


@dataclass(frozen=True)
class RunningJob:
    input: SimpleNamespace
    output: SimpleNamespace
    """Drafts, which are moved into place when the script succeeds."""
    params: SimpleNamespace
    wildcards: SimpleNamespace
    threads: int
    needs: dict[str, dict[str, Any]]
    """The jobs that made its inputs: each one's script, fingerprint and outputs."""
    users_record: dict[str, dict[str, str]]
    """The user's `files` and `packages` that are behind its outputs."""

    def named(self, paths: list[Path]) -> dict[str, Path]:
        """These inputs, by the name of the study, analysis or exhibit that each belongs to."""
        names = {path: job for job, need in self.needs.items() for path in need["outputs"]}
        return {names[str(path)].partition("/")[2]: path for path in paths}


@contextmanager
def stopping() -> Iterator[None]:
    """Bad input or a failing disk ends the process with one message, and no traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        raise SystemExit(2) from None


def write_down(job: Job, *, local: bool) -> None:
    """In the run's own process, for `current_job` to read."""
    described = {
        "name": job.name,
        "input": {key: _each(_as_utf8, paths) for key, paths in job.input.items()},
        "output": job.output,
        "wildcards": job.wildcards,
        "recipe": job.recipe,
        "fingerprint": job.fingerprint,
        "needs": {need.name: _promise(need) for need in job.needs},
        "sources": {_as_utf8(path): digest for path, digest in job.sources.items()},
        # A cluster's node may have its own copy of a file, and so takes these for itself.
        "ctimes": [_first_ctime(path) for path in job.sources if local],
        "users_code": list(map(_as_utf8, job.users_code)),
        "users_record": job.users_record,
        "packages": job.imports.packages,
        "unfound": list(job.imports.unfound),
    }
    path = run_folder() / f"{job.name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(described))


def _promise(job: Job) -> dict[str, Any]:
    return {"script": job.script, "fingerprint": job.fingerprint, "outputs": [*job.output.values()]}


def _as_utf8(path: str | Path) -> str:
    """Jobs run in Python's UTF-8 mode, whatever the locale of the run."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


def _each(function: Callable[[Any], Any], paths: Any) -> Any:
    """A named input is one path or several."""
    return function(paths) if isinstance(paths, str) else list(map(function, paths))


@functools.cache
def _first_ctime(path: Path) -> int:
    """When a file last changed. No program can set this back, so an undone edit shows too."""
    return path.stat().st_ctime_ns


@contextmanager
def current_job() -> Iterator[RunningJob]:
    """The job that the command line names. Its outputs appear whole and stamped, or not at all."""
    log, threads, latency = sys.argv[1:]
    with stopping():
        description = run_folder() / f"{job_name(log)}.json"
        _await(description.exists, float(latency))
        job = json.loads(description.read_bytes())
        if job["users_code"]:
            forkserver.start_afresh()
        ctimes = job["ctimes"] or [_first_ctime(Path(name)) for name in job["sources"]]
        loaded = set(sys.modules)
        inputs = {key: _each(Path, paths) for key, paths in job["input"].items()}
        with tempfile.TemporaryDirectory(dir=run_folder()) as scratch:
            drafts = {key: Path(scratch, key + Path(p).suffix) for key, p in job["output"].items()}
            try:
                load_plugins(inputs.get("plugins", ()))
                yield RunningJob(
                    input=SimpleNamespace(**inputs),
                    output=SimpleNamespace(**drafts),
                    params=SimpleNamespace(**job["recipe"]["params"]),
                    wildcards=SimpleNamespace(**job["wildcards"]),
                    threads=int(threads),
                    needs=job["needs"],
                    users_record=job["users_record"],
                )
            finally:
                # After a failure too, since a changed file may be its cause.
                _check_inputs(job, float(latency))
                _check_sources(job, ctimes)
            if job["users_code"]:
                _check_imports(job, sys.modules.keys() - loaded)
            _publish(job, {job["output"][key]: draft for key, draft in drafts.items()})


def _await(visible: Callable[[], bool], seconds: float) -> None:
    """Snakemake waits for declared files only, and on a cluster any file may appear late."""
    deadline = time.monotonic() + seconds
    while not visible() and time.monotonic() < deadline:
        time.sleep(0.2)


def _check_inputs(job: dict[str, Any], latency: float) -> None:
    """What it read from other jobs must be what they wrote for this run."""
    needs = job["needs"].items()
    _await(lambda: all(read_stamp(n).fingerprint == j["fingerprint"] for n, j in needs), latency)
    read = set(paths_in(job["input"]))
    for name, need in needs:
        for path in read.intersection(need["outputs"]):
            if fault := read_stamp(name).fault(path, need["fingerprint"]):
                raise InputError(f"its input {path} is {fault}; run again to rebuild it")


def _check_sources(job: dict[str, Any], ctimes: list[int]) -> None:
    """Its code, files and packages must have stayed as its fingerprint has them."""
    for (name, digest), ctime in zip(job["sources"].items(), ctimes, strict=True):
        path = Path(name)
        if not path.exists() or path.stat().st_ctime_ns != ctime or file_digest(path) != digest:
            raise InputError(f"{path} was edited during the run; run again")
    for package, version in job["packages"].items():
        if version_of(package) != version:
            raise InputError(f"the package {package} changed during the run; run again")


def _check_imports(job: dict[str, Any], modules: set[str]) -> None:
    """Refuse any of these modules that is the user's, but that reading their code did not find."""
    folders = [Path(name).resolve().parent for name in job["users_code"]]
    for name in modules:
        package = name.partition(".")[0]
        file = Path(str(getattr(sys.modules[name], "__file__", "")))
        beside = any(f == file.parent or file.is_relative_to(f / package) for f in folders)
        if not (beside or package in job["unfound"]) or package == "selrate":
            continue
        if file.is_file() and not any(map(file.samefile, job["sources"])):
            raise InputError(
                f"your code imports {file} by a computed name or after changing sys.path, so an "
                "edit of it would go unseen; list it under the method's `files`, or `plugins`"
            )


def _publish(job: dict[str, Any], drafts: dict[str, Path]) -> None:
    """Move each draft to its output's path, and stamp it."""
    for message in keep_foreign(job["name"], drafts):
        print(f"Warning: {message}")
    digests = {path: file_digest(draft) for path, draft in drafts.items()}
    stamp_draft = next(iter(drafts.values())).with_name("stamp")
    stamp_draft.write_text(json.dumps(Stamp(job["fingerprint"], digests, job["recipe"])._asdict()))
    # What the job made before and makes no longer, such as a format, would pass for current.
    before = read_stamp(job["name"])
    for path in filter(before.wrote, before.outputs.keys() - digests):
        Path(path).unlink()
    # The stamp goes first, so that no output is ever without one.
    stamp = stamp_path(job["name"])
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp_draft.replace(stamp)
    for path, draft in drafts.items():
        shutil.move(draft, path)
