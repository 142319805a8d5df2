"""Kernels that turn a 64-bit state into random variates.

The generator is SplitMix64 (Steele, Lea and Flood 2014). Its whole state is one word, so every
replicate can have a stream of its own at no cost, which numpy's generators do not allow.
Each function takes the state and returns the draw with the next state.
"""

import math

import numpy as np

from selrate.support.arrays import Floats
from selrate.support.jit import inlined_kernel, kernel

U64 = np.uint64
STEP = U64(0x9E3779B97F4A7C15)

# Marsaglia and Tsang's (2000) ziggurat: layers of equal area under exp(−x²/2). TAIL, the edge of
# the lowest layer, is the value for which the top layer ends at the mode.
LAYERS = 1024
TAIL = 4.038849846109504


def _ziggurat_edges() -> Floats:
    height = math.exp(-TAIL * TAIL / 2)
    area = TAIL * height + math.sqrt(math.pi / 2) * math.erfc(TAIL / math.sqrt(2))
    edges = [area / height, TAIL]
    while len(edges) < LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return np.array([*edges, 0.0])


EDGES = _ziggurat_edges()
HEIGHTS = np.exp(-(EDGES**2) / 2)


@kernel
def scramble(word: U64) -> U64:
    """A bijection of 64-bit words in which every bit in changes every bit out."""
    word = (word ^ (word >> U64(30))) * U64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> U64(27))) * U64(0x94D049BB133111EB)
    return word ^ (word >> U64(31))


@kernel
def uniform(state: U64) -> tuple[float, U64]:
    """Uniform on (0, 1); never 0, ½ or 1."""
    state += STEP
    return float(np.int64((scramble(state) >> U64(11)) | U64(1))) * 2.0**-53, state


@kernel
def normal(state: U64) -> tuple[float, U64]:
    while True:
        state += STEP
        word = scramble(state)
        # The low bits pick a layer, and the top 53, with their sign, a point along it.
        layer = word & U64(LAYERS - 1)
        x = float(np.int64(word) >> 11) * 2.0**-52 * EDGES[layer]
        if abs(x) < EDGES[layer + U64(1)]:
            return x, state
        x, state = _normal_edge(x, np.int64(layer), state)
        if x != 0:
            return x, state


@kernel
def _normal_edge(x: float, layer: np.int64, state: U64) -> tuple[float, U64]:
    """The rare case outside a layer's inner rectangle. Zero means rejected."""
    if layer > 0:
        u, state = uniform(state)
        height = HEIGHTS[layer] + u * (HEIGHTS[layer + 1] - HEIGHTS[layer])
        return (x if height < math.exp(-x * x / 2) else 0.0), state
    # The lowest layer has the tail, which is drawn by Marsaglia's (1964) method.
    while True:
        u, state = uniform(state)
        v, state = uniform(state)
        beyond = -math.log(u) / TAIL
        if -2 * math.log(v) > beyond * beyond:
            return math.copysign(TAIL + beyond, x), state


@inlined_kernel
def chisquare(df: float, state: U64) -> tuple[float, U64]:
    """Marsaglia and Tsang's (2000) gamma method, for df = 1 or df ≥ 2."""
    if df < 2:
        x, state = normal(state)
        return x * x, state
    d = df / 2 - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        x, state = normal(state)
        t = c * x
        if t > -1:
            u, state = uniform(state)
            cube = (1 + t) * (1 + t) * (1 + t)
            # The log acceptance ratio is 3d(log(1 + t) − t + t²/2 − t³/3) ≥ −3dt⁴ / 4min(1, 1 + t).
            if (1 - u) * min(1.0, 1 + t) > 0.75 * d * (t * t) * (t * t):
                return 2 * d * cube, state
            if math.log(u) < x * x / 2 + d * (1 - cube + math.log(cube)):
                return 2 * d * cube, state


@kernel
def gamma(shape: float, state: U64) -> tuple[float, U64]:
    """Of unit scale. A shape below 1 is raised by 1, and a uniform's power takes it back."""
    square, state = chisquare(2 * (shape + (shape < 1)), state)
    if shape < 1:
        u, state = uniform(state)
        square *= u ** (1 / shape)
    return square / 2, state


@kernel
def binomial(trials: float, probability: float, state: U64) -> tuple[float, U64]:
    """Counts the uniforms below `probability`.

    Many trials are halved by drawing their median, a beta variate (Devroye 1986, section X.4).
    The last few are drawn by inversion.
    """
    count = 0.0
    while trials > 64:
        rank = np.floor(trials / 2)
        lower, state = gamma(rank, state)
        upper, state = gamma(trials + 1 - rank, state)
        median = lower / (lower + upper)
        if median < probability:
            count = count + rank
            trials = trials - rank
            probability = (probability - median) / (1 - median)
        else:
            trials = rank - 1
            probability = probability / median
    rare = min(probability, 1 - probability)
    u, state = uniform(state)
    events = 0.0
    mass = math.exp(trials * math.log1p(-rare))
    while u > mass and events < trials:
        u -= mass
        events += 1
        mass *= (trials + 1 - events) / events * rare / (1 - rare)
    return count + (events if probability <= 0.5 else trials - events), state


@kernel
def poisson(mean: float, state: U64) -> tuple[float, U64]:
    """Inversion for small means, and Hörmann's (1993) transformed rejection from 10 up.

    Past 10⁹ rounding spoils the rejection test. A normal variate corrected for skewness then
    serves, whose distribution function errs by less than 1/mean.
    """
    if mean > 1e9:
        z, state = normal(state)
        return np.floor(mean + (math.sqrt(mean) * z + (z * z + 2) / 6)), state
    if mean < 10:
        u, state = uniform(state)
        count = 0.0
        mass = math.exp(-mean)
        while u > mass > 0:
            u -= mass
            count += 1
            mass *= mean / count
        return count, state
    # The letters and constants are those of Hörmann's algorithm PTRS.
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = -0.059 + 0.02483 * b
    while True:
        u, state = uniform(state)
        v, state = uniform(state)
        inside = 0.5 - abs(u - 0.5)
        count = np.floor((2 * a / inside + b) * (u - 0.5) + mean + 0.43)
        if inside >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count, state
        if count >= 0 and (inside >= 0.013 or v <= inside):
            hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (inside * inside) + b)
            if math.log(v * hat) <= count * math.log(mean) - mean - math.lgamma(count + 1):
                return count, state
