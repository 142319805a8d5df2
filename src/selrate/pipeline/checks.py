"""A job fails unless what it used is what its fingerprint says."""

import sys
from pathlib import Path

from selrate.pipeline.freshness import Job
from selrate.pipeline.imports import version_of
from selrate.pipeline.orders import wait_until
from selrate.pipeline.stamps import read_stamp
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


def check_input(job: Job, need: Job, latency: float) -> None:
    """What it read from the job that it needs must be what that wrote for this run."""
    wait_until(lambda: read_stamp(need.name).fingerprint == need.fingerprint, latency)
    for path in job.inputs.intersection(need.output.values()):
        if fault := read_stamp(need.name).fault(path, need.fingerprint):
            raise InputError(f"its input {path} is {fault}; run again to rebuild it")


def check_sources(job: Job, ctimes: list[int]) -> None:
    """Its code, files and packages must not have changed, even for a moment."""
    for (path, digest), ctime in zip(job.sources.items(), ctimes, strict=True):
        if not path.exists() or path.stat().st_ctime_ns != ctime or file_digest(path) != digest:
            raise InputError(f"{path} was edited during the run; run again")
    for package, version in job.imports.packages.items():
        if version_of(package) != version:
            raise InputError(f"the package {package} changed during the run; run again")


def check_imports(job: Job, modules: set[str]) -> None:
    """Refuse any of these modules that is the user's, but that reading their code did not find."""
    folders = [file.resolve().parent for file in job.users_code]
    for name in modules:
        package = name.partition(".")[0]
        file = Path(str(getattr(sys.modules[name], "__file__", "")))
        if package == "selrate" or not file.is_file():
            continue
        beside = any(f == file.parent or file.is_relative_to(f / package) for f in folders)
        if (beside or package in job.imports.unfound) and not any(map(file.samefile, job.sources)):
            raise InputError(
                f"your code imports {file} by a computed name or after changing sys.path, so an "
                "edit of it would go unseen; list it under the method's `files`, or `plugins`"
            )
