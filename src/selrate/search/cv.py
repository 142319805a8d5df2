"""Leave-one-out cross-validation through the hat matrix: PRESS = Σ (eᵢ / (1 − hᵢᵢ))².

Scores are n·log(PRESS), which is on the deviance scale. A model that fits some row by itself
(hᵢᵢ = 1) cannot predict it, and is ineligible.
"""

import math

import numpy as np

from selrate.search.ranking import Ranking, offer
from selrate.support.arrays import Floats, Ints, Keys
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
    groups: Ints | None = None,
    nested: bool = False,
    places: int = 1,
) -> Ranking:
    """The best subsets by CV(1). PRESS has no useful bound, so every subset is scored.

    x is replicates × p × n, or 1 × p × n if all share it. With an intercept, x and y must be
    centred. The rest is as in `search_linear`.
    """
    (count, n), p = y.shape, x.shape[1]
    groups = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    order = np.argsort(groups, kind="stable")
    ranking = Ranking.empty(count, places)
    _search(
        np.ascontiguousarray(x[:, order], float),
        np.ascontiguousarray(y, float),
        1 - intercept / n,
        groups[order],
        nested,
        keys,
        ranking.values,
        ranking.masks,
        np.empty((3, p + 1, n)),
        np.empty((2, p + 1), np.int64),
    )
    return ranking


@entry
def _scores(residuals: Floats, spare: Floats, scores: Floats) -> None:
    for r in range(len(scores)):
        scores[r] = _score(residuals[r], spare)


@entry
def _search(
    xs: Floats,
    ys: Floats,
    first_spare: float,
    groups: Ints,
    nested: bool,
    keys: Keys,
    values: Floats,
    masks: Ints,
    work: Floats,
    path: Ints,
) -> None:
    # Depth-first Gram–Schmidt. At depth d the model has d columns, and tries column after[d] next.
    frame, residuals, spare, after, model = work[0], work[1], work[2], path[0], path[1]
    p, n = len(groups), ys.shape[1]
    for r in range(len(ys)):
        x = xs[r if len(xs) > 1 else 0]
        for i in range(n):
            residuals[0, i], spare[0, i] = ys[r, i], first_spare
        d, after[0], model[0], fresh = 0, 0, 0, True
        while d >= 0:
            j = after[d]
            # A forced column, or the rest of a group, has to follow.
            bound = j < p and (groups[j] < 0 or model[d] >> groups[j] & 1 == 1)
            if fresh and not bound:
                offer(_score(residuals[d], spare[d]), model[d], keys[r], values[r], masks[r])
            if j == p:
                d, fresh = d - 1, False
                continue
            _extend(x[j], frame, residuals, spare, d)
            after[d] = p if bound or nested else j + 1
            while after[d] < p and groups[after[d]] == groups[j]:
                after[d] += 1
            after[d + 1], model[d + 1] = j + 1, model[d] | (1 << groups[j] if groups[j] >= 0 else 0)
            d, fresh = d + 1, True


@finite_kernel
def _extend(column: Floats, frame: Floats, residuals: Floats, spare: Floats, d: int) -> None:
    new = frame[d]
    for i in range(len(new)):
        new[i] = column[i]
    for k in range(d):
        along = _dot(new, frame[k])
        for i in range(len(new)):
            new[i] -= along * frame[k, i]
    scale = 1 / math.sqrt(max(_dot(new, new), 1e-300))
    for i in range(len(new)):
        new[i] *= scale
    along = _dot(new, residuals[d])
    for source, target, squared in (
        (residuals[d], residuals[d + 1], False),
        (spare[d], spare[d + 1], True),
    ):
        for i in range(len(new)):
            target[i] = source[i] - new[i] * (new[i] if squared else along)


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
