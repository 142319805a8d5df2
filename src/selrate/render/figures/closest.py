"""True mean functions with their closest polynomials."""

import numpy as np
from matplotlib.figure import Figure

from selrate.config.context import Context
from selrate.config.exhibits import ClosestFigure
from selrate.config.style import Style
from selrate.render.figures.panels import Panels
from selrate.render.rows import Tables, matching, with_aliases
from selrate.render.wording import plain
from selrate.studies.expressions import evaluate

_DEGREES = ("constant", "line", "quadratic", "cubic")


def draw_closest(spec: ClosestFigure, tables: Tables, context: Context, style: Style) -> Figure:
    rows = with_aliases(matching(tables[spec.source], spec.where))
    coefficients = rows.filter(regex=r"^b\d$").to_numpy()
    titles = [
        f"{plain(row.truth)}, $x$ ∈ {row.x}; $L_1$ distance {row.distance:.3f}"
        for row in rows.itertuples()
    ]
    grid = Panels(spec, style, titles, x="$x$", y="Mean of $y$", across=2, share="")
    for axis, (_, row), b in zip(grid.axes, rows.iterrows(), coefficients, strict=True):
        x = np.linspace(row.x_low, row.x_high, 300)
        (light,) = axis.plot(
            x, np.polyval(b[::-1], x), color="0.68" if style.greyscale else "#E69F00", lw=2
        )
        (dark,) = axis.plot(x, evaluate(row["mean"], x=x), color="black")
    degree = coefficients.shape[1] - 1
    kind = _DEGREES[degree] if degree < len(_DEGREES) else f"polynomial of degree {degree}"
    entries = {"True mean function": dark, f"Closest {kind} in $L_1$": light}
    return grid.finish(entries, warning=context["departures"])
