"""The Monte Carlo error of a difference between two results, which may share their data sets.

Two criteria that see the same data sets err together, so their difference is far more precise than
either rate. Each rate therefore keeps its count in each batch of replicates. Batches are
independent, so the spread of a difference over them gives its error, whatever the two rates share.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from selrate.audit.evidence import Record
from selrate.audit.verdicts import Computed
from selrate.rates.tally import Tally

SHARES = ("rate", "overfit", "underfit")  # in the order of a subset study's picks
BY_BATCH = {share: f"{share}_by_batch" for share in SHARES}


def with_batches(rates: pd.DataFrame, tallies: Sequence[Tally]) -> pd.DataFrame:
    """A table of rates, with each one's counts by batch. The tallies divide its replicates."""
    picks = np.concatenate([tally.picks for tally in tallies], axis=2)
    counts = picks.swapaxes(2, 3)  # cells × methods × outcomes × batches
    # Named candidates have a row for each outcome, where subsets have a column.
    columns = counts.reshape(len(rates), -1, picks.shape[2]).swapaxes(0, 1)
    texts = [[" ".join(map(str, row)) for row in column] for column in columns]
    return rates.assign(**dict(zip(BY_BATCH.values(), texts, strict=False)))


def paired_rates(first: Record, second: Record, share: str, alpha: float) -> Computed | None:
    """The first rate less the second, if both were counted in the same batches."""
    texts = [row.get(BY_BATCH.get(share, "")) for row in (first, second)]
    if pd.isna(texts).any() or first["replicates"] != second["replicates"]:
        return None
    one, other = (np.array(str(text).split(), int) for text in texts)
    if len(one) != len(other):
        return None
    replicates = first["replicates"]
    se = np.std(one - other, ddof=1) * np.sqrt(len(one)) / replicates
    difference = first[share] - second[share]
    return Computed.of_mean(difference, se, replicates, alpha, df=len(one) - 1, counts=True)


def paired_means(
    first: Record, second: Record, differences: pd.DataFrame, alpha: float
) -> Computed | None:
    """One method's measure less another's, if their study has it in its table of differences."""
    keys = differences.columns.drop(["versus", "value", "se"])
    # The keys include `replicates`: where fits failed, the pairs are not the means' data sets.
    matches = (differences[keys] == [first[key] for key in keys]).all(axis=1)
    found = differences[matches & (differences.versus == second["method"])]
    if len(found) != 1 or first["replicates"] != second["replicates"]:
        return None
    return Computed.of_measure(found.value.item(), found.se.item(), first["replicates"], alpha)
