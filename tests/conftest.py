import gc
import os
import shutil

import pytest
from filelock import FileLock
from throwaway import QUICK, SELRATE, TINY, Folder

# The workers already fill the cores, where the spare threads of BLAS would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Python's default would search the libraries for garbage again and again as they load.
gc.set_threshold(50_000)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes over a second, so `make test-quick` skips it")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that runs the workflow is slow."""
    for item in items:
        if {"quick", "tiny", "empty"} & set(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.slow)
    # The longest go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name != "workflow")


def _built_once(tmp_path_factory, name, *arguments):
    """pytest-xdist's workers share the parent of their temporary folders."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    path, finished = shared / name, shared / f"{name}.finished"
    with FileLock(shared / f"{name}.lock"):
        if not finished.exists():
            shutil.rmtree(path, ignore_errors=True)
            # Not forked, so that the runs that follow have another seed for Python's hashes.
            Folder.new(path).call(*SELRATE, "run", *arguments, "--cores", "8")
            finished.touch()
    return path


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """The path of a finished build of config/quick.yaml, shared by all tests: only read it.

    To change it, take `Folder(quick).copy(tmp_path)`.
    """
    return _built_once(tmp_path_factory, "quick", *QUICK)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The same for tests/data/tiny.yaml."""
    return _built_once(tmp_path_factory, "tiny", *TINY)


@pytest.fixture
def built(tiny, tmp_path):
    """The test's own copy of the tiny build."""
    return Folder(tiny).copy(tmp_path / "built")


@pytest.fixture
def empty(tmp_path):
    """A folder with the configs and nothing built."""
    return Folder.new(tmp_path / "empty")
