"""The stepwise searches, the lasso and a user's function. Needs R's leaps and glmnet."""

import numpy as np
from measure import cpu_seconds, ratio, rounded, row, rscript, seconds, table

import selrate

R_FAMILIES = {"linear": "gaussian", "logistic": "binomial", "poisson": "poisson"}
MOST_OVERHEAD = 100e-6


def study(method, family="linear", n=200, p=20):
    beta = (3, 2) if family == "linear" else (1, 0.5)
    return selrate.SubsetStudy(n=n, p=p, family=family, beta=beta, intercept=0, methods=[method])


def in_selrate(method, family, n, p, replicates):
    simulated = study(method, family, n, p).changed(replicates=replicates)
    return cpu_seconds(lambda: selrate.simulate(simulated)) / replicates


def beside_r(method, peer, replicates, family="linear", n=200, p=20, at_least=None):
    work = f"`{method}`, {family} ({n}, {p})"
    ours = in_selrate(method, family, n, p, replicates)
    theirs = rscript("methods.R", peer, R_FAMILIES[family], n, p)[0]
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
    """Stepwise searches, the lasso and a user's function."""
    table("CPU time a data set", "selrate", "Against", "Ratio", "Target", "")
    beside_r("backward-bic", "regsubsets", 50_000, at_least=200)
    beside_r("backward-bic", "regsubsets-alone", 50_000)
    beside_r("lasso-cv10", "cv.glmnet", 600, at_least=50)
    ratio("a user's function, overhead", users_overhead(), "the limit", MOST_OVERHEAD, at_most=1)
    beside_r("backward-bic", "step", 200, "logistic")
    beside_r("lasso-cv10", "cv.glmnet", 30, "logistic")
    beside_r("lasso-cv10", "cv.glmnet", 10, n=100, p=1000)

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
        ("lasso-cv10", "poisson", 200, 20, 30),
    ]:
        each = in_selrate(method, family, n, p, replicates)
        row(f"`{method}`, {family} ({n}, {p})", seconds(each))
