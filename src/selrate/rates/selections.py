"""What each method selects in each replicate."""

from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from selrate.generate.data import Sampler
from selrate.generate.sampler import sampler
from selrate.generate.samples import one_cell
from selrate.rates.candidates import candidate_selector
from selrate.rates.subsets import Selector, classify, selector
from selrate.rates.tables import candidate_outcomes
from selrate.studies.sharding import Point, blocks
from selrate.studies.study import DEFAULT_SEED, CandidateStudy, Study, SubsetStudy
from selrate.support.arrays import Flags, Ints
from selrate.support.parallel import in_order
from selrate.support.schema import whole_number

_OUTCOMES = np.array(["correct", "overfit", "underfit", "failed"])
_Picks = tuple[Ints, np.ndarray, Flags]  # outcomes, failures and selections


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
    seed = whole_number("seed", seed)
    threads = whole_number("threads", threads, 1)
    if isinstance(point.study, CandidateStudy):
        return _of_candidates(point.study, point, seed, threads)
    return _of_subsets(point, seed, threads)


def _of_candidates(study: CandidateStudy, point: Point, seed: int, threads: int) -> pd.DataFrame:
    case = study.cases[point.case]
    sample = sampler(point, seed)
    select = candidate_selector(study, case, point.n)
    pieces = blocks(point, range(study.replicates))
    tasks = (partial(lambda piece: select(sample(piece)), piece) for piece in pieces)

    picks = np.empty((len(study.criteria), study.replicates), int)
    failure = np.full(picks.shape, None)
    for piece, found in zip(pieces, in_order(tasks, threads), strict=True):
        picks[:, piece] = found.candidates
        for (_, criterion), reasons in found.failures.items():
            failure[criterion, [piece[row] for row in reasons]] = list(reasons.values())

    # A failed fit's pick is −1, which takes the last entry of each list.
    outcomes = np.array([*candidate_outcomes(study, case.best, point.n).values(), "failed"])
    names = np.array([*study.candidates, None], object)
    table = _outcome_table(study, outcomes[picks.ravel()], failure.ravel())
    return table.assign(candidate=pd.array(names[picks.ravel()], "str"))


def _of_subsets(point: Point, seed: int, threads: int) -> pd.DataFrame:
    study = point.study
    picks: dict[str, list[_Picks]] = {method.name: [] for method in study.methods}
    for part in study.parts.values():
        assert isinstance(part, SubsetStudy)
        pieces = blocks(point._replace(study=part), range(study.replicates))
        work = partial(_picks, sampler(point._replace(study=part), seed), selector(part, point.n))
        tasks = (partial(work, piece) for piece in pieces)
        for block in in_order(tasks, threads):
            for method, found in block.items():
                picks[method].append(found)
    outcome, failure, selected = map(np.concatenate, zip(*chain(*picks.values()), strict=True))
    flags = pd.DataFrame(selected, columns=[f"x{j + 1}" for j in range(selected.shape[1])])
    return pd.concat([_outcome_table(study, _OUTCOMES[outcome], failure), flags], axis=1)


def _outcome_table(study: Study, outcome: np.ndarray, failure: np.ndarray) -> pd.DataFrame:
    methods = [method.name for method in study.methods]
    columns = {
        "method": np.repeat(methods, study.replicates),
        "replicate": np.tile(np.arange(study.replicates), len(methods)),
        "outcome": outcome,
        "failure": pd.array(failure, "str"),
    }
    return pd.DataFrame(columns)


def _picks(sample: Sampler, select: Selector, replicates: range) -> dict[str, _Picks]:
    ((_, data),) = select(sample(replicates))
    picks = {}
    for method, found in data.selections.items():
        outcome, failed = classify(found.packed, data.model.packed_truth), list(found.failures)
        selected, failure = found.selected(data.model.p).copy(), np.full(len(data), None)
        outcome[failed], selected[failed], failure[failed] = -1, False, [*found.failures.values()]
        picks[method] = outcome, failure, selected
    return picks
