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
from selrate.selection.design import Design
from selrate.selection.design.collinearity import triangular_factor
from selrate.selection.selector import Fit, Selector
from selrate.selection.subsets import Part
from selrate.studies.methods import Method
from selrate.support.arrays import Flags, Floats, Ints, Keys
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
    def __init__(self, design: Design, method: Method) -> None:
        super().__init__(design, method)
        if design.is_weighted:
            root = triangular_factor(self.rows())
        else:  # the design has the factor of [x, y], which are centred
            root = np.pad(design.root, (1, 0))
            root[0, 0] = math.sqrt(self.n)
        self.data = Roots(root[None, :, :-1], root[None, :, -1])
        self.fit_work = len(root) ** 3
        self.known_inverse = None if design.is_weighted else design.inverse_root
        if self.known_inverse is None:  # or else y is known to be far from a function of x
            self._refuse_exact_fit(root[:, :-1], root[:, -1])

    def rows(self) -> Floats:
        """[1, x, y], each row times the root of its weight."""
        design = self.design
        rows = np.column_stack([np.ones(self.n), design.x, design.standard_y])
        return rows * np.sqrt(design.weights)[:, None]

    def search_part(
        self, part: Part, batch: Roots, keys: Keys, **options: Any
    ) -> tuple["Ranking", bool]:
        from selrate.search.linear.search import search_linear

        ranking = search_linear(
            self.full_fit(part, batch),
            self.n,
            self.penalty[: len(part.groups) + 1],
            keys,
            groups=part.groups,
            requires=part.requires,
            variance=self.variance(batch),
            **options,
        )
        return ranking, False

    def full_fit(self, part: Part, batch: Roots) -> "FullFit":
        """The fit of a part's largest model."""
        from selrate.search.linear.regression import FullFit

        # The first row only gives the intercept.
        x = batch.x[:, 1:, 1:]
        y = batch.y[:, 1:]
        if self.design.is_collinear:  # the part's own columns have to be made triangular
            rotation, x = np.linalg.qr(x @ part.basis, mode="complete")
            y = np.vecmat(y, rotation)
        p = x.shape[-1]
        if batch.x is self.data.x and self.known_inverse is not None:
            inverse: Any = self.known_inverse[None, :p, :p]
        else:
            inverse = np.linalg.inv(x[:, :p])
        return FullFit(
            inverse @ inverse.mT, np.matvec(inverse, y[:, :p]), (y[:, p:] ** 2).sum(axis=1)
        )

    def variance(self, batch: Roots) -> Floats | None:
        """The full model's estimate of σ², if the criterion takes it for known."""
        if not self.criterion.known_variance:
            return None
        basis = np.linalg.qr(batch.x[..., self._held(self.largest)]).Q
        residuals = batch.y - np.matvec(basis, np.vecmat(batch.y, basis))
        return np.vecdot(residuals, residuals) / (self.n - basis.shape[-1])

    def fit(self, models: Flags, batch: Roots | None = None) -> list[Fit]:
        """By QR, which loses half the digits that the search's Gram matrix does."""
        batch = batch or self.data
        held = np.ones((len(models), batch.y.shape[1]), bool)  # the columns of [1, x, y]
        held[:, 1:-1] = models[:, self.design.groups]
        used = held.any(axis=0)
        flags = held[:, used]
        # Where a model lacks a column, a unit vector in an extra row takes its place.
        columns = np.dstack(batch)[..., used] * flags[:, None]
        fillers = np.eye(used.sum())[~flags.all(axis=0)] * ~flags[:, None]
        root = np.asarray(np.linalg.qr(np.hstack([columns, fillers]), mode="r"))
        solved = np.linalg.solve(root[:, :-1, :-1], root[:, :-1, -1:])
        coefficients = np.zeros(held.shape)[:, :-1]
        coefficients[held[:, :-1]] = solved[flags[:, :-1], 0]
        rss = root[:, -1, -1] ** 2
        penalty = self.penalty[flags.sum(axis=1) - 2]  # neither 1 nor y counts
        variance = self.variance(batch)
        misfit = self.n * np.log(rss) if variance is None else rss / variance
        values = misfit + self.constant + penalty
        return list(map(Fit, models, values.tolist(), rss.tolist(), coefficients[:, None]))

    def sigma(self, fit: Fit) -> float:
        """In units of the design's `y_scale`."""
        return math.sqrt(fit.deviance / (self.n - self._held(fit.model).sum()))

    def error_directions(self, fit: Fit) -> Floats:
        held = self._held(fit.model)
        inverse = np.linalg.inv(triangular_factor(self.data.x[0][:, held]))
        return self.sigma(fit) * inverse.T[:, None] @ np.eye(len(held))[held]

    def draw(self, truth: Fit, streams: "Streams") -> Floats:
        signal = self.rows()[:, :-1] @ truth.coefficients[0]
        return signal + self.sigma(truth) * streams.normal(self.n)

    def simulated(self, truth: Fit, streams: "Streams") -> Roots:
        """At a fixed X the fitted errors are p normals, and their RSS an independent σ²χ²."""
        p = len(self.design.groups)
        errors = np.zeros((len(streams), p + 2))
        errors[:, 1:-1] = streams.normal(p) @ self._rotation
        errors[:, -1:] = np.sqrt(streams.chisquare(self.n - p - 1, 1))
        return Roots(self.data.x, self.data.x @ truth.coefficients[0] + self.sigma(truth) * errors)

    def resampled(self, counts: Ints, roots: Floats, best: Fit) -> Roots:
        return Roots(roots[..., :-1], roots[..., -1])

    def _held(self, model: Flags) -> Flags:
        """Which columns of [1, x] it has."""
        return np.append(True, model[self.design.groups])

    @cached_property
    def _rotation(self) -> Floats:
        """Gives draws to columns by name, so that the order of a file's columns changes nothing."""
        left, _, right = np.linalg.svd(self.data.x[0, 1:-1, 1:])
        return (left @ right).T[np.argsort([name_key(name) for name in self.design.columns])]

    @cached_property
    def constant(self) -> float:
        """What the search's values lack of the criterion's."""
        n = self.n
        if self.criterion.known_variance:
            return -n - 2  # the penalty counts σ² too
        constant = n * (2 * math.log(self.design.y_scale) - math.log(n))
        if self.criterion.cross_validates:
            return constant
        return constant + n * math.log(2 * math.pi * math.e) - np.log(self.design.weights).sum()

    def _refuse_exact_fit(self, x: Floats, y: Floats) -> None:
        design = self.design
        slopes = np.linalg.lstsq(x, y, rcond=1e-12)[0]
        if np.linalg.norm(y - x @ slopes) <= _EXACT_FIT * np.linalg.norm(y):
            used = np.unique(design.groups[np.abs(slopes[1:]) > 1e-6])
            raise InputError(
                f"{design.response} is an exact linear function of "
                f"{listing(design.terms[term].name for term in used) or 'the offset'}, so every "
                "criterion is −∞. Leave out what is computed from it, or it from, with `exclude=`."
            )


class CvSelector(LinearSelector):
    """Leave-one-out errors need the rows. The search scores every subset, and `fit` scores none:
    its values are only those of RSS."""

    simulated = LinearSelector.draw  # type: ignore[assignment]

    def __init__(self, design: Design, method: Method) -> None:
        super().__init__(design, method)
        width = len(design.groups) + 2
        self.fit_work = self.n * width * max(1, width / 12)

    def search_part(
        self, part: Part, batch: Roots | Floats, keys: Keys, **options: Any
    ) -> tuple["Ranking", bool]:
        from selrate.search.linear.cv import search_cv

        rows = self.rows()
        ranking = search_cv(
            np.vstack([rows[:, 0], part.basis.T @ rows[:, 1:-1].T])[None],
            rows[None, :, -1] if isinstance(batch, Roots) else batch,
            keys,
            intercept=False,
            groups=np.array([FORCED, *part.groups]),
            requires=part.requires,
            places=options["places"],
        )
        ranking.work[...] = 2 ** len(part.free) * self.fit_work
        return ranking, False
