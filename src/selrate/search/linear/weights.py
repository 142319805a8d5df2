"""Criterion weights, exp(−value / 2) normalised, summed exactly over every linear model."""

import math
from dataclasses import dataclass

import numpy as np

from selrate.search.linear.regression import FullFit
from selrate.search.masks import FORCED
from selrate.search.ranking import closure
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import entry, kernel

# A model's reals: its RSS, and the weight of the models at and below it in the tree.
RSS, WEIGHT = 0, 1
# Its integers: its size, the next group that a child may drop, and the group that it dropped.
SIZE, NEXT, DROPPED = 0, 1, 2


@dataclass(frozen=True)
class ModelWeights:
    log_total: float
    """log Σ exp(−value / 2). A model's weight is exp(−value / 2 − log_total)."""
    inclusion: Floats
    """For each group, the weight of the models that hold it."""
    coefficients: Floats
    """For each column, the weighted mean of its coefficient, which is 0 where it is dropped."""


def all_model_weights(
    fit: FullFit,
    n: int,
    penalty: Floats,
    *,
    groups: Ints | None = None,
    requires: Flags | None = None,
    variance: float | None = None,
) -> ModelWeights:
    """Weights over all the models of one data set, with the arguments of `search_linear`.

    The work for each model does not grow with the number of columns, beyond the widths of the
    narrowest groups. Everything is NaN if the fit is too ill-conditioned or no model is eligible.
    """
    (inverse,), (b,), (rss,) = fit.inverse, fit.coefficients, fit.rss
    p = len(b)
    groups = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    widths = np.bincount(groups - FORCED, minlength=1)[1:]
    needs = closure(requires, False, len(widths))
    # Half of all models differ in the first group only, so the narrowest go first.
    order = np.argsort(widths, kind="stable")
    columns = np.flatnonzero(groups != FORCED)
    columns = columns[np.argsort(np.argsort(order)[groups[columns]], kind="stable")]
    free, depth = len(columns), len(widths) + 1
    tables = np.zeros((depth, free + 1, free + 1))
    tables[0, 1:, 1:], tables[0, 1:, 0] = inverse[np.ix_(columns, columns)], b[columns]
    reals, nodes = np.zeros((depth, 2)), np.zeros((depth, 3), np.int64)
    reals[0, RSS], nodes[0, SIZE] = rss, p
    multipliers, absent = np.zeros((depth, free + 1)), np.zeros(len(widths))
    log_total = _sum(
        tables,
        1 + np.concatenate([[0], np.cumsum(widths[order])]),
        np.zeros(len(widths), np.int64)
        if needs is None
        else needs[np.ix_(order, order)].T @ (1 << np.arange(len(widths))),
        float(n),
        float(variance or 0),
        np.ascontiguousarray(penalty, float),
        reals,
        nodes,
        multipliers,
        absent,
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        total = reals[0, WEIGHT] if np.isfinite(log_total) else np.nan
        inclusion = np.clip(1 - absent[np.argsort(order)] / total, 0, 1)
        coefficients = b - inverse[:, columns] @ multipliers[0, 1:] / total
    return ModelWeights(log_total, inclusion, coefficients)


@entry
def _sum(
    tables: Floats,
    starts: Ints,
    needed_by: Ints,
    n: float,
    variance: float,
    penalty: Floats,
    reals: Floats,
    nodes: Ints,
    multipliers: Floats,
    absent: Floats,
) -> float:
    # A child drops one group, and may go on to drop only earlier ones. tables[d] is the lower
    # triangle of [[·, b'], [b, V]]; its leading block is for the columns that are still free, and
    # its later rows keep the pivots. A model that drops T has coefficients b − V·t with
    # t_T = V_TT⁻¹·b_T. That is linear in t, so the weighted sum of t is gathered on the way back
    # up, by back substitution. Weights are relative to the least value so far.
    d, dropped, least, fresh = 0, 0, np.inf, True
    nodes[0, DROPPED] = len(absent)
    while True:
        if fresh:
            rss, closed = reals[d, RSS], True
            if not rss < np.inf:
                return np.nan
            for k in range(1, d + 1):
                closed &= needed_by[nodes[k, DROPPED]] & ~dropped == 0
            value = (rss / variance if variance else n * math.log(rss)) + penalty[nodes[d, SIZE]]
            reals[d, WEIGHT], nodes[d, NEXT] = 0.0, 0
            if closed and value < np.inf:
                if value < least:
                    _rescale(math.exp((value - least) / 2), reals, multipliers, absent)
                    least = value
                reals[d, WEIGHT] = math.exp((least - value) / 2)
        group = nodes[d, NEXT]
        fresh = group < nodes[d, DROPPED]
        if fresh:
            first, end = starts[group], starts[group + 1]
            nodes[d, NEXT] += 1
            nodes[d + 1, SIZE], nodes[d + 1, DROPPED] = nodes[d, SIZE] - (end - first), group
            reals[d + 1, RSS] = reals[d, RSS] + _drop(tables, d, first, end)
            d, dropped = d + 1, dropped | 1 << group
            continue
        if d == 0:
            return math.log(reals[0, WEIGHT]) - least / 2
        group, weight = nodes[d, DROPPED], reals[d, WEIGHT]
        for j in range(starts[group], starts[group + 1]):
            left = weight * tables[d, j, 0]
            for k in range(1, j):
                left -= tables[d, j, k] * multipliers[d, k]
            multipliers[d, j] = left / tables[d, j, j]
        for k in range(1, starts[group + 1]):
            multipliers[d - 1, k] += multipliers[d, k]
            multipliers[d, k] = 0.0
        absent[group] += weight
        reals[d - 1, WEIGHT] += weight
        d, dropped = d - 1, dropped & ~(1 << group)


@kernel
def _drop(tables: Floats, d: int, first: int, end: int) -> float:
    """Eliminate these columns from table d, into the next table. Returns the rise in RSS."""
    rise, source = 0.0, d
    for j in range(end - 1, first - 1, -1):
        if not tables[source, j, j] > 0:
            return np.inf
        reciprocal = 1 / tables[source, j, j]
        rise += tables[source, j, 0] ** 2 * reciprocal
        for k in range(j + 1):
            tables[d + 1, j, k] = tables[source, j, k]
        for i in range(1, j):
            ratio = tables[source, j, i] * reciprocal
            for k in range(i + 1):
                tables[d + 1, i, k] = tables[source, i, k] - ratio * tables[source, j, k]
        source = d + 1
    return rise


@kernel
def _rescale(factor: float, reals: Floats, multipliers: Floats, absent: Floats) -> None:
    for d in range(len(reals)):
        reals[d, WEIGHT] *= factor
        for k in range(multipliers.shape[1]):
            multipliers[d, k] *= factor
    for group in range(len(absent)):
        absent[group] *= factor
