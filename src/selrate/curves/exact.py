"""Exact selection rates for two nested normal linear models, with σ estimated.

The larger model wins when n·log(RSS_small / RSS_large) exceeds the gap between the penalties,
that is when U / (U + V) > 1 − exp(−gap / n). Here U = (RSS_small − RSS_large) / σ² and
V = RSS_large / σ² are independent noncentral χ² variables, so U / V is a scaled doubly noncentral
F. Each is a central χ² with 2·Poisson(noncentrality / 2) extra degrees of freedom, which makes the
probability a double Poisson mixture of beta tails.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from selrate.support.arrays import Floats
from selrate.support.errors import InputError


class Wins(NamedTuple):
    """The probability that each model is picked. The lesser of the two has relative accuracy."""

    smaller: float
    larger: float


class _ChiSquare(NamedTuple):
    df: float
    noncentrality: float


def nested_wins(
    n: int, small: int, large: int, penalty_gap: float, between: float, beyond: float
) -> Wins:
    """The probabilities that a criterion picks the smaller and the larger of two nested models.

    Parameters
    ----------
    n
        The number of rows.
    small, large
        The models' numbers of coefficients.
    penalty_gap
        The difference of their penalties on the deviance scale. AIC's is 2·(large − small).
    between, beyond
        With μ the true mean and P a model's projection, |(P_large − P_small) μ|² / σ² and
        |(I − P_large) μ|² / σ². Both are 0 if the smaller model is true.

    Returns
    -------
    Wins
        The probabilities `smaller` and `larger`.

    Examples
    --------
    >>> round(nested_wins(100, 3, 6, penalty_gap=6, between=0, beyond=0).larger, 3)
    0.129
    """
    if not 0 <= small < large < n:
        raise InputError(
            f"nested models need 0 <= small < large < n; got small={small}, large={large}, n={n}"
        )
    if math.isnan(penalty_gap):
        raise InputError("penalty_gap is not a number")
    for name, value in (("between", between), ("beyond", beyond)):
        if not 0 <= value < math.inf:
            raise InputError(f"the noncentrality `{name}` must be finite and >= 0; got {value}")

    if penalty_gap <= 0:
        return Wins(0.0, 1.0)
    # Both are kept because either can be too near 1 to give the other.
    cut = -math.expm1(-penalty_gap / n)
    rest = math.exp(-penalty_gap / n)
    gain = _ChiSquare(large - small, between)
    residual = _ChiSquare(n - large, beyond)
    # Sum the side away from the mean, so that a small probability never comes from a subtraction.
    if rest * sum(gain) < cut * sum(residual):
        larger = _share_exceeds(gain, residual, cut, rest)
        return Wins(1 - larger, larger)
    smaller = _share_exceeds(residual, gain, rest, cut)
    return Wins(smaller, 1 - smaller)


def _share_exceeds(u: _ChiSquare, v: _ChiSquare, cut: float, rest: float) -> float:
    """P(U / (U + V) > cut), where rest = 1 − cut."""
    tilt_u, tilt_v = _saddlepoint_tilts(u, v, cut, rest)
    j, weight_j = _poisson_terms(u.noncentrality / 2, tilt_u)
    k, weight_k = _poisson_terms(v.noncentrality / 2, tilt_v)
    a = u.df / 2 + j[:, None]
    b = v.df / 2 + k
    tails = special.betaincc(a, b, cut) if cut < 0.5 else special.betainc(b, a, rest)
    return float(weight_j @ tails @ weight_k)


def _saddlepoint_tilts(
    u: _ChiSquare, v: _ChiSquare, cut: float, rest: float
) -> tuple[float, float]:
    """The factors on the two Poisson means under the tilt that centres rest·U − cut·V on zero.

    A small tail gets its mass from terms near the tilted means, which can lie many standard
    deviations from the plain ones.
    """

    def tilts(log_odds: float) -> tuple[float, float]:
        return cut * (1 + math.exp(log_odds)), rest * (1 + math.exp(-log_odds))

    def imbalance(log_odds: float) -> float:
        tilt_u, tilt_v = tilts(log_odds)
        ratio = (u.df + u.noncentrality * tilt_u) / (v.df + v.noncentrality * tilt_v)
        return log_odds + math.log(ratio)

    return tilts(optimize.brentq(imbalance, -100, 100))


def _poisson_terms(mean: float, tilt: float) -> tuple[Floats, Floats]:
    """The counts that matter, around mean·tilt, and their Poisson(mean) weights.

    The summand is smooth on the scale of a standard deviation, so taking two terms in each (the
    trapezoid rule) errs by about exp(−4π²), and the cost does not grow with the mean.
    """
    centre = mean * tilt
    if centre == 0:
        return np.zeros(1), np.array([math.exp(-mean)])
    spread = math.sqrt(centre)
    stride = max(1, int(spread / 2))
    first = max(0, int(centre - 9 * spread))
    counts = np.arange(first, centre + 9 * spread + 20, stride, dtype=np.float64)
    return counts, stride * np.exp(counts * math.log(mean) - mean - special.gammaln(counts + 1))
