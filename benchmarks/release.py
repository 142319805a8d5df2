"""This checkout beside the first release, which it takes from git's history."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ONE_CORE, PROJECT, quickest, ratio, table

RELEASE = "7d84cf4"
SETUP = """
import numpy as np, pandas as pd, selrate
from measure import LOGISTIC, cpu_seconds, subsets
rng = np.random.default_rng(1)
data = pd.DataFrame(rng.normal(size=(500, 15))).add_prefix("x")
data["y"] = data.x0 - data.x1 / 2 + rng.normal(size=500)
"""
# What is timed, the call, and how many times as long it may take.
CALLS = [
    ("a linear study", "selrate.simulate(subsets(n=1000, p=12, replicates=200_000))", 1),
    ("a logistic study", "selrate.simulate(subsets(n=1000, p=10, replicates=1000, **LOGISTIC))", 1),
    ("`select` with its defaults, 500 × 15", "selrate.select(data, 'y')", 2),
]


def in_process(checkout, call):
    path = os.pathsep.join(map(str, [checkout / "src", PROJECT / "benchmarks"]))
    command = [sys.executable, "-c", f"{SETUP}print(cpu_seconds(lambda: {call}, 0.3))"]
    return float(subprocess.check_output(command, env=os.environ | ONE_CORE | {"PYTHONPATH": path}))


def small_workflow(checkout, config, folder):
    """The first of the three runs compiles the kernels."""
    command = [sys.executable, "-m", "selrate", "run", "--configfile", str(config)]

    def empty():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()

    return quickest(command, folder, before=empty, PYTHONPATH=str(checkout / "src"))


def main():
    archive = subprocess.run(["git", "archive", RELEASE], cwd=PROJECT, capture_output=True)
    if archive.returncode:
        print(f"\nSkipped: this is not a clone with commit {RELEASE} in its history.")
        return
    table("Beside the first release", "selrate", "Against", "Ratio", "Target", "")
    with tempfile.TemporaryDirectory() as scratch:
        (old := Path(scratch, "old")).mkdir()
        subprocess.run(["tar", "x"], input=archive.stdout, cwd=old, check=True)
        for work, call, most in CALLS:
            # In turns, so that a change in the machine's speed falls on both.
            turns = [[in_process(checkout, call) for checkout in (PROJECT, old)] for _ in range(2)]
            ours, theirs = map(min, *turns)
            ratio(f"{work}, CPU", ours, "0.1.0", theirs, at_most=most)
        config, folder = old / "tests" / "data" / "tiny.yaml", Path(scratch, "run")
        ours, theirs = (small_workflow(checkout, config, folder) for checkout in (PROJECT, old))
        ratio("`tiny.yaml` from an empty folder, wall", ours, "0.1.0", theirs, at_most=2 / 3)
