"""The stepwise searches, the penalised methods and a user's function.

Needs R's leaps and glmnet. SCAD is timed against ncvreg where that is installed.
"""

import subprocess

import numpy as np
from measure import cpu_seconds, ratio, rounded, row, rscript, seconds, table

import selrate

R_FAMILIES = {"linear": "gaussian", "logistic": "binomial", "poisson": "poisson"}
MOST_OVERHEAD = 100e-6
TURNS = 3  # the sides alternate, since a shared machine's slow spell can outlast one side's runs
# The family, n, p, the AR(1) correlation, the replicates to time, and the target.
LASSO = [
    ("linear", 200, 20, 0, 600, 100),
    ("logistic", 200, 20, 0, 100, 15),
    ("linear", 100, 1000, 0, 12, 5),
    ("logistic", 200, 500, 0, 6, 3),
    ("poisson", 200, 20, 0, 100, None),
    ("poisson", 200, 500, 0, 6, None),
    ("linear", 100, 1000, 0.8, 12, None),
    ("logistic", 200, 500, 0.8, 6, None),
    ("logistic", 2000, 100, 0.8, 4, None),
    ("linear", 500, 2000, 0.5, 1, None),
]
SCAD = [
    ("linear", 200, 20, 0, 300, 30),
    ("linear", 100, 1000, 0, 12, 5),
    ("linear", 100, 1000, 0.8, 12, None),
    ("logistic", 200, 20, 0.8, 30, None),
    ("poisson", 200, 20, 0, 30, None),
]


def study(method, family="linear", n=200, p=20, rho=0):
    correlation = {"covariance": "ar1", "rho": rho} if rho else {}
    return selrate.SubsetStudy(
        n=n, p=p, family=family, beta=(1, 1, 0.5), intercept=0, methods=[method], **correlation
    )


def in_selrate(method, family, n, p, replicates, rho=0):
    simulated = study(method, family, n, p, rho).changed(replicates=replicates)
    return cpu_seconds(lambda: selrate.simulate(simulated)) / replicates


def beside_r(method, peer, family, n, p, rho, replicates, at_least=None):
    work = f"`{method}`, {family} ({n}, {p})" + f", ρ = {rho}" * bool(rho)
    ours = theirs = np.inf
    for _ in range(TURNS):
        ours = min(ours, in_selrate(method, family, n, p, replicates, rho))
        theirs = min(theirs, *rscript("methods.R", peer, R_FAMILIES[family], n, p, rho))
    against = {"regsubsets": "`regsubsets` and `summary`", "regsubsets-alone": "`regsubsets` alone"}
    name = against.get(peer, f"`{peer}`")
    if at_least:
        ratio(work, ours, name, theirs, at_least=at_least)
    else:
        row(work, seconds(ours), f"{name}, {seconds(theirs)}", f"{rounded(theirs / ours)}×", "", "")


def users_overhead():
    """Of a function that does nothing, beyond drawing its rows."""
    mask = np.ones(20, bool)
    idle = study({"name": "idle", "python": lambda x, y, rng: mask}).changed(replicates=1000)
    drawing = cpu_seconds(lambda: sum(1 for _ in selrate.samples(idle, 200)))
    return (cpu_seconds(lambda: selrate.simulate(idle)) - drawing) / idle.replicates


def main():
    """Stepwise searches, the penalised methods and a user's function."""
    table("CPU time a data set", "selrate", "Against", "Ratio", "Target", "")
    beside_r("backward-bic", "regsubsets", "linear", 200, 20, 0, 50_000, at_least=200)
    beside_r("backward-bic", "regsubsets-alone", "linear", 200, 20, 0, 50_000)
    beside_r("backward-bic", "step", "logistic", 200, 20, 0, 200)
    ratio("a user's function, overhead", users_overhead(), "the limit", MOST_OVERHEAD, at_most=1)
    for case in LASSO:
        beside_r("lasso-cv10", "cv.glmnet", *case)
    if subprocess.run(["Rscript", "-e", "library(ncvreg)"], capture_output=True).returncode:
        print("\nSCAD is not compared, since R's ncvreg is not installed.")
    else:
        for case in SCAD:
            beside_r("scad-cv10", "cv.ncvreg", *case)

    table("Other methods", "CPU time a data set")
    for method, family, n, p, replicates in [
        ("stepwise-aic", "linear", 200, 20, 20_000),
        ("backward-p0.157", "linear", 200, 20, 20_000),
        ("lasso-bic", "linear", 200, 20, 5000),
        ("forward-cv10", "linear", 200, 20, 400),
        ("cv10", "linear", 200, 20, 100),
        ("forward-ebic", "linear", 100, 1000, 60),
        ("stepwise-aic", "logistic", 200, 20, 400),
        ("forward-ebic", "logistic", 100, 1000, 30),
        ("elastic-net-cv10", "linear", 200, 20, 200),
        ("elastic-net-cv10", "linear", 100, 1000, 6),
        ("relaxed-lasso-cv10", "linear", 200, 20, 200),
        ("relaxed-lasso-cv10", "logistic", 200, 20, 20),
    ]:
        each = in_selrate(method, family, n, p, replicates)
        row(f"`{method}`, {family} ({n}, {p})", seconds(each))
