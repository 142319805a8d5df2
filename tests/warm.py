"""Starts `selrate` for the tests, from a process that has already loaded Snakemake and pandas.

Those take two thirds of a short command's time, and the tests give over a hundred commands. Each
is a fork that loads selrate itself, from its own sources, and ends as any interpreter does.

A line on stdin is a command, and a line on stdout is its exit status.
"""

import gc
import json
import os
import runpy
import sys

import pandas  # noqa: F401
import smart_open  # noqa: F401
import snakemake.cli
from pydantic import BaseModel  # noqa: F401


def become(arguments, folder, environment, log):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = environment["PYTHONPATH"].split(os.pathsep)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), 1)
    os.dup2(1, 2)
    sys.argv[1:] = arguments
    runpy.run_module("selrate", run_name="__main__", alter_sys=True)
    sys.exit()


snakemake.cli.get_argument_parser()  # which loads its plugins
assert "selrate" not in sys.modules
gc.freeze()
for line in sys.stdin:
    child = os.fork()
    if child == 0:
        become(*json.loads(line))
    _, status = os.waitpid(child, 0)
    print(os.waitstatus_to_exitcode(status), flush=True)
