"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selrate.errors import InputError
from selrate.pipeline.config import load_config, overlaid, read_yaml
from selrate.pipeline.freshness import faults, read_stamp, stamp_path
from selrate.pipeline.jobs import Plan
from selrate.pipeline.locations import PROVENANCE, STAMPS, WORK
from selrate.pipeline.provenance import FORMAT
from selrate.pipeline.run import outputs


@dataclass(frozen=True)
class Verification:
    checked: int
    configfiles: list[str]
    faults: dict[str, str]
    """What is wrong with each output that is not current."""


def verify(configfiles: list[str] | None = None) -> Verification:
    """`configfiles` are the overlays to hold the outputs to; by default, the recorded ones."""
    record = _read_record()
    invocation = (
        record["invocation"] if configfiles is None else {"configfiles": configfiles, "config": {}}
    )
    overlay: dict[str, Any] = {}
    for changes in [
        *(read_yaml(Path(name)) for name in invocation["configfiles"]),
        invocation["config"],
    ]:
        overlay = overlaid(overlay, changes)
    plan = Plan(load_config(overlay))

    found: dict[str, str] = {}
    built = [
        job for job in plan.confirmations if any(Path(path).exists() for path in outputs([job]))
    ]
    for job in [*plan.default, *built]:
        entries = {
            path: record["outputs"][path] for path in outputs([job]) if path in record["outputs"]
        }
        vouched = {
            "fingerprint": next((entry["fingerprint"] for entry in entries.values()), None),
            "outputs": {path: entry["sha256"] for path, entry in entries.items()},
        }
        # The record cannot vouch for itself, nor for what the default run leaves out.
        if job in built or job.name == "provenance":
            vouched = read_stamp(stamp_path(job.name))
        found |= faults(outputs([job]), job.fingerprint, vouched)
    expected = outputs([*plan.default, *built])
    for path in sorted({*record["outputs"], *stamped_outputs()} - set(expected)):
        if Path(path).exists() and not Path(path).is_relative_to(WORK):
            found[path] = "left from another config"
    return Verification(len(expected), invocation["configfiles"], found)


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
