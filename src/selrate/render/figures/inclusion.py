"""How often each predictor is selected."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize

from selrate.config.context import Context
from selrate.config.exhibits import InclusionFigure
from selrate.config.style import Style
from selrate.render.figures.cells import draw_cells
from selrate.render.figures.facets import in_panels, series_of
from selrate.render.figures.panels import Drawn
from selrate.render.rows import Tables
from selrate.support.arrays import Flags
from selrate.support.where import NoRows, rows_where


def draw_inclusion(spec: InclusionFigure, tables: Tables, context: Context, style: Style) -> Drawn:
    rows = series_of(spec, tables, context)
    rows = rows.assign(
        row=pd.Categorical(rows.series, rows.series.unique()),  # the same in every panel
        column=rows.predictor.astype(int),
        shade=rows.value,
        text=rows.value.map("{:.2f}".format).str.removeprefix("0"),
        bold=False,
        boxed=_true(rows, context),
    )
    ems = 4 + min(1.7 * rows.predictor.nunique(), 24)
    grid, notes = in_panels(rows, spec, style, context, x="Predictor", y="", share="y", ems=ems)
    if rows.se.notna().any():
        notes.append(f"standard errors are at most {math.ceil(1000 * rows.se.max()) / 1000:.3f}")
    if rows.boxed.any():
        notes.append("boxes mark the true predictors")
    shades = ScalarMappable(Normalize(0, 1), "Greys" if style.greyscale else "Blues")
    return draw_cells(grid, notes, shades, "Inclusion rate", [0, 0.25, 0.5, 0.75, 1])


def _true(rows: pd.DataFrame, context: Context) -> Flags:
    """Which rows are of a true predictor."""
    true = np.zeros(len(rows), bool)
    for keys, predictors in context["truths"]:
        with suppress(NoRows):  # the figure may not show this scenario
            true[rows_where(rows, keys | {"predictor": predictors})] = True
    return true
