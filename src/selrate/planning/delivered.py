"""The reliability that Chaurasia's printed sample sizes deliver, and sizes that do deliver.

`sample_size_table` applies `delivered`, `corrected` or `confirmed` to each row of a table. The true
model has p − d_max coefficients, and X and the errors are independent standard normals.

A row's streams depend on the seed, its p and its reliability, so no other row affects it.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from selrate.curves.bounds import rate_bound
from selrate.curves.of_study import formula_of
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import (
    Simulations,
    standard_error,
    study_without_n,
    worst_variance,
)
from selrate.planning.sample_size.solver import Solver
from selrate.rates.rate import SimulatedRate
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.parallel import in_order

REPLICATES = 10_000
HIGH_RELIABILITY = 0.95  # from here on the standard error is halved
ALLOWANCE = 0.02  # for the error of the formula and of the simulation together
MARGIN = 2.0  # standard errors by which a corrected n aims above the reliability
TOLERANCE = 3.0  # standard errors by which a confirmation may fall short of it

_KEYS = ["p", "reliability", "d_max"]
_RATE = ["replicates", "rate", "low", "high", "standard_error", "failed"]


class PrintedSize(NamedTuple):
    study: SubsetStudy
    reliability: float
    n: int
    replicates: int
    seed: int


def delivered(cell: PrintedSize) -> dict[str, Any]:
    """The simulated rate at a printed n, the limit as n → ∞, and an exact upper `bound`.

    A row whose bound is below its reliability is proven to fall short, and is not simulated.
    """
    study = cell.study
    theory = LargeSample(study, seed=cell.seed)
    bound = rate_bound(study.criteria[0], cell.n, study.width, len(theory.noise_sizes))
    known = {"n": cell.n, "limit": _limit(theory), "bound": bound}
    if bound < cell.reliability:
        return known
    return known | _rate(_simulate(cell))


def corrected(cell: PrintedSize) -> dict[str, Any]:
    """For a printed n, one that delivers the reliability R; or NA, and a `status` as in `plan`.

    It leans to the safe side. n is where the formula reaches R plus two standard errors of
    `replicates` data sets, or an eighth of the way from R to the limit if that is less. If the
    simulation at n disagrees with the formula, n is found by simulation, as `plan` finds it. Near
    the limit a row's rate can be below R, by less than two standard errors.
    """
    solver = Solver(Simulations(cell.study, replicates=cell.replicates, seed=cell.seed), MARGIN)
    found = solver.solve(cell.reliability, with_range=False)
    rate = _rate(found.simulated) if found.n and found.simulated else {}
    return {
        "published_n": cell.n,
        "n": found.n,
        "limit": _limit(solver.theory),
        "status": found.status,
    } | rate


def confirmed(cell: PrintedSize) -> dict[str, Any]:
    """A corrected n, simulated again on streams that had no part in choosing it.

    `holds` if the rate is at least R less three standard errors.
    """
    found = _simulate(cell)
    # The error of a rate of R: that of the observed rate would widen as the rate fell short.
    least = cell.reliability - TOLERANCE * standard_error(cell.reliability, found.replicates)
    return _rate(found) | {"holds": found.rate >= least}


def sample_size_table(
    compute: Callable[[PrintedSize], dict[str, Any]],
    rows: pd.DataFrame,
    *,
    criterion: str,
    beta: Sequence[float],
    replicates: int = REPLICATES,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
) -> pd.DataFrame:
    """`rows` has p, reliability, d_max and n. The dashes, where n is NA, are passed over.

    `beta` is repeated if it has only one value. The config has checked its length.
    """
    rows = rows.dropna(subset="n", ignore_index=True)[[*_KEYS, "n"]].astype({"n": int})

    def row(p: int, reliability: float, noise: int, n: int) -> dict[str, Any]:
        truth = np.resize(beta, p - noise).tolist()
        study = study_without_n({"p": p, "beta": truth, "criteria": criterion})
        # The function's name keeps the streams of the three tables apart.
        own_seed = _seed(seed, compute.__name__, p, reliability)
        return compute(PrintedSize(study, reliability, n, replicates, own_seed))

    found = in_order((partial(row, *keys) for keys in rows.itertuples(index=False)), threads)
    table = pd.DataFrame(list(found), columns=_COLUMNS[compute])
    whole = dict.fromkeys(("n", "replicates", "failed"), "Int64")
    return rows[_KEYS].join(table.astype(whole))


_COLUMNS: dict[Callable[[PrintedSize], dict[str, Any]], list[str]] = {
    delivered: ["n", *_RATE, "limit", "bound"],
    corrected: ["published_n", "n", "limit", *_RATE, "status"],
    confirmed: ["n", *_RATE, "holds"],
}


def _seed(*labels: int | float | str) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(map(str, labels)).encode()).digest()[:8])


def _simulate(cell: PrintedSize) -> SimulatedRate:
    """The standard error is at most that of `replicates` tosses of a fair coin (0.005 by default).

    It is half of that where the reliability is 0.95 or more. The number of data sets that this
    takes is set before any is drawn, from the formula's rate moved ALLOWANCE towards one half.
    """
    study = cell.study
    expected = formula_of(study, *study.cells[0])(study.criteria[0], cell.n)
    allowed_variance = 0.25 / cell.replicates
    if cell.reliability >= HIGH_RELIABILITY:
        allowed_variance /= 4
    needed = math.ceil(worst_variance(expected, ALLOWANCE) / allowed_variance)
    return Simulations(study, seed=cell.seed).run(cell.n, needed)


def _rate(found: SimulatedRate) -> dict[str, Any]:
    """More than the tables have room for: each takes its own columns."""
    return vars(found) | {"standard_error": standard_error(found.rate, found.replicates)}


def _limit(theory: LargeSample) -> float:
    return theory.limit.rate if theory.limit else math.nan
