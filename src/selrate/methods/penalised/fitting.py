"""Puts a batch of data sets into a solver's form, and its path back into the data's units."""

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets
from selrate.methods.paths import Path, failed
from selrate.methods.penalised.grid import Grid
from selrate.methods.penalised.lars import exact_path
from selrate.methods.penalised.loss import Problem
from selrate.methods.penalised.path import solve_paths
from selrate.methods.penalised.penalties import LASSO, Penalty
from selrate.search.glm.family_kernels import kernels_of
from selrate.support.arrays import Floats


def penalised_path(
    data: DataSets, penalty: Penalty, factors: Floats, lambdas: Floats, grid: Grid
) -> Path:
    """The fits at `lambdas`, which the grid may fill in. `factors` multiply λ, by column."""
    deviations = np.ascontiguousarray(data.deviations)  # another layout would be compiled anew
    varies = deviations > 0
    factors = np.where(varies, factors, np.inf)
    factors[:, data.model.kept] = 0.0
    scales = np.where(varies, deviations, 1.0)
    if not isinstance(data, LinearDataSets):
        return _glm(data, penalty, factors, scales, lambdas, grid)
    n = data.model.n
    # Both routes are exact. The solver is the quicker on a wide X, since it screens the columns.
    # But if those can be dependent the lasso has many solutions, and least angles say which.
    if penalty == LASSO and (data.model.p <= n or data.model.may_be_singular):
        # Standardising a column is the same as weighting its penalty by its standard deviation.
        source = least_squares.from_empty_model(data)
        coefficients, rss = exact_path(source, n, n * factors * scales, lambdas, grid)
        why = "X is too nearly singular to follow the lasso's path"
        failures = failed(np.isnan(rss).any(axis=1), why)
    else:
        coefficients, rss = _linear(data, penalty, factors, scales, lambdas, grid)
        failures = _failures(rss, lambdas, "the kept predictors fit y to six digits")
    return Path(coefficients, least_squares.intercepts(data, coefficients), rss, failures)


def _linear(
    data: LinearDataSets,
    penalty: Penalty,
    factors: Floats,
    scales: Floats,
    lambdas: Floats,
    grid: Grid,
) -> tuple[Floats, Floats]:
    """As in glmnet, y is standardised too, which sets the ridge's weight beside the lasso's."""
    n = data.model.n
    if data.model.p <= n:
        _, gram, cross, rss, beta = least_squares.from_empty_model(data)
        with_y = cross + gram @ beta
        unit = np.sqrt((rss + (cross + with_y) @ beta) / n)[:, None]
        x = gram / (scales[:, :, None] * scales[:, None])
        batch = Problem(x, with_y / (scales * unit), factors, np.ones(0), float(n), True, 0)
    else:
        y = data.y - data.means[:, :1]
        unit = np.sqrt(np.vecdot(y, y) / n)[:, None]
        x = _standardised(data, scales, 0)
        batch = Problem(x, y / unit, factors, np.ones(n), float(n), False, 0)
    standardised = lambdas / unit
    coefficients, rss = solve_paths(None, batch, unit / scales, penalty, standardised, grid)
    if grid.ratio > 0:
        lambdas[:] = standardised * unit
    return coefficients, rss * unit**2


def _glm(
    data: DataSets, penalty: Penalty, factors: Floats, scales: Floats, lambdas: Floats, grid: Grid
) -> Path:
    model = data.model
    ones = int(model.has_intercept)
    x = _standardised(data, scales, ones)
    y, prior = model.family.as_fitted(data.y, np.ones(model.n))
    factors = np.column_stack([np.zeros((len(data), ones)), factors])
    batch = Problem(x, y, factors, prior, float(prior.sum()), False, ones)
    units = np.column_stack([np.ones((len(data), ones)), 1 / scales])
    likelihood = kernels_of(model.family)
    coefficients, deviances = solve_paths(likelihood, batch, units, penalty, lambdas, grid)

    failures = _failures(deviances, lambdas, "y is constant, or the kept predictors separate it")
    slopes = coefficients[..., ones:]
    intercepts = ones * coefficients[..., 0] - np.matvec(slopes, data.means[:, 1:])
    return Path(slopes, intercepts, deviances, failures)


def _failures(losses: Floats, lambdas: Floats, nothing_to_explain: str) -> dict[int, str]:
    failures = failed(np.isnan(losses).any(axis=1), "the penalised fit did not converge")
    no_grid = ~(lambdas[:, 0] > 0)
    return failures | failed(np.isnan(losses[:, 0]) & no_grid, nothing_to_explain)


def _standardised(data: DataSets, scales: Floats, ones: int) -> Floats:
    """X's columns, after this many of ones."""
    x = np.empty((len(data), ones + data.model.p, data.model.n))
    x[:, :ones] = 1.0
    np.subtract(data.x, data.means[:, 1:, None], out=x[:, ones:])
    x[:, ones:] *= 1 / scales[:, :, None]
    return x
