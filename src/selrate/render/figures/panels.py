"""A grid of lettered panels with one legend, laid out by arithmetic in points.

matplotlib's layout engines draw a figure's text twice over to measure it, and cannot make the
height follow from what the figure holds.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from string import ascii_letters

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from selrate.config.context import Context
from selrate.config.exhibits import FigureKind
from selrate.config.style import Style
from selrate.render.figures.margins import EDGE, INCH, Margins
from selrate.render.figures.marks import FAILURE_MARK, draw_reference
from selrate.render.figures.text import Type
from selrate.render.figures.ticks import crowded, fit_ticks, shown_ticks
from selrate.render.notes import failure_note
from selrate.render.wording import as_prose, plain
from selrate.support.errors import InputError

_LEFT_MARGIN = 3.2  # that a y axis usually takes, in ems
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

    `x` and `y` label the axes, and `y` may be a function of a panel's rows. Panels with the same
    label share that axis, if `share` names it. A narrow figure takes fewer than `across` panels in
    a row: each needs `ems` times the font's size.
    """

    def __init__(
        self,
        spec: FigureKind,
        style: Style,
        context: Context,
        panels: Sequence[pd.DataFrame],
        titles: Sequence[str],
        *,
        x: str,
        y: str | Callable[[pd.DataFrame], str],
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
        titles = list(map(plain, spec.titles)) or titles
        if count > 1:
            titles = [f"({ascii_letters[i]}) {title}".strip() for i, title in enumerate(titles)]
        self.titles = titles
        self.panels = [
            panel.assign(panel=as_prose(title)) for panel, title in zip(panels, titles, strict=True)
        ]
        self.figure = Drawn()
        self.figure.rows = self.table = pd.concat(self.panels)
        FigureCanvasAgg(self.figure)

        ys = [y] * count if isinstance(y, str) else list(map(y, panels))
        self.x_label = x if spec.x_label is None else plain(spec.x_label)
        self.y_labels = ys if spec.y_label is None else [plain(spec.y_label)] * count
        self.shares_x = "x" in share
        self.axes: list[Axes] = []
        # For each y label, the first panel with it, if the others are to share its axis.
        sharing: dict[str, Axes] = {}
        for text in ys:
            first = self.axes[0] if self.axes and self.shares_x else None
            axis = self.figure.add_axes((0, 0, 1, 1), sharex=first, sharey=sharing.get(text))
            self.axes.append(axis)
            if "y" in share:
                sharing.setdefault(text, axis)
        if len(sharing) in (0, count):
            ems += 2  # for each panel's own tick labels
        self.across = min(across, count, _most_across(style, ems))
        self.rows = math.ceil(count / self.across)

    def __iter__(self) -> Iterator[tuple[Axes, pd.DataFrame]]:
        return zip(self.axes, self.panels, strict=True)

    def finish(
        self,
        notes: Iterable[str] = (),
        *,
        scale: tuple[ScalarMappable, str, list[float]] | None = None,
        aspect: float = 0.75,
        height: float | None = None,
        whole_x: bool = False,
    ) -> Drawn:
        """Add the legend and the notes, and put everything in its place.

        `notes` are the clauses of one sentence, and `scale` is for `Margins.colour_scale`. A
        panel's height is `aspect` times its width, or else `height` in points.
        """
        for axis, level in itertools.product(self.axes, getattr(self.spec, "reference", ())):
            draw_reference(axis, level)
        margins = self._margins(notes)
        if scale:
            margins.colour_scale(*scale)
        em = self.font.size
        width = margins.width - EDGE - margins.taken["right"]
        fixed = margins.taken["above"] + margins.taken["below"]

        # Labels and ticks are fitted to a first guess of a panel's size, which they then settle.
        if given := self.style.height:
            tall = (given * INCH - fixed - 3 * em) / self.rows - 2 * em
        elif height:
            tall = max(height, _LEAST * em)  # a matrix may have one row
        else:
            tall = self._natural_height(width, aspect, margins.legend_height)
        lefts = [self._label_column(column, tall) for column in range(self.across)]
        wide = (width - sum(lefts)) / self.across - _GAP * em
        tops, bottoms = self._label_rows(wide, whole_x)
        fixed += sum(tops + bottoms)
        if given:
            tall = (given * INCH - fixed) / self.rows
        if min(wide, tall) < _LEAST * em:
            side = "width" if wide < tall else "height"
            raise InputError(
                f"the text leaves the panels no room: raise `{side}` or lower `font_size`"
            )

        self.figure.set_figheight(given or (fixed + self.rows * tall) / INCH)
        total = self.figure.get_figheight() * INCH
        y = total - margins.taken["above"]
        for row in range(self.rows):
            y -= tops[row] + tall
            x = EDGE
            for axis, left in zip(self.axes[row * self.across :], lefts, strict=False):
                x += left
                axis.set_position(
                    (x / margins.width, y / total, wide / margins.width, tall / total)
                )
                x += wide + _GAP * em
            y -= bottoms[row]
        return self.figure

    def _margins(self, notes: Iterable[str]) -> Margins:
        """From the edges inwards."""
        font = self.font
        margins = Margins(self.figure, font)
        if self.spec.title:
            margins.write("above", plain(self.spec.title), font, "bold")
        # What a reader must not overlook: cells with no fit at all, and a changed scenario.
        failures = failure_note(self.table, self.context["labels"], FAILURE_MARK)
        if warning := f"{failures} {self.context['departures']}".strip():
            margins.write("below", plain(warning), font.small, "bold")
        if self.style.note and (note := "; ".join(filter(None, notes))):
            margins.write("below", f"{note}.", font.small)
        entries = self.entries
        match entries and self.style.legend:
            case "above" | "below" as side:
                margins.legend_across(side, entries)
            case "right":
                margins.legend_beside(entries)
            case "inside":
                self.axes[0].legend(entries.values(), entries.keys(), fontsize="small")
        return margins

    def _natural_height(self, width: float, aspect: float, legend_height: float) -> float:
        """Of a panel: `aspect` times its likely width, and enough for a legend at the right."""
        em = self.font.size
        wide = (width - _LEFT_MARGIN * em) / self.across - em
        if self.across == 1:
            aspect = min(aspect, 0.5)
        elif self.rows > 1 and wide > _WIDE:
            aspect = min(aspect, 0.6)
        return max(wide * aspect, 5 * em, legend_height / self.rows - 2 * em)

    def _label_column(self, column: int, tall: float) -> float:
        """Label its y axes, and return the room that this takes at its left."""
        font = self.font
        em = font.size
        for_ticks = for_names = 0.0
        for index in range(column, len(self.axes), self.across):
            axis = self.axes[index]
            fit_ticks(axis.yaxis, tall, lambda _: 1.35 * em)
            if column and axis.get_shared_y_axes().joined(axis, self.axes[index - 1]):
                axis.tick_params(labelleft=False)
            else:
                widest = max(map(font.small.width, shown_ticks(axis.yaxis).values()), default=0)
                for_ticks = max(for_ticks, _TICK + widest + 0.45 * em)
            text = self.y_labels[index]
            if not column or self.y_labels[index - 1] != text:
                axis.set_ylabel(text := font.wrapped(text, tall + em))
                for_names = max(for_names, font.height(text))
        # The axes' names line up, outside the widest tick labels.
        for axis in self.axes[column :: self.across]:
            outside = offset_copy(axis.transAxes, self.figure, x=-for_ticks / INCH)
            axis.yaxis.set_label_coords(0, 0.5, outside)
        return for_ticks + for_names

    def _label_rows(self, wide: float, whole: bool) -> tuple[list[float], list[float]]:
        """Write titles and x axes, and return the room that they take above and below each row."""
        font = self.font
        em = font.size
        tops = [0.0] * self.rows
        bottoms = [0.0] * self.rows

        def extent(text: str) -> float:
            return font.small.width(text) + 0.5 * em

        for index, axis in enumerate(self.axes):
            row = index // self.across
            axis.set_title(title := font.wrapped(self.titles[index], wide + 0.5 * em))
            tops[row] = max(tops[row], font.height(title) + (0.6 if row else 0.3) * em)
            fit_ticks(axis.xaxis, wide, extent, whole)
            lowest = axis in self.axes[-self.across :]  # of its column
            room = _TICK
            if self.shares_x and not lowest:
                axis.tick_params(labelbottom=False)
            elif crowded(axis.xaxis, wide, extent):
                axis.tick_params("x", labelrotation=90)
                room += max(map(extent, shown_ticks(axis.xaxis).values()))
            else:
                room += 1.15 * em
            under = offset_copy(axis.transAxes, self.figure, y=-room / INCH)
            axis.xaxis.set_label_coords(0.5, 0, under)
            if lowest:
                axis.set_xlabel(text := font.wrapped(self.x_label, wide + em))
                room += font.height(text) + 0.2 * em
            bottoms[row] = max(bottoms[row], room)
        return tops, bottoms


def _most_across(style: Style, ems: float) -> int:
    """How many panels fit in a row."""
    room = style.width * INCH
    if style.legend == "right":
        room *= 0.75
    room -= _LEFT_MARGIN * style.font_size
    needed = ems * style.font_size
    if not style.height:  # the figure is free to grow downwards instead
        needed = max(needed, _NARROWEST)
    return max(1, int(room / needed))
