"""True mean functions with their closest polynomials."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from selrate.model.expressions import evaluate
from selrate.render.figures.panels import add_legend, panel_grid
from selrate.render.rows import matching, with_range
from selrate.render.style import plain
from selrate.specs.exhibits import ClosestFigure
from selrate.specs.labels import Labels
from selrate.specs.style import Style

_DEGREES = ("constant", "line", "quadratic", "cubic")


def draw_closest(
    spec: ClosestFigure, tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    rows = with_range(matching(tables[spec.source], spec.where))
    coefficients = rows.filter(regex=r"^b\d$").to_numpy()
    titles = [
        rf"{plain(row.truth)}, $x \in$ {row.x}; $L_1$ distance {row.distance:.3f}"
        for row in rows.itertuples()
    ]
    figure, axes = panel_grid(style, titles, 2, "$x$", "Mean of $y$", sharex=False, sharey=False)
    for axis, (_, row), b in zip(axes, rows.iterrows(), coefficients, strict=True):
        x = np.linspace(row.x_low, row.x_high, 300)
        (light,) = axis.plot(
            x, np.polyval(b[::-1], x), color="0.68" if style.greyscale else "#E69F00", lw=2
        )
        (dark,) = axis.plot(x, evaluate(row["mean"], x=x), color="black")
        axis.locator_params(nbins=5)
    degree = coefficients.shape[1] - 1
    kind = _DEGREES[degree] if degree < len(_DEGREES) else f"polynomial of degree {degree}"
    add_legend(figure, style, {"True mean function": dark, f"Closest {kind} in $L_1$": light})
    return figure
