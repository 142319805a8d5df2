"""One run of the workflow, as the Snakefile sees it."""

import functools
import json
import os
import pickle
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from selrate.model.schema import close_to
from selrate.pipeline.bytecode import compile_by_hash
from selrate.pipeline.config import load_config
from selrate.pipeline.freshness import Job, is_stale
from selrate.pipeline.invocation import invoked, overlay_of
from selrate.pipeline.jobs import Plan
from selrate.pipeline.locations import PROJECT, RUN_VARIABLE, SHARDS, WORK, order_path
from selrate.pipeline.lock import take_folder
from selrate.pipeline.order import order_of, stopping
from selrate.specs.style import Style
from selrate.support.errors import InputError

Wildcards = Sequence[str]

_LAUNCHER = "selrate.pipeline.launch"
_YEAR_2200 = 7_258_118_400


class Run:
    def __init__(self, workflow: Any) -> None:
        self._leads = workflow.is_main_process
        self._wanted: dict[str, Job] = {}  # the jobs that the targets lead to
        with stopping():
            if self._leads:
                self.plan = self._planned(workflow)
            else:
                # A cluster job parses the Snakefile again, when the folder may have changed.
                self.plan = pickle.loads(self._plan_file.read_bytes())
        self.config = self.plan.config

    def _planned(self, workflow: Any) -> Plan:
        if (here := Path(workflow.basedir).resolve()) != PROJECT:
            raise InputError(
                f"the Snakefile is in {here}, but Python has the selrate of {PROJECT}, "
                "so edits here would have no effect; run `pip install -e .` here"
            )
        settings = workflow.config_settings
        invocation = invoked(settings.configfiles, settings.config, sys.argv)
        plan = Plan(load_config(overlay_of(invocation)), invocation)
        if plan.config.style.font != Style().font:
            from selrate.render.style import check_font  # matplotlib is slow to load

            check_font(plan.config.style.font)
        # Before anything is judged current, or another run could replace it in the meantime.
        if not workflow.output_settings.dryrun:
            self._lock = take_folder()
        os.environ[RUN_VARIABLE] = str(WORK / f"run-{uuid.uuid4().hex}")
        return plan

    def inputs(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """An input function. A stale job also gets a file that is newer than its outputs."""

        def listed(wildcards: Wildcards) -> list[str]:
            job = self._job(rule, wildcards)
            if self._leads and is_stale(job):
                return [*job.inputs, os.path.relpath(self._newest.name)]
            return job.inputs

        return listed

    def command(self, rule: str) -> Callable[[Wildcards], list[str]]:
        """A params function: the words of the job's command."""

        def words(wildcards: Wildcards) -> list[str]:
            job = self._job(rule, wildcards)
            # In a Latin-1 locale, threadpoolctl cannot load a library with an accent in its path.
            return [sys.executable, "-P", "-Xutf8", "-m", _LAUNCHER, str(job.script), job.name]

        return words

    def start(self) -> None:
        """Once Snakemake has chosen the jobs, prepare what they need."""
        with stopping():
            compile_by_hash()
            self._settle_times()
            self._drop_foreign_data()
            for job in self._wanted.values():
                path = order_path(job.name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(json.dumps(order_of(job)))
            self._plan_file.write_bytes(pickle.dumps(self.plan))

    def _job(self, rule: str, wildcards: Wildcards) -> Job:
        name = "/".join([rule, *wildcards])
        with stopping():
            if name not in self.plan.jobs:
                known = [n.partition("/")[2] for n in self.plan.jobs if n.startswith(f"{rule}/")]
                asked = name.partition("/")[2] or rule
                hint = f": {close_to(asked, known)}" if known else ""
                raise InputError(f"this config makes no {asked!r}{hint}")
        return self._wanted.setdefault(name, self.plan.jobs[name])

    @property
    def _plan_file(self) -> Path:
        return Path(os.environ[RUN_VARIABLE], "plan.pickle")

    @functools.cached_property
    def _newest(self) -> IO[bytes]:
        # Private to this process and deleted with it, so planning never affects another run.
        with stopping():
            file = tempfile.NamedTemporaryFile(dir=".snakemake", prefix="out-of-date-")  # noqa: SIM115
        os.utime(file.name, (_YEAR_2200, _YEAR_2200))
        return file

    def _settle_times(self) -> None:
        """Snakemake fails a job whose input is dated after its output."""
        os.utime(self._newest.name, (0, 0))
        now = time.time()
        for path in {Path(name) for job in self._wanted.values() for name in job.inputs}:
            if path.exists() and path.stat().st_mtime > now:
                path.touch()

    def _drop_foreign_data(self) -> None:
        """Data shards are large, and a killed run with another config may have left some."""
        ours = {Path(name) for job in self.plan.jobs.values() for name in job.inputs}
        for data in set(SHARDS.glob("*/*/*.data")) - ours:
            data.unlink()


def outputs(jobs: Iterable[Job]) -> list[str]:
    """The public outputs of these jobs."""
    paths = (path for job in jobs for path in job.outputs.values())
    return [path for path in paths if not Path(path).is_relative_to(WORK)]
