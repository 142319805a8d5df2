"""The Monte Carlo error of a difference between two results, which may share their data sets.

Two criteria that see the same data sets err together, so their difference is far more precise than
either rate. Each rate therefore keeps its count in each batch of replicates. Batches are
independent, so the spread of a difference over them gives its error, whatever the two rates share.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from selrate.audit.evidence import Record, records
from selrate.audit.verdicts import Computed
from selrate.rates.tally import Tally

# In the order of a subset study's picks.
BY_BATCH = ("rate_by_batch", "overfit_by_batch", "underfit_by_batch")


def with_batches(rates: pd.DataFrame, tallies: Sequence[Tally]) -> pd.DataFrame:
    """A table of rates, with each one's counts by batch. The tallies divide its replicates."""
    picks = np.concatenate([tally.picks for tally in tallies], axis=2)
    counts = picks.swapaxes(2, 3)  # cells × methods × outcomes × batches
    # Named candidates have a row for each outcome, where subsets have a column.
    columns = counts.reshape(len(rates), -1, picks.shape[2]).swapaxes(0, 1)
    texts = [[" ".join(map(str, row)) for row in column] for column in columns]
    return rates.assign(**dict(zip(BY_BATCH, texts, strict=False)))


def paired(
    first: Record, second: Record, column: str, differences: pd.DataFrame | None, alpha: float
) -> Computed | None:
    """The first's column less the second's, if the two were counted in the same data sets.

    Two methods' means are paired in their study's table of `differences`.
    """
    replicates = first.get("replicates")
    if not replicates or replicates != second.get("replicates"):
        return None
    if "measure" in first and differences is not None:
        # The keys include `replicates`: where fits failed, the pairs are not the means' data sets.
        keys = differences.columns.drop(["versus", "value", "se"])
        matches = (differences[keys] == [first[key] for key in keys]).all(axis=1)
        for found in records(differences[matches & (differences.versus == second["method"])]):
            return Computed.of_measure(found["value"], found["se"], replicates, alpha)
    texts = [row.get(f"{column}_by_batch") for row in (first, second)]
    if pd.isna(texts).any():
        return None
    one, other = (np.array(str(text).split(), int) for text in texts)
    if len(one) != len(other):
        return None
    se = np.std(one - other, ddof=1) * np.sqrt(len(one)) / replicates
    difference = first[column] - second[column]
    return Computed.of_mean(difference, se, replicates, alpha, df=len(one) - 1, counts=True)
