"""A formula for the chance that all-subsets selection picks exactly the true linear model.

X and the errors are normal. The true model must beat its supersets, its subsets, and the models
that trade a true predictor for noise. The first two events are independent, so

    rate = P(no superset wins) × P(no subset or trade wins | no superset wins).

docs/replication/formula.md has the derivation and the measured errors.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selrate.curves.overfit import no_overfit
from selrate.curves.underfit import HUGE, Signals, no_underfit
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError


class Regression(NamedTuple):
    """The noise predictors regressed on the true ones."""

    precision: Floats
    """The inverse of the true predictors' covariance."""
    slopes: Floats
    """True × noise."""
    residual: Floats
    """The noise predictors' covariance, given the true ones."""


def formula_rate(
    n: int,
    beta: Floats,
    covariance: Floats,
    penalty: Floats,
    *,
    sigma: float = 1.0,
    intercept: bool = False,
) -> float:
    """The approximate probability that the best of all subsets is the support of `beta`.

    `beta` has length p, with zeros for the noise predictors, and `covariance` is that of a row of
    X. `penalty[k]`, for k = 0…p, is the whole penalty on the deviance scale of a model with k
    predictors (AIC: 2k); infinity makes a size ineligible. With `intercept`, every model has one.
    """
    return formula_for(beta, covariance, sigma, intercept)(n, penalty)


def formula_for(
    beta: Floats, covariance: Floats, sigma: float, intercept: bool
) -> Callable[[int, Floats], float]:
    """`formula_rate` as a function of n and the penalty alone, for a curve or a search over n."""
    beta, covariance = _checked_design(beta, covariance)
    if not 0 < sigma < math.inf:
        raise InputError(f"sigma: expected a positive number, got {sigma}")
    true = beta != 0
    p_true = int(true.sum())
    coefficients = len(beta) + intercept
    regression = regress_noise_on_true(true, covariance)
    noise_correlation = _correlation(regression.residual)
    signals = _signals(beta[true] / sigma, regression)

    def rate(n: int, penalty: Floats) -> float:
        penalty = _checked_penalty(penalty, len(beta))
        if not coefficients < n < math.inf:
            raise InputError(f"n: {n} must exceed the full model's {coefficients} coefficients")
        if np.isinf(penalty[p_true]):
            return 0.0
        df = n - intercept - p_true
        # A rival wins when log(RSS_true / RSS_rival) exceeds its entry here.
        thresholds = (penalty - penalty[p_true]) / n
        chance, rivals = no_overfit(df, thresholds[p_true:], noise_correlation)
        if chance > 0 and p_true > 0:
            chance *= no_underfit(df, thresholds, signals, rivals)
        return min(chance, 1.0)

    return rate


def limit_rate(beta: Floats, covariance: Floats, step: float) -> float:
    """The rate as n → ∞, for a penalty of `step` a coefficient on the deviance scale (AIC: 2).

    Exact for at most two noise predictors, and for any number that are uncorrelated given the
    true ones, where it is P(χ²₁ < step)^d. Otherwise it is simulated, as `plan`'s limit is.
    """
    beta, covariance = _checked_design(beta, covariance)
    if not step >= 0:
        raise InputError(f"step: the penalty for a coefficient must be >= 0, got {step}")
    from selrate.curves.limit import Noise  # it compiles the search

    residual = regress_noise_on_true(beta != 0, covariance).residual
    return Noise(_correlation(residual), np.ones(len(residual), int)).no_subset(step).rate


def regress_noise_on_true(true: Flags, covariance: Floats) -> Regression:
    precision = np.linalg.inv(covariance[true][:, true]).astype(float)
    cross = covariance[true][:, ~true]
    slopes = precision @ cross
    return Regression(precision, slopes, covariance[~true][:, ~true] - cross.T @ slopes)


def _signals(effects: Floats, regression: Regression) -> Signals:
    precision, slopes, residual = regression
    unique_sd = 1 / np.sqrt(precision.diagonal())
    signs = np.sign(effects)
    return Signals(
        strength=np.minimum(np.abs(effects) * unique_sd, HUGE),
        correlation=_correlation(precision) * np.outer(signs, signs),
        # ρ / √(1 − ρ²) is a standardised slope, and its arcsinh is artanh ρ.
        partial_z=np.arcsinh(np.abs(slopes) * unique_sd[:, None] / np.sqrt(residual.diagonal())),
    )


def _correlation(covariance: Floats) -> Floats:
    sd = np.sqrt(covariance.diagonal())
    return covariance / sd / sd[:, None]


def _checked_design(beta: Floats, covariance: Floats) -> tuple[Floats, Floats]:
    beta = np.asarray(beta, float)
    covariance = np.asarray(covariance, float)
    if beta.ndim != 1 or not np.isfinite(beta).all():
        raise InputError("beta: expected a list of finite coefficients")
    if covariance.shape != (len(beta), len(beta)):
        raise InputError(f"covariance: expected a {len(beta)} × {len(beta)} matrix, to match beta")
    with np.errstate(all="ignore"):
        scaled = _correlation(covariance)  # with NaN, unless every variance is positive and finite
    is_symmetric = np.allclose(scaled, scaled.T, atol=1e-5)
    if not (is_symmetric and all(np.linalg.eigvalsh(scaled) > 1e-12)):
        raise InputError("covariance: expected a symmetric, positive definite matrix")
    return beta, covariance


def _checked_penalty(penalty: Floats, p: int) -> Floats:
    penalty = np.asarray(penalty, float)
    if penalty.shape != (p + 1,):
        raise InputError(f"penalty: expected {p + 1} values, one for each model size 0 to {p}")
    if not (np.isfinite(penalty[0]) and (penalty[1:] >= penalty[:-1]).all()):
        raise InputError("penalty: it must start finite and must not fall as the model grows")
    return penalty
