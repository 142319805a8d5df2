"""What the run writes down for each job, whose script runs in another process."""

import functools
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from selrate.pipeline.freshness import Job
from selrate.pipeline.locations import run_folder


class Order(NamedTuple):
    """A `Job` as plain values."""

    name: str
    input: dict[str, Any]
    output: dict[str, str]
    wildcards: dict[str, str]
    recipe: dict[str, Any]
    fingerprint: str
    needs: dict[str, dict[str, Any]]
    sources: dict[str, str]
    ctimes: list[int]
    """Of the sources. Empty on a cluster, where a node may have its own copy of a file."""
    users_code: list[str]
    users_record: dict[str, dict[str, str]]
    packages: dict[str, str]
    unfound: list[str]


def write_order(job: Job, *, local: bool) -> None:
    order = Order(
        name=job.name,
        input={key: each_path(_as_utf8, paths) for key, paths in job.input.items()},
        output=job.output,
        wildcards=job.wildcards,
        recipe=job.recipe,
        fingerprint=job.fingerprint,
        needs={need.name: _summary(need) for need in job.needs},
        sources={_as_utf8(path): digest for path, digest in job.sources.items()},
        ctimes=[first_ctime(path) for path in job.sources if local],
        users_code=list(map(_as_utf8, job.users_code)),
        users_record=job.users_record,
        packages=job.imports.packages,
        unfound=list(job.imports.unfound),
    )
    path = run_folder() / f"{job.name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(order))


def read_order(job: str, latency: float) -> Order:
    path = run_folder() / f"{job}.json"
    wait_until(path.exists, latency)
    return Order(*json.loads(path.read_bytes()))


def wait_until(visible: Callable[[], bool], seconds: float) -> None:
    """Snakemake waits for declared files only, and on a cluster any file may appear late."""
    deadline = time.monotonic() + seconds
    while not visible() and time.monotonic() < deadline:
        time.sleep(0.2)


def each_path(function: Callable[[Any], Any], paths: Any) -> Any:
    """A named input is one path or several."""
    return function(paths) if isinstance(paths, str) else list(map(function, paths))


@functools.cache
def first_ctime(path: Path) -> int:
    """When a file last changed. No program can set this back, so an undone edit shows too."""
    return path.stat().st_ctime_ns


def _summary(job: Job) -> dict[str, Any]:
    return {"script": job.script, "fingerprint": job.fingerprint, "outputs": [*job.output.values()]}


def _as_utf8(path: str | Path) -> str:
    """Jobs run in Python's UTF-8 mode, whatever the locale of the run."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")
