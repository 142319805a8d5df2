"""A search's result as a `Plan`: its n, the paper's, the curve around it, and cautions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from selrate.curves.of_study import rate_as_published
from selrate.curves.published import PUBLISHED, published_sample_size
from selrate.planning.result import Curve, Plan
from selrate.planning.sample_size.peaks import SampleSize
from selrate.planning.sample_size.solver import Solver
from selrate.studies.criteria import Criterion
from selrate.support.wording import counted

CURVE_POINTS = 12  # simulated
CURVE_LINE = 80  # at which the closed forms are drawn
USUAL_CENTRE = 300  # of a plot that has no n to show
_OF_RATE = ("rate", "low", "high", "overfit", "underfit", "replicates", "separated", "failed")


def report(solvers: list[Solver], found: SampleSize, target: float, curve: bool) -> Plan:
    """`found` comes from the first of the solvers."""
    solver = solvers[0]
    seen = found.simulated
    n_last = found.n and solver.last_size(target, found.n)
    fields: dict[str, Any] = {"best": seen}
    if found.n and seen:
        fields = {"simulated": seen} | {key: getattr(seen, key) for key in _OF_RATE}
    if limit := solver.theory.limit:
        fields |= {"limit": limit.rate, "limit_low": limit.low, "limit_high": limit.high}
    # The extent of the search is told before the paper's n and the curve add simulations.
    cautions = list(_cautions(solver, found, target))
    if criterion := _published_criterion(solver):
        noise = len(solver.theory.noise_sizes)
        n = published_sample_size(criterion.name, solver.study.width, noise, target)
        fields["published_n"] = n
        if n and solver.sizes[0] <= n <= solver.sizes[-1]:
            fields["published"] = solver.simulations.short(n)
    if curve:
        fields["curve"] = _trace(solver, found, n_last)
    return Plan(
        criterion=solver.theory.method.label,
        reliability=target,
        goal=solver.theory.goal,
        status=found.status,
        n=found.n,
        n_low=found.n_low,
        n_high=found.n_high,
        n_last=n_last,
        notes=[*_cuts(solvers), *cautions],
        **fields,
    )


def _trace(solver: Solver, found: SampleSize, n_last: int | None) -> Curve:
    """The rate from well below the answer to well above it."""
    study = solver.study
    shown = found.simulated.n if found.simulated else USUAL_CENTRE
    centre = n_last or found.n or shown
    last = min(max(4 * centre, 10 * solver.sizes[0]), solver.sizes[-1])
    first = max(solver.sizes[0], min(found.n or 0, last) // 30)

    def sizes(count: int) -> list[int]:
        return sorted({round(n) for n in np.geomspace(first, last, count).tolist()})

    line = sizes(CURVE_LINE)
    formula = as_published = None
    if solver.formula:
        formula = [solver.formula.rate(n) for n in line]
    if criterion := _published_criterion(solver):
        as_published = [rate_as_published(study, criterion, n, *study.cells[0]) for n in line]
    points = [solver.simulations.short(n) for n in sizes(CURVE_POINTS)]
    return Curve(points, line, formula, as_published)


def _cautions(solver: Solver, found: SampleSize, target: float) -> Iterator[str]:
    seen = found.simulated
    sizes = solver.sizes
    if found.status == "undecided" or (found.n and found.n_high is None):
        yield (
            "The target is within Monte Carlo error of a rate that hardly changes with n, so "
            "simulation cannot settle n. More `replicates=`, or a slightly lower target, may."
        )
    if found.n and seen is None:
        yield (
            f"Data sets of more than {sizes[-1]:,} rows are too costly to simulate for this model. "
            "n comes from the large-sample theory, checked against simulations of smaller ones."
        )
    elif found.n and seen and seen.rate < target:
        yield (
            "The rate shown is that of one simulation. n rests on all those near it and on any "
            "theory that applies, which together are more precise."
        )
    if found.n == sizes[0] > solver.simulations.ladder[0]:
        yield "Smaller samples may do too, but an exact search in them is too slow to simulate."
    if found.status == "not found":
        yield from _extent_of_search(solver, found)
    if seen and seen.failure:
        yield f"{counted(seen.failed, 'fit')} failed, and count as wrong. The first: {seen.failure}"


def _extent_of_search(solver: Solver, found: SampleSize) -> Iterator[str]:
    if narrow := found.narrow:
        yield (
            f"Only the first {narrow.study.width} predictors were searched, since more noise can "
            f"only lower the rate. The highest rate seen was {narrow.best.with_interval}, "
            f"at n = {narrow.best.n:,}."
        )
    tried = (narrow or solver.simulations).done
    yield (
        f"Within its limit of work, the search simulated {counted(len(tried), 'sample size')} "
        f"from {tried[0].n:,} to {tried[-1].n:,}. That is no proof that no n will do."
    )
    if solver.theory.limit is None:
        yield "The limit of the rate as n grows is not known."


def _cuts(searches: list[Solver]) -> Iterator[str]:
    """Every simulation that the time limit ended, since each may have moved the answer."""
    cut = [
        f"at n = {seen.n:,}, after {seen.replicates:,} of {wanted:,}"
        for solver in searches
        for seen in solver.simulations.done
        if seen.replicates < (wanted := solver.simulations.asked[seen.n])
    ]
    if cut:
        yield (
            f"`time_limit=` stopped {counted(len(cut), 'simulation')} early, so the answer depends "
            f"on this machine's speed: {'; '.join(cut)} replicates."
        )


def _published_criterion(solver: Solver) -> Criterion | None:
    """The criterion, if eq. 8 or 9 is meant for this study."""
    study = solver.study
    method = solver.theory.method
    rule = method.criterion
    linear = study.is_linear_all_subsets and study.column_count() == study.width
    searches_all = method.is_exact and not study.keep
    printed = rule and rule.name in PUBLISHED and rule.is_built_in
    if linear and searches_all and printed and solver.theory.goal == "exact":
        return rule
    return None
