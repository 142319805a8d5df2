"""Normalising constants and moments of densities whose logarithm is a quadratic spline.

Each row has its own density, written about an origin r = 0 near its mass:

    log f(r) = slope · r + Σ_k curvature_k · R_k(r) − c,    k = 0, …, K.

R_0 = r²/2, and R_k is (r − τ_k)₊²/2 less its tangent at the origin, so that every term stays small
where the mass is, however far away the knots τ_1 < … < τ_K are. The slope and the curvatures are
the row's *natural* parameters, and (r, R_0, …, R_K) is its *statistic*.

Closed forms in erfc exist, but lose every digit as a piece's curvature nears zero, which is just
what an exponential tail asks for. Gauss–Legendre quadrature on each piece does not.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.families.rows import exp
from selrate.search.glm.linking import compiled
from selrate.support.arrays import Floats
from selrate.support.jit import entry, inlined_kernel, kernel
from selrate.support.vectors import add_multiple, dot, fill

# Only where the log density is within _DEPTH of its peak is it integrated; e⁻³² is 1e-14.
_DEPTH = 32.0
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)  # enough for c to within 1e-10
_FLAT = 5e-9  # in a tail that is held at zero curvature, rounding may leave this much of r²
_LINE = -1e-200  # what such a tail gets in its place, so that it turns, if only far away
_UNBOUNDED = 1e100  # a peak above this is that of a rising tail
_POWERS = 5  # a product of two quadratics needs r⁰, …, r⁴
_exp = compiled(exp)  # unlike a call to libm, it vectorises


class Moments(NamedTuple):
    """Of the statistic. The last axis of each array runs over rows."""

    log_normaliser: Floats
    mean: Floats
    covariance: Floats


def statistic(r: Floats, knots: Floats) -> Floats:
    """(r, R_0, …, R_K) as a (K + 2) × n array, from n values and their K × n knots."""
    square = r * r / 2
    right = np.maximum(r - knots, 0) ** 2 / 2
    left = np.maximum(knots - r, 0) ** 2 / 2
    return np.vstack([r, square, np.where(knots > 0, right, square - left)])


def moments(natural: Floats, knots: Floats) -> Moments:
    """Integrate n densities; `natural` is (K + 2) × n and `knots` K × n.

    A row that is not integrable has an infinite `log_normaliser` and undefined moments.
    """
    size, n = natural.shape
    result = Moments(np.empty(n), np.empty((size, n)), np.empty((size, size, n)))
    ends = np.full(size, np.inf)
    ends[0] = -np.inf
    # A spline has the coefficients of 1, r and r² in each piece in turn. r and R_0 have no knot.
    splines = np.zeros((size + 1, 3 * size - 3))
    splines[0, 1::3] = 1
    splines[1, 2::3] = 1 / 2
    powers = np.empty((size - 1, _POWERS))
    _fill_moments(natural, knots, ends, splines, powers, *result)
    return result


@entry
def _fill_moments(
    natural: Floats,
    knots: Floats,
    ends: Floats,
    splines: Floats,
    powers: Floats,
    log_normaliser: Floats,
    mean: Floats,
    covariance: Floats,
) -> None:
    spare = splines[-1]
    for i in range(len(log_normaliser)):
        # 1. Write the row's R_k as splines. Each is (r − τ)²/2 on the pieces right of its knot.
        for k in range(len(knots)):
            tau = ends[k + 1] = knots[k, i]
            for p in range(len(powers)):
                sign = (k < p) - (tau <= 0)  # less the tangent, if the origin is there too
                splines[k + 2, 3 * p] = sign * tau * tau / 2
                splines[k + 2, 3 * p + 1] = -sign * tau
                splines[k + 2, 3 * p + 2] = (k < p) / 2

        # 2. Integrate the powers of r on each piece.
        fill(spare, 0.0)
        for k in range(len(natural)):
            add_multiple(spare, natural[k, i], splines[k])
        peak, mass = _integrate(spare, ends, powers)
        log_normaliser[i] = peak + math.log(mass) if peak < _UNBOUNDED else np.inf

        # 3. Against 1, r and r², integrate each statistic, and so its product with any other.
        for k in range(len(natural)):
            mean[k, i] = 0.0
            for p in range(len(powers)):
                a, b, c = splines[k, 3 * p : 3 * p + 3]
                for m in range(3):
                    integral = a * powers[p, m] + b * powers[p, m + 1] + c * powers[p, m + 2]
                    spare[3 * p + m] = integral * (1 / mass)
                mean[k, i] += spare[3 * p]
            for j in range(k + 1):
                product = dot(spare, splines[j])
                covariance[j, k, i] = covariance[k, j, i] = product - mean[j, i] * mean[k, i]


@kernel
def _integrate(spline: Floats, ends: Floats, powers: Floats) -> tuple[float, float]:
    """Set powers[p, m] = ∫ rᵐ exp(spline − peak) dr on piece p. Returns the peak and the mass."""
    peak = mass = 0.0
    for p in range(len(powers)):
        for end in ends[p], ends[p + 1]:
            peak = max(peak, _half(spline, ends, p, end)[0])
    for p in range(len(powers)):
        m0 = m1 = m2 = m3 = m4 = 0.0  # in variables of their own, the sums vectorise
        for end in ends[p], ends[p + 1]:
            height, tilt, c, top, bottom = _half(spline, ends, p, end)
            room = height - peak + _DEPTH
            if top == bottom or not room > 0:
                continue
            # How far from the top the spline has sunk to the depth, if it does within this half.
            reach = 2 * room / (abs(tilt) + math.sqrt(max(tilt * tilt - 4 * c * room, 0)))
            radius = min(max(bottom - top, -reach), reach) / 2
            for node in range(len(_NODES)):
                u = radius * (1 + _NODES[node])
                weight = abs(radius) * _WEIGHTS[node] * _exp(height - peak + u * (tilt + c * u))
                r = top + u
                m0 += weight
                m1 += weight * r
                m2 += weight * r**2
                m3 += weight * r**3
                m4 += weight * r**4
        for m, total in enumerate((m0, m1, m2, m3, m4)):
            powers[p, m] = total
        mass += m0
    return peak, mass


@inlined_kernel
def _half(spline: Floats, ends: Floats, p: int, end: float) -> tuple[float, ...]:
    """The part of piece p between its turning point and one end, where the spline only falls.

    Returns the spline's three coefficients about the top of that part, its top and its bottom.
    """
    a, b, c = spline[3 * p : 3 * p + 3]
    if 0 <= c <= _FLAT:
        c = _LINE
    turn = min(max(-b / (2 * c), ends[p]), ends[p + 1])
    top, bottom = (turn, end) if c < 0 else (end, turn)
    return a + top * (b + c * top), b + 2 * c * top, c, top, bottom
