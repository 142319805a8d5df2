"""Leave-one-out cross-validation through the hat matrix: PRESS = Σ (eᵢ / (1 − hᵢᵢ))².

Scores are n·log(PRESS), which is on the deviance scale. A model that fits some row by itself
(hᵢᵢ = 1) cannot predict it, and is ineligible. PRESS is Allen's (1974, Technometrics 16, 125–127).

The search builds each model from a smaller one by a step of Gram–Schmidt. A new orthonormal column
q takes q·(q'e) from the residuals e, and adds qᵢ² to each hᵢᵢ.
"""

import math
from typing import NamedTuple

import numpy as np

from selrate.generate.variates import U64
from selrate.search.grouping import grouping_of
from selrate.search.masks import FORCED, WORD
from selrate.search.ranking import Ranking, insert
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, finite_kernel, kernel, step
from selrate.support.vectors import add_multiple, assign, dot, multiply

LEAST_SPARE = 1e-12  # a row with 1 − hᵢᵢ below this is fitted by itself
TINY = 1e-300  # keeps a column of zeros from dividing by 0


class _Columns(NamedTuple):
    """In order of their groups, so that the FORCED come first."""

    beta: Floats
    groups: Ints
    needs: Flags
    """As in a `Grouping`; without rows if no group needs another."""


class _Stack(NamedTuple):
    """Along each array's first axis, the models of 0, 1, … columns that lead to the one in hand."""

    frame: Floats
    """The orthonormal column that the next model adds."""
    residuals: Floats
    spare: Floats
    """1 − hᵢᵢ."""
    untried: Ints
    """The next column to add."""
    models: Keys


def press_scores(y: Floats, basis: Floats) -> Floats:
    """The score of one model, given as an orthonormal n × size basis, for each row of y."""
    spare = 1 - np.vecdot(basis, basis)
    if spare.min() < LEAST_SPARE:
        return np.full(len(y), np.inf)
    residuals = y - (y @ basis) @ basis.T
    return len(spare) * np.log(residuals**2 @ spare**-2)


def search_cv(
    x: Floats,
    y: Floats,
    keys: Keys,
    *,
    intercept: bool,
    beta: Floats | None = None,
    groups: Ints | None = None,
    requires: Flags | None = None,
    nested: bool = False,
    places: int = 1,
) -> Ranking:
    """The best subsets by CV(1). PRESS has no useful bound, so every subset is scored.

    x is replicates × p × n, or 1 × p × n if all share it. With an intercept, x and y must be
    centred. Given `beta`, y is the noise alone and the response is beta·x + y: the two are kept
    apart, since their sum would lose noise that is small beside the signal. The rest is as in
    `search_linear`, but no work is counted.
    """
    count, n = y.shape
    p = x.shape[1]
    grouping = grouping_of(p, groups, requires, nested)
    terms = len(grouping.widths)
    order = np.argsort(grouping.of_column, kind="stable")
    columns = _Columns(
        beta=np.zeros(p) if beta is None else np.asarray(beta, float)[order],
        groups=grouping.of_column[order],
        needs=grouping.needs[: terms * grouping.is_hierarchy],
    )
    frame, residuals, spare = np.empty((3, p + 1, n))
    spare[0] = 1 - intercept / n
    models = np.zeros((p + 1, len(grouping.full)), np.uint64)
    stack = _Stack(frame, residuals, spare, np.empty(p + 1, np.int64), models)
    ranking = Ranking.empty(count, places, groups=terms)
    x = np.ascontiguousarray(x[:, order], float)
    _search(x, np.ascontiguousarray(y, float), columns, keys, stack, ranking.values, ranking.packed)
    return ranking


@entry
def _search(
    xs: Floats,
    ys: Floats,
    columns: _Columns,
    keys: Keys,
    stack: _Stack,
    values: Floats,
    packed: Keys,
) -> None:
    """Depth first. A model's children each add one column that comes after all of its own."""
    beta, groups, needs = columns
    frame, residuals, spare, untried, models = stack
    p = len(groups)
    for r in range(len(ys)):
        x = xs[min(r, len(xs) - 1)]
        depth = untried[0] = 0
        is_new = True  # or else the search has come back up to this model
        while depth >= 0:
            j = untried[depth]
            model = models[depth]
            # A FORCED column, or the rest of a group, has to follow. Till then it is no candidate.
            must_add = j < p and _holds(model, groups[j])
            if is_new:
                if depth == 0 or beta[j - 1] != 0:
                    _regress_omitted(x, ys[r], columns, model, j, frame[:depth], residuals[depth])
                if not must_add and _is_closed(model, needs, len(needs)):
                    score = _score(residuals[depth], spare[depth])
                    insert(score, model, keys[r], values[r], packed[r])
            if j == p:
                depth -= 1
                is_new = False
                continue

            # The next child after this one starts another group, unless this one is compulsory.
            untried[depth] = p if must_add else j + 1
            while untried[depth] < p and groups[untried[depth]] == groups[j]:
                untried[depth] += 1
            _add_group(model, groups[j], models[depth + 1])
            # If the child needs a group that it has passed over, its subtree has no candidate.
            is_new = _is_closed(models[depth + 1], needs, groups[j])
            if is_new:
                _extend(x[j], frame, residuals, spare, depth)
                depth += 1
                untried[depth] = j + 1


@step
def _add_group(model: Keys, group: int, larger: Keys) -> None:
    assign(larger, model)
    if group != FORCED:
        larger[group // WORD] |= U64(1) << U64(group % WORD)


@kernel
def _holds(model: Keys, group: int) -> bool:
    return group < 0 or model[group // WORD] >> U64(group % WORD) & U64(1) != 0


@kernel
def _is_closed(model: Keys, needs: Flags, before: int) -> bool:
    """Whether the model has all that its groups need, among the groups before this one."""
    for h in range(min(before, len(needs))):
        if not _holds(model, h):
            for g in range(len(needs)):
                if needs[g, h] and _holds(model, g):
                    return False
    return True


@kernel
def _regress_omitted(
    x: Floats,
    noise: Floats,
    columns: _Columns,
    model: Keys,
    untried: int,
    frame: Floats,
    residuals: Floats,
) -> None:
    """A model's residuals, from the noise and only that part of the signal which it omits."""
    beta, groups, _ = columns
    assign(residuals, noise)
    for j in range(len(beta)):
        if beta[j] != 0 and (j >= untried or not _holds(model, groups[j])):
            add_multiple(residuals, beta[j], x[j])
    _project_out(residuals, frame)


@finite_kernel
def _project_out(vector: Floats, frame: Floats) -> None:
    for k in range(len(frame)):
        add_multiple(vector, -dot(vector, frame[k]), frame[k])


@finite_kernel
def _extend(column: Floats, frame: Floats, residuals: Floats, spare: Floats, d: int) -> None:
    """Add a column to the model at depth d, making the one at the next depth."""
    new = frame[d]
    assign(new, column)
    _project_out(new, frame[:d])
    multiply(new, 1 / math.sqrt(max(dot(new, new), TINY)))
    along = dot(new, residuals[d])
    for i in range(len(new)):
        residuals[d + 1, i] = residuals[d, i] - new[i] * along
    for i in range(len(new)):
        spare[d + 1, i] = spare[d, i] - new[i] ** 2


@kernel
def _score(residuals: Floats, spare: Floats) -> float:
    press = 0.0
    unpredictable = 0
    for i in range(len(spare)):
        press += (residuals[i] / spare[i]) ** 2
        unpredictable += spare[i] < LEAST_SPARE
    return np.inf if unpredictable else len(spare) * math.log(press)
