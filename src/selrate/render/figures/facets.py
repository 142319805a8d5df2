"""Splitting a study's rows into panels, and saying in words what each shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits.curves import METHOD, Faceted
from selrate.config.labels import Labels
from selrate.render.rows import Tables, check_told_apart, estimates
from selrate.render.wording import phrases
from selrate.support.where import require

# A title names these even if all panels agree in them, as the papers' captions do.
_ALWAYS_TITLED = ("criterion", "truth", "x", "candidate")
_MOST_IN_A_ROW = 4


@dataclass(frozen=True)
class Facets:
    panels: list[pd.DataFrame]
    titles: list[str]
    across: int
    named: set[str]
    """The keys whose values the titles or the panels show."""


def series_of(spec: Faceted, tables: Tables, context: Context) -> pd.DataFrame:
    """A figure's estimates, each with the name of its `series`: a line, or a row of cells."""
    rows = estimates(spec.query, tables, context["measures"])
    require(rows, [*spec.placed, *spec.facets])
    if "candidate" in rows and not spec.by_candidate:
        rows = rows[rows.outcome == "correct"]
    return rows.assign(series=phrases(context["labels"], rows, spec.placed[1:]))


def split(rows: pd.DataFrame, spec: Faceted, labels: Labels, titled: Sequence[str] = ()) -> Facets:
    """`titled` are keys that vary within no panel, and so belong in its title."""
    keys = spec.panel_keys({column: rows[column].tolist() for column in rows})
    check_told_apart(rows, [*keys, *spec.placed], "`lines`, `facets` or `where`")
    # Panels go by the measure and the named facets, then by the true model, then as the rows do.
    # A key's values keep the order in which they first appear.
    ordering = [key for key in keys if key in ("measure", *spec.facets)]
    if "p_true" in keys and "p_true" not in ordering:
        ordering.append("p_true")
    rows = rows.sort_values(
        ordering, key=lambda column: pd.Series(pd.factorize(column)[0], column.index), kind="stable"
    )
    panels = [panel for _, panel in rows.groupby(keys, sort=False, dropna=False)]

    # A title names the facets, then the other keys: the method first, and p last.
    placed = {_canonical(key) for key in spec.placed}
    usual = [key for key in _ALWAYS_TITLED if key in rows and key not in placed]
    usual = [key for key in usual if key != "candidate" or spec.by_candidate]
    others = sorted(map(_canonical, [*usual, *keys]), key=_title_rank)
    named = [
        key
        for key in dict.fromkeys(map(_canonical, [*titled, *spec.facets, *others]))
        if key != "measure" and all(panel[key].nunique(dropna=False) == 1 for panel in panels)
    ]
    titles = [phrases(labels, panel[:1], named)[0] for panel in panels]
    return Facets(panels, titles, spec.across or _across(rows, spec, panels), {*named, *placed})


def _canonical(key: str) -> str:
    return "criterion" if key in METHOD else key


def _title_rank(key: str) -> int:
    """Methods first, then the scenario, and p last."""
    ranked = (*_ALWAYS_TITLED, "", "p")
    return ranked.index(key if key in ranked else "")


def _across(rows: pd.DataFrame, spec: Faceted, panels: list[pd.DataFrame]) -> int:
    """A row for each measure, or a column for each value of the last facet, if they fit."""
    wishes = []
    measures = rows.measure.nunique()
    if measures > 1 and "measure" not in spec.placed:
        wishes.append(len(panels) // measures)
    if spec.facets:
        wishes.append(rows[spec.facets[-1]].nunique())
    if len(panels) == 4:
        wishes.append(2)  # a square, and not three and one
    return next((count for count in wishes if 1 < count <= _MOST_IN_A_ROW), 3)
