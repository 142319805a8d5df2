"""The n that reaches a reliability with a stated probability, given the pilot's error.

Each bootstrap resample is a model that may be the truth. They are ranked by the n that they need,
and the one at the assurance's quantile is planned for by simulation.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from selrate.planning.pilot.bootstrap import Resamples, approximate_sizes, resample
from selrate.planning.pilot.model import Pilot
from selrate.planning.result import PilotSummary, Sensitivity
from selrate.planning.sample_size.solver import SampleSize, Solver, Z
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats

QUANTILES = (0.1, 0.5, 0.9)
ALIKE = 1.1  # within this ratio, the approximation scales one simulated n to the other


class Assured(NamedTuple):
    solver: Solver
    """Of the model that `found` describes."""
    found: SampleSize
    plug_in_n: int | None
    too_small: bool
    """Is it the error of the pilot's estimates that leaves n unbounded?"""
    summary: PilotSummary
    searches: list[Solver]
    notes: list[str]


def assure(
    pilot: Pilot,
    settings: dict[str, Any],
    solver_of: Callable[[SubsetStudy], Solver],
    *,
    reliability: float,
    assurance: float,
    seed: int,
) -> Assured:
    """`settings` are the study's keys that the pilot does not give."""
    own = solver_of(pilot.study(settings, pilot.fit.coefficients[0], pilot.dispersion or 1))
    resamples = resample(pilot, seed)
    sizes = approximate_sizes(pilot, resamples, own, reliability)
    ranked = 1 + np.argsort(sizes[1:], kind="stable")

    def at(share: float) -> int:
        return int(ranked[np.clip(math.ceil(share * len(ranked)) - 1, 0, len(ranked) - 1)])

    solver, found, coefficients = own, SampleSize("not found"), None
    if sizes[chosen := at(assurance)] < math.inf:
        dispersion = resamples.dispersion[chosen]
        shares = resamples.strength[chosen] / resamples.strength[0]
        coefficients = pilot.scaled(shares * math.sqrt(dispersion / resamples.dispersion[0]))
        solver = solver_of(pilot.study(settings, coefficients, dispersion))
        found = solver.solve(reliability)
    if found.n and 1 / ALIKE < sizes[0] / sizes[chosen] < ALIKE:
        plug_in = SampleSize("reached", round(found.n * sizes[0] / sizes[chosen]))
    else:
        plug_in = own.solve(reliability, with_range=False)
    searches = [own] if solver is own else [solver, own]
    if found.n:
        # The quantile has a Monte Carlo error of its own.
        error = Z * math.sqrt(assurance * (1 - assurance) / len(ranked))
        low, high = sizes[[at(assurance - error), at(assurance + error)]] / sizes[chosen]
        found = replace(found, n_low=_whole(found.n_low, low), n_high=_whole(found.n_high, high))
    elif not plug_in.n:
        solver, found, coefficients = own, plug_in, None

    simulated = {sizes[0]: plug_in.n, sizes[chosen]: found.n}
    least, median, most = _calibrated(sizes[[at(share) for share in QUANTILES]], simulated)
    no_n, failed = int(np.isinf(sizes[1:]).sum()), int(resamples.failed.sum())
    spread = Sensitivity(least, median, most, len(ranked), no_n - failed, failed)
    summary = _summary(pilot, coefficients, spread if found.n or plug_in.n else None)
    doubtful = (resamples.strength[1:] == 0).any(axis=1).mean() > 1 - assurance
    too_small = not found.n and bool(plug_in.n or (doubtful and plug_in.status == "not found"))
    notes = list(_weakest(pilot, resamples)) if too_small else []
    return Assured(solver, found, plug_in.n, too_small, summary, searches, notes)


def _weakest(pilot: Pilot, resamples: Resamples) -> Iterator[str]:
    vanishes = (resamples.strength[1:] == 0).mean(axis=0)
    if vanishes.any():
        name = pilot.design.terms[np.flatnonzero(pilot.true)[vanishes.argmax()]].name
        yield (
            f"The effect of {name} vanishes or changes sign in {vanishes.max():.0%} of the "
            "resamples. Use a larger pilot or a lower `assurance=`, or hold it in every model with "
            "`keep=`."
        )


def _whole(n: float | None, factor: float) -> int | None:
    return round(n * factor) if n and n * factor < math.inf else None


def _calibrated(approximate: Floats, simulated: dict[float, int | None]) -> list[int | None]:
    """Approximate sizes, corrected as the nearest of those that were also simulated."""
    known = sorted((size, n / size) for size, n in simulated.items() if n and size < math.inf)
    sizes, ratios = np.log(known or [(1, 1)]).T
    return list(map(_whole, approximate, np.exp(np.interp(np.log(approximate), sizes, ratios))))


def _summary(pilot: Pilot, planned: Floats | None, spread: Sensitivity | None) -> PilotSummary:
    design, names = pilot.design, np.array([term.name for term in pilot.design.terms])
    return PilotSummary(
        rows=len(design.y),
        dropped_rows=len(design.dropped),
        candidates=names.tolist(),
        kept=names[pilot.kept].tolist(),
        coefficients=pilot.in_own_units(pilot.fit.coefficients[0]),
        planned_coefficients=None if planned is None else pilot.in_own_units(planned),
        sigma=pilot.sigma * pilot.unit if pilot.family.least_squares else None,
        dispersion=pilot.dispersion,
        theta=getattr(pilot.fitted_family, "theta", None),
        sensitivity=spread,
        set_aside=design.set_aside,
        assumes=pilot.assumptions(),
    )
