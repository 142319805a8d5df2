"""A whole study in one call."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from selrate.rates.engine import count_simulated, run
from selrate.rates.summaries import measure_tables
from selrate.rates.tables import rate_table
from selrate.rates.tally import CELLS, METHODS, Tally
from selrate.studies.study import DEFAULT_SEED, Study, SubsetStudy


@dataclass(frozen=True)
class Evaluation:
    """A study's tables. One with no `measures` has only rates, and one method no differences."""

    rates: pd.DataFrame
    measures: pd.DataFrame | None = None
    differences: pd.DataFrame | None = None
    """Each method minus each other one, on the same data sets."""
    replicates: pd.DataFrame | None = None
    """With `per_replicate`: a row for each cell, method and data set."""


def simulate(
    study: Study, *, seed: int = DEFAULT_SEED, threads: int = 1, progress: bool = False
) -> pd.DataFrame:
    """The study's rates: the very table that the workflow writes for the same seed.

    Parameters
    ----------
    study
        A `SubsetStudy` or a `CandidateStudy`.
    seed
        Seeds every stream.
    threads
        How many to use. They change no result.
    progress
        Show a bar if it takes more than two seconds.

    Returns
    -------
    DataFrame
        A row for each scenario, n, p, true model and method.

    Examples
    --------
    >>> study = SubsetStudy(n=100, p=8, beta=[3, 2], replicates=1000)
    >>> simulate(study)[["method", "rate"]].round(1)
      method  rate
    0    aic   0.4
    1    bic   0.8
    """
    if isinstance(study, SubsetStudy) and study.is_scored:
        study = study.changed(measures=(), per_replicate=False)
    replicates = range(study.replicates)
    tally = count_simulated(study, seed, replicates, threads=threads, progress=progress)
    return rate_table(study, tally)


def evaluate(
    study: Study, *, seed: int = DEFAULT_SEED, threads: int = 1, progress: bool = False
) -> Evaluation:
    """The study's rates and its other tables, as the workflow writes them.

    Parameters
    ----------
    study, seed, threads, progress
        As for `simulate`.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> study = SubsetStudy(n=100, p=8, beta=[3, 2], measures=["size"], replicates=1000)
    >>> evaluate(study).measures.query("measure == 'size'")[["method", "value"]].round()
      method  value
    1    aic    3.0
    3    bic    2.0
    """
    if not (isinstance(study, SubsetStudy) and study.is_scored):
        return Evaluation(simulate(study, seed=seed, threads=threads, progress=progress))
    replicates = range(study.replicates)
    runs = [run(part, seed, replicates, threads, progress) for part in study.parts.values()]
    tallies = []

    def scores() -> Iterator[tuple[np.ndarray, ...]]:
        # A point at a time, so that only its replicates' scores are in memory.
        for parts in zip(*runs, strict=True):
            counted, scored = zip(*parts, strict=True)
            tallies.append(Tally.stacked(counted, METHODS))
            yield scored

    # The parts take turns, so their own limits would be undone out of order.
    with threadpool_limits(1):
        tables = measure_tables(study, scores(), study.tables[1:])
    return Evaluation(rate_table(study, Tally.stacked(tallies, CELLS)), **tables)
