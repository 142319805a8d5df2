"""What vouches for an output: its job's stamp, or its entry in the provenance record."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from selrate.pipeline.locations import PROVENANCE, STAMPS
from selrate.support.sources import file_digest

_UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)


class Stamp(NamedTuple):
    """What a finished job wrote, and from what. `Stamp()` vouches for nothing."""

    fingerprint: str | None = None
    outputs: dict[str, str] = {}  # noqa: RUF012
    """Each one's SHA-256."""
    recipe: dict[str, Any] | None = None

    def wrote(self, path: str) -> bool:
        """Does this file have the bytes that the job gave it?"""
        return Path(path).is_file() and file_digest(Path(path)) == self.outputs.get(path)

    def fault(self, path: str, fingerprint: str) -> str | None:
        """Why the file cannot pass for the output of a job with this fingerprint."""
        if not Path(path).is_file():
            return "missing"
        if path in self.outputs and not self.wrote(path):
            return "edited"
        if path not in self.outputs or self.fingerprint != fingerprint:
            return "out of date"
        return None


def stamp_path(job: str) -> Path:
    return STAMPS / f"{job}.json"


def read_stamp(job: str) -> Stamp:
    return _read(stamp_path(job))


def _read(path: Path) -> Stamp:
    try:
        return Stamp(**json.loads(path.read_bytes()))
    except _UNREADABLE:
        return Stamp()


def all_stamps() -> dict[str, Stamp]:
    """The stamp of every file that a job has made in this folder."""
    return {path: stamp for stamp in map(_read, STAMPS.rglob("*.json")) for path in stamp.outputs}


def recorded_stamps() -> dict[str, Stamp]:
    """The same from the provenance record, which outlasts the stamps. Empty if it is damaged."""
    try:
        entries = json.loads(PROVENANCE.read_bytes())["outputs"].items()
        return {path: Stamp(e["fingerprint"], {path: e["sha256"]}) for path, e in entries}
    except _UNREADABLE:
        return {}
