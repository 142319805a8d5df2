"""Picks among a study's named candidates in a block of data sets."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selrate.generate.data import Block
from selrate.rates.tally import Tally
from selrate.search.candidates import deviances, pick
from selrate.search.linear.cv import press_scores
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.study import CandidateStudy, Case
from selrate.support.arrays import Flags, Ints


class Picks(NamedTuple):
    """What each criterion picks in a block."""

    candidates: Ints
    """Criteria × replicates: the index of the winner, or −1 where a fit failed."""
    failures: dict[tuple[int, int], dict[int, str]]
    """The reason for each failed row, under (0, the criterion's index)."""
    separated: Flags


def candidate_counter(
    study: CandidateStudy, case: Case, n: int
) -> Callable[[Block, range], tuple[Tally, np.ndarray]]:
    """A function from a block, and its replicates' indices, to their tally and no scores."""
    select = candidate_selector(study, case, n)

    def count(block: Block, replicates: range) -> tuple[Tally, np.ndarray]:
        picks, failures, separated = select(block)
        apart = {(0, i): separated for i in range(len(picks))}
        tally = Tally.of(picks[None], len(study.candidates), replicates, failures, apart, {})
        return tally, np.empty((0, len(replicates)), np.float32)

    return count


def candidate_selector(study: CandidateStudy, case: Case, n: int) -> Callable[[Block], Picks]:
    """A function that fits every candidate in a block, and applies every criterion."""
    design = FixedDesign.of(study, case, n)
    bases = [design.reduced(basis) for basis in design.bases] if study.reduces else design.bases
    penalties = [
        None if criterion.cross_validates else study.penalty(criterion, n, design.encompassing)
        for criterion in study.criteria
    ]
    names = list(study.candidates)

    def select(block: Block) -> Picks:
        y = block["coordinates" if study.reduces else "y"]
        fits = [
            deviances(y, basis, study.response_family, model.density_knots, n)
            for basis, model in zip(bases, study.candidates.values(), strict=True)
        ]
        deviance, separated, failure = (np.column_stack(part) for part in zip(*fits, strict=True))
        picks = []
        failures: dict[tuple[int, int], dict[int, str]] = {}
        for index, penalty in enumerate(penalties):
            if penalty is None:
                values = np.column_stack([press_scores(block["y"], b) for b in design.bases])
            else:
                values = deviance + penalty
            picks.append(pick(values, block["keys"]))
            for row in np.flatnonzero(picks[-1] < 0).tolist():
                unsolved = np.flatnonzero(np.isnan(values[row]))
                failures.setdefault((0, index), {})[row] = (
                    f"{names[unsolved[0]]}: {failure[row, unsolved[0]]}"
                    if len(unsolved)
                    else "the criterion is infinite for every candidate"
                )
        return Picks(np.array(picks), failures, np.asarray(separated.any(axis=1)))

    return select
