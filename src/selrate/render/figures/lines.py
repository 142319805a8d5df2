"""The lines of one figure of curves: what was observed, and the smooth curves that go with it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from selrate.config.exhibits import Curves
from selrate.render.figures.marks import draw_estimates
from selrate.render.figures.panels import Panels
from selrate.render.figures.smooth import along, curve_of, name_of_curve
from selrate.render.style import colour, dashes, marker, tint

Entries = dict[str, Artist]  # for the legend
Points = tuple[Any, Any]  # x and y

_MARKED = 25  # lines with more points than this get no markers or bars
# As shares of a panel's width: between two lines' bars at one x, and across all of them.
_APART = 0.009
_MOST_SPREAD = 0.06
_PUBLISHED: dict[str, Any] = {"ls": (0, (7, 2.5)), "lw": 0.9, "zorder": 3}
_CURVE_KEYS = ["criterion", "p", "p_true"]  # all that the published curve knows of a scenario
_OF_OBSERVED = ["se", "low", "high", "replicates", "all_failed"]
_FORMULA = "selrate's approximation"


@dataclass(frozen=True)
class Lines:
    spec: Curves
    grid: Panels
    """Its panels' column `series` names each row's line."""
    series: dict[str, int]
    """Each line's number among the colours, dashes and markers."""
    places: list[Any] | None
    """The values along the x axis, if they are names rather than numbers."""
    fits: pd.DataFrame | None
    formula: pd.DataFrame | None
    curves: list[dict[str, Any]] = field(default_factory=list)
    """The smooth curves that have been drawn, each with the keys of its line."""

    @property
    def alone(self) -> bool:
        return len(self.series) == 1

    @cached_property
    def marked(self) -> bool:
        few = self.grid.table[self.spec.x].nunique() <= _MARKED and not self.spec.mean_function
        return few or self.places is not None

    @cached_property
    def one_published(self) -> bool:
        """Do all the lines of each panel have the same published curve?"""
        return all(len(panel.drop_duplicates(_CURVE_KEYS)) == 1 for panel in self.grid.panels)

    def draw(self, axis: Axes, panel: pd.DataFrame) -> None:
        for name, line in panel.groupby("series", sort=False):
            drawn = {"Observed": self._observed(axis, line, name)} | self._smooth(axis, line, name)
            # Several lines have an entry each. One alone has an entry for each of its curves.
            if not self.alone:
                smooth = [a for kind, a in drawn.items() if kind not in ("Limit", _FORMULA)]
                self.grid.entries[name] = smooth[-1]
            elif len(drawn) > 1 or self.spec.beside_published:
                self.grid.entries |= drawn
        if self.spec.beside_published:
            self.grid.entries |= self._published(axis, panel)

    @cached_property
    def banded(self) -> bool:
        return self.grid.style.bands and self.places is None

    @cached_property
    def apart(self) -> float:
        """Between two lines' bars at one x, as a share of a panel's width."""
        if self.banded or not self.marked:
            return 0
        count = len(self.series)
        room = 0.7 / self.grid.table[self.spec.x].nunique()  # which leaves a gap before the next x
        if self.places is None:  # x is a number, from which no point should stray far
            return min(_APART, room / count, _MOST_SPREAD / count)
        return room / max(count, 5)

    def _observed(self, axis: Axes, line: pd.DataFrame, name: str) -> Artist:
        index = self.series[name]
        ink = colour(self.grid.style, index)
        look: dict[str, Any] = {"color": ink, "ls": dashes(index)}
        if self.places is None:
            line = line.sort_values(self.spec.x)
            x = line[self.spec.x]
        else:
            x = line[self.spec.x].map(self.places.index)
        if self.marked:
            joined = self.places is None and not self.spec.formula
            look |= {"marker": marker(index), "ls": dashes(index) if joined else ""}
        elif self.spec.mean_function or self.spec.formula:
            faint = tint("0.45" if self.grid.style.greyscale else ink, 1 if self.alone else 0.55)
            look = {"color": faint, "lw": 0.6}
        if self.banded:
            axis.fill_between(x, line.low, line.high, color=ink, alpha=0.2, lw=0)
        look["clip_on"] = bool(self.spec.y_range)
        place = list(self.series).index(name)  # among the lines of this figure
        aside = self.apart * (place - (len(self.series) - 1) / 2)
        return draw_estimates(axis, x, line, look, place=place, aside=aside, bars=bool(self.apart))

    def _smooth(self, axis: Axes, line: pd.DataFrame, name: str) -> Entries:
        index = self.series[name]
        look = {
            "color": "black" if self.alone else colour(self.grid.style, index),
            "ls": dashes(index),
        }
        if self.formula is not None:
            keys = [key for key in self.formula if key not in ("n", "formula")]
            own = self.formula[(self.formula[keys] == line[keys].iloc[0]).all(axis=1)]
            return self._curve(
                axis, line, _FORMULA, (own.n.array, own.formula.array), zorder=1.5, **look
            )
        if self.spec.mean_function and (curve := curve_of(line, self.fits)):
            limit = float(curve.limit(line.p.iloc[0] - line.p_true.iloc[0]))
            dotted = axis.axhline(limit, color=look["color"], ls=":", lw=0.8)
            self._record(line, "Limit", (np.inf, limit))
            kind = name_of_curve(self.grid.table, self.fits)
            fitted = self._curve(axis, line, kind, along(line, curve), zorder=3, **look)
            return fitted | {"Limit": dotted}
        return {}

    def _curve(self, axis: Axes, line: pd.DataFrame, name: str, xy: Points, **look: Any) -> Entries:
        self._record(line, name, xy)
        return {name: axis.plot(*xy, **look)[0]}

    def _record(self, line: pd.DataFrame, name: str, xy: Points) -> None:
        self.curves.append({**line.iloc[0], "curve": name, "n": xy[0], "value": xy[1]})

    def plotted(self) -> pd.DataFrame:
        """The observed rows, then a row for each point of each smooth `curve`."""
        if not self.curves:
            return self.grid.table
        curves = pd.DataFrame(self.curves).drop(columns=_OF_OBSERVED, errors="ignore")
        return pd.concat([self.grid.table, curves.explode(["n", "value"])])

    def _published(self, axis: Axes, panel: pd.DataFrame) -> Entries:
        """In black or its line's colour; beside a black curve, in another."""
        name = name_of_curve(self.grid.table, None)
        for _, line in panel.groupby(_CURVE_KEYS, sort=False):
            if self.alone and not self.grid.style.greyscale:
                ink = colour(self.grid.style, 1)
            elif self.one_published:
                ink = "black"
            else:
                ink = colour(self.grid.style, self.series[line.series.iloc[0]])
            if curve := curve_of(line, None):
                drawn = self._curve(axis, line, name, along(line, curve), color=ink, **_PUBLISHED)
        return drawn if self.one_published else {}

    def explained(self) -> list[str]:
        """The marks that the legend does not explain."""
        parts = []
        if self.banded:
            parts.append("bands are 95% intervals")
        elif self.marked:
            parts.append("bars are 95% intervals" + ", set side by side" * (not self.alone))
        if self.spec.log_y and (self.grid.table.value <= 0).any():
            parts.append("values of zero or less are off the scale")
        if not self.alone and self.spec.formula:
            parts += [f"{'points' if self.marked else 'jagged'}: observed", f"smooth: {_FORMULA}"]
        if not self.alone and self.spec.mean_function:
            name = name_of_curve(self.grid.table, self.fits).lower()
            parts += ["jagged: observed", f"thick: {name}", "dotted: limit"]
        if self.spec.beside_published and not self.one_published:
            parts.append(f"long dashes: {name_of_curve(self.grid.table, None).lower()}")
        return parts
