"""A grid of lettered panels with one legend, laid out by arithmetic in points.

matplotlib's layout engines draw a figure's text twice over to measure it, and cannot make the
height follow from what the figure holds.
"""

import itertools
import math
import string
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from selrate.config.context import Context
from selrate.config.exhibits import FigureKind
from selrate.config.style import Style
from selrate.render.figures.margins import INCH, Strip, legend_column, legend_strip, text_strip
from selrate.render.figures.marks import FAILURE_MARK, draw_reference
from selrate.render.figures.text import Type
from selrate.render.figures.ticks import crowded, fit_ticks, shown_ticks
from selrate.render.notes import failure_note
from selrate.render.wording import as_prose, plain
from selrate.support.errors import InputError

_LEFT_MARGIN = 3.2  # that a y axis usually takes, in ems
_EDGE = 2.0  # around the figure
_TICK = 5.0  # from an axis to its tick labels
_GAP = 0.9  # right of a panel, in ems
_LEAST = 2  # width or height of a panel, in ems
_WIDE = 170.0  # panels wider than this are made flatter, so that their rows fit a page
_NARROWEST = 75.0  # panel that is worth reading in print


class Drawn(Figure):
    rows: pd.DataFrame
    """What it plots, with the title of each row's `panel`."""


class Panels:
    """Iterate over it to draw each panel's rows on its axes, fill `entries`, then call `finish`.

    `x` and `y` label the axes, of all panels or of each. Panels with the same label share that
    axis, if `share` names it. A narrow figure takes fewer than `across` panels in a row:
    each needs `ems` times the font's size.
    """

    def __init__(
        self,
        spec: FigureKind,
        style: Style,
        context: Context,
        panels: Sequence[pd.DataFrame],
        titles: Sequence[str],
        *,
        x: str | Sequence[str],
        y: str | Sequence[str],
        across: int,
        share: str = "",
        ems: float = 7,
    ) -> None:
        spec.check_panels(count := len(titles))
        self.spec = spec
        self.style = style
        self.context = context
        self.entries: dict[str, Artist] = {}  # of the legend
        self.font = Type(style.font, style.font_size)
        self.titles = [plain(title) for title in spec.titles] or list(titles)
        if count > 1:
            letters = string.ascii_letters
            self.titles = [f"({letters[i]}) {title}".strip() for i, title in enumerate(self.titles)]
        titled = zip(panels, self.titles, strict=True)
        self.panels = [panel.assign(panel=as_prose(title)) for panel, title in titled]
        self.table = pd.concat(self.panels)
        xs, ys = ([text] * count if isinstance(text, str) else list(text) for text in (x, y))
        self.x_labels = xs if spec.x_label is None else [plain(spec.x_label)] * count
        self.y_labels = ys if spec.y_label is None else [plain(spec.y_label)] * count
        # For each panel, the first with which it shares that axis.
        self.x_groups = [xs.index(text) if "x" in share else i for i, text in enumerate(xs)]
        self.y_groups = [ys.index(text) if "y" in share else i for i, text in enumerate(ys)]

        self.across = min(across, count, self._most_across(ems))
        self.rows = math.ceil(count / self.across)

        self.figure = Drawn()
        self.figure.set_layout_engine("none")
        self.figure.rows = self.table
        FigureCanvasAgg(self.figure)
        self.axes: list[Axes] = []
        for index, leaders in enumerate(zip(self.x_groups, self.y_groups, strict=True)):
            x_of, y_of = (self.axes[first] if first < index else None for first in leaders)
            self.axes.append(self.figure.add_axes((0, 0, 1, 1), sharex=x_of, sharey=y_of))

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        return zip(self.axes, self.panels, strict=True)

    def _most_across(self, ems: float) -> int:
        """How many panels fit in a row."""
        style = self.style
        room = style.width * INCH
        if style.legend == "right":
            room *= 0.75
        room -= _LEFT_MARGIN * style.font_size
        if len(set(self.y_groups)) == len(self.y_groups):
            ems += 2  # for each panel's own tick labels
        needed = ems * style.font_size
        if not style.height:  # the figure is free to grow downwards instead
            needed = max(needed, _NARROWEST)
        return max(1, int(room / needed))

    def finish(
        self,
        notes: Iterable[str] = (),
        *,
        scale: Strip | None = None,
        aspect: float = 0.75,
        height: float | None = None,
        whole_x: bool = False,
    ) -> Drawn:
        """Add the legend and the notes, and put everything in its place.

        `notes` are the clauses of one sentence. A panel's height is `aspect` times its width, or
        else `height` in points.
        """
        for axis, level in itertools.product(self.axes, getattr(self.spec, "reference", ())):
            draw_reference(axis, level)
        figure = self.figure
        font = self.font
        entries = self.entries
        where = self.style.legend if entries else "none"
        above = []
        if self.spec.title:
            above.append(text_strip(figure, font, plain(self.spec.title), "bold"))
        below = [scale] if scale else []
        beside = None
        beside_height = 0.0
        if where == "above":
            above.append(legend_strip(figure, font, entries))
        elif where == "below":
            below.append(legend_strip(figure, font, entries))
        elif where == "right":
            beside, beside_height = legend_column(figure, font, entries)
        elif where == "inside":
            self.axes[0].legend(entries.values(), entries.keys(), fontsize="small")
        if self.style.note and (note := "; ".join(filter(None, notes))):
            below.append(text_strip(figure, font.small, f"{note}."))
        # What a reader must not overlook: cells with no fit at all, and a changed scenario.
        failures = failure_note(self.table, self.context["labels"], FAILURE_MARK)
        if warning := f"{failures} {self.context['departures']}".strip():
            below.append(text_strip(figure, font.small, plain(warning), "bold"))

        width = self.style.width * INCH - 2 * _EDGE - (beside.size if beside else 0)
        strips = sum(strip.size for strip in (*above, *below)) + 2 * _EDGE
        # Labels and ticks are fitted to a first guess of a panel's size, which they then settle.
        if self.style.height:
            tall = (self.style.height * INCH - strips - 3 * font.size) / self.rows - 2 * font.size
        elif height:
            tall = max(height, _LEAST * font.size)  # a matrix may have one row
        else:
            tall = self._natural_height(width, aspect, beside_height)
        lefts = self._label_left(tall)
        wide = (width - sum(lefts)) / self.across - _GAP * font.size
        tops, bottoms = self._label_ends(wide, lefts, whole_x)
        fixed = strips + sum(tops) + sum(bottoms)
        if self.style.height:
            tall = (self.style.height * INCH - fixed) / self.rows
        if min(wide, tall) < _LEAST * font.size:
            side = "width" if wide < tall else "height"
            raise InputError(
                f"the text leaves the panels no room: raise `{side}` or lower `font_size`"
            )

        figure.set_figheight(self.style.height or (fixed + self.rows * tall) / INCH)
        top = _stack(above, figure.get_figheight() * INCH - _EDGE)
        bottom = self._place(top, wide, tall, lefts, tops, bottoms)
        _stack(below, bottom)
        if beside:
            beside.place((top + bottom) / 2)
        return figure

    def _natural_height(self, width: float, aspect: float, legend_height: float) -> float:
        """Of a panel: `aspect` times its likely width, and enough for a legend at the right."""
        em = self.font.size
        wide = (width - _LEFT_MARGIN * em) / self.across - em
        if self.across == 1:
            aspect = min(aspect, 0.5)
        elif self.rows > 1 and wide > _WIDE:
            aspect = min(aspect, 0.6)
        return max(wide * aspect, 5 * em, legend_height / self.rows - 2 * em)

    def _label_left(self, tall: float) -> list[float]:
        """Label the y axes, and return the room that this takes left of each column."""
        font = self.font
        lefts = [0.0] * self.across
        for index, axis in enumerate(self.axes):
            column = index % self.across
            room = 0.0
            if self.y_groups[index] == index:
                fit_ticks(axis.yaxis, tall, lambda _: 1.35 * font.size)
            if column and self.y_groups[index - 1] == self.y_groups[index]:
                axis.tick_params(labelleft=False)
            else:
                texts = (text for _, text in shown_ticks(axis.yaxis))
                room = _TICK + max(map(font.small.width, texts), default=0) + 0.45 * font.size
            lefts[column] = max(lefts[column], room)
        # The axes' names go outside the widest tick labels of their column.
        ticked = lefts.copy()
        for index, axis in enumerate(self.axes):
            column = index % self.across
            text = self.y_labels[index]
            if not column or self.y_labels[index - 1] != text:
                axis.set_ylabel(text := font.wrapped(text, tall + font.size))
                lefts[column] = max(lefts[column], ticked[column] + font.height(text))
            axis.yaxis.set_label_coords(0, 0.5, axis.transAxes + self._shift(-ticked[column], 0))
        return lefts

    def _label_ends(
        self, wide: float, lefts: list[float], whole: bool
    ) -> tuple[list[float], list[float]]:
        """Write titles and x axes, and return the room that they take above and below each row."""
        font = self.font
        tops = [0.0] * self.rows
        bottoms = [0.0] * self.rows

        def extent(text: str) -> float:
            return font.small.width(text) + 0.5 * font.size

        for index, axis in enumerate(self.axes):
            row = index // self.across
            under = index + self.across
            axis.set_title(title := font.wrapped(self.titles[index], wide + 0.5 * font.size))
            tops[row] = max(tops[row], font.height(title) + (0.6 if row else 0.3) * font.size)
            if self.x_groups[index] == index:
                fit_ticks(axis.xaxis, wide, extent, whole)
            last = under >= len(self.axes)  # no panel is under it
            room = _TICK
            if not last and self.x_groups[under] == self.x_groups[index]:
                axis.tick_params(labelbottom=False)
            elif crowded(axis.xaxis, wide, extent):
                axis.tick_params("x", labelrotation=90)
                room += max(extent(text) for _, text in shown_ticks(axis.xaxis))
            else:
                room += 1.15 * font.size
            axis.xaxis.set_label_coords(0.5, 0, axis.transAxes + self._shift(0, -room))
            if last or self.x_labels[under] != self.x_labels[index]:
                axis.set_xlabel(text := font.wrapped(self.x_labels[index], wide + font.size))
                room += font.height(text) + 0.2 * font.size
            bottoms[row] = max(bottoms[row], room)
        return tops, bottoms

    def _place(
        self,
        top: float,
        wide: float,
        tall: float,
        lefts: list[float],
        tops: list[float],
        bottoms: list[float],
    ) -> float:
        """Returns the height at which the panels end."""
        width, height = self.figure.get_size_inches() * INCH
        for row in range(self.rows):
            top = top - tops[row] - tall
            left = _EDGE
            for axis, room in zip(self.axes[row * self.across :], lefts, strict=False):
                axis.set_position(
                    ((left + room) / width, top / height, wide / width, tall / height)
                )
                left += room + wide + _GAP * self.font.size
            top -= bottoms[row]
        return top

    def _shift(self, right: float, up: float) -> ScaledTranslation:
        return ScaledTranslation(right / INCH, up / INCH, self.figure.dpi_scale_trans)


def _stack(strips: list[Strip], top: float) -> float:
    for strip in strips:
        strip.place(top)
        top -= strip.size
    return top
