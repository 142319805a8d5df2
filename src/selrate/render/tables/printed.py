"""A regenerated table's cells, paired with the values that its paper prints."""

from itertools import chain

import pandas as pd

from selrate.render.tables.layout import Layout, rounded
from selrate.render.wording import MISSING


def with_checks(layout: Layout, audit: pd.DataFrame, name: str) -> Layout:
    """The layout of exhibit `name`. Each audited cell gains its `check` and its `printed` text."""
    rows = audit[(audit.kind == "cell") & (audit.exhibit == name)]
    checks = {(row["value"], row["row"]): row for row in rows.to_dict("records")}
    for cell in chain(*layout["body"]):
        if "row" in cell and (check := checks.get((cell["value"], cell["row"]))):
            cell["check"] = check
            cell["printed"] = MISSING
            if pd.notna(check["published"]):
                cell["printed"] = rounded(check["published"], check["digits"])
    return layout
