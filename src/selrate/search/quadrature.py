"""Normalising constants and moments of densities whose logarithm is a quadratic spline.

Each row has its own density, written about an origin r = 0 near its mass:

    log f(r) = slope · r + Σ_k curvature_k · R_k(r) − c,    k = 0, …, K.

R_0 = r²/2, and R_k is (r − τ_k)₊²/2 less its tangent at the origin, so that every term stays small
where the mass is, however far away the knots τ_1 < … < τ_K are. R_k = W_k + [τ_k ≤ 0] R_0, where
W_k = ±(r − τ_k)²/2 on the side of τ_k away from the origin (+ on the right) and 0 on the other.

Closed forms in erfc exist, but lose every digit as a piece's curvature nears zero, which is just
what an exponential tail asks for. Gauss–Legendre quadrature on each piece does not.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.families.rows import exp
from selrate.support.arrays import Floats
from selrate.support.jit import entry, inlined_kernel, kernel

# Only where the log density is within _DEPTH of its peak is it integrated; e⁻³² is 1e-14.
_DEPTH = 32.0
_RULE = np.array(np.polynomial.legendre.leggauss(32))
# Enough for the same accuracy where the log density varies by less than _GENTLE.
_SHORT_RULE = np.array(np.polynomial.legendre.leggauss(16))
_GENTLE = 6.0
# A tail held at zero curvature may be above it by rounding.
_FLAT = 1e-8
_POWERS = 5  # a product of two quadratics needs r⁰, …, r⁴
# A piece of the log density is a + b r + c r²/2, from low to high.
_LOW, _HIGH, _A, _B, _C = range(5)
_exp = inlined_kernel(exp)  # unlike a call to libm, it vectorises


class Moments(NamedTuple):
    """Of the statistic (r, R_0, …, R_K). The last axis of each array runs over rows."""

    log_normaliser: Floats
    mean: Floats
    covariance: Floats


def statistic(r: Floats, knots: Floats) -> Floats:
    """(r, R_0, …, R_K) as a (K + 2) × n array, from n values and their K × n knots."""
    square = r * r / 2
    right = np.maximum(r - knots, 0) ** 2 / 2
    left = np.maximum(knots - r, 0) ** 2 / 2
    return np.vstack([r, square, np.where(knots > 0, right, square - left)])


def moments(slope: Floats, curvature: Floats, knots: Floats) -> Moments:
    """Integrate n densities; `curvature` is (K + 1) × n and `knots` K × n.

    A row that is not integrable has an infinite `log_normaliser` and undefined moments.
    """
    size = len(knots) + 2
    n = len(slope)
    result = Moments(np.empty(n), np.empty((size, n)), np.empty((size, size, n)))
    slope, curvature, knots = map(np.ascontiguousarray, (slope, curvature, knots))
    work = np.empty((3, size, _POWERS))
    _fill_moments(slope, curvature, knots, _RULE, _SHORT_RULE, work, *result)
    return result


@entry
def _fill_moments(
    slope: Floats,
    curvature: Floats,
    knots: Floats,
    rule: Floats,
    short_rule: Floats,
    work: Floats,
    log_normaliser: Floats,
    mean: Floats,
    covariance: Floats,
) -> None:
    pieces = work[0]
    powers = work[1]
    outward = work[2]
    count = len(curvature)
    for i in range(len(slope)):
        peak = _fill_pieces(slope, curvature, knots, i, pieces)
        if not peak < np.inf:
            log_normaliser[i] = np.inf
            continue
        mass = 0.0
        for p in range(count):
            _integrate_piece(pieces, p, peak, rule, short_rule, powers)
            mass += powers[p, 0]
        log_normaliser[i] = peak + math.log(mass)
        _fill_outward(knots, i, powers, 1 / mass, outward)
        _fill_covariance(knots, i, outward, mean, covariance)


@kernel
def _fill_pieces(slope: Floats, curvature: Floats, knots: Floats, i: int, pieces: Floats) -> float:
    """Store (low, high, a, b, c) for each piece a + b r + c r²/2 of row i, and return the peak."""
    last = len(knots)
    peak = 0.0
    for p in range(last + 1):
        low = knots[p - 1, i] if p > 0 else -np.inf
        high = knots[p, i] if p < last else np.inf
        a = 0.0
        b = slope[i]
        c = curvature[0, i]
        for k in range(last):
            jump = curvature[k + 1, i]
            knot = knots[k, i]
            # R_k is (r − τ_k)²/2 on the pieces right of τ_k, less its tangent if τ_k ≤ 0.
            signed = jump * ((k < p) - (knot <= 0))
            a += signed * knot * knot / 2
            b -= signed * knot
            c += jump * (k < p)
        if (p == 0 or p == last) and c >= 0:  # a tail that is not concave must be a falling line
            if c > _FLAT or (p == 0 and b <= 0) or (p == last and b >= 0):
                return np.inf
            c = 0.0
        pieces[p, _LOW] = low
        pieces[p, _HIGH] = high
        pieces[p, _A] = a
        pieces[p, _B] = b
        pieces[p, _C] = c
        top = _top(low, high, b, c)
        peak = max(peak, a + top * (b + c * top / 2))
    return peak


@kernel
def _top(low: float, high: float, b: float, c: float) -> float:
    """Where b r + c r²/2 is largest between low and high."""
    if c < 0:
        return min(max(-b / c, low), high)
    rise = b + c * (low + high) / 2 if c > 0 else b
    return high if rise > 0 else low


@kernel
def _integrate_piece(
    pieces: Floats, p: int, peak: float, rule: Floats, short_rule: Floats, powers: Floats
) -> None:
    """powers[p, m] = ∫ rᵐ exp(log density − peak) dr over piece p, for m = 0, …, 4."""
    low = pieces[p, _LOW]
    high = pieces[p, _HIGH]
    b = pieces[p, _B]
    c = pieces[p, _C]
    a = pieces[p, _A] - peak
    for m in range(_POWERS):
        powers[p, m] = 0.0
    # A convex piece can sink below the depth and come up again at its other end.
    for _ in range(2):
        top = _top(low, high, b, c)
        height = a + top * (b + c * top / 2)
        tilt = b + c * top
        if not height > -_DEPTH:
            return
        # How far from the top the log density sinks to the depth, if it ever does.
        discriminant = tilt * tilt - 2 * c * (height + _DEPTH)
        reach = np.inf
        if discriminant > 0:
            reach = 2 * (height + _DEPTH) / (abs(tilt) + math.sqrt(discriminant))
        start = max(low, top - reach) - top
        stop = min(high, top + reach) - top
        span = max(-start, stop)
        gentle = span * (abs(tilt) + abs(c) * span / 2) < _GENTLE
        _add_powers(top, start, stop, height, tilt, c, short_rule if gentle else rule, powers[p])
        if c <= 0 or reach >= high - low:
            return
        trough = -b / c
        if top == low:
            low = max(low, trough)
        else:
            high = min(high, trough)
        if not low < high:
            return


@kernel
def _add_powers(
    top: float,
    start: float,
    stop: float,
    height: float,
    tilt: float,
    c: float,
    rule: Floats,
    powers: Floats,
) -> None:
    """Add ∫ (top + u)ᵐ exp(height + tilt u + c u²/2) du, from start to stop, to powers[m]."""
    middle = (start + stop) / 2
    half = (stop - start) / 2
    m0 = m1 = m2 = m3 = m4 = 0.0
    for node in range(rule.shape[1]):
        u = middle + half * rule[0, node]
        weight = rule[1, node] * _exp(height + u * (tilt + c * u / 2))
        r = top + u
        square = r * r
        m0 += weight
        m1 += weight * r
        m2 += weight * square
        m3 += weight * square * r
        m4 += weight * square * square
    powers[0] += half * m0
    powers[1] += half * m1
    powers[2] += half * m2
    powers[3] += half * m3
    powers[4] += half * m4


@kernel
def _fill_outward(knots: Floats, i: int, powers: Floats, scale: float, outward: Floats) -> None:
    """outward[0, m] = E rᵐ for m ≤ 4, and outward[k, m] = E W_k rᵐ for m ≤ 2."""
    count = len(knots) + 1
    for k in range(count):
        knot = knots[k - 1, i] if k > 0 else np.inf
        # The pieces on which W_k is not 0; for k = 0, all of them.
        first, stop = (k, count) if knot > 0 else (0, k)
        signed = scale if knot > 0 else -scale
        for m in range(_POWERS):
            outward[k, m] = 0.0
            for p in range(first, stop):
                outward[k, m] += signed * powers[p, m]
        if k > 0:  # in place, since each reads only its own power and higher ones
            for m in range(3):
                outward[k, m] = _half_square(knot, outward[k], m)


@kernel
def _half_square(knot: float, powers: Floats, m: int) -> float:
    """∫ rᵐ (r − knot)²/2 against a measure whose moments are `powers`."""
    return powers[m + 2] / 2 + knot * (knot * powers[m] / 2 - powers[m + 1])


@kernel
def _fill_covariance(
    knots: Floats, i: int, outward: Floats, mean: Floats, covariance: Floats
) -> None:
    """Assemble the moments of (r, R_0, …, R_K) from R_k = W_k + [τ_k ≤ 0] r²/2."""
    m1 = outward[0, 1]
    m2 = outward[0, 2]
    m3 = outward[0, 3]
    m4 = outward[0, 4]
    mean[0, i] = m1
    mean[1, i] = m2 / 2
    covariance[0, 0, i] = m2 - m1 * m1
    covariance[0, 1, i] = covariance[1, 0, i] = (m3 - m1 * m2) / 2
    covariance[1, 1, i] = (m4 - m2 * m2) / 4
    for k in range(1, len(knots) + 1):
        knot = knots[k - 1, i]
        share = 0.5 * (knot <= 0)  # of r² in R_k
        w0 = outward[k, 0]
        w1 = outward[k, 1]
        w2 = outward[k, 2]
        average = w0 + share * m2  # E R_k
        by_square = w2 + share * m4  # E R_k r²
        mean[k + 1, i] = average
        covariance[0, k + 1, i] = covariance[k + 1, 0, i] = w1 + share * m3 - m1 * average
        covariance[1, k + 1, i] = covariance[k + 1, 1, i] = (by_square - m2 * average) / 2
        for j in range(1, k + 1):
            earlier = knots[j - 1, i]
            product = share * outward[j, 2] + 0.5 * (earlier <= 0) * by_square
            # W_j W_k is zero unless both knots lie on one side of the origin.
            if earlier > 0:
                product += _half_square(earlier, outward[k], 0)
            elif knot <= 0:
                product -= _half_square(knot, outward[j], 0)
            product -= mean[j + 1, i] * average
            covariance[j + 1, k + 1, i] = covariance[k + 1, j + 1, i] = product
