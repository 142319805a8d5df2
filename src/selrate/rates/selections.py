"""What each method selects in each replicate."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd

from selrate.generate.data import Block
from selrate.generate.samples import one_cell
from selrate.rates.candidates import candidate_selector
from selrate.rates.engine import drawing
from selrate.rates.subsets import classify, selector
from selrate.rates.tables import candidate_outcomes
from selrate.studies.sharding import Point, blocks
from selrate.studies.study import DEFAULT_SEED, CandidateStudy, Study, SubsetStudy
from selrate.support.parallel import in_order
from selrate.support.schema import whole_number

_OUTCOMES = np.array(["correct", "overfit", "underfit"])
# Draws a block, and gives a table of each method's selections in it.
_Tabulator = Callable[[Callable[[], Block]], list[pd.DataFrame]]


def selections(
    study: Study,
    n: int,
    *,
    seed: int = DEFAULT_SEED,
    p: int | None = None,
    p_true: int | None = None,
    case: int = 0,
    threads: int = 1,
) -> pd.DataFrame:
    """Each method's selection in each of the data sets that `samples` yields.

    Parameters
    ----------
    study, n, seed, p, p_true, case
        As for `samples`.
    threads
        How many to use. They change no result.

    Returns
    -------
    DataFrame
        A row for each method and replicate, with `outcome`, the reason for any `failure`, and
        `x1`, `x2`, …: whether each predictor was selected. With named candidates there is
        `candidate` instead, the name of the one that was selected.

    Examples
    --------
    >>> study = SubsetStudy(n=500, p=2, beta=[2], criteria="bic", replicates=2)
    >>> selections(study, 500).drop(columns="failure")
      method  replicate  outcome    x1     x2
    0    bic          0  correct  True  False
    1    bic          1  correct  True  False
    """
    point = one_cell(study, n, p, p_true, case)
    threads = whole_number("threads", threads, 1)
    tables = []
    for part in point.study.parts.values():
        own = point._replace(study=part)
        tabulate = _of_candidates(own) if isinstance(part, CandidateStudy) else _of_subsets(own)
        pieces = blocks(own, range(study.replicates))
        tasks = (partial(tabulate, block) for block in drawing(seed)(own, pieces))
        by_method = zip(*in_order(tasks, threads), strict=True)
        for method, of_blocks in zip(part.methods, by_method, strict=True):
            table = pd.concat(of_blocks, ignore_index=True).reset_index(names="replicate")
            table.insert(0, "method", method.name)
            tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _of_candidates(point: Point) -> _Tabulator:
    study = point.study
    assert isinstance(study, CandidateStudy)
    case = study.cases[point.case]
    select = candidate_selector(study, case, point.n)
    outcomes = np.array([*candidate_outcomes(study, case.best, point.n).values()])
    names = pd.array(list(study.candidates), "str")

    def tabulate(draw: Callable[[], Block]) -> list[pd.DataFrame]:
        found = select(draw())
        return [
            _outcome_table(outcomes[picks], found.failures.get((0, index), {})).assign(
                candidate=names.take(picks, allow_fill=True)  # a failed fit's pick is −1
            )
            for index, picks in enumerate(found.candidates)
        ]

    return tabulate


def _of_subsets(point: Point) -> _Tabulator:
    study = point.study
    assert isinstance(study, SubsetStudy)
    select = selector(study, point.n)
    names = [f"x{j + 1}" for j in range(study.width)]

    def tabulate(draw: Callable[[], Block]) -> list[pd.DataFrame]:
        ((_, data),) = select(draw())
        tables = []
        for method in study.methods:
            found = data.selections[method.name]
            outcomes = _OUTCOMES[classify(found.packed, data.model.packed_truth)]
            flags = found.selected(study.width).copy()
            flags[list(found.failures)] = False
            tables.append(
                _outcome_table(outcomes, found.failures).join(pd.DataFrame(flags, columns=names))
            )
        return tables

    return tabulate


def _outcome_table(outcomes: np.ndarray, failures: Mapping[int, str]) -> pd.DataFrame:
    table = pd.DataFrame({"outcome": outcomes}).assign(failure=pd.Series(failures, dtype="str"))
    table.loc[list(failures), "outcome"] = "failed"
    return table
