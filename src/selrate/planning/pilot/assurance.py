"""The n that reaches a reliability with a stated probability, given the pilot's error.

Each bootstrap resample is a model that may be the truth. They are ranked by the n that they need,
and the one at the assurance's quantile is planned for by simulation.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from selrate.planning.pilot.bootstrap import approximate_sizes, resample
from selrate.planning.pilot.model import Pilot
from selrate.planning.report import report
from selrate.planning.result import PilotSummary, Plan, Sensitivity
from selrate.planning.sample_size.peaks import SampleSize
from selrate.planning.sample_size.solver import Solver, Z
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats

QUANTILES = (0.1, 0.5, 0.9)
ALIKE = 1.1  # within this ratio, the approximation scales one simulated n to the other


class _Ranking:
    """The resamples, in the order of the n that each needs by the approximation."""

    def __init__(self, sizes: Floats) -> None:
        """The first of the sizes is that of the pilot's own estimates."""
        self.sizes = sizes
        self.order = 1 + np.argsort(sizes[1:], kind="stable")

    def resample_at(self, share: float) -> int:
        place = np.clip(math.ceil(share * len(self.order)) - 1, 0, len(self.order) - 1)
        return int(self.order[place])

    def size_at(self, share: float) -> float:
        return float(self.sizes[self.resample_at(share)])

    def widened(self, found: SampleSize, share: float) -> SampleSize:
        """The range of n, with the Monte Carlo error of the quantile itself."""
        error = Z * math.sqrt(share * (1 - share) / len(self.order))
        return replace(
            found,
            n_low=_whole(found.n_low, self.size_at(share - error) / self.size_at(share)),
            n_high=_whole(found.n_high, self.size_at(share + error) / self.size_at(share)),
        )

    def sensitivity(self, simulated: dict[float, int | None], failed: int) -> Sensitivity:
        """Its QUANTILES, each corrected as the nearest approximate sizes that were `simulated`."""
        known = sorted((size, n / size) for size, n in simulated.items() if n and size < math.inf)
        log_sizes, log_ratios = np.log(known or [(1, 1)]).T
        approximate = [self.size_at(share) for share in QUANTILES]
        ratios = np.exp(np.interp(np.log(approximate), log_sizes, log_ratios))
        low, median, high = map(_whole, approximate, ratios)
        no_n = int(np.isinf(self.sizes[1:]).sum())
        return Sensitivity(low, median, high, len(self.order), no_n - failed, failed)


def assure(
    pilot: Pilot,
    settings: dict[str, Any],
    solver_of: Callable[[SubsetStudy], Solver],
    reliability: float,
    assurance: float,
    curve: bool,
) -> Plan:
    """`settings` are the study's keys that the pilot does not give."""
    own = solver_of(pilot.study(settings, pilot.fit.coefficients[0], pilot.dispersion or 1))
    resamples = resample(pilot, own.simulations.seed)
    ranking = _Ranking(approximate_sizes(pilot, resamples, own, reliability))
    own_size = ranking.sizes[0]
    cautious_size = ranking.size_at(assurance)

    # 1. The n of the cautious model.
    solvers = [own]
    found = SampleSize("not found")
    coefficients = None
    if cautious_size < math.inf:
        chosen = ranking.resample_at(assurance)
        dispersion = resamples.dispersion[chosen]
        # A strength is in standard errors, which grow with the root of the dispersion.
        shares = resamples.strength[chosen] / resamples.strength[0]
        coefficients = pilot.scaled(shares * math.sqrt(dispersion / resamples.dispersion[0]))
        solvers = [solver_of(pilot.study(settings, coefficients, dispersion)), own]
        found = ranking.widened(solvers[0].solve(reliability), assurance)

    # 2. The n of the pilot's own estimates.
    if found.n and 1 / ALIKE < own_size / cautious_size < ALIKE:
        plug_in = SampleSize("reached", round(found.n * own_size / cautious_size))
    else:
        plug_in = own.solve(reliability)

    # 3. If neither has an n, the estimates' own search tells why.
    spread = None
    if found.n or plug_in.n:
        simulated = {own_size: plug_in.n, cautious_size: found.n}
        spread = ranking.sensitivity(simulated, int(resamples.failed.sum()))
    else:
        solvers.reverse()
        found = plug_in
        coefficients = None
    plan = replace(
        report(solvers, found, reliability, curve),
        assurance=assurance,
        plug_in_n=plug_in.n,
        pilot=_summary(pilot, coefficients, spread),
    )

    # 4. Is it the error of the pilot's estimates that leaves n unbounded?
    vanishes = resamples.strength[1:] == 0
    doubtful = vanishes.any(axis=1).mean() > 1 - assurance
    if not found.n and (plug_in.n or (doubtful and plug_in.status == "not found")):
        plan = replace(plan, status="pilot too small")
        plan.notes.extend(_weakest(pilot, vanishes.mean(axis=0)))
    plan.notes.extend(pilot.notes())
    return plan


def _weakest(pilot: Pilot, vanishes: Floats) -> Iterator[str]:
    """`vanishes` is the share of resamples in which each true predictor has no effect."""
    if vanishes.any():
        yield (
            f"The effect of {pilot.names[pilot.true][vanishes.argmax()]} vanishes or changes sign "
            f"in {vanishes.max():.0%} of the resamples. Use a larger pilot or a lower "
            "`assurance=`, or hold it in every model with `keep=`."
        )


def _whole(n: float | None, factor: float) -> int | None:
    if n and n * factor < math.inf:
        return round(n * factor)
    return None


def _summary(pilot: Pilot, planned: Floats | None, spread: Sensitivity | None) -> PilotSummary:
    design = pilot.design
    return PilotSummary(
        rows=len(design.y),
        dropped_rows=len(design.dropped),
        candidates=pilot.names.tolist(),
        kept=pilot.names[pilot.kept].tolist(),
        coefficients=pilot.in_own_units(pilot.fit.coefficients[0]),
        planned_coefficients=None if planned is None else pilot.in_own_units(planned),
        sigma=pilot.sigma * design.y_scale if pilot.family.least_squares else None,
        dispersion=pilot.dispersion,
        theta=getattr(pilot.fitted_family, "theta", None),
        sensitivity=spread,
        set_aside=design.set_aside,
        assumes=pilot.assumptions(),
    )
