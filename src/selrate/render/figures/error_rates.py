"""Error rates against n: exact ones as lines, simulated ones as points with their intervals."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from selrate.config.context import Context
from selrate.config.exhibits import ErrorRateFigure
from selrate.config.style import Style
from selrate.render.figures.marks import MOST_SPREAD, draw_estimates
from selrate.render.figures.panels import Drawn, Panels
from selrate.render.rows import Tables, check_told_apart, with_aliases, without_failed
from selrate.render.style import colour, dashes, marker
from selrate.render.wording import phrase, plain

_LINEAR_BELOW = 0.001  # the axis is logarithmic above this, and still has room for zero
_APART = 0.04  # two criteria's points, in log n


def draw_error_rates(
    spec: ErrorRateFigure, tables: Tables, context: Context, style: Style
) -> Drawn:
    rows = tables[spec.source]
    rows = without_failed(rows.assign(value=rows.error_rate)).sort_values("case", kind="stable")
    keys = ["case", "setting", "truth", "x_low", "x_high"]
    check_told_apart(rows, [*keys, "criterion", "method", "n"], "a `setting` of its own")
    panels = [panel for _, panel in rows.groupby(keys, sort=False)]
    firsts = [with_aliases(panel).iloc[0] for panel in panels]
    titles = [f"Case ({first.case}), {plain(first.setting)}" for first in firsts]
    titles = [
        title + f", {plain(first.truth)}, $x$ ∈ {first.x}" * (titles.count(title) > 1)
        for title, first in zip(titles, firsts, strict=True)
    ]
    x = "Sample size $n$"
    y = "Error rate"
    across = rows.setting.nunique()
    grid = Panels(spec, style, context, panels, titles, x=x, y=y, across=across, share="y")
    count = rows.criterion.nunique()
    for index, name in enumerate(rows.criterion.unique()):
        line: dict[str, Any] = {"color": colour(style, index), "ls": dashes(index), "lw": 0.9}
        points: dict[str, Any] = {"marker": marker(index), "mfc": "none", "mew": 0.7}
        grid.entries[phrase(context["labels"], "criterion", name)] = Line2D([], [], **line | points)
        for axis, panel in grid:
            own = panel[panel.criterion == name]
            exact = own[own.method == "exact"]
            axis.plot(exact.n, exact.value, **line)
            simulated = own[own.method == "simulated"]
            apart = min(_APART / max(np.ptp(np.log(panel.n)), 1), MOST_SPREAD / count)
            look = line | points | {"ls": ""}
            draw_estimates(axis, simulated.n, simulated, look, index, count, apart, bars=0.4)
    for axis in grid.axes:
        axis.set_xscale("log")
        axis.set_yscale("symlog", linthresh=_LINEAR_BELOW, linscale=0.4)
        axis.set_ylim(-_LINEAR_BELOW / 4, 1.2)
        axis.set_yticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
    return grid.finish(["Lines are exact; points are simulated, with 95% intervals"], aspect=1)
