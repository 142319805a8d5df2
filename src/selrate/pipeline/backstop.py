"""The one place that reaches into Snakemake: a subclass of its graph of jobs.

Snakemake reruns a job whose params or inputs changed. It cannot see imported code or an edited
output, forgets everything with `.snakemake/`, and deletes whatever is in an output's place. So just
before it decides what to run, each job is held to its stamp, and the stale ones are forced. This
only reads, unless jobs are about to run.
"""

import os
import sys
import time
import uuid
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import snakemake.api  # first, since its modules import one another
import snakemake.workflow
from snakemake.exceptions import MissingRuleException
from snakemake.logging import logger
from snakemake.settings import types as settings
from snakemake_interface_executor_plugins.settings import ExecMode

from selrate.pipeline.console import Console
from selrate.pipeline.folder import keep_foreign, take_folder
from selrate.pipeline.freshness import Job, why_stale
from selrate.pipeline.job import stopping, write_down
from selrate.pipeline.locations import PROJECT, RUN_VARIABLE, SHARDS, WORK
from selrate.support import forkserver
from selrate.support.errors import InputError
from selrate.support.wording import close_to


class ScriptCommand(str):
    """The shell command of one of our rules, which knows the script that it runs."""

    script: str


def python(script: str) -> str:
    """A rule's shell command. It names no path of this machine, which would count as its code."""
    launcher = f'"$SELRATE_PYTHON" {" ".join(forkserver.FLAGS)} "$SELRATE_LAUNCHER"'
    arguments = '{log:q} {threads} "$SELRATE_LATENCY"'
    command = ScriptCommand(f'{launcher} "$SELRATE_PROJECT"/{script} {arguments} > {{log:q}} 2>&1')
    command.script = script
    return command


def install(workflow: Any) -> None:
    """The Snakefile calls this, in the run's own process and again in each cluster job."""
    if (here := Path(workflow.basedir).resolve()) != PROJECT:
        raise InputError(
            f"the Snakefile is in {here}, but Python has the selrate of {PROJECT}, "
            "so edits here would have no effect; run `pip install -e .` here"
        )
    snakemake.workflow.DAG = CheckedDAG
    os.environ.pop(forkserver.ADDRESS, None)  # a cluster job must do its own work
    os.environ["SELRATE_PYTHON"], os.environ["SELRATE_PROJECT"] = sys.executable, str(PROJECT)
    os.environ["SELRATE_LAUNCHER"] = forkserver.__file__
    if workflow.is_main_process or RUN_VARIABLE not in os.environ:
        os.environ[RUN_VARIABLE] = str(WORK / f"run-{uuid.uuid4().hex}")


def jobs_of(configfiles: list[Path], typed: list[str]) -> dict[str, Job]:
    """Every job of a config by name, from the rules themselves. Nothing is written or printed."""
    quiet = settings.OutputSettings(quiet={settings.Quietness.ALL}, enable_file_logging=False)
    # The folder may be read-only. Snakemake keeps its records elsewhere if it takes itself for a
    # cluster's job that shares no files with the run.
    with snakemake.api.SnakemakeApi(quiet) as api, redirect_stdout(None):
        workflow = api.workflow(
            settings.ResourceSettings(),
            settings.ConfigSettings(configfiles=configfiles, config_args=typed),
            settings.StorageSettings(shared_fs_usage=set()),
            settings.WorkflowSettings(exec_mode=ExecMode.REMOTE),
            snakefile=PROJECT / "Snakefile",
        )
        workflow.dag(settings.DAGSettings(targets={"all", "confirm"})).printrulegraph()
        return {job.name: job for job in workflow._workflow.dag.ours.values()}


class CheckedDAG(snakemake.workflow.DAG):
    async def init(self, *arguments: Any, **options: Any) -> None:
        workflow, output = self.workflow, self.workflow.output_settings
        self.ours, self._stale, self._prepared = dict[Any, Job](), dict[Any, str](), set[Any]()
        if executes := workflow.executor_plugin is not None and not workflow.dryrun:
            os.environ["SELRATE_LATENCY"] = str(workflow.execution_settings.latency_wait)
        self._writes = executes and workflow.is_main_process
        self._console = Console(self._writes and not (output.verbose or output.printshellcmds))
        self._judges = workflow.is_main_process or not executes
        with stopping():
            if self._writes:
                # Before anything is judged current, or another run could replace it meanwhile.
                self._lock = take_folder()
            try:
                await super().init(*arguments, **options)
            except MissingRuleException:
                known = [str(file) for rule in self.rules for file in rule.input]
                for target in map(str, self.targetfiles):
                    if not any(rule.is_producer(target) for rule in self.rules):
                        hint = close_to(target, [*known, *map(str, self.rules)])
                        hint = hint if hint.endswith("?") else "--list-target-rules has the targets"
                        raise InputError(f"this config makes no {target!r}: {hint}") from None
                raise

    async def update_needrun(self, *arguments: Any, **options: Any) -> None:
        for level in self.toposorted() if self._judges else ():
            for job in set(level) - self.ours.keys():
                if isinstance(job.rule.shellcmd, ScriptCommand):
                    needs = [self.ours[n] for n in self.dependencies[job] if n in self.ours]
                    script = job.rule.shellcmd.script.format(params=job.params)
                    self.ours[job] = Job.of(job, script, needs)
                    if reason := why_stale(self.ours[job]):
                        self._stale[job] = reason
                        self.forcefiles.update(job.output)
        await super().update_needrun(*arguments, **options)

    async def postprocess(self, *arguments: Any, **options: Any) -> None:
        """Snakemake has chosen the jobs, or chosen again after a checkpoint of the user's."""
        await super().postprocess(*arguments, **options)
        chosen = set(self.needrun_jobs()) - self._prepared
        self._prepared |= chosen
        for job in chosen:
            name = self.ours[job].name if job in self.ours else job.rule.name
            self._console.jobs[self.jobid(job)] = name, self._stale.get(job)
        if self._writes and (jobs := [job for job in self.ours if job in chosen]):
            with stopping():
                self._prepare(jobs)

    def register_running(self, jobs: set[Any]) -> None:
        """The last moment before Snakemake deletes what is in their outputs' places."""
        super().register_running(jobs)
        if self._writes:
            self._keep(member for job in jobs for member in (job if job.is_group() else [job]))

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """`--delete-all-output`."""
        if not (dryrun or only_temp):
            with stopping():
                self._lock = take_folder()
            self._keep(self.ours)
            self.workflow.iocache.deactivate()
        await super().clean(only_temp, dryrun)

    def _prepare(self, jobs: list[Any]) -> None:
        if self.workflow.touch:
            raise InputError("--touch cannot make an output current, only building it can")
        forkserver.compile_by_hash({file for job in jobs for file in self.ours[job].sources})
        scripts = dict.fromkeys(self.ours[job].script for job in jobs if job.is_local)
        forkserver.start_server([str(PROJECT / script) for script in scripts])
        for job in jobs:
            write_down(self.ours[job])
        inputs = {Path(file) for job in self.jobs for file in job.input}
        # Data are large, and a killed run with another config may have left some.
        for data in set(SHARDS.glob("*/*/*.data")) - inputs:
            data.unlink()
        # Snakemake fails a job whose input is dated after its output.
        for path in inputs:
            if path.exists() and path.stat().st_mtime > time.time():
                path.touch()

    def _keep(self, jobs: Iterable[Any]) -> None:
        with stopping():
            for job in self.ours.keys() & jobs:
                for message in keep_foreign(self.ours[job]):
                    logger.warning(message)
