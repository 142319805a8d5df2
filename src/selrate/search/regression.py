"""Least-squares fits of the full model, from which the linear search starts."""

from dataclasses import dataclass

import numpy as np

from selrate.arrays import Floats
from selrate.jit import entry


@dataclass(frozen=True)
class FullFit:
    """A batch of fits, a row a replicate."""

    inverse: Floats
    """(X'X)⁻¹, replicates × p × p; or 1 × p × p if all share one X."""
    coefficients: Floats
    rss: Floats

    def with_signal(self, beta: Floats, sigma: float) -> "FullFit":
        """From the fit of ε, the fit of Xβ + σε."""
        return FullFit(self.inverse, beta + sigma * self.coefficients, sigma**2 * self.rss)


def regress(factor: Floats, p: int) -> FullFit:
    """Regress column 0 on columns 1…p, given lower Cholesky factors of their Gram matrix."""
    count = len(factor)
    fit = FullFit(np.empty((count, p, p)), np.empty((count, p)), np.empty(count))
    _regress(
        factor, fit.inverse, fit.coefficients, fit.rss, np.zeros((p + 1, p + 1)), np.empty(p + 1)
    )
    return fit


@entry
def _regress(
    factor: Floats, inverse: Floats, coefficients: Floats, rss: Floats, upper: Floats, pivot: Floats
) -> None:
    # The inverse Gram matrix is U·U' with U = factor⁻ᵀ. Its corner is 1/RSS, its first row is
    # −b/RSS, and the rest is (X'X)⁻¹ + b·b'/RSS.
    one = np.uint64(1)
    size = np.uint64(len(upper))
    for r in range(len(factor)):
        for k in range(size):
            upper[k, k] = 1 / factor[r, k, k]
            for i in range(k):
                total = 0.0
                for j in range(i, k):
                    total += factor[r, k, j] * upper[i, j]
                upper[i, k] = -total * upper[k, k]
        for i in range(size):
            total = 0.0
            for k in range(i, size):
                total += upper[0, k] * upper[i, k]
            pivot[i] = total
        rss[r] = 1 / pivot[0]
        for i in range(size - one):
            coefficients[r, i] = -pivot[i + one] * rss[r]
            for j in range(i + one):
                total = coefficients[r, i] * pivot[j + one]
                for k in range(i + one, size):
                    total += upper[i + one, k] * upper[j + one, k]
                inverse[r, i, j] = inverse[r, j, i] = total
