"""The lines of one figure of curves: what was observed, and the smooth curves that go with it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from selrate.config.exhibits import Curves
from selrate.config.exhibits.curves import METHOD
from selrate.curves.published import published_curve
from selrate.render.figures.marks import MOST_SPREAD, draw_estimates
from selrate.render.figures.panels import Panels
from selrate.render.figures.smooth import along, curve_of, formula_curves, name_of_curve
from selrate.render.rows import matching
from selrate.render.style import colour, dashes, marker, tint
from selrate.support.where import require

Entries = dict[str, Artist]  # for the legend

_MARKED = 25  # lines with more points than this get no markers or bars
_APART = 0.009  # between two lines' bars at one x, as a share of a panel's width
_PUBLISHED: dict[str, Any] = {"ls": (0, (7, 2.5)), "lw": 0.9, "zorder": 3}
_CURVE_KEYS = ["criterion", "p", "p_true"]  # all that the published curve knows of a scenario
_OF_OBSERVED = ["se", "low", "high", "replicates", "all_failed"]
_FORMULA = "selrate's approximation"


class Lines:
    """The column `series` of the `rows` names each one's line."""

    def __init__(
        self, spec: Curves, grid: Panels, rows: pd.DataFrame, fits: pd.DataFrame | None
    ) -> None:
        self.spec = spec
        self.grid = grid
        self.style = grid.style
        self.fits = fits
        if spec.mean_function or spec.beside_published:
            require(rows, _CURVE_KEYS)
        if study := grid.context["study"]:
            self.formula = formula_curves(study, rows)
        # The smooth curves that have been drawn, each with the keys of its line.
        self.curves: list[dict[str, Any]] = []

        # Each line's number among the colours. A method keeps its own in all of a study's figures.
        firsts = rows.drop_duplicates("series")
        self.numbers = {name: index for index, name in enumerate(firsts.series)}
        self.alone = len(firsts) == 1
        if not self.alone:
            grid.entries = dict.fromkeys(self.numbers, Artist())  # which sets the legend's order
            methods = list(grid.context["labels"].get("method", ()))
            by_method = len(spec.line_keys) == 1 and spec.line_keys[0] in METHOD
            if by_method and firsts.method.isin(methods).all():
                self.numbers = dict(
                    zip(firsts.series, map(methods.index, firsts.method), strict=True)
                )

        xs = rows[spec.x].unique()
        self.numeric = pd.api.types.is_numeric_dtype(xs) and len(xs) > 1
        self.places = list(xs)  # along an axis of names
        self.banded = self.numeric and self.style.bands
        self.marked = not self.numeric or (len(xs) <= _MARKED and not spec.mean_function)
        room = 0.7 / len(xs)  # for the bars at one x, which leaves a gap before the next
        if self.banded or not self.marked:
            self.apart = 0.0
        elif self.numeric:  # no point should stray far from its number
            self.apart = min(_APART, min(room, MOST_SPREAD) / len(firsts))
        else:
            self.apart = room / max(len(firsts), 5)
        # Do the lines of a panel have published curves of their own?
        self.several_published = spec.beside_published and any(
            len(panel.drop_duplicates(_CURVE_KEYS)) > 1 for panel in grid.panels
        )

    def draw(self, axis: Axes, panel: pd.DataFrame) -> None:
        entries = self.grid.entries
        for name, line in panel.groupby("series", sort=False):
            drawn = {"Observed": self._observed(axis, line, name)} | self._smooth(axis, line, name)
            # Several lines have an entry each. One alone has an entry for each of its curves.
            if not self.alone:
                lines = [a for kind, a in drawn.items() if kind not in ("Limit", _FORMULA)]
                entries[name] = lines[-1]
            elif len(drawn) > 1 or self.spec.beside_published:
                entries |= drawn
        if self.spec.beside_published:
            entries |= self._published(axis, panel)

    def _observed(self, axis: Axes, line: pd.DataFrame, name: str) -> Artist:
        spec = self.spec
        index = self.numbers[name]
        ink = colour(self.style, index)
        look: dict[str, Any] = {"color": ink, "ls": dashes(index)}
        if self.numeric:
            line = line.sort_values(spec.x)
            x = line[spec.x]
        else:
            x = line[spec.x].map(self.places.index)
        if self.marked:
            look["marker"] = marker(index)
            if spec.formula or not self.numeric:
                look["ls"] = ""
        elif spec.mean_function or spec.formula:
            faint = tint("0.45" if self.style.greyscale else ink, 1 if self.alone else 0.55)
            look = {"color": faint, "lw": 0.6}
        if self.banded:
            axis.fill_between(x, line.low, line.high, color=ink, alpha=0.2, lw=0)
        look["clip_on"] = bool(spec.y_range)
        place = list(self.numbers).index(name)
        count = len(self.numbers)
        return draw_estimates(axis, x, line, look, place, count, self.apart, bool(self.apart))

    def _smooth(self, axis: Axes, line: pd.DataFrame, name: str) -> Entries:
        index = self.numbers[name]
        ink = "black" if self.alone else colour(self.style, index)
        look = {"color": ink, "ls": dashes(index)}
        cell = line.iloc[0]
        if self.spec.formula:
            own = matching(self.formula, dict(cell[self.formula.columns.drop(["n", "formula"])]))
            return self._curve(axis, cell, _FORMULA, own.n, own.formula, zorder=1.5, **look)
        if self.spec.mean_function and (curve := curve_of(cell, self.fits)):
            limit = float(curve.limit(cell.p - cell.p_true))
            dotted = axis.axhline(limit, color=ink, ls=":", lw=0.8)
            self.curves.append({**cell, "curve": "Limit", "n": np.inf, "value": limit})
            kind = name_of_curve(self.grid.table, self.fits)
            fitted = self._curve(axis, cell, kind, *along(line.n, cell, curve), zorder=3, **look)
            return fitted | {"Limit": dotted}
        return {}

    def _published(self, axis: Axes, panel: pd.DataFrame) -> Entries:
        """In black or its line's colour; beside a black curve, in another."""
        name = name_of_curve(self.grid.table, None)
        for _, line in panel.groupby(_CURVE_KEYS, sort=False):
            cell = line.iloc[0]
            ink = "black"
            if self.several_published:
                ink = colour(self.style, self.numbers[cell.series])
            elif self.alone and not self.style.greyscale:
                ink = colour(self.style, 1)
            points = along(line.n, cell, published_curve(cell.criterion))
            drawn = self._curve(axis, cell, name, *points, color=ink, **_PUBLISHED)
        return {} if self.several_published else drawn

    def _curve(
        self, axis: Axes, cell: pd.Series, name: str, n: Any, rate: Any, **look: Any
    ) -> Entries:
        self.curves.append({**cell, "curve": name, "n": n, "value": rate})
        return {name: axis.plot(n, rate, **look)[0]}

    def plotted(self) -> pd.DataFrame:
        """The observed rows, then a row for each point of each smooth `curve`."""
        if not self.curves:
            return self.grid.table
        curves = pd.DataFrame(self.curves).drop(columns=_OF_OBSERVED, errors="ignore")
        return pd.concat([self.grid.table, curves.explode(["n", "value"])])

    def explained(self) -> Iterator[str]:
        """The marks that the legend does not explain."""
        spec = self.spec
        rows = self.grid.table
        if self.banded:
            yield "bands are 95% intervals"
        elif self.marked:
            yield "bars are 95% intervals" + ", set side by side" * (not self.alone)
        if spec.log_y and (rows.value <= 0).any():
            yield "values of zero or less are off the scale"
        if spec.formula and not self.alone:
            yield f"{'points' if self.marked else 'jagged'}: observed; smooth: {_FORMULA}"
        if spec.mean_function and not self.alone:
            name = name_of_curve(rows, self.fits).lower()
            yield f"jagged: observed; thick: {name}; dotted: limit"
        if self.several_published:
            yield f"long dashes: {name_of_curve(rows, None).lower()}"
