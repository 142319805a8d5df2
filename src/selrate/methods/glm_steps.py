"""Stepwise searches of a generalised linear model. Like R's `step`, they refit every neighbour."""

import numpy as np

from selrate.methods.data import DataSets
from selrate.methods.glm_fits import fit_models
from selrate.methods.moves import EVERY_SIZE, STOP, Steps, Terms, next_moves
from selrate.methods.paths import Path
from selrate.search.ranking import TIE
from selrate.support.arrays import Flags, Floats, Ints

UNENDING = "the steps did not end"


def refit_steps(data: DataSets, terms: Terms, steps: Steps) -> Path:
    """The last model of each search, or under EVERY_SIZE its best with each number of terms."""
    search, count = _Search(data, terms, steps), len(data)
    every_size = steps.until == EVERY_SIZE
    shape = count, 1 + every_size * min(len(terms.widths), steps.residual_df)
    least, selected = np.full(shape, np.inf), np.ones((*shape, data.model.p), bool)
    coefficients = np.zeros((*shape, 1 + len(terms.columns)))
    separated, boundary = np.zeros((2, *shape), bool)

    active = np.arange(count)
    for _ in range(steps.limit):
        fits = fit_models(data, active, search.columns(active), start=search.start)
        search.failures |= fits.failures
        search.start[active] = np.where(fits.separated[:, None, None], 0.0, fits.coefficients)
        place = search.included[active].sum(axis=1) * every_size
        better = (fits.deviances < least[active, place]) | (not every_size)
        at = active[better], place[better]
        least[at], coefficients[at] = fits.deviances[better], fits.coefficients[better, 0]
        separated[at], boundary[at] = fits.separated[better], fits.boundary[better]
        selected[at] = search.predictors(active[better])
        active = search.move(active, fits.deviances, least[active, place - 1])
        if not len(active):
            break
    failures = dict.fromkeys(active.tolist(), UNENDING) | search.failures
    return Path(
        coefficients[..., 1:], coefficients[..., 0], least, failures, selected, separated, boundary
    )


class _Search:
    """Where each data set's search has got to. Methods act on the data sets that they are given."""

    def __init__(self, data: DataSets, terms: Terms, steps: Steps) -> None:
        self.data, self.terms, self.steps = data, terms, steps
        self.included = np.full((len(data), len(terms.widths)), not steps.adds)
        self.start = np.zeros((len(data), steps.df_a_column, 1 + len(terms.columns)))
        self.failures: dict[int, str] = {}
        # The deviance without a term only rises as others are dropped, so an old one is a bound.
        self._bounds = np.zeros(self.included.shape)

    def predictors(self, rows: Ints, moved: Ints | None = None) -> Flags:
        """The current models, or those with a term `moved`."""
        kept = self.data.model.kept
        selected = np.ones((len(self.data), len(kept)), bool)
        selected[:, ~kept] = self.included
        selected = selected[rows]
        if moved is not None:
            selected[np.arange(len(rows)), np.flatnonzero(~kept)[moved]] ^= True
        return selected

    def columns(self, rows: Ints, moved: Ints | None = None) -> Flags:
        selected, of_column = self.predictors(rows, moved), self.data.model.predictors
        return selected if len(of_column) == selected.shape[1] else selected[:, of_column]

    def move(self, rows: Ints, deviances: Floats, smaller: Floats) -> Ints:
        """Take one step. Returns the data sets that did."""
        terms, included = self.terms, self.included[rows]
        size, moves = terms.starts[0] + included @ terms.widths, np.empty(len(rows), np.int64)
        after, keys = self._neighbours(rows, size, deviances), self.data.keys[rows]
        next_moves(self.steps, terms, included, size, deviances, after, smaller, 1.0, keys, moves)
        going = (moves != STOP) & ~np.isin(rows, list(self.failures))
        rows, moves = rows[going], moves[going]
        dropped = self.included[rows, moves]
        self._bounds[rows] = np.where(dropped[:, None], after[going], 0.0)
        self.included[rows, moves] = ~dropped
        return rows

    def _neighbours(self, rows: Ints, size: Ints, deviances: Floats) -> Floats:
        """The deviance after each move; or a lower bound, where that shows another to be better."""
        included, widths, steps = self.included[rows], self.terms.widths, self.steps
        after = np.where(included, self._bounds[rows], np.inf)
        if steps.adds:
            eligible = steps.penalty.take(size[:, None] + widths, mode="clip") < np.inf
            # No term can improve on a fit that separates the data completely.
            self._fit(rows, ~included & eligible & (deviances[:, None] > TIE), after)
        for width in self.terms.distinct_widths if steps.drops else ():
            alike = included & (widths == width)
            likeliest = np.where(alike, after, np.inf).argmin(axis=1)[:, None]
            first = alike & (np.arange(len(widths)) == likeliest)
            self._fit(rows, first, after)
            rival = after <= np.take_along_axis(after, likeliest, axis=1) + 10 * TIE
            self._fit(rows, alike & ~first & rival, after)
        return after

    def _fit(self, rows: Ints, wanted: Flags, after: Floats) -> None:
        pairs = np.argwhere(wanted)
        step = max(1, 10**7 // len(self.terms.columns))  # flags in memory at once
        for which, moved in map(np.transpose, np.split(pairs, range(step, len(pairs), step))):
            selected = self.columns(rows[which], moved)
            fits = fit_models(
                self.data, rows[which], selected, start=self.start, coefficients=False
            )
            after[which, moved] = fits.deviances
            self.failures |= fits.failures
