"""The chance that no true predictor is dropped or traded: the second factor of the rate formula.

With `df` the true model's residual degrees of freedom and θ a predictor's strength, its t
statistic over √df is τ = (Z + θ·χ_{df+1}) / χ_df. Dropping it raises log RSS by log(1 + τ²).
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.polynomial.legendre import leggauss
from scipy import special

from selrate.support.arrays import Floats


class Signals(NamedTuple):
    """What selection can see of the true predictors."""

    strength: Floats
    """θ = |β|·sd(x given the other true predictors) / σ, or HUGE if that is less."""
    correlation: Floats
    """Of the estimated coefficients, each signed so that its mean is positive."""
    partial_z: Floats
    """True × noise: artanh |correlation of the two, given the other true predictors|."""


def _normal_rule(points: int) -> tuple[Floats, Floats]:
    nodes, weights = hermegauss(points)
    return nodes, weights / weights.sum()


_RESIDUAL_NODES, _RESIDUAL_WEIGHTS = _normal_rule(8)
_LENGTH_NODES, _LENGTH_WEIGHTS = _normal_rule(16)
_PARTIAL_Z_NODES, _PARTIAL_Z_WEIGHTS = _normal_rule(4)
_PANEL_NODES, _PANEL_WEIGHTS = leggauss(8)
# Dense near the cut, where trades are likeliest.
_TRADE_GRID = np.linspace(0, 1, 9) ** 2
_NEGLIGIBLE = 1e-7
_REACH = 4.0  # standard deviations that a panel covers on each side
# Caps a threshold or a strength where the outcome is already certain, so that nothing overflows.
HUGE = 1e100


def no_underfit(df: int, thresholds: Floats, signals: Signals, rivals: float) -> float:
    """P(no subset or trade wins | no superset wins).

    `thresholds[k]` is (penalty[k] − the true model's) / n, and `rivals` the effective number of
    independent noise predictors.
    """
    p_true = len(signals.strength)
    cut = _cut(thresholds[p_true - 1])
    each, singly = _none_dropped(df, cut, signals.strength)
    if singly == 0:
        return 0.0
    rate = min(singly, 1.0)
    if p_true > 1:
        # Pairs cannot make it likelier that all stay than that the weakest does.
        log_ratio = _log_pair_ratio(df, cut, _cut(thresholds[p_true - 2]), signals)
        rate *= math.exp(min(log_ratio, math.log(min(each.min(), 1) / rate)))
    if signals.partial_z.size:
        rate *= _none_traded(df, cut, thresholds[p_true + 1], signals, rivals)
    return rate


def _cut(threshold: float) -> float:
    """The |τ| below which the smaller model wins."""
    return math.sqrt(math.expm1(min(-threshold, math.log(HUGE))))


def _none_dropped(df: int, cut: float, strength: Floats) -> tuple[Floats, float]:
    """P(|τ| > cut) for each predictor, and for all if they share nothing but the residual."""
    residual, length = _chi_nodes(df)
    bar = cut * residual[:, None, None]
    kept = _outside(bar, strength[:, None] * length) @ _LENGTH_WEIGHTS  # residual × predictors
    return _RESIDUAL_WEIGHTS @ kept, float(_RESIDUAL_WEIGHTS @ kept.prod(axis=1))


@functools.lru_cache(maxsize=1024)
def _chi_nodes(df: int) -> tuple[Floats, Floats]:
    """The quantiles of χ_df and χ_{df+1} at the nodes of their normal rules."""
    residual = special.chdtri(df, special.ndtr(-_RESIDUAL_NODES))
    length = special.chdtri(df + 1, special.ndtr(-_LENGTH_NODES))
    return np.sqrt(residual), np.sqrt(length)


def _chi_mean(df: int) -> float:
    return math.sqrt(2) * special.poch(df / 2, 0.5)


def _outside(bar: Floats | float, mean: Floats) -> Floats:
    """P(|t| > bar) for a normal t with variance 1."""
    return special.ndtr(mean - bar) + special.ndtr(-mean - bar)


def _spread(strength: Floats, bar: Floats | float) -> Floats:
    """The standard deviation of Z + θ·χ − bar·χ′, taking each χ as normal with variance 1/2."""
    return np.sqrt(1 + (strength**2 + bar**2) / 2)


def _none_traded(
    df: int, cut: float, entry_threshold: float, signals: Signals, rivals: float
) -> float:
    """P(no noise predictor can replace a true one | none enters and none is dropped)."""
    # A noise predictor stays out while its |partial correlation| with y is below this.
    entry = math.sqrt(-math.expm1(-entry_threshold))
    # Fisher's z: the sample value is normal about the population's, with variance ψ′(df/2)/2.
    spread = _PARTIAL_Z_NODES * math.sqrt(special.zeta(2, df / 2) / 2)
    # A trade needs |τ| between `cut` and `safe`, so that range is integrated over, cell by cell.
    safe = np.maximum(entry * np.exp(signals.partial_z.max(axis=1) + spread[-1]), cut)
    edges = cut + (safe - cut)[:, None] * _TRADE_GRID
    # P(|τ| > edge), with normal χ's: good enough for ratios.
    strength = signals.strength[:, None]
    sd = _spread(strength, edges)
    above = _outside(edges * _chi_mean(df) / sd, strength * _chi_mean(df + 1) / sd)
    exposed = above[:, 0] - above[:, -1] > _NEGLIGIBLE * above[:, 0]
    if not exposed.any():
        return 1.0
    above = above[exposed]
    edges = edges[exposed]
    middles = (edges[:, 1:] + edges[:, :-1]) / 2
    each = _holds_place(df, middles, entry, signals.partial_z[exposed][:, :, None] + spread)
    # The closest rival counts in full; the others, for as much as they differ from one another.
    share = (rivals - 1) / max(each.shape[-1] - 1, 1)
    holds = each.min(axis=-1) ** (1 - share) * each.prod(axis=-1) ** share
    traded = ((above[:, :-1] - above[:, 1:]) * (1 - holds)).sum(axis=1)
    return float(np.clip(1 - traded / above[:, 0], 0, 1).prod())


def _holds_place(df: int, tau: Floats, entry: float, partial_z: Floats) -> Floats:
    """P(a trade loses | τ), true × grid × noise; τ is true × grid, partial_z true × noise × nodes.

    A noise predictor whose partial correlation with y is r, |r| < entry, replaces a true one
    exactly when |r| > |τ|·exp(∓partial_z), the sign being that of r, and so a fair coin.
    """
    factor = np.exp(partial_z[:, :, None] * [[1], [-1]])
    bound = np.minimum(tau[:, :, None, None, None] * factor[:, None], entry)
    loses = _correlation_within(df, bound) / _correlation_within(df, np.array(entry))
    return (loses[..., 0, :] + loses[..., 1, :]) @ _PARTIAL_Z_WEIGHTS / 2


def _correlation_within(df: int, bound: Floats) -> Floats:
    """P(|r| < bound) for a null correlation, by Bartlett's χ² approximation."""
    return special.erf(np.sqrt(-special.xlog1py((df - 1.5) / 2, -(bound**2))))


def _log_pair_ratio(df: int, cut: float, pair_cut: float, signals: Signals) -> float:
    """Σ over pairs of log P(both stay) / (P(one stays)·P(the other stays)), with normal t's."""
    mean = signals.strength * _chi_mean(df + 1)
    bar = cut * _chi_mean(df)
    pair_bar = pair_cut * _chi_mean(df)
    alone = _outside(bar, mean)
    # A predictor that is all but sure to stay, or to go, leaves the ratio irrelevant.
    doubtful = (special.ndtr(pair_bar - mean) > _NEGLIGIBLE) & (alone > _NEGLIGIBLE)
    if doubtful.sum() < 2:
        return 0.0
    i, j = np.nonzero(np.triu(np.outer(doubtful, doubtful), 1))
    # Integrating over the stronger of the two keeps the error small against the result.
    i, j = np.where(mean[i] >= mean[j], (i, j), (j, i))
    pair = _Pair(mean[i, None], mean[j, None], signals.correlation[i, j, None])
    blurred = pair._replace(rho=_t_correlation(cut, signals)[i, j, None])
    # The second stays alone, yet the first goes or the two go together.
    lost = (1 - alone[i]) * _second_stays(blurred, bar) + _dropped_together(pair, bar, pair_bar)
    both = np.clip(alone[j] - lost, _NEGLIGIBLE**2, alone[j])
    return float(np.log(both / (alone[i] * alone[j])).sum())


def _t_correlation(cut: float, signals: Signals) -> Floats:
    """The estimates' correlation, diluted by the random lengths of X's columns and the residual.

    The residual adds no covariance here because `_none_dropped` has allowed for sharing it.
    """
    rho = signals.correlation
    strength = signals.strength
    sd = _spread(strength, cut)
    return (rho + np.outer(strength, strength) * rho**2 / 2) / np.outer(sd, sd)


class _Pair(NamedTuple):
    """Normal t₁ and t₂ with unit variances: columns of their means and their correlation."""

    first: Floats
    second: Floats
    rho: Floats

    def second_below(self, level: Floats | float, t: Floats) -> Floats:
        """P(t₂ < level | t₁ = t)."""
        mean = self.second + self.rho * (t - self.first)
        return special.ndtr((level - mean) / np.sqrt(1 - self.rho**2))


def _panel(low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Gauss and Legendre's nodes and weights on an interval."""
    half = np.maximum(high - low, 0) / 2
    return low + half * (_PANEL_NODES + 1), half * _PANEL_WEIGHTS


def _second_stays(pair: _Pair, bar: float) -> Floats:
    """P(|t₂| > bar, given |t₁| < bar)."""
    peak = np.minimum(pair.first, bar)
    t, _ = _panel(np.maximum(peak - _REACH, -bar), np.minimum(peak + _REACH, bar))
    mass = special.softmax(np.log(_PANEL_WEIGHTS) - (t - pair.first) ** 2 / 2, axis=1)
    return (mass * (1 - pair.second_below(bar, t) + pair.second_below(-bar, t))).sum(axis=1)


def _dropped_together(pair: _Pair, bar: float, pair_bar: float) -> Floats:
    """P(both t's pass `bar`, yet t₁² + (t₂ − ρ·t₁)² / (1 − ρ²) < pair_bar²).

    Only the two quadrants along the ellipse's long axis are counted. It misses the other two
    unless the penalty is concave.
    """
    rho = np.abs(pair.rho)
    sd = np.sqrt(1 - rho**2)
    # |t₁| runs from `bar` to the `tip` of the ellipse's part that lies beyond both bars.
    slack = math.sqrt(max(pair_bar**2 - bar**2, 0))
    tip = np.where(rho * pair_bar > bar, pair_bar, rho * bar + sd * slack)
    size, weights = _panel(
        np.maximum(pair.first - _REACH, bar), np.minimum(pair.first + _REACH, tip)
    )
    # At each |t₁|, that part holds the |t₂| from `near` to `far`.
    chord = sd * np.sqrt(np.maximum(pair_bar**2 - size**2, 0))
    near = np.maximum(rho * size - chord, bar)
    far = np.maximum(rho * size + chord, bar)
    side = np.array([-1.0, 1.0])[:, None, None]
    t = side * size
    sign = side * np.copysign(1, pair.rho)
    inside = np.abs(pair.second_below(sign * far, t) - pair.second_below(sign * near, t))
    density = np.exp(-((t - pair.first) ** 2) / 2) / math.sqrt(2 * math.pi)
    return (weights * density * inside).sum(axis=(0, 2))
