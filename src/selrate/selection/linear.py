"""Selection among linear models, by a penalty or by cross-validation.

A data set is held as the triangular factor of [1, x, y], so that nothing after it depends on n.
The searches are imported where they are used: loading them takes longer than reading most files.
"""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from selrate.datasets.cells import name_key
from selrate.search.masks import FORCED
from selrate.selection.design import standardise
from selrate.selection.design.collinearity import triangular_factor
from selrate.selection.selector import Fits, Selector
from selrate.selection.subsets import Part, Subsets
from selrate.support.arrays import Flags, Floats, Keys
from selrate.support.errors import InputError
from selrate.support.wording import listing

if TYPE_CHECKING:
    from selrate.generate.streams import Streams
    from selrate.search.linear.regression import FullFit
    from selrate.search.ranking import Ranking

_EXACT_FIT = 1e-10  # residuals this small, relative to the response's spread, are rounding


class Roots(NamedTuple):
    """The factors' columns for [1, x], which a batch may share, and for y."""

    x: Floats
    y: Floats


class LinearSelector(Selector):
    def __init__(self, subsets: Subsets) -> None:
        super().__init__(subsets)
        design = self.design
        self.n = len(self.design.y)
        shifted = design.y if design.offset is None else design.y - design.offset
        self.y, self.y_centre, self.y_scale = standardise(shifted)
        self.plain = design.offset is None and design.weights is None
        if self.plain:  # the design has the factor of [x, y], which are centred
            root = np.zeros((len(design.root) + 1,) * 2)
            root[0, 0] = math.sqrt(self.n)
            root[1:, 1:] = design.root
        else:
            root = triangular_factor(self.rows())
        self.data = Roots(root[None, :, :-1], root[None, :, -1])
        self.fit_work = len(root) ** 3
        if not self.plain or design.inverse_root is None:
            self._refuse_exact_fit()

    def rows(self) -> Floats:
        """[1, x, y], each row times the root of its weight."""
        rows = np.column_stack([np.ones(self.n), self.design.x, self.y])
        return rows if self.design.weights is None else rows * np.sqrt(self.design.weights)[:, None]

    def search_part(
        self, part: Part, batch: Roots, keys: Keys, **options: Any
    ) -> tuple["Ranking", Flags]:
        from selrate.search.linear.search import search_linear

        penalty = self.subsets.penalty[: len(part.groups) + 1]
        options |= {"groups": part.groups, "requires": part.requires}
        ranking = search_linear(
            self.full_fit(part, batch),
            self.n,
            penalty,
            keys,
            variance=self.variance(batch),
            **options,
        )
        return ranking, np.zeros(len(keys), bool)

    def full_fit(self, part: Part, batch: Roots) -> "FullFit":
        """The fit of a part's largest model."""
        from selrate.search.linear.regression import FullFit

        x = batch.x[:, 1:, 1:]
        y = batch.y[:, 1:, None]
        if part.basis is None:
            known = self.design.inverse_root if self.plain and batch.x is self.data.x else None
            inverse = np.linalg.inv(x[:, :-1]) if known is None else known[None, :-1, :-1]
            fitted = y[:, :-1]
            left = y[:, -1:]
        else:
            basis, triangle = np.linalg.qr(part.transformed(x))
            inverse = np.linalg.inv(triangle)
            fitted = basis.mT @ y
            left = y - basis @ fitted
        return FullFit(inverse @ inverse.mT, (inverse @ fitted)[..., 0], (left**2).sum(axis=(1, 2)))

    def variance(self, batch: Roots) -> Floats | None:
        """The full model's estimate of σ², if the criterion takes it for known."""
        if not self.subsets.criterion.known_variance:
            return None
        columns = self.subsets.largest()[self.design.groups]
        basis = np.linalg.qr(batch.x[..., [True, *columns]]).Q
        y = batch.y[..., None]
        return ((y - basis @ (basis.mT @ y)) ** 2).sum(axis=(1, 2)) / (self.n - columns.sum() - 1)

    def fit(self, models: Flags, batch: Roots | None = None) -> Fits:
        """By QR, which loses half the digits that the search's Gram matrix does."""
        batch = batch or self.data
        held = np.ones((len(models), batch.x.shape[-1]), bool)
        held[:, 1:] = models[:, self.design.groups]
        used = held.any(axis=0)
        height = batch.x.shape[1]
        flags = held[:, used]
        # Where a model lacks a column, a unit vector in an extra row takes its place.
        lacking = np.flatnonzero(~flags.all(axis=0))
        stack = np.zeros((len(models), height + len(lacking), flags.shape[1] + 1))
        stack[:, :height, :-1] = batch.x[..., used] * flags[:, None]
        stack[:, :height, -1] = batch.y
        stack[:, height + np.arange(len(lacking)), lacking] = ~flags[:, lacking]
        root = np.asarray(np.linalg.qr(stack, mode="r"))
        coefficients = np.zeros(held.shape)
        scale = self.y_scale
        coefficients[:, used] = np.linalg.solve(root[:, :-1, :-1], root[:, :-1, -1:])[..., 0]
        coefficients = np.where(held, scale * coefficients, 0.0)
        coefficients[:, 0] += self.y_centre
        rss = root[:, -1, -1] ** 2
        size = flags.sum(axis=1)
        values = self._scores(models, rss, batch) + self.subsets.penalty[size - 1]
        sigma = scale * np.sqrt(rss / (self.n - size))
        with np.errstate(over="ignore"):
            deviance = rss * scale * scale
        separated = np.zeros(len(models), bool)
        return Fits(models, values, deviance, coefficients[:, None], sigma[:, None], separated)

    def error_directions(self, fit: Fits) -> Floats:
        held = np.array([True, *fit.models[0, self.design.groups]])
        directions = np.zeros((held.sum(), 1, len(held)))
        directions[:, 0, held] = np.linalg.inv(triangular_factor(self.data.x[0][:, held])).T
        return fit.nuisance[0, 0] * directions

    def simulated(self, truth: Fits, streams: "Streams") -> Roots:
        """At a fixed X the fitted errors are p normals, and their RSS an independent σ²χ²."""
        p = len(self.design.groups)
        beta, sigma = self._standardised(truth)
        y = np.zeros((len(streams), p + 2))
        y[:, 1:-1] = streams.normal(p) @ self._rotation
        y[:, -1] = np.sqrt(streams.chisquare(self.n - p - 1, 1)[:, 0])
        return Roots(self.data.x, self.data.x[0, :, 1:] @ beta + sigma * y)

    def resampled(self, counts: Floats, roots: Floats, best: Fits) -> Roots:
        return Roots(roots[..., :-1], roots[..., -1])

    @cached_property
    def _rotation(self) -> Floats:
        """Gives draws to columns by name, so that the order of a file's columns changes nothing."""
        left, _, right = np.linalg.svd(self.data.x[0, 1:-1, 1:])
        return (left @ right).T[np.argsort([name_key(name) for name in self.design.columns])]

    def _scores(self, models: Flags, rss: Floats, batch: Roots) -> Floats:
        """The criterion less its penalty."""
        variance = self.variance(batch)
        return (self.n * np.log(rss) if variance is None else rss / variance) + self.constant

    @cached_property
    def constant(self) -> float:
        """What the search's values lack of the criterion's."""
        n = self.n
        criterion = self.subsets.criterion
        weights = self.design.weights
        if criterion.known_variance:
            return -n - 2  # the penalty counts σ² too
        constant = n * (2 * math.log(self.y_scale) - math.log(n))
        if criterion.cross_validates:
            return constant
        constant += n * math.log(2 * math.pi * math.e)
        return constant if weights is None else constant - np.log(weights).sum()

    def _standardised(self, truth: Fits) -> tuple[Floats, float]:
        return truth.coefficients[0, 0, 1:] / self.y_scale, truth.nuisance[0, 0] / self.y_scale

    def _refuse_exact_fit(self) -> None:
        design = self.design
        x = self.data.x[0]
        y = self.data.y[0]
        slopes = np.linalg.lstsq(x, y, rcond=1e-12)[0]
        if np.linalg.norm(y - x @ slopes) <= _EXACT_FIT * np.linalg.norm(y):
            used = np.unique(design.groups[np.abs(slopes[1:]) > 1e-6])
            raise InputError(
                f"{design.response} is an exact linear function of "
                f"{listing(design.terms[term].name for term in used) or 'the offset'}, so every "
                "criterion is −∞. Leave out what is computed from it, or it from, with `exclude=`."
            )


