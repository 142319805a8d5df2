"""Selection among the models of a family that is fitted by Newton's method."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from selrate.generate.streams import Streams
from selrate.search.glm.search import GlmFit, fit_glm, search_glm
from selrate.search.ranking import Ranking
from selrate.selection.design.collinearity import triangular_factor
from selrate.selection.selector import Fits, Selector, in_data_units, linear_predictor
from selrate.selection.subsets import Part, Subsets
from selrate.support.arrays import Flags, Floats, Keys

_NO_INFORMATION = 1e-8  # a row that a diverging fit predicts this well is predicted perfectly
_OVERDISPERSED = 2  # Pearson's statistic over its degrees of freedom
_UNINFORMED = 1e-7  # a direction with this share of the largest singular value is not fixed
_UNMOVED = 1e-6  # an estimate that such directions change by this share of the most does not move


class Responses(NamedTuple):
    """Each has a row a data set, or one that all share."""

    y: Floats
    weights: Floats | None
    near: Fits | None = None
    """A model that probably fits them well, and so is a good place to start."""


class GlmSelector(Selector):
    def __init__(self, subsets: Subsets) -> None:
        super().__init__(subsets)
        design = self.design
        self.data = Responses(design.y[None], design.weights)
        self.fit_work = len(design.y) * (self.family.parameters(len(design.groups), True) + 5) ** 2

    def search_part(
        self, part: Part, batch: Responses, keys: Keys, **options: Any
    ) -> tuple[Ranking, Flags]:
        if batch.near is not None and part.basis is None:
            start = batch.near.coefficients
            options["start"] = start if self.family.response == "unordered" else start[:, 0]
        found = search_glm(
            self._x(part),
            batch.y,
            self.family,
            lambda family: self.subsets.penalty_of(family)[None, : len(part.groups) + 1],
            keys,
            intercept=True,
            groups=part.groups,
            offset=self.design.offset,
            weights=batch.weights,
            requires=part.requires,
            **options,
        )
        return found.ranking[:, 0], found.separated

    def fit(self, models: Flags, batch: Responses | None = None) -> Fits:
        design = self.design
        family = self.family
        count = len(models)
        weights = (batch or self.data).weights
        deviance = np.full(count, np.nan)
        separated = np.zeros(count, bool)
        coefficients = np.zeros((count, family.linear_predictors, 1 + len(design.groups)))
        nuisance = np.zeros((count, len(family.nuisance)))
        for part in self.subsets.parts:
            if not (rows := part.holds(models)).any():
                continue
            own = weights[rows] if batch and weights is not None else weights
            found = self._fit_part(part, models[rows], own)
            coefficients[rows] = self._on_design(part, found.coefficients)
            deviance[rows] = found.deviance
            nuisance[rows] = found.nuisance
            separated[rows] = found.separated
        penalty = self.subsets.penalty[models[:, design.groups].sum(axis=1)]
        # A resample's value is only compared with NaN, so it does without the constant.
        constant = 0 if batch else family.constant(design.y, 1.0 if weights is None else weights)
        return Fits(
            models, deviance + constant + penalty, deviance, coefficients, nuisance, separated
        )

    def error_directions(self, fit: Fits) -> Floats:
        part = next(part for part in self.subsets.parts if part.holds(fit.models)[0])
        found = self._fit_part(part, fit.models, self.design.weights, covariance=True)
        assert found.covariance is not None
        if not np.isfinite(covariance := found.covariance[0]).all():
            return self._on_design(part, covariance * np.nan)
        variances, axes = np.linalg.eigh(covariance)
        return self._on_design(part, (axes * np.sqrt(variances.clip(0))).T)

    def simulated(self, truth: Fits, streams: Streams) -> Responses:
        y = self.family.at(truth.nuisance[0]).draw(self._predictor(truth), streams)
        return Responses(y, None, truth)

    def resampled(self, counts: Floats, roots: Floats, best: Fits) -> Responses:
        weights = self.design.weights
        if weights is not None and self.subsets.cases is None:
            counts = counts * weights
        return Responses(self.design.y[None], counts, None if best.separated[0] else best)

    def estimates(self, fits: Fits, batch: Responses | None = None) -> Floats:
        estimates = super().estimates(fits)
        for row in np.flatnonzero(fits.separated & np.isfinite(estimates).all(axis=1)):
            used = batch.weights[row] > 0 if batch and batch.weights is not None else True
            infinite = self._diverging(fits[row : row + 1], used)
            estimates[row, infinite] = np.copysign(np.inf, estimates[row, infinite])
        return estimates

    def cautions(self, best: Fits) -> Iterator[str]:
        family = self.family
        design = self.design
        if best.separated[0]:
            yield (
                "The selected model separates the response: its deviance is an infimum, some "
                "coefficients are infinite, and reliability cannot be simulated from it."
            )
        if self.subsets.cases is not None:
            yield f"The weights count cases, so n is their sum, {self.subsets.n:,.10g}."
        elif family.response == "binary" and design.weights is not None:
            yield (
                "As in R's glm, n is the number of rows, and the bootstrap resamples rows. If the "
                "weights count identical cases, `family=` multinomial fits this model to the cases."
            )
        if family.at_boundary(best.nuisance)[0]:
            yield "The counts vary no more than Poisson counts: the selected model's θ is infinite."
        # The mean fixes the variance of such counts, and only one trial cannot vary more.
        fixed_variance = family.response == "count" and family.link and family.is_plain
        if not fixed_variance or np.max(getattr(family, "trials", 2)) < 2:
            return
        predictor = self._predictor(self.fit(best.models))  # shrinkage would look like dispersion
        variance = np.maximum(family.information(predictor), _NO_INFORMATION)
        squares = (design.y - family.mean(predictor)) ** 2 / variance
        spare = len(squares) - best.models[0, design.groups].sum() - 1
        pearson = np.sum(squares * (1 if design.weights is None else design.weights)) / spare
        if pearson > _OVERDISPERSED:
            remedy = " `family=` negative-binomial allows for that." * (family.link == "log")
            yield (
                f"The counts vary {pearson:.1f} times as much as {family.label} counts would, so "
                f"the criterion favours too large a model.{remedy}"
            )

    def _fit_part(
        self, part: Part, models: Flags, weights: Floats | None, covariance: bool = False
    ) -> GlmFit:
        return fit_glm(
            self._x(part),
            self.design.y[None],
            self.family,
            intercept=True,
            selected=models[:, self.design.groups[part.columns]],
            offset=self.design.offset,
            weights=weights,
            covariance=covariance,
        )

    def _on_design(self, part: Part, coefficients: Floats) -> Floats:
        """From coefficients of a part's columns to those of the design's."""
        own = coefficients.reshape(len(coefficients), self.family.linear_predictors, -1)
        slopes = own[..., 1:] if part.basis is None else own[..., 1:] @ part.basis.T
        return np.concatenate([own[..., :1], slopes], axis=-1)

    def _x(self, part: Part) -> Floats:
        return part.transformed(self.design.x).T[None]

    def _predictor(self, fit: Fits) -> Floats:
        return linear_predictor(self.design, fit.coefficients[0], self.design.x, self.design.offset)

    def _diverging(self, fit: Fits, used: Flags | bool) -> Flags:
        """Which estimates of a separated fit are not fixed by the rows that it fits imperfectly.

        Those rows fix some combinations of the parameters. An estimate is infinite if it changes
        along a direction that leaves all of those as they are.
        """
        design = self.design
        family = self.family.at(fit.nuisance[0])

        # 1. The combinations of its linear predictors and thresholds about which each row informs.
        information = family.joint_information(self._predictor(fit))
        spectrum, vectors = np.linalg.eigh(information.reshape(-1, *information.shape[-2:]))
        informs = (spectrum > _NO_INFORMATION) & np.reshape(used, (-1, 1)) & (fit.deviance > 0)
        rows, which = np.nonzero(informs)
        count = family.linear_predictors
        directions = vectors[rows, :, which]

        # 2. The same in terms of the parameters. The first `fixed` rows of `basis` span them.
        held = np.array([not family.has_thresholds, *fit.models[0, design.groups]])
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
