"""Random streams, one for each replicate.

A replicate's stream depends on the seed, the labels and its own index. It does not depend on
which other replicates are drawn with it, so any split into shards or threads gives the same data.
"""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from selrate.generate import variates
from selrate.generate.variates import STEP, U64, scramble
from selrate.support.arrays import Floats, Keys
from selrate.support.jit import entry


@dataclass(frozen=True)
class Streams:
    """Each method returns an array with a row a replicate, and moves the streams on."""

    states: Keys

    @classmethod
    def open(cls, seed: int, labels: list[str | int | float], replicates: range) -> Self:
        indices = np.arange(replicates.start, replicates.stop, dtype=np.uint64)
        return cls(indices * STEP).fork(json.dumps([seed, *labels]))

    def fork(self, label: str) -> Self:
        """Independent streams, for a purpose whose draws must not shift any other's."""
        salt = int.from_bytes(hashlib.sha256(label.encode()).digest()[:8])
        states = self.states + U64(salt)
        _scramble(states)
        return type(self)(states)

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, replicates: slice) -> Self:
        return type(self)(self.states[replicates])

    def uniform(self, size: int) -> Floats:
        return _uniform(self.states, size)

    def normal(self, size: int) -> Floats:
        return _normal(self.states, size)

    def chisquare(self, df: float, size: int) -> Floats:
        return _chisquare(self.states, size, df)

    def gamma(self, shape: float, size: int) -> Floats:
        return _gamma(self.states, size, shape)

    def poisson(self, means: Floats) -> Floats:
        _poisson(self.states, draws := self._for_each(means))
        return draws

    def binomial(self, trials: Floats, probabilities: Floats) -> Floats:
        draws = self._for_each(probabilities)
        _binomial(self.states, trials + np.zeros(draws.shape[1]), draws)
        return draws

    def bartlett(self, df: int, size: int) -> Floats:
        """Lower Cholesky factors of the Gram matrix of `size` standard normal df-vectors."""
        _bartlett(self.states, df, factors := np.zeros((len(self), size, size)))
        return factors

    def _for_each(self, values: Floats) -> Floats:
        """A copy with a row a replicate, for a kernel to overwrite."""
        return np.array(np.broadcast_to(values, (len(self), values.shape[-1])), float, order="C")


@entry
def _scramble(states: Keys) -> None:
    for r in range(len(states)):
        states[r] = scramble(states[r])


def _in_rows(variate: Callable[..., tuple[float, U64]]) -> Callable[..., Floats]:
    """A function that draws `size` variates, all with the same parameters, from each state."""

    @entry
    def fill(states: Keys, draws: Floats, parameters: Any) -> None:
        for r in range(len(states)):
            state = states[r]
            for i in range(draws.shape[1]):
                draws[r, i], state = variate(*parameters, state)
            states[r] = state

    def draw(states: Keys, size: int, *parameters: float) -> Floats:
        draws = np.empty((len(states), size))
        fill(states, draws, tuple(map(float, parameters)))
        return draws

    return draw


_uniform = _in_rows(variates.uniform)
_normal = _in_rows(variates.normal)
_chisquare = _in_rows(variates.chisquare)
_gamma = _in_rows(variates.gamma)


@entry
def _poisson(states: Keys, draws: Floats) -> None:
    for r in range(len(states)):
        for i in range(draws.shape[1]):
            draws[r, i], states[r] = variates.poisson(draws[r, i], states[r])


@entry
def _binomial(states: Keys, trials: Floats, draws: Floats) -> None:
    for r in range(len(states)):
        for i in range(draws.shape[1]):
            draws[r, i], states[r] = variates.binomial(trials[i], draws[r, i], states[r])


@entry
def _bartlett(states: Keys, df: int, factors: Floats) -> None:
    for r in range(len(states)):
        state = states[r]
        for j in range(factors.shape[1]):
            for k in range(j):
                factors[r, j, k], state = variates.normal(state)
            square, state = variates.chisquare(float(df - j), state)
            factors[r, j, j] = math.sqrt(square)
        states[r] = state
