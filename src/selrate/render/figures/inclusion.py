"""How often each predictor is selected."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from selrate.config.context import Context
from selrate.config.exhibits import InclusionFigure
from selrate.config.style import Style
from selrate.render.figures.cells import ROW_HEIGHT, shade, write_in_cells
from selrate.render.figures.facets import FAILURE_MARK, effort, phrases, setting, split, warning
from selrate.render.figures.margins import scale_strip
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, estimates
from selrate.support.arrays import Flags
from selrate.support.where import NoRows, require, rows_where

_MOST_LABELS = 15  # of predictors, along a panel
_OF_CELLS = ["value", "true", "all_failed"]


def draw_inclusion(spec: InclusionFigure, tables: Tables, context: Context, style: Style) -> Figure:
    rows = estimates(spec.query, tables)
    labels = context["labels"]
    require(rows, spec.placed)
    names = phrases(labels, rows, spec.row_keys)
    rows = rows.assign(name=names, true=_true(rows, context), predictor=rows.predictor.astype(int))
    facets = split(rows, spec, labels)
    order = list(dict.fromkeys(names))
    count = rows.predictor.nunique()
    ems = 4 + min(1.7 * count, 24)
    grid = Panels(
        spec, style, facets.titles, x="Predictor", y="", across=facets.across, share="y", ems=ems
    )
    shades = ScalarMappable(Normalize(0, 1), "Greys" if style.greyscale else "Blues")
    matrices = [
        panel.pivot(index="name", columns="predictor", values=_OF_CELLS).reindex(order)
        for panel in facets.panels
    ]
    for axis, matrix in zip(grid.axes, matrices, strict=True):
        shade(axis, matrix.value.to_numpy(float), shades)
        _outline(axis, matrix.true.eq(True).to_numpy(), style)
        step = math.ceil(len(predictors := matrix.value.columns) / _MOST_LABELS)
        axis.set_xticks(range(0, len(predictors), step), predictors[::step])
        axis.set_yticks(range(len(order)), order)

    error = ""
    if rows.se.notna().any():
        error = f"standard errors are at most {math.ceil(1000 * rows.se.max()) / 1000:.3f}"
    boxed = "boxes mark the true predictors" * bool(rows.true.any())
    figure = grid.finish(
        {},
        [setting(rows, context, facets.named), effort(rows), error, boxed],
        warning=warning(rows, context),
        scale=scale_strip(
            grid.figure, grid.font, shades, "Inclusion rate", [0, 0.25, 0.5, 0.75, 1]
        ),
        height=len(order) * 1.2 * ROW_HEIGHT * style.font_size,
    )
    for axis, matrix in zip(grid.axes, matrices, strict=True):
        values = matrix.value.to_numpy(float)
        texts = [[f"{value:.2f}".removeprefix("0") for value in row] for row in values]
        write_in_cells(axis, texts, values, shades, np.zeros(values.shape, bool), style.font_size)
        for row, column in np.argwhere(matrix.all_failed.notna()):
            axis.text(column, row, FAILURE_MARK, size="small", ha="center", va="center_baseline")
    return figure


def _true(rows: pd.DataFrame, context: Context) -> Flags:
    """Which rows are of a true predictor."""
    true = np.zeros(len(rows), bool)
    for keys, predictors in context["truths"]:
        with suppress(NoRows):  # the figure may not show this scenario
            true[rows_where(rows, keys | {"predictor": predictors})] = True
    return true


def _outline(axis: Axes, marked: Flags, style: Style) -> None:
    """Around each block of marked cells."""
    look: dict[str, Any] = {
        "color": "black" if style.greyscale else "#D55E00",
        "lw": 1.3,
        "clip_on": False,
    }
    padded = np.pad(marked, 1)
    i, j = np.nonzero(padded[1:, 1:-1] != padded[:-1, 1:-1])
    axis.hlines(i - 0.5, j - 0.5, j + 0.5, capstyle="projecting", **look)
    i, j = np.nonzero(padded[1:-1, 1:] != padded[1:-1, :-1])
    axis.vlines(j - 0.5, i - 0.5, i + 0.5, capstyle="projecting", **look)
    axis.set_xlim(-0.5, marked.shape[1] - 0.5)
