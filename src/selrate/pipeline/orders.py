"""What the run writes down for each job, whose script runs in another process."""

import copy
import functools
import os
import pickle
import time
from collections.abc import Callable
from pathlib import Path, PosixPath
from typing import Any

from selrate.pipeline.freshness import Job
from selrate.pipeline.locations import run_folder


def write_order(job: Job) -> None:
    order = _alone(job)
    order.needs = list(map(_alone, job.needs))
    # A cluster's node may have its own copy of a file, so it looks for itself.
    ctimes = [first_ctime(path) for path in job.sources if job.local]
    path = run_folder() / f"{job.name}.order"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pickler = pickle.Pickler(file)
        pickler.dispatch_table = {PosixPath: _in_utf8}
        pickler.dump((order, ctimes))


def read_order(name: str, latency: float) -> tuple[Job, list[int]]:
    """The job, and when each of its sources last changed."""
    path = run_folder() / f"{name}.order"
    wait_until(path.exists, latency)
    job, ctimes = pickle.loads(path.read_bytes())
    return job, ctimes or list(map(first_ctime, job.sources))


def wait_until(visible: Callable[[], bool], seconds: float) -> None:
    """Snakemake waits for declared files only, and on a cluster any file may appear late."""
    deadline = time.monotonic() + seconds
    while not visible() and time.monotonic() < deadline:
        time.sleep(0.2)


@functools.cache
def first_ctime(path: Path) -> int:
    """When a file last changed. No program can set this back, so an undone edit shows too."""
    return path.stat().st_ctime_ns


def _alone(job: Job) -> Job:
    """Without the jobs before it, which may be thousands."""
    alone = copy.copy(job)
    alone.needs = []
    return alone


def _in_utf8(path: Path) -> tuple[Any, ...]:
    """How to make the path again in a job, which is in UTF-8 mode whatever the run's locale."""
    return Path, (os.fsencode(path).decode("utf-8", "surrogateescape"),)
