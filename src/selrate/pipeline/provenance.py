"""The record that leads from each output back to its config, seed and code."""

import json
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

from selrate.pipeline.folder import public
from selrate.pipeline.freshness import LIBRARIES
from selrate.pipeline.job import RunningJob
from selrate.pipeline.locations import PROJECT
from selrate.support.sources import file_digest

FORMAT = 1


def provenance(job: RunningJob) -> dict[str, Any]:
    """Of the outputs that a job needs. Its params hold the resolved config."""
    ours = {name: metadata.version(name) for name in ("selrate", "snakemake", *LIBRARIES)}
    return {
        "format": FORMAT,
        "seed": job.params.config["seed"],
        "commit": _commit(),
        "python": platform.python_version(),
        "packages": ours | dict(sorted(job.users_record["packages"].items())),
        "files": dict(sorted(job.users_record["files"].items())),
        "invocation": job.params.invocation,
        "outputs": {
            path: {
                "sha256": file_digest(Path(path)),
                "job": name,
                "fingerprint": need["fingerprint"],
            }
            for name, need in job.needs.items()
            for path in public(need["outputs"])
        },
        "config": job.params.config,
    }


def _commit() -> str | None:
    """selrate's own commit, with -dirty after uncommitted edits; None for a plain wheel."""
    if (PROJECT / ".git").exists() and shutil.which("git"):
        # git will not discover a checkout that another user owns. This one's code is running.
        git = ["git", "--git-dir=.git", "--work-tree=.", "--no-optional-locks"]
        describe = [*git, "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        found = subprocess.run(describe, cwd=PROJECT, capture_output=True, text=True, check=False)
        return found.stdout.strip() or None
    origin = json.loads(metadata.distribution("selrate").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")
