"""Picks among a study's named candidates in a block of data sets."""

from collections.abc import Callable

import numpy as np

from selrate.generate.data import Block
from selrate.rates.tally import FAILED, Picks
from selrate.search.candidates import deviances, pick
from selrate.search.linear.cv import press_scores
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.study import CandidateStudy, Case


def candidate_picker(
    study: CandidateStudy, case: Case, n: int
) -> Callable[[Block], list[list[Picks]]]:
    """A function that fits every candidate in a block, and applies every criterion."""
    design = FixedDesign.of(study, case, n)
    bases = [design.reduced(basis) for basis in design.bases] if study.reduces else design.bases
    penalties = [
        None if criterion.cross_validates else study.penalty(criterion, n, design.encompassing)
        for criterion in study.criteria
    ]
    names = list(study.candidates)

    def select(block: Block) -> list[list[Picks]]:
        y = block["coordinates" if study.reduces else "y"]
        fits = [
            deviances(y, basis, study.response_family, model.density_knots, n)
            for basis, model in zip(bases, study.candidates.values(), strict=True)
        ]
        # Data sets × candidates, with a column's values together: numpy is slow along short rows.
        deviance, separated, failure = map(np.transpose, zip(*fits, strict=True))
        picks = []
        for penalty in penalties:
            if penalty is None:
                values = np.column_stack([press_scores(block["y"], b) for b in design.bases])
            else:
                values = deviance + penalty
            winners = pick(values, block["keys"])
            failures = {}
            for row in np.flatnonzero(winners == FAILED).tolist():
                failures[row] = "the criterion is infinite for every candidate"
                if np.isnan(values[row]).any():
                    unsolved = values[row].argmin()  # the first NaN
                    failures[row] = f"{names[unsolved]}: {failure[row, unsolved]}"
            picks.append(Picks(winners, failures, np.asarray(separated.any(axis=1))))
        return [picks]  # there is one cell

    return select
