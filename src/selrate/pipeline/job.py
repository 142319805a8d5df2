"""A job as its script sees it: the rule's input, output, params and wildcards, by name."""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from selrate.pipeline.checks import check_imports, check_input, check_sources
from selrate.pipeline.folder import keep_foreign
from selrate.pipeline.freshness import Job, job_name
from selrate.pipeline.locations import run_folder
from selrate.pipeline.orders import read_order
from selrate.pipeline.stamps import Stamp, read_stamp, stamp_path
from selrate.studies.plugins import load_plugins
from selrate.support import forks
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
    order: Job
    """All that the run knows of it."""


@contextmanager
def stopping() -> Iterator[None]:
    """Bad input or a failing disk ends the process with one message, and no traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
        raise SystemExit(2) from None


@contextmanager
def current_job() -> Iterator[RunningJob]:
    """The job that the command line names. Its outputs appear whole and stamped, or not at all."""
    log, threads, latency = sys.argv[1:]
    with stopping():
        job, ctimes = read_order(job_name(log), float(latency))
        if job.users_code and forks.is_forked:
            # It may need what a fork lacks: exit handlers, flushed files and its own workers.
            raise forks.NeedsFreshInterpreter
        modules_before = set(sys.modules)
        with tempfile.TemporaryDirectory(dir=run_folder()) as scratch:
            drafts = {key: Path(scratch, key + Path(p).suffix) for key, p in job.output.items()}
            try:
                load_plugins(job.input.get("plugins", ()))
                yield RunningJob(
                    input=SimpleNamespace(**job.input),
                    output=SimpleNamespace(**drafts),
                    params=SimpleNamespace(**job.params),
                    wildcards=SimpleNamespace(**job.wildcards),
                    threads=int(threads),
                    order=job,
                )
            finally:
                # After a failure too, since a changed file may be its cause.
                for need in job.needs:
                    check_input(job, need, float(latency))
                check_sources(job, ctimes)
            if job.users_code:
                check_imports(job, sys.modules.keys() - modules_before)
            _publish(job, {job.output[key]: draft for key, draft in drafts.items()}, scratch)


def _publish(job: Job, drafts: dict[str, Path], scratch: str) -> None:
    """Move each draft to its output's path, and stamp it."""
    for message in keep_foreign(job.name, drafts):
        print(f"Warning: {message}")
    digests = {path: file_digest(draft) for path, draft in drafts.items()}
    stamp_draft = Path(scratch, "stamp")
    stamp_draft.write_text(json.dumps(Stamp(job.fingerprint, digests, job.recipe)._asdict()))
    # What the job made before and makes no longer, such as a format, would pass for current.
    before = read_stamp(job.name)
    for path in filter(before.wrote, before.outputs.keys() - digests):
        Path(path).unlink()
    # The stamp goes first, so that no output is ever without one.
    stamp = stamp_path(job.name)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp_draft.replace(stamp)
    for path, draft in drafts.items():
        shutil.move(draft, path)
