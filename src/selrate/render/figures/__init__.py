"""Figures: of a config's exhibits, and of a table in Python."""

import contextlib
import functools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from matplotlib.figure import Figure

from selrate.config import exhibits
from selrate.config.context import NO_CONTEXT, Context
from selrate.config.style import LegendPlace, Style
from selrate.render.figures.closest import draw_closest
from selrate.render.figures.comparison import draw_comparison
from selrate.render.figures.curves import draw_curves
from selrate.render.figures.error_rates import draw_error_rates
from selrate.render.figures.heat_map import draw_heat_map
from selrate.render.figures.inclusion import draw_inclusion
from selrate.render.figures.panels import Drawn
from selrate.render.figures.ticks import freeze_ticks
from selrate.render.formats import save
from selrate.render.rows import Tables, published_columns, with_aliases
from selrate.render.style import styled
from selrate.studies.measures import MEASURES
from selrate.studies.methods import Method
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError
from selrate.support.tables import write_table
from selrate.support.where import require
from selrate.support.wording import close_to

# Each kind's description, its drawing function, and a column that marks a table that it can draw.
_KINDS: dict[str, tuple[type[exhibits.FigureKind], Callable[..., Drawn], str]] = {
    "curves": (exhibits.Curves, draw_curves, "n"),
    "inclusion": (exhibits.InclusionFigure, draw_inclusion, "measure"),
    "closest-polynomial": (exhibits.ClosestFigure, draw_closest, "distance"),
    "error-rates": (exhibits.ErrorRateFigure, draw_error_rates, "setting"),
    "curve-comparison": (exhibits.ComparisonFigure, draw_comparison, "refitted"),
    "heat-map": (exhibits.HeatMap, draw_heat_map, "reliability"),
}
_FOR_DRAWING = ["value", "all_failed", "row", "column", "shade", "text", "bold", "boxed"]
Keys = str | Sequence[str] | None


def write_figure(
    exhibit: Mapping[str, Any],
    tables: Tables,
    context: Context,
    style: Mapping[str, Any] | Style,
    paths: Iterable[Path],
) -> pd.DataFrame:
    """Draw an exhibit, save it in the format that each path's suffix names, and return its rows."""
    with drawing(exhibit, tables, context, Style.parse(style)) as drawn:
        freeze_ticks(drawn)
        save(drawn, *paths)
    if "series" in drawn.rows:  # they are a study's estimates
        return published_columns(drawn.rows)
    return drawn.rows.drop(columns=_FOR_DRAWING, errors="ignore")


@contextlib.contextmanager
def drawing(
    exhibit: Mapping[str, Any], tables: Tables, context: Context, style: Style
) -> Iterator[Drawn]:
    """An exhibit's figure, to be saved while its style is in force."""
    kind, draw, _ = _KINDS[exhibit["kind"]]
    spec = kind.parse(exhibit)
    with styled(own := spec.styled(style)):
        yield draw(spec, tables, context, own)


@functools.cache
def warm_up() -> None:
    """Draw a small figure, so that the jobs that fork from this process find their fonts chosen,
    and matplotlib's writers and its parser of mathematics loaded."""
    rates = pd.DataFrame({"n": [20, 40], "p": 3, "p_true": 2, "criterion": "aic", "rate": 0.5})
    exhibit = {"kind": "curves", "source": "rates", "mean_function": "published"}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"figure.{kind}") for kind in Style().formats]
        rows = write_figure(exhibit, {"rates": rates}, NO_CONTEXT, Style(width=3, dpi=50), paths)
        write_table(rows, Path(folder, "figure.csv"))


