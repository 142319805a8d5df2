"""Measures that evaluate Chaurasia's equations, and the exact quantities that they stand for."""

from dataclasses import replace
from typing import Literal

import numpy as np
from scipy import special

from selrate.audit.verdicts import Estimate
from selrate.curves.overfit import no_overfit_limit
from selrate.curves.published import aic_most_noise, published_curve, published_sample_size
from selrate.model.criteria import Criterion
from selrate.model.expressions import evaluate
from selrate.model.schema import Count, Grid, Probability


def curve(
    criterion: str, n: str, p: Count, d: Count, part: Literal["rate", "limit", "gap"] = "rate"
) -> list[Estimate]:
    """Eq. 8 or 9, its limit, or the gap between the two. n may be a formula."""
    equation, size = published_curve(criterion), float(evaluate(n))
    rate, limit = float(equation.rate(size, p, d)), float(equation.limit(d))
    value = {"rate": rate, "limit": limit, "gap": limit - rate}[part]
    return [Estimate.exact(value, f"n = {size:.6g}, p = {p}, p* = {p - d}")]


def sample_size(criterion: str, p: Count, d: Count, reliability: Probability) -> list[Estimate]:
    """Eq. 11 or 12."""
    return [Estimate.exact(published_sample_size(criterion, p, d, reliability) or np.nan)]


def most_noise(reliability: Probability) -> list[Estimate]:
    """Eq. 13."""
    return [Estimate.exact(aic_most_noise(reliability))]


def defined(n: Grid, p: Count, r: float) -> list[Estimate]:
    """The share of these n at which eq. 14, with eq. 9's other constants, is a real number."""
    rates = replace(published_curve("bic"), r=r).rate(n, p, 1)
    return [Estimate.exact(np.isfinite(rates).mean(), f"p = {p}, r = {r:g}, n = {n[0]} to {n[-1]}")]


def aic_limit(d: Count) -> list[Estimate]:
    """AIC's exact rate as n → ∞, with d independent noise predictors."""
    step = float(Criterion.parse("aic").penalty(1e12, [1], d)[0])
    return [Estimate.exact(no_overfit_limit(step, np.eye(d)), f"d = {d}")]


def tail(law: Literal["normal", "t5", "laplace"], beyond: float) -> list[Estimate]:
    """P(|ε| > beyond)."""
    below = {
        "normal": special.ndtr(-beyond),
        "t5": special.stdtr(5, -beyond),
        "laplace": np.exp(-beyond) / 2,
    }
    return [Estimate.exact(2 * below[law])]
