"""One job, as its script sees it: what to read, and where to write."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selrate.pipeline.freshness import Job, digest_now, faults, read_stamp, stamp_path
from selrate.pipeline.locations import PROJECT, order_path
from selrate.support.errors import InputError
from selrate.support.sources import file_digest, source_files


@dataclass(frozen=True)
class Order:
    spec: dict[str, Any]
    needs: dict[str, dict[str, Any]]
    """By job name: its script, its fingerprint, and its outputs by label."""
    files: dict[str, Path]
    outputs: dict[str, Path]
    """Where to write. The files are moved into place when the script succeeds."""
    threads: int

    def inputs(self, label: str) -> dict[str, Path]:
        """The input with this label from each job that has one, by the name of what it makes."""
        return {
            name.partition("/")[2] or name: Path(need["outputs"][label])
            for name, need in self.needs.items()
            if label in need["outputs"]
        }

    def input(self, label: str) -> Path:
        (path,) = self.inputs(label).values()
        return path


def order_of(job: Job) -> dict[str, Any]:
    """What the run writes down for `ordered` to read."""
    read = [file for path in (job.script, *job.files.values()) for file in source_files(path)]
    return {
        "spec": job.spec,
        "fingerprint": job.fingerprint,
        "outputs": job.outputs,
        "needs": {
            need.name: {
                "script": str(need.script.relative_to(PROJECT)),
                "fingerprint": need.fingerprint,
                "outputs": need.outputs,
            }
            for need in job.needs
        },
        "files": {label: _as_utf8(path) for label, path in job.files.items()},
        "digests": {_as_utf8(path): digest_now(path) for path in read},
    }


def _as_utf8(path: Path) -> str:
    """Jobs run in Python's UTF-8 mode, whatever the locale of the run."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")


@contextmanager
def stopping(prefix: str = "") -> Iterator[None]:
    """Bad input or a failing disk ends the process with one message, and no traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"Error: {prefix}{error}", file=sys.stderr, flush=True)
        raise SystemExit(2) from None


@contextmanager
def ordered() -> Iterator[Order]:
    """The job that the command line names. Its outputs appear whole, stamped, or not at all."""
    name, threads = sys.argv[1:]
    with stopping(f"{name}: "), tempfile.TemporaryDirectory(dir=order_path(name).parent) as scratch:
        order = json.loads(order_path(name).read_bytes())
        _check_inputs(order["needs"])
        drafts = {
            label: Path(scratch, label + Path(path).suffix)
            for label, path in order["outputs"].items()
        }
        files = {label: Path(path) for label, path in order["files"].items()}
        yield Order(order["spec"], order["needs"], files, drafts, int(threads))
        _check_sources(order["digests"])
        _publish(name, order, drafts, Path(scratch, "stamp"))


def _check_inputs(needs: dict[str, Any]) -> None:
    for name, need in needs.items():
        stamp = read_stamp(stamp_path(name))
        for path, fault in faults(
            list(need["outputs"].values()), need["fingerprint"], stamp
        ).items():
            raise InputError(f"its input {path} is {fault}; run again to rebuild it")


def _check_sources(digests: dict[str, str]) -> None:
    for path, digest in digests.items():
        if file_digest(Path(path)) != digest:
            raise InputError(f"{path} was edited during the run; run again")


def _publish(name: str, order: dict[str, Any], drafts: dict[str, Path], draft_stamp: Path) -> None:
    digests = {order["outputs"][label]: file_digest(draft) for label, draft in drafts.items()}
    draft_stamp.write_text(json.dumps({"fingerprint": order["fingerprint"], "outputs": digests}))
    stamp = stamp_path(name)
    # What the job made before and makes no longer, such as a format, would pass for current.
    for path, digest in read_stamp(stamp)["outputs"].items():
        if path not in digests and Path(path).is_file() and file_digest(Path(path)) == digest:
            Path(path).unlink()
    for label, draft in drafts.items():
        shutil.move(draft, order["outputs"][label])
    stamp.parent.mkdir(parents=True, exist_ok=True)
    draft_stamp.replace(stamp)