class CvSelector(LinearSelector):
    """Leave-one-out errors need the rows, and every subset is scored."""

    def __init__(self, subsets: Subsets) -> None:
        super().__init__(subsets)
        self.weighted = self.rows()
        self.fit_work = self.weighted.size * max(1, self.weighted.shape[1] / 12)

    def search_part(
        self, part: Part, batch: Roots | Floats, keys: Keys, **options: Any
    ) -> tuple["Ranking", Flags]:
        from selrate.search.linear.cv import search_cv

        rows = self.weighted
        ranking = search_cv(
            np.vstack([rows[:, 0], part.transformed(rows[:, 1:-1]).T])[None],
            rows[None, :, -1] if isinstance(batch, Roots) else batch,
            keys,
            intercept=False,
            groups=np.array([FORCED, *part.groups]),
            requires=part.requires,
            places=options["places"],
        )
        ranking.work[...] = 2 ** len(part.free) * self.fit_work
        return ranking, np.zeros(len(keys), bool)

    def simulated(self, truth: Fits, streams: "Streams") -> Floats:  # type: ignore[override]
        beta, sigma = self._standardised(truth)
        return self.weighted[:, 1:-1] @ beta + sigma * streams.normal(self.n)

    def _scores(self, models: Flags, rss: Floats, batch: Roots) -> Floats:
        from selrate.search.linear.cv import press_scores

        rows = self.weighted
        groups = self.design.groups
        bases = (np.linalg.qr(rows[:, [True, *model[groups], False]]).Q for model in models)
        scores = np.concatenate([press_scores(rows[None, :, -1], basis) for basis in bases])
        return scores + self.constant
