"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
import os
from typing import Any

from selrate.pipeline.backstop import jobs_of
from selrate.pipeline.folder import public
from selrate.pipeline.freshness import faults, read_stamp, stamped_outputs
from selrate.pipeline.locations import PROVENANCE, STAMPS
from selrate.pipeline.overlays import checked
from selrate.pipeline.provenance import FORMAT
from selrate.support.errors import InputError


def verify(configfiles: list[str]) -> tuple[dict[str, str | None], list[str]]:
    """Each output's fault, if it has one; and the overlays, by default the recorded ones."""
    record, typed = _read_record()
    files, typed = configfiles or record["invocation"]["configfiles"], [] if configfiles else typed
    jobs, found = jobs_of(list(map(checked, files)), typed), dict[str, str | None]()
    for name in ("report", "provenance"):
        jobs[name].params["invocation"] = record["invocation"]
        del jobs[name].fingerprint  # so that it is worked out again
    for job in jobs.values():
        stamp = read_stamp(job.name)
        for path in public(job.output.values()):
            own = faults([path], job.fingerprint, stamp).get(path)
            if job in jobs["provenance"].needs:
                entry = record["outputs"].get(path)
                vouched = entry | {"outputs": {path: entry["sha256"]}} if entry else {"outputs": {}}
                found[path] = faults([path], job.fingerprint, vouched).get(path)
                if found[path] == "edited" and path in stamp["outputs"] and own != "edited":
                    found[path] = "rebuilt since the record was written"
            elif own != "missing":
                # The record cannot vouch for itself, nor for what the default run leaves out.
                found[path] = own if STAMPS.is_dir() else None
    left = public(sorted({*record["outputs"], *stamped_outputs()} - found.keys()))
    found |= dict.fromkeys(filter(os.path.exists, left), "left from another config")
    return found, [*files, *["--config"] * bool(typed)]


def _read_record() -> tuple[dict[str, Any], list[str]]:
    """The record, and its `--config` settings."""
    if not PROVENANCE.is_file():
        raise InputError(f"there is no {PROVENANCE} here; it comes with the default target")
    try:
        record = json.loads(PROVENANCE.read_bytes())
        entries, invocation = record["outputs"].values(), record["invocation"]
        parsed = [f"{key}={json.dumps(value)}" for key, value in invocation["config"].items()]
        complete = "configfiles" in invocation and all(
            e["sha256"] and e["fingerprint"] for e in entries
        )
        if complete and record["format"] <= FORMAT:
            return record, invocation.get("settings", parsed)
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise InputError(
        f"{PROVENANCE} is edited, or comes from a later selrate; run the workflow again"
    )
