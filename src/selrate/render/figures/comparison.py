"""selrate's formula, the published curve and a refitted one, against precise simulation."""

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits import ComparisonFigure
from selrate.config.style import Style
from selrate.render.figures.marks import draw_estimates, draw_reference
from selrate.render.figures.panels import Drawn, Panels
from selrate.render.rows import Tables, check_told_apart, without_failed
from selrate.render.style import colour, dashes
from selrate.render.wording import phrase, plain

_CURVES = {
    "formula": "selrate's approximation",
    "published": "Published eq. 8 or 9",
    "refitted": "Eq. 5, refitted",
}
_POINTS = {"color": "black", "marker": "o", "ls": "", "mfc": "white", "mew": 0.6, "ms": 2.5}


def draw_comparison(
    spec: ComparisonFigure, tables: Tables, context: Context, style: Style
) -> Drawn:
    labels = context["labels"]
    panels = []
    titles = []
    for criterion in pd.concat(tables[name].criterion for name in spec.sources()).unique():
        for panel in spec.panels:
            table = tables[panel.source]
            rows = table[(table.criterion == criterion) & (table.p == panel.p)]
            if not rows.empty:
                check_told_apart(rows, ["n"], "a table of its own")
                panels.append(without_failed(rows.assign(value=rows.rate)))
                name = phrase(labels, "criterion", criterion)
                size = phrase(labels, "p", panel.p)
                titles.append(", ".join(filter(None, [name, plain(panel.title), size])))
    x = "Sample size $n$"
    y = "Success rate"
    grid = Panels(spec, style, context, panels, titles, x=x, y=y, across=len(spec.panels))
    for axis, rows in grid:
        grid.entries["Simulated, with 95% interval"] = draw_estimates(axis, rows.n, rows, _POINTS)
        for index, (column, text) in enumerate(_CURVES.items()):
            if rows[column].notna().any():
                (grid.entries[text],) = axis.plot(
                    rows.n, rows[column], color=colour(style, index), ls=dashes(index), zorder=1
                )
        if axis.get_ylim()[0] < 0:
            draw_reference(axis, 0)
    return grid.finish(aspect=0.95, whole_x=True)
