"""Where the workflow's own files are, and where it writes. Outputs are relative to the folder."""

from pathlib import Path

from selrate.sources import PACKAGE

# A wheel carries the workflow inside the package; a checkout has it at its root.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]

WORK = Path("results/.work")
SHARDS = WORK / "shards"
STAMPS = WORK / "stamps"
ORDERS = WORK / "orders"
LOGS = WORK / "logs"
LOCK = WORK / "lock"
PROVENANCE = Path("results/provenance.json")


def config_folder() -> Path:
    """The current folder's config/ if it has a config.yaml, else the packaged one."""
    return Path("config") if Path("config/config.yaml").is_file() else PROJECT / "config"
