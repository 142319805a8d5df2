"""The reliability that each printed sample size delivers, against the one that it promises."""

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure

from selrate.config.context import Context
from selrate.config.exhibits import HeatMap
from selrate.config.style import Style
from selrate.render.figures.cells import ROW_HEIGHT, shade, write_in_cells
from selrate.render.figures.margins import scale_strip
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, check_told_apart
from selrate.render.wording import plain
from selrate.support.errors import InputError

_TICKS = [-0.5, -0.1, -0.02, 0, 0.02, 0.1, 0.5]


def draw_heat_map(spec: HeatMap, tables: Tables, context: Context, style: Style) -> Figure:
    matrices = [_matrix(name, tables[name]) for name in spec.sources()]
    grid = Panels(
        spec,
        style,
        [plain(panel.title) for panel in spec.panels],
        x="Promised reliability",
        y="Predictors $p$",
        across=2,
        share="",
        ems=2.4 * max(matrix.rate.shape[1] for matrix in matrices),
    )
    # One scale for all panels, which is finer near zero so that small gaps show.
    norm = SymLogNorm(0.02, linscale=0.5, vmin=_TICKS[0], vmax=_TICKS[-1])
    shades = ScalarMappable(norm, "Greys_r" if style.greyscale else "RdBu")
    gaps = [(matrix.rate - matrix.rate.columns).to_numpy(float) for matrix in matrices]
    for axis, matrix, gap in zip(grid.axes, matrices, gaps, strict=True):
        shade(axis, gap, shades)
        promised = [np.format_float_positional(r, min_digits=2) for r in matrix.rate.columns]
        axis.set_xticks(range(len(promised)), promised)
        axis.set_yticks(range(len(matrix)), matrix.index)
    proved = any(matrix.proved.eq(True).any(axis=None) for matrix in matrices)
    figure = grid.finish(
        {},
        [
            "Bold: below the promise, by proof or beyond Monte Carlo error",
            "< marks an exact upper bound for independent normal predictors" * bool(proved),
        ],
        warning=context["departures"],
        scale=scale_strip(grid.figure, grid.font, shades, "Delivered − promised", _TICKS),
        height=max(map(len, matrices)) * ROW_HEIGHT * style.font_size,
    )
    for axis, matrix, gap in zip(grid.axes, matrices, gaps, strict=True):
        texts = matrix.text.fillna("").to_numpy().tolist()
        short = matrix.short.eq(True).to_numpy()
        write_in_cells(axis, texts, gap, shades, short, style.font_size)
    return figure


def _matrix(name: str, rows: pd.DataFrame) -> pd.DataFrame:
    """By p and reliability. A cell that its bound settles was not simulated, and shows it."""
    if rows.empty:
        raise InputError(f"{name!r} is empty: no sample size reaches any of its reliabilities")
    check_told_apart(rows, ["p", "reliability"], "a table of its own")
    bound = rows.get("bound", rows.rate)
    proved = rows.rate.isna() & bound.notna()
    shown = rows.rate.fillna(np.ceil(1000 * bound) / 1000)
    texts = [
        "<" * bounded + f"{value:.3f}".removeprefix("0")
        for value, bounded in zip(shown, proved, strict=True)
    ]
    short = proved | (rows.high < rows.reliability)
    cells = rows.assign(rate=rows.rate.fillna(bound), proved=proved, text=texts, short=short)
    return cells.pivot(index="p", columns="reliability", values=["rate", "proved", "text", "short"])
