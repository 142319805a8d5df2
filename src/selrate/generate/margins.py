"""Turns normal draws into a predictor's columns."""

import functools

import numpy as np

from selrate.studies.margins import Continuous, Discrete, Margin, Smooth
from selrate.support.arrays import Floats
from selrate.support.jit import entry

REACH = 14  # the ziggurat cannot draw beyond this
PIECES = 256  # a unit of z


def with_margins(margins: tuple[Margin, ...], z: Floats) -> Floats:
    """From draws shaped replicates × predictors × n, which are overwritten, the columns of X."""
    if len(set(margins)) == 1 and isinstance(margins[0], Smooth):
        return _smoothly(margins[0], z)
    parts = []
    for j, margin in enumerate(margins):
        if isinstance(margin, Discrete):
            parts.append(margin.values[:, np.searchsorted(margin.cuts, z[:, j])].swapaxes(0, 1))
        else:
            assert isinstance(margin, Smooth)
            parts.append(_smoothly(margin, z[:, j : j + 1].copy()))
    return np.concatenate(parts, axis=1)


def _smoothly(margin: Smooth, z: Floats) -> Floats:
    """Through a table of cubics, accurate to about 1e-11 and held within the margin's range."""
    if not isinstance(margin, Continuous):
        _interpolate(*_cubics(margin), z.reshape(-1))
    return z


@functools.cache
def _cubics(margin: Smooth) -> tuple[Floats, float, float]:
    """For each piece, the cubic through its ends and their two neighbours; then the range."""
    values = [margin(i / PIECES - REACH) for i in range(-1, 2 * REACH * PIECES + 2)]
    fours = np.lib.stride_tricks.sliding_window_view(values, 4)
    to_coefficients = np.linalg.inv(np.vander([-1, 0, 1, 2], increasing=True))
    return fours @ to_coefficients.T, values[0], values[-1]


@entry
def _interpolate(cubics: Floats, low: float, high: float, z: Floats) -> None:
    for i in range(len(z)):
        position = (z[i] + REACH) * PIECES
        whole = int(position)
        k = np.uint64(min(max(whole, 0), len(cubics) - 1))
        t = position - whole
        value = cubics[k, 0] + t * (cubics[k, 1] + t * (cubics[k, 2] + t * cubics[k, 3]))
        z[i] = min(max(value, low), high)
