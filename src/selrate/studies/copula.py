"""The Gaussian copula that joins a study's predictors."""

import functools
from typing import NamedTuple

import numpy as np

from selrate.studies import laws
from selrate.studies.margins import Margin, latent_correlation, repeated
from selrate.support.arrays import Floats

_LEAST_EIGENVALUE = 1e-8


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
        if self.pearson and not self.diagonal:
            return latent_correlation(repeated(self.pearson, self.width), self.stated)
        return self.stated

    @property
    def diagonal(self) -> bool:
        if isinstance(self.covariance, bytes):
            return bool(np.count_nonzero(self.stated) <= self.width)
        return self.covariance == "independent" or self.rho == 0 or self.width == 1

    @property
    def exists(self) -> bool:
        """Is `latent` symmetric and positive definite?"""
        return self._plainly_exists or mixing(self) is not None

    @property
    def _plainly_exists(self) -> bool:
        """The least eigenvalue of these patterns is above (1 − |ρ|) / 2 at any width."""
        if isinstance(self.covariance, bytes):
            return False
        bounded = self.rho > 0 or self.covariance == "ar1"
        clear = 1 - abs(self.rho) > 2 * _LEAST_EIGENVALUE
        return self.diagonal or (bounded and clear and not self.pearson)


@functools.lru_cache(maxsize=4)
def mixing(copula: Copula) -> Floats | None:
    """The lower triangular L for which L·z has the latent covariance, if there is one."""
    matrix = copula.latent
    try:
        if not copula._plainly_exists:
            if not (matrix.diagonal() > 0).all():
                return None
            # Judged as a correlation matrix, so that the predictors' units do not matter.
            spread = np.sqrt(matrix.diagonal())
            scaled = matrix / spread / spread[:, None]
            if not np.allclose(scaled, scaled.T):
                return None
            np.linalg.cholesky(scaled - _LEAST_EIGENVALUE * np.eye(copula.width))  # or it raises
        return np.asarray(np.linalg.cholesky(matrix), float)
    except np.linalg.LinAlgError:
        return None
