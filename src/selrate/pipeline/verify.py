"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selrate.pipeline.config import load_config
from selrate.pipeline.freshness import Job, faults, read_stamp, stamp_path
from selrate.pipeline.invocation import Invocation, overlay_of
from selrate.pipeline.jobs import Plan
from selrate.pipeline.locations import PROVENANCE, STAMPS, WORK
from selrate.pipeline.provenance import FORMAT
from selrate.pipeline.run import outputs
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


@dataclass(frozen=True)
class Verification:
    checked: int
    invocation: Invocation
    faults: dict[str, str]
    """What is wrong with each output that is not current."""


def verify(configfiles: list[str] | None = None) -> Verification:
    """`configfiles` are the overlays to hold the outputs to; by default, the recorded ones."""
    record = _read_record()
    invocation: Invocation = record["invocation"]
    if configfiles is not None:
        invocation = {"configfiles": configfiles, "config": {}}
    plan = Plan(load_config(overlay_of(invocation)), record["invocation"])

    found: dict[str, str] = {}
    optional = [job for job in plan.confirmations if any(map(os.path.exists, outputs([job])))]
    for job in [*plan.default, *optional]:
        stamp = read_stamp(stamp_path(job.name))
        # The record cannot vouch for itself, nor for what the default run leaves out.
        if job in optional or job.name == "provenance":
            found |= faults(outputs([job]), job.fingerprint, stamp) if STAMPS.is_dir() else {}
        else:
            found |= _against_record(job, record, stamp)
    expected = outputs([*plan.default, *optional])
    for path in sorted({*record["outputs"], *stamped_outputs()} - set(expected)):
        if Path(path).exists() and not Path(path).is_relative_to(WORK):
            found[path] = "left from another config"
    return Verification(len(expected), invocation, found)


def _against_record(job: Job, record: dict[str, Any], stamp: dict[str, Any]) -> dict[str, str]:
    entries = {
        path: record["outputs"][path] for path in outputs([job]) if path in record["outputs"]
    }
    vouched = {
        "fingerprint": next((entry["fingerprint"] for entry in entries.values()), None),
        "outputs": {path: entry["sha256"] for path, entry in entries.items()},
    }
    found = faults(outputs([job]), job.fingerprint, vouched)
    for path, fault in found.items():
        if fault == "edited" and stamp["outputs"].get(path) == file_digest(Path(path)):
            found[path] = "rebuilt since the record was written"
    return found


def stamped_outputs() -> dict[str, str]:
    """Every file that a job has made in this folder, with its SHA-256 at the time."""
    stamps = map(read_stamp, sorted(STAMPS.rglob("*.json")))
    return {path: digest for stamp in stamps for path, digest in stamp["outputs"].items()}


def _read_record() -> dict[str, Any]:
    if not PROVENANCE.is_file():
        raise InputError(
            f"there is no {PROVENANCE} here; it comes with the workflow's default target"
        )
    try:
        record = json.loads(PROVENANCE.read_bytes())
        if record["format"] <= FORMAT and all(
            e["sha256"] and e["fingerprint"] for e in record["outputs"].values()
        ):
            _ = record["invocation"]["configfiles"], record["invocation"]["config"]
            return dict(record)
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(
        f"{PROVENANCE} is edited, or comes from a later selrate; run the workflow again"
    )
