"""One writer at a time in a folder, with nothing to unlock after a crash."""

import fcntl
import shutil
from typing import IO

from selrate.pipeline.locations import LOCK, WORK
from selrate.support.errors import InputError


def take_folder() -> IO[str]:
    """The folder's lock, held until the returned file is closed or the process ends, however."""
    WORK.mkdir(parents=True, exist_ok=True)
    lock = LOCK.open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InputError(
            "another run is using this folder; wait for it to end, or use another folder"
        ) from None
    _disown_orphans()
    return lock


def _disown_orphans() -> None:
    """A job reads its order and writes its drafts in its run's folder, so it fails without it."""
    for folder in list(WORK.glob("run-*")):
        # Renamed first, since a job could add a file while the folder is being emptied.
        shutil.rmtree(folder.rename(f"{folder}-over"), ignore_errors=True)
