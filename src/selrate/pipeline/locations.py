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
PROVENANCE = Path("results/provenance.json")

# Tells jobs the folder in WORK that is their run's alone.
RUN_VARIABLE = "SELRATE_RUN"
# Holds the path of the program that starts each of our jobs.
LAUNCHER_VARIABLE = "SELRATE_LAUNCHER"


def run_folder() -> Path:
    return Path(os.environ[RUN_VARIABLE])


def kept_folder() -> Path:
    """Where this run moves a user's files that are in its way. It is named by the run's start."""
    return Path("results/kept", run_folder().name.removeprefix("run-"))


def located(name: str | Path) -> Path:
    """A path in the current folder or, if only the packaged workflow has it, in that."""
    path = Path(name)
    if not path.exists() and (PROJECT / path).exists():
        return PROJECT / path
    return path


def config_folder() -> Path:
    """The current folder's config/ if it has a config.yaml, else the packaged one."""
    return located("config/config.yaml").parent


def published_file(name: str) -> Path:
    """A paper's printed table or ledger: in config/published/, or else where `name` leads."""
    path = config_folder() / "published" / name
    if not path.is_file() and Path(name).is_file():
        return Path(name)
    return path
