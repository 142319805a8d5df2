"""The one place that reaches into Snakemake: a subclass of its graph of jobs.

Snakemake reruns a job whose params or inputs changed. It cannot see imported code or an edited
output, forgets everything with `.snakemake/`, and deletes whatever is in an output's place. So just
before it decides what to run, each job is held to its stamp, and the stale ones are forced. This
only reads, unless jobs are about to run.
"""

import functools
import json
import os
import re
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import snakemake.dag
import snakemake.workflow
from snakemake.exceptions import MissingRuleException
from snakemake.logging import logger

from selrate.pipeline.bytecode import compile_by_hash
from selrate.pipeline.console import Console
from selrate.pipeline.folder import keep_foreign, take_folder
from selrate.pipeline.freshness import Job, code_behind, why_stale
from selrate.pipeline.job import stopping
from selrate.pipeline.locations import LOGS, PROJECT, RUN_VARIABLE, SHARDS, WORK, portable
from selrate.support import forkserver
from selrate.support.errors import InputError
from selrate.support.sources import file_digest, source_files
from selrate.support.wording import close_to

_SCRIPT = re.compile(r'"\$SELRATE_PROJECT"/(\S+)')
_first_digest = functools.cache(file_digest)


def python(script: str) -> str:
    """A rule's shell command. It names no path of this machine, which would count as its code."""
    launcher = f'"$SELRATE_PYTHON" {" ".join(forkserver.FLAGS)} "$SELRATE_LAUNCHER"'
    arguments = '{log:q} {threads} "$SELRATE_LATENCY"'
    return f'{launcher} "$SELRATE_PROJECT"/{script} {arguments} > {{log:q}} 2>&1'


def install(workflow: Any) -> None:
    """The Snakefile calls this, in the run's own process and again in each cluster job."""
    if (here := Path(workflow.basedir).resolve()) != PROJECT:
        raise InputError(
            f"the Snakefile is in {here}, but Python has the selrate of {PROJECT}, "
            "so edits here would have no effect; run `pip install -e .` here"
        )
    snakemake.workflow.DAG = CheckedDAG
    os.environ.pop(forkserver.ADDRESS, None)
    os.environ.update(
        SELRATE_PYTHON=sys.executable,
        SELRATE_LAUNCHER=forkserver.__file__,
        SELRATE_PROJECT=str(PROJECT),
    )
    if workflow.is_main_process:
        os.environ[RUN_VARIABLE] = str(WORK / f"run-{uuid.uuid4().hex}")


