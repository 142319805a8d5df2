"""Selection among linear models of one data set, by a penalty or by cross-validation."""

import math

import numpy as np

from selrate.advice.design import Design, standardise
from selrate.advice.design.collinearity import triangular_factor
from selrate.advice.fits import DATA_KEY, Fit, in_order
from selrate.advice.limits import ABANDON_WORK, TOO_HARD
from selrate.advice.subsets import Subsets
from selrate.datasets.cells import name_key
from selrate.generate.streams import Streams
from selrate.search.cv import press_scores, search_cv
from selrate.search.linear import search_linear
from selrate.search.ranking import FAILED, FORCED, TIE, Ranking
from selrate.search.regression import FullFit
from selrate.support.arrays import Flags, Floats, Ints, Keys
from selrate.support.errors import InputError
from selrate.support.wording import listing

SPARE_FINALISTS = 5
_EXACT_FIT = 1e-10  # residuals this small, relative to the response's spread, are rounding
_ILL_CONDITIONED = (
    "The predictors are too nearly collinear to rank the models. Leave some out with --exclude."
)


class LinearSelector:
    """Works on the triangular factor of [X, y], so that nothing after it depends on n."""

    def __init__(self, design: Design, subsets: Subsets) -> None:
        self.design, self.subsets, self.n = design, subsets, len(design.y)
        self.y, self.y_centre, self.y_scale = standardise(design.y)
        self.root = triangular_factor(np.column_stack([design.x, self.y]))
        _, singular, directions = np.linalg.svd(self.root[:-1, :-1])
        self.inverse_root = directions.T / singular @ directions
        self.inverse = (self.inverse_root @ self.inverse_root)[None]
        self.slopes, self.rss = self._least_squares(np.ones(len(singular), bool))
        if self.rss < self.n * _EXACT_FIT**2:
            used = np.unique(design.groups[np.abs(self.slopes) > 1e-6])
            raise InputError(
                f"{design.response} is an exact linear function of "
                f"{listing(design.terms[term].name for term in used)}, so every criterion is −∞. "
                "Leave out what is computed from it, or it from, with --exclude."
            )

    @property
    def work(self) -> float:
        return 10.0 * len(self.slopes) ** 3

    def best(self, places: int) -> list[Fit]:
        """The search's finalists, scored again by QR: its Gram matrix loses twice the digits."""
        ranking = self._rank(places + SPARE_FINALISTS)
        fits = [self._fit(int(mask)) for mask in ranking.masks[0] if mask != FAILED]
        errors = np.array([fit.value for fit in fits]) - ranking.values[0, : len(fits)]
        fits = in_order(fits)
        # The two scores differ by a constant. If the rest of the difference is as large as the
        # spare finalists' range, a model that the search left out could belong among those shown.
        if len(fits) == ranking.masks.size and np.ptp(errors) > max(
            fits[-1].value - fits[places - 1].value, 1e3 * TIE
        ):
            raise InputError(_ILL_CONDITIONED)
        return fits[:places]

    def reselect(self, truth: Fit, streams: Streams) -> tuple[Ints, Flags]:
        """At a fixed X the full fit is b ~ N(β, σ²(X'X)⁻¹) with an independent RSS ~ σ²χ²."""
        p, (beta, sigma) = len(self.slopes), self._standardised(truth)
        # Draws go to columns by name, so that the order of a file's columns changes nothing.
        names = [name_key(name) for term in self.design.terms for name in term.columns]
        noise = streams.normal(p)[:, np.argsort(np.argsort(names))] @ self.inverse_root
        rss = streams.chisquare(self.n - p - 1, 1)[:, 0]
        full = FullFit(self.inverse, noise, rss).with_signal(beta, sigma)
        found = self._search(full, streams.fork("ties").states, 1)
        return found.masks[:, 0], np.zeros(len(streams), bool)

    def _rank(self, places: int) -> Ranking:
        full = FullFit(self.inverse, self.slopes[None], np.array([self.rss]))
        ranking = self._search(full, DATA_KEY, places)
        if ranking.masks[0, 0] == FAILED:
            raise InputError(_ILL_CONDITIONED if np.isnan(ranking.values[0, 0]) else TOO_HARD)
        return ranking

    def _search(self, full: FullFit, keys: Keys, places: int) -> Ranking:
        penalty, groups = self.subsets.penalty, self.subsets.groups
        nodes = int(ABANDON_WORK / (2 * np.count_nonzero(groups != FORCED) ** 2 + 500))
        return search_linear(
            full, self.n, penalty, keys, groups=groups, places=places, max_nodes=nodes
        )

    def _least_squares(self, columns: Flags) -> tuple[Floats, float]:
        root = triangular_factor(self.root[:, [*columns, True]])
        slopes = np.zeros(len(columns))
        slopes[columns] = np.linalg.solve(root[:-1, :-1], root[:-1, -1])
        return slopes, float(root[-1, -1] ** 2)

    def _fit(self, mask: int) -> Fit:
        columns, scale = self.subsets.columns(mask), self.y_scale
        slopes, rss = self._least_squares(columns)
        value = self._score(columns, rss) + 2 * self.n * math.log(scale)
        sigma = scale * math.sqrt(rss / (self.n - columns.sum() - 1))
        return Fit(mask, value, rss * scale * scale, self.y_centre, scale * slopes, sigma)

    def _score(self, columns: Flags, rss: float) -> float:
        penalty = float(self.subsets.penalty[columns.sum()])
        return self.n * (math.log(2 * math.pi * rss / self.n) + 1) + penalty

    def _standardised(self, truth: Fit) -> tuple[Floats, float]:
        assert truth.sigma is not None
        return truth.slopes / self.y_scale, truth.sigma / self.y_scale


class CvSelector(LinearSelector):
    """Leave-one-out errors need the rows, and every subset is scored."""

    @property
    def work(self) -> float:
        return 2.0**self.subsets.free * self.design.x.size * max(1, len(self.slopes) / 12)

    def reselect(self, truth: Fit, streams: Streams) -> tuple[Ints, Flags]:
        beta, sigma = self._standardised(truth)
        y = self.design.x @ beta + sigma * streams.normal(self.n)
        y -= y.mean(axis=1, keepdims=True)
        keys, groups = streams.fork("ties").states, self.subsets.groups
        found = search_cv(self.design.x.T[None], y, keys, intercept=True, groups=groups)
        return found.masks[:, 0], np.zeros(len(streams), bool)

    def _rank(self, places: int) -> Ranking:
        x, groups = self.design.x.T[None], self.subsets.groups
        ranking = search_cv(x, self.y[None], DATA_KEY, intercept=True, groups=groups, places=places)
        if ranking.masks[0, 0] == FAILED:
            raise InputError("The --keep columns fit some row by itself, so cv cannot predict it.")
        return ranking

    def _score(self, columns: Flags, rss: float) -> float:
        basis = np.linalg.qr(np.column_stack([np.ones(self.n), self.design.x[:, columns]])).Q
        return float(press_scores(self.y[None], basis)[0]) - self.n * math.log(self.n)
