"""Simulates a study and fits Chaurasia's mean function to it."""

from typing import Any

import pandas as pd

from selrate.curves.fitting import fit_counts
from selrate.model.study import DEFAULT_SEED, SubsetStudy
from selrate.rates.engine import count_simulated
from selrate.specs.analyses import MeanFunctionFit


def fit_mean_function(
    study: SubsetStudy, *, seed: int = DEFAULT_SEED, threads: int = 1, **keys: Any
) -> pd.DataFrame:
    """Constants with 95% intervals. `keys` are those of a config's `mean-function` analysis."""
    options = MeanFunctionFit.parse({"kind": "mean-function", "source": "study"} | keys)
    options.check({options.source: study})
    return fit_counts(
        study, count_simulated(study, seed, range(study.replicates), threads=threads), options
    )
