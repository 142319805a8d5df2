"""Bounds on selection rates that need no simulation. docs/replication/audit.md proves them."""

import math

from scipy import special

from selrate.studies.criteria import Criterion
from selrate.support.errors import InputError


def rate_bound(criterion: str | Criterion, n: int, p: int, d: int) -> float:
    """The most that the rate of selecting the true subset can be, whatever its coefficients.

    It holds for all subsets of a linear model without an intercept whose d noise predictors are
    independent normals. To win, the true model must beat each model that adds one of them. Given
    y and the true predictors, their squared partial correlations with y are independent
    Beta(½, (n − p* − 1)/2) variables, so it wins all d contests with probability F^d.

    Parameters
    ----------
    criterion
        A penalised criterion, such as "aic" or "bic".
    n, p, d
        The numbers of rows, of predictors, and of those that are noise (p − p*).

    Returns
    -------
    float
        F^d. With d = 1 and strong signals it is the rate itself.

    Examples
    --------
    >>> round(rate_bound("aic", n=49, p=10, d=5), 3)  # the published table promises 0.40
    0.353
    """
    if not 0 <= d <= p < n - 1:
        raise InputError(f"the bound needs 0 <= d <= p < n - 1; got n = {n}, p = {p}, d = {d}")
    with_variance = p - d + 1
    true, larger = Criterion.parse(criterion).penalty(n, [with_variance, with_variance + 1], p)
    cut = max(-math.expm1((true - larger) / n), 0)
    return float(special.betainc(0.5, (n - with_variance) / 2, cut) ** d)


def aic_overfit_bound(n: int, small: int, large: int) -> float:
    """The most that AIC's rate of picking the larger of two nested normal models can be.

    The truth lies in the smaller. With k = large − small extra coefficients, the larger wins only
    if U > (2k/n)·V, where U ~ χ²(k) and V ~ χ²(n − large) are independent. Markov's inequality
    for exp((U − 2kV/n) / 4) gives the bound, which tends to (2/e)^(k/2) as n grows.

    Parameters
    ----------
    n
        The number of rows.
    small, large
        The numbers of coefficients of the two models.

    Returns
    -------
    float
        2^(k/2) · (1 + k/n)^(−(n − large)/2), or 1 if that is less.

    Examples
    --------
    >>> round(aic_overfit_bound(10**7, small=3, large=29), 4)
    0.0185
    """
    if not 0 <= small < large < n:
        raise InputError(f"nested models need 0 <= small < large < n; got {small}, {large}, {n}")
    k = large - small
    return math.exp(min(k / 2 * math.log(2) - (n - large) / 2 * math.log1p(k / n), 0))


def cv_overfit_bound(n: int, knots: int) -> float:
    """The most that leave-one-out cross-validation's rate of picking a spline can be.

    The truth is a quadratic with normal errors, and its rival a cubic spline with J = knots + 4
    coefficients. Both x and the knots are equally spaced. A polynomial with q coefficients has no
    leverage above q²/m on m such points, which bounds the leverages of both models.

    Let e be the spline's residuals, hᵢ its leverages, and U ~ χ²(J − 3) the sum of squares that it
    gains. The spline's PRESS is at least Σ(1 + 2hᵢ)eᵢ², and the quadratic's at most g·(Σeᵢ² + U)
    with g = (1 − 9/n)⁻². So the spline wins only if g·U > W = Σ(2hᵢ + 1 − g)eᵢ². W is independent
    of U, and near 2J where U is near J. Markov's inequality for exp(U/4 − W/4g) gives the bound,
    which falls like (2/e)^(J/2).

    Parameters
    ----------
    n, knots
        The numbers of rows and of interior knots.

    Returns
    -------
    float

    Examples
    --------
    >>> round(cv_overfit_bound(10**9, knots=63), 4)
    0.0011
    """
    size = knots + 4
    between_knots = (n - 1) // (knots + 1)  # at least so many points
    if between_knots <= 4**2:
        return 1.0
    leverage = 4**2 / between_knots
    inflation = (1 - 3**2 / n) ** -2
    excess = inflation - 1
    # W = Σλz² for standard normal z, and log E exp(−tW) ≤ −tΣλ + 2t²Σλ² if every 4tλ ≥ −1.
    least_sum = 2 * size * (1 - leverage) - excess * n
    most_squares = 4 * size * leverage + excess**2 * n
    t = 1 / (4 * inflation)
    exponent = (size - 3) / 2 * math.log(2) - t * least_sum + 2 * t**2 * most_squares
    return math.exp(min(exponent, 0))
