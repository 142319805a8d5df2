"""The smooth part of a penalised fit: the deviance, its scores X'(y − μ), and its Hessian X'WX.

Only the *members*, the columns whose coefficients are not zero, are worked on. Another column
matters only if its score nears λ. When the residuals go from r to c·r + d, no score grows to more
than |c|·|score| + ‖x‖·‖d‖, so such a *ceiling* spares most of a wide X's columns from being read.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from selrate.families.rows import (
    INFORMATION,
    OFFSET,
    PREDICTOR,
    PRIOR,
    RESIDUAL,
    RESPONSE,
    STRIDE,
    WEIGHT,
    WIDTH,
)
from selrate.methods.sweep import products
from selrate.search.glm.design_sums import combine
from selrate.support.arrays import Floats, Ints
from selrate.support.jit import inlined_kernel, kernel
from selrate.support.vectors import assign, dot

Likelihood = Any  # a family's `Kernels`, or None for least squares
_ROUNDING = 1e-15  # the least share of y'y that an RSS from cross-products can be told from


class Problem(NamedTuple):
    """One data set, with standardised columns. In a batch, the first three have one more axis."""

    x: Floats
    """A row for each column of X. With `gram`, X'X."""
    y: Floats
    """With `gram`, X'y. A linear model's y is standardised too, so that y'y = n."""
    factors: Floats
    """What λ is multiplied by for each column: 0 keeps it, and ∞ excludes it."""
    prior: Floats
    """Each row's number of trials."""
    n: float
    """The sum of those."""
    gram: bool
    intercepts: int
    """1 if the first column is of ones, and otherwise 0."""


class Fit(NamedTuple):
    """The coefficients in hand, and the loss there. The first four have an entry a column."""

    theta: Floats
    score: Floats
    """It is up to date for the members."""
    ceiling: Floats
    norm: Floats
    """‖x‖."""
    rows: Floats
    """This and the next are the family's, as `families/rows.py` describes."""
    nuisance: Floats
    earlier_residual: Floats
    spare_row: Floats
    packed: Floats
    """Room for a number for each of a list of columns."""

    @classmethod
    def empty(cls, p: int, n: int) -> Self:
        theta, score, ceiling, norm, packed = np.zeros((5, p))
        rows = np.zeros((PREDICTOR + STRIDE, n))
        nuisance = np.zeros((INFORMATION, WIDTH))
        return cls(theta, score, ceiling, norm, rows, nuisance, np.zeros(n), np.zeros(n), packed)


@kernel
def load(likelihood: Likelihood, problem: Problem, fit: Fit) -> None:
    """Begin on a data set, with every coefficient at zero."""
    x = problem.x
    for j in range(len(x)):
        fit.theta[j] = 0.0
        fit.ceiling[j] = math.inf  # so the last data set's `earlier_residual` cannot matter
        fit.norm[j] = math.sqrt(x[j, j] if problem.gram else dot(x[j], x[j]))
    for i in range(len(problem.prior)):
        fit.rows[RESPONSE, i] = problem.y[i]
        fit.rows[PRIOR, i] = fit.rows[WEIGHT, i] = problem.prior[i]
    if likelihood is not None:
        likelihood.evaluate(fit.rows, fit.nuisance, 1, True)  # for its constants


@inlined_kernel
def evaluate(likelihood: Likelihood, problem: Problem, fit: Fit, members: Ints) -> float:
    """The deviance at θ. It renews the members' scores, and the other columns' ceilings."""
    for a in range(len(members)):
        fit.packed[a] = fit.theta[members[a]]
    if problem.gram:
        return _evaluate_gram(problem, fit, members)
    rows = fit.rows
    # Given η as an offset too, the family reports its deviance even if η separates the data.
    combine(problem.x, members, len(members), fit.packed, rows[OFFSET])
    if likelihood is None:
        for i in range(rows.shape[1]):
            rows[RESIDUAL, i] = rows[RESPONSE, i] - rows[OFFSET, i]
        deviance = dot(rows[RESIDUAL], rows[RESIDUAL])
    else:
        assign(rows[PREDICTOR], rows[OFFSET])
        deviance = likelihood.evaluate(rows, fit.nuisance, 1, False)
    _raise_ceilings(fit.ceiling, fit.norm, rows[RESIDUAL], fit.earlier_residual)
    renew_scores(problem, fit, members)
    return deviance


@inlined_kernel
def _evaluate_gram(problem: Problem, fit: Fit, members: Ints) -> float:
    """Every score is X'y − X'Xθ, and the RSS is y'y − θ'(X'y + score)."""
    combine(problem.x, members, len(members), fit.packed, fit.score)
    rss = problem.n
    for j in range(len(fit.score)):
        fit.score[j] = problem.y[j] - fit.score[j]
        fit.ceiling[j] = abs(fit.score[j])
        rss -= fit.theta[j] * (problem.y[j] + fit.score[j])
    return max(rss, _ROUNDING * problem.n)


@kernel
def _raise_ceilings(ceiling: Floats, norm: Floats, residual: Floats, earlier: Floats) -> None:
    """Any c gives true ceilings. That of a regression on the earlier residuals gives the lowest."""
    length = dot(earlier, earlier)
    c = dot(earlier, residual) / length if length > 0 else 1.0
    moved = 0.0
    for i in range(len(residual)):
        moved += (residual[i] - c * earlier[i]) ** 2
        earlier[i] = residual[i]
    moved = math.sqrt(moved)
    for j in range(len(ceiling)):
        ceiling[j] = abs(c) * ceiling[j] + norm[j] * moved


@inlined_kernel
def renew_scores(problem: Problem, fit: Fit, columns: Ints) -> None:
    if problem.gram:
        return
    products(problem.x, columns, fit.rows[RESIDUAL], fit.packed)
    for a in range(len(columns)):
        fit.score[columns[a]] = fit.packed[a]
        fit.ceiling[columns[a]] = abs(fit.packed[a])


@inlined_kernel
def total_weight(problem: Problem, fit: Fit) -> float:
    """ΣW, the information about an intercept."""
    if problem.gram:
        return problem.n
    total = 0.0
    for i in range(fit.rows.shape[1]):
        total += fit.rows[WEIGHT, i]
    return total


@inlined_kernel
def hessian_column(problem: Problem, fit: Fit, columns: Ints, j: int, out: Floats) -> None:
    """The entries of X'WX for column j and each of these columns."""
    if problem.gram:
        for a in range(len(columns)):
            out[a] = problem.x[j, columns[a]]
        return
    for i in range(len(fit.spare_row)):
        fit.spare_row[i] = fit.rows[WEIGHT, i] * problem.x[j, i]
    products(problem.x, columns, fit.spare_row, out)


@inlined_kernel
def curvature_along(problem: Problem, fit: Fit, columns: Ints, v: Floats) -> float:
    """v'X'WXv, where v has an entry for each of these columns."""
    combine(problem.x, columns, len(columns), v, fit.spare_row)
    if not problem.gram:
        return weighted_square(fit.spare_row, fit.rows[WEIGHT])
    total = 0.0
    for a in range(len(columns)):
        total += v[a] * fit.spare_row[columns[a]]
    return total


@kernel
def weighted_square(values: Floats, weights: Floats) -> float:
    total = 0.0
    for i in range(len(values)):
        total += weights[i] * values[i] * values[i]
    return total
