"""What surrounds a figure's panels: its title, legend, colour scale and notes."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import Affine2D, Bbox, ScaledTranslation, Transform

from selrate.render.figures.text import Type
from selrate.render.fonts import set_type

INCH = 72  # points
EDGE = 2.0  # around the figure
_BESIDE_TEXT = 4  # ems of each entry of a legend: its sample line, and the style's gaps


class Margins:
    """Each thing that is added goes inside those before it. Lengths are in points.

    It is tied to an edge of the figure, whose height can therefore be settled afterwards.
    """

    def __init__(self, figure: Figure, font: Type) -> None:
        self.figure = figure
        self.font = font
        self.width = figure.get_figwidth() * INCH
        self.taken = dict.fromkeys(("above", "below", "right"), EDGE)
        self.legend_height = 0.0  # of one at the right

    def write(self, side: str, text: str, font: Type, weight: str = "normal") -> None:
        """Centred lines of text."""
        text = font.wrapped(text, self.width * (0.9 if weight == "bold" else 0.97))
        top = self._take(side, font.height(text) + 0.15 * font.size)
        look = {"size": font.size, "weight": weight, "ha": "center", "va": "top"}
        self.figure.text(0, -0.1 * font.size, text, look, transform=top)

    def legend_across(self, side: str, entries: Mapping[str, Artist]) -> None:
        """In as many columns as fit, read row by row."""
        font = self.font
        beside = _BESIDE_TEXT * font.size
        texts = [font.wrapped(text, self.width - beside) for text in entries]
        needs = [beside + font.width(text) for text in texts]
        room = self.width + 0.8 * font.size  # the last column needs no gap after it
        for rows in range(1, len(texts) + 1):
            columns = math.ceil(len(texts) / rows)
            if sum(max(needs[column::columns]) for column in range(columns)) <= room:
                break
        # matplotlib fills a legend column by column.
        pairs = list(zip(entries.values(), texts, strict=True))
        by_column = [pair for column in range(columns) for pair in pairs[column::columns]]
        legend, box = self._legend(*zip(*by_column, strict=True), loc="upper center", ncols=columns)
        legend.set_bbox_to_anchor((0, 0), self._take(side, box.height))

    def legend_beside(self, entries: Mapping[str, Artist]) -> None:
        """At the right, half way between what is above and what is below."""
        texts = [self.font.wrapped(text, self.width / 4) for text in entries]
        legend, box = self._legend(entries.values(), texts, loc="center right")
        middle = (self.taken["below"] - self.taken["above"]) / 2
        legend.set_bbox_to_anchor((0, 0), self._points_from(1, 0.5, middle))
        self.taken["right"] += box.width
        self.legend_height = box.height

    def _legend(self, *entries: Any, **place: Any) -> tuple[Legend, Bbox]:
        legend = self.figure.legend(*entries, borderaxespad=0, **place)
        set_type(legend)
        return legend, legend.get_window_extent().shrunk(*[INCH / self.figure.dpi] * 2)

    def colour_scale(self, shades: ScalarMappable, meaning: str, ticks: list[float]) -> None:
        em = self.font.size
        length = min(0.85 * self.width, 26 * em)
        top = self._take("below", 4.3 * em)
        strip = self.figure.axes[0].inset_axes((-length / 2, -em, length, 0.7 * em), transform=top)
        bar = self.figure.colorbar(shades, strip, orientation="horizontal", label=meaning)
        bar.set_ticks(ticks, labels=[f"{tick:g}".replace("-", "−") for tick in ticks])
        bar.minorticks_off()

    def _take(self, side: str, height: float) -> Transform:
        """A strip across the figure. Returns coordinates from the middle of its top."""
        self.taken[side] += height
        if side == "above":
            return self._points_from(0.5, 1, height - self.taken[side])
        return self._points_from(0.5, 0, self.taken[side])

    def _points_from(self, x: float, y: float, up: float) -> Transform:
        """Their origin is `up` from the place at these shares of the figure's width and height."""
        in_points = Affine2D().translate(0, up).scale(1 / INCH) + self.figure.dpi_scale_trans
        return in_points + ScaledTranslation(x, y, self.figure.transFigure)  # type: ignore[arg-type]
