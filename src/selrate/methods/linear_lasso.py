"""The lasso path of a linear model, exactly, by least-angle steps (Efron et al. 2004).

It minimises RSS / 2 + λ·Σ weight[j]·|β[j]|. While the same columns are active with the same signs,
their coefficients are the least-squares ones less λ·(X'X)⁻¹(sign·weight), and each other column's
product with the residuals is linear in λ too. So the next λ at which a column enters or leaves
can be read from the sweep table.
"""

import math

import numpy as np

from selrate.methods import sweep
from selrate.methods.lasso_grid import LINEAR, fill_grid, path_ends
from selrate.methods.sweep import OUT, Source, Tableau
from selrate.support.arrays import Floats
from selrate.support.jit import entry, kernel


def linear_lasso(
    source: Source, n: int, weights: Floats, lambdas: Floats, ratio: float
) -> tuple[Floats, Floats]:
    """The coefficients and RSS at `lambdas`; see `lasso_grid` for those and for `ratio`.

    A weight of 0 keeps a column, and one of ∞ excludes it. The RSS is ∞ past the end of the grid,
    and NaN where the path could not be followed.
    """
    p = len(source.beta)
    coefficients, rss = np.zeros((*lambdas.shape, p)), np.full(lambdas.shape, np.inf)
    table = Tableau.empty(p, min(n, p))
    _path(source, weights, ratio, lambdas, coefficients, rss, table, *np.empty((3, p)))
    return coefficients, rss


@entry
def _path(
    source: Source,
    weights: Floats,
    ratio: float,
    lambdas: Floats,
    coefficients: Floats,
    losses: Floats,
    table: Tableau,
    pull: Floats,
    slope: Floats,
    events: Floats,
) -> None:
    # pull is sign·weight for the active columns, and slope the change in `cross` with λ.
    p, points = len(pull), lambdas.shape[1]
    for r in range(len(losses)):
        matrix, weight, grid, loss = source.matrix[r], weights[r], lambdas[r], losses[r]
        size = sweep.start(table, source.form, matrix)
        null = sweep.respond(table, size, source, r)
        for j in range(p):
            pull[j] = slope[j] = 0.0
            if weight[j] == 0:
                size = sweep.enter(table, size, source.form, matrix, j)
        rss, k = sweep.respond(table, size, source, r), 0

        for step in range(100 + 50 * p):
            curvature = 0.0  # what the shrinkage adds to the RSS, over λ²
            for i in table.members[:size]:
                curvature -= pull[i] * slope[i]
            j = _next_event(table, weight, pull, slope, events)
            if step == 0 and ratio > 0:
                fill_grid(grid, events[j], ratio)
            while k < points and grid[k] >= events[j]:
                for i in table.members[:size]:
                    coefficients[r, k, i] = table.cross[i] + grid[k] * slope[i]
                loss[k] = max(rss, 0.0) + grid[k] ** 2 * curvature
                ends = ratio > 0 and path_ends(LINEAR, loss, k, null)
                k = points if ends else k + 1
            if k == points or math.isnan(grid[k]):
                break
            rss -= table.cross[j] ** 2 / table.diagonal[j]
            if table.slots[j] == OUT:
                pull[j] = math.copysign(weight[j], table.cross[j])
                size = sweep.enter(table, size, source.form, matrix, j)
                along = pull[j] - slope[j]
                _tilt(slope, table.rows[size - 1], j, along, along * table.diagonal[j])
            else:
                along = -slope[j] / table.diagonal[j]
                _tilt(slope, table.rows[table.slots[j]], j, along, pull[j] + along)
                size = sweep.leave(table, size, j)
        else:
            loss[0] = math.nan


@kernel
def _tilt(slope: Floats, row: Floats, j: int, along: float, own: float) -> None:
    """Keep `slope` the sum of pull × row over the active columns, as column j moves."""
    for i in range(len(slope)):
        slope[i] += along * row[i]
    slope[j] = own


@kernel
def _next_event(table: Tableau, weight: Floats, pull: Floats, slope: Floats, events: Floats) -> int:
    """The column that moves first as λ falls. `events` gets the λ at which each would, or 0."""
    for j in range(len(events)):
        cross = table.cross[j]
        room = weight[j] - (slope[j] if cross > 0 else -slope[j])
        enters = abs(cross) / room if (table.diagonal[j] > table.floor[j]) & (room > 0) else 0.0
        leaves = -cross / slope[j] if cross * pull[j] < 0 else 0.0
        events[j] = enters if table.slots[j] == OUT else max(leaves, 0.0)
    first = 0
    for j in range(len(events)):
        if events[j] > events[first]:
            first = j
    return first
