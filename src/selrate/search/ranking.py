"""The best models found so far. A model is a bit mask of its column groups."""

from typing import NamedTuple

import numpy as np

from selrate.generate.variates import STEP, U64, scramble
from selrate.search.masks import TIE, words
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import kernel
from selrate.support.vectors import assign


class Ranking(NamedTuple):
    """The outcome of a batch of searches, best first. "…" stands for the batch's shape."""

    values: Floats
    """… × places. Infinite in a place that no eligible model fills; NaN if a fit failed."""
    packed: Keys
    """… × places × words: the models, as in `masks.pack`. Meaningless in an unfilled place."""
    unexplored: Floats
    """…: no model that a search left unexamined has a smaller value. Infinite if it finished."""
    work: Ints
    """…: what a search spent, in passes over one value. Searches that share a tree share it."""

    @classmethod
    def empty(cls, *shape: int, groups: int = 1) -> "Ranking":
        """`shape` is the batch's, then the number of places."""
        return cls(
            values=np.full(shape, np.inf),
            packed=np.zeros((*shape, words(groups)), np.uint64),
            unexplored=np.full(shape[:-1], np.inf),
            work=np.zeros(shape[:-1], np.int64),
        )

    def only(self) -> "Ranking":
        """Without the second axis, where each replicate has only one ranking."""
        return Ranking._make(array[:, 0] for array in self)

    @property
    def filled(self) -> Flags:
        """… × places."""
        return self.values < np.inf

    @property
    def failed(self) -> Flags:
        """…: a fit failed, so nothing is known of the best model."""
        return np.isnan(self.values[..., 0])

    @property
    def exhausted(self) -> Flags:
        """…: the search met its work limit, and the ranking is only of the models that it saw."""
        return self.unexplored < np.inf


@kernel
def insert(value: float, model: Keys, key: U64, values: Floats, packed: Keys) -> None:
    """Give a model its place in one ranking, if it earns one.

    Tied models are ordered by a hash of the mask and the replicate's key. That order is uniformly
    random, and the same whichever of them the search meets first.
    """
    if not value < np.inf or contains(model, values, packed):
        return
    # From the last place upwards, each model that it beats moves down one.
    for i in range(len(values) - 1, -1, -1):
        if value > values[i] + TIE:
            return
        if value >= values[i] - TIE and _lot(model, key) > _lot(packed[i], key):
            return
        if i + 1 < len(values):
            values[i + 1] = values[i]
            assign(packed[i + 1], packed[i])
        values[i] = value
        assign(packed[i], model)


@kernel
def contains(model: Keys, values: Floats, packed: Keys) -> bool:
    """Whether a model has a place in one ranking."""
    found = False
    for i in range(len(values)):
        same = values[i] < np.inf
        for w in range(len(model)):
            same &= packed[i, w] == model[w]
        found |= same
    return found


@kernel
def lot(word: U64, key: U64) -> U64:
    """Of two tied models of one word, that with the smaller lot comes first."""
    return scramble(key + word * STEP)


@kernel
def _lot(model: Keys, key: U64) -> U64:
    # Empty words add nothing, so that a model's lot does not depend on how many groups follow it.
    drawn = lot(model[0], key)
    for w in range(1, len(model)):
        if model[w]:
            drawn = lot(model[w], scramble(drawn + U64(w)))
    return drawn
