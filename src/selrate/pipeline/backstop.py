"""The one place that reaches into Snakemake: a subclass of its graph of jobs.

Snakemake reruns a job whose params or inputs changed. It cannot see imported code or an edited
output, forgets everything with `.snakemake/`, and deletes whatever is in an output's place. So just
before it decides what to run, each job is held to its stamp, and the stale ones are forced. This
only reads, unless jobs are about to run. A user's own rules are left to Snakemake.
"""

import itertools
import json
import os
import sys
import time
from collections.abc import Iterable
from contextlib import redirect_stdout
from datetime import datetime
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
from selrate.pipeline.freshness import Job, job_name, why_stale
from selrate.pipeline.job import stopping
from selrate.pipeline.locations import LAUNCHER_VARIABLE, PROJECT, RUN_VARIABLE, SHARDS, WORK
from selrate.pipeline.orders import write_order
from selrate.pipeline.signals import stop_on_signals
from selrate.support import forkserver
from selrate.support.errors import InputError
from selrate.support.wording import close_to


class ScriptCommand(str):
    """The shell command of one of our rules, which knows the script that it runs."""

    script: str


def python(script: str) -> str:
    """A rule's shell command. It names no path of this machine, which would count as its code."""
    launcher = f'"$SELRATE_PYTHON" {" ".join(forkserver.FLAGS)} "${LAUNCHER_VARIABLE}"'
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
    os.environ.update(SELRATE_PYTHON=sys.executable, SELRATE_PROJECT=str(PROJECT))
    os.environ[LAUNCHER_VARIABLE] = forkserver.__file__
    if workflow.is_main_process or RUN_VARIABLE not in os.environ:
        os.environ[RUN_VARIABLE] = str(WORK / f"run-{datetime.now():%Y-%m-%d-%H%M%S-%f}")
    if workflow.is_main_process:
        if not os.access(".snakemake" if Path(".snakemake").exists() else ".", os.W_OK):
            raise InputError(f"cannot write in {Path.cwd()}; copy it, or run in another folder")
        stop_on_signals()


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
    """Snakemake calls these methods in the order in which they are written."""

    async def init(self, *arguments: Any, **options: Any) -> None:
        """Find the jobs that the targets need."""
        workflow = self.workflow
        self.ours: dict[Any, Job] = {}
        self._prepared: set[Any] = set()
        # A dry run only looks. A cluster's job executes, but leaves the choices to its run.
        self._executes = workflow.executor_plugin is not None and not workflow.dryrun
        self._leads = self._executes and workflow.is_main_process
        verbose = workflow.output_settings.verbose or workflow.output_settings.printshellcmds
        self._console = Console(logger, brief=self._leads and not verbose)
        if self._executes:
            os.environ["SELRATE_LATENCY"] = str(workflow.execution_settings.latency_wait)
        with stopping():
            if self._leads:
                # Before anything is judged current, or another run could replace it meanwhile.
                self._lock = take_folder()
            try:
                await super().init(*arguments, **options)
            except MissingRuleException:
                self._refuse_unknown_target()
                raise

    async def update_needrun(self, *arguments: Any, **options: Any) -> None:
        """Decide which jobs must run."""
        if self._leads or not self._executes:
            for job in itertools.chain.from_iterable(self.toposorted()):
                if _is_ours(job) and job not in self.ours:
                    self._hold_to_stamp(job)
        await super().update_needrun(*arguments, **options)

    async def postprocess(self, *arguments: Any, **options: Any) -> None:
        """Snakemake has chosen the jobs, or chosen again after a checkpoint of the user's."""
        await super().postprocess(*arguments, **options)
        chosen = set(self.needrun_jobs()) - self._prepared
        self._prepared |= chosen
        for job in chosen:
            # One of ours is named with its wildcards, and a user's by its rule.
            self._console.names[self.jobid(job)] = self.ours.get(job, job.rule).name
        if self._leads and (jobs := [ours for job, ours in self.ours.items() if job in chosen]):
            with stopping():
                self._prepare(jobs)

    def register_running(self, jobs: set[Any]) -> None:
        """The last moment before Snakemake deletes what is in these jobs' outputs' places."""
        super().register_running(jobs)
        if self._leads:
            stop_on_signals()  # again, since Snakemake's scheduler has set its own handler
        if self._executes:
            for job in jobs:
                _keep_users_files(job if job.is_group() else [job])

    def unshadow_output(self, job: Any, only_log: bool = False, **options: Any) -> Any:
        """A job has ended. With `only_log` it has failed, and its outputs' places are cleared."""
        if only_log:
            _keep_users_files([job])
        return super().unshadow_output(job, only_log, **options)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """`--delete-all-output`."""
        if not (dryrun or only_temp):
            with stopping():
                self._lock = take_folder()
            _keep_users_files(self.jobs)
            self.workflow.iocache.deactivate()
        await super().clean(only_temp, dryrun)

    def _refuse_unknown_target(self) -> None:
        files = [str(file) for rule in self.rules for file in rule.input]
        for target in map(str, self.targetfiles):
            if not any(rule.is_producer(target) for rule in self.rules):
                hint = close_to(target, [*files, *map(str, self.rules)])
                if not hint.endswith("?"):  # nothing is close, and the list would be long
                    hint = "--list-target-rules has the targets"
                raise InputError(f"this config makes no {target!r}: {hint}") from None

    def _hold_to_stamp(self, job: Any) -> None:
        self.ours[job] = ours = Job(
            name=job_name(job.log[0]),
            script=job.rule.shellcmd.script.format(params=job.params),
            input={key: _paths(files) for key, files in job.input.items()},
            output={key: str(path) for key, path in job.output.items()},
            wildcards=dict(job.wildcards.items()),
            params=json.loads(json.dumps(dict(job.params.items()))),
            needs=[self.ours[need] for need in self.dependencies[job] if need in self.ours],
            local=job.is_local,
        )
        if reason := why_stale(ours):
            self._console.reasons[ours.name] = reason
            self.forcefiles.update(job.output)

    def _prepare(self, jobs: list[Job]) -> None:
        """Get the folder and the fork server ready for these jobs of ours."""
        if self.workflow.touch:
            raise InputError("--touch cannot make an output current, only building it can")
        inputs = {Path(file) for job in self.jobs for file in job.input}
        # Data are large, and a killed run with another config may have left some.
        for data in set(SHARDS.glob("*/*/*.data")) - inputs:
            data.unlink()
        # Snakemake fails a job whose input is dated after its output.
        for path in inputs:
            if path.exists() and path.stat().st_mtime > time.time():
                path.touch()
        forkserver.compile_by_hash({file for job in jobs for file in job.sources})
        # Before the server loads any module, so that no edit after this goes unseen.
        for job in jobs:
            write_order(job)
        forkserver.start_server(dict.fromkeys(PROJECT / job.script for job in jobs if job.local))


def _paths(files: Any) -> Path | list[Path]:
    """A named input is one file or several."""
    return Path(files) if isinstance(files, str) else list(map(Path, files))


def _is_ours(job: Any) -> bool:
    return isinstance(job.rule.shellcmd, ScriptCommand)


def _keep_users_files(jobs: Iterable[Any]) -> None:
    with stopping():
        for job in filter(_is_ours, jobs):
            for message in keep_foreign(job_name(job.log[0]), map(str, job.output)):
                logger.warning(message)
