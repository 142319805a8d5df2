"""The working folder: one writer at a time, and no loss of what the workflow did not write."""

import fcntl
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from selrate.pipeline.freshness import read_stamp, stamped_outputs
from selrate.pipeline.locations import PROVENANCE, WORK, kept_folder
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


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
    return [path for path in paths if not Path(path).is_relative_to(WORK)]


def keep_foreign(job: str, outputs: Iterable[str]) -> Iterator[str]:
    """Move aside each of a job's outputs whose bytes the workflow did not write, and say so."""
    for path in map(Path, filter(os.path.lexists, public(outputs))):
        written = [read_stamp(job)["outputs"].get(str(path))]
        with suppress(OSError, ValueError, LookupError, TypeError):
            written.append(json.loads(PROVENANCE.read_bytes())["outputs"][str(path)]["sha256"])
        if path.is_file() and file_digest(path) in written:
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
        digests = stamped_outputs()
        present = sorted(filter(os.path.isfile, public(digests)))
        edited = [path for path in present if file_digest(Path(path)) != digests[path]]
        for path in map(Path, set(present) - set(edited)):
            path.unlink()
            with suppress(OSError):
                # Folders that are now empty, short of results/ and figures/ themselves.
                for folder in path.parents[:-2]:
                    folder.rmdir()
        for folder in filter(Path.is_dir, WORK.iterdir()):
            shutil.rmtree(folder)
    return len(present) - len(edited), edited
