"""The arrays through which a family's two kernels talk to the search, and their arithmetic.

Kernels are plain functions here. The search compiles them, with the functions that they call by
name, so they allocate nothing.

`evaluate(rows, nuisance, predictors, fresh)` reads η and the nuisance parameters' VALUE, writes
the derivatives of the log-likelihood, and returns the deviance. `fresh` is true on the first call
for a data set. Zero must be a valid value of every parameter. IMPOSSIBLE rejects a point, and
SEPARATING says that multiples of these coefficients take the deviance to 0.

`excess(rows, nuisance, predictors)` certifies a bound. By duality, any means α within their range
that satisfy a model's score equations X'(y − α) = 0 bound its least deviance from below. A step
that changes η by u, to the optimum of the quadratic approximation, supplies α = μ + W·u. The bound
is then the approximation's value less the *excess*, 2·KL(α ‖ μ) − u'Wu. The kernel returns an
upper bound on that, and the *reach*: the largest share of the way from a μ to the end of its range
that its α has gone. The bound holds if the reach is below 1.
"""

import math

import numpy as np

from selrate.support.arrays import Floats

# `rows` holds a vector of length n for each of these.
RESPONSE = 0
PRIOR = 1
OFFSET = 2
SPARE = 3  # five vectors for the family's own use, which are zero until it writes them
# The next five are repeated for each linear predictor, STRIDE places apart.
PREDICTOR = 8  # η, with the offset
RESIDUAL = 9  # ∂ℓ/∂η
WEIGHT = 10  # −∂²ℓ/∂η²
STEP = 11  # u
MEAN = 12  # for the family's own use
STRIDE = 5

# `nuisance` holds a vector for each of these, with an entry a parameter.
VALUE = 0
CHANGE = 1
SCORE = 2
ESTIMATE = 3  # VALUE as users know it
KEPT = 4  # two vectors for the family's own use, of at least WIDTH entries
INFORMATION = 6  # the rows of −∂²ℓ/∂ν², of which the lower triangle is read
WIDTH = 16

IMPOSSIBLE = 1e300
SEPARATING = -1e300
CLEARLY_POSITIVE = 1e-9  # a linear predictor whose sign is not rounding's

MAX_EXPONENT = 300.0  # `exp` is constant beyond ± this, so that its square is finite
LOG_2 = 0.6931471805599453
LOG2_E = 1.4426950408889634
ROOT_2 = 1.4142135623730951
# Taylor series, highest power first: of exp(x), and of 2·atanh(x) / x in x², for |x| ≤ 0.172.
EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))
ATANH_SERIES = tuple(2 / odd for odd in range(19, 0, -2))


def mixed(predictors: int, a: int, b: int) -> int:
    """Where `rows` holds −∂²ℓ/∂η_a∂η_b, for b < a. With one predictor, `mixed(1, 1, k)` is
    −∂²ℓ/∂η∂ν_k."""
    return PREDICTOR + STRIDE * predictors + a * (a - 1) // 2 + b


def polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Of odd degree. Horner's rule takes the odd and even powers apart, so that they overlap."""
    odd, even = coefficients[:2]
    for k in range(2, len(coefficients), 2):
        odd = odd * (x * x) + coefficients[k]
        even = even * (x * x) + coefficients[k + 1]
    return even + x * odd


def exp(x: float) -> float:
    """exp(x) to a relative 1e-14, in arithmetic alone; libm's cannot be vectorised."""
    x = min(max(x, -MAX_EXPONENT), MAX_EXPONENT)
    # exp(x) = 2ᵏ·exp(r), with |r| ≤ log(2) / 2.
    k = np.floor(x * LOG2_E + 0.5)
    r = x - k * LOG_2
    # Adding 2⁵² moves k + 1023 to the low bits, and the shift makes them the exponent of 2ᵏ.
    bits = np.float64(k + (2.0**52 + 1023)).view(np.uint64) << np.uint64(52)
    return polynomial(EXP_SERIES, r) * np.uint64(bits).view(np.float64)


def log1p(x: float) -> float:
    """log(1 + x) for x from 0 to 1, in arithmetic alone."""
    # log(z) = 2·atanh((z − 1) / (z + 1)). From √2 up z is halved, which keeps that ratio small.
    high = x > 0.41421356
    ratio = (x - 1 if high else x) / (x + 3 if high else x + 2)
    return ratio * polynomial(ATANH_SERIES, ratio * ratio) + (LOG_2 if high else 0.0)


def log(x: float, less_one: float) -> float:
    """log(x), in arithmetic alone. `less_one`, x − 1, keeps the digits that x near 1 has lost."""
    # log(x) = k·log(2) + log(x / 2ᵏ), where the `power` 2ᵏ is the nearest to x, read from its bits.
    exponent = np.float64(x * ROOT_2).view(np.uint64) >> np.uint64(52)
    power = np.uint64(exponent << np.uint64(52)).view(np.float64)
    k = np.uint64(exponent | np.uint64(0x4330000000000000)).view(np.float64) - (2.0**52 + 1023)
    ratio = (less_one if power == 1 else x - power) / (x + power)
    # The maximum changes nothing, but stops the compiler from reordering the subtraction of 2⁵².
    return ratio * polynomial(ATANH_SERIES, ratio * ratio) + max(k, -1100.0) * LOG_2


def larger(a: float, b: float) -> float:
    """max(a, b) for a ≥ 0. Compared as integers, a running maximum vectorises."""
    bits = max(np.float64(a).view(np.int64), np.float64(b).view(np.int64))
    return np.int64(bits).view(np.float64)


def excess_of_mean(v: float) -> float:
    """Bounds 2·KL − v², for a unit Poisson mean that moves to 1 + v ≥ 0.

    It follows from (1 + v)·log(1 + v) − v ≤ v²/2 · (1 − v/3 + 2v²/3). The KL of a binomial or
    multinomial row is the sum of its categories' Poisson terms.
    """
    return v * v * v * (v * (2 / 3) - 1 / 3)


def excess_of_odds(p: float, q: float, u: float) -> tuple[float, float]:
    """The excess and reach of a Bernoulli row with probabilities p and q, when log(p/q) gains u.

    The excess is p·excess_of_mean(u·q) + q·excess_of_mean(−u·p).
    """
    variance = p * q
    excess = variance * u * u * u * (u * (2 / 3 - 2 * variance) + (p - q) * (1 / 3))
    return excess, max(u * p, -u * q)


def no_bound(rows: Floats, nuisance: Floats, predictors: int) -> tuple[float, float]:
    """For a family without a bound: no excess, and the step's largest change as its reach."""
    reach = 0.0
    for a in range(predictors):
        step = rows[STEP + STRIDE * a]
        prior = rows[PRIOR]
        for i in range(len(step)):
            reach = larger(reach, abs(step[i]) if prior[i] > 0 else 0.0)
    for k in range(len(nuisance) - INFORMATION):
        reach = larger(reach, abs(nuisance[CHANGE, k]))
    return 0.0, reach
