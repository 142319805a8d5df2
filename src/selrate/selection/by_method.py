"""Selection by a study's method, such as backward elimination or the lasso, on a user's design."""

import itertools

import numpy as np

from selrate.generate.streams import Streams
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.selection.selector import DATA_KEY, Batch, Fit, Selector
from selrate.support.arrays import Floats, Ints, Keys
from selrate.support.errors import InputError
from selrate.support.wording import listing


def _check(selector: Selector) -> None:
    """Refuse what the design has and the method lacks."""
    design = selector.design
    method = selector.method
    if not method.fits(design.family):
        raise InputError(f"{method.name} does not fit {design.family.name} models.")
    if (method.folds or 0) > len(design.y):
        raise InputError(f"{method.name} has more folds than the data have rows.")
    interactions = [term.name for term in design.terms if term.requires]
    wide = [term.name for term in design.terms if len(term.columns) > 1]
    lacks = {
        "weights": design.is_weighted,
        "an offset": design.offset is not None,
        # A method gives all the folds of a data set the same trials.
        "`trials=` that differ by row": (
            np.ndim(design.trials) and (method.cross_validates or method.searcher.standardises)
        ),
        f"interactions that need their main effects ({listing(interactions)})": interactions,
        f"factors, or other terms of several columns ({listing(wide)})": (
            wide and not method.searcher.factors
        ),
        "collinear columns, such as a full set of dummies": len(selector.parts) > 1,
    }
    for what, found in lacks.items():
        if found:
            raise InputError(
                f"{method.name} cannot take {what}. The best subset by a criterion can."
            )


def work(selector: Selector) -> float:
    """Roughly what one data set costs."""
    n, p = selector.design.x.shape
    return selector.method.work(n, p, selector.family) + n * p * p


def on_data(selector: Selector, seed: int) -> Fit:
    """The seed deals the folds."""
    _check(selector)
    keys = DATA_KEY
    if selector.method.cross_validates:
        keys = Streams.open(seed, ["folds"], range(1)).states
    found = _run(selector, selector.design.x.T[None], selector.design.standard_y[None], keys)
    if found.failures:
        raise InputError(f"{selector.method.name} failed on these data: {found.failures[0]}.")
    return _fitted(selector, found, None)[0]


def on_resamples(
    selector: Selector, rows: Ints, batch: Batch, keys: Keys
) -> tuple[list[Fit], list[bool]]:
    """The selected models' fits, and whether the method succeeded.

    `rows` lists those of each resample, and `batch` is the same as the selector holds them.
    """
    found = _run(selector, selector.design.x[rows].mT, selector.design.standard_y[rows], keys)
    return _fitted(selector, found, batch), [r not in found.failures for r in range(len(rows))]


def on_simulated(selector: Selector, truth: Fit, streams: Streams) -> Selections:
    """On a response from `truth` for each stream, at the design's X."""
    y = selector.draw(truth, streams)
    x = selector.design.x.T
    return _run(selector, np.broadcast_to(x, (len(y), *x.shape)), y, streams.fork("ties").states)


def _run(selector: Selector, x: Floats, y: Floats, keys: Keys) -> Selections:
    """x is data sets × columns × n.

    To a method this is a study. In a linear one the full model's fit stands for the truth, so that
    the sums of squares are of its residuals, which rounding would lose in those of y.
    """
    method = selector.method
    family = selector.family
    beta = np.zeros(x.shape[1])
    if family.least_squares:
        beta = selector.fit(selector.largest[None])[0].coefficients[0, 1:]
    model = Model(
        family,
        n=y.shape[1],
        predictors=selector.design.groups,
        kept=selector.kept,
        has_intercept=True,
        has_constant=True,
        nested=False,
        beta=beta,
        intercept=np.zeros(()),
        penalty=lambda criterion, family=family: selector.penalty_of(family),
        centres=np.zeros_like(beta),  # the design is standardised
    )
    if family.least_squares:
        noise = y - beta @ x
        columns = np.concatenate([noise[:, None], x], axis=1)
        means = columns.mean(axis=-1)
        rows = columns - means[..., None]
        factor = np.linalg.cholesky(rows @ rows.mT)
        block = {"rows": rows, "means": means, "factor": factor, "keys": keys}
        data: DataSets = LinearDataSets(model, block, 1.0, {})
    else:
        data = DataSets(model, {"x": x, "y": y[:, None], "keys": keys})
    select = method.searcher.function
    return select(data, [method])[0] if method.searcher.together else select(data, method)


def _fitted(selector: Selector, found: Selections, batch: Batch) -> list[Fit]:
    """A penalised method's own estimates, and otherwise those of the selected models."""
    design = selector.design
    models = found.selected(len(design.terms)) | selector.kept
    if found.coefficients is None or found.intercept is None or not design.family.is_plain:
        return selector.fit(models, batch)
    # Only the user's own data need the deviance, so it is of the design's rows. There is no value.
    predictors = found.intercept[:, None] + found.coefficients @ design.x.T
    deviances = design.family.deviance(design.standard_y, predictors).sum(axis=1).tolist()
    coefficients = np.column_stack([found.intercept, found.coefficients])[:, None]
    fits = list(map(Fit, models, itertools.repeat(0.0), deviances, coefficients))
    if found.separated is None or not found.separated.any():
        return fits
    # SCAD and MCP stop at some point on the way to infinity. The refit shows the limit.
    choices = zip(fits, selector.fit(models, batch), found.separated, strict=True)
    return [refit if separated else fit for fit, refit, separated in choices]
