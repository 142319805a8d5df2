"""The lasso path of a linear model, exactly, by least-angle steps (Efron et al. 2004).

It minimises RSS / 2 + λ·Σ weight[j]·|β[j]|. While the same columns are active with the same signs,
their coefficients are the least-squares ones less λ·(X'X)⁻¹(sign·weight), and each other column's
product with the residuals is linear in λ too. Both are the tableau's `cross` + λ·`slope`. So the
next *event*, the λ at which a column enters or leaves, can be read off without a fit.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.methods import sweep
from selrate.methods.penalised.grid import Grid, is_last, lay_out
from selrate.methods.sweep import OUT, Source, Tableau
from selrate.support.arrays import Floats
from selrate.support.jit import entry, inlined_kernel, kernel
from selrate.support.vectors import add_multiple

_MOST_EVENTS_A_COLUMN = 50  # far more than a path has, unless rounding sends it round in a circle


class _Segment(NamedTuple):
    """The path between two events. Each has an entry a column."""

    pull: Floats
    """sign·weight for an active column, and otherwise 0."""
    slope: Floats
    """The sum of pull × its row of the tableau, over the active columns."""
    events: Floats
    """The λ at which the column would enter or leave, or 0."""


def exact_path(
    source: Source, n: int, weights: Floats, lambdas: Floats, grid: Grid
) -> tuple[Floats, Floats]:
    """The coefficients and RSS at `lambdas`, a row a data set, which the grid may fill in.

    A weight of 0 keeps a column, and one of ∞ excludes it. The RSS is ∞ past the end of the path,
    and NaN where it could not be followed.
    """
    p = len(source.beta)
    coefficients = np.zeros((*lambdas.shape, p))
    rss = np.full(lambdas.shape, np.inf)
    table = Tableau.empty(p, min(n, p))
    _paths(source, weights, grid, lambdas, coefficients, rss, table, _Segment(*np.empty((3, p))))
    return coefficients, rss


@entry
def _paths(
    source: Source,
    weights: Floats,
    grid: Grid,
    all_lambdas: Floats,
    coefficients: Floats,
    losses: Floats,
    table: Tableau,
    segment: _Segment,
) -> None:
    pull, slope, events = segment
    points = all_lambdas.shape[1]
    for r in range(len(losses)):
        lambdas = all_lambdas[r]
        # At λ = ∞ only the kept columns are active.
        size = sweep.start(table, source.form, source.matrix[r])
        null = sweep.respond(table, size, source, r)
        for j in range(len(pull)):
            pull[j] = slope[j] = 0.0
            if weights[r, j] == 0:
                size = sweep.enter(table, size, source.form, source.matrix[r], j)
        rss = sweep.respond(table, size, source, r)  # of least squares on the active columns

        k = 0
        for event in range(_MOST_EVENTS_A_COLUMN * (len(pull) + 2)):
            j = _next_event(table, weights[r], segment)
            if event == 0 and grid.ratio > 0:
                lay_out(grid, lambdas, events[j])
            # Record the points of the grid that lie on this segment.
            shrinkage = 0.0  # what it adds to the RSS, over λ²
            for i in table.members[:size]:
                shrinkage -= pull[i] * slope[i]
            while k < points and lambdas[k] >= events[j]:
                for i in table.members[:size]:
                    coefficients[r, k, i] = table.cross[i] + lambdas[k] * slope[i]
                losses[r, k] = max(rss, 0.0) + lambdas[k] ** 2 * shrinkage
                k = points if is_last(grid, losses[r], k, null) else k + 1
            if k == points or math.isnan(lambdas[k]):
                break
            rss -= table.cross[j] ** 2 / table.diagonal[j]
            size = _move(table, size, source.form, source.matrix[r], j, weights[r, j], segment)
        else:
            losses[r, 0] = math.nan


@inlined_kernel
def _move(
    table: Tableau, size: int, form: int, matrix: Floats, j: int, weight: float, segment: _Segment
) -> int:
    """Let column j enter or leave, and bring the slopes up to date. Returns the new size."""
    pull, slope, _ = segment
    if table.slots[j] == OUT:
        pull[j] = math.copysign(weight, table.cross[j])
        size = sweep.enter(table, size, form, matrix, j)
        along = pull[j] - slope[j]
        add_multiple(slope, along, table.rows[size - 1])
        slope[j] = along * table.diagonal[j]
        return size
    along = -slope[j] / table.diagonal[j]
    add_multiple(slope, along, table.rows[table.slots[j]])
    slope[j] = pull[j] + along
    return sweep.leave(table, size, j)


@kernel
def _next_event(table: Tableau, weight: Floats, segment: _Segment) -> int:
    """Fill in `events`, and return the column that moves first as λ falls."""
    pull, slope, events = segment
    for j in range(len(events)):
        cross = table.cross[j]
        # A column enters when |cross + λ·slope| reaches λ·weight, unless it is aliased.
        room = weight[j] - (slope[j] if cross > 0 else -slope[j])
        can_enter = (table.diagonal[j] > table.floor[j]) & (room > 0)
        enters = abs(cross) / room if can_enter else 0.0
        # It leaves when its coefficient reaches 0, on its way to an estimate of the other sign.
        leaves = -cross / slope[j] if cross * pull[j] < 0 else 0.0
        events[j] = enters if table.slots[j] == OUT else max(leaves, 0.0)
    first = 0
    for j in range(len(events)):
        if events[j] > events[first]:
            first = j
    return first
