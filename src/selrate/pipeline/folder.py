"""The working folder: one writer at a time, and no loss of what the workflow did not write."""

import fcntl
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from selrate.pipeline.locations import WORK, kept_folder
from selrate.pipeline.stamps import Stamp, all_stamps, read_stamp, recorded_stamps
from selrate.support.errors import InputError


def take_folder() -> IO[str]:
    """The folder's lock, held until the returned file is closed or the process ends, however."""
    WORK.mkdir(parents=True, exist_ok=True)
    lock = (WORK / "lock").open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            "another run is using this folder; wait for it to end, or use another folder"
        ) from None
    # A job writes its drafts in its run's folder, so one that has outlived its run now fails.
    for folder in list(WORK.glob("run-*")):
        # Renamed first, since the job could add a file while the folder is being emptied.
        shutil.rmtree(folder.rename(f"{folder}-over"), ignore_errors=True)
    return lock


def public(paths: Iterable[str]) -> list[str]:
    """Those that are results, and not working files."""
    return [path for path in paths if not Path(path).is_relative_to(WORK)]


def keep_foreign(job: str, outputs: Iterable[str]) -> Iterator[str]:
    """Move aside each of a job's outputs whose bytes the workflow did not write, and say so."""
    for path in filter(os.path.lexists, public(outputs)):
        if read_stamp(job).wrote(path) or recorded_stamps().get(path, Stamp()).wrote(path):
            continue
        kept = kept_folder() / path
        while os.path.lexists(kept):  # it was saved again during this run
            kept = kept.with_stem(f"{kept.stem}-later")
        kept.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, kept)
        yield f"{path} is not as the workflow wrote it, so it was moved to {kept}"


def clean() -> tuple[int, list[str]]:
    """Returns how many outputs were removed, and those kept because they have been edited."""
    if not WORK.is_dir():
        return 0, []
    with take_folder():
        stamps = all_stamps()
        present = sorted(filter(os.path.isfile, public(stamps)))
        edited = [path for path in present if not stamps[path].wrote(path)]
        for path in map(Path, set(present) - set(edited)):
            path.unlink()
            with suppress(OSError):
                # Folders that are now empty, short of results/ and figures/ themselves.
                for folder in path.parents[:-2]:
                    folder.rmdir()
        for folder in filter(Path.is_dir, WORK.iterdir()):
            shutil.rmtree(folder)
    return len(present) - len(edited), edited
