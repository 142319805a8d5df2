"""What a run prints: progress, warnings and failures. Snakemake's log file keeps the rest."""

import logging
import re
import sys
from contextlib import suppress
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from selrate.pipeline.locations import LAUNCHER_VARIABLE, LOGS

_ERASE_LINE = "\033[K"
_WIDTH = 79  # a longer line would wrap, and could not be written over


class Console(logging.Filter):
    """A filter for Snakemake's messages. It also gives each stale job its true reason."""

    def __init__(self, logger: logging.Logger, *, brief: bool) -> None:
        self.names: dict[int, str] = {}  # by Snakemake's id of each job
        self.reasons: dict[str, str] = {}  # why each of these jobs must run again
        self._logger = logger
        self._brief = brief
        self._last_finished = ""
        for handler in logger.handlers:
            if getattr(handler, "stream", None) in (sys.stdout, sys.stderr):
                handler.addFilter(self)

    def filter(self, record: Any) -> bool:
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_INFO:
            record.reason = self.reasons.get(self.names[record.jobid], record.reason)
        if not self._brief:
            return True
        if event == LogEvent.JOB_FINISHED:
            self._last_finished = self.names[record.job_id]
            self._pass_on_warnings(self._last_finished)
        elif event == LogEvent.PROGRESS:
            self._show_progress(record.done, record.total)
        elif event == LogEvent.JOB_ERROR and LAUNCHER_VARIABLE in str(record.shellcmd):
            # Its name and its log say all that matters.
            record.input = record.output = record.shellcmd = None
        elif LAUNCHER_VARIABLE in str(record.msg):
            return False  # that the command failed; its log, which follows, says why
        if record.levelno > logging.INFO or str(record.msg).startswith("Nothing to be done"):
            _erase_progress()
            return True
        # A user's rule may have a `message:`.
        return event == LogEvent.JOB_INFO and bool(record.rule_msg)

    def _pass_on_warnings(self, job: str) -> None:
        with suppress(OSError):  # a user's rule has no such log
            log = (LOGS / f"{job}.log").read_text("utf-8", "replace")
            for warning in re.findall("^Warning: .*", log, re.MULTILINE):
                self._logger.warning(f"{job}: {warning}")

    def _show_progress(self, done: int, total: int) -> None:
        """On a terminal, each line takes the place of the one before."""
        _erase_progress()
        line = f"[{done}/{total}] {self._last_finished}"
        end = "\r" if sys.stderr.isatty() and done < total else "\n"
        print(line[:_WIDTH], end=end, file=sys.stderr, flush=True)


def _erase_progress() -> None:
    if sys.stderr.isatty():
        sys.stderr.write(_ERASE_LINE)
