"""Slow, plain versions of what the kernels compute."""

import numpy as np
from scipy import optimize, special, stats


def assert_binomial(count, trials, probability, level=1e-5):
    assert stats.binomtest(int(count), int(trials), probability).pvalue > level


def every_model(groups):
    """(mask, columns) for each subset of the groups; group −1 is always in."""
    for mask in range(2 ** (max(groups) + 1)):
        yield mask, [j for j, group in enumerate(groups) if group < 0 or mask >> group & 1]


def rss(x, y):
    residual = y - x @ np.linalg.lstsq(x, y)[0]
    return residual @ residual


def separable(x, y):
    """Is there a θ that puts every row strictly on its own side? A linear programme."""
    if x.shape[1] == 0:
        return False
    sides = x * (2 * y - 1)[:, None]
    found = optimize.linprog(np.zeros(x.shape[1]), -sides, -np.ones(len(y)), bounds=(None, None))
    return found.status == 0


def glm_deviance(x, y, family):
    """The infimum of the deviance, by damped Newton steps with a least-squares solver."""

    def deviance(eta):
        if family == "logistic":
            return 2 * np.logaddexp(0, eta * (1 - 2 * y)).sum()
        return 2 * (special.xlogy(y, y) - y - y * eta + np.exp(np.minimum(eta, 300))).sum()

    eta = np.zeros(len(y))
    for _ in range(200):
        mean = special.expit(eta) if family == "logistic" else np.exp(eta)
        weight = mean * special.expit(-eta) if family == "logistic" else mean
        step = x @ np.linalg.lstsq(x.T * weight @ x, x.T @ (y - mean))[0]
        before = deviance(eta)
        while deviance(eta + step) > before:
            step /= 2
        eta += step
        if before - deviance(eta) < 1e-11:
            break
    return deviance(eta)


def lower_bound(ranking):
    """No model has a smaller value. It is the best model's own if the search finished."""
    return np.minimum(ranking.values[..., 0], ranking.unexplored)
