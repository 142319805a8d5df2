"""What each method selects in each replicate."""

from functools import partial

import numpy as np
import pandas as pd

from selrate.generate.data import Sampler
from selrate.generate.sampler import sampler
from selrate.generate.samples import one_cell
from selrate.model.schema import whole_number
from selrate.model.sharding import blocks
from selrate.model.study import DEFAULT_SEED, SubsetStudy
from selrate.rates.subsets import Selector, classify, selector
from selrate.support.errors import InputError
from selrate.support.parallel import in_order

_OUTCOMES = np.array(["correct", "overfit", "underfit", "failed"])


def selections(
    study: SubsetStudy,
    n: int,
    *,
    seed: int = DEFAULT_SEED,
    p: int | None = None,
    p_true: int | None = None,
    threads: int = 1,
) -> pd.DataFrame:
    """Each method's selection in each of the data sets that `samples` yields.

    Parameters
    ----------
    study, n, seed, p, p_true
        As for `samples`.
    threads
        How many to use. They change no result.

    Returns
    -------
    DataFrame
        A row for each method and replicate, with `outcome`, the reason for any `failure`, and
        `x1`, `x2`, …: whether each predictor was selected.

    Examples
    --------
    >>> study = SubsetStudy(n=500, p=2, beta=[2], criteria="bic", replicates=2)
    >>> selections(study, 500).drop(columns="failure")
      method  replicate  outcome    x1     x2
    0    bic          0  correct  True  False
    1    bic          1  correct  True  False
    """
    if not isinstance(study, SubsetStudy):
        raise InputError("selections are of subsets; `simulate` counts named candidates' picks")
    point, seed = one_cell(study, n, p, p_true), whole_number("seed", seed)
    tables = []
    for part in point.study.parts.values():
        assert isinstance(part, SubsetStudy)
        pieces = blocks(point._replace(study=part), range(study.replicates))
        work = partial(_rows, sampler(point._replace(study=part), seed), selector(part, point.n))
        tables += in_order((partial(work, piece) for piece in pieces), threads)
    rank = {method.name: index for index, method in enumerate(study.methods)}
    table = pd.concat(tables).sort_values("method", key=lambda m: m.map(rank), kind="stable")
    return table.reset_index(drop=True)


def _rows(sample: Sampler, select: Selector, replicates: range) -> pd.DataFrame:
    ((_, data),) = select(sample(replicates))
    tables = []
    for method, found in data.selections.items():
        outcome = classify(found.packed, data.model.packed_truth)
        selected = found.selected(data.model.p).copy()
        outcome[list(found.failures)], selected[list(found.failures)] = -1, False
        failure = pd.array([found.failures.get(row) for row in range(len(data))], "str")
        keys = {"method": method, "replicate": replicates, "outcome": _OUTCOMES[outcome]}
        flags = {f"x{j + 1}": column for j, column in enumerate(selected.T)}
        tables.append(pd.DataFrame(keys | {"failure": failure} | flags))
    return pd.concat(tables)
