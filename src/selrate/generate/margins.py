"""Applies a design's margin to normal draws, through a table of cubics accurate to 1e-11."""

import functools
from collections.abc import Callable

import numpy as np

from selrate.support.arrays import Floats
from selrate.support.jit import entry

REACH = 14  # the ziggurat cannot draw beyond this
PIECES = 256  # a unit of z


def apply_margin(margin: Callable[[float], float], z: Floats) -> None:
    """Replace each entry of the contiguous array z with margin(z)."""
    _interpolate(_cubics(margin), z.reshape(-1))


@functools.cache
def _cubics(margin: Callable[[float], float]) -> Floats:
    values = [margin(i / PIECES - REACH) for i in range(-1, 2 * REACH * PIECES + 2)]
    fours = np.lib.stride_tricks.sliding_window_view(values, 4)
    return fours @ np.linalg.inv(np.vander([-1, 0, 1, 2], increasing=True)).T


@entry
def _interpolate(cubics: Floats, z: Floats) -> None:
    for i in range(len(z)):
        position = (z[i] + REACH) * PIECES
        whole = int(position)
        k = np.uint64(min(max(whole, 0), len(cubics) - 1))
        t = position - whole
        z[i] = cubics[k, 0] + t * (cubics[k, 1] + t * (cubics[k, 2] + t * cubics[k, 3]))
