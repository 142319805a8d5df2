"""Criterion weights, exp(−value / 2) normalised, summed exactly over every linear model.

These are the weights of Buckland, Burnham and Augustin (1997, Biometrics 53, 603–618). The models
form a tree under the full one: a child drops one group, by the sweep of `nodes.py`, and may go on
to drop only earlier groups. So each model comes up once, and most have few columns left to sweep.

With the full model's b and V = (X'X)⁻¹, the model that drops T has coefficients b − V·t, where
t_T = V_TT⁻¹·b_T and the rest of t is 0. That is linear in t, so the mean coefficients need only the
weighted sum of t, which is gathered on the way back up the tree, by back substitution.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from selrate.search.grouping import grouping_of
from selrate.search.linear.regression import FullFit
from selrate.search.masks import FORCED
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.jit import entry, kernel, step
from selrate.support.records import Record
from selrate.support.vectors import multiply


class _Model(Record):
    columns: int
    rss: float
    dropped: int
    """The group that its parent has and it lacks."""
    next_child: int
    """The group that its next child drops."""
    weight: float
    """Its own, and that of the subtrees that it has finished."""


class _Tree(NamedTuple):
    """The first three have an entry for each depth, from the full model to the one in hand."""

    models: Any
    tables: Floats
    """The lower triangle of [[·, b'], [b, V]], so columns count from 1. The leading block is for
    the columns that are still free, and later rows keep the pivots of those that were dropped."""
    multipliers: Floats
    """The weighted sum of t over the models that `weight` counts."""
    starts: Ints
    """Where each group's columns start in a table."""
    absent: Floats
    """For each group, the weight of the finished subtrees that lack it."""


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
    inverse = fit.inverse[0]
    b = fit.coefficients[0]
    grouping = grouping_of(len(b), groups, requires)
    count = len(grouping.widths)

    # Half of all models differ in the first group only, so the narrowest go first.
    order = np.argsort(grouping.widths, kind="stable")
    place = np.argsort(order)
    free = np.flatnonzero(grouping.of_column != FORCED)
    columns = free[np.argsort(place[grouping.of_column[free]], kind="stable")]
    needed_by = grouping.needs[np.ix_(order, order)].T @ (1 << np.arange(count))

    width = len(columns) + 1
    tree = _Tree(
        models=_Model.array(count + 1),
        tables=np.zeros((count + 1, width, width)),
        multipliers=np.zeros((count + 1, width)),
        starts=np.cumsum([1, *grouping.widths[order]]),
        absent=np.zeros(count),
    )
    tree.tables[0, 1:, 0] = b[columns]
    tree.tables[0, 1:, 1:] = inverse[np.ix_(columns, columns)]
    root = tree.models[0]
    root.columns = len(b)
    root.rss = fit.rss[0]
    root.dropped = count  # so that its children may drop any group

    penalty = np.ascontiguousarray(penalty, float)
    log_total = _sum(tree, needed_by, float(n), float(variance or 0), penalty)
    with np.errstate(invalid="ignore", divide="ignore"):
        total = root.weight if np.isfinite(log_total) else np.nan
        inclusion = np.clip(1 - tree.absent[place] / total, 0, 1)
        coefficients = b - inverse[:, columns] @ tree.multipliers[0, 1:] / total
    return ModelWeights(log_total, inclusion, coefficients)


@entry
def _sum(tree: _Tree, needed_by: Ints, n: float, variance: float, penalty: Floats) -> float:
    """Visit every model, depth first. Returns log Σ exp(−value / 2), or NaN if rounding spoils it.

    To stay within range, the tree's weights are all relative to that of the least value so far.
    """
    models = tree.models
    depth = 0
    lacking = 0  # the groups that the model in hand has dropped, as a mask
    least = np.inf
    is_new = True  # or else the search has come back up to this model
    while True:
        # 1. Weigh a new model. It counts only if it also lacks all that needs what it lacks.
        model = models[depth]
        if is_new:
            if not model.rss < np.inf:
                return np.nan
            is_candidate = True
            for k in range(1, depth + 1):
                is_candidate &= needed_by[models[k].dropped] & ~lacking == 0
            misfit = model.rss / variance if variance else n * math.log(model.rss)
            value = misfit + penalty[model.columns]
            model.weight = 0.0
            model.next_child = 0
            if is_candidate and value < np.inf:
                if value < least:
                    _rescale(tree, math.exp((value - least) / 2))
                    least = value
                model.weight = math.exp((least - value) / 2)

        # 2. Go down to its next child, or hand its sums up to its parent.
        is_new = model.next_child < model.dropped
        if is_new:
            lacking |= 1 << model.next_child
            _make_child(tree, depth)
            depth += 1
        elif depth > 0:
            lacking &= ~(1 << model.dropped)
            _hand_up(tree, depth)
            depth -= 1
        else:
            return math.log(model.weight) - least / 2


@step
def _make_child(tree: _Tree, depth: int) -> None:
    parent = tree.models[depth]
    child = tree.models[depth + 1]
    child.dropped = parent.next_child
    parent.next_child += 1
    first = tree.starts[child.dropped]
    end = tree.starts[child.dropped + 1]
    child.columns = parent.columns - (end - first)
    child.rss = parent.rss + _drop(tree.tables, depth, first, end)


@step
def _hand_up(tree: _Tree, depth: int) -> None:
    """Add a finished subtree's sums to its parent's, having solved for its dropped group's t."""
    models, tables, multipliers, starts, absent = tree
    model = models[depth]
    end = starts[model.dropped + 1]
    for j in range(starts[model.dropped], end):
        left = model.weight * tables[depth, j, 0]
        for k in range(1, j):
            left -= tables[depth, j, k] * multipliers[depth, k]
        multipliers[depth, j] = left / tables[depth, j, j]
    for k in range(1, end):
        multipliers[depth - 1, k] += multipliers[depth, k]
        multipliers[depth, k] = 0.0
    absent[model.dropped] += model.weight
    models[depth - 1].weight += model.weight


@kernel
def _drop(tables: Floats, d: int, first: int, end: int) -> float:
    """Eliminate these columns from table d, into the next table. Returns the rise in RSS."""
    rise = 0.0
    source = d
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


@step
def _rescale(tree: _Tree, factor: float) -> None:
    models, _, multipliers, _, absent = tree
    for depth in range(len(models)):
        models[depth].weight *= factor
        multiply(multipliers[depth], factor)
    multiply(absent, factor)
