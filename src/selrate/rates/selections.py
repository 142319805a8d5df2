"""What each method selects in each replicate."""

from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from selrate.generate.data import Sampler
from selrate.generate.sampler import sampler
from selrate.generate.samples import one_cell
from selrate.rates.subsets import Selector, classify, selector
from selrate.studies.sharding import blocks
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.arrays import Flags, Ints
from selrate.support.errors import InputError
from selrate.support.parallel import in_order
from selrate.support.schema import whole_number

_OUTCOMES = np.array(["correct", "overfit", "underfit", "failed"])
_Picks = tuple[Ints, np.ndarray, Flags]  # outcomes, failures and selections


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
    picks: dict[str, list[_Picks]] = {method.name: [] for method in study.methods}
    for part in point.study.parts.values():
        assert isinstance(part, SubsetStudy)
        pieces = blocks(point._replace(study=part), range(study.replicates))
        work = partial(_picks, sampler(point._replace(study=part), seed), selector(part, point.n))
        tasks = (partial(work, piece) for piece in pieces)
        for block in in_order(tasks, whole_number("threads", threads, 1)):
            for method, found in block.items():
                picks[method].append(found)
    outcome, failure, selected = map(np.concatenate, zip(*chain(*picks.values()), strict=True))
    keys = {
        "method": np.repeat(list(picks), study.replicates),
        "replicate": np.tile(np.arange(study.replicates), len(picks)),
        "outcome": _OUTCOMES[outcome],
        "failure": pd.array(failure, "str"),
    }
    flags = pd.DataFrame(selected, columns=[f"x{j + 1}" for j in range(selected.shape[1])])
    return pd.concat([pd.DataFrame(keys), flags], axis=1)


def _picks(sample: Sampler, select: Selector, replicates: range) -> dict[str, _Picks]:
    ((_, data),) = select(sample(replicates))
    picks = {}
    for method, found in data.selections.items():
        outcome, failed = classify(found.packed, data.model.packed_truth), list(found.failures)
        selected, failure = found.selected(data.model.p).copy(), np.full(len(data), None)
        outcome[failed], selected[failed], failure[failed] = -1, False, [*found.failures.values()]
        picks[method] = outcome, failure, selected
    return picks
