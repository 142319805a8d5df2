"""The record that leads from each output back to its config, seed and code."""

import json
import os
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

from selrate.pipeline.folder import public
from selrate.pipeline.freshness import LIBRARIES, Job
from selrate.pipeline.locations import PROJECT
from selrate.support.sources import file_digest

FORMAT = 1


def provenance(job: Job) -> dict[str, Any]:
    """Of the outputs that a job needs. Its params hold the resolved config."""
    ours = {name: metadata.version(name) for name in ("selrate", "snakemake", *LIBRARIES)}
    files = {os.path.relpath(file): digest for file, digest in job.users_files.items()}
    return {
        "format": FORMAT,
        "seed": job.params["config"]["seed"],
        "commit": _commit(),
        "python": platform.python_version(),
        "packages": ours | dict(sorted(job.users_packages.items())),
        "files": dict(sorted(files.items())),
        "invocation": job.params["invocation"],
        "outputs": {
            path: {
                "sha256": file_digest(Path(path)),
                "job": need.name,
                "fingerprint": need.fingerprint,
            }
            for need in job.needs
            for path in public(need.output.values())
        },
        "config": job.params["config"],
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
