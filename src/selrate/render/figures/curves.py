"""Rates against n, with a mean function and its limit if one is asked for."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from selrate.curves.published import MeanFunction, published_curve
from selrate.curves.refitted import refitted_curve
from selrate.rates.intervals import wilson
from selrate.render.figures.panels import add_legend, log_axis, panel_grid
from selrate.render.rows import label, matching, with_range
from selrate.render.style import colour, dashes, marker, plain
from selrate.specs.exhibits import Curves
from selrate.specs.labels import Labels
from selrate.specs.style import Style

_KEYS = ("criterion", "truth", "x", "candidate", "p_true", "p")
_PREFIXES = {"p": "$p$ = ", "p_true": r"$p_{\!*}$ = ", "x": r"$x \in$ "}
_Y = {"rate": "Success rate", "overfit": "Overfit rate", "underfit": "Underfit rate"}
_MARKED = 25  # curves with more points than this get no markers


def draw_curves(
    spec: Curves, tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    rows = with_range(matching(tables[spec.source], spec.where))
    if "p_true" in rows:
        rows = rows.sort_values("p_true", kind="stable")
    keys = [key for key in _KEYS if key in rows and key != spec.lines]
    y = _Y[spec.y]
    if "candidate" in rows and (
        spec.lines == "candidate" or {"candidate", "outcome"} & set(spec.where)
    ):
        y = "Selection rate"
    elif "candidate" in rows:
        rows = rows[rows.outcome == "correct"]
        keys.remove("candidate")
    series = list(rows[spec.lines].unique())
    titled = [key for key in keys if rows[key].nunique() > 1 or key != "p_true"]
    titled = [spec.lines] * (len(series) == 1) + titled

    def name(column: str, value: Any) -> str:
        return _PREFIXES.get(column, "") + plain(label(labels, column, value))

    panels = [panel for _, panel in rows.groupby(keys, sort=False)]
    titles = [", ".join(name(key, panel[key].iloc[0]) for key in titled) for panel in panels]
    figure, axes = panel_grid(style, titles, spec.across, "Sample size $n$", y)
    entries: dict[str, Any] = {}
    for axis, panel in zip(axes, panels, strict=True):
        for value, line in panel.groupby(spec.lines, sort=False):
            index = series.index(value)
            drawn = _observed(axis, line, spec, style, index, alone=len(series) == 1)
            if spec.mean_function and (curve := _curve(tables.get(spec.mean_function), line)):
                ink = colour(style, index) if len(series) > 1 else "black"
                drawn = _mean_function(axis, line, curve, ink, dashes(index))
            if len(series) > 1:
                entries[name(spec.lines, value)] = drawn
        _frame(axis, spec)

    observed = f"Observed, {rows.replicates.iloc[0]:,} replicates"
    if failed := rows.drop_duplicates([*keys, "n"]).failed.sum():
        observed += f" ({failed:,} failed fits)"
    if spec.mean_function:
        entries |= _curve_entries(tables.get(spec.mean_function), observed, style, len(series) == 1)
    add_legend(figure, style, entries, _setting(rows, [] if spec.mean_function else [observed]))
    return figure


def _setting(rows: pd.DataFrame, more: list[str]) -> str:
    """What the panels share, so that a figure explains itself without its caption."""
    if "design" not in rows:
        return "".join(more)
    cell = rows.iloc[0]
    parts = [f"{cell.family.capitalize()} model", f"{cell.design} $X$"]
    parts += [f"{cell.errors} errors".replace("laplace", "Laplace").replace("gumbel", "Gumbel")] * (
        cell.errors != "none"
    )
    parts += [rf"$p_{{\!*}}$ = {cell.p_true}"] * (rows.p_true.nunique() == 1)
    return "\n".join([", ".join(parts), *more])


def _curve_entries(
    fits: pd.DataFrame | None, observed: str, style: Style, alone: bool
) -> dict[str, Any]:
    if fits is None:
        curve = "Published mean function"
    else:
        curve = f"Eq. {14 if (fits.constant == 'r').any() else 5} as fitted here"
    return {
        observed: Line2D([], [], color=_faint(style, 0) if alone else "0.5", lw=0.6),
        curve: Line2D([], [], color="black"),
        "Limit": Line2D([], [], color="black", ls=":", lw=0.8),
    }


def _faint(style: Style, index: int) -> str:
    return "0.5" if style.greyscale else colour(style, index)


def _observed(
    axis: Axes, line: pd.DataFrame, spec: Curves, style: Style, index: int, alone: bool
) -> Line2D:
    look: dict[str, Any] = {"color": colour(style, index), "ls": dashes(index)}
    if spec.mean_function:
        look = {"color": _faint(style, index), "lw": 0.6, "alpha": 1 if alone else 0.6}
    elif len(line) <= _MARKED:
        look["marker"] = marker(index)
    if style.bands:
        low, high = wilson((line[spec.y] * line.replicates).round(), line.replicates)
        axis.fill_between(line.n, low, high, color=look["color"], alpha=0.2, lw=0)
    return axis.plot(line.n, line[spec.y], clip_on=spec.y_range != (0, 1), **look)[0]


def _curve(fits: pd.DataFrame | None, line: pd.DataFrame) -> MeanFunction | None:
    cell = line.iloc[0]
    if fits is None:
        return published_curve(cell.criterion)
    return refitted_curve(fits, cell.criterion, cell.p_true)


def _mean_function(
    axis: Axes, line: pd.DataFrame, curve: MeanFunction, ink: str, ls: Any
) -> Line2D:
    p, d = line.p.iloc[0], line.p.iloc[0] - line.p_true.iloc[0]
    first = max(line.n.min(), p + curve.r + 1e-3)
    n = first - 1 + np.geomspace(1, max(line.n.max() - first, 0) + 1, 200)
    axis.axhline(float(curve.limit(d)), color=ink, ls=":", lw=0.8)
    return axis.plot(n, curve.rate(n, p, d), color=ink, ls=ls, zorder=3)[0]


def _frame(axis: Axes, spec: Curves) -> None:
    bottom, top = spec.y_range
    axis.set_ylim(bottom, top + 0.03 * (top - bottom))
    if spec.log_n:
        log_axis(axis)
    else:
        axis.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
