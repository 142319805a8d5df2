"""Least-squares fits of given models, by sweeps."""

import math

import numpy as np

from selrate.methods import sweep
from selrate.methods.sweep import OUT, Source, Tableau
from selrate.support.arrays import Flags, Floats
from selrate.support.jit import entry


def fit_linear(source: Source, n: int, selected: Flags) -> tuple[Floats, Floats, Floats]:
    """The coefficients, diagonal of (X'X)⁻¹ and RSS of each model.

    `selected` is data sets × models × columns. A column that is left out, or is aliased with
    earlier ones, has a coefficient of 0 and NaN on the diagonal.
    """
    coefficients, diagonal = np.empty((2, *selected.shape))
    rss = np.empty(selected.shape[:-1])
    p = selected.shape[-1]
    table = Tableau.empty(p, min(n, p))
    _fit(source, np.require(selected, bool, ["C", "W"]), coefficients, diagonal, rss, table)
    return coefficients, diagonal, rss


@entry
def _fit(
    source: Source,
    selected: Flags,
    coefficients: Floats,
    diagonal: Floats,
    rss: Floats,
    table: Tableau,
) -> None:
    _, models, p = selected.shape
    for r in range(len(selected)):
        size = sweep.start(table, source.form, source.matrix[r])
        # Each model is reached from the one before it, which is usually much the same.
        for m in range(models):
            for j in range(p):
                if table.slots[j] != OUT and not selected[r, m, j]:
                    size = sweep.leave(table, size, j)
            for j in range(p):
                if table.slots[j] == OUT and selected[r, m, j]:
                    size = sweep.enter(table, size, source.form, source.matrix[r], j)
            rss[r, m] = max(sweep.respond(table, size, source, r), 0.0)
            for j in range(p):
                out = table.slots[j] == OUT
                coefficients[r, m, j] = 0.0 if out else table.cross[j]
                diagonal[r, m, j] = math.nan if out else -table.diagonal[j]
