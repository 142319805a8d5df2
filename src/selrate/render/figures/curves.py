"""A study's rates or measures against one of its keys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from selrate.render.figures.facets import effort, phrases, setting, split
from selrate.render.figures.mean_functions import curve_of, draw_curve, draw_limit, name_of_curve
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, estimates, is_share, require
from selrate.render.style import colour, dashes, marker, tint
from selrate.render.wording import axis_label, label, measure_label, plain
from selrate.specs.context import Context
from selrate.specs.exhibits import Curves
from selrate.specs.exhibits.curves import METHOD
from selrate.specs.labels import Labels
from selrate.specs.style import Style

_MARKED = 25  # curves with more points than this get no markers or bars
_LONG_DASHES = (0, (6, 2))


def draw_curves(spec: Curves, tables: Tables, context: Context, style: Style) -> Figure:
    rows, labels = estimates(spec.query, tables), context["labels"]
    if "candidate" in rows and not spec.by_candidate:
        rows = rows[rows.outcome == "correct"]
    require(rows, spec.placed)
    rows = rows.assign(series=phrases(labels, rows, spec.line_keys))
    series = _looks(spec, rows, labels)
    facets = split(rows, spec, labels, titled=spec.line_keys * (len(series) == 1))
    y = [_y_label(spec, labels, panel) for panel in facets.panels]
    x, share = axis_label(spec.x), "x" if spec.free_y else "xy"
    grid = Panels(spec, style, facets.titles, x=x, y=y, across=facets.across, share=share)

    numeric = pd.api.types.is_numeric_dtype(rows[spec.x]) and rows[spec.x].nunique() > 1
    places = None if numeric else list(rows[spec.x].unique())
    lines = _Lines(spec, style, tables.get(spec.mean_function or ""), series, places, rows)
    entries: dict[str, Artist] = {}
    for axis, panel in zip(grid.axes, facets.panels, strict=True):
        for name, line in panel.groupby("series", sort=False):
            entries |= lines.draw(axis, line, name)
    for axis, panel in zip(grid.axes, facets.panels, strict=True):
        _frame(axis, spec, panel, places, labels)
    entries = {name: entries[name] for name in (*series, *entries) if name in entries}
    return grid.finish(
        entries,
        [setting(rows, context, facets.named), lines.explained()],
        warning=context["departures"],
        whole_x=numeric and bool((rows[spec.x] % 1 == 0).all()),
    )


def _looks(spec: Curves, rows: pd.DataFrame, labels: Labels) -> dict[str, int]:
    """Each line's number among the colours. A method keeps its own in all of a study's figures."""
    firsts, methods = rows.drop_duplicates("series"), list(labels["method"])
    by_method = len(spec.line_keys) == 1 and spec.line_keys[0] in METHOD
    if by_method and len(firsts) > 1 and {*firsts.method} <= {*methods}:
        return {row.series: methods.index(row.method) for row in firsts.itertuples()}
    return {name: index for index, name in enumerate(firsts.series)}


def _y_label(spec: Curves, labels: Labels, panel: pd.DataFrame) -> str:
    name = panel.measure.iloc[0]
    text = "Value" if panel.measure.nunique() > 1 else plain(measure_label(labels, name))
    text = "Selection rate" if "candidate" in panel and spec.by_candidate else text
    if "versus" not in panel:
        return text
    return (
        f"{text}, minus {plain(label(labels, 'method', spec.versus))}"
        if spec.versus
        else f"{text}, difference"
    )


@dataclass(frozen=True)
class _Lines:
    """How one figure draws each of its lines."""

    spec: Curves
    style: Style
    fits: pd.DataFrame | None
    series: dict[str, int]
    places: list[Any] | None
    """The values along the x axis, if they are names rather than numbers."""
    rows: pd.DataFrame

    @property
    def smoothed(self) -> bool:
        return bool(self.spec.mean_function or self.spec.beside_published)

    @property
    def marked(self) -> bool:
        few = self.places is not None or self.rows[self.spec.x].nunique() <= _MARKED
        return few and (self.places is not None or not self.smoothed)

    def draw(self, axis: Axes, line: pd.DataFrame, name: str) -> dict[str, Artist]:
        """Returns what the legend should show of it."""
        index, alone = self.series[name], len(self.series) == 1
        observed = self._observed(axis, line, name)
        entries: dict[str, Artist] = {} if alone else {name: observed}
        entries |= {"Observed": observed} if alone and self.smoothed else {}
        if self.spec.mean_function and (curve := curve_of(line, self.fits)):
            ink = "black" if alone else colour(self.style, index)
            limit = draw_limit(axis, line, curve, ink)
            smooth = draw_curve(axis, line, curve, color=ink, ls=dashes(index))
            kinds = {name_of_curve(self.rows, self.fits): smooth, "Limit": limit}
            entries |= kinds if alone else {name: smooth}
        if self.spec.beside_published and (curve := curve_of(line, None)):
            ink = colour(self.style, 1 if alone and not self.style.greyscale else index)
            printed = draw_curve(axis, line, curve, color=ink, ls=_LONG_DASHES, lw=0.9)
            entries |= {name_of_curve(self.rows, None): printed} if alone else {}
        return entries

    def _observed(self, axis: Axes, line: pd.DataFrame, name: str) -> Artist:
        index, count = self.series[name], len(self.series)
        ink = colour(self.style, index)
        look: dict[str, Any] = {"color": ink, "ls": dashes(index)}
        if self.places is None:
            line = line.sort_values(self.spec.x)
            x = line[self.spec.x].to_numpy()
        else:
            apart = (list(self.series).index(name) - (count - 1) / 2) * min(0.15, 0.7 / count)
            x, look["ls"] = np.array(list(map(self.places.index, line[self.spec.x]))) + apart, ""
        if self.marked:
            look["marker"] = marker(index)
        elif self.smoothed:
            faint = tint("0.45" if self.style.greyscale else ink, 1 if count == 1 else 0.55)
            look = {"color": faint, "lw": 0.6}
        if self.style.bands and self.places is None:
            axis.fill_between(x, line.low, line.high, color=ink, alpha=0.2, lw=0)
        elif self.marked:
            axis.vlines(x, line.low, line.high, color=ink, lw=0.6)
        return axis.plot(x, line.value.to_numpy(), clip_on=bool(self.spec.y_range), **look)[0]

    def explained(self) -> str:
        """The replicates, and the marks that the legend does not explain."""
        shown = "bands" if self.style.bands and self.places is None else "bars" * self.marked
        parts = [effort(self.rows), f"{shown} are 95% intervals" * bool(shown)]
        if self.smoothed and len(self.series) > 1:
            parts.append("jagged: observed")
            if self.spec.mean_function:
                name = name_of_curve(self.rows, self.fits)
                parts += [f"thick: {name[0].lower()}{name[1:]}", "dotted: limit"]
            if self.spec.beside_published:
                parts.append(f"thin dashes: {name_of_curve(self.rows, None).lower()}")
        return "; ".join(filter(None, parts)) + "."


def _frame(
    axis: Axes, spec: Curves, panel: pd.DataFrame, places: list[Any] | None, labels: Labels
) -> None:
    if places is not None:
        texts = [plain(label(labels, spec.x, value)) for value in places]
        axis.set_xticks(range(len(places)), texts)
        axis.set_xlim(-0.5, len(places) - 0.5)
    elif spec.log_x or (spec.log_n and spec.x == "n"):
        axis.set_xscale("log")
    if spec.log_y:
        axis.set_yscale("log", nonpositive="mask")
    measures = panel.measure.unique()
    if "versus" in panel or all(name.startswith("bias") for name in measures):
        axis.axhline(0, color="0.6", lw=0.6, zorder=0)
    shares = all(map(is_share, measures)) and not ("versus" in panel or spec.log_y or spec.free_y)
    if limits := spec.y_range or ((0, 1) if shares else None):
        axis.set_ylim(limits[0], limits[1] + 0.03 * (limits[1] - limits[0]))
