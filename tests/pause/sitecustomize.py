"""Stops the first job of the rule $PAUSE_RULE as it starts, and writes its id to $PAUSE_FILE."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path


def pause(event, _):
    # A job makes the folder for its drafts just before its script's own work.
    if event == "tempfile.mkdtemp" and f"/logs/{os.environ['PAUSE_RULE']}/" in " ".join(sys.argv):
        with suppress(FileExistsError):
            Path(os.environ["PAUSE_FILE"]).symlink_to(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGSTOP)


if "forkserver" in " ".join(sys.orig_argv):
    sys.addaudithook(pause)
