"""selrate's formula, the published curve and a refitted one, against precise simulation."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from selrate.render.figures.panels import add_legend, panel_grid
from selrate.render.rows import label
from selrate.render.style import colour, dashes, plain
from selrate.specs.exhibits import ComparisonFigure
from selrate.specs.labels import Labels
from selrate.specs.style import Style

_CURVES = {
    "formula": "selrate's formula",
    "published": "Published eq. 8 or 9",
    "refitted": "Eq. 5, refitted",
}


def draw_comparison(
    spec: ComparisonFigure, tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    held = [(panel, tables[panel.source].criterion.unique()) for panel in spec.panels]
    criteria = dict.fromkeys(name for _, names in held for name in names)
    cells = [(name, panel) for name in criteria for panel, names in held if name in names]
    titles = [
        f"{plain(label(labels, 'criterion', c))}, {plain(panel.title)}, $p$ = {panel.p}"
        for c, panel in cells
    ]
    figure, axes = panel_grid(
        style,
        titles,
        len(spec.panels),
        "Sample size $n$",
        "Success rate",
        aspect=0.9,
        sharex=False,
        sharey=False,
    )
    entries: dict[str, Any] = {}
    for axis, (criterion, panel) in zip(axes, cells, strict=True):
        table = tables[panel.source]
        rows = table[(table.criterion == criterion) & (table.p == panel.p)]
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
    add_legend(figure, style, entries)
    return figure
