"""The penalised methods. A criterion counts their non-zero coefficients (Zou et al. 2007)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets, Selections
from selrate.methods.folds import cross_validate
from selrate.methods.paths import Path, failed, least
from selrate.methods.penalised.fitting import penalised_path
from selrate.methods.penalised.grid import POINTS, Grid
from selrate.methods.penalised.penalties import LASSO, Penalty
from selrate.methods.penalised.relaxed import refits_only, relaxed_path
from selrate.methods.refit import refit
from selrate.studies.criteria import Criterion
from selrate.studies.methods import Method
from selrate.support.arrays import Floats

_EQUAL = np.ones(1)
_NO_SCORE = 1e-4  # in standard deviations: ten times the solver's tolerance


def lasso(data: DataSets, method: Method) -> Selections:
    return _select(data, method, LASSO)


def elastic_net(data: DataSets, method: Method) -> Selections:
    return _select(data, method, Penalty(alpha=method.settings["alpha"]))


def scad(data: DataSets, method: Method) -> Selections:
    return _concave(data, method, bend=1)


def mcp(data: DataSets, method: Method) -> Selections:
    return _concave(data, method, bend=0)


def _concave(data: DataSets, method: Method, bend: float) -> Selections:
    """Where the penalty is flat it holds nothing back. If the columns there separate y, their
    estimates are only a point on the way to infinity. They are known by their scores of zero."""
    found = _select(data, method, Penalty.concave(bend, method.settings["gamma"]))
    family = data.model.family
    if family.least_squares:
        return found
    assert found.coefficients is not None and found.intercept is not None
    eta = found.intercept[:, None] + np.vecmat(found.coefficients, data.x)
    scores = np.matvec(data.x - data.means[:, 1:, None], data.y - family.mean(eta))
    spread = data.deviations * np.sqrt(family.information(eta).sum(axis=1, keepdims=True))
    unpenalised = (found.coefficients != 0) & (abs(scores) <= _NO_SCORE * spread)
    return replace(found, separated=refit(data, unpenalised).separated)


def relaxed_lasso(data: DataSets, method: Method) -> Selections:
    """A refit has the least deviance of all its blends, so a criterion need see no others."""
    relax = relaxed_path if method.cross_validates else refits_only
    return _select(data, method, LASSO, then=relax)


def adaptive_lasso(data: DataSets, method: Method) -> Selections:
    """Its penalty is λ·Σ|βⱼ| / |bⱼ| (Zou 2006). Every fold uses the whole data's full fit b."""
    full = refit(data, np.ones((len(data), data.model.p), bool))
    failures = {row: f"in the full model, {why}" for row, why in full.failures.items()}
    failures |= failed(full.separated, "the full model is separated, so it gives no weights")
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = 1 / abs(full.coefficients * data.deviations)
    factors[list(failures)] = np.inf
    found = _select(data, method, LASSO, factors)
    return replace(found, failures={**found.failures, **failures})


def _select(
    data: DataSets,
    method: Method,
    penalty: Penalty,
    factors: Floats = _EQUAL,
    then: Callable[[DataSets, Path], Path] = lambda data, path: path,
) -> Selections:
    """`then` makes the models that compete from the penalised fits."""
    model = data.model
    grid_of = Grid.of_ncvreg if penalty.concavity else Grid.of_glmnet
    grid = grid_of(model.family, model.n, model.p)
    lambdas = np.zeros((len(data), POINTS))
    fits = penalised_path(data, penalty, factors, lambdas, grid)
    whole = then(data, fits)
    if not method.cross_validates:
        assert method.criterion
        return whole.pick(least(_scores(data, whole, method.criterion)), whole.failures, model.kept)

    lambdas[~(fits.losses < np.inf)] = np.nan
    lambdas = lambdas[:, : np.isfinite(lambdas).sum(axis=1).max(initial=1)].copy()

    def search(fold: DataSets) -> Path:
        return then(fold, penalised_path(fold, penalty, factors, lambdas, grid.in_a_fold))

    return cross_validate(data, method, whole, search)


def _scores(data: DataSets, path: Path, criterion: Criterion) -> Floats:
    model = data.model
    deviances = path.losses
    if isinstance(data, LinearDataSets) and criterion.known_variance:
        deviances = deviances / least_squares.dispersions(data, criterion)[:, None]
    elif isinstance(data, LinearDataSets):
        deviances = model.n * np.log(deviances)
    sizes = np.count_nonzero(model.kept | (path.coefficients != 0), axis=-1)
    return deviances + model.penalty(criterion)[sizes]
