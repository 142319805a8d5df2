"""Chaurasia and Harel's mean function, its printed constants, and the sample sizes it implies."""

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Floats
from selrate.support.errors import InputError

# Sample sizes are ceilings of numbers that can be exactly whole. So they are worked out to many
# digits, and the last of those, which rounding has spoiled, are dropped.
DIGITS = 80
SOUND_DECIMALS = 40


@dataclass(frozen=True)
class MeanFunction:
    """Eq. 14, 2^(−a·d) − w·d^k / (n − p − r)^c with d = p − p_true. With r = 1 it is eq. 5.

    Parameters
    ----------
    a
        How fast the limit falls with d. It is 0 for a consistent criterion.
    w, k, c
        The size of the gap to the limit, its growth with d, and its decay with n.
    r
        The curve starts at n = p + r.

    Examples
    --------
    >>> curve = MeanFunction(a=0, w=0.5, k=1, c=0.6)
    >>> curve.rate(n=[100, 1000], p=10, d=8).round(3)
    array([0.729, 0.936])
    """

    a: float
    w: float
    k: float
    c: float
    r: float = 1

    def limit(self, d: ArrayLike) -> Floats:
        """The rate as n → ∞."""
        return 2.0 ** (-self.a * np.asarray(d, float))

    def rate(self, n: ArrayLike, p: ArrayLike, d: ArrayLike) -> Floats:
        """NaN unless n > p + r. As in the paper, nothing keeps it above zero."""
        spare = np.asarray(n, float) - p - self.r
        gap = self.w * np.asarray(d, float) ** self.k / np.where(spare > 0, spare, np.nan) ** self.c
        return self.limit(d) - gap


def _aic_exponent() -> Decimal:
    return (1 + Decimal(2).sqrt()) / 10


PUBLISHED = {
    "aic": MeanFunction(a=float(_aic_exponent()), w=0.25, k=1, c=1),  # eq. 8
    "bic": MeanFunction(a=0, w=0.5, k=1, c=0.6),  # eq. 9
}


def published_curve(criterion: str) -> MeanFunction:
    """The mean function with the constants that the paper prints.

    Parameters
    ----------
    criterion
        "aic" for eq. 8, or "bic" for eq. 9.

    Returns
    -------
    MeanFunction

    Examples
    --------
    >>> published_curve("bic")
    MeanFunction(a=0, w=0.5, k=1, c=0.6, r=1)
    """
    if criterion not in PUBLISHED:
        raise InputError(f"the paper gives a mean function for aic and bic, not for {criterion}")
    return PUBLISHED[criterion]


def published_sample_size(criterion: str, p: int, d: int, reliability: float) -> int | None:
    """The least n at which eq. 8 or 9 reaches the reliability (eqs. 11 and 12), exactly.

    This is the paper's arithmetic. Such an n often delivers less than it promises; `plan` gives
    one that delivers.

    Parameters
    ----------
    criterion
        "aic" or "bic".
    p, d
        The number of predictors, and of those that are noise.
    reliability
        The wanted chance of selecting the true model.

    Returns
    -------
    int or None
        None if no n reaches it, or if d = 0 leaves the equation nothing to describe.

    Examples
    --------
    >>> published_sample_size("bic", p=10, d=8, reliability=0.8)
    159
    """
    curve = published_curve(criterion)
    w, c, wanted = (Decimal(str(value)) for value in (curve.w, curve.c, reliability))
    with localcontext(prec=DIGITS):
        limit = 2 ** (-_aic_exponent() * d) if criterion == "aic" else 1
        if limit <= wanted or d < 1:
            return None
        spare = (w * d / (limit - wanted)) ** (1 / c)  # n − p − 1
        return math.ceil(round(spare, SOUND_DECIMALS)) + p + 1


def aic_most_noise(reliability: float) -> int:
    """Eq. 13: d_max, the most noise predictors for which eq. 8's limit reaches the reliability."""
    # Unlike a sample size, this ratio is never whole, since a is irrational. So floats will do.
    return math.floor(-math.log2(reliability) / PUBLISHED["aic"].a)


def sample_size_rows(
    criterion: str, ps: tuple[int, ...], p_true: int, reliabilities: tuple[float, ...]
) -> list[dict[str, float | int | None]]:
    """The cells of Table 1 (BIC) or Table 2 (AIC), for true models of at least `p_true` terms.

    BIC's table is for the smallest of them. AIC's is for the one with d_max noise predictors.
    """
    rows = []
    for p in ps:
        for reliability in reliabilities:
            d = aic_most_noise(reliability) if criterion == "aic" else p - p_true
            n = published_sample_size(criterion, p, d, reliability) if p - d >= p_true else None
            rows.append({"p": p, "reliability": reliability, "d_max": d, "n": n})
    return rows
