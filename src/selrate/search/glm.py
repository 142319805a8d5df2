"""The exact best subsets of a logistic or Poisson model, by branch and bound.

A node is a model with a list of free groups, costliest first. Its i-th child drops the i-th of
them and keeps those before it for good. No submodel has a smaller deviance than its parent, so a
lower bound for a child, plus the penalty of what it must keep, bounds its whole subtree.
All criteria share one tree, and so share the fits.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selrate.search import likelihood, newton
from selrate.search.newton import BOUNDED, DELTA, DIVERGED, SEPARATED, THETA, UNSOLVED
from selrate.search.ranking import FAILED, FORCED, TIE, Ranking, group_mask, is_ranked, offer
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, kernel

MASK, FREE = 0, 1  # a pending node's integers: its groups, and those still free
ESTIMATE = 3  # the row of `vectors`, after Newton's own, for θ plus the last step


@dataclass(frozen=True)
class GlmSearch:
    ranking: Ranking
    """Shaped replicates × criteria × places."""
    separated: Flags
    """Whether the full model has no finite estimate."""
    deviance: Floats
    """The full model's: its infimum under separation, and NaN if the fit failed."""
    coefficients: Floats
    """The full model's. Under separation, a point on the way to infinity."""


def search_glm(
    x: NDArray[np.floating],
    y: Floats,
    family: str,
    penalties: Floats,
    keys: Keys,
    *,
    groups: Ints | None = None,
    incumbent: int | None = None,
    start: Floats | None = None,
    nested: bool = False,
    places: int = 1,
    max_nodes: int = 2**62,
) -> GlmSearch:
    """The `places` models with least deviance + penalty, for each replicate and criterion.

    x is replicates × p × n, or 1 × p × n if all share it; an intercept is a FORCED column of
    ones. y is replicates × n. `penalties` has a row a criterion. `incumbent`, a mask, and `start`,
    coefficients near the fit's, only save time. The rest is as in `search_linear`.
    """
    (count, n), p = y.shape, x.shape[1]
    groups = np.arange(p) if groups is None else np.asarray(groups, np.int64)
    result = GlmSearch(
        Ranking.empty(count, len(penalties), places),
        np.zeros(count, bool),
        np.full(count, np.nan),
        np.zeros((count, p)) + (0 if start is None else start),
    )
    pending = (int(groups.max(initial=0)) + 3) ** 2 // 2
    _search(
        np.ascontiguousarray(x, float),
        np.ascontiguousarray(y, float),
        np.ascontiguousarray(penalties, float),
        family == "poisson",
        groups,
        group_mask(groups),
        FAILED if incumbent in (None, group_mask(groups)) else incumbent,
        nested,
        max_nodes,
        keys,
        result.ranking.values,
        result.ranking.masks,
        result.separated,
        result.deviance,
        result.coefficients,
        np.empty((pending, 2), np.int64),
        np.empty((pending, p + 1)),
        np.zeros((2, p + 2), np.int64),
        np.zeros((4, p + 2)),
        np.zeros((p + 2, p + 2)),
        np.zeros((likelihood.ROW_VECTORS, n)),
    )
    return result


def fit_glm(x: Floats, y: Floats, family: str) -> GlmSearch:
    """Fit the one model that holds every column of x."""
    p = x.shape[1]
    keys = np.zeros(len(y), np.uint64)
    return search_glm(x, y, family, np.zeros((1, p + 1)), keys, groups=np.full(p, FORCED))


