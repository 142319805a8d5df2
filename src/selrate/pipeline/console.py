"""What a run prints: progress, warnings and failures. Snakemake's log file keeps the rest."""

import logging
import re
import sys
from contextlib import suppress
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from selrate.pipeline.locations import LOGS


class Console(logging.Filter):
    """A filter for Snakemake's messages. It also gives each stale job its true reason."""

    def __init__(self, logger: logging.Logger, brief: bool) -> None:
        self._logger = logger
        self._brief, self._finished = brief, ""
        self.jobs: dict[int, tuple[str, str | None]] = {}  # each one's name, and why it is stale
        for handler in logger.handlers:
            if getattr(handler, "stream", None) in (sys.stdout, sys.stderr):
                handler.addFilter(self)

    def filter(self, record: Any) -> bool:
        event, terminal = getattr(record, "event", None), sys.stderr.isatty()
        if event == LogEvent.JOB_INFO:
            record.reason = self.jobs[record.jobid][1] or record.reason
        if not self._brief:
            return True
        if event == LogEvent.JOB_FINISHED:
            self._finished = self.jobs[record.job_id][0]
            with suppress(OSError):
                log = (LOGS / f"{self._finished}.log").read_text("utf-8", "replace")
                for warning in re.findall("^Warning: .*", log, re.MULTILINE):
                    self._logger.warning(f"{self._finished}: {warning}")
        elif event == LogEvent.PROGRESS:
            end = "\033[K\r" if terminal and record.done < record.total else "\n"
            line = f"[{record.done}/{record.total}] {self._finished}"
            print("\033[K" * terminal + line[:79], end=end, file=sys.stderr, flush=True)
        elif event == LogEvent.JOB_ERROR and "$SELRATE_LAUNCHER" in str(record.shellcmd):
            record.input, record.output, record.shellcmd = [], [], None
        elif "$SELRATE_LAUNCHER" in str(record.msg):
            return False  # that the command failed; its log, which follows, says why
        if shown := record.levelno > logging.INFO or str(record.msg).startswith("Nothing to be"):
            print(end="\033[K" * terminal, file=sys.stderr)
        return shown or bool(event == LogEvent.JOB_INFO and record.rule_msg)
