"""The exact best subset of a data set, its runners-up, and how reliable the choice is."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from selrate.advice.design import Design, read_design
from selrate.advice.fits import Fit, Selector, in_data_units
from selrate.advice.glm import GlmSelector
from selrate.advice.limits import MAX_SEARCH_WORK
from selrate.advice.linear import CvSelector, LinearSelector
from selrate.advice.reliability import Reliability, replicates_for, simulate_reliability
from selrate.advice.subsets import Subsets
from selrate.datasets.datafile import Data, FileFormat, Names
from selrate.model.criteria import Criterion
from selrate.search.ranking import TIE
from selrate.support.errors import InputError
from selrate.support.wording import listing

INTERCEPT = "(Intercept)"
MAX_RUNNERS_UP = 100
_OVERDISPERSED = 2.0


@dataclass(frozen=True)
class RunnerUp:
    """A model, its criterion value, and how far that is above the selected model's."""

    selected: list[str]
    value: float
    gap: float


@dataclass(frozen=True)
class Selection:
    """The result of `select`. `dataclasses.asdict` gives what `selrate select --json` prints."""

    response: str
    family: str
    criterion: str
    selected: list[str]
    """Names of columns, in the data's order. The intercept is always in the model."""
    value: float
    parameters: int
    deviance: float
    """RSS in a linear model."""
    sigma: float | None
    coefficients: dict[str, float]
    """In the data's units. NaN where separation leaves no finite estimate."""
    runners_up: list[RunnerUp]
    reliability: Reliability | None
    """None with `replicates=0`, or if the selected model separates the response."""
    rows: int
    """How many rows every model was fitted to."""
    dropped_rows: list[int | str]
    """Line numbers of a file, or index labels of a DataFrame."""
    missing: dict[str, int]
    candidates: list[str]
    kept: list[str]
    factors: dict[str, list[str]]
    """Each factor's levels, the baseline first."""
    set_aside: dict[str, str]
    separation: list[str]
    """Columns that together predict some responses perfectly."""
    notes: list[str]


def select(
    data: Data,
    response: str,
    *,
    family: str = "linear",
    criterion: str | Criterion = "bic",
    keep: Names = (),
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
    file_format: FileFormat | None = None,
    runners_up: int = 5,
    replicates: int | None = None,
    seed: int = 0,
    time_limit: float = 30.0,
    threads: int = 1,
    progress: bool = False,
) -> Selection:
    """Find the best of all subsets of the columns of a delimited file or a DataFrame.

    Every model has an intercept and the `keep` columns, and is fitted to the same rows.
    `factors` and `numeric` override what a column is taken for. Reliability is simulated from
    `replicates` responses (0 for none), or as many as `time_limit` seconds allow.
    Raises InputError, naming the cause, for data that cannot give an answer.
    """
    rule = _criterion(criterion)
    if not 0 <= runners_up <= MAX_RUNNERS_UP:
        raise InputError(f"--runners-up must be from 0 to {MAX_RUNNERS_UP}.")
    roles = {"keep": keep, "exclude": exclude, "factors": factors, "numeric": numeric}
    design = read_design(data, response, family, file_format, **roles)
    selector = _selector(design, family, rule)
    replicates = replicates_for(selector, family, replicates)
    # The second best is always found, since it shows whether the best is tied.
    fits = selector.best(1 + max(runners_up, 1))
    reliability = None
    if replicates and not fits[0].separated:
        reliability = simulate_reliability(
            selector,
            fits[0],
            family,
            replicates=replicates,
            seed=seed,
            time_limit=time_limit,
            threads=threads,
            progress=progress,
        )
    notes = [*design.notes, *_cautions(selector, fits, rule)]
    if reliability and reliability.replicates < replicates:
        notes.append(
            f"The simulation stopped after {reliability.replicates:,} of {replicates:,} "
            f"replicates, at --time-limit {time_limit:g} seconds."
        )
    return _selection(selector, fits[: 1 + runners_up], family, rule, reliability, notes)


def selected_by_bic(design: Design, family: str) -> list[str]:
    selector = _selector(design, family, _criterion("bic"))
    return _names(selector, selector.best(1)[0])


