"""A tally as a table of rates: a row for each cell and method (and, if named, candidate)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from selrate.rates.intervals import wilson
from selrate.rates.tally import Tally
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.sharding import Point, points
from selrate.studies.study import CandidateStudy, Study

_OTHER_COUNTS = ("separated", "failed", "boundary")


def rate_table(study: Study, tally: Tally) -> pd.DataFrame:
    """`tally` must hold exactly the study's replicates. If any failed, `failure` says why."""
    if (found := np.unique(tally.replicates.sum(axis=-1)).tolist()) != [study.replicates]:
        raise RuntimeError(f"expected {study.replicates} replicates, counted {found}")
    tally.check_crashes(study.methods)
    rows = pd.DataFrame([row | point.labels for point in points(study) for row in _rows(point)])
    # A subset study's outcomes are columns. Named candidates have a row each, which repeats their
    # cell's other counts.
    counts = tally.picks.sum(axis=2).reshape(len(rows), -1).T
    failure = tally.first_failure[..., 0]
    each = len(rows) // failure.size
    low, high = wilson(counts[0], study.replicates)
    table = rows.assign(
        replicates=study.replicates,
        **dict(zip(("rate", "overfit", "underfit"), counts / study.replicates, strict=False)),
        low=low,
        high=high,
        **{name: getattr(tally, name).sum(axis=2).repeat(each) for name in _OTHER_COUNTS},
        method=rows["criterion"],
    )[list(study.columns())]
    if tally.failed.any():
        table["failure"] = failure.repeat(each)
    return table


def _rows(point: Point) -> Iterator[dict[str, Any]]:
    if isinstance(study := point.study, CandidateStudy):
        yield from _candidate_rows(study, point.case, point.n)
        return
    for keys in study.cell_keys:
        for method in study.methods:
            yield keys | {"n": point.n, "criterion": method.name}


def candidate_outcomes(study: CandidateStudy, case: int, n: int) -> list[str]:
    """What it is to pick each candidate. An overfit has more parameters than the best one."""
    sizes = study.parameters(n)
    best = list(study.candidates).index(study.cases[case].best)
    outcomes = ["overfit" if size > sizes[best] else "underfit" for size in sizes]
    outcomes[best] = "correct"
    return outcomes


def _candidate_rows(study: CandidateStudy, index: int, n: int) -> Iterator[dict[str, Any]]:
    case = study.cases[index]
    sizes = study.parameters(n)
    union = study.encompassing or FixedDesign.of(study, case, n).encompassing
    outcomes = candidate_outcomes(study, index, n)
    for criterion in study.criteria:
        for name, size, outcome in zip(study.candidates, sizes, outcomes, strict=True):
            weight = np.nan if criterion.cross_validates else criterion.weight(n, size, union)
            yield {
                "truth": case.truth,
                "x_low": case.x[0],
                "x_high": case.x[1],
                "n": n,
                "criterion": criterion.name,
                "penalty": float(weight),
                "candidate": name,
                "parameters": size,
                "outcome": outcome,
            }
