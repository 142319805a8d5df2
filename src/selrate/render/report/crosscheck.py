"""What the report says of the plain replication's cross-check."""

import pandas as pd

from selrate.render.report.results import Record, records


def describe_crosscheck(table: pd.DataFrame | None) -> Record | None:
    """A tally for each study that was checked, and the rows that disagree or were not checked."""
    if table is None:
        return None
    checked = table.dropna(subset="agrees").astype({"agrees": bool})
    tallies = checked.groupby(["study", "check"], sort=False).agg(
        agreeing=("agrees", "sum"), total=("agrees", "size"), replicates=("replicates", "min")
    )
    return {
        "total": len(checked),
        "tallies": records(tallies.reset_index()),
        "disagreements": records(checked[~checked.agrees]),
        "unchecked": records(table[table.agrees.isna()]),
    }
