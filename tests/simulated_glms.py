"""Seeded data sets of every family, from easy to separated and collinear."""

import numpy as np

from selrate.generate.streams import Streams

NAMES = ["logistic", "poisson", "binomial", "negative-binomial", "ordinal", "multinomial"]


def data_sets(family, count, n, p, rho, scale):
    """x, replicates × p × n with correlation rho, and y. Some coefficients are of this scale."""
    rng = np.random.default_rng([n, p, int(100 * rho)])
    common, own = rng.normal(size=(count, 1, n)), rng.normal(size=(count, p, n))
    x = np.sqrt(rho) * common + np.sqrt(1 - rho) * own
    beta = rng.normal(size=(count, family.linear_predictors, p)) * (rng.random((count, 1, p)) < 0.6)
    eta = np.minimum(scale * beta @ x, 10)
    eta = eta if family.linear_predictors > 1 else eta[:, 0]
    return x, family.draw(eta, Streams.open(0, [n, p], range(count)))


def keys(count):
    return np.random.default_rng(count).integers(2**63, size=count).astype(np.uint64)
