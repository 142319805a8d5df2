"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
import os
from typing import Any

from selrate.pipeline.backstop import jobs_of
from selrate.pipeline.folder import public
from selrate.pipeline.locations import PROVENANCE, STAMPS
from selrate.pipeline.overlays import checked
from selrate.pipeline.provenance import FORMAT
from selrate.pipeline.stamps import Stamp, all_stamps, read_stamp, recorded_stamps
from selrate.support.errors import InputError


def verify(configfiles: list[str]) -> tuple[dict[str, str | None], list[str]]:
    """Each output's fault, if it has one; and the overlays, by default the recorded ones."""
    record, typed = _read_record()
    files, typed = configfiles or record["invocation"]["configfiles"], [] if configfiles else typed
    jobs, found = jobs_of(list(map(checked, files)), typed), dict[str, str | None]()
    for name in ("report", "provenance"):
        jobs[name].params["invocation"] = record["invocation"]
        del jobs[name].fingerprint  # so that it is worked out again
    recorded = recorded_stamps()
    for job in jobs.values():
        stamp = read_stamp(job.name)
        for path in public(job.output.values()):
            own = stamp.fault(path, job.fingerprint)
            if job in jobs["provenance"].needs:
                found[path] = recorded.get(path, Stamp()).fault(path, job.fingerprint)
                if found[path] == "edited" and stamp.wrote(path):
                    found[path] = "rebuilt since the record was written"
            elif own != "missing":
                # The record cannot vouch for itself, nor for what the default run leaves out.
                found[path] = own if STAMPS.is_dir() else None
    left = public(sorted((recorded | all_stamps()).keys() - found))
    found |= dict.fromkeys(filter(os.path.exists, left), "left from another config")
    return found, [*files, *["--config"] * bool(typed)]


def _read_record() -> tuple[dict[str, Any], list[str]]:
    """The record, and its `--config` settings."""
    if not PROVENANCE.is_file():
        raise InputError(f"there is no {PROVENANCE} here; it comes with the default target")
    try:
        record = json.loads(PROVENANCE.read_bytes())
        invocation = record["invocation"]
        parsed = [f"{key}={json.dumps(value)}" for key, value in invocation["config"].items()]
        if "configfiles" in invocation and recorded_stamps() and record["format"] <= FORMAT:
            return record, invocation.get("settings", parsed)
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(
        f"{PROVENANCE} is edited, or comes from a later selrate; run the workflow again"
    )
