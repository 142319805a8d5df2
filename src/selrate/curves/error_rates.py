"""Error rates of two-candidate studies: Joo's cases (i) and (ii)."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd

from selrate.config.analyses import ErrorRates
from selrate.curves.exact import nested_wins
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.study import CandidateStudy, Case
from selrate.support.errors import InputError

_KEYS = ["truth", "x_low", "x_high", "n", "criterion"]
NESTED = 1e-9  # the smaller basis lies in the larger one's span if no more than this is left


def error_rates(
    options: ErrorRates, studies: dict[str, CandidateStudy], rates: dict[str, pd.DataFrame]
) -> pd.DataFrame:
    """Simulated rows for every study, and exact ones where the candidates are nested and normal.

    Case (i) is the one in which the larger candidate is right. `larger_rate` is how often it is
    picked, and `low` and `high` bound the simulated `error_rate`.
    """
    parts = []
    for setting, names in options.settings.items():
        for name in names:
            sizes = sorted({*studies[name].n, *(options.exact_n or ())})
            for part in (_simulated(rates[name]), exact_rates(studies[name], sizes)):
                parts.append(part.assign(setting=setting))
    return pd.concat(parts).infer_objects().reindex(columns=options.columns)


def exact_rates(study: CandidateStudy, sizes: list[int] | None = None) -> pd.DataFrame:
    """The exact error rates of a study with two nested normal candidates.

    They are probabilities of a doubly noncentral F. Cells that have no closed form are left out.

    Parameters
    ----------
    study
        A study with two named candidates.
    sizes
        Sample sizes, in place of the study's.

    Returns
    -------
    pandas.DataFrame
        A row for each case, n and criterion, with the `error_rate` and the `larger_rate`: how
        often the larger candidate is picked.

    Examples
    --------
    >>> study = CandidateStudy(
    ...     n=100,
    ...     candidates={"line": {"terms": [1, "x"]}, "spline": {"knots": 2}},
    ...     cases=[{"truth": "line", "mean": "x", "x": [0, 1], "best": "line"}],
    ... )
    >>> exact_rates(study)[["criterion", "error_rate"]].round(3)
      criterion  error_rate
    0       aic       0.107
    1       bic       0.002
    """
    if len(study.candidates) != 2:
        raise InputError(f"exact rates need two candidates, not {len(study.candidates)}")
    cells = itertools.product(study.cases, sizes or study.n) if study.reduces else ()
    rows = [row for case, n in cells for row in _exact_rows(study, case, n)]
    return pd.DataFrame(rows, columns=[*_KEYS, "case", "method", "error_rate", "larger_rate"])


def _exact_rows(study: CandidateStudy, case: Case, n: int) -> Iterator[tuple]:
    design = FixedDesign.of(study, case, n)
    by_size = np.argsort(study.parameters(n))
    small, large = (design.bases[i] for i in by_size)
    if small.shape == large.shape or np.linalg.norm(small - large @ (large.T @ small)) > NESTED:
        return
    in_small, in_large = (basis @ (basis.T @ design.mean) / study.sigma for basis in (small, large))
    between = np.sum((in_large - in_small) ** 2)
    beyond = np.sum((design.mean / study.sigma - in_large) ** 2)
    for criterion in study.criteria:
        if not criterion.cross_validates:
            (gap,) = np.diff(study.penalty(criterion, n, design.encompassing)[by_size])
            smaller, larger = nested_wins(n, small.shape[1], large.shape[1], gap, between, beyond)
            keys = case.truth, *case.x, n, criterion.name
            if case.best == list(study.candidates)[by_size[1]]:
                yield *keys, "i", "exact", smaller, larger
            else:
                yield *keys, "ii", "exact", larger, larger


def _simulated(rates: pd.DataFrame) -> pd.DataFrame:
    right, wrong = (
        rates[(rates.outcome == "correct") == side].reset_index() for side in (True, False)
    )
    larger_is_best = wrong.outcome == "underfit"
    return right[[*_KEYS, "replicates", "failed"]].assign(
        case=np.where(larger_is_best, "i", "ii"),
        method="simulated",
        error_rate=wrong.rate + wrong.failed / wrong.replicates,
        larger_rate=right.rate.where(larger_is_best, wrong.rate),
        low=1 - right.high,
        high=1 - right.low,
    )
