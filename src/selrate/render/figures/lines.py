"""The lines of one figure of curves: what was observed, and the smooth curves that go with it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from selrate.config.exhibits import Curves
from selrate.config.style import Style
from selrate.render.figures.facets import effort, mark_failed
from selrate.render.figures.smooth import curve_of, draw_curve, draw_limit, name_of_curve
from selrate.render.style import colour, dashes, marker, tint

Entries = dict[str, Artist]  # for the legend

_MARKED = 25  # lines with more points than this get no markers or bars
_PUBLISHED: dict[str, Any] = {"ls": (0, (7, 2.5)), "lw": 0.9}
_CURVE_KEYS = ["criterion", "p", "p_true"]  # all that the published curve knows of a scenario
_FORMULA = "selrate's approximation"


@dataclass(frozen=True)
class Lines:
    spec: Curves
    style: Style
    panels: list[pd.DataFrame]
    """The column `series` names each row's line."""
    series: dict[str, int]
    """Each line's number among the colours, dashes and markers."""
    places: list[Any] | None
    """The values along the x axis, if they are names rather than numbers."""
    fits: pd.DataFrame | None
    formula: pd.DataFrame | None

    @cached_property
    def rows(self) -> pd.DataFrame:
        return pd.concat(self.panels)

    @property
    def alone(self) -> bool:
        return len(self.series) == 1

    @cached_property
    def marked(self) -> bool:
        few = self.rows[self.spec.x].nunique() <= _MARKED and not self.spec.mean_function
        return few or self.places is not None

    @cached_property
    def one_published(self) -> bool:
        """Do all the lines of each panel have the same published curve?"""
        return all(len(panel.drop_duplicates(_CURVE_KEYS)) == 1 for panel in self.panels)

    def draw(self, axis: Axes, panel: pd.DataFrame) -> Entries:
        entries: Entries = {}
        for name, line in panel.groupby("series", sort=False):
            drawn = {"Observed": self._observed(axis, line, name)} | self._smooth(axis, line, name)
            # Several lines have an entry each. One alone has an entry for each of its curves.
            if not self.alone:
                smooth = [a for kind, a in drawn.items() if kind not in ("Limit", _FORMULA)]
                entries[name] = smooth[-1]
            elif len(drawn) > 1 or self.spec.beside_published:
                entries |= drawn
        return entries | (self._published(axis, panel) if self.spec.beside_published else {})

    def _observed(self, axis: Axes, line: pd.DataFrame, name: str) -> Artist:
        index = self.series[name]
        count = len(self.series)
        place = list(self.series).index(name)  # among the lines of this figure
        ink = colour(self.style, index)
        look: dict[str, Any] = {"color": ink, "ls": dashes(index)}
        if self.places is None:
            line = line.sort_values(self.spec.x)
            x = line[self.spec.x].to_numpy()
        else:
            # The lines' points stand side by side around each name.
            spacing = min(0.15, 0.7 / count)
            apart = (place - (count - 1) / 2) * spacing
            x = np.array(list(map(self.places.index, line[self.spec.x]))) + apart
        if self.marked:
            joined = self.places is None and not self.spec.formula
            look |= {"marker": marker(index), "ls": dashes(index) if joined else ""}
        elif self.spec.mean_function or self.spec.formula:
            faint = tint("0.45" if self.style.greyscale else ink, 1 if self.alone else 0.55)
            look = {"color": faint, "lw": 0.6}
        if self.style.bands and self.places is None:
            axis.fill_between(x, line.low, line.high, color=ink, alpha=0.2, lw=0)
        elif self.marked:
            axis.vlines(x, line.low, line.high, color=ink, lw=0.6)
        mark_failed(axis, x[line.all_failed.notna()], ink, place)
        return axis.plot(x, line.value.to_numpy(), clip_on=bool(self.spec.y_range), **look)[0]

    def _smooth(self, axis: Axes, line: pd.DataFrame, name: str) -> Entries:
        index = self.series[name]
        look = {"color": "black" if self.alone else colour(self.style, index), "ls": dashes(index)}
        if self.formula is not None:
            keys = [key for key in self.formula if key not in ("n", "formula")]
            own = self.formula[(self.formula[keys] == line[keys].iloc[0]).all(axis=1)]
            return {_FORMULA: axis.plot(own.n, own.formula, zorder=1.5, **look)[0]}
        if self.spec.mean_function and (curve := curve_of(line, self.fits)):
            limit = draw_limit(axis, line, curve, look["color"])
            kind = name_of_curve(self.rows, self.fits)
            return {kind: draw_curve(axis, line, curve, **look), "Limit": limit}
        return {}

    def _published(self, axis: Axes, panel: pd.DataFrame) -> Entries:
        """In black or its line's colour; beside a black curve, in another."""
        for _, line in panel.groupby(_CURVE_KEYS, sort=False):
            if self.alone and not self.style.greyscale:
                ink = colour(self.style, 1)
            elif self.one_published:
                ink = "black"
            else:
                ink = colour(self.style, self.series[line.series.iloc[0]])
            if curve := curve_of(line, None):
                drawn = draw_curve(axis, line, curve, color=ink, **_PUBLISHED)
        return {name_of_curve(self.rows, None): drawn} if self.one_published else {}

    def explained(self) -> list[str]:
        """The replicates, and the marks that the legend does not explain."""
        parts = [effort(self.rows)]
        if self.style.bands and self.places is None:
            parts.append("bands are 95% intervals")
        elif self.marked:
            parts.append("bars are 95% intervals")
        if self.spec.log_y and (self.rows.value <= 0).any():
            parts.append("values of zero or less are off the scale")
        if not self.alone and self.spec.formula:
            parts += [f"{'points' if self.marked else 'jagged'}: observed", f"smooth: {_FORMULA}"]
        if not self.alone and self.spec.mean_function:
            name = name_of_curve(self.rows, self.fits).lower()
            parts += ["jagged: observed", f"thick: {name}", "dotted: limit"]
        if self.spec.beside_published and not self.one_published:
            parts.append(f"long dashes: {name_of_curve(self.rows, None).lower()}")
        return parts
