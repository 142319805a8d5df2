"""A grid of panels with shared axes and one legend."""

import math
import string
from collections.abc import Mapping
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selrate.errors import InputError
from selrate.specs.style import Style

MAX_PANELS = 52


def panel_grid(
    style: Style,
    titles: list[str],
    across: int,
    x: str,
    y: str,
    *,
    aspect: float = 0.8,
    **sharing: Any,
) -> tuple[Figure, list[Axes]]:
    """Panels lettered (a), (b), …; a narrow figure takes fewer in a row."""
    if len(titles) > MAX_PANELS:
        raise InputError(
            f"{len(titles)} panels are too many; keep {MAX_PANELS} at most with `where`"
        )
    across = min(across, len(titles), max(1, int(style.width * 72 / (12 * style.font_size))))
    down = math.ceil(len(titles) / across)
    aspect = 0.55 if across == 1 and aspect < 1 else aspect
    height = style.width / across * aspect * down + style.font_size * 4 / 72
    figure = Figure(figsize=(style.width, height))
    axes = list(
        figure.subplots(
            down, across, squeeze=False, **{"sharex": True, "sharey": True} | sharing
        ).flat
    )
    for index, axis in enumerate(axes):
        if index >= len(titles):
            axis.remove()
            continue
        letter = f"({string.ascii_letters[index]}) " if len(titles) > 1 else ""
        axis.set_title(letter + titles[index])
        if index % across == 0:
            axis.set_ylabel(y)
        if index + across >= len(titles):
            axis.set_xlabel(x)
            axis.tick_params(labelbottom=True)
    return figure, axes[: len(titles)]


def add_legend(
    figure: Figure, style: Style, entries: Mapping[str, Artist | tuple[Artist, ...]]
) -> None:
    """Below the panels, in as many columns as fit."""
    ems = [5 + 0.47 * len(text.replace("$", "")) for text in entries]
    room, columns = style.width * 72 / style.font_size, len(entries)
    if sum(ems) > room:
        rows = math.ceil(len(entries) / max(1, int(room / max(ems))))
        columns = math.ceil(len(entries) / rows)
    figure.legend(list(entries.values()), list(entries), loc="outside lower center", ncols=columns)
