"""Leave-one-out cross-validation through the hat matrix: PRESS = Σ (eᵢ / (1 − hᵢᵢ))².

Scores are n·log(PRESS), which is on the deviance scale. A model that fits some row by itself
(hᵢᵢ = 1) cannot predict it, and is ineligible.
"""

import math

import numpy as np

from selrate.generate.variates import U64
from selrate.search.masks import words
from selrate.search.ranking import Ranking, closure, insert
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, finite_kernel, kernel


def press_scores(y: Floats, basis: Floats) -> Floats:
    """The score of one model, given as an orthonormal n × size basis, for each row of y."""
    residuals = y - (y @ basis) @ basis.T
    scores = np.empty(len(y))
    _scores(residuals, 1 - np.vecdot(basis, basis), scores)
    return scores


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
    `search_linear`.
    """
    (count, n), p = y.shape, x.shape[1]
    groups = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    order, last = np.argsort(groups, kind="stable"), int(groups.max(initial=-1))
    needs = closure(requires, nested, last + 1)
    ranking = Ranking.empty(count, places, groups=last + 1)
    _search(
        np.ascontiguousarray(x[:, order], float),
        np.ascontiguousarray(y, float),
        np.zeros(p) if beta is None else np.asarray(beta, float)[order],
        1 - intercept / n,
        groups[order],
        np.zeros((0, 0), bool) if needs is None else np.ascontiguousarray(needs),
        keys,
        ranking.values,
        ranking.packed,
        np.empty((3, p + 1, n)),
        np.empty(p + 1, np.int64),
        np.zeros((p + 1, words(last + 1)), np.uint64),
    )
    models = last + 2 if nested else 2.0 ** (last + 1)
    ranking.work[:] = min(models * n * p * max(1, p / 12), 2**62)
    return ranking


@entry
def _scores(residuals: Floats, spare: Floats, scores: Floats) -> None:
    for r in range(len(scores)):
        scores[r] = _score(residuals[r], spare)


@entry
def _search(
    xs: Floats,
    ys: Floats,
    beta: Floats,
    first_spare: float,
    groups: Ints,
    needs: Flags,
    keys: Keys,
    values: Floats,
    packed: Keys,
    work: Floats,
    after: Ints,
    models: Keys,
) -> None:
    # Depth-first Gram–Schmidt. At depth d the model has d columns, and tries column after[d] next.
    frame, residuals, spare = work[0], work[1], work[2]
    p, n = len(groups), ys.shape[1]
    for r in range(len(ys)):
        x = xs[r if len(xs) > 1 else 0]
        for i in range(n):
            spare[0, i] = first_spare
        d, after[0], fresh = 0, 0, True
        while d >= 0:
            j, model = after[d], models[d]
            if fresh and (d == 0 or beta[j - 1] != 0):
                _regress_omitted(x, ys[r], beta, groups, model, j, frame[:d], residuals[d])
            # A forced column, or the rest of a group, has to follow.
            bound = j < p and _holds(model, groups[j])
            if fresh and not bound and _is_closed(model, needs, len(needs)):
                insert(_score(residuals[d], spare[d]), model, keys[r], values[r], packed[r])
            if j == p:
                d, fresh = d - 1, False
                continue
            after[d] = p if bound else j + 1
            while after[d] < p and groups[after[d]] == groups[j]:
                after[d] += 1
            for w in range(len(model)):
                models[d + 1, w] = model[w]
            if groups[j] >= 0:
                models[d + 1, groups[j] >> 6] |= U64(1) << U64(groups[j] & 63)
            fresh = _is_closed(models[d + 1], needs, groups[j])
            if fresh:
                _extend(x[j], frame, residuals, spare, d)
                d += 1
                after[d] = j + 1


@kernel
def _holds(model: Keys, group: int) -> bool:
    return group < 0 or model[group >> 6] >> U64(group & 63) & U64(1) != 0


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
    beta: Floats,
    groups: Ints,
    model: Keys,
    untried: int,
    frame: Floats,
    residuals: Floats,
) -> None:
    """A model's residuals, from the noise and only that part of the signal which it omits."""
    for i in range(len(noise)):
        residuals[i] = noise[i]
    for j in range(len(beta)):
        if beta[j] != 0 and (j >= untried or not _holds(model, groups[j])):
            for i in range(len(noise)):
                residuals[i] += beta[j] * x[j, i]
    _project_out(residuals, frame)


@finite_kernel
def _project_out(vector: Floats, frame: Floats) -> None:
    for k in range(len(frame)):
        along = _dot(vector, frame[k])
        for i in range(len(vector)):
            vector[i] -= along * frame[k, i]


@finite_kernel
def _extend(column: Floats, frame: Floats, residuals: Floats, spare: Floats, d: int) -> None:
    new = frame[d]
    for i in range(len(new)):
        new[i] = column[i]
    _project_out(new, frame[:d])
    scale = 1 / math.sqrt(max(_dot(new, new), 1e-300))
    for i in range(len(new)):
        new[i] *= scale
    along = _dot(new, residuals[d])
    for i in range(len(new)):
        residuals[d + 1, i] = residuals[d, i] - new[i] * along
    for i in range(len(new)):
        spare[d + 1, i] = spare[d, i] - new[i] ** 2


@finite_kernel
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _score(residuals: Floats, spare: Floats) -> float:
    press, unpredictable = 0.0, 0
    for i in range(len(spare)):
        press += (residuals[i] / spare[i]) ** 2
        unpredictable += spare[i] < 1e-12
    return np.inf if unpredictable else len(spare) * math.log(press)
