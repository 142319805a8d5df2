"""Counts as columns of rates, with their intervals."""

import numpy as np
from numpy.typing import NDArray

from selrate.rates.intervals import wilson
from selrate.support.arrays import Ints

CORRECT, OVERFIT, UNDERFIT = 0, 1, 2


def subset_rates(counts: Ints, replicates: int) -> dict[str, NDArray]:
    """An entry for each point, cell and criterion of a subset study."""
    totals = _totals(counts, replicates)
    return _columns(
        totals, rate=totals[:, CORRECT], overfit=totals[:, OVERFIT], underfit=totals[:, UNDERFIT]
    )


def candidate_rates(counts: Ints, replicates: int) -> dict[str, NDArray]:
    """An entry for each point, criterion and candidate of a named study."""
    totals = _totals(counts, replicates)
    picks = totals[:, :-2]
    return _columns(totals.repeat(picks.shape[1], axis=0), rate=picks.ravel())


def _totals(counts: Ints, replicates: int) -> Ints:
    totals = counts.sum(axis=-2).reshape(-1, counts.shape[-1])
    if (found := set(totals[:, :-1].sum(axis=1).tolist())) != {replicates}:
        raise RuntimeError(f"expected {replicates} replicates, counted {sorted(found)}")
    return totals


def _columns(totals: Ints, **counted: Ints) -> dict[str, NDArray]:
    replicates = np.sum(totals[:, :-1], axis=1)
    low, high = wilson(counted["rate"], replicates)
    return {
        "replicates": replicates,
        **{name: count / replicates for name, count in counted.items()},
        "low": low,
        "high": high,
        "separated": totals[:, -1],
        "failed": totals[:, -2],
    }
