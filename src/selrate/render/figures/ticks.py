"""Ticks whose labels fit the length of their axis."""

from collections.abc import Callable, Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis, XAxis, YAxis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import (
    FixedLocator,
    Formatter,
    FuncFormatter,
    Locator,
    LogFormatterSciNotation,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
    ScalarFormatter,
)

# The room that a label takes along its axis, in points.
Extent = Callable[[str], float]


def shown_ticks(axis: Axis) -> dict[float, str]:
    """Each visible tick's value, and its label."""
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    values = [value for value in axis.get_majorticklocs() if low - slack <= value <= high + slack]
    texts = axis.get_major_formatter().format_ticks(values)
    return dict(zip(values, map(str, texts), strict=True))


def crowded(axis: Axis, length: float, extent: Extent) -> bool:
    ticks = shown_ticks(axis)
    scaled = axis.get_transform().transform
    gaps = np.diff(scaled(list(ticks))) * length / np.diff(scaled(axis.get_view_interval()))
    needs = np.fromiter(map(extent, ticks.values()), float)
    return any(abs(gaps) < (needs[:-1] + needs[1:]) / 2)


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


def freeze_ticks(figure: Figure) -> None:
    """Draw each linear axis's ticks as one line of markers, with plain text for labels.

    It looks the same, but no longer follows the axis. matplotlib makes five objects of every tick,
    and places them again for every format.
    """
    every = [axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)]
    # Panels share their locators, so all are read before any is changed.
    linear = {axis: shown_ticks(axis) for axis in every if axis.get_scale() == "linear"}
    for axis, ticks in linear.items():
        (model,) = axis.get_major_ticks(1)
        points = np.outer(list(ticks), [isinstance(axis, XAxis), isinstance(axis, YAxis)])
        parts: dict[Artist, Artist] = {Line2D(*points.T): model.tick1line}
        if model.label1.get_visible():
            for (x, y), text in zip(points, ticks.values(), strict=True):
                parts[Text(x, y, text)] = model.label1
        for part, look in parts.items():
            part.update_from(look)
            axis.axes.add_artist(part).set_clip_on(False)
        axis.set_major_locator(NullLocator())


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