@entry
def _search(
    xs: Floats,
    ys: Floats,
    penalties: Floats,
    poisson: bool,
    groups: Ints,
    full_mask: int,
    incumbent: int,
    nested: bool,
    max_nodes: int,
    keys: Keys,
    all_values: Floats,
    all_masks: Ints,
    separated: Flags,
    full_deviance: Floats,
    coefficients: Floats,
    nodes: Ints,
    starts: Floats,
    indices: Ints,
    vectors: Floats,
    inverse: Floats,
    rows: Floats,
) -> None:
    # The stack of pending nodes: starts[d] has a starting θ, then a lower bound on the deviance.
    p, columns, order = len(groups), indices[0], indices[1]
    for r in range(len(ys)):
        x, y, values, masks = xs[r if len(xs) > 1 else 0], ys[r], all_values[r], all_masks[r]
        sound = _prepare(y, poisson, rows)
        # The incumbent is fitted first. It has no children, and starts the full model's fit.
        top = 0 if incumbent == FAILED else 1
        nodes[0, MASK], nodes[0, FREE] = full_mask, full_mask
        nodes[1, MASK], nodes[1, FREE] = incumbent, 0
        for j in range(p + 1):
            starts[0, j] = starts[1, j] = coefficients[r, j] if j < p else 0.0
        at_root, fitted = False, 0

        while top >= 0 and sound and fitted < max_nodes:
            mask, free, floor = nodes[top, MASK], nodes[top, FREE], starts[top, p]
            is_full = mask == full_mask
            size = _list_columns(groups, mask, columns)
            for j in range(size):
                vectors[THETA, j] = starts[top, columns[j]]
            top -= 1
            wanted = hopeless = np.inf
            if not is_full:
                wanted = _ceiling(penalties, size, values)
                hopeless = _ceiling(penalties, _size(groups, mask & ~free), values)
            if floor > hopeless or (free == 0 and _settled(mask, masks)):
                continue
            fitted += 1
            ending, least, deviance = newton.fit(
                x, y, poisson, columns, size, wanted, hopeless, vectors, inverse, rows
            )
            sound, regular = ending != UNSOLVED, ending != SEPARATED and ending != DIVERGED
            if ending != BOUNDED:
                for c in range(len(penalties)):
                    offer(least + penalties[c, size], mask, keys[r], values[c], masks[c])
            for j in range(size):
                estimate = vectors[THETA, j] + (0.0 if ending == SEPARATED else vectors[DELTA, j])
                vectors[ESTIMATE, j] = estimate
                if is_full:
                    coefficients[r, columns[j]] = estimate
                elif not at_root and ending != SEPARATED:
                    starts[0, columns[j]] = estimate
            if is_full:
                at_root, separated[r] = True, not regular
                full_deviance[r] = least if sound else np.nan

            floor = max(floor, least)
            count = _order(
                groups, columns, size, free, nested, regular, vectors[ESTIMATE], inverse, order
            )
            for i in range(count):
                j = order[i]
                group = 1 << groups[columns[j]]
                if not free & group:
                    continue
                free &= ~group
                hopeless = _ceiling(penalties, _size(groups, mask & ~group & ~free), values)
                if floor > hopeless:
                    break
                bound = floor
                if regular:
                    bound = newton.bound_without(
                        j, x, columns, size, deviance, vectors, inverse, rows
                    )
                if bound <= hopeless:
                    top += 1
                    nodes[top, MASK], nodes[top, FREE] = mask & ~group, free
                    starts[top, p] = max(bound, floor)
                    for k in range(size):
                        shift = inverse[j, k] / inverse[j, j] * vectors[ESTIMATE, j]
                        starts[top, columns[k]] = vectors[ESTIMATE, k] - shift if regular else 0.0
                if nested:
                    break

        for c in range(0 if sound and top < 0 else len(penalties)):
            for i in range(masks.shape[1]):
                values[c, i], masks[c, i] = np.inf if sound else np.nan, FAILED


@kernel
def _prepare(y: Floats, poisson: bool, rows: Floats) -> bool:
    """Fill the row vectors that depend on y alone. False if y is not all numbers."""
    sound = True
    for i in range(len(y) if poisson else 0):
        sound &= y[i] >= 0
        rows[likelihood.ABOVE, i] = 1.0
        rows[likelihood.SATURATED, i] = y[i] * math.log(y[i]) - y[i] if y[i] > 0 else 0.0
    return sound


@kernel
def _ceiling(penalties: Floats, size: int, values: Floats) -> float:
    """The largest deviance with which a model of this size enters some criterion's ranking."""
    ceiling = -np.inf
    for c in range(len(penalties)):
        if penalties[c, size] < np.inf:
            ceiling = max(ceiling, values[c, -1] + TIE - penalties[c, size])
    return ceiling


@kernel
def _settled(mask: int, masks: Ints) -> bool:
    """A model that one ranking holds has been offered to them all."""
    found = False
    for c in range(len(masks)):
        found |= is_ranked(mask, masks[c])
    return found


@kernel
def _list_columns(groups: Ints, mask: int, columns: Ints) -> int:
    size = 0
    for j in range(len(groups)):
        if groups[j] < 0 or mask >> groups[j] & 1:
            columns[size] = j
            size += 1
    return size


@kernel
def _size(groups: Ints, mask: int) -> int:
    size = 0
    for j in range(len(groups)):
        size += groups[j] < 0 or mask >> groups[j] & 1 == 1
    return size


@kernel
def _order(
    groups: Ints,
    columns: Ints,
    size: int,
    free: int,
    nested: bool,
    regular: bool,
    estimate: Floats,
    inverse: Floats,
    order: Ints,
) -> int:
    """Sort the positions of the free columns by falling Wald statistic; returns their number."""
    count = 0
    for j in range(size):
        group = groups[columns[j]]
        if group < 0 or not free >> group & 1:
            continue
        i = count
        while i > 0:
            k = order[i - 1]
            if nested:
                ahead = group > groups[columns[k]]
            elif regular:
                ahead = estimate[j] ** 2 * inverse[k, k] > estimate[k] ** 2 * inverse[j, j]
            else:
                ahead = abs(estimate[j]) > abs(estimate[k])
            if not ahead:
                break
            order[i] = k
            i -= 1
        order[i] = j
        count += 1
    return count
