"""The reliability that each printed sample size delivers, against the one that it promises."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import SymLogNorm

from selrate.config.context import Context
from selrate.config.exhibits import HeatMap
from selrate.config.style import Style
from selrate.render.figures.cells import draw_cells
from selrate.render.figures.panels import Drawn, Panels
from selrate.render.rows import Tables, check_told_apart
from selrate.render.wording import plain
from selrate.support.errors import InputError

_TICKS = [-0.5, -0.1, -0.02, 0, 0.02, 0.1, 0.5]


def draw_heat_map(spec: HeatMap, tables: Tables, context: Context, style: Style) -> Drawn:
    panels = [_cells(name, tables[name]) for name in spec.sources()]
    grid = Panels(
        spec,
        style,
        context,
        panels,
        [plain(panel.title) for panel in spec.panels],
        x="Promised reliability",
        y="Predictors $p$",
        across=2,
        ems=2.4 * max(panel.column.nunique() for panel in panels),
    )
    # One scale for all panels, which is finer near zero so that small gaps show.
    norm = SymLogNorm(0.02, linscale=0.5, vmin=_TICKS[0], vmax=_TICKS[-1])
    shades = ScalarMappable(norm, "Greys_r" if style.greyscale else "RdBu")
    notes = ["Bold: below the promise, by proof or beyond Monte Carlo error"]
    if grid.table.proved.any():
        notes.append("< marks an exact upper bound for independent normal predictors")
    return draw_cells(grid, notes, shades, "Delivered − promised", _TICKS)


def _cells(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """A cell that its bound settles was not simulated, and shows that bound, rounded up."""
    if rows.empty:
        raise InputError(f"{name!r} is empty: no sample size reaches any of its reliabilities")
    check_told_apart(rows, ["p", "reliability"], "a table of its own")
    bound = rows.get("bound", rows.rate)
    proved = rows.rate.isna() & bound.notna()
    shown = rows.rate.fillna(np.ceil(1000 * bound) / 1000)
    text = shown.map("{:.3f}".format).str.removeprefix("0")
    return rows.assign(
        proved=proved,
        row=rows.p,
        column=rows.reliability.apply(np.format_float_positional, min_digits=2),
        shade=rows.rate.fillna(bound) - rows.reliability,
        text=text.mask(proved, "<" + text),
        bold=proved | (rows.high < rows.reliability),
        boxed=False,
        all_failed=None,
    )
