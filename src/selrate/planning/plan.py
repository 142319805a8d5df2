"""The sample size at which a selection is reliable enough (Chaurasia §6.1)."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, get_args

from numpy.typing import ArrayLike

from selrate.planning.options import require_model, study_keys
from selrate.planning.report import report
from selrate.planning.result import Plan
from selrate.planning.sample_size.simulations import Goal, Simulations, study_without_n
from selrate.planning.sample_size.solver import Solver
from selrate.studies.criteria import Criterion
from selrate.studies.methods import BEST_SUBSET, Method, method_of
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.limits import MAX_REPLICATES
from selrate.support.progress import progress_bar
from selrate.support.schema import whole_number

if TYPE_CHECKING:
    from selrate.datasets.datafile import Data, FileFormat, Names

__all__ = ["Plan", "plan"]

MIN_REPLICATES = 100
MARGIN = 0.5  # standard errors; enough that the first n tried usually passes
ASSURANCE = 0.8
# The error of a pilot's estimates dwarfs that of these shorter simulations.
PILOT_EFFORT: dict[str, Any] = {"most": 2000, "work": 1e8, "most_work": 1e9}

_OF_PILOT = {"truth", "assurance", "exclude", "factors", "numeric", "order", "file_format"}
_WITH_PILOT = {"family", "trials", "response", "keep", "replicates", "work_limit"}


def plan(
    *,
    reliability: float,
    p: int | None = None,
    beta: Sequence[Any] | None = None,
    criterion: str | Criterion | Method = "bic",
    search: str = BEST_SUBSET,
    goal: Goal = "exact",
    keep: "Sequence[int] | Names | None" = None,
    family: str | None = None,
    true_family: str | None = None,
    trials: int | None = None,
    theta: float | None = None,
    thresholds: Sequence[float] | None = None,
    categories: int | None = None,
    intercept: float | None = None,
    errors: str | None = None,
    residuals: Sequence[float] | None = None,
    sigma: float | None = None,
    snr: float | None = None,
    design: str | None = None,
    covariance: str | ArrayLike | None = None,
    rho: float | None = None,
    correlation: str | None = None,
    margins: Any = None,
    x: Any = None,
    candidates: str | None = None,
    p_true: int | None = None,
    pilot: "Data | None" = None,
    response: str | None = None,
    truth: "Names | None" = None,
    assurance: float | None = None,
    exclude: "Names | None" = None,
    factors: "Names | None" = None,
    numeric: "Names | None" = None,
    order: Any = None,
    file_format: "FileFormat | None" = None,
    replicates: int | None = None,
    time_limit: float | None = None,
    work_limit: float | None = None,
    curve: bool = False,
    seed: int = DEFAULT_SEED,
    threads: int = 1,
    progress: bool = False,
    **settings: Any,
) -> Plan:
    """The smallest n at which a method picks the true model with a given probability.

    Describe the model with `p`, `beta` and the options of `rate`, or estimate it from `pilot`.

    Parameters
    ----------
    reliability
        The probability wanted, such as 0.8.
    p, beta, criterion, search
        As for `rate`: the number of predictors, the first ones' coefficients, and the method.
    goal
        `exact`: the true predictors and no others. `retain`: all of them, whatever else.
    keep
        Predictors that every model holds: their numbers from 1, or a pilot's columns.
    family, trials, true_family, theta, thresholds, categories, intercept
        The response, as for `rate`. A pilot takes only the first two.
    errors, residuals, sigma, snr
        The errors, as for `rate`.
    design, covariance, rho, correlation, margins, x, candidates, p_true
        The predictors and the models, as for `rate`. A fixed `x` gives its first n rows.
    pilot, response
        A file or DataFrame, and the column to predict. With no pilot, `response` is `rate`'s.
    truth
        The pilot's true predictors. By default, those that BIC selects in it.
    assurance
        The probability that n is enough, given the error of the pilot's estimates: 0.8 by default.
    exclude, factors, numeric, order, file_format
        How to read the pilot, as for `select`.
    replicates
        Of each full simulation. By default, what a fixed amount of work pays for.
    time_limit
        Seconds after which to end each simulation. The answer then depends on the machine, and
        `notes` lists every cut. By default there is none.
    work_limit
        The most work that one exact search may take.
    curve
        Also trace reliability against n, for `selrate.render.plan.plot_plan`.
    seed, threads, progress
        As for `simulate`.
    **settings
        Those of a plugin's family.

    Returns
    -------
    Plan

    Examples
    --------
    >>> found = plan(p=10, beta=[3, 2], criterion="bic", reliability=0.8)
    >>> found.status, found.n, found.published_n
    ('reached', 148, 159)
    """
    keywords = dict(locals())
    keys = study_keys(keywords)
    given = {key: value for key, value in keywords.items() if value is not None}
    _check(given, keys)
    method: dict[str, Any] = {"methods": [method_of(search, criterion)]}
    effort: dict[str, Any] = {
        "seed": whole_number("seed", seed),
        "threads": whole_number("threads", threads, 1),
        "seconds": time_limit,
    }
    if replicates is not None:
        effort["replicates"] = whole_number(
            "replicates", replicates, MIN_REPLICATES, MAX_REPLICATES
        )
    if pilot is not None:
        effort |= PILOT_EFFORT

    with progress_bar(progress) as advance:

        def solver_of(study: SubsetStudy) -> Solver:
            return Solver(Simulations(study, goal, progress=advance, **effort), MARGIN)

        if pilot is None:
            solver = solver_of(study_without_n(keys | method))
            return report([solver], solver.solve(reliability), reliability, curve)

        # pandas is slow to load
        from selrate.planning.pilot.assurance import assure
        from selrate.planning.pilot.reading import read_pilot

        if work_limit is not None:
            method["work_limit"] = work_limit
        source = read_pilot(given)
        return assure(source, method, solver_of, reliability, assurance or ASSURANCE, curve)


def _check_between(key: str, value: Any, most: float, kind: str) -> None:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 < float(value) < most):
        raise InputError(f"`{key}=` must be {kind} (got {value!r})")


def _check(given: dict[str, Any], keys: dict[str, Any]) -> None:
    probability = "between 0 and 1, such as 0.8"
    _check_between("reliability", given.get("reliability"), 1, probability)
    _check_between("assurance", given.get("assurance", ASSURANCE), 1, probability)
    if "time_limit" in given:
        _check_between("time_limit", given["time_limit"], math.inf, "a positive number of seconds")
    if given.get("goal") not in get_args(Goal):
        raise InputError(f"`goal=` is exact or retain, not {given.get('goal')!r}")
    if "pilot" not in given:
        if given.keys() & _OF_PILOT:
            raise InputError("`truth=`, `assurance=` and the options of a data file need `pilot=`")
        require_model(keys, "p", hint=": give `p=` and `beta=`, or `pilot=`")
    elif "response" not in given:
        raise InputError("`pilot=` needs `response=`, the column to predict")
    elif clash := [f"`{key}=`" for key in sorted(keys.keys() - _WITH_PILOT)]:
        raise InputError(f"`pilot=` gives the whole model, so leave out {', '.join(clash)}")
