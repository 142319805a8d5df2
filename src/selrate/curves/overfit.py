"""The chance that no superset of the true model wins: the first factor of the rate formula.

`df` is the true model's residual degrees of freedom. A set of k noise predictors wins when it
lowers log RSS by more than `thresholds[k]`; its partial R² is Beta(k/2, (df − k)/2).
"""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy import special

from selrate.support.arrays import Floats, Ints

# The formula's only fitted constants; docs/replication/formula.md says what they were fitted to.
LARGE_SET_WEIGHT = 2.0
OVERLAP_WEIGHT = 2.0

UNLINKED = 1e-8  # a correlation this small is rounding error

_NODES, _WEIGHTS = leggauss(24)


def no_overfit(df: int, thresholds: Floats, correlation: Floats) -> tuple[float, float]:
    """The chance, and the number of independent noise predictors that would overfit as often.

    `correlation` is of the d noise predictors given the true ones; `thresholds` has d + 1.
    """
    d = len(correlation)
    if d == 0 or np.isinf(thresholds[1]):
        return 1.0, d
    single = float(_loses(1, df, thresholds[1]))
    if d == 1 or single == 0:
        return single, d
    # The chance that a pair loses, given that both its members do.
    pair = max(1 - _only_the_pair_wins(df, thresholds[1], thresholds[2]) / single / single, 0.0)
    count = _effective_count(single, correlation)
    larger = math.exp(-_large_winners(df, thresholds, single))
    return single**count * pair ** math.comb(d, 2) * larger, count


def _loses(k: Ints | int, df: Ints | int, threshold: Floats) -> Floats:
    """The probability that one given set of k noise predictors does not win."""
    return special.betainc(k / 2, (df - k) / 2, -np.expm1(-threshold))


def _only_the_pair_wins(df: int, threshold_one: float, threshold_two: float) -> float:
    """The exact chance that two independent noise predictors win together, and neither alone.

    Project the residual on their plane. Its R² there is independent of its angle φ to the nearer
    predictor, and the event is: cut_two < R² < cut_one / cos²φ.
    """
    cut_one = -math.expm1(-threshold_one)
    cut_two = -math.expm1(-threshold_two)
    # φ passes π/4 only as far as the two predictors' sample correlation lets it.
    low = math.acos(math.sqrt(cut_one / cut_two))
    high = min(math.pi / 2, math.pi / 4 + 3 / math.sqrt(df))
    if low >= high or cut_two == 1:
        return 0.0
    cos2 = np.cos(low + (high - low) * (_NODES + 1) / 2) ** 2
    density = 4 / math.pi * special.betainc((df - 1) / 2, (df - 1) / 2, cos2)
    beyond = np.exp(special.xlog1py(df / 2 - 1, -np.minimum(cut_one / cos2, 1)))
    between = math.exp(-threshold_two * (df / 2 - 1)) - beyond
    return max(float((high - low) / 2 * _WEIGHTS @ (density * between)), 0.0)


def _large_winners(df: int, thresholds: Floats, single: float) -> float:
    """Roughly, the expected number of sets of three or more that win when no member does alone.

    Winners come in clumps, so only those that beat their own neighbours are counted. This term
    matters when df is not much above d, where a large set leaves almost no residual.
    """
    d = len(thresholds) - 1
    k = np.arange(3, np.isfinite(thresholds).sum())
    threshold = thresholds[k]
    step_down = threshold - thresholds[k - 1]
    step_up = thresholds[np.minimum(k + 1, d)] - threshold
    winners = special.binom(d, k) * (1 - _loses(k, df, threshold))
    # A winner is counted if no outsider improves it, and no member can be spared.
    no_entry = _loses(1, np.maximum(df - k, 2), step_up) ** (d - k)
    # At the threshold, a member's share of the set's gain is Beta(1/2, (k − 1)/2).
    needed_share = np.exp(step_down - threshold) * np.expm1(-step_down) / np.expm1(-threshold)
    stays = 1 - special.betainc(0.5, (k - 1) / 2, needed_share)
    loses_alone = special.betainc(0.5, (k - 1) / 2, np.expm1(-thresholds[1]) / np.expm1(-threshold))
    # Dividing by `single` conditions on what the single predictors already cost.
    members = np.minimum(stays * loses_alone / single, 1) ** k
    return float(LARGE_SET_WEIGHT * (k / df) @ (winners * no_entry * members))


def _effective_count(single: float, correlation: Floats) -> float:
    """How many independent noise predictors would overfit as often as these correlated ones.

    Each pair saves what it would save alone, discounted where other predictors link the two.
    """
    d = len(correlation)
    links = np.abs(correlation)
    np.fill_diagonal(links, 0)
    if not (links.max() > UNLINKED and 0 < single < 1 - 1e-12):
        return d
    linked = np.triu(links > UNLINKED)
    risk = -math.log(single)
    # A pair that loses with probability single^c is worth c predictors, and so saves 2 − c.
    saving = 2 + np.log(pair_limit(single, links[linked])) / risk
    overlap = (links @ links)[linked] / links[linked]
    saved = (saving / (1 + OVERLAP_WEIGHT * math.sqrt(risk) * overlap)).sum()
    return float(np.clip(d - saved, 1, d))


def pair_limit(single: float, rho: Floats) -> Floats:
    """P(no overfit) for two noise predictors with correlation ρ, exactly, as n → ∞.

    It is the standard normal mass of a disc of radius √(2λ) cut by two slabs of half-width √λ.
    """
    step = special.chdtri(1, 1 - single)
    angle = np.arccos(np.minimum(rho, 1))
    edges = special.owens_t(math.sqrt(step), np.tan(angle / 2))
    edges += special.owens_t(math.sqrt(step), 1)
    arcs = math.exp(-step) * (0.5 - angle / math.pi)
    # Rounding can break these bounds when the penalty is nearly zero.
    return np.clip(1 - 4 * edges - arcs, max(single**2, np.finfo(float).tiny), single)
