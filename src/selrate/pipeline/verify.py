"""Checks the folder's outputs against the provenance record and today's config and code."""

import json
import os
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from snakemake.api import SnakemakeApi
from snakemake.settings import types as settings

from selrate.pipeline.folder import public
from selrate.pipeline.freshness import Job, faults, read_stamp, stamped_outputs
from selrate.pipeline.locations import PROJECT, PROVENANCE, STAMPS, located
from selrate.pipeline.overlays import read_config
from selrate.pipeline.provenance import FORMAT
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


@dataclass(frozen=True)
class Verification:
    checked: int
    overlays: list[str]
    faults: dict[str, str]
    """What is wrong with each output that is not current."""


def verify(configfiles: list[str] | None = None) -> Verification:
    """`configfiles` are the overlays to hold the outputs to; by default, the recorded ones."""
    record, typed = _read_record()
    files, typed = (
        (configfiles, []) if configfiles else (record["invocation"]["configfiles"], typed)
    )
    jobs = _jobs(files, typed)
    for name in ("report", "provenance"):
        jobs[name].recipe["params"]["invocation"] = record["invocation"]
    found, expected = {}, []
    for job in jobs.values():
        outputs, stamp = public(job.output.values()), read_stamp(job.name)
        if job in jobs["provenance"].needs:
            found |= _against_record(job, outputs, record["outputs"], stamp)
        elif not any(map(os.path.exists, outputs)):
            continue
        elif STAMPS.is_dir():
            # The record cannot vouch for itself, nor for what the default run leaves out.
            found |= faults(outputs, job.fingerprint, stamp)
        expected += outputs
    left = public(sorted({*record["outputs"], *stamped_outputs()} - set(expected)))
    found |= dict.fromkeys(filter(os.path.exists, left), "left from another config")
    return Verification(len(expected), [*files, *["--config"] * bool(typed)], found)


def _jobs(files: list[str], typed: list[str]) -> dict[str, Job]:
    """Every job of a config, from the rules themselves."""
    paths = list(map(located, files))
    for path in paths:
        read_config(path)
    with SnakemakeApi(settings.OutputSettings(quiet={settings.Quietness.ALL})) as api:
        workflow = api.workflow(
            settings.ResourceSettings(cores=1),
            settings.ConfigSettings(configfiles=paths, config_args=typed),
            snakefile=PROJECT / "Snakefile",
        )
        with redirect_stdout(None):  # only the graph that this builds is wanted
            workflow.dag(settings.DAGSettings(targets={"all", "confirm"})).printrulegraph()
        return {job.name: job for job in workflow._workflow.dag.ours.values()}


def _against_record(
    job: Job, outputs: list[str], recorded: dict[str, Any], stamp: dict[str, Any]
) -> dict[str, str]:
    entries = {path: recorded[path] for path in outputs if path in recorded}
    vouched = {
        "fingerprint": next((entry["fingerprint"] for entry in entries.values()), None),
        "outputs": {path: entry["sha256"] for path, entry in entries.items()},
    }
    found = faults(outputs, job.fingerprint, vouched)
    for path, fault in found.items():
        if fault == "edited" and stamp["outputs"].get(path) == file_digest(Path(path)):
            found[path] = "rebuilt since the record was written"
    return found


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
