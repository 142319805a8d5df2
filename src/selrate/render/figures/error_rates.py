"""Error rates against n: exact ones as lines, simulated ones as points with their intervals."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from selrate.config.context import Context
from selrate.config.exhibits import ErrorRateFigure
from selrate.config.style import Style
from selrate.render.figures.facets import mark_failed, warning
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, check_told_apart, with_aliases, without_failed
from selrate.render.style import colour, dashes, marker, tint
from selrate.render.wording import phrase, plain

_LINEAR_BELOW = 0.001  # the axis is logarithmic above this, and still has room for zero


def draw_error_rates(
    spec: ErrorRateFigure, tables: Tables, context: Context, style: Style
) -> Figure:
    rows = without_failed(tables[spec.source]).sort_values("case", kind="stable")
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
    grid = Panels(spec, style, titles, x=x, y=y, across=rows.setting.nunique(), share="y")
    criteria = list(rows.criterion.unique())
    looks: dict[str, dict[str, Any]] = {
        name: {
            "color": colour(style, i),
            "ls": dashes(i),
            "marker": marker(i),
            "mfc": "none",
            "mew": 0.7,
        }
        for i, name in enumerate(criteria)
    }
    for axis, panel in zip(grid.axes, panels, strict=True):
        for name, line in panel.groupby("criterion", sort=False):
            index = criteria.index(name)
            _criterion(axis, line, looks[name], 1.045 ** (index - len(criteria) / 2))
            mark_failed(axis, line.n[line.all_failed.notna()], colour(style, index), index)
        axis.set_xscale("log")
        axis.set_yscale("symlog", linthresh=_LINEAR_BELOW, linscale=0.4)
        axis.set_ylim(-_LINEAR_BELOW / 4, 1.2)
        axis.set_yticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
    entries = {
        phrase(context["labels"], "criterion", name): Line2D([], [], **looks[name])
        for name in criteria
    }
    note = "Lines are exact; points are simulated, with 95% intervals"
    return grid.finish(entries, [note], warning=warning(rows, context), aspect=1)


def _criterion(axis: Axes, line: pd.DataFrame, look: dict[str, Any], nudge: float) -> None:
    exact = line[line.method == "exact"]
    simulated = line[line.method == "simulated"]
    axis.plot(exact.n, exact.error_rate, color=look["color"], ls=look["ls"], lw=0.9)
    # Points are nudged apart so that their intervals do not hide each other.
    n = simulated.n * nudge
    axis.vlines(n, simulated.low, simulated.high, color=tint(look["color"], 0.5), lw=0.4)
    axis.plot(n, simulated.error_rate, **look)[0].set_linestyle("none")
