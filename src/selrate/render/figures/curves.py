"""A study's rates or measures against one of its keys."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from selrate.config.context import Context
from selrate.config.exhibits import Curves
from selrate.config.exhibits.curves import METHOD
from selrate.config.labels import Labels
from selrate.config.style import Style
from selrate.render.figures.facets import series_of, split
from selrate.render.figures.lines import Lines
from selrate.render.figures.marks import draw_reference, number_columns
from selrate.render.figures.panels import Drawn, Panels
from selrate.render.figures.smooth import formula_curves
from selrate.render.notes import effort, setting
from selrate.render.rows import Tables
from selrate.render.wording import axis_label, label, measure_label, plain

_HEADROOM = 0.03  # so that a line along the top is not cut in half


def draw_curves(spec: Curves, tables: Tables, context: Context, style: Style) -> Drawn:
    rows = series_of(spec, tables, context)
    labels = context["labels"]
    series = _looks(spec, rows, labels)
    facets = split(rows, spec, labels, titled=spec.line_keys * (len(series) == 1))
    y = [_y_label(spec, labels, panel) for panel in facets.panels]
    x = axis_label(spec.x)
    share = "x" if spec.free_y else "xy"
    grid = Panels(
        spec,
        style,
        context,
        facets.panels,
        facets.titles,
        x=x,
        y=y,
        across=facets.across,
        share=share,
    )

    numeric = pd.api.types.is_numeric_dtype(rows[spec.x]) and rows[spec.x].nunique() > 1
    places = None if numeric else list(rows[spec.x].unique())
    formula = formula_curves(context["study"], rows) if context["study"] else None
    fits = tables.get(spec.mean_function or "")
    lines = Lines(spec, grid, series, places, fits, formula)
    for axis, panel in grid:
        lines.draw(axis, panel)
    for axis, panel in grid:
        _frame(axis, spec, panel, places, labels)
    grid.figure.rows = lines.plotted()
    drawn = grid.entries
    grid.entries = {name: drawn[name] for name in (*series, *drawn) if name in drawn}
    return grid.finish(
        [setting(rows, context, facets.named), *effort(rows, labels), *lines.explained()],
        whole_x=numeric and bool((rows[spec.x] % 1 == 0).all()),
    )


def _looks(spec: Curves, rows: pd.DataFrame, labels: Labels) -> dict[str, int]:
    """Each line's number among the colours. A method keeps its own in all of a study's figures."""
    firsts = rows.drop_duplicates("series")
    methods = list(labels["method"])
    by_method = len(spec.line_keys) == 1 and spec.line_keys[0] in METHOD
    if by_method and len(firsts) > 1 and {*firsts.method} <= {*methods}:
        return {row.series: methods.index(row.method) for row in firsts.itertuples()}
    return {name: index for index, name in enumerate(firsts.series)}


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


def _frame(
    axis: Axes, spec: Curves, panel: pd.DataFrame, places: list[Any] | None, labels: Labels
) -> None:
    if places is not None:
        texts = [plain(label(labels, spec.x, value)) for value in places]
        if spec.x == "predictor":
            number_columns(axis, texts)
        else:
            axis.set_xticks(range(len(places)), texts)
        axis.set_xlim(-0.5, len(places) - 0.5)
    elif spec.log_x or (spec.log_n and spec.x == "n"):
        axis.set_xscale("log")
    if spec.log_y:
        axis.set_yscale("log", nonpositive="mask")
    measures = panel.measure.unique()
    if "versus" in panel or all(name.startswith("bias") for name in measures):
        draw_reference(axis, 0)
    shares = panel.proportion.all() and not (spec.log_y or spec.free_y)
    if spec.y_range or shares:
        low, high = spec.y_range or (0, 1)
        axis.set_ylim(low, high + _HEADROOM * (high - low))
