"""The laws of the errors and of the predictors. A new law is one more entry here."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.polynomial import hermite_e, polynomial

from selrate.support.arrays import Floats


class Draws(Protocol):
    """A source of `size` independent draws for each replicate."""

    def uniform(self, size: int) -> Floats: ...
    def normal(self, size: int) -> Floats: ...
    def chisquare(self, df: float, size: int) -> Floats: ...


def _laplace(draw: Draws, n: int) -> Floats:
    centred = 2 * draw.uniform(n) - 1
    return np.copysign(np.log(np.abs(centred)), centred)


# Standard laws, not rescaled to unit variance.
ERRORS: dict[str, Callable[[Draws, int], Floats]] = {
    "normal": lambda draw, n: draw.normal(n),
    "t5": lambda draw, n: draw.normal(n) * np.sqrt(5 / draw.chisquare(5, n)),
    "laplace": _laplace,
    "gumbel": lambda draw, n: -np.log(-np.log(draw.uniform(n))) - np.euler_gamma,
    "none": lambda draw, n: 0 * draw.uniform(n),
}


@dataclass(frozen=True)
class Design:
    """Rows of X are normal vectors, with `margin` applied to each entry: a Gaussian copula."""

    correlated: bool
    margin: Callable[[float], float] | None = None


def _exponential_scale_2(z: float) -> float:
    tail = math.erfc(abs(z) / math.sqrt(2)) / 2
    return -2 * (math.log(tail) if z > 0 else math.log1p(-tail))


DESIGNS = {
    "iid-normal": Design(correlated=False),
    "correlated-normal": Design(correlated=True),
    "correlated-gamma": Design(correlated=True, margin=_exponential_scale_2),
}

# Correlation at a given distance between two columns.
PATTERNS: dict[str, Callable[[float, Floats], Floats]] = {
    "independent": lambda rho, lag: 1.0 * (lag == 0),
    "equicorrelated": lambda rho, lag: np.where(lag == 0, 1.0, rho),
    "ar1": lambda rho, lag: rho**lag,
}


def latent_correlation(margin: Callable[[float], float], pearson: Floats) -> Floats:
    """The copula's correlations that give the margins these Pearson ones; NaN if none can."""
    series = _pearson_series(margin)
    low, high = np.full(pearson.shape, -1.0), np.ones(pearson.shape)
    for _ in range(53):
        middle = (low + high) / 2
        short = polynomial.polyval(middle, series) < pearson
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return np.where(pearson < polynomial.polyval(-1, series), np.nan, high)


@functools.cache
def _pearson_series(margin: Callable[[float], float]) -> Floats:
    """Mehler's formula: Pearson's correlation is Σ cₖ²ρᵏ, with cₖ the Hermite coefficients."""
    degree = 20
    nodes, weights = hermite_e.hermegauss(80)
    moments = (weights * [margin(z) for z in nodes]) @ hermite_e.hermevander(nodes, degree)
    series = moments**2 / [float(math.factorial(k)) for k in range(degree + 1)]
    series[0] = 0
    return series / series.sum()
