"""What surrounds a figure's panels: its title, legend, colour scale and notes."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import Affine2D, Transform

from selrate.render.figures.text import Type
from selrate.render.fonts import set_type
from selrate.support.arrays import Floats

INCH = 72  # points
# A legend's lengths, in ems: of a sample line, from that to its text, and between columns.
_HANDLE = 2.2
_BESIDE = 0.5
_BETWEEN = 1.3


@dataclass(frozen=True)
class Strip:
    """Something that takes the figure's whole width, or a column at its right."""

    size: float
    """Its height, or the column's width, in points."""
    place: Callable[[float], object]
    """Puts it in the figure, given the height of its top (or the column's middle)."""


def in_points(figure: Figure) -> Transform:
    return Affine2D().scale(1 / INCH) + figure.dpi_scale_trans


def text_strip(figure: Figure, font: Type, text: str, weight: str = "normal") -> Strip:
    """Centred lines of text."""
    width = figure.get_figwidth() * INCH
    text = font.wrapped(text, width * (0.9 if weight == "bold" else 0.97))
    look = {"size": font.size, "weight": weight, "transform": in_points(figure)}
    return Strip(
        font.height(text) + 0.15 * font.size,
        lambda top: figure.text(
            width / 2, top - 0.1 * font.size, text, look, ha="center", va="top"
        ),
    )


def legend_strip(figure: Figure, font: Type, entries: Mapping[str, Artist]) -> Strip:
    """A legend in as many columns as fit, read row by row."""
    width = figure.get_figwidth() * INCH
    handles = list(entries.values())
    beside = (_HANDLE + _BESIDE + _BETWEEN) * font.size
    texts = [font.wrapped(text, width - beside) for text in entries]
    needs = [beside + font.width(text) for text in texts]
    room = width + (_BETWEEN - 0.5) * font.size  # the last column needs no gap after it
    for rows in range(1, len(texts) + 1):
        columns = math.ceil(len(texts) / rows)
        if sum(max(needs[column::columns]) for column in range(columns)) <= room:
            break
    # matplotlib fills a legend column by column.
    by_column = [i for column in range(columns) for i in range(column, len(texts), columns)]
    shown = [handles[i] for i in by_column], [texts[i] for i in by_column]
    legend, (_, height) = _legend(figure, *shown, loc="upper center", ncols=columns)
    return Strip(
        height,
        lambda top: legend.set_bbox_to_anchor((width / 2, top), in_points(figure)),
    )


def legend_column(figure: Figure, font: Type, entries: Mapping[str, Artist]) -> tuple[Strip, float]:
    """A legend at the right, and its height."""
    width = figure.get_figwidth() * INCH
    texts = [font.wrapped(text, width / 4) for text in entries]
    legend, (across, down) = _legend(figure, list(entries.values()), texts, loc="center right")
    return Strip(across, lambda y: legend.set_bbox_to_anchor((width, y), in_points(figure))), down


def _legend(
    figure: Figure, handles: list[Artist], texts: list[str], **place: Any
) -> tuple[Legend, Floats]:
    """With its width and height."""
    legend = figure.legend(
        handles,
        texts,
        handlelength=_HANDLE,
        handletextpad=_BESIDE,
        columnspacing=_BETWEEN,
        labelspacing=0.25,
        borderpad=0.25,
        borderaxespad=0,
        **place,
    )
    set_type(legend)
    return legend, np.multiply(legend.get_window_extent().size, INCH / figure.dpi)


def scale_strip(
    figure: Figure, font: Type, shades: ScalarMappable, label: str, ticks: list[float]
) -> Strip:
    """The key to a picture's colours."""

    def place(top: float) -> None:
        width, height = figure.get_size_inches() * INCH
        share = min(0.85, 26 * font.size / width)
        bottom = (top - font.size) / height
        thickness = 0.7 * font.size / height
        bar = figure.colorbar(
            shades,
            cax=figure.add_axes(((1 - share) / 2, bottom, share, thickness)),
            orientation="horizontal",
            label=label,
        )
        bar.set_ticks(ticks, labels=[f"{tick:g}".replace("-", "−") for tick in ticks])
        bar.minorticks_off()

    return Strip(4.3 * font.size, place)
