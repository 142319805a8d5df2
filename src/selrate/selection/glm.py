"""Selection among the models of a family that is fitted by Newton's method."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.search.glm.search import GlmFit, fit_glm, search_glm
from selrate.search.ranking import Ranking
from selrate.selection.design import Design
from selrate.selection.design.collinearity import triangular_factor
from selrate.selection.selector import Fit, Selector, in_data_units, linear_predictor
from selrate.selection.subsets import Part
from selrate.studies.methods import Method
from selrate.support.arrays import Flags, Floats, Ints, Keys

_NO_INFORMATION = 1e-8  # a row that a diverging fit predicts this well is predicted perfectly
_OVERDISPERSED = 2  # Pearson's statistic over its degrees of freedom
_UNINFORMED = 1e-7  # a direction with this share of the largest singular value is not fixed
_UNMOVED = 1e-6  # an estimate that such directions change by this share of the most does not move


class Responses(NamedTuple):
    """Each has a row a data set, or one that all share."""

    y: Floats
    weights: np.ndarray
    start: Floats | None = None
    """Coefficients that probably fit them well."""


class GlmSelector(Selector):
    def __init__(self, design: Design, method: Method) -> None:
        super().__init__(design, method)
        self.data = Responses(design.y[None], design.weights[None])
        self.fit_work = len(design.y) * (self.family.parameters(len(design.groups), True) + 5) ** 2
        self.constant = self.family.constant(design.y, design.weights)

    def search_part(
        self, part: Part, batch: Responses, keys: Keys, **options: Any
    ) -> tuple[Ranking, Flags]:
        found = search_glm(
            self._x(part),
            batch.y,
            self.family,
            lambda family: self.penalty_of(family)[None, : len(part.groups) + 1],
            keys,
            intercept=True,
            groups=part.groups,
            offset=self.design.offset,
            weights=batch.weights,
            requires=part.requires,
            start=None if self.design.is_collinear else batch.start,  # it is not for other columns
            **options,
        )
        return found.ranking.only(), found.separated

    def fit(self, models: Flags, batch: Responses | None = None) -> list[Fit]:
        """A model that no part holds is left out."""
        weights = (batch or self.data).weights
        # A resample's value is only compared with NaN, so the data's own constant will do.
        added = self.constant + self.penalty[models[:, self.design.groups].sum(axis=1)]
        fits: dict[int, Fit] = {}
        for part in self.parts:
            if len(rows := np.flatnonzero(part.holds(models))):
                theirs = weights if len(weights) == 1 else weights[rows]
                found = self._fit_part(part, models[rows], theirs)
                own = map(
                    Fit,
                    models[rows],
                    (found.deviance + added[rows]).tolist(),
                    found.deviance.tolist(),
                    self._on_design(part, found.coefficients),
                    found.nuisance,
                    found.separated,
                )
                fits |= zip(rows, own, strict=True)
        return [fits[row] for row in sorted(fits)]

    def error_directions(self, fit: Fit) -> Floats:
        part = next(part for part in self.parts if part.holds(fit.model))
        found: Any = self._fit_part(part, fit.model[None], self.data.weights, covariance=True)
        covariance = np.where(np.isfinite(found.covariance).all(), found.covariance[0], 0)
        variances, axes = np.linalg.eigh(covariance)
        return self._on_design(part, (axes * np.sqrt(variances.clip(0))).T)

    def draw(self, truth: Fit, streams: Streams) -> Floats:
        return self.family.at(truth.nuisance).draw(self._predictor(truth), streams)

    def simulated(self, truth: Fit, streams: Streams) -> Responses:
        return Responses(self.draw(truth, streams), self.data.weights, truth.coefficients)

    def resampled(self, counts: Ints, roots: Floats, best: Fit) -> Responses:
        weights = counts if self.counts_cases else counts * self.design.weights
        return Responses(self.data.y, weights, None if best.separated else best.coefficients)

    def estimates(self, fits: list[Fit], used: Flags | None = None) -> Floats:
        estimates = super().estimates(fits)
        for r, fit in enumerate(fits):
            if fit.separated and np.isfinite(estimates[r]).all():
                infinite = self._diverging(fit, True if used is None else used[r])
                estimates[r, infinite] = np.copysign(np.inf, estimates[r, infinite])
        return estimates

    def cautions(self, best: Fit) -> Iterator[str]:
        family = self.family
        design = self.design
        if best.separated:
            yield (
                "The selected model separates the response: its deviance is an infimum, some "
                "coefficients are infinite, and reliability cannot be simulated from it."
            )
        if self.counts_cases:
            yield f"The weights count cases, so n is their sum, {self.n:,.10g}."
        elif family.response == "binary" and design.is_weighted:
            yield (
                "As in R's glm, n is the number of rows, and the bootstrap resamples rows. If the "
                "weights count identical cases, `family=` multinomial fits this model to the cases."
            )
        if family.at_boundary(best.nuisance[None]):
            yield "The counts vary no more than Poisson counts: the selected model's θ is infinite."
        # The mean fixes the variance of such counts, and only one trial cannot vary more.
        fixed_variance = family.response == "count" and family.link and family.is_plain
        if not fixed_variance or np.max(getattr(family, "trials", 2)) < 2:
            return
        (refit,) = self.fit(best.model[None])  # shrinkage would look like dispersion
        predictor = self._predictor(refit)
        variance = np.maximum(family.information(predictor), _NO_INFORMATION)
        squares = (design.y - family.mean(predictor)) ** 2 / variance
        spare = len(squares) - best.model[design.groups].sum() - 1
        pearson = squares @ design.weights / spare
        if pearson > _OVERDISPERSED:
            remedy = " `family=` negative-binomial allows for that." * (family.link == "log")
            yield (
                f"The counts vary {pearson:.1f} times as much as {family.label} counts would, so "
                f"the criterion favours too large a model.{remedy}"
            )

    def _fit_part(
        self, part: Part, models: Flags, weights: np.ndarray, covariance: bool = False
    ) -> GlmFit:
        return fit_glm(
            self._x(part),
            self.data.y,
            self.family,
            intercept=True,
            selected=models[:, part.owners],
            offset=self.design.offset,
            weights=weights,
            covariance=covariance,
        )

    def _on_design(self, part: Part, coefficients: Floats) -> Floats:
        """From coefficients of a part's columns to those of the design's."""
        own = coefficients.reshape(len(coefficients), self.family.linear_predictors, -1)
        return np.dstack([own[..., :1], own[..., 1:] @ part.basis.T])

    def _x(self, part: Part) -> Floats:
        return part.basis.T @ self.design.x.T[None]

    def _predictor(self, fit: Fit) -> Floats:
        return linear_predictor(self.design, fit, self.design.x, self.design.offset)

    def _diverging(self, fit: Fit, used: Flags | bool) -> Flags:
        """Which estimates of a separated fit are not fixed by the rows that it fits imperfectly.

        Those rows fix some combinations of the parameters. An estimate is infinite if it changes
        along a direction that leaves all of those as they are.
        """
        design = self.design
        family = self.family.at(fit.nuisance)

        # 1. The combinations of its linear predictors and thresholds about which each row informs.
        information = family.joint_information(self._predictor(fit))
        spectrum, vectors = np.linalg.eigh(information.reshape(-1, *information.shape[-2:]))
        informs = (spectrum > _NO_INFORMATION) & np.reshape(used, (-1, 1)) & (fit.deviance > 0)
        rows, which = np.nonzero(informs)
        count = family.linear_predictors
        directions = vectors[rows, :, which]

        # 2. The same in terms of the parameters. The first `fixed` rows of `basis` span them.
        held = np.array([not family.has_thresholds, *fit.model[design.groups]])
        x = np.column_stack([np.ones(len(rows)), design.x[rows]])[:, held]
        slopes = (directions[:, :count, None] * x[:, None]).reshape(len(x), count * x.shape[1])
        root = triangular_factor(np.column_stack([slopes, directions[:, count:]]))
        _, singular, basis = np.linalg.svd(root)
        fixed = np.count_nonzero(singular > _UNINFORMED * singular.max(initial=0))

        # 3. What a step along each row of the basis does to each estimate.
        steps = np.zeros((len(basis), count, len(held)))
        steps[..., held] = basis[:, : slopes.shape[1]].reshape(len(basis), count, -1)
        changes = np.abs(in_data_units(design, steps, basis[:, slopes.shape[1] :]))
        return changes[fixed:].max(axis=0, initial=0) > _UNMOVED * changes.max(axis=0)
