"""Least-squares fits of the full model, from which the linear search starts."""

from dataclasses import dataclass

import numpy as np

from selrate.support.arrays import Floats
from selrate.support.jit import entry, kernel

LANES = 48
MOST_COLUMNS = 48  # wider data sets come too few at a time to fill the lanes, and go to LAPACK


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
    if p > MOST_COLUMNS:
        _regress_each(factor[:, : p + 1, : p + 1], fit)
        return fit
    _regress(
        factor,
        fit.inverse,
        fit.coefficients,
        fit.rss,
        np.zeros((p + 1, p + 1, LANES)),
        np.zeros((p + 3, LANES)),
    )
    return fit


def leading_rss(factor: Floats, p: int) -> Floats:
    """`regress(factor, p).rss` alone, in O(p²)."""
    _leading_rss(factor, rss := np.empty(len(factor)), np.empty(p + 1))
    return rss


def _regress_each(factors: Floats, fit: FullFit) -> None:
    from scipy.linalg.lapack import dpotri  # slow to load, and narrow studies do without it

    for r, factor in enumerate(factors):
        lower, singular = dpotri(factor, lower=True)  # of the inverse Gram matrix: see `_regress`
        fit.rss[r] = np.nan if singular else 1 / lower[0, 0]
        fit.coefficients[r] = -lower[1:, 0] * fit.rss[r]
        np.add(np.tril(lower[1:, 1:]), np.tril(lower[1:, 1:], -1).T, out=fit.inverse[r])
        fit.inverse[r] += np.outer(fit.coefficients[r], lower[1:, 0])


@entry
def _regress(
    factor: Floats, inverse: Floats, coefficients: Floats, rss: Floats, upper: Floats, work: Floats
) -> None:
    # The inverse Gram matrix is U·U' with U = factor⁻ᵀ. Its corner is 1/RSS, its first row is
    # −b/RSS, and the rest is (X'X)⁻¹ + b·b'/RSS. The last axis of `upper` and `work` runs over
    # LANES replicates, since the matrices are too small for their own rows to vectorise.
    size, total, slope = len(upper), work[-1], work[-2]
    for first in range(0, len(factor), LANES):
        part = slice(first, first + LANES)
        given, inverses, slopes, sums = factor[part], inverse[part], coefficients[part], rss[part]
        lanes = len(given)
        for k in range(size):
            for j in range(k + 1):
                for r in range(lanes):
                    work[j, r] = given[r, k, j]
            for r in range(lanes):
                upper[k, k, r] = 1 / work[k, r]
            for i in range(k):
                _dot(work, upper[i], i, k, total)
                for r in range(LANES):
                    upper[i, k, r] = -total[r] * upper[k, k, r]

        for i in range(size):
            _dot(upper[0], upper[i], i, size, work[i])
        for r in range(lanes):
            sums[r] = 1 / work[0, r]
        for i in range(1, size):
            for r in range(lanes):
                slopes[r, i - 1] = slope[r] = -work[i, r] * sums[r]
            for j in range(1, i + 1):
                _dot(upper[i], upper[j], i, size, total)
                for r in range(lanes):
                    inverses[r, i - 1, j - 1] = total[r] + slope[r] * work[j, r]
        for r in range(lanes):
            for i in range(size - 1):
                for j in range(i):
                    inverses[r, j, i] = inverses[r, i, j]


@kernel
def _dot(a: Floats, b: Floats, start: int, stop: int, total: Floats) -> None:
    """total = Σ a[k]·b[k] over start ≤ k < stop, in each lane."""
    for r in range(len(total)):
        total[r] = a[start, r] * b[start, r]
    for k in range(start + 1, stop - 1, 2):
        for r in range(len(total)):
            total[r] += a[k, r] * b[k, r] + a[k + 1, r] * b[k + 1, r]
    if (stop - start) % 2 == 0:
        for r in range(len(total)):
            total[r] += a[stop - 1, r] * b[stop - 1, r]


@entry
def _leading_rss(factor: Floats, rss: Floats, first_row: Floats) -> None:
    for r in range(len(factor)):
        corner = 0.0
        for k in range(len(first_row)):
            left = 1.0 if k == 0 else 0.0
            for j in range(k):
                left -= factor[r, k, j] * first_row[j]
            first_row[k] = left / factor[r, k, k]
            corner += first_row[k] ** 2
        rss[r] = 1 / corner
