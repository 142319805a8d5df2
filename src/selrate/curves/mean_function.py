"""Simulates a study and fits Chaurasia's mean function to it."""

from collections.abc import Mapping
from typing import Literal

import pandas as pd

from selrate.config.analyses import MeanFunctionFit
from selrate.curves.fitting import fit_tally
from selrate.rates.engine import count_simulated
from selrate.studies.study import DEFAULT_SEED, SubsetStudy


def fit_mean_function(
    study: SubsetStudy,
    *,
    equation: Literal[5, 14] = 5,
    limit_from: int | None = None,
    n_from: int = 0,
    known_a: Mapping[str, float] | None = None,
    free_w: bool = False,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
) -> pd.DataFrame:
    """Fit the constants of 2^(−a·d) − w·d^k / (n − p − r)^c by the paper's procedure.

    Parameters
    ----------
    study
        It needs four sample sizes or more, and a noise predictor.
    equation
        5 has r = 1, and 14 fits r too.
    limit_from
        A cell's limit is its mean rate from this n on. By default, from 80% of the largest n.
    n_from
        Smaller sample sizes are left out.
    known_a
        Criteria whose a is known, such as ``{"bic": 0}``. Each gets an `adjusted` fit too.
    free_w
        Add an `adjusted` fit in which w may exceed 1.
    seed, threads
        As in `simulate`.

    Returns
    -------
    pandas.DataFrame
        A row a constant, with its 95% interval, for each criterion, true model and procedure.

    Examples
    --------
    >>> study = SubsetStudy(n=[50, 100, 10**5, 10**6], p=[3, 6], beta=[3, 2], criteria="aic")
    >>> fit_mean_function(study).set_index("constant").estimate.round(2)["a"].item()
    0.25
    """
    keys = {"equation": equation, "limit_from": limit_from, "n_from": n_from, "free_w": free_w}
    options = MeanFunctionFit.parse(
        {"kind": "mean-function", "source": "study", "known_a": known_a or {}} | keys
    )
    options.check({options.source: study})
    return fit_tally(
        study, count_simulated(study, seed, range(study.replicates), threads=threads), options
    )
