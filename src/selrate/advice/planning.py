"""The sample size at which a selection is reliable enough (Chaurasia §6.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from selrate.curves.of_study import rate_as_published
from selrate.curves.published import PUBLISHED, published_sample_size
from selrate.curves.sample_size import (
    Estimate,
    SampleSize,
    Solver,
    noise_predictors,
    study_without_n,
)
from selrate.model.criteria import Criterion
from selrate.model.study import DEFAULT_SEED, MAX_REPLICATES, SubsetStudy
from selrate.support.errors import InputError

if TYPE_CHECKING:
    from selrate.advice.pilot import Pilot, PilotSummary
    from selrate.datasets.datafile import Data

MIN_REPLICATES = 100
MARGIN = 0.5  # standard errors; enough that the first n tried usually passes
CURVE_POINTS, CURVE_LINE = 12, 80
_PILOT_KEYS = ("truth", "exclude", "factors", "numeric", "file_format")


@dataclass(frozen=True)
class Curve:
    """Reliability against n: simulated points and, at the sizes `n`, whichever lines apply."""

    points: list[Estimate]
    n: list[int]
    formula: list[float] | None
    published: list[float] | None


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The result of `plan`. `dataclasses.asdict` gives what `selrate plan --json` prints."""

    criterion: str
    reliability: float
    status: str
    """`reached`, or why there is no n: `unreachable`, `undecided` or `not found`."""
    n: int | None = None
    rate: float | None = None
    low: float | None = None
    high: float | None = None
    """`low` to `high` is the 95% Wilson interval of the rate simulated at n."""
    overfit: float | None = None
    underfit: float | None = None
    replicates: int | None = None
    separated: int | None = None
    failed: int | None = None
    n_low: int | None = None
    n_high: int | None = None
    """Where the rate may cross the target, given that interval. None: it may be any larger n."""
    n_last: int | None = None
    """If the rate falls below the target again, about the last n that reaches it."""
    best: Estimate | None = None
    """Without an n, the simulation at the most promising size, if there was one."""
    limit: float | None = None
    limit_low: float | None = None
    limit_high: float | None = None
    """The rate as n → ∞, with a 95% interval if it was simulated. None if it is not known."""
    published_n: int | None = None
    """Eq. 11 or 12. None if it has no solution, or the paper has no formula for this case."""
    published: Estimate | None = None
    """What `published_n` delivers, from a tenth of the replicates."""
    pilot: "PilotSummary | None" = None
    curve: Curve | None = None
    notes: list[str]


def plan(
    *,
    reliability: float,
    p: int | None = None,
    beta: Sequence[float] | None = None,
    criterion: str | Criterion = "bic",
    pilot: "Data | None" = None,
    response: str | None = None,
    replicates: int | None = None,
    time_limit: float = 5.0,
    curve: bool = False,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    **settings: Any,
) -> Plan:
    """The smallest n at which `criterion` picks exactly the true model with this probability.

    The model is `p`, `beta` and further keys of `SubsetStudy`, such as `design` or `sigma`. Or it
    is estimated from `pilot`, a file or DataFrame with a column `response`; `settings` are then
    `family`, `truth` (the true predictors), and `exclude`, `factors`, `numeric` and `file_format`
    as in `select`. Each simulation ends after `time_limit` seconds, with a wider interval.
    `curve` also traces reliability against n.
    """
    _check(replicates, time_limit, settings)
    settings |= {key: value for key, value in (("p", p), ("beta", beta)) if value is not None}
    source = _read_pilot(pilot, response, settings)
    study = (
        source.study(criterion) if source else study_without_n({"criteria": criterion} | settings)
    )
    replicates = replicates and int(replicates)
    solver = Solver(
        study, replicates=replicates, margin=MARGIN, seed=seed, threads=threads, seconds=time_limit
    )
    found, rule = solver.solve(reliability), study.criteria[0]
    fields = _answer(solver, found, reliability) | _published(solver, reliability)
    if limit := found.limit:
        fields |= {"limit": limit.rate, "limit_low": limit.low, "limit_high": limit.high}
    if source:
        spread = source.sensitivity(rule, reliability, found.n, seed) if found.n else None
        fields["pilot"] = source.summary(spread)
    if curve:
        fields["curve"] = _curve(solver, found, fields.get("n_last"))
    notes = [
        *_cautions(solver, found, reliability, fields),
        *(source.design.notes if source else ()),
    ]
    return Plan(
        criterion=rule.label, reliability=reliability, status=found.status, notes=notes, **fields
    )


