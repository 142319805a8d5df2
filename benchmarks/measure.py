"""Stopwatches and tables for the benchmarks. Each side of a ratio is the best of three runs."""

import functools
import math
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from threadpoolctl import threadpool_limits

import selrate

LOGISTIC = {"family": "logistic", "errors": "t5", "beta": (3, 2, 1, 0.5)}
SELRATE = str(Path(sys.executable).with_name("selrate"))
PROJECT = Path(__file__).resolve().parents[1]
ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
missed = []


def ratio(work, ours, against, theirs, *, at_least=None, at_most=None):
    value = theirs / ours if at_least else ours / theirs
    target = f"≥ {at_least}× faster" if at_least else f"≤ {rounded(at_most)}× as long"
    met = verdict(work, value >= at_least if at_least else value <= at_most)
    row(work, seconds(ours), f"{against}, {seconds(theirs)}", f"{rounded(value)}×", target, met)


def verdict(work, met):
    if not met:
        missed.append(work)
    return "met" if met else "MISSED"


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def table(*header):
    print()
    row(*header)
    row(*["---"] * len(header))


def seconds(value):
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{rounded(value * scale)} {unit}"


def rounded(value):
    return f"{float(f'{value:.3g}'):,g}"


def rscript(script, *arguments, under=()):
    """The numbers that an R script of this folder prints, run on one core."""
    command = [*under, "Rscript", Path(__file__).with_name(script), *map(str, arguments)]
    printed = subprocess.check_output(command, env=os.environ | ONE_CORE)
    return [float(word) for word in printed.split()]


@functools.cache
def in_r(n, p, family="linear", design="iid-normal", errors="normal", beta=None):
    """R's CPU seconds a data set."""
    return rscript("peer.R", family, design, errors, n, p)[0]


def cpu_seconds(function, seconds=0.2):
    """CPU seconds a call on one core, once a first call has loaded what it needs."""

    def timed(calls):
        start = time.process_time()
        for _ in range(calls):
            function()
        return (time.process_time() - start) / calls

    with threadpool_limits(1):
        timed(1)
        once = timed(1)
        return min(once, *(timed(math.ceil(seconds / once)) for _ in range(2)))


def per_data_set(study, seconds=1.0):
    """selrate's CPU seconds a data set, through the Python API, once its kernels are loaded."""

    def timed(replicates):
        start = time.process_time()
        selrate.simulate(study.changed(replicates=replicates), seed=1)
        return (time.process_time() - start) / replicates

    timed(1)
    replicates = 2
    while (each := timed(replicates)) * replicates < seconds / 4:
        replicates *= 4
    return min(timed(max(2, int(seconds / each))) for _ in range(3))


def subsets(**settings):
    return selrate.SubsetStudy.parse({"beta": (3, 2), "criteria": "bic"} | settings)


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float
    """The largest process."""
    shard_megabytes: float
    """The most that data shards held at once."""


def run(command, folder, **environment):
    """What a command costs, with all its child processes."""
    start, shards = time.monotonic(), 0
    log = Path(folder, "benchmark.log")
    with log.open("w") as out:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=out, stderr=out
        )
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if (elapsed := time.monotonic() - start) > 10:
                shards = max(shards, _shard_bytes(folder))
            time.sleep(0.005 if elapsed < 10 else 0.2)
    _, process.returncode, usage = ended
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{log.read_text()[-3000:]}")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - start, cpu, usage.ru_maxrss / 1e3, shards / 1e6)


def resources(costs):
    table("Run", "Wall", "CPU", "Largest job", "Data shards on disk")
    for name, cost in costs.items():
        sizes = f"{cost.megabytes:.0f} MB", f"{cost.shard_megabytes:.0f} MB"
        row(f"`{name}`", seconds(cost.wall), seconds(cost.cpu), *sizes)


def quickest(command, folder, before=lambda: None, **environment):
    """Wall seconds."""
    return min((before(), run(command, folder, **environment).wall)[1] for _ in range(3))


def _shard_bytes(folder):
    try:
        # By inode, since a file that is moved into place during the walk is met twice.
        files = (path.stat() for path in Path(folder, "results").rglob("*.data"))
        return sum({file.st_ino: file.st_size for file in files}.values())
    except FileNotFoundError:  # a job has just moved or removed one
        return 0
