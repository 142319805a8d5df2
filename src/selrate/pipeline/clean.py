"""Removes what the workflow made, and nothing else."""

import shutil
from contextlib import suppress
from pathlib import Path

from selrate.pipeline.locations import WORK
from selrate.pipeline.lock import take_folder
from selrate.pipeline.verify import stamped_outputs
from selrate.support.sources import file_digest


def clean() -> tuple[int, list[str]]:
    """Returns how many outputs were removed, and those kept because they have been edited."""
    if not WORK.is_dir():
        return 0, []
    removed, kept = 0, []
    with take_folder():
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
                # Folders that are now empty, short of results/ and figures/ themselves.
                for folder in path.parents[:-2]:
                    folder.rmdir()
        for entry in WORK.iterdir():
            if entry.is_dir():
                shutil.rmtree(entry)
    return removed, kept
