"""Models as bit masks: group j is bit j % 64 of word j // 64."""

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Flags, Keys

WORD = 64
FORCED = -1  # the group of a column that every model holds
EMPTY = -1  # the depth of a search's stack when it holds no node
TIE = 1e-7  # criterion values this close, on the deviance scale, are tied


def words(groups: int) -> int:
    """How many words hold a model of this many groups."""
    return max(1, -(-groups // WORD))


def pack(flags: ArrayLike) -> Keys:
    """Flags shaped … × groups, as … × words."""
    flags = np.asarray(flags, bool)
    *shape, groups = flags.shape
    padded = np.zeros((*shape, WORD * words(groups)), bool)
    padded[..., :groups] = flags
    return np.packbits(padded, bitorder="little").view("<u8").reshape(*shape, words(groups))


def unpack(packed: Keys, groups: int) -> Flags:
    """Masks shaped … × words, as … × groups."""
    octets = np.ascontiguousarray(packed, "<u8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=groups, bitorder="little").view(bool)
