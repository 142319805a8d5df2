"""Ticks whose labels fit the length of their axis."""

from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import (
    FixedLocator,
    Formatter,
    FuncFormatter,
    Locator,
    LogFormatterSciNotation,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    ScalarFormatter,
)

# The room that a label takes along its axis, in points.
Extent = Callable[[str], float]


def shown_ticks(axis: Axis) -> list[tuple[float, str]]:
    """Each visible tick's place, from 0 to 1 along the axis, and its label."""
    values = np.asarray(axis.get_majorticklocs(), float)
    texts = map(str, axis.get_major_formatter().format_ticks(list(values)))
    start, end = axis.get_transform().transform(np.asarray(axis.get_view_interval()))
    places = (axis.get_transform().transform(values) - start) / (end - start)
    return [tick for tick in zip(places, texts, strict=True) if -1e-9 <= tick[0] <= 1 + 1e-9]


def crowded(axis: Axis, length: float, extent: Extent) -> bool:
    return any(
        abs(second - first) * length < (extent(one) + extent(other)) / 2
        for (first, one), (second, other) in pairwise(shown_ticks(axis))
    )


def fit_ticks(axis: Axis, length: float, extent: Extent, whole: bool = False) -> None:
    """The densest round numbers that leave room for their labels. Ticks set by hand are kept."""
    if isinstance(axis.get_major_locator(), FixedLocator):
        return
    axis.set_minor_formatter(NullFormatter())
    for locator, formatter in _choices(axis, whole):
        axis.set_major_locator(locator)
        axis.set_major_formatter(formatter)
        if len(shown_ticks(axis)) > 1 and not crowded(axis, length, extent):
            return


def _choices(axis: Axis, whole: bool) -> Iterator[tuple[Locator, Formatter]]:
    """From the densest ticks to the sparsest. Numbers are written out unless they are long."""
    low, high = sorted(axis.get_view_interval())
    short = FuncFormatter(lambda value, _: f"{value:g}".replace("-", "−"))
    ordinary = 1e-3 < max(-low, high) < 1e6
    # A logarithmic axis of a short range has too few powers of ten, and takes linear ticks.
    if axis.get_scale() == "log" and high > 5 * low:
        formatter = short if low > 5e-4 and high < 2e4 else LogFormatterSciNotation()
        if high < 150 * low and formatter is short:
            yield from ((LogLocator(subs=subs), short) for subs in ((1, 2, 5), (1, 3)))
        yield from ((LogLocator(numticks=count), formatter) for count in (9, 5, 3))
    for count in (6, 5, 4, 3, 2, 1):
        locator = MaxNLocator(count, steps=[1, 2, 5, 10], integer=whole)
        yield locator, ScalarFormatter(useOffset=False) if ordinary else short
