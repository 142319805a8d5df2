"""True mean functions with their closest polynomials."""

import numpy as np

from selrate.config.context import Context
from selrate.config.exhibits import ClosestFigure
from selrate.config.style import Style
from selrate.render.figures.panels import Drawn, Panels
from selrate.render.rows import Tables, matching, with_aliases
from selrate.render.wording import plain
from selrate.studies.expressions import evaluate

_DEGREES = ("constant", "line", "quadratic", "cubic")


def draw_closest(spec: ClosestFigure, tables: Tables, context: Context, style: Style) -> Drawn:
    rows = with_aliases(matching(tables[spec.source], spec.where))
    panels = [rows.iloc[[i]] for i in range(len(rows))]
    titles = [
        f"{plain(row.truth)}, $x$ ∈ {row.x}; $L_1$ distance {row.distance:.3f}"
        for row in rows.itertuples()
    ]
    grid = Panels(spec, style, context, panels, titles, x="$x$", y="Mean of $y$", across=2)
    for axis, panel in grid:
        case = panel.iloc[0]
        b = case.filter(regex=r"^b\d$").to_numpy(float)
        x = np.linspace(case.x_low, case.x_high, 300)
        (light,) = axis.plot(
            x, np.polyval(b[::-1], x), color="0.68" if style.greyscale else "#E69F00", lw=2
        )
        (dark,) = axis.plot(x, evaluate(case["mean"], x=x), color="black")
    degree = len(b) - 1
    kind = _DEGREES[degree] if degree < len(_DEGREES) else f"polynomial of degree {degree}"
    grid.entries = {"True mean function": dark, f"Closest {kind} in $L_1$": light}
    return grid.finish()
