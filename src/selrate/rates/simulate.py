"""A whole study in one call."""

import pandas as pd

from selrate.model.study import DEFAULT_SEED, Study
from selrate.rates.engine import count_simulated
from selrate.rates.tables import rate_table


def simulate(
    study: Study, *, seed: int = DEFAULT_SEED, threads: int = 1, progress: bool = False
) -> pd.DataFrame:
    """The study's rates: the very table that the workflow writes for the same seed."""
    replicates = range(study.replicates)
    counts = count_simulated(study, seed, replicates, threads=threads, progress=progress)
    return rate_table(study, counts)
