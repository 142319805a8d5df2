"""Error rates against n: exact ones as lines, simulated ones as points with their intervals."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from selrate.render.figures.panels import add_legend, log_axis, panel_grid
from selrate.render.rows import label, with_range
from selrate.render.style import colour, dashes, marker, plain
from selrate.specs.exhibits import ErrorRateFigure
from selrate.specs.labels import Labels
from selrate.specs.style import Style

_LINEAR_BELOW = 0.001  # the axis is logarithmic above this, and still has room for zero


def draw_error_rates(
    spec: ErrorRateFigure, tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    rows = tables[spec.source].sort_values("case", kind="stable")
    panels = [
        panel
        for _, panel in rows.groupby(["case", "setting", "truth", "x_low", "x_high"], sort=False)
    ]
    firsts = [with_range(panel).iloc[0] for panel in panels]
    titles = [f"Case ({first.case}), {plain(first.setting)}" for first in firsts]
    titles = [
        title + rf", {plain(first.truth)}, $x \in$ {first.x}" * (titles.count(title) > 1)
        for title, first in zip(titles, firsts, strict=True)
    ]
    figure, axes = panel_grid(
        style,
        titles,
        rows.setting.nunique(),
        "Sample size $n$",
        "Error rate",
        aspect=0.95,
        sharex=False,
    )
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
    for axis, panel in zip(axes, panels, strict=True):
        for name, line in panel.groupby("criterion", sort=False):
            _criterion(axis, line, looks[name], 1.045 ** (criteria.index(name) - len(criteria) / 2))
        log_axis(axis)
        axis.set_yscale("symlog", linthresh=_LINEAR_BELOW, linscale=0.4)
        axis.set_ylim(-_LINEAR_BELOW / 4, 1.2)
        axis.set_yticks([0, 0.001, 0.01, 0.1, 1], ["0", "0.001", "0.01", "0.1", "1"])
    add_legend(
        figure,
        style,
        {
            plain(label(labels, "criterion", name)): Line2D([], [], **looks[name])
            for name in criteria
        },
    )
    return figure


def _criterion(axis: Axes, line: pd.DataFrame, look: dict[str, Any], nudge: float) -> None:
    exact, simulated = line[line.method == "exact"], line[line.method == "simulated"]
    axis.plot(exact.n, exact.error_rate, color=look["color"], ls=look["ls"], lw=0.9)
    # Points are nudged apart so that their intervals do not hide each other.
    n = simulated.n * nudge
    axis.vlines(n, simulated.low, simulated.high, color=look["color"], lw=0.4, alpha=0.5)
    axis.plot(n, simulated.error_rate, **look)[0].set_linestyle("none")
