"""One run of the workflow, as the Snakefile sees it."""

import fcntl
import functools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from selrate.errors import InputError
from selrate.pipeline.config import load_config
from selrate.pipeline.freshness import Job, digest_now, is_stale
from selrate.pipeline.jobs import Plan
from selrate.pipeline.locations import LOCK, ORDERS, SHARDS, WORK
from selrate.sources import source_files

Wildcards = Sequence[str]


@contextmanager
def _stopping() -> Iterator[None]:
    """Snakemake would add a traceback to the message."""
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        raise SystemExit(2) from None


class Run:
    def __init__(
        self, overlay: Mapping[str, Any], files: Iterable[Path], settings: Mapping[str, Any]
    ) -> None:
        """`overlay` is Snakemake's merge of the config `files` and the `--config` settings."""
        with _stopping():
            self.config = load_config(overlay)
            self.plan = Plan(self.config)
        self.invocation = {
            "configfiles": [os.path.relpath(f) for f in files],
            "config": dict(settings),
        }

    def inputs(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """An input function. A stale job also gets a file that is newer than its outputs."""

        def listed(wildcards: Wildcards) -> list[str]:
            job = self.plan.jobs[self.name(rule, wildcards)]
            return [*job.inputs, *([os.path.relpath(self._now.name)] if is_stale(job) else [])]

        return listed

    def command(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """A params function: the words of the job's command."""

        def words(wildcards: Wildcards) -> list[str]:
            job = self.plan.jobs[self.name(rule, wildcards)]
            return [sys.executable, "-P", str(job.script), job.name]

        return words

    @staticmethod
    def name(rule: str, wildcards: Wildcards) -> str:
        return "/".join([rule, *wildcards])

    @functools.cached_property
    def _now(self) -> Any:
        # Private to this process and deleted with it, so planning never affects another run.
        Path(".snakemake").mkdir(exist_ok=True)
        return tempfile.NamedTemporaryFile(dir=".snakemake", prefix="out-of-date-")

    def start(self) -> None:
        """Take the folder's lock, disown the jobs of any killed run, and write this run's orders."""
        with _stopping():
            self._lock = take_lock()
        # A job writes into its run's scratch folder and then moves the result into place. Once
        # that folder is gone, a job that outlived its run has nothing to move.
        for folder in [*WORK.glob("scratch-*"), ORDERS]:
            shutil.rmtree(folder, ignore_errors=True)
        for data in SHARDS.glob("*/*/*.data"):
            if f"generate/{data.relative_to(SHARDS).with_suffix('')}" not in self.plan.jobs:
                data.unlink()
        scratch = os.path.relpath(tempfile.mkdtemp(dir=WORK, prefix="scratch-"))
        for job in self.plan.jobs.values():
            path = ORDERS / f"{job.name}.json"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(self._order(job) | {"scratch": scratch}))

    def _order(self, job: Job) -> dict[str, Any]:
        read = [*source_files(job.script), *job.files.values()]
        return {
            "spec": job.spec,
            "fingerprint": job.fingerprint,
            "outputs": job.outputs,
            "needs": {
                n.name: {"fingerprint": n.fingerprint, "outputs": n.outputs} for n in job.needs
            },
            "files": {label: str(path) for label, path in job.files.items()},
            "digests": {str(path): digest_now(path) for path in read},
            "invocation": self.invocation,
        }


def take_lock() -> Any:
    """The folder's lock, held until the returned file is closed or the process ends, however."""
    WORK.mkdir(parents=True, exist_ok=True)
    lock = LOCK.open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            "another run is using this folder; wait for it to end, or use another folder"
        ) from None
    return lock


def outputs(jobs: Iterable[Job]) -> list[str]:
    """The public outputs of these jobs."""
    paths = (path for job in jobs for path in job.outputs.values())
    return [path for path in paths if not Path(path).is_relative_to(WORK)]
