"""Hard searches through `selrate.select`, beside lmSubsets and BranchGLM where R has them."""

import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from measure import cpu_seconds, ratio, rounded, row, rscript, seconds, table, verdict
from threadpoolctl import threadpool_limits

import selrate

SEED = 1  # the searches were tuned on seed 0
PATIENCE = 15  # CPU seconds; a peer that needs more is stopped, and counted as this
# family, n, p, how many predictors are true, their coefficients' size, and X's AR(1) correlation
CASES = [
    ("linear", 1000, 40, 20, 1, 0),
    ("linear", 200, 40, 15, 0.15, 0.8),
    ("linear", 60, 40, 10, 0.3, 0.5),
    ("linear", 500, 60, 15, 0.15, 0.5),
    ("linear", 1000, 100, 50, 1, 0),
    ("linear", 1000, 200, 100, 1, 0),
    ("logistic", 1000, 15, 7, 0.5, 0.3),
    ("logistic", 500, 20, 10, 0.2, 0.6),
    ("logistic", 1000, 30, 12, 0.4, 0.3),
    ("logistic", 1000, 45, 15, 0.4, 0.3),
    ("poisson", 500, 20, 8, 0.1, 0.5),
]
# criterion, n, p and the correlation, for linear searches with no peer
SIZES = [
    ("BIC", 2000, 250, 0),
    ("BIC", 1000, 150, 0.5),
    ("BIC", 1000, 250, 0.5),
    ("BIC", 100, 60, 0.5),
    ("BIC", 100, 80, 0.5),
    ("AIC", 2000, 150, 0),
    ("AIC", 2000, 250, 0),
]
WORK_LIMIT = 3e9


def draw(rng, family, n, p, p_true, size, rho):
    correlation = rho ** abs(np.arange(p) - np.arange(p)[:, None])
    x = rng.normal(size=(n, p)) @ np.linalg.cholesky(correlation).T
    eta = x[:, rng.choice(p, p_true, replace=False)] @ rng.choice([-size, size], p_true)
    y = {
        "linear": lambda: eta + rng.normal(size=n),
        "logistic": lambda: (eta + rng.logistic(size=n) > 0).astype(int),
        "poisson": lambda: rng.poisson(np.exp(eta)),
    }[family]()
    return pd.DataFrame({"y": y} | {f"x{j + 1}": x[:, j] for j in range(p)}).round(5)


def peer(path, family, criterion):
    """Its seconds, None if it is not installed; and its subset, None if it did not finish."""
    # Not by `preexec_fn`: after its fork, BLAS restarts threads that spin on selrate's time.
    limited = ["prlimit", f"--cpu={PATIENCE + 1}"]  # R takes under a second to start
    try:
        printed = rscript("exact.R", path, family, criterion, under=limited)
    except subprocess.CalledProcessError as error:
        if error.returncode > 0:  # an error, and not the limit's signal
            raise
        return PATIENCE, None
    if not printed:
        return None, None
    return min(printed[0], PATIENCE), [f"x{j:.0f}" for j in printed[1:]]


def beside_peers(rng):
    ratios, agreed = [], []
    table("CPU time of one `select`", "selrate", "Against", "Ratio", "Target", "")
    for case in CASES:
        family, n, p = case[:3]
        name = "lmSubsets" if family == "linear" else "BranchGLM"
        with tempfile.TemporaryDirectory() as folder:
            draw(rng, *case).to_csv(path := Path(folder, "case.csv"), index=False)
            frame = pd.read_csv(path)
            select = partial(selrate.select, frame, "y", family=family, replicates=0, runners_up=0)
            for criterion in ("BIC", "AIC"):
                work = f"{family} ({n}, {p}), {criterion}"
                ours = cpu_seconds(partial(select, criterion=criterion), 0.1)
                theirs, subset = peer(path, family, criterion)
                if theirs is None:
                    row(work, seconds(ours), f"{name} is not installed", "", "", "")
                    continue
                ratio(
                    work,
                    ours,
                    name if subset is not None else f"{name}, stopped",
                    theirs,
                    at_least=3,
                )
                ratios.append(theirs / ours)
                if subset is not None:
                    agreed.append(select(criterion=criterion).selected == subset)
    if len(ratios) == 2 * len(CASES):
        mean = statistics.geometric_mean(ratios)
        met = verdict("the hard searches' geometric mean", mean >= 20)
        row("geometric mean", "", "", f"{rounded(mean)}×", "≥ 20× faster", met)
    if agreed:
        met = verdict("the peers' subsets", all(agreed))
        row(
            "the same subset as a peer that finished",
            "",
            "",
            f"{sum(agreed)} of {len(agreed)}",
            "all",
            met,
        )


def sizes(rng):
    """Where the linear search becomes hard."""
    table("Ten clear predictors", "CPU time of one `select`")
    for criterion, n, p, rho in SIZES:
        frame = draw(rng, "linear", n, p, 10, 1, rho)
        select = partial(
            selrate.select, frame, "y", criterion=criterion, replicates=0, runners_up=0
        )
        start = time.process_time()
        try:
            select(work_limit=WORK_LIMIT)
            outcome = "{}"
        except selrate.InputError as error:
            if "work_limit" not in str(error):
                raise
            outcome = "unfinished after {}"
        took = seconds(time.process_time() - start)
        row(f"{criterion} ({n}, {p}), AR(1) {rho}", outcome.format(took))


def main():
    with threadpool_limits(1):
        beside_peers(np.random.default_rng(SEED))
        sizes(np.random.default_rng(SEED))