def figure(
    table: pd.DataFrame,
    kind: str = "curves",
    *,
    where: Mapping[str, Any] | None = None,
    x: str | None = None,
    y: Keys = None,
    lines: Keys = None,
    rows: Keys = None,
    facets: Keys = None,
    versus: str | None = None,
    mean_function: pd.DataFrame | Literal["published"] | None = None,
    published: bool | None = None,
    beside_published: bool | None = None,
    formula: SubsetStudy | None = None,
    y_range: tuple[float, float] | None = None,
    reference: float | Sequence[float] | None = None,
    free_y: bool | None = None,
    log_x: bool | None = None,
    log_y: bool | None = None,
    log_n: bool | None = None,
    across: int | None = None,
    title: str | None = None,
    titles: Keys = None,
    x_label: str | None = None,
    y_label: str | None = None,
    width: float | None = None,
    height: float | None = None,
    legend: LegendPlace | None = None,
    note: bool | None = None,
    style: Style | None = None,
    save_as: str | Path | None = None,
) -> Figure:
    """Draw one table as the workflow would. docs/your-study/exhibits.md has more on each keyword.

    Parameters
    ----------
    table
        Rates, as `simulate` returns them; the measures or differences of `evaluate`; or the
        table of an analysis. Rows that none of its keys tell apart are refused.
    kind
        `curves`, `inclusion`, `closest-polynomial`, `error-rates`, `curve-comparison` or
        `heat-map`.
    where
        For some columns, the value or values to keep.
    x, y
        The key along the x axis (`n`), and the rates or measures to draw (`rate`).
    lines, rows, facets
        The keys that get a line each (the method), a row each in a picture of inclusion (the
        method), and a panel each. Any other key that varies gets panels too.
    versus
        In a table of differences, the method that the others are set against.
    mean_function
        A table of fitted constants, or "published", to add that curve and its limit.
    published, beside_published
        Draw eq. 8 or 9 in the place of the fitted curve, or as well.
    formula
        The study of these rates, to add selrate's formula for it.
    y_range, free_y
        The ends of the y axis, or whether each panel has its own.
    reference
        The height of a horizontal line across every panel, or of several.
    log_x, log_y, log_n
        Logarithmic axes. `log_n` applies only where `x` is n.
    across
        Panels in a row.
    title, titles, x_label, y_label
        Plain text for the figure, for each panel, and for the axes.
    width, height, legend, note
        The size in inches, the legend's place, and whether a line under the figure states its
        scenario, instead of the style's.
    style
        Fonts, colours and resolution.
    save_as
        A PDF, PNG, SVG, EPS or TIFF file to write, with fonts that journals accept.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import selrate
    >>> study = selrate.SubsetStudy(n=[20, 40, 80], p=[3, 6], beta=[1, 1], replicates=100)
    >>> drawn = selrate.figure(selrate.simulate(study), y=["rate", "overfit"], log_x=True)
    >>> len(drawn.axes)
    4
    """
    given = dict(locals())
    if kind not in _KINDS:
        raise InputError(f"`kind=`: {close_to(kind, _KINDS)}")
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"`table=` must be a pandas DataFrame, not a {type(table).__name__}")
    require(table, [_KINDS[kind][2]])
    own = ("table", "style", "save_as")
    exhibit = {key: value for key, value in given.items() if key not in own and value is not None}
    tables = {"table": table.reset_index(drop=True)}
    if published:
        exhibit["mean_function"] = "published"
    elif isinstance(mean_function, pd.DataFrame):
        tables["fit"] = mean_function
        exhibit["mean_function"] = "fit"
    elif mean_function not in (None, "published"):
        raise InputError('`mean_function=` is a table of fitted constants, or "published"')
    if "source" in _KINDS[kind][0].model_fields:
        exhibit["source"] = "table"
    else:
        sizes = table.p.unique() if kind == "curve-comparison" else [None]
        exhibit["panels"] = [{"source": "table", "p": p} for p in sizes]
    context = _bare_context(table)
    paths = [Path(save_as)] if save_as else []
    if formula is not None:
        context["study"] = SubsetStudy.parse(formula).model_dump()
        exhibit["formula"] = True
    with drawing(exhibit, tables, context, Style.parse(style or {})) as drawn:
        save(drawn, *paths)
    return drawn


def _bare_context(table: pd.DataFrame) -> Context:
    """Without the study, built-in names still have their labels."""
    methods = {}
    for name in dict.fromkeys(
        [*with_aliases(table).get("criterion", ()), *table.get("versus", ())]
    ):
        with contextlib.suppress(InputError):
            methods[name] = Method.parse(name).label
    labels = dict.fromkeys(("criterion", "method", "versus"), methods)
    labels["measure"] = {name: measure.label for name, measure in MEASURES.items()}
    return NO_CONTEXT | {"labels": labels}
