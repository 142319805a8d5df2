"""Bases in x for named candidates."""

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Floats
from selrate.support.errors import InputError


def cubic_spline(x: ArrayLike, knots: int) -> Floats:
    """The n × (knots + 4) basis of cubic splines, with equally spaced knots inside x's range.

    These B-splines span the same functions as Joo's truncated powers, and stay well
    conditioned with many knots.

    Examples
    --------
    >>> cubic_spline(np.linspace(0, 1, 50), knots=2).shape
    (50, 6)
    """
    x = np.asarray(x, float)
    if x.ndim != 1 or not np.isfinite(x).all() or x.size < 2 or np.ptp(x) == 0 or knots < 0:
        raise InputError("a spline needs a vector x of finite, varying numbers, and knots ≥ 0")
    position = (x - x.min()) / np.ptp(x) * (knots + 1)
    distance = np.abs(position[:, None] - np.arange(-1, knots + 3))
    outer = np.maximum(2 - distance, 0)
    inner = np.maximum(1 - distance, 0)
    return (outer * outer * outer - 4 * inner * inner * inner) / 6
