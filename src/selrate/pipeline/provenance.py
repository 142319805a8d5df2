"""The record that leads from each output back to its config, seed and code."""

import json
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

from selrate.pipeline.freshness import LIBRARIES
from selrate.pipeline.locations import PROJECT, WORK
from selrate.pipeline.order import Order
from selrate.support.sources import file_digest

FORMAT = 1


def provenance(order: Order) -> dict[str, Any]:
    """Of the outputs that a job needs. Its spec holds the resolved config."""
    return {
        "format": FORMAT,
        "seed": order.spec["config"]["seed"],
        "commit": _commit(),
        "python": platform.python_version(),
        "packages": {name: metadata.version(name) for name in ("selrate", "snakemake", *LIBRARIES)},
        "invocation": order.spec["invocation"],
        "outputs": {
            path: {
                "sha256": file_digest(Path(path)),
                "job": name,
                "fingerprint": need["fingerprint"],
            }
            for name, need in order.needs.items()
            for path in need["outputs"].values()
            if not Path(path).is_relative_to(WORK)
        },
        "config": order.spec["config"],
    }


def _commit() -> str | None:
    """selrate's own commit, with -dirty after uncommitted edits; None for a plain wheel."""
    if (PROJECT / ".git").exists() and shutil.which("git"):
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        found = subprocess.run(describe, cwd=PROJECT, capture_output=True, text=True, check=False)
        return found.stdout.strip() or None
    origin = json.loads(metadata.distribution("selrate").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")
