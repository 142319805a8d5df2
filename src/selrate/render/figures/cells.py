"""Panels of shaded cells, each with its number where there is room."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from selrate.render.figures.margins import INCH
from selrate.render.figures.marks import FAILURE_MARK, number_columns
from selrate.render.figures.panels import Drawn, Panels

_ROW_HEIGHT = 1.3  # in ems
_NUMBERS = 0.72  # the size of the numbers, relative to other text
_DIGIT = 0.56  # its width, in ems
_LEGIBLE = 4  # points
_LUMA = [0.3, 0.59, 0.11]  # how bright red, green and blue look


def draw_cells(
    grid: Panels, notes: Iterable[str], shades: ScalarMappable, meaning: str, ticks: list[float]
) -> Drawn:
    """A panel has a row for each cell: its `row`, `column`, `shade` and `text`, and whether it is
    `bold`, `boxed` or has `all_failed`. The key to the shades has this `meaning` and these `ticks`.
    """
    placed = [_shade(axis, panel, shades, grid.style.greyscale) for axis, panel in grid]
    figure = grid.finish(
        notes,
        scale=(shades, meaning, ticks),
        height=max(cells.i.max() + 1 for cells in placed) * _ROW_HEIGHT * grid.font.size,
    )
    # Only now have the cells a size, to which their numbers are fitted.
    for axis, cells in zip(grid.axes, placed, strict=True):
        _write(axis, cells, shades, grid.font.size)
    return figure


def _shade(axis: Axes, cells: pd.DataFrame, shades: ScalarMappable, grey: bool) -> pd.DataFrame:
    """Returns the cells with their centres: `i` down from the top, and `j` across."""
    rows, columns = (cells[key].astype("category").cat for key in ("row", "column"))
    values = np.full((len(rows.categories), len(columns.categories)), np.nan)
    values[rows.codes, columns.codes] = cells.shade
    down, across = (np.arange(size + 1) - 0.5 for size in values.shape)
    axis.pcolormesh(across, down, values, cmap=shades.cmap).set_norm(shades.norm)

    # A box's sides are where a boxed cell meets another kind, or the edge.
    boxed = np.zeros(values.shape, bool)
    boxed[rows.codes, columns.codes] = cells.boxed
    look: dict[str, Any] = {"color": "black" if grey else "#D55E00", "lw": 1.3, "clip_on": False}
    i, j = np.nonzero(np.diff(boxed, axis=0, prepend=False, append=False))
    axis.hlines(down[i], across[j], across[j + 1], capstyle="projecting", **look)
    i, j = np.nonzero(np.diff(boxed, axis=1, prepend=False, append=False))
    axis.vlines(across[j], down[i], down[i + 1], capstyle="projecting", **look)

    axis.set(xlim=across[[0, -1]], ylim=down[[-1, 0]])
    number_columns(axis, columns.categories)
    axis.set_yticks(range(len(values)), rows.categories)
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    return cells.assign(i=rows.codes, j=columns.codes)


def _write(axis: Axes, cells: pd.DataFrame, shades: ScalarMappable, em: float) -> None:
    """Cells too small for their numbers get none."""
    # Of a cell, which is one unit of each axis.
    wide, tall = abs(np.divide(axis.bbox.size, axis.viewLim.size)) * INCH / axis.figure.dpi
    size = min(_NUMBERS * em, tall, wide / (_DIGIT * cells.text.str.len().max()))
    centred: dict[str, Any] = {"ha": "center", "va": "center_baseline"}
    dark = shades.to_rgba(cells.shade.to_numpy())[:, :3] @ _LUMA < 0.5
    for cell in cells.assign(dark=dark).itertuples():
        if pd.notna(cell.all_failed):
            axis.text(cell.j, cell.i, FAILURE_MARK, size="small", **centred)
        elif size >= _LEGIBLE and pd.notna(cell.shade):
            ink = "white" if cell.dark else "black"
            weight = "bold" if cell.bold else "normal"
            axis.text(cell.j, cell.i, cell.text, color=ink, size=size, weight=weight, **centred)
