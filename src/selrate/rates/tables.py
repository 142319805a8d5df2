"""A tally as a table of rates: a row for each cell and method (and, if named, candidate)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from selrate.rates.intervals import wilson
from selrate.rates.tally import Tally
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.sharding import Point, points
from selrate.studies.study import CandidateStudy, Study, SubsetStudy


def rate_table(study: Study, tally: Tally) -> pd.DataFrame:
    """`tally` must hold exactly the study's replicates. If any failed, `failure` says why."""
    if (found := np.unique(tally.replicates.sum(axis=-1)).tolist()) != [study.replicates]:
        raise RuntimeError(f"expected {study.replicates} replicates, counted {found}")
    tally.check_crashes(study.methods)
    if isinstance(study, SubsetStudy):
        shares = {"rate": tally.correct, "overfit": tally.overfit, "underfit": tally.underfit}
    else:
        shares = {"rate": tally.picks}
    counts = {name: share.sum(axis=2).ravel() for name, share in shares.items()}
    # Named candidates have a row each, which repeats their cell's other counts.
    each = len(counts["rate"]) // tally.failed[..., 0].size
    low, high = wilson(counts["rate"], study.replicates)
    rows = pd.DataFrame([row | point.labels for point in points(study) for row in _rows(point)])
    table = rows.assign(
        replicates=study.replicates,
        **{name: count / study.replicates for name, count in counts.items()},
        low=low,
        high=high,
        separated=tally.separated.sum(axis=2).repeat(each),
        failed=tally.failed.sum(axis=2).repeat(each),
        boundary=tally.boundary.sum(axis=2).repeat(each),
        method=rows["criterion"],
    )[list(study.columns())]
    if tally.failures:
        reasons = [tally.failure(*place) for place in np.ndindex(tally.failed.shape[:2])]
        table["failure"] = [reason for reason in reasons for _ in range(each)]
    return table


def _rows(point: Point) -> Iterator[dict[str, Any]]:
    if isinstance(study := point.study, CandidateStudy):
        yield from _candidate_rows(study, point.case, point.n)
        return
    for keys in study.cell_keys:
        for method in study.methods:
            yield keys | {"n": point.n, "criterion": method.name}


def candidate_outcomes(study: CandidateStudy, best: str, n: int) -> dict[str, str]:
    """What it is to pick each candidate. An overfit has more parameters than the best one."""
    sizes = dict(zip(study.candidates, study.parameters(n), strict=True))
    wrong = {name: "overfit" if sizes[name] > sizes[best] else "underfit" for name in sizes}
    return wrong | {best: "correct"}


def _candidate_rows(study: CandidateStudy, index: int, n: int) -> Iterator[dict[str, Any]]:
    case = study.cases[index]
    sizes = study.parameters(n)
    union = study.encompassing or FixedDesign.of(study, case, n).encompassing
    outcomes = candidate_outcomes(study, case.best, n)
    for criterion in study.criteria:
        for name, size in zip(study.candidates, sizes, strict=True):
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
                "outcome": outcomes[name],
            }
