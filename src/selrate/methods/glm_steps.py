"""Stepwise searches of a generalised linear model.

Like R's `step`, they compare the likelihoods of all neighbouring models. A fit is cut short, or
never begun, once a lower bound on its deviance shows that another move is better.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selrate.families import Family
from selrate.methods.moves import (
    EVERY_SIZE,
    STOP,
    Reached,
    Standing,
    Steps,
    TermColumns,
    next_move,
    terms_of,
)
from selrate.search.glm import newton
from selrate.search.glm.batches import GlmData
from selrate.search.glm.family_kernels import Kernels
from selrate.search.glm.newton import CONVERGED, SEPARATED, STALLED, Batch, Workspace
from selrate.search.glm.newton_step import DELTA, THETA
from selrate.search.masks import TIE
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.jit import entry, kernel
from selrate.support.vectors import assign, fill

_MARGIN = 10 * TIE  # a fit is given up only when it is surely not tied with the best
_NO_TERM = np.int64(STOP)  # as a plain constant, numba would compile `_fit` a second time


class _Place(NamedTuple):
    """Where one search has got to."""

    included: Flags
    parameters: Floats
    after: Floats
    """The deviance after each term's move, or a lower bound on it."""


def newton_steps(
    data: GlmData, terms: TermColumns, steps_in: Callable[[Family], Steps], keys: Keys
) -> Reached:
    """`terms` count the intercept's column among the kept.

    A data set with an empty category is searched in a family with fewer parameters. The
    coefficients are the first linear predictor's. `data` gets each search's ending, and the
    nuisance estimates of the model recorded last.
    """
    family = data.family
    columns = terms.columns.shape[1]
    free = terms.widths.shape[1]
    reached = Reached.empty(terms, steps_in(family), columns)
    parameters = np.empty(family.linear_predictors * columns + len(family.nuisance))
    place = _Place(np.empty(free, bool), parameters, np.empty(free))
    for part in data.parts():
        rows = part.replicates
        reached.losses[rows] = np.inf  # this may be a second attempt
        steps = steps_in(part.family)
        _search(part.kernels, data.batch, rows, terms, steps, keys, reached, place, part.workspace)
    return reached


@entry
def _search(
    family: Kernels,
    batch: Batch,
    replicates: Ints,
    all_terms: TermColumns,
    steps: Steps,
    keys: Keys,
    reached: Reached,
    place: _Place,
    work: Workspace,
) -> None:
    included, parameters, after = place
    for r in replicates:
        x = batch.x[r]
        terms = terms_of(all_terms, r)
        least = reached.losses[r]
        newton.load(family, batch, r, work)
        fill(included, not steps.adds)
        fill(after, -math.inf)
        fill(parameters, 0.0)
        intercepts = len(x) + 1 - len(steps.penalty)  # a column of x that penalties do not count

        ended = False
        ending = CONVERGED
        for _ in range(steps.limit):
            # 1. Fit the model in hand, and record it.
            ending, deviance, size = _fit(family, x, terms, _NO_TERM, math.inf, place, work)
            _keep(family, len(x), size, ending, parameters, work)
            m = included.sum() if steps.until == EVERY_SIZE else 0
            if deviance < least[m] or steps.until != EVERY_SIZE:
                least[m] = deviance
                reached.separated[r, m] = CONVERGED < ending < STALLED
                assign(reached.included[r, m], included)
                assign(reached.coefficients[r, m], parameters)
                newton.report(batch, r, ending, work)
            if ending != CONVERGED:
                fill(parameters, 0.0)  # a point on the way to infinity is no place to start from

            # 2. Fit its neighbours.
            size -= intercepts
            if ending < STALLED:
                ending = _neighbours(family, x, terms, steps, size, ending, place, work)
            if ending >= STALLED:
                break

            # 3. Move to the best of them.
            now = Standing(included, size, deviance, after, 1.0, keys[r])
            move = next_move(steps, terms, now, least[max(m - 1, 0)])
            ended = move == STOP
            if ended:
                break
            included[move] = not included[move]
            # The deviance without a term only rises as others leave, so its last value is still a
            # lower bound. Once a term enters, it may fall.
            for g in range(len(after)):
                if included[move] and included[g]:
                    after[g] = -math.inf
        if not ended:
            batch.endings[r] = max(ending, STALLED)


@kernel
def _neighbours(
    family: Kernels,
    x: Floats,
    terms: TermColumns,
    steps: Steps,
    size: int,
    ending: int,
    place: _Place,
    work: Workspace,
) -> int:
    """Fill in `after`, exactly for the best move of each direction and width.

    `size` and `ending` are those of the model in hand. Returns the worst ending of any fit.
    """
    included, _, after = place
    worst = CONVERGED
    for width in terms.distinct_widths:
        eligible = steps.penalty[min(size + width, len(steps.penalty) - 1)] < math.inf
        # No term can improve on a fit that separates the data completely.
        may_add = steps.adds and eligible and ending != SEPARATED
        for leaving in (True, False):
            allowed = steps.drops if leaving else may_add
            # The move that looked best before is fitted first, to cut the other fits short.
            likeliest = STOP
            for g in range(len(after)):
                if included[g] == leaving and terms.widths[g] == width:
                    if not allowed:
                        after[g] = math.inf
                    elif likeliest == STOP or after[g] < after[likeliest]:
                        likeliest = g
            if likeliest == STOP:
                continue
            hopeless = math.inf  # a move whose deviance must exceed this is not the best
            for turn in range(len(after)):
                g = (likeliest + turn) % len(after)
                alike = included[g] == leaving and terms.widths[g] == width
                # Only for a term that would leave is the old `after` a lower bound.
                if alike and not (leaving and after[g] > hopeless):
                    fit_ending, after[g], _ = _fit(family, x, terms, g, hopeless, place, work)
                    worst = max(worst, fit_ending)
                    hopeless = min(hopeless, after[g] + _MARGIN)
    return worst


@kernel
def _fit(
    family: Kernels,
    x: Floats,
    terms: TermColumns,
    moved: int | np.int64,
    hopeless: float,
    place: _Place,
    work: Workspace,
) -> tuple[int, float, int]:
    """The ending, deviance and number of columns of the model in hand, with one term moved."""
    size = terms.starts[0]
    assign(work.columns[:size], terms.columns)  # the kept ones
    for g in range(len(place.included)):
        if place.included[g] != (g == moved):
            for j in terms.columns[terms.starts[g] : terms.starts[g + 1]]:
                work.columns[size] = j
                size += 1
    # Start from the estimates of the model in hand.
    for j in range(newton.parameters(family, size, work)):
        work.vectors[THETA, j] = place.parameters[newton.position(family, len(x), size, j, work)]
    ending, deviance = newton.fit(family, x, size, math.inf, hopeless, work)
    return ending, deviance, size


@kernel
def _keep(
    family: Kernels, p: int, size: int, ending: int, parameters: Floats, work: Workspace
) -> None:
    """Store the estimates of the last fit."""
    fill(parameters, 0.0)
    for j in range(newton.parameters(family, size, work)):
        last_step = work.vectors[DELTA, j] if ending == CONVERGED else 0.0
        parameters[newton.position(family, p, size, j, work)] = work.vectors[THETA, j] + last_step
