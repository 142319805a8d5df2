"""selrate's formula, the published curve and a refitted one, against precise simulation."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from selrate.config.context import Context
from selrate.config.exhibits import ComparisonFigure
from selrate.config.style import Style
from selrate.render.figures.facets import mark_failed, warning
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, check_told_apart, without_failed
from selrate.render.style import colour, dashes
from selrate.render.wording import phrase, plain

_CURVES = {
    "formula": "selrate's approximation",
    "published": "Published eq. 8 or 9",
    "refitted": "Eq. 5, refitted",
}


def draw_comparison(
    spec: ComparisonFigure, tables: Tables, context: Context, style: Style
) -> Figure:
    held = [(panel, tables[panel.source].criterion.unique()) for panel in spec.panels]
    criteria = dict.fromkeys(name for _, names in held for name in names)
    cells = [(name, panel) for name in criteria for panel, names in held if name in names]
    labels = context["labels"]
    phrases = [
        (phrase(labels, "criterion", name), plain(panel.title), phrase(labels, "p", panel.p))
        for name, panel in cells
    ]
    titles = [", ".join(filter(None, parts)) for parts in phrases]
    x = "Sample size $n$"
    y = "Success rate"
    grid = Panels(spec, style, titles, x=x, y=y, across=len(spec.panels), share="")
    entries: dict[str, Any] = {}
    shown = []
    for axis, (criterion, panel) in zip(grid.axes, cells, strict=True):
        table = without_failed(tables[panel.source])
        rows = table[(table.criterion == criterion) & (table.p == panel.p)]
        check_told_apart(rows, ["n"], "a table of its own")
        shown.append(rows)
        mark_failed(axis, rows.n[rows.all_failed.notna()], "black", 0)
        axis.vlines(rows.n, rows.low, rows.high, color="black", lw=0.6, zorder=3)
        (entries["Simulated, with 95% interval"],) = axis.plot(
            rows.n, rows.rate, "o", color="black", mfc="white", mew=0.6, ms=2.5
        )
        for index, (column, text) in enumerate(_CURVES.items()):
            if rows[column].notna().any():
                (entries[text],) = axis.plot(
                    rows.n, rows[column], color=colour(style, index), ls=dashes(index), zorder=1
                )
        if axis.get_ylim()[0] < 0:
            axis.axhline(0, color="0.75", lw=0.5, zorder=0)
    caveats = warning(pd.concat(shown), context)
    return grid.finish(entries, warning=caveats, aspect=0.95, whole_x=True)
