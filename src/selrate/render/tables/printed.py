"""A regenerated table's cells, paired with the values that its paper prints."""

import copy
from typing import Any

import pandas as pd

from selrate.render.tables.layout import Layout, rounded


def with_checks(layout: Layout, audit: pd.DataFrame, name: str) -> Layout:
    """The layout of exhibit `name`. Each audited cell gains its `check` and its `printed` text."""
    rows = audit[(audit.kind == "cell") & (audit.exhibit == name) & audit.row.notna()]
    checks = {(row["value"], row["row"]): row for row in rows.to_dict("records")}
    layout = copy.deepcopy(layout)
    for line in layout["body"]:
        for cell in line:
            if check := checks.get((cell.get("value"), cell.get("row"))):
                cell["check"] = check
                cell["printed"] = _as_printed(check)
    return layout


def _as_printed(check: dict[str, Any]) -> str:
    if pd.isna(check["published"]):
        return "—"
    return rounded(check["published"], check["digits"])
