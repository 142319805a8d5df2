"""A job fails unless what it used is what its fingerprint says."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selrate.pipeline.freshness import paths_in
from selrate.pipeline.imports import version_of
from selrate.pipeline.orders import Order, first_ctime, wait_until
from selrate.pipeline.stamps import read_stamp
from selrate.support.errors import InputError
from selrate.support.sources import file_digest


@contextmanager
def held_to(order: Order, latency: float) -> Iterator[None]:
    """Around a job's own work."""
    ctimes = order.ctimes or [first_ctime(Path(name)) for name in order.sources]
    modules_before = set(sys.modules)
    try:
        yield
    finally:
        # After a failure too, since a changed file may be its cause.
        _check_inputs(order, latency)
        _check_sources(order, ctimes)
    if order.users_code:
        _check_imports(order, sys.modules.keys() - modules_before)


def _check_inputs(order: Order, latency: float) -> None:
    """What it read from other jobs must be what they wrote for this run."""
    expected = {name: need["fingerprint"] for name, need in order.needs.items()}
    wait_until(lambda: all(read_stamp(n).fingerprint == expected[n] for n in expected), latency)
    inputs = set(paths_in(order.input))
    for name, need in order.needs.items():
        for path in inputs.intersection(need["outputs"]):
            if fault := read_stamp(name).fault(path, expected[name]):
                raise InputError(f"its input {path} is {fault}; run again to rebuild it")


def _check_sources(order: Order, ctimes: list[int]) -> None:
    """Its code, files and packages must not have changed, even for a moment."""
    for (name, digest), ctime in zip(order.sources.items(), ctimes, strict=True):
        path = Path(name)
        if not path.exists() or path.stat().st_ctime_ns != ctime or file_digest(path) != digest:
            raise InputError(f"{path} was edited during the run; run again")
    for package, version in order.packages.items():
        if version_of(package) != version:
            raise InputError(f"the package {package} changed during the run; run again")


def _check_imports(order: Order, modules: set[str]) -> None:
    """Refuse any of these modules that is the user's, but that reading their code did not find."""
    folders = [Path(name).resolve().parent for name in order.users_code]
    for name in modules:
        package = name.partition(".")[0]
        file = Path(str(getattr(sys.modules[name], "__file__", "")))
        if package == "selrate" or not file.is_file():
            continue
        beside = any(f == file.parent or file.is_relative_to(f / package) for f in folders)
        if (beside or package in order.unfound) and not any(map(file.samefile, order.sources)):
            raise InputError(
                f"your code imports {file} by a computed name or after changing sys.path, so an "
                "edit of it would go unseen; list it under the method's `files`, or `plugins`"
            )
