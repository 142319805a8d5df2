"""Splitting a study's rows into panels, and saying in words what each and all of them show."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from selrate.config.context import Context
from selrate.config.exhibits.curves import METHOD, Faceted
from selrate.config.labels import Labels
from selrate.config.levels import scenario_columns
from selrate.config.scenarios import written
from selrate.render.rows import check_told_apart, failure_note, most
from selrate.render.wording import capitalised, phrase, plain, span
from selrate.support.where import require

# A title names these even if all panels agree in them, as the papers' captions do.
_ALWAYS_TITLED = ("criterion", "truth", "x", "candidate")
_STATED_FIRST = (
    "family",
    "design",
    "x",
    "covariance",
    "rho",
    "errors",
    "sigma",
    "response",
    "beta",
)
_MOST_IN_A_ROW = 4
FAILURE_MARK = "F"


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
    # Panels go by the measure and the named facets, then by the true model, then as the rows do.
    # A key's values keep the order in which they first appear.
    ordering = [key for key in keys if key in ("measure", *spec.facets)]
    if "p_true" in keys and "p_true" not in ordering:
        ordering.append("p_true")
    rows = rows.sort_values(
        ordering, key=lambda column: pd.Series(pd.factorize(column)[0], column.index), kind="stable"
    )
    panels = [panel for _, panel in rows.groupby(keys, sort=False, dropna=False)]

    placed = {_canonical(key) for key in spec.placed}
    usual = [key for key in _ALWAYS_TITLED if key in rows and key not in placed]
    usual = [key for key in usual if key != "candidate" or getattr(spec, "by_candidate", False)]
    others = sorted(map(_canonical, [*usual, *keys]), key=_title_rank)
    named = [
        key
        for key in dict.fromkeys(map(_canonical, [*titled, *spec.facets, *others]))
        if key != "measure" and all(panel[key].nunique(dropna=False) == 1 for panel in panels)
    ]
    titles = [phrases(labels, panel[:1], named)[0] for panel in panels]
    return Facets(panels, titles, spec.across or _across(rows, spec, panels), {*named, *placed})


def phrases(labels: Labels, rows: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """For each row, its values of these keys in words."""
    values = list(zip(*(rows[key] for key in keys), strict=True)) or [()] * len(rows)
    said = {row: ", ".join(map(partial(phrase, labels), keys, row)) for row in set(values)}
    if labels and len(set(said.values())) < len(said):
        return phrases({}, rows, keys)  # labels may repeat, and names cannot
    return [said[row] for row in values]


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


def setting(rows: pd.DataFrame, context: Context, named: set[str]) -> str:
    """What the panels share, so that a figure explains itself without its caption."""
    stated = {
        key: rows[key].iloc[0]
        for key in (*scenario_columns(rows), "family", "design", "errors", "n", "p", "p_true")
        if key in rows and rows[key].nunique() == 1
    } | context["settings"]
    beta = context["settings"].get("beta")
    if beta and all(beta):  # the true models that are shown may keep only its first entries
        stated["beta"] = beta[: rows.p_true.max()]
    if isinstance(stated.get("x"), dict):
        stated.pop("design", None)
    parts = [
        _stated(context["labels"], key, stated[key])
        for key in dict.fromkeys([*_STATED_FIRST, *stated])
        if key in stated and key not in named
    ]
    text = ", ".join(filter(None, parts))
    return capitalised(text) if "family" in stated.keys() - named else text


def _stated(labels: Labels, key: str, value: Any) -> str:
    """Nothing for what is too long to state, such as a matrix."""
    if key == "x" and isinstance(value, dict):
        how = "resampled" if value["resample"] else "fixed"
        return f"$X$ {how} from {plain(PurePath(value['file']).name)}"
    items = value if isinstance(value, list) else [value]
    if not items or value == "none" or any(isinstance(item, dict | list) for item in items):
        return ""
    return phrase(labels, key, written(value))


def warning(rows: pd.DataFrame, context: Context) -> str:
    """What a reader must not overlook: cells with no fit at all, and a changed scenario."""
    failures = failure_note(rows, context["labels"], FAILURE_MARK)
    return f"{failures} {context['departures']}".strip()


def mark_failed(axis: Axes, x: Any, ink: str, line: int) -> None:
    """Along the foot of a panel, in a row for each line."""
    if len(x):
        height = 0.05 + 0.06 * line  # of the panel's
        look: dict[str, Any] = {"marker": rf"$\mathrm{{{FAILURE_MARK}}}$", "ms": 5, "mew": 0.3}
        axis.plot(
            x, [height] * len(x), ls="", color=ink, transform=axis.get_xaxis_transform(), **look
        )


def effort(rows: pd.DataFrame) -> str:
    """`100 replicates`, with any failed fits, and separated data sets that were left out."""
    rows = rows[rows.all_failed.isna()]  # `warning` tells of the others
    if rows.empty or "replicates" not in rows:
        return ""
    nouns = {"failed": "failed fits", "left_out": "separated data sets left out"}
    troubles = " and ".join(
        f"up to {count:,} {noun}" for key, noun in nouns.items() if (count := most(rows, key))
    )
    return f"{span(rows.replicates.dropna())} replicates" + f", with {troubles}" * bool(troubles)
