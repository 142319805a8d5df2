"""A picture of how the audit's computed values agree with the published ones."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from selrate.render.figures.panels import add_legend, panel_grid
from selrate.render.style import colour
from selrate.specs.style import Style

# A verdict's colour and marker. The shapes alone tell them apart.
_LOOKS = {
    "reproduced": (0, "."),
    "undetermined": (7, "s"),
    "explained": (2, "^"),
    "differs": (1, "x"),
}
# For a paper and a kind of row: the title, the x label and the y label.
_PANELS = {
    ("joo", "cell"): ("Joo's rates", "Published rate", "Computed − published"),
    ("chaurasia", "cell"): ("Chaurasia's sample sizes", "Published $n$", "Computed − published"),
    ("chaurasia", "delivered"): (
        "What those sizes deliver",
        "Promised reliability",
        "Delivered − promised",
    ),
}


def draw_agreement(audit: pd.DataFrame, style: Style) -> Figure | None:
    """A point for each row that compares two numbers; None if there is no such row."""
    numbers = audit[["published", "computed"]].apply(pd.to_numeric, errors="coerce")
    rows = audit.assign(**numbers).dropna(subset=list(numbers))
    panels = rows.groupby(["paper", "kind"])
    if not (keys := [key for key in _PANELS if key in panels.groups]):
        return None
    titles = [_PANELS[key][0] for key in keys]
    figure, axes = panel_grid(style, titles, 3, "", "", aspect=0.95, sharex=False, sharey=False)
    entries: dict[str, Any] = {}
    for axis, key in zip(axes, keys, strict=True):
        axis.set(xlabel=_PANELS[key][1], ylabel=_PANELS[key][2])
        entries |= _differences(axis, panels.get_group(key), style)
    add_legend(figure, style, entries)
    return figure


def _differences(axis: Axes, rows: pd.DataFrame, style: Style) -> dict[str, Line2D]:
    axis.axhline(0, color="0.6", lw=0.6)
    if rows.published.min() > 1:  # sample sizes
        axis.set_xscale("log")
        reach = (rows.computed - rows.published).abs().max() + 1
        axis.set_ylim(-reach, reach)
        axis.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    entries = {}
    for verdict, (ink, shape) in _LOOKS.items():
        if not (part := rows[rows.verdict == verdict]).empty:
            look: dict[str, Any] = {"color": colour(style, ink), "ms": 4, "mew": 0.7}
            (entries[verdict],) = axis.plot(
                part.published, part.computed - part.published, shape, **look
            )
    return entries
