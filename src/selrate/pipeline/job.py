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

from selrate.pipeline.freshness import Job, faults, job_name, read_stamp
from selrate.pipeline.locations import RUN_VARIABLE, STAMPS
from selrate.studies.plugins import load_plugins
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


def write_down(job: Job) -> None:
    """In the run's own process, for `current_job` to read."""
    needs = {
        n.name: {"script": n.script, "fingerprint": n.fingerprint, "outputs": [*n.output.values()]}
        for n in job.needs
    }
    path = Path(os.environ[RUN_VARIABLE], f"{job.name}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    described = vars(job) | {"fingerprint": job.fingerprint, "needs": needs}
    # Jobs run in Python's UTF-8 mode, whatever the locale of the run.
    as_utf8 = functools.partial(_each, lambda p: os.fsencode(p).decode("utf-8", "surrogateescape"))
    sources = dict(zip(as_utf8(job.sources), job.sources.values(), strict=True))
    inputs = {key: as_utf8(paths) for key, paths in job.input.items()}
    path.write_text(json.dumps(described | {"input": inputs, "sources": sources}))


def _each(function: Callable[[Any], Any], paths: Any) -> Any:
    """A named input is one path or several."""
    return function(paths) if isinstance(paths, str) else list(map(function, paths))


@contextmanager
def current_job() -> Iterator[RunningJob]:
    """The job that the command line names. Its outputs appear whole and stamped, or not at all."""
    log, threads, latency = sys.argv[1:]
    folder = Path(os.environ[RUN_VARIABLE])
    with stopping():
        _await((path := folder / f"{job_name(log)}.json").exists, float(latency))
        job = json.loads(path.read_bytes())
        inputs = {key: _each(Path, paths) for key, paths in job["input"].items()}
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            drafts = {key: Path(scratch, key + Path(p).suffix) for key, p in job["output"].items()}
            parts = (inputs, drafts, job["recipe"]["params"], job["wildcards"])
            input, output, params, wildcards = (SimpleNamespace(**part) for part in parts)
            try:
                load_plugins(inputs.get("plugins", ()))
                yield RunningJob(input, output, params, wildcards, int(threads), job["needs"])
            finally:
                _check_inputs(job, float(latency))
            _publish(job, {job["output"][key]: draft for key, draft in drafts.items()})


def _await(visible: Callable[[], bool], seconds: float) -> None:
    """Snakemake waits for declared files only, and on a cluster any file may appear late."""
    deadline = time.monotonic() + seconds
    while not visible() and time.monotonic() < deadline:
        time.sleep(0.2)


def _check_inputs(job: dict[str, Any], latency: float) -> None:
    needs, read = job["needs"].items(), set[str]()
    for paths in job["input"].values():
        _each(read.add, paths)
    _await(lambda: all(read_stamp(n)["fingerprint"] == j["fingerprint"] for n, j in needs), latency)
    for name, need in needs:
        used = [path for path in need["outputs"] if path in read]
        for path, fault in faults(used, need["fingerprint"], read_stamp(name)).items():
            raise InputError(f"its input {path} is {fault}; run again to rebuild it")
    for path, digest in job["sources"].items():
        if file_digest(Path(path)) != digest:
            raise InputError(f"{path} was edited during the run; run again")


def _publish(job: dict[str, Any], drafts: dict[str, Path]) -> None:
    digests = {path: file_digest(draft) for path, draft in drafts.items()}
    draft = next(iter(drafts.values())).with_name("stamp")
    record = {"fingerprint": job["fingerprint"], "outputs": digests, "recipe": job["recipe"]}
    draft.write_text(json.dumps(record))
    # What the job made before and makes no longer, such as a format, would pass for current.
    for path, digest in read_stamp(job["name"])["outputs"].items():
        if path not in digests and Path(path).is_file() and file_digest(Path(path)) == digest:
            Path(path).unlink()
    # The stamp goes first, so that no output is ever without one.
    (stamp := STAMPS / f"{job['name']}.json").parent.mkdir(parents=True, exist_ok=True)
    draft.replace(stamp)
    for path, draft in drafts.items():
        shutil.move(draft, path)
