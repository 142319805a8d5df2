"""The laws of the errors and of the predictors. A new law is one more entry here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selrate.families.base import Draws
from selrate.studies.margins import Continuous, Exponential
from selrate.support.arrays import Floats


@dataclass(frozen=True)
class ErrorLaw:
    draw: Callable[[Draws, int], Floats]
    variance: float


def _laplace(draw: Draws, n: int) -> Floats:
    centred = 2 * draw.uniform(n) - 1
    return np.copysign(np.log(np.abs(centred)), centred)


def _gumbel(draw: Draws, n: int) -> Floats:
    return -np.log(-np.log(draw.uniform(n))) - np.euler_gamma


def _centred_normal(draw: Draws, n: int) -> Floats:
    errors = draw.normal(n)
    return errors - errors.mean(axis=-1, keepdims=True)


def resampled(pool: Floats) -> ErrorLaw:
    """Errors drawn with replacement from a list, less its mean."""
    centred = pool - pool.mean()
    return ErrorLaw(lambda draw, n: centred[(draw.uniform(n) * len(pool)).astype(int)], pool.var())


# Standard laws, not rescaled to unit variance.
ERRORS = {
    "normal": ErrorLaw(lambda draw, n: draw.normal(n), 1),
    "t5": ErrorLaw(lambda draw, n: draw.normal(n) * np.sqrt(5 / draw.chisquare(5, n)), 5 / 3),
    "laplace": ErrorLaw(_laplace, 2),
    "gumbel": ErrorLaw(_gumbel, np.pi**2 / 6),
    "centred-normal": ErrorLaw(_centred_normal, 1),
    "none": ErrorLaw(lambda draw, n: np.zeros((len(draw.uniform(0)), n)), 0),
}


# A row of X is a normal vector, with this margin applied to each entry: a Gaussian copula.
IID = "iid-normal"
DESIGNS = {IID: Continuous(), "correlated-normal": Continuous(), "correlated-gamma": Exponential()}

# Correlation at a given distance between two columns.
PATTERNS: dict[str, Callable[[float, Floats], Floats]] = {
    "independent": lambda rho, lag: 1.0 * (lag == 0),
    "equicorrelated": lambda rho, lag: np.where(lag == 0, 1.0, rho),
    "ar1": lambda rho, lag: rho**lag,
}
