"""A grid of panels with shared axes and one legend."""

import math
import re
import string
from collections.abc import Mapping

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import is_math_text
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from selrate.specs.style import Style
from selrate.support.errors import InputError

MAX_PANELS = 52
_LINE = 1.4  # of text, in ems
_LEGEND_LINES = 2  # that a figure has room for before it grows


def panel_grid(
    style: Style,
    titles: list[str],
    across: int,
    x: str,
    y: str,
    *,
    aspect: float = 0.8,
    sharex: bool = True,
    sharey: bool = True,
) -> tuple[Figure, list[Axes]]:
    """Panels lettered (a), (b), …; a narrow figure takes fewer in a row."""
    if len(titles) > MAX_PANELS:
        raise InputError(
            f"{len(titles)} panels are too many; keep {MAX_PANELS} at most with `where`"
        )
    if len(titles) > 1:
        titles = [
            f"({letter}) {title}"
            for letter, title in zip(string.ascii_letters, titles, strict=False)
        ]
    across = min(across, len(titles), max(1, int(style.width * 72 / (12 * style.font_size))))
    down = math.ceil(len(titles) / across)
    titles = [_wrapped(title, style.width * 72 / across - 4 * style.font_size) for title in titles]
    aspect = 0.55 if across == 1 and aspect < 1 else aspect
    ems = 5 + _LINE * down * max(title.count("\n") for title in titles)
    height = style.width / across * aspect * down + style.font_size * ems / 72
    figure = Figure(figsize=(style.width, height))
    axes = list(figure.subplots(down, across, squeeze=False, sharex=sharex, sharey=sharey).flat)
    for index, axis in enumerate(axes):
        if index >= len(titles):
            axis.remove()
            continue
        axis.set_title(titles[index])
        if index % across == 0:
            axis.set_ylabel(y)
        if index + across >= len(titles):
            axis.set_xlabel(x)
            axis.tick_params(labelbottom=True)
    return figure, axes[: len(titles)]


def _wrapped(title: str, points: float) -> str:
    """Broken between its phrases where it would run into the next panel."""
    if len(title) * rcParams["font.size"] * 0.7 < points:
        return title
    lines: list[str] = []
    for phrase in re.split(r"(?<=[,;]) (?![^[]*])", title):
        longer = " ".join([*lines[-1:], phrase])
        is_math = is_math_text(longer)
        width, *_ = text_to_path.get_text_width_height_descent(longer, FontProperties(), is_math)
        lines[-1:] = [longer] if width <= points else [*lines[-1:], phrase]
    return "\n".join(lines)


def log_axis(axis: Axes) -> None:
    """A logarithmic x axis: plain numbers over a short range, powers of ten over a long one."""
    axis.set_xscale("log")
    low, high = axis.get_xlim()
    if high / low < 150:
        axis.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.xaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
    axis.xaxis.set_minor_formatter(NullFormatter())


def add_legend(
    figure: Figure, style: Style, entries: Mapping[str, Artist], title: str | None = None
) -> None:
    """Below the panels, in as many columns as fit, read row by row."""
    texts = list(entries)
    ems = [4.7 + 0.46 * len(text.replace("$", "")) for text in texts]
    room = style.width * 72 / style.font_size
    splits = (math.ceil(len(texts) / rows) for rows in range(1, len(texts) + 1))
    columns = next((k for k in splits if sum(max(ems[i::k]) for i in range(k)) <= room), 1)
    texts = [text for column in range(columns) for text in texts[column::columns]]
    handles = [entries[text] for text in texts]
    lines = math.ceil(len(texts) / columns) + len((title or "").splitlines())
    growth = max(lines - _LEGEND_LINES, 0) * _LINE * style.font_size / 72
    figure.set_figheight(figure.get_figheight() + growth)
    legend = figure.legend(handles, texts, loc="outside lower center", ncols=columns, title=title)
    legend.get_title().set_multialignment("center")
