"""What figures and tables say beneath them: their scenario, and which data sets they count."""

from typing import Any

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits.query import RATES
from selrate.config.labels import Labels
from selrate.config.levels import scenario_columns
from selrate.config.scenarios import written
from selrate.render.wording import capitalised, label, measure_label, phrase, span
from selrate.support.wording import counted, listing

# The order in which a figure states its scenario, and the words that say what a symbol is.
_STATED = {
    "family": "{}",
    "errors": "{}",
    "sigma": "{}",
    "response": "{}",
    "predictors": "{}",
    "rho": "{}",
    "beta": "true coefficients {}",
    "n": "{} observations",
    "p": "{} candidates",
    "p_true": "{} of them true",
}


def setting(rows: pd.DataFrame, context: Context, named: set[str]) -> str:
    """What the panels share, so that a figure explains itself without its caption.

    The column `design` is not stated, since it says "normal" of predictors with any `margins`.
    """
    stated = {
        key: rows[key].iloc[0]
        for key in (*scenario_columns(rows), "family", "errors", "n", "p", "p_true")
        if key in rows and rows[key].nunique() == 1
    } | context["settings"]
    beta = context["settings"].get("beta")
    if beta and all(beta):  # the true models that are shown may keep only its first entries
        stated["beta"] = beta[: rows.p_true.max()]
    words = _STATED.copy()
    if "p" in named or "p" not in stated:
        words["p_true"] = "{} true predictors"
    parts = [
        words.get(key, "{}").format(phrase(context["labels"], key, written(stated[key])))
        for key in _STATED | stated
        if key not in named and _is_brief(stated.get(key))
    ]
    return capitalised(", ".join(parts))


def _is_brief(value: Any) -> bool:
    """Is there something to state that is not too long, as a matrix is?"""
    items = value if isinstance(value, list) else [value]
    nested = any(isinstance(item, dict | list) for item in items)
    return not nested and written(value) not in ("none", "()")


def effort(rows: pd.DataFrame, labels: Labels) -> list[str]:
    """Clauses, if anything was simulated: `100 replicates`, then which of them do not count."""
    rows = rows[rows.all_failed.isna()]  # `failure_note` tells of the others
    simulated = rows[rows.se.notna() | rows.among.notna()]
    clauses = []
    if not simulated.empty:
        clauses.append(f"{span(simulated.replicates)} replicates")
    for among, some in rows.groupby("among"):
        names = dict.fromkeys(measure_label(labels, name) for name in some.measure)
        clauses.append(f"only the data sets {among} count for {listing(names)}")
    failed, separated = rows.reindex(columns=["failed", "left_out"]).astype(float).max()
    if failed > 0:
        fate = " in a rate and otherwise left out" * (not rows.measure.isin(RATES).all())
        clauses.append(f"up to {failed:,.0f} failed fits in a cell, counted as misses{fate}")
    if separated > 0:
        clauses.append(f"up to {separated:,.0f} separated data sets in a cell, left out")
    return clauses


def failure_note(rows: pd.DataFrame, labels: Labels, mark: str = "") -> str:
    """`Every fit of BIC failed in 2 cells.`, if so, and the `mark` that they have in a figure."""
    if "all_failed" not in rows or rows.all_failed.isna().all():
        return ""
    # A cell may have a row for each measure, predictor and candidate.
    keys = [*scenario_columns(rows), "n", "p", "p_true", "truth", "x", "setting", "all_failed"]
    cells = rows.filter(set(keys)).drop_duplicates().all_failed.value_counts(sort=False)
    clauses = [
        f"{label(labels, 'method', name)} failed in {counted(count, 'cell')}"
        for name, count in cells.items()
    ]
    marked = f", marked {mark}" if mark else ""
    return f"Every fit of {', and of '.join(clauses)}{marked}."