def _criterion(criterion: str | Criterion) -> Criterion:
    try:
        return Criterion.model_validate(criterion)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(f"--criterion: {reason}") from None


def _selector(design: Design, family: str, criterion: Criterion) -> Selector:
    subsets = Subsets.of(design, family, criterion)
    selector: Selector
    if family != "linear":
        selector = GlmSelector(design, subsets, family)
    else:
        selector = (CvSelector if criterion.cross_validates else LinearSelector)(design, subsets)
    if selector.work > MAX_SEARCH_WORK:
        rows, columns = design.x.shape
        what = "cv" if criterion.cross_validates else family
        raise InputError(
            f"With {subsets.free} free terms and {columns} columns, the limit for {what} "
            f"is {int(rows * MAX_SEARCH_WORK / selector.work):,} rows, and there are {rows:,}. "
            "Use fewer rows, or settle some terms with --keep or --exclude."
        )
    return selector


def _cautions(selector: Selector, fits: list[Fit], criterion: Criterion) -> Iterator[str]:
    best, penalty = fits[0], selector.subsets.penalty
    if len(fits) > 1 and fits[1].value - best.value <= TIE:
        other = listing(_names(selector, fits[1]), 40) or "the intercept alone"
        yield f"The best model is tied with another ({other}); the choice is arbitrary."
    if np.isinf(penalty).any():
        fewest = int(np.isinf(penalty).argmax()) + selector.subsets.always
        yield (
            f"Models of {fewest} or more parameters are ineligible: they leave {criterion.label} "
            "no degrees of freedom."
        )
    if best.separated:
        yield (
            "The selected model separates the response: its deviance is an infimum, some "
            "coefficients are infinite, and reliability cannot be simulated from it."
        )
    if isinstance(selector, GlmSelector) and selector.family == "poisson":
        dispersion = selector.dispersion(best)
        if dispersion > _OVERDISPERSED:
            yield (
                f"The counts vary {dispersion:.1f} times as much as Poisson counts would, so the "
                "criterion favours too large a model and the reliability does not apply."
            )


def _names(selector: Selector, fit: Fit) -> list[str]:
    design = selector.design
    held = np.unique(design.groups[selector.subsets.columns(fit.mask)])
    return [design.terms[term].name for term in held]


def _coefficients(selector: Selector, fit: Fit) -> dict[str, float]:
    design, columns = selector.design, selector.subsets.columns(fit.mask)
    names = np.array([name for term in design.terms for name in term.columns])[columns].tolist()
    values = in_data_units(design, columns) @ [fit.intercept, *fit.slopes[columns]]
    if isinstance(selector, GlmSelector) and fit.separated:
        values[~selector.estimable(fit)] = np.nan
    return dict(zip([INTERCEPT, *names], values.tolist(), strict=True))


def _separation(selector: Selector, best: Fit) -> list[str]:
    if not isinstance(selector, GlmSelector):
        return []
    columns = selector.subsets.columns(best.mask)
    return selector.separating_terms(columns if best.separated else np.ones_like(columns))


def _selection(
    selector: Selector,
    fits: list[Fit],
    family: str,
    criterion: Criterion,
    reliability: Reliability | None,
    notes: list[str],
) -> Selection:
    design, subsets, (best, *others) = selector.design, selector.subsets, fits
    return Selection(
        response=design.response,
        family=family,
        criterion=criterion.label,
        selected=_names(selector, best),
        value=best.value,
        parameters=int(subsets.columns(best.mask).sum()) + subsets.always,
        deviance=best.deviance,
        sigma=best.sigma,
        coefficients=_coefficients(selector, best),
        runners_up=[
            RunnerUp(_names(selector, fit), fit.value, max(fit.value - best.value, 0.0))
            for fit in others
        ],
        reliability=reliability,
        rows=len(design.y),
        dropped_rows=[row if isinstance(row, int) else str(row) for row in design.dropped.tolist()],
        missing=design.missing,
        candidates=[term.name for term in design.terms],
        kept=[term.name for term in design.terms if term.kept],
        factors={term.name: list(term.levels) for term in design.terms if term.levels},
        set_aside=design.set_aside,
        separation=_separation(selector, best),
        notes=notes,
    )
