import os
import shutil

import pytest
from filelock import FileLock
from throwaway import QUICK, Folder


@pytest.fixture(scope="session")
def quick(tmp_path_factory):
    """The path of a finished build of config/quick.yaml, shared by all tests: only read it.

    To change it, take `Folder(quick).copy(tmp_path)`.
    """
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    path, finished = shared / "quick", shared / "quick.finished"
    with FileLock(shared / "quick.lock"):
        if not finished.exists():
            shutil.rmtree(path, ignore_errors=True)
            Folder.new(path).run(*QUICK)
            finished.touch()
    return path
