"""The reliability that Chaurasia's printed sample sizes deliver, and sizes that do deliver.

Each function takes rows with p, reliability, d_max and n, as `sample_size_rows` makes them, and
passes over the dashes (n is NA). The true model has p − d_max coefficients: `beta`, whose one
value is repeated if it has only one. X and the errors are independent standard normals.

A row's streams depend on the seed, its p and its reliability, so no other row affects it.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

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
from selrate.studies.criteria import Criterion
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.parallel import in_order

REPLICATES = 10_000
HIGH_RELIABILITY = 0.95  # from here on the standard error is halved
ALLOWANCE = 0.02  # for the error of the formula and of the simulation together
MARGIN = 2.0  # standard errors by which a corrected n aims above the reliability
TOLERANCE = 3.0  # standard errors by which a confirmation may fall short of it

_KEYS = ["p", "reliability", "d_max"]
_RATE = ["replicates", "rate", "low", "high", "standard_error", "failed"]


class _Cell(NamedTuple):
    study: SubsetStudy
    reliability: float
    n: int
    seed: int


def delivered(
    printed: pd.DataFrame,
    *,
    criterion: str | Criterion,
    beta: Sequence[float],
    replicates: int = REPLICATES,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
) -> pd.DataFrame:
    """The simulated rate at each printed n, the limit as n → ∞, and an exact upper `bound`.

    A row whose bound is below its reliability is proven to fall short, and is not simulated.

    The standard error is at most that of `replicates` tosses of a fair coin (0.005 by default),
    and half of that where the reliability is 0.95 or more. The number of data sets that this takes
    is set before any is drawn, from the formula's rate moved ALLOWANCE towards one half.
    """

    def row(cell: _Cell) -> dict[str, Any]:
        theory = LargeSample(cell.study, seed=cell.seed)
        bound = rate_bound(criterion, cell.n, cell.study.width, len(theory.noise_sizes))
        known = {"n": cell.n, "limit": _limit(theory), "bound": bound}
        if bound < cell.reliability:
            return known
        return known | _rate(_simulate(cell, replicates))

    columns = ["n", *_RATE, "limit", "bound"]
    return _table(printed, row, columns, criterion, beta, (seed, "delivered"), threads)


def corrected(
    printed: pd.DataFrame,
    *,
    criterion: str | Criterion,
    beta: Sequence[float],
    replicates: int = REPLICATES,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
) -> pd.DataFrame:
    """For each printed n, one that delivers the reliability R; or NA, and a `status` as in `plan`.

    It leans to the safe side. n is where the formula reaches R plus two standard errors of
    `replicates` data sets, or an eighth of the way from R to the limit if that is less. If the
    simulation at n disagrees with the formula, n is found by simulation, as `plan` finds it. Near
    the limit a row's rate can be below R, by less than two standard errors.
    """

    def row(cell: _Cell) -> dict[str, Any]:
        solver = Solver(Simulations(cell.study, replicates=replicates, seed=cell.seed), MARGIN)
        found = solver.solve(cell.reliability, with_range=False)
        rate = _rate(found.simulated) if found.n and found.simulated else {}
        answer = {"n": found.n, "status": found.status, "limit": _limit(solver.theory)}
        return {"published_n": cell.n, **answer, **rate}

    columns = ["published_n", "n", "limit", *_RATE, "status"]
    return _table(printed, row, columns, criterion, beta, (seed, "corrected"), threads)


def confirmed(
    corrected_table: pd.DataFrame,
    *,
    criterion: str | Criterion,
    beta: Sequence[float],
    replicates: int = REPLICATES,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
) -> pd.DataFrame:
    """Each corrected n, simulated again on streams that had no part in choosing it.

    `holds` if the rate is at least R less three standard errors. Replicates are as in `delivered`.
    """

    def row(cell: _Cell) -> dict[str, Any]:
        found = _simulate(cell, replicates)
        # The error of a rate of R: that of the observed rate would widen as the rate fell short.
        least = cell.reliability - TOLERANCE * standard_error(cell.reliability, found.replicates)
        return {"n": cell.n, **_rate(found), "holds": found.rate >= least}

    columns = ["n", *_RATE, "holds"]
    return _table(corrected_table, row, columns, criterion, beta, (seed, "confirmed"), threads)


def _table(
    rows: pd.DataFrame,
    compute: Callable[[_Cell], dict[str, Any]],
    columns: list[str],
    criterion: str | Criterion,
    beta: Sequence[float],
    stream: tuple[int, str],
    threads: int,
) -> pd.DataFrame:
    rows = rows.loc[rows["n"].notna(), [*_KEYS, "n"]].reset_index(drop=True)
    rows = rows.astype({"p": int, "reliability": float, "d_max": int, "n": int})
    cells = [
        _Cell(_study(p, d, n, criterion, beta), r, n, _seed(*stream, p, r))
        for p, r, d, n in rows.itertuples(index=False)
    ]
    found = in_order((partial(compute, cell) for cell in cells), threads)
    table = pd.DataFrame(list(found), columns=columns)
    whole = dict.fromkeys(("n", "replicates", "failed"), "Int64")
    return rows[_KEYS].join(table.astype(whole))


def _study(
    p: int, noise: int, n: int, criterion: str | Criterion, beta: Sequence[float]
) -> SubsetStudy:
    truth = tuple(beta) * (p - noise) if len(beta) == 1 else tuple(beta)
    if len(truth) != p - noise or 0 in truth:
        raise InputError(
            f"beta: at p = {p} and d_max = {noise} the true model has {p - noise} coefficients "
            f"that are not zero; give that many, or one to repeat, not {list(beta)}"
        )
    if n <= p + 1:
        raise InputError(f"n: {n} is too small at p = {p}; n must exceed p + 1")
    return study_without_n({"p": p, "beta": truth, "criteria": criterion})


def _seed(*labels: int | float | str) -> int:
    return int.from_bytes(hashlib.sha256(" ".join(map(str, labels)).encode()).digest()[:8])


def _simulate(cell: _Cell, replicates: int) -> SimulatedRate:
    """With the replicates that give the standard error asked for, at the least favourable rate."""
    study = cell.study
    expected = formula_of(study, *study.cells[0])(study.criteria[0], cell.n)
    allowed_variance = 0.25 / replicates
    if cell.reliability >= HIGH_RELIABILITY:
        allowed_variance /= 4
    needed = math.ceil(worst_variance(expected, ALLOWANCE) / allowed_variance)
    return Simulations(study, seed=cell.seed).run(cell.n, needed)


def _rate(found: SimulatedRate) -> dict[str, Any]:
    values = vars(found) | {"standard_error": standard_error(found.rate, found.replicates)}
    return {name: values[name] for name in _RATE}


def _limit(theory: LargeSample) -> float:
    return theory.limit.rate if theory.limit else math.nan