def _check(replicates: int | None, time_limit: float, settings: dict[str, Any]) -> None:
    if replicates is not None and not MIN_REPLICATES <= replicates <= MAX_REPLICATES:
        raise InputError(f"replicates: from {MIN_REPLICATES} to {MAX_REPLICATES:,}")
    if not 0 < time_limit < np.inf:
        raise InputError(f"time limit: expected a positive number of seconds, got {time_limit}")
    if "n" in settings:
        raise InputError("n is what plan finds; for the rate at a given n, use rate")


def _read_pilot(
    pilot: "Data | None", response: str | None, settings: dict[str, Any]
) -> "Pilot | None":
    if pilot is None:
        if response is not None or set(_PILOT_KEYS) & set(settings):
            raise InputError("--response, --truth and the options of a data file need --pilot")
        if missing := [key for key in ("p", "beta") if key not in settings]:
            raise InputError(f"--{missing[0]} is missing: give --p and --beta, or --pilot")
        return None
    if response is None:
        raise InputError("--pilot needs --response, the column to predict")
    if clash := sorted(set(settings) - {"family", *_PILOT_KEYS}):
        raise InputError(f"--pilot gives the whole model, so leave out --{', --'.join(clash)}")
    from selrate.advice.pilot import Pilot  # pandas is slow to load

    return Pilot.read(pilot, response, **settings)


def _answer(solver: Solver, found: SampleSize, target: float) -> dict[str, Any]:
    if not (found.n and found.estimate):
        return {"best": found.estimate}
    first, last = solver.plausible(target, found.estimate)
    stays = found.limit.low > target if found.limit else solver.guide.noisy
    n_last = None if stays else solver.guide.fall(target, found.n)
    return vars(found.estimate) | {"n_low": first, "n_high": last, "n_last": n_last}


def _has_published(study: SubsetStudy) -> bool:
    rule = study.criteria[0]
    same_rule = rule.name in PUBLISHED and rule.is_built_in
    return same_rule and study.family == "linear" and study.candidates == "all-subsets"


def _published(solver: Solver, target: float) -> dict[str, Any]:
    study, sizes = solver.study, solver.guide.rungs
    if not _has_published(study):
        return {}
    n = published_sample_size(study.criteria[0].name, study.width, noise_predictors(study), target)
    possible = n is not None and sizes[0] <= n <= sizes[-1]
    return {"published_n": n, "published": solver.sketch(n) if n and possible else None}


def _cautions(
    solver: Solver, found: SampleSize, target: float, fields: dict[str, Any]
) -> Iterator[str]:
    shown = found.estimate
    if shown and shown.replicates < solver.replicates(shown.n):
        yield (
            f"The simulation stopped after {shown.replicates:,} of {solver.replicates(shown.n):,} "
            f"replicates, at --time-limit {solver.seconds:g} seconds."
        )
    if found.status == "undecided" or (found.n and fields["n_high"] is None):
        yield (
            "The target is within Monte Carlo error of the highest rate there is, so simulation "
            "cannot settle n. More --replicates, or a slightly lower target, may."
        )
    if found.n and shown and shown.rate < target:
        yield "Here the formula is more precise than the simulation, and n is the formula's."
    if found.status == "not found":
        yield f"The search covers n up to {solver.guide.rungs[-1]:,} for this model."
    if found.limit is None and not found.n:
        yield "The limit as n grows is not known for this model and penalty."


def _curve(solver: Solver, found: SampleSize, n_last: int | None) -> Curve:
    guide, study = solver.guide, solver.study
    centre = n_last or (found.estimate.n if found.estimate else 300)
    first = max(guide.rungs[0], (found.n or 0) // 30)
    last = min(max(4 * centre, 10 * first), guide.rungs[-1])

    def sizes(count: int) -> list[int]:
        return sorted({round(n) for n in np.geomspace(first, last, count).tolist()})

    line, rule = sizes(CURVE_LINE), study.criteria[0]
    return Curve(
        points=[solver.sketch(n) for n in sizes(CURVE_POINTS)],
        n=line,
        formula=None if guide.noisy else [guide(n) for n in line],
        published=[rate_as_published(study, rule, n, *study.cells[0]) for n in line]
        if _has_published(study)
        else None,
    )
