"""A picture of how the audit's computed values agree with the published ones."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selrate.config.audit import Publication
from selrate.config.context import NO_CONTEXT
from selrate.config.exhibits import FigureKind
from selrate.config.style import Style
from selrate.render.figures.marks import draw_reference
from selrate.render.figures.panels import Panels
from selrate.render.style import colour
from selrate.render.wording import plain
from selrate.support.limits import MAX_PANELS

# A verdict's colour and marker. The shapes alone tell them apart.
_LOOKS = {
    "reproduced": (0, "."),
    "undetermined": (7, "s"),
    "explained": (2, "^"),
    "differs": (1, "x"),
}


def draw_agreement(
    audit: pd.DataFrame, papers: Mapping[str, Publication], style: Style
) -> Figure | None:
    """A point for each cell of a printed table; None if there is no such cell."""
    numbers = audit[["published", "computed"]].apply(pd.to_numeric, errors="coerce")
    rows = audit.assign(**numbers).dropna(subset=list(numbers))
    rows = rows[rows.kind.isin(["cell", "delivered"])]
    panels = [
        panel
        for _, panel in rows.fillna({"value": ""}).groupby(["kind", "paper", "value"], sort=False)
    ][:MAX_PANELS]
    if not panels:
        return None
    titles = [_title(panel.iloc[0], papers) for panel in panels]
    spec = FigureKind(kind="agreement")
    x = "Published value"
    grid = Panels(spec, style, NO_CONTEXT, panels, titles, x=x, y="Computed − published", across=3)
    for axis, panel in grid:
        _differences(axis, panel, grid)
    proved = "Where a bound settles a promise, the point is that bound: the truth is no higher"
    return grid.finish([proved] * rows.basis.eq("proof").any().item(), aspect=1)


def _title(row: pd.Series, papers: Mapping[str, Publication]) -> str:
    what = "sample size" if row.value == "n" else row.value.replace("_", " ")
    if row.kind == "delivered":
        what = "reliability of its sizes"
    return plain(f"{papers[row.paper].short}: {what}")


def _differences(axis: Axes, rows: pd.DataFrame, grid: Panels) -> None:
    draw_reference(axis, 0)
    gaps = rows.computed - rows.published
    if (rows.value == "n").all():
        axis.set_xscale("log")
        reach = gaps.abs().max() + 1
        axis.set_ylim(-reach, reach)
    for verdict, (ink, shape) in _LOOKS.items():
        if (own := rows.verdict == verdict).any():
            (grid.entries[verdict],) = axis.plot(
                rows.published[own], gaps[own], shape, color=colour(grid.style, ink), ms=4, mew=0.7
            )
