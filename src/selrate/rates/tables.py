"""Counts as a table of rates, a row a cell and criterion (and, if they are named, candidate)."""

import numpy as np
import pandas as pd

from selrate.model.fixed_design import FixedDesign
from selrate.model.sharding import points
from selrate.model.study import CandidateStudy, Study, SubsetStudy
from selrate.rates.outcomes import candidate_rates, subset_rates
from selrate.support.arrays import Ints


def rate_table(study: Study, counts: Ints) -> pd.DataFrame:
    """`counts` must hold exactly the study's replicates."""
    if isinstance(study, SubsetStudy):
        return _subset_rows(study).assign(**subset_rates(counts, study.replicates))
    return _candidate_rows(study).assign(**candidate_rates(counts, study.replicates))


def _subset_rows(study: SubsetStudy) -> pd.DataFrame:
    cells = [(p, np.count_nonzero(study.beta[:k])) for p, k in study.cells]
    rows = [
        (study.family, study.design, study.errors, n, p, p_true, criterion.name)
        for n in study.n
        for p, p_true in cells
        for criterion in study.criteria
    ]
    return pd.DataFrame(
        rows, columns=["family", "design", "errors", "n", "p", "p_true", "criterion"]
    )


def _candidate_rows(study: CandidateStudy) -> pd.DataFrame:
    rows = []
    for index, n in points(study):
        case, sizes = study.cases[index], study.parameters(n)
        union = study.encompassing or FixedDesign.of(study, case, n).encompassing
        best = sizes[list(study.candidates).index(case.best)]
        for criterion in study.criteria:
            for name, size in zip(study.candidates, sizes, strict=True):
                weight = np.nan if criterion.cross_validates else criterion.weight(n, size, union)
                wrong = "overfit" if size > best else "underfit"
                rows.append(
                    {
                        "truth": case.truth,
                        "x_low": case.x[0],
                        "x_high": case.x[1],
                        "n": n,
                        "criterion": criterion.name,
                        "penalty": float(weight),
                        "candidate": name,
                        "parameters": size,
                        "outcome": "correct" if name == case.best else wrong,
                    }
                )
    return pd.DataFrame(rows)
