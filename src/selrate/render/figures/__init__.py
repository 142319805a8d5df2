"""The drawing function of each kind of figure."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from selrate.model.criteria import BUILT_IN
from selrate.model.schema import Strict, close_to
from selrate.render.figures.closest import draw_closest
from selrate.render.figures.comparison import draw_comparison
from selrate.render.figures.curves import draw_curves
from selrate.render.figures.error_rates import draw_error_rates
from selrate.render.figures.heat_map import draw_heat_map
from selrate.render.style import save, styled
from selrate.specs import exhibits
from selrate.specs.labels import Labels
from selrate.specs.style import Style
from selrate.support.errors import InputError

_KINDS: dict[str, tuple[type[Strict], Callable[..., Figure]]] = {
    "curves": (exhibits.Curves, draw_curves),
    "closest-polynomial": (exhibits.ClosestFigure, draw_closest),
    "error-rates": (exhibits.ErrorRateFigure, draw_error_rates),
    "curve-comparison": (exhibits.ComparisonFigure, draw_comparison),
    "heat-map": (exhibits.HeatMap, draw_heat_map),
}


def draw_figure(
    exhibit: Mapping[str, Any], tables: Mapping[str, pd.DataFrame], labels: Labels, style: Style
) -> Figure:
    """An exhibit as a config describes it, from its sources' tables. Call it inside `styled`."""
    spec, draw = _KINDS[exhibit["kind"]]
    return draw(spec.parse(exhibit), tables, labels, style)


def figure(
    table: pd.DataFrame,
    kind: str = "curves",
    *,
    style: Style | None = None,
    save_as: str | Path | None = None,
    **keys: Any,
) -> Figure:
    """A figure of one table, such as `simulate` returns. `keys` are those of a config's exhibit.

    `mean_function` takes a table of fitted constants, or "published". `save_as` writes the figure
    as the workflow would, with fonts that journals accept.
    """
    if kind not in _KINDS:
        raise InputError(f"kind: {close_to(kind, _KINDS)}")
    tables = {"table": table}
    if isinstance(keys.get("mean_function"), pd.DataFrame):
        tables["fit"], keys["mean_function"] = keys["mean_function"], "fit"
    labels = {"criterion": {name: label for name, (label, _) in BUILT_IN.items()}}
    with styled(style := style or Style()):
        drawn = draw_figure({"kind": kind, "source": "table"} | keys, tables, labels, style)
        if save_as:
            save(drawn, Path(save_as))
    return drawn


def write_figure(
    exhibit: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    context: Mapping[str, Any],
    style: Mapping[str, Any],
    paths: Iterable[Path],
) -> None:
    """Draw an exhibit, and save it in the format that each path's suffix names."""
    with styled(parsed := Style.parse(style)):
        save(draw_figure(exhibit, tables, context["labels"], parsed), *paths)
