"""`select`: its options, and the fields of its result that need no more than the search."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from selrate.datasets.datafile import Data
from selrate.datasets.options import FileFormat, Names
from selrate.search.masks import TIE
from selrate.selection.design import Design, read_design
from selrate.selection.linear import LinearSelector
from selrate.selection.prediction import FittedModel
from selrate.selection.ranking import Best, best_models, selector_for
from selrate.selection.result import RunnerUp, Selection
from selrate.selection.selector import Selector, coefficient_names
from selrate.studies.criteria import Criterion
from selrate.studies.methods import BEST_SUBSET, METHODS, Method, method_of
from selrate.support.errors import InputError
from selrate.support.limits import (
    MAX_RELIABILITY_REPLICATES,
    MAX_RESAMPLES,
    MAX_RUNNERS_UP,
    WORK_LIMIT,
)
from selrate.support.progress import progress_bar
from selrate.support.schema import whole_number
from selrate.support.wording import close_to, counted, listing


def select(
    data: Data,
    response: str | None = None,
    *,
    formula: str | None = None,
    family: str = "linear",
    search: str = BEST_SUBSET,
    criterion: str | Criterion = "bic",
    keep: Names = (),
    exclude: Names = (),
    factors: Names = (),
    numeric: Names = (),
    offset: str | None = None,
    weights: str | None = None,
    trials: str | int | None = None,
    order: Names = (),
    file_format: FileFormat | None = None,
    runners_up: int = 5,
    bootstrap: int | None = None,
    replicates: int | None = None,
    seed: int = 0,
    work_limit: float = WORK_LIMIT,
    time_limit: float | None = None,
    threads: int = 1,
    progress: bool = False,
) -> Selection:
    """Select among a data set's terms, by default exactly, and say how uncertain the choice is.

    Every model has an intercept, and is fitted to the same rows.

    Parameters
    ----------
    data : DataFrame or path
        Delimited text, which may be compressed, or an xlsx, Stata, SPSS or Parquet file.
    response : str
        The column to predict. Every other usable column is a term.
    formula : str
        In place of `response`, such as ``"y ~ a*b + log(c) + offset(log(t))"``. An interaction
        enters only with its main effects. Each part means what it does in R.
    family : str
        linear, logistic, poisson, binomial, negative-binomial, ordinal or multinomial.
    search : str
        best-subset, or a study's search: forward, backward, stepwise, lasso, scad and so on.
    criterion : str or Criterion
        A built-in name, such as "aic", or your own as "name=formula". The other searches may also
        take folds or a level for p-values, as "cv10" or "p0.157".
    keep, exclude : str or list of str
        Terms that every model holds; columns that none does.
    factors, numeric : str or list of str
        Columns to take as levels, or as numbers, whatever they look like.
    offset, weights : str
        A column to add to the linear predictor; a column of prior weights, as in R.
    trials : str or int
        A binomial response's totals: a column, or one number.
    order : str or list of str
        The response's categories, from the lowest or from the baseline.
    file_format : FileFormat
        What a file does not say about itself.
    runners_up : int
        How many of the next best models to list.
    bootstrap : int
        How many resamples to select on. By default 1,000, and fewer for large problems.
    replicates : int
        How many data sets to simulate for the reliability. 0 also skips the weights and the
        bootstrap, unless `bootstrap` is given.
    seed : int
    work_limit : float
        The limit of one search, in passes over one value. 1e11 takes about a minute.
    time_limit : float
        Seconds after which the bootstrap, and then the simulation, end early and say so.
    threads : int
        They change no result.
    progress : bool
        Show bars during long work.

    Returns
    -------
    Selection

    Raises
    ------
    InputError
        Naming the cause, for data that cannot give an answer or a search that meets its limit.

    Examples
    --------
    >>> import pandas as pd
    >>> rng = np.random.default_rng(0)
    >>> data = pd.DataFrame(rng.normal(size=(100, 3)), columns=["a", "b", "c"])
    >>> data["y"] = data.a + data.a * data.b + rng.normal(size=100)
    >>> select(data, formula="y ~ a*b + c", replicates=0).selected
    ['a', 'b', 'a:b']
    """
    method = _method(search, criterion)
    runners_up = whole_number("runners_up", runners_up, 0, MAX_RUNNERS_UP)
    if bootstrap is not None:
        bootstrap = whole_number("bootstrap", bootstrap, 0, MAX_RESAMPLES)
    if replicates is not None:
        replicates = whole_number("replicates", replicates, 0, MAX_RELIABILITY_REPLICATES)
    seed = whole_number("seed", seed)
    threads = whole_number("threads", threads, 1)
    for name, limit in (
        ("work_limit", work_limit),
        ("time_limit", 0 if time_limit is None else time_limit),
    ):
        if isinstance(limit, bool) or not isinstance(limit, Real) or not limit >= 0:
            raise InputError(f"`{name}=` must be a number, at least 0 (got {limit!r}).")
    design = read_design(
        data,
        response,
        family,
        file_format,
        formula=formula,
        keep=keep,
        exclude=exclude,
        factors=factors,
        numeric=numeric,
        offset=offset,
        weights=weights,
        trials=trials,
        order=order,
    )
    selector = selector_for(design, method)
    with progress_bar(progress, " work", unit_scale=True, desc="search", total=work_limit) as bar:
        best = best_models(selector, 1 + runners_up, work_limit, bar, seed)
    fields = _fields(selector, best)
    if replicates != 0 or bootstrap:
        # These load numba, without which a small search is over sooner.
        from selrate.selection.replicates import Runner
        from selrate.selection.stability import stability

        runner = Runner(seed, best.work, work_limit, time_limit, threads, progress, fields["notes"])
        fields |= stability(
            selector, best.fits, fields["runners_up"], runner, bootstrap, replicates
        )
    return Selection(**fields)


def selected_by_bic(design: Design) -> list[str]:
    selector = selector_for(design, Method.parse("bic"))
    return selector.names(best_models(selector, 1, WORK_LIMIT).fits[0].model)


def _method(search: str, criterion: str | Criterion) -> Method:
    search = str(search).lower()
    searches = [name for name, searcher in METHODS.items() if searcher.rules]
    if search not in searches:
        raise InputError(f"`search=`: unknown search {search!r}: {close_to(search, searches)}")
    try:
        if search != BEST_SUBSET:
            return method_of(search, criterion)
        return Method.of(Criterion.parse(criterion))
    except InputError as error:
        raise InputError(f"`criterion=`: {error}") from None


def _fields(selector: Selector, found: Best) -> dict[str, Any]:
    design = selector.design
    family = selector.family
    method = selector.method
    best, *others = found.fits
    selected = selector.names(best.model)
    scored = method.criterion == selector.criterion and not method.searcher.standardises
    sigma = design.y_scale * selector.sigma(best) if isinstance(selector, LinearSelector) else None
    theta = dict(zip(family.nuisance, best.nuisance.tolist(), strict=False)).get("theta")
    separation = selector.separating_terms(best) if best.separated or found.separated else []
    held = {None, *selected}
    (estimates,) = selector.estimates([best]).tolist()
    return {
        "response": design.response,
        "family": family.name,
        "search": method.search,
        "criterion": method.label.removeprefix(f"{method.searcher.label}, "),
        "selected": selected,
        "value": best.value if scored else None,
        "parameters": int(family.parameters(best.model[design.groups].sum(), True)),
        "deviance": best.deviance * design.y_scale * design.y_scale,
        "sigma": sigma,
        "theta": math.inf if family.at_boundary(best.nuisance[None]) else theta,
        "coefficients": {
            name: value if math.isfinite(value) else math.nan
            for (name, term), value in zip(
                coefficient_names(design).items(), estimates, strict=True
            )
            if term in held
        },
        "runners_up": [
            RunnerUp(selector.names(other.model), other.value, max(other.value - best.value, 0.0))
            for other in others
        ],
        "rows": len(design.y),
        "dropped_rows": [r if isinstance(r, int) else str(r) for r in design.dropped.tolist()],
        "missing": design.missing,
        "candidates": [term.name for term in design.terms],
        "kept": [term.name for term in design.terms if term.kept],
        "factors": {term.name: list(term.levels) for term in design.terms if term.levels},
        "categories": list(design.categories),
        "set_aside": design.set_aside,
        "separation": separation,
        "notes": [*design.notes, *_cautions(selector, found), *selector.cautions(best)],
        "model": FittedModel(design, best),
    }


def _cautions(selector: Selector, found: Best) -> Iterator[str]:
    best, *others = found.fits
    if others and others[0].value - best.value <= TIE:
        other = listing(selector.names(others[0].model), 40) or "the intercept alone"
        yield f"The best model is tied with another ({other}); the choice is arbitrary."
    if not found.complete:
        yield (
            "The selected model is shown to be the best, but only "
            f"{counted(len(others), 'model')} after it could be ranked within `work_limit=`."
        )
    for names in selector.design.dummy_sets:
        yield f"{listing(names, 40)} add up to 1, so no model holds them all."
    if (ineligible := np.isinf(selector.penalty)).any():
        fewest = selector.family.parameters(ineligible.argmax(), True)
        yield (
            f"Models of {fewest} or more parameters are ineligible: they leave "
            f"{selector.criterion.label} no degrees of freedom."
        )
