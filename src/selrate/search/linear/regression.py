"""Least-squares fits of the full model, from which the linear search starts.

Let L be the lower Cholesky factor of the Gram matrix of [y, X], and U = L⁻ᵀ. The inverse of that
Gram matrix is U·U', and by the inverse of a partitioned matrix it is also

    ⎡  1/RSS    −b'/RSS            ⎤
    ⎣ −b/RSS    (X'X)⁻¹ + b·b'/RSS ⎦,

from which the whole fit can be read.
"""

from dataclasses import dataclass

import numpy as np

from selrate.search.glm.design_sums import combine
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import entry, kernel
from selrate.support.vectors import multiply

LANES = 48
MOST_COLUMNS = 48  # wider data sets come too few at a time to fill the lanes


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
    if p > MOST_COLUMNS:
        return _regress_wide(factor, p)
    count = len(factor)
    fit = FullFit(np.empty((count, p, p)), np.empty((count, p)), np.empty(count))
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
    rss = np.empty(len(factor))
    _leading_rss(factor, rss, np.empty(p + 1))
    return rss


@np.errstate(all="ignore")  # a singular X gives a fit that is not finite, which searches refuse
def _regress_wide(factor: Floats, p: int) -> FullFit:
    lower = np.zeros((len(factor), p + 1, p + 1))
    _invert(factor, lower, np.arange(p))
    products = lower.mT @ lower
    rss = 1 / products[:, 0, 0]
    b = -products[:, 0, 1:] * rss[:, None]
    return FullFit(products[:, 1:, 1:] + b[:, :, None] * products[:, :1, 1:], b, rss)


@entry
def _invert(factor: Floats, lower: Floats, places: Ints) -> None:
    """L⁻¹, a row at a time, by forward substitution. numpy has no triangular inverse, and scipy's
    would start a second BLAS with threads of its own."""
    for r in range(len(lower)):
        for k in range(lower.shape[1]):
            row = lower[r, k, :k]
            combine(lower[r], places, k, factor[r, k], row)
            lower[r, k, k] = 1 / factor[r, k, k]
            multiply(row, -lower[r, k, k])


@entry
def _regress(
    factor: Floats, inverse: Floats, coefficients: Floats, rss: Floats, upper: Floats, work: Floats
) -> None:
    """The last axis of `upper` and `work` runs over LANES replicates, which are fitted together.

    The matrices are too small for their own rows to vectorise.
    """
    size = len(upper)
    total = work[-1]
    slope = work[-2]
    for first in range(0, len(factor), LANES):
        part = slice(first, first + LANES)
        given = factor[part]
        inverses = inverse[part]
        slopes = coefficients[part]
        sums = rss[part]
        lanes = len(given)

        # 1. U, a column at a time, by forward substitution in row k of L.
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

        # 2. The first row of U·U', into `work`. It gives RSS and b.
        for i in range(size):
            _dot(upper[0], upper[i], i, size, work[i])
        for r in range(lanes):
            sums[r] = 1 / work[0, r]

        # 3. The rest of U·U', less b·b'/RSS: the lower triangle, and then its mirror image.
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
    """total = Σ a[k]·b[k] over start ≤ k < stop, in each lane. Two at a time saves passes."""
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
    """1/RSS is the squared length of U's first row, which solves L·u = (1, 0, …, 0)."""
    for r in range(len(factor)):
        corner = 0.0
        for k in range(len(first_row)):
            left = 1.0 if k == 0 else 0.0
            for j in range(k):
                left -= factor[r, k, j] * first_row[j]
            first_row[k] = left / factor[r, k, k]
            corner += first_row[k] ** 2
        rss[r] = 1 / corner
