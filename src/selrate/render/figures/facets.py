"""Splitting a study's rows into panels, and saying in words what each and all of them show."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from selrate.render.rows import check_told_apart, require
from selrate.render.wording import capitalised, phrase, plain, span
from selrate.specs.context import Context
from selrate.specs.exhibits.curves import METHOD, Faceted
from selrate.specs.labels import Labels
from selrate.specs.scenarios import written

# A title names these even if all panels agree in them, as the papers' captions do.
_ALWAYS_TITLED = ("criterion", "truth", "x", "candidate", "p")
_FIRST_STATED = ("family", "design", "errors")
_MOST_IN_A_ROW = 4


@dataclass(frozen=True)
class Facets:
    panels: list[pd.DataFrame]
    titles: list[str]
    across: int
    named: set[str]
    """The keys whose values the titles or the panels show."""


def split(rows: pd.DataFrame, spec: Faceted, labels: Labels, titled: Sequence[str] = ()) -> Facets:
    """`titled` are keys that vary within no panel, and so belong in its title."""
    require(rows, [*spec.placed, *spec.facets])
    keys = spec.panel_keys({column: rows[column].tolist() for column in rows})
    check_told_apart(rows, [*keys, *spec.placed], "`lines`, `facets` or `where`")
    ordering = keys[: len(spec.facets) + ("measure" not in (*spec.placed, *spec.facets))]
    if "p_true" in keys and "p_true" not in ordering:
        ordering.append("p_true")
    rows = rows.sort_values(
        ordering, key=lambda column: pd.Series(pd.factorize(column)[0], column.index), kind="stable"
    )
    panels = [panel for _, panel in rows.groupby(keys, sort=False, dropna=False)]

    placed = {*spec.placed, *METHOD} if set(METHOD) & {*spec.placed} else {*spec.placed}
    usual = [key for key in _ALWAYS_TITLED if key in rows and key not in placed]
    usual = [key for key in usual if key != "candidate" or getattr(spec, "by_candidate", False)]
    named = [*titled, *spec.facets, *sorted([*usual, *keys], key=_title_rank)]
    named = list(dict.fromkeys("criterion" if key in METHOD else key for key in named))
    named = [
        key
        for key in named
        if key != "measure" and all(panel[key].nunique(dropna=False) == 1 for panel in panels)
    ]
    if "p" in named and rows.p.nunique() == 1 and set(keys) - {"measure", *_ALWAYS_TITLED}:
        named.remove("p")
    titles = [", ".join(phrase(labels, k, panel[k].iloc[0]) for k in named) for panel in panels]
    return Facets(panels, titles, spec.across or _across(rows, spec, panels), {*named, *placed})


def _title_rank(key: str) -> float:
    """Methods first, and p last."""
    key = "criterion" if key in METHOD else key
    return _ALWAYS_TITLED.index(key) if key in _ALWAYS_TITLED else len(_ALWAYS_TITLED) - 1.5


def _across(rows: pd.DataFrame, spec: Faceted, panels: list[pd.DataFrame]) -> int:
    """A row for each measure, or a column for each value of the last facet, if they fit."""
    each = len(panels) // rows.measure.nunique() if "measure" not in spec.placed else len(panels)
    last = rows[spec.facets[-1]].nunique() if spec.facets else 0
    wishes = [each] * (each < len(panels)) + [last] + [2] * (len(panels) == 4)
    return next((count for count in wishes if 1 < count <= _MOST_IN_A_ROW), 3)


def setting(rows: pd.DataFrame, context: Context, named: set[str]) -> str:
    """What the panels share, so that a figure explains itself without its caption."""
    given = context["settings"]
    constant = {
        key: rows[key].iloc[0]
        for key in (*_FIRST_STATED, *rows.columns[: rows.columns.get_loc("n")], "n", "p", "p_true")
        if key in rows and rows[key].nunique() == 1 and key not in ("x_low", "x_high")
    }
    stated = {key: given[key] for key in _FIRST_STATED if key in given} | constant | given
    if "beta" in given:
        sizes = rows.p_true if 0 not in given["beta"] else pd.Series([len(given["beta"])])
        stated["beta"] = given["beta"][: sizes.max()] or [0]
    parts = []
    for key, value in stated.items():
        if key == "x" and isinstance(value, dict):
            parts.append(
                f"$X$ {'resampled' if value['resample'] else 'fixed'} from {plain(value['file'])}"
            )
        elif key not in named and (key, value) != ("errors", "none") and _is_brief(value):
            parts.append(phrase(context["labels"], key, written(value)))
    if "x" in given:
        parts = [part for part in parts if not part.endswith(" $X$")]
    return capitalised(", ".join(parts)) + "." if parts else ""


def _is_brief(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def effort(rows: pd.DataFrame) -> str:
    """`100 replicates`, with any failed fits."""
    if "replicates" not in rows:
        return ""
    failed = int(rows.failed.max()) if "failed" in rows else 0
    failures = f", with up to {failed:,} failed fits" if failed else ""
    return f"{span(rows.replicates.dropna())} replicates{failures}"
