"""How uncertain a selection is: the weights, the bootstrap and the simulation, as result fields."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from selrate.selection.bootstrap import Resamples, bootstrap
from selrate.selection.reliability import simulate_reliability
from selrate.selection.replicates import Runner
from selrate.selection.result import (
    Bootstrap,
    Coefficient,
    FrequentModel,
    Inclusion,
    RunnerUp,
    share,
)
from selrate.selection.selector import Fit, Selector, coefficient_names
from selrate.selection.weights import Weights, criterion_weights
from selrate.support.progress import progress_bar

FREQUENT_MODELS = 10


def stability(
    selector: Selector,
    fits: list[Fit],
    runners_up: list[RunnerUp],
    runner: Runner,
    resamples: int | None,
    replicates: int | None,
) -> dict[str, Any]:
    """The fields of a `Selection` that `replicates=0` leaves empty. `fits` are the best models."""
    best, *others = fits
    fields: dict[str, Any] = {}
    weights = None
    if selector.method.is_exact:
        with progress_bar(runner.progress, " work", unit_scale=True, desc="weights") as bar:
            weights = criterion_weights(selector, fits, bar)
    drawn = None if resamples == 0 else bootstrap(selector, best, runner, resamples)
    if selector.design.is_weighted and not selector.family.least_squares:
        runner.notes.append("Weights define no law to draw from, so reliability is not simulated.")
    elif replicates != 0 and not best.separated:
        fields["reliability"] = simulate_reliability(selector, best, runner, replicates)
    fields["estimates"] = _estimates(selector, best, weights, drawn)
    fields["inclusion"] = {
        term.name: _inclusion(j, weights, drawn) for j, term in enumerate(selector.design.terms)
    }
    if drawn:
        fields["bootstrap"] = _summary(selector, best, drawn, runner.seed)
    if weights:
        fields["weight"] = weights.of(best.value)
        fields["weights_cover"] = weights.cover
        fields["runners_up"] = [
            replace(
                other,
                weight=weights.of(fit.value),
                bootstrap=drawn.models[tuple(fit.model)] / drawn.total if drawn else None,
            )
            for other, fit in zip(runners_up, others, strict=True)
        ]
    return fields


def _inclusion(term: int, weights: Weights | None, drawn: Resamples | None) -> Inclusion:
    weight = weights.inclusion.item(term) if weights else None
    if not drawn:
        return Inclusion(weight, None, None)
    holding = sum(count for model, count in drawn.models.items() if model[term])
    return Inclusion(weight, *share(holding, drawn.total))


def _estimates(
    selector: Selector, best: Fit, weights: Weights | None, drawn: Resamples | None
) -> dict[str, Coefficient]:
    (full,) = selector.fit(selector.largest[None])
    in_full, in_best = selector.estimates([full, best])
    columns = {"full": in_full, "full_se": selector.standard_errors(full), "selected": in_best}
    if weights:
        columns["averaged"] = weights.estimates
    table = pd.DataFrame(columns, list(coefficient_names(selector.design))).where(np.isfinite)
    if drawn:
        # No value is interpolated, since one may be infinite. A coefficient may be NaN throughout.
        estimates = drawn.estimates or [in_full * np.nan]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = np.nanquantile(estimates, [0.5, 0.025, 0.975], 0, method="inverted_cdf")
        table[["median", "low", "high"]] = found.T
    return {name: Coefficient(**row) for name, row in table.to_dict("index").items()}


def _summary(selector: Selector, best: Fit, drawn: Resamples, seed: int) -> Bootstrap:
    return Bootstrap(
        *share(drawn.models[tuple(best.model)], drawn.total),
        models=[
            FrequentModel(selector.names(model), *share(count, drawn.total))
            for model, count in drawn.models.most_common(FREQUENT_MODELS)
        ],
        resamples=drawn.total,
        failed=drawn.total - drawn.models.total(),
        separated=drawn.separated,
        seed=seed,
    )
