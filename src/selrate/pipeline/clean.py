"""Removes what the workflow made, and nothing else."""

import shutil
from contextlib import suppress
from pathlib import Path

from selrate.pipeline.locations import LOCK, WORK
from selrate.pipeline.run import take_lock
from selrate.pipeline.verify import stamped_outputs
from selrate.sources import file_digest

_FOLDERS = (Path("results"), Path("figures"))


def clean() -> tuple[int, list[str]]:
    """Returns how many outputs were removed, and those kept because they have been edited."""
    if not WORK.is_dir():
        return 0, []
    removed, kept = 0, []
    with take_lock():
        for name, digest in stamped_outputs().items():
            path = Path(name)
            if path.is_relative_to(WORK) or not path.is_file():
                continue
            if file_digest(path) != digest:
                kept.append(name)
                continue
            path.unlink()
            removed += 1
            with suppress(OSError):
                if path.parent not in _FOLDERS:
                    path.parent.rmdir()
        for entry in WORK.iterdir():
            if entry != LOCK:
                shutil.rmtree(entry)
    with suppress(OSError):
        Path("results/tables").rmdir()
    return removed, kept
