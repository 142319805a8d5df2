"""Splitting a study's rows into panels, and saying in words what each shows."""

from typing import Any

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits.curves import Curves, Faceted, one_name
from selrate.config.style import Style
from selrate.render.figures.panels import Panels
from selrate.render.notes import effort, setting
from selrate.render.rows import Tables, check_told_apart, estimates
from selrate.render.wording import phrases
from selrate.support.where import require

# A title names these even if all panels agree in them, as the papers' captions do.
_ALWAYS_TITLED = ("criterion", "truth", "x", "candidate")
_MOST_IN_A_ROW = 4


def series_of(spec: Faceted, tables: Tables, context: Context) -> pd.DataFrame:
    """A figure's estimates, each with the name of its `series`: a line, or a row of cells."""
    rows = estimates(spec.query, tables, context["measures"])
    require(rows, [*spec.placed, *spec.facets])
    if "candidate" in rows and not spec.by_candidate:
        rows = rows[rows.outcome == "correct"]
    rows = rows.assign(series=phrases(context["labels"], rows, spec.placed[1:]))
    # In a few blocks of like columns, the rows take half as long to split into panels and lines.
    return rows.astype(dict.fromkeys(rows.select_dtypes("str"), object)).copy()


def in_panels(
    rows: pd.DataFrame, spec: Faceted, style: Style, context: Context, **axes: Any
) -> tuple[Panels, list[str]]:
    """With clauses on what all the panels share. `axes` are keywords of `Panels`."""
    keys = spec.panel_keys(rows)
    check_told_apart(rows, [*keys, *spec.placed], "`lines`, `facets` or `where`")
    # Panels go by the measure and the named facets, then by the true model, then as the rows do.
    # A key's values keep the order in which they first appear.
    ordering = [key for key in keys if key in ("measure", *spec.facets, "p_true")]
    ordered = rows.sort_values(ordering, key=lambda column: pd.factorize(column)[0], kind="stable")
    panels = [panel for _, panel in ordered.groupby(keys, sort=False, dropna=False)]

    # A title names a line that is alone, then the facets, then the other keys.
    placed = one_name(spec.placed)
    alone = placed[1:] if isinstance(spec, Curves) and rows.series.nunique() == 1 else []
    usual = [key for key in spec.shown(rows) if key in _ALWAYS_TITLED and key not in placed]
    others = sorted([*usual, *one_name(keys)], key=_title_rank)
    named = [
        key
        for key in dict.fromkeys([*alone, *one_name(spec.facets), *others])
        if key != "measure" and all(panel[key].nunique(dropna=False) == 1 for panel in panels)
    ]
    labels = context["labels"]
    titles = [phrases(labels, panel[:1], named)[0] for panel in panels]
    notes = [setting(rows, context, {*named, *placed}), *effort(rows, labels)]
    across = spec.across or _across(rows, spec, len(panels))
    return Panels(spec, style, context, panels, titles, across=across, **axes), notes


def _title_rank(key: str) -> int:
    """Methods first, then the scenario, and p last."""
    ranked = (*_ALWAYS_TITLED, "", "p")
    return ranked.index(key if key in ranked else "")


def _across(rows: pd.DataFrame, spec: Faceted, count: int) -> int:
    """A row for each measure, or a column for each value of the last facet, if they fit."""
    wishes = []
    measures = rows.measure.nunique()
    if measures > 1 and "measure" not in spec.placed:
        wishes.append(count // measures)
    if spec.facets:
        wishes.append(rows[spec.facets[-1]].nunique())
    if count == 4:
        wishes.append(2)  # a square, and not three and one
    return next((wish for wish in wishes if 1 < wish <= _MOST_IN_A_ROW), 3)
