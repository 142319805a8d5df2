"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
from contextlib import suppress
from pathlib import Path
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
    invocation, settings = _recorded_invocation()
    if configfiles:
        settings = []
    else:
        configfiles = invocation["configfiles"]
    jobs = jobs_of(list(map(checked, configfiles)), settings)
    # These two quote the command line that built them, which need not be spelt like this one.
    for name in ("report", "provenance"):
        jobs[name].params["invocation"] = invocation
        jobs[name].take_fingerprint()

    recorded = recorded_stamps()
    found: dict[str, str | None] = {}
    for job in jobs.values():
        stamp = read_stamp(job.name)
        for path in public(job.output.values()):
            if job in jobs["provenance"].needs:
                found[path] = recorded.get(path, Stamp()).fault(path, job.fingerprint)
                if found[path] == "edited" and stamp.wrote(path):
                    found[path] = "rebuilt since the record was written"
            elif Path(path).is_file():
                # The record cannot vouch for itself, nor for what the default run leaves out.
                # Stamps can, unless the results were passed on without them.
                found[path] = stamp.fault(path, job.fingerprint) if STAMPS.is_dir() else None
    for path in public(recorded | all_stamps()):
        if Path(path).exists():
            found.setdefault(path, "left from another config")
    if settings:
        return found, [*configfiles, "--config"]
    return found, configfiles


def _recorded_invocation() -> tuple[dict[str, Any], list[str]]:
    """How the recorded run was invoked, and its `--config` settings."""
    if not PROVENANCE.is_file():
        raise InputError(f"there is no {PROVENANCE} here; it comes with the default target")
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        record = json.loads(PROVENANCE.read_bytes())
        invocation = record["invocation"]
        # The first release recorded the settings only as it had parsed them.
        parsed = [f"{key}={json.dumps(value)}" for key, value in invocation["config"].items()]
        if "configfiles" in invocation and recorded_stamps() and record["format"] <= FORMAT:
            return invocation, invocation.get("settings", parsed)
    raise InputError(
        f"{PROVENANCE} is edited, or comes from a later selrate; run the workflow again"
    )
