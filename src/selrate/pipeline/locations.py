"""Where the workflow's own files are, and where it writes. Outputs are relative to the folder."""

import os
from pathlib import Path

from selrate.support.sources import PACKAGE

# A wheel carries the workflow inside the package; a checkout has it at its root.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]

WORK = Path("results/.work")
SHARDS = WORK / "shards"
STAMPS = WORK / "stamps"
LOGS = WORK / "logs"
LOCK = WORK / "lock"
PROVENANCE = Path("results/provenance.json")

# Tells jobs the folder in WORK that is their run's alone.
RUN_VARIABLE = "SELRATE_RUN"


def located(name: str | Path) -> Path:
    """A path in the current folder or, if only the packaged workflow has it, in that."""
    path = Path(name)
    return PROJECT / path if not path.exists() and (PROJECT / path).exists() else path


def order_path(job: str) -> Path:
    return Path(os.environ[RUN_VARIABLE], f"{job}.json")


def config_folder() -> Path:
    """The current folder's config/ if it has a config.yaml, else the packaged one."""
    return located("config/config.yaml").parent
