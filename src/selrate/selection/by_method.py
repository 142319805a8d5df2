"""Selection by a study's method, such as backward elimination or the lasso, on a user's design."""

import numpy as np

from selrate.families import family_named
from selrate.generate.streams import Streams
from selrate.methods.data import DataSets, LinearDataSets, Model, Selections
from selrate.selection.design import Design
from selrate.selection.selector import DATA_KEY, Batch, Fits, Selector, linear_predictor
from selrate.support.arrays import Flags, Floats, Ints, Keys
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
        "weights": design.weights is not None,
        "an offset": design.offset is not None,
        "`trials=` that differ by row": (
            trials_differ(design) and (method.cross_validates or method.searcher.standardises)
        ),
        f"interactions that need their main effects ({listing(interactions)})": interactions,
        f"factors, or other terms of several columns ({listing(wide)})": (
            wide and not method.searcher.factors
        ),
        "collinear columns, such as a full set of dummies": len(selector.subsets.parts) > 1,
    }
    for what, found in lacks.items():
        if found:
            raise InputError(
                f"{method.name} cannot take {what}. The best subset by a criterion can."
            )


def trials_differ(design: Design) -> bool:
    """A method gives all the data sets of a batch, and all their folds, the same trials."""
    return bool(np.ptp(getattr(design.family, "trials", 1)))


def work(selector: Selector) -> float:
    """Roughly what one data set costs."""
    n, p = selector.design.x.shape
    return selector.method.work(n, p, selector.family.least_squares) + n * p * p


def on_data(selector: Selector, seed: int) -> Fits:
    """The seed deals the folds."""
    _check(selector)
    design = selector.design
    keys = DATA_KEY
    if selector.method.cross_validates:
        keys = Streams.open(seed, ["folds"], range(1)).states
    found = _run(selector, design.x.T[None], design.y[None], keys)
    if found.failures:
        raise InputError(f"{selector.method.name} failed on these data: {found.failures[0]}.")
    return _fitted(selector, found, None)


def on_resamples(selector: Selector, rows: Ints, batch: Batch, keys: Keys) -> Fits:
    """`rows` lists those of each resample, and `batch` is the same as the selector holds them."""
    design = selector.design
    return _fitted(selector, _run(selector, design.x[rows].mT, design.y[rows], keys), batch)


def on_simulated(selector: Selector, truth: Fits, streams: Streams) -> Selections:
    """On a response from `truth` for each stream, at the design's X."""
    design = selector.design
    predictor = linear_predictor(design, truth.coefficients[0], design.x, None)
    y = design.family.at(truth.nuisance[0]).draw(predictor, streams)
    if design.family.least_squares:
        y = y + truth.nuisance[0] * streams.normal(len(design.y))
    x = np.broadcast_to(design.x.T, (len(y), *design.x.T.shape))
    return _run(selector, x, y, streams.fork("ties").states)


def _run(selector: Selector, x: Floats, y: Floats, keys: Keys) -> Selections:
    """x is data sets × columns × n. The estimates are for the standardised response.

    To a method this is a study. In a linear one the full model's fit stands for the truth, so that
    the sums of squares are of its residuals, which rounding would lose in those of y.
    """
    subsets = selector.subsets
    method = selector.method
    family = selector.family
    if "trials" in family.settings and not trials_differ(selector.design):
        family = family_named(family.name, trials=np.max(getattr(family, "trials", 1)))
    beta = np.zeros(x.shape[1])
    if family.least_squares:
        beta = selector.fit(subsets.largest()[None]).coefficients[0, 0, 1:] / selector.y_scale
    model = Model(
        family,
        n=y.shape[1],
        predictors=selector.design.groups,
        kept=subsets.kept,
        has_intercept=True,
        nested=False,
        beta=beta,
        intercept=np.zeros(()),
        penalty=lambda criterion, family=None: subsets.penalty_of(family or selector.family),
    )
    if family.least_squares:
        noise = (y - selector.y_centre) / selector.y_scale - beta @ x
        columns = np.concatenate([noise[:, None], x], axis=1)
        means = columns.mean(axis=-1)
        rows = columns - means[..., None]
        block = {"rows": rows, "means": means, "factor": np.linalg.cholesky(rows @ rows.mT)}
        data: DataSets = LinearDataSets(model, block | {"keys": keys}, 1.0, {})
    else:
        data = DataSets(model, {"x": x, "y": y[:, None], "keys": keys})
    select = method.searcher.function
    return select(data, [method])[0] if method.searcher.together else select(data, method)


def _fitted(selector: Selector, found: Selections, batch: Batch) -> Fits:
    """A penalised method's own estimates, and otherwise those of the selected models."""
    design = selector.design
    models = found.selected(len(design.terms)) | selector.subsets.kept
    if found.coefficients is None or found.intercept is None:
        fits = selector.fit(models, batch)
    else:
        fits = _shrunken(selector, models, found.intercept, found.coefficients)
    fits.values[list(found.failures)] = np.nan
    return fits


def _shrunken(selector: Selector, models: Flags, intercepts: Floats, slopes: Floats) -> Fits:
    """Only the user's own data need the deviance and σ, so they are of the design's rows."""
    design = selector.design
    scale = selector.y_scale
    y = (design.y - selector.y_centre) / scale
    deviance = design.family.deviance(y, intercepts[:, None] + slopes @ design.x.T).sum(axis=1)
    sigma = scale * np.sqrt(deviance / (len(y) - 1 - models.sum(axis=1)))
    nuisance = sigma[:, None][:, : len(design.family.nuisance)]  # a GLM has none
    coefficients = np.column_stack([selector.y_centre + scale * intercepts, scale * slopes])
    values = np.zeros(len(models))
    with np.errstate(over="ignore"):
        deviance = deviance * scale * scale
    return Fits(models, values, deviance, coefficients[:, None], nuisance, values > 0)
