"""The best models found so far. A model is a bit mask of its column groups."""

from dataclasses import dataclass

import numpy as np

from selrate.generate.variates import STEP, U64, scramble
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import kernel

TIE = 1e-7  # criterion values this close, on the deviance scale, are tied
FAILED = -1  # the mask of a search whose fit failed, and of an unfilled place
FORCED = -1  # the group of a column that every model holds


@dataclass(frozen=True)
class Ranking:
    """Best first along the last axis. A place that no eligible model fills holds FAILED."""

    values: Floats
    masks: Ints

    @classmethod
    def empty(cls, *shape: int) -> "Ranking":
        return cls(np.full(shape, np.inf), np.full(shape, FAILED, np.int64))


def group_mask(groups: Ints) -> int:
    """The model that holds these columns' groups."""
    return sum({1 << int(group) for group in groups if group != FORCED})


@kernel
def offer(value: float, mask: int, key: U64, values: Floats, masks: Ints) -> None:
    """Insert a model into a ranking, if it earns a place.

    Tied models are ordered by a hash of the mask and the replicate's key. That order is uniformly
    random, and the same whichever of them the search meets first.
    """
    if not value < np.inf or is_ranked(mask, masks):
        return
    for i in range(len(values) - 1, -1, -1):
        if value > values[i] + TIE:
            return
        if value >= values[i] - TIE and _lot(mask, key) > _lot(masks[i], key):
            return
        if i + 1 < len(values):
            values[i + 1], masks[i + 1] = values[i], masks[i]
        values[i], masks[i] = value, mask


@kernel
def is_ranked(mask: int, masks: Ints) -> bool:
    found = False
    for i in range(len(masks)):
        found |= masks[i] == mask
    return found


@kernel
def _lot(mask: int, key: U64) -> U64:
    return scramble(key + U64(mask) * STEP)