class CheckedDAG(snakemake.dag.DAG):
    async def init(self, *arguments: Any, **options: Any) -> None:
        workflow, output = self.workflow, self.workflow.output_settings
        self.ours: dict[Any, Job] = {}
        self._stale: dict[Any, str] = {}
        self._prepared: set[Any] = set()
        if executes := workflow.executor_plugin is not None and not workflow.dryrun:
            os.environ["SELRATE_LATENCY"] = str(workflow.execution_settings.latency_wait)
        self._writes = executes and workflow.is_main_process
        self._console = Console(
            brief=self._writes and not (output.verbose or output.printshellcmds)
        )
        with stopping():
            if self._writes:
                # Before anything is judged current, or another run could replace it meanwhile.
                self._lock = take_folder()
            try:
                await super().init(*arguments, **options)
            except MissingRuleException:
                self._explain_targets()
                raise

    async def update_needrun(self, create_inventory: bool = False) -> None:
        for level in self.toposorted() if self.workflow.is_main_process else ():
            for job in set(level) - self.ours.keys():
                if script := _SCRIPT.search(job.rule.shellcmd or ""):
                    self.ours[job] = self._described(job, script[1].format(params=job.params))
                    if reason := why_stale(self.ours[job]):
                        self._stale[job] = reason
                        self.forcefiles.update(job.output)
        await super().update_needrun(create_inventory)

    async def postprocess(self, *arguments: Any, **options: Any) -> None:
        await super().postprocess(*arguments, **options)
        with stopping():
            self._prepare()

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """`--delete-all-output`."""
        with stopping():
            if not dryrun:
                self._lock = take_folder()
                self._keep([] if only_temp else list(self.ours))
        await super().clean(only_temp, dryrun)

    def _described(self, job: Any, script: str) -> Job:
        needs = [self.ours[need] for need in self.dependencies[job] if need in self.ours]
        files, code = self._files(job), dict(code_behind(PROJECT / script))
        for file in files:
            code |= code_behind(file) if file.suffix == ".py" else {}
        recipe = {
            "params": dict(job.params.items()),
            "code": code,
            "files": {portable(file): _first_digest(file) for file in files},
        }
        name = str(Path(job.log[0]).relative_to(LOGS).with_suffix(""))
        return Job(
            name, script, {key: str(path) for key, path in job.output.items()}, recipe, needs
        )

    def _files(self, job: Any) -> list[Path]:
        """The inputs that no job of ours makes."""
        made = {
            f for need, files in self.dependencies[job].items() if need in self.ours for f in files
        }
        return [Path(file) for file in job.input if file not in made]

    def _prepare(self) -> None:
        """Get ready for the jobs that Snakemake has chosen."""
        for job in self.needrun_jobs():
            name = self.ours[job].name if job in self.ours else job.rule.name
            self._console.names[self.jobid(job)] = name
            if job in self._stale:
                self._console.reasons[self.jobid(job)] = self._stale[job]
        jobs = [
            job for job in self.needrun_jobs() if job in self.ours and job not in self._prepared
        ]
        if not (self._writes and jobs):
            return
        if self.workflow.touch:
            raise InputError("--touch cannot make an output current, only building it can")
        self._prepared.update(jobs)
        compile_by_hash({file for job in jobs for file in self._sources(job)})
        scripts = [ours.script for job, ours in self.ours.items() if job in self._prepared and job.is_local]
        forkserver.start_server([str(PROJECT / script) for script in dict.fromkeys(scripts)])
        self._keep(jobs)
        for job in jobs:
            self._write_down(job)
        inputs = {Path(file) for job in self.jobs for file in job.input}
        # Data are large, and a killed run with another config may have left some.
        for data in set(SHARDS.glob("*/*/*.data")) - inputs:
            data.unlink()
        # Snakemake fails a job whose input is dated after its output.
        for path in filter(Path.exists, inputs):
            if path.stat().st_mtime > time.time():
                path.touch()

    def _keep(self, jobs: list[Any]) -> None:
        for path, kept in keep_foreign(str(file) for job in jobs for file in job.output).items():
            logger.warning(f"{path} is not as the workflow wrote it, so it was moved to {kept}")

    def _sources(self, job: Any) -> list[Path]:
        files = [PROJECT / self.ours[job].script, *self._files(job)]
        return [
            s for file in files for s in (source_files(file) if file.suffix == ".py" else [file])
        ]

    def _write_down(self, job: Any) -> None:
        """For `current_job` to read."""
        ours, path = self.ours[job], Path(os.environ[RUN_VARIABLE], f"{self.ours[job].name}.json")
        description = {
            "input": {
                key: _utf8(files) if isinstance(files, str) else list(map(_utf8, files))
                for key, files in job.input.items()
            },
            "output": ours.output,
            "wildcards": dict(job.wildcards.items()),
            "recipe": ours.recipe,
            "fingerprint": ours.fingerprint,
            "needs": {
                need.name: {
                    "script": need.script,
                    "fingerprint": need.fingerprint,
                    "outputs": list(need.output.values()),
                }
                for need in ours.needs
            },
            "sources": {_utf8(file): _first_digest(file) for file in self._sources(job)},
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(description))

    def _explain_targets(self) -> None:
        known = [
            f for rule in self.rules for f in rule.input if isinstance(f, str) and "{" not in f
        ]
        known += [rule.name for rule in self.rules if not rule.has_wildcards()]
        for target in self.targetfiles:
            if not any(rule.is_producer(target) for rule in self.rules):
                hint = close_to(str(target), map(str, known))
                raise InputError(f"this config makes no {str(target)!r}: {hint[:200]}")


def _utf8(path: str | Path) -> str:
    """Jobs run in Python's UTF-8 mode, whatever the locale of the run."""
    return os.fsencode(path).decode("utf-8", "surrogateescape")
