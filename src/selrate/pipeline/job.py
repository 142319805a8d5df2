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
from typing import Any

from selrate.pipeline.checks import held_to
from selrate.pipeline.folder import keep_foreign
from selrate.pipeline.freshness import job_name
from selrate.pipeline.locations import run_folder
from selrate.pipeline.orders import Order, each_path, read_order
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


@contextmanager
def current_job() -> Iterator[RunningJob]:
    """The job that the command line names. Its outputs appear whole and stamped, or not at all."""
    log, threads, latency = sys.argv[1:]
    with stopping():
        order = read_order(job_name(log), float(latency))
        if order.users_code and forks.is_forked:
            # It may need what a fork lacks: exit handlers, flushed files and its own workers.
            raise forks.NeedsFreshInterpreter
        inputs = {key: each_path(Path, paths) for key, paths in order.input.items()}
        with tempfile.TemporaryDirectory(dir=run_folder()) as scratch:
            drafts = {key: Path(scratch, key + Path(p).suffix) for key, p in order.output.items()}
            with held_to(order, float(latency)):
                load_plugins(inputs.get("plugins", ()))
                yield RunningJob(
                    input=SimpleNamespace(**inputs),
                    output=SimpleNamespace(**drafts),
                    params=SimpleNamespace(**order.recipe["params"]),
                    wildcards=SimpleNamespace(**order.wildcards),
                    threads=int(threads),
                    needs=order.needs,
                    users_record=order.users_record,
                )
            _publish(order, {order.output[key]: draft for key, draft in drafts.items()})


def _publish(order: Order, drafts: dict[str, Path]) -> None:
    """Move each draft to its output's path, and stamp it."""
    for message in keep_foreign(order.name, drafts):
        print(f"Warning: {message}")
    digests = {path: file_digest(draft) for path, draft in drafts.items()}
    stamp_draft = next(iter(drafts.values())).with_name("stamp")
    stamp_draft.write_text(json.dumps(Stamp(order.fingerprint, digests, order.recipe)._asdict()))
    # What the job made before and makes no longer, such as a format, would pass for current.
    before = read_stamp(order.name)
    for path in filter(before.wrote, before.outputs.keys() - digests):
        Path(path).unlink()
    # The stamp goes first, so that no output is ever without one.
    stamp = stamp_path(order.name)
    stamp.parent.mkdir(parents=True, exist_ok=True)
    stamp_draft.replace(stamp)
    for path, draft in drafts.items():
        shutil.move(draft, path)
