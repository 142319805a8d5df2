"""What each method selects in each replicate."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from selrate.generate.data import Block
from selrate.generate.samples import one_cell
from selrate.rates.drawing import drawing
from selrate.rates.engine import Picker, picker
from selrate.rates.tables import candidate_outcomes
from selrate.rates.tally import FAILED, OUTCOMES, Picks
from selrate.search.masks import unpack
from selrate.studies.sharding import Point, blocks
from selrate.studies.study import DEFAULT_SEED, CandidateStudy, Study
from selrate.support.parallel import in_order
from selrate.support.schema import whole_number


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
    >>> from selrate import SubsetStudy
    >>> study = SubsetStudy(n=500, p=2, beta=[2], criteria="bic", replicates=2)
    >>> selections(study, 500).drop(columns="failure")
      method  replicate  outcome    x1     x2
    0    bic          0  correct  True  False
    1    bic          1  correct  True  False
    """
    point = one_cell(study, n, p, p_true, case)

    def tabulate(pick: Picker, draw: Callable[[], Block]) -> list[pd.DataFrame]:
        (of_cell,) = pick(draw())
        return [_table(point, picks) for picks in of_cell]

    tables = {}
    for part in point.study.parts.values():
        own = point._replace(study=part)
        draws = drawing(own, seed, blocks(own, range(study.replicates)))
        pick = picker(own)
        tasks = (partial(tabulate, pick, draw) for draw in draws)
        by_method = zip(*in_order(tasks, whole_number("threads", threads, 1)), strict=True)
        for method, of_blocks in zip(part.methods, by_method, strict=True):
            tables[method.name] = pd.concat(of_blocks, ignore_index=True)
    return pd.concat(tables, names=["method", "replicate"]).reset_index()


def _table(point: Point, picks: Picks) -> pd.DataFrame:
    """As an index, FAILED is the last of a list, or with `allow_fill` a missing value."""
    study = point.study
    if isinstance(study, CandidateStudy):
        outcomes = candidate_outcomes(study, point.case, point.n)
        names = pd.array(list(study.candidates), "str")
        chosen = pd.DataFrame({"candidate": names.take(picks.kind, allow_fill=True)})
    else:
        outcomes = list(OUTCOMES)
        assert picks.packed is not None
        flags = unpack(picks.packed, study.width) & (picks.kind != FAILED)[:, None]
        chosen = pd.DataFrame(flags, columns=range(1, study.width + 1)).add_prefix("x")
    table = pd.DataFrame({"outcome": np.take([*outcomes, "failed"], picks.kind)})
    return table.assign(failure=pd.Series(picks.failures, dtype="str")).join(chosen)
