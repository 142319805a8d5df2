"""A study's rates or measures against one of its keys."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes

from selrate.config.context import Context
from selrate.config.exhibits import Curves
from selrate.config.labels import Labels
from selrate.config.style import Style
from selrate.render.figures.facets import in_panels, series_of
from selrate.render.figures.lines import Lines
from selrate.render.figures.marks import draw_reference, number_columns
from selrate.render.figures.panels import Drawn
from selrate.render.rows import Tables
from selrate.render.wording import axis_label, label, measure_label, plain

_HEADROOM = 0.03  # so that a line along the top is not cut in half


def draw_curves(spec: Curves, tables: Tables, context: Context, style: Style) -> Drawn:
    rows = series_of(spec, tables, context)
    labels = context["labels"]
    y = partial(_y_label, spec, labels)
    share = "x" if spec.free_y else "xy"
    grid, notes = in_panels(rows, spec, style, context, x=axis_label(spec.x), y=y, share=share)
    lines = Lines(spec, grid, rows, tables.get(spec.mean_function or ""))
    for axis, panel in grid:
        lines.draw(axis, panel)
        _frame_x(axis, spec, lines, labels)
        _frame_y(axis, spec, panel)
    grid.figure.rows = lines.plotted()
    whole = lines.numeric and (rows[spec.x] % 1 == 0).all()
    return grid.finish([*notes, *lines.explained()], whole_x=whole)


def _y_label(spec: Curves, labels: Labels, panel: pd.DataFrame) -> str:
    if "candidate" in panel and spec.by_candidate:
        text = "Selection rate"
    elif panel.measure.nunique() > 1:
        text = "Value"
    else:
        text = plain(measure_label(labels, panel.measure.iloc[0]))
    if spec.versus:
        return f"{text}, minus {plain(label(labels, 'method', spec.versus))}"
    if "versus" in panel:
        return f"{text}, difference"
    return text


def _frame_x(axis: Axes, spec: Curves, lines: Lines, labels: Labels) -> None:
    if not lines.numeric:
        texts = [plain(label(labels, spec.x, value)) for value in lines.places]
        if spec.x == "predictor":
            number_columns(axis, texts)
        else:
            axis.set_xticks(range(len(texts)), texts)
        axis.set_xlim(-0.5, len(texts) - 0.5)
    elif spec.log_x or (spec.log_n and spec.x == "n"):
        axis.set_xscale("log")


def _frame_y(axis: Axes, spec: Curves, panel: pd.DataFrame) -> None:
    if spec.log_y:
        axis.set_yscale("log", nonpositive="mask")
    if "versus" in panel or panel.measure.str.startswith("bias").all():
        draw_reference(axis, 0)
    shares = panel.proportion.all() and not (spec.log_y or spec.free_y)
    if spec.y_range or shares:
        low, high = spec.y_range or (0, 1)
        axis.set_ylim(low, high + _HEADROOM * (high - low))
