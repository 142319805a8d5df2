"""Ctrl-C and SIGTERM stop a run at once. Snakemake by itself would let its jobs finish."""

import logging
import signal
import sys
import threading
from contextlib import suppress

import psutil

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_GRACE = 1  # seconds in which a job may tidy up before it is killed


def stop_on_signals() -> None:
    if threading.current_thread() is threading.main_thread():  # no other may handle them
        for number in _SIGNALS:
            signal.signal(number, _stop)


def _stop(*_: object) -> None:
    logging.disable()  # the failures that follow are no news
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_DFL)  # a second one kills the run
    print("\nStopped. Run it again to go on from the finished jobs.", file=sys.stderr)
    jobs = psutil.Process().children(recursive=True)
    for ending in (signal.SIGTERM, signal.SIGKILL):
        for job in jobs:
            with suppress(psutil.Error):
                job.send_signal(ending)
        _, jobs = psutil.wait_procs(jobs, timeout=_GRACE)  # those that are left
    sys.exit(1)  # Snakemake catches this, and cancels its jobs on a cluster
