"""Logarithms of p-values, for kernels, which cannot call scipy and still be cached.

Logarithms keep the order of terms whose p-values would all round to zero.
"""

import math

import numpy as np

from selrate.support.jit import kernel

_ERFC_UNDERFLOWS = 700
_MOST_TERMS = 2000
_PRECISION = 1e-12


@kernel
def log_chisquare_tail(statistic: float, df: int) -> float:
    """log P(χ² > statistic), by Q(a + 1, h) = Q(a, h) + hᵃ·e⁻ʰ / Γ(a + 1) at h = statistic / 2."""
    h = statistic / 2
    if not h > 0:
        return 0.0
    # Start from Q(1, h) = e⁻ʰ, or from Q(½, h) = erfc(√h).
    a = 1 - (df % 2) / 2
    if a == 1:
        total = -h
    elif h < _ERFC_UNDERFLOWS:
        total = math.log(math.erfc(math.sqrt(h)))
    else:
        total = -h - math.log(math.pi * h) / 2 - 1 / (2 * h)  # its asymptotic series
    while a < df / 2:
        total = np.logaddexp(total, a * math.log(h) - h - math.lgamma(a + 1))
        a += 1
    return total


@kernel
def log_f_tail(ratio: float, df: int, residual_df: int) -> float:
    """The log p-value of the F test of `df` columns that multiply the RSS by `ratio`.

    It is the incomplete beta function I(ratio; residual_df / 2, df / 2).
    """
    a = residual_df / 2
    b = df / 2
    if not ratio < 1:
        return 0.0
    if ratio < (a + 1) / (a + b + 2):
        return _log_incomplete_beta(max(ratio, 1e-300), a, b)
    return math.log1p(-math.exp(_log_incomplete_beta(1 - ratio, b, a)))


@kernel
def _log_incomplete_beta(x: float, a: float, b: float) -> float:
    """By its continued fraction (DLMF 8.17.22), which converges fast below the law's mean."""
    # Lentz's method: each term multiplies the fraction by c·d.
    fraction = c = 1.0
    d = 0.0
    for step in range(1, _MOST_TERMS):
        m = step // 2
        top = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = x * top / ((a + step - 1) * (a + step))
        c = 1 + term / c
        d = 1 / (1 + term * d)
        fraction *= c * d
        if step % 2 and abs(c * d - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return a * math.log(x) + b * math.log1p(-x) - log_beta - math.log(a * fraction)
