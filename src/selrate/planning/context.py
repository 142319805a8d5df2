"""What stands beside a plan's n: the paper's answer, the curve around it, and cautions."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from selrate.curves.of_study import rate_as_published
from selrate.curves.published import PUBLISHED, published_sample_size
from selrate.planning.result import Curve
from selrate.planning.sample_size.solver import SampleSize, Solver
from selrate.studies.criteria import Criterion
from selrate.support.wording import counted

CURVE_POINTS, CURVE_LINE = 12, 80


def published(solver: Solver, target: float) -> dict[str, Any]:
    """The fields of `Plan` that give the paper's n, and what it delivers."""
    if not (criterion := _published_criterion(solver)):
        return {}
    simulations, noise = solver.simulations, len(solver.theory.noise_sizes)
    n = published_sample_size(criterion.name, simulations.study.width, noise, target)
    possible = n is not None and simulations.sizes[0] <= n <= simulations.sizes[-1]
    return {"published_n": n, "published": simulations.short(n) if n and possible else None}


def trace(solver: Solver, found: SampleSize, n_last: int | None) -> Curve:
    simulations, study = solver.simulations, solver.simulations.study
    centre = n_last or found.n or (found.simulated.n if found.simulated else 300)
    last = min(max(4 * centre, 10 * simulations.sizes[0]), simulations.sizes[-1])
    first = max(simulations.sizes[0], min(found.n or 0, last) // 30)

    def sizes(count: int) -> list[int]:
        return sorted({round(n) for n in np.geomspace(first, last, count).tolist()})

    line, criterion = sizes(CURVE_LINE), _published_criterion(solver)
    return Curve(
        points=[simulations.short(n) for n in sizes(CURVE_POINTS)],
        n=line,
        formula=[solver.formula.rate(n) for n in line] if solver.formula else None,
        published=[rate_as_published(study, criterion, n, *study.cells[0]) for n in line]
        if criterion
        else None,
    )


def cautions(solver: Solver, found: SampleSize, target: float) -> Iterator[str]:
    seen, sizes = found.simulated, solver.simulations.sizes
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
            f"The rate shown is that of one simulation. n rests on all those near it"
            f"{' and on theory' * found.uses_theory}, which together are more precise."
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
    if tried := (narrow or solver.simulations).done:
        yield (
            f"Within its limit of work, the search simulated {counted(len(tried), 'sample size')} "
            f"from {tried[0].n:,} to {tried[-1].n:,}. That is no proof that no n will do."
        )
    if solver.theory.limit is None:
        yield "The limit of the rate as n grows is not known."


def cuts(searches: list[Solver]) -> Iterator[str]:
    """Every simulation that the time limit ended, since each may have moved the answer."""
    cut = sorted(item for solver in searches for item in solver.simulations.cuts.items())
    if cut:
        each = "; ".join(f"at n = {n:,}, after {done:,} of {wanted:,}" for n, (done, wanted) in cut)
        yield (
            f"`time_limit=` stopped {counted(len(cut), 'simulation')} early, so the answer depends "
            f"on this machine's speed: {each} replicates."
        )


def _published_criterion(solver: Solver) -> Criterion | None:
    study, rule = solver.simulations.study, solver.theory.method.criterion
    plain = study.response_family.least_squares and study.candidates == "all-subsets"
    plain &= not study.keep
    plain &= study.column_count() == study.width and solver.theory.goal == "exact"
    same = rule and rule.name in PUBLISHED and rule.is_built_in and solver.theory.method.is_exact
    return rule if plain and same else None
