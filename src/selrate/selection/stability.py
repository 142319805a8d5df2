"""How uncertain a selection is: the weights, the bootstrap and the simulation, as result fields."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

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
from selrate.selection.selector import Fits, Progress, Selector, coefficient_names
from selrate.selection.weights import Weights, criterion_weights
from selrate.support.arrays import Flags
from selrate.support.wording import counted

FREQUENT_MODELS = 10


def stability(
    selector: Selector,
    fits: Fits,
    runners_up: list[RunnerUp],
    runner: Runner,
    *,
    resamples: int | None,
    replicates: int | None,
    progress: Progress,
) -> dict[str, Any]:
    """The fields of a `Selection` that `replicates=0` leaves empty. `fits` are the best models."""
    design = selector.design
    best = fits[:1]
    weights = criterion_weights(selector, fits, progress) if selector.method.is_exact else None
    drawn = None if resamples == 0 else bootstrap(selector, best, runner, resamples)
    reliability = None
    if design.weights is not None and not selector.family.least_squares:
        runner.notes.append("Weights define no law to draw from, so reliability is not simulated.")
    elif replicates != 0 and not best.separated[0]:
        reliability = simulate_reliability(selector, best, runner, replicates)
    inclusion = {}
    for j, term in enumerate(design.terms):
        found = share(int(drawn.models[:, j].sum()), len(drawn.models)) if drawn else (None, None)
        inclusion[term.name] = Inclusion(float(weights.inclusion[j]) if weights else None, *found)
    fields = {
        "inclusion": inclusion,
        "estimates": _estimates(selector, best, weights, drawn),
        "bootstrap": _summary(selector, best, drawn, runner.seed) if drawn else None,
        "reliability": reliability,
    }
    if not weights:
        return fields
    return fields | {
        "weight": weights.of(best.values[0]),
        "weights_cover": _cover(weights),
        "runners_up": [
            replace(
                other,
                weight=weights.of(other.value),
                bootstrap=_count(drawn, model) / len(drawn.models) if drawn else None,
            )
            for other, model in zip(runners_up, fits.models[1:], strict=False)
        ],
    }


def _cover(weights: Weights) -> str:
    if weights.models is None:
        return "all models"
    if weights.best:
        return f"the best {counted(weights.models, 'model')} only"
    return f"only the {counted(weights.models, 'good model')} that a limited search found"


def _count(drawn: Resamples, model: Flags) -> int:
    return int(((drawn.models == model).all(axis=1) & drawn.solved).sum())


def _estimates(
    selector: Selector, best: Fits, weights: Weights | None, drawn: Resamples | None
) -> dict[str, Coefficient]:
    full = selector.fit(selector.subsets.largest()[None])
    columns = {
        "full": selector.estimates(full)[0],
        "full_se": selector.standard_errors(full),
        "selected": selector.estimates(best)[0],
    }
    if weights:
        columns["averaged"] = weights.estimates
    columns = {key: np.where(np.isfinite(each), each, np.nan) for key, each in columns.items()}
    if drawn:
        # No value is interpolated, since one may be infinite. A coefficient may be NaN throughout.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            found = np.nanquantile(drawn.estimates, [0.5, 0.025, 0.975], 0, method="inverted_cdf")
        columns |= zip(("median", "low", "high"), found, strict=True)
    return {
        name: Coefficient(**{key: float(each[j]) for key, each in columns.items()})
        for j, name in enumerate(coefficient_names(selector.design))
    }


def _summary(selector: Selector, best: Fits, drawn: Resamples, seed: int) -> Bootstrap:
    total = len(drawn.models)
    models, counts = np.unique(drawn.models[drawn.solved], axis=0, return_counts=True)
    return Bootstrap(
        *share(_count(drawn, best.models[0]), total),
        models=[
            FrequentModel(selector.subsets.names(models[i]), *share(int(counts[i]), total))
            for i in np.argsort(-counts, kind="stable")[:FREQUENT_MODELS]
        ],
        resamples=total,
        failed=total - int(drawn.solved.sum()),
        separated=int(drawn.separated.sum()),
        seed=seed,
    )
