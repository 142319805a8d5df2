"""The Gaussian copula that joins a study's predictors."""

import functools
from typing import NamedTuple

import numpy as np

from selrate.studies import laws
from selrate.studies.margins import Margin, latent_correlation, repeated
from selrate.support.arrays import Floats

_TOLERANCE = 1e-8  # the least eigenvalue of a correlation matrix, and how asymmetric it may be


class Copula(NamedTuple):
    """A description alone: a grid has many scenarios, and a wide one's matrices are large."""

    width: int
    covariance: str | bytes
    """A pattern's name, or the bytes of a width × width matrix."""
    rho: float
    pearson: tuple[Margin, ...]
    """The margins, if `covariance` describes the columns once they have those."""

    @property
    def stated(self) -> Floats:
        """What `covariance` and `rho` describe."""
        if isinstance(self.covariance, bytes):
            return np.frombuffer(self.covariance).reshape(self.width, -1).copy()
        column = np.arange(float(self.width))
        return laws.PATTERNS[self.covariance](self.rho, np.abs(column[:, None] - column))

    @property
    def latent(self) -> Floats:
        """The covariance of the normal draws; NaN where none gives the stated correlation."""
        if self.pearson and not self.independent:
            return latent_correlation(repeated(self.pearson, self.width), self.stated)
        return self.stated

    @property
    def independent(self) -> bool:
        """Is it that of independent standard normals?"""
        if isinstance(self.covariance, bytes):
            return np.array_equal(self.stated, np.eye(self.width))
        return self.covariance == "independent" or self.rho == 0 or self.width == 1


@functools.lru_cache(maxsize=4)
def exists(copula: Copula) -> bool:
    """Is the latent covariance symmetric and positive definite, whatever the predictors' units?"""
    # The least eigenvalue of these patterns is above (1 − |ρ|) / 2 at any width.
    bounded = copula.covariance == "ar1" or (
        copula.covariance == "equicorrelated" and copula.rho > 0
    )
    clear = 1 - abs(copula.rho) > 2 * _TOLERANCE
    if copula.independent or (bounded and clear and not copula.pearson):
        return True
    matrix = copula.latent
    slack = _TOLERANCE * matrix.diagonal()
    try:
        np.linalg.cholesky(matrix - np.diag(slack))
    except np.linalg.LinAlgError:
        return False
    return np.allclose(matrix, matrix.T, atol=np.sqrt(np.outer(slack, slack)))


@functools.lru_cache(maxsize=4)
def mixing(copula: Copula) -> Floats:
    """The lower triangular L for which L·z has the latent covariance."""
    return np.linalg.cholesky(copula.latent)  # type: ignore[return-value]
