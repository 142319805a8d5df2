"""A model estimated from pilot data, and how much a plan depends on the estimates."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from selrate.advice.design import Design, standardise
from selrate.advice.selection import read_design, selected_by_bic
from selrate.curves.sample_size import Guide, formula_at, study_without_n
from selrate.datasets.datafile import Data, FileFormat, Names
from selrate.generate.responses import glm_weights
from selrate.generate.streams import Streams
from selrate.model.criteria import Criterion
from selrate.model.study import ResampledStudy
from selrate.search.glm import fit_glm
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError
from selrate.support.wording import listing

RESAMPLES, FEWEST_RESAMPLES = 100, 20
RESAMPLING_WORK = 2e9  # rows × columns², summed over the resamples
QUANTILES = (0.1, 0.5, 0.9)
_EXACT_FIT = 1e-8  # of the response's spread
_SINGULAR = 1e-8  # the least eigenvalue over the greatest


class Estimates(NamedTuple):
    """Of the true model, for the standardised columns and, if it is linear, response."""

    intercept: float
    slopes: Floats
    sigma: float
    """1 in a GLM."""
    information: Floats
    """About the slopes, in one row, times σ². In a linear model it is X's covariance."""


@dataclass(frozen=True)
class Sensitivity:
    """Quantiles of n over bootstrap resamples of the pilot's rows. None stands for no n at all."""

    low: int | None
    median: int | None
    high: int | None
    """`low` to `high` holds the middle 80%."""
    resamples: int
    unreachable: int
    failed: int
    """Resamples that were collinear or separated. They are not in the quantiles."""


@dataclass(frozen=True)
class PilotSummary:
    """What was taken from the pilot, in its own units."""

    rows: int
    dropped_rows: int
    candidates: list[str]
    coefficients: dict[str, float]
    """Of the predictors that are taken to be true."""
    sigma: float | None
    sensitivity: Sensitivity | None
    set_aside: dict[str, str]
    assumes: str


@dataclass(frozen=True)
class Pilot:
    design: Design
    family: str
    true: Flags
    named: bool
    """Did the user name the true predictors, or did BIC choose them?"""
    estimates: Estimates

    @classmethod
    def read(
        cls,
        data: Data,
        response: str,
        *,
        family: str = "linear",
        truth: Names = (),
        file_format: FileFormat | None = None,
        **roles: Names,
    ) -> Self:
        """`roles` are `exclude`, `factors` and `numeric`, as in `select`."""
        try:
            design = read_design(data, response, family, file_format, keep=truth, **roles)
        except InputError as error:
            raise InputError(str(error).replace("--keep", "--truth")) from None
        if wide := [term.name for term in design.terms if len(term.columns) > 1]:
            raise InputError(
                f"plan takes predictors of one column each, and these are factors of more than two "
                f"levels: {listing(wide)}. Leave them out with --exclude, or recode them."
            )
        _refuse_near_collinear(design)
        named = [term.name for term in design.terms if term.kept]
        names = named or selected_by_bic(design, family)
        true = np.array([term.name in names for term in design.terms])
        if (estimates := _estimate(design.x, _response(design, family), true, family)) is None:
            raise InputError(
                f"The pilot gives no finite estimates to plan from: {design.response} is predicted "
                f"perfectly by {listing(names)}. Use more rows, or name others with --truth."
            )
        return cls(design, family, true, bool(named), estimates)

    def study(self, criterion: str | Criterion) -> ResampledStudy:
        """Selection does not depend on units, so σ is 1."""
        x, estimates = self.design.x, self.estimates
        model = _model(estimates, x.T @ x / len(x))
        model |= {"family": self.family, "intercept": estimates.intercept, "criteria": criterion}
        settings = dict(study_without_n(model))
        return ResampledStudy.model_construct(**settings, population=np.asfortranarray(x))

    def sensitivity(
        self, criterion: Criterion, reliability: float, n: int, seed: int
    ) -> Sensitivity | None:
        """`n` is the pilot's own answer; each resample scales it as it scales the formula's n.

        A GLM enters the formula as the linear model with the same information, and cv as AIC.
        None if the formula has no answer for the pilot itself.
        """
        size = partial(
            _formula_size, "aic" if criterion.cross_validates else criterion, reliability
        )
        if (own := size(self.estimates)) == math.inf:
            return None
        x, y = self.design.x, _response(self.design, self.family)
        affordable = RESAMPLING_WORK / (x.size * x.shape[1] * (1 if self.family == "linear" else 5))
        resamples = int(np.clip(affordable, FEWEST_RESAMPLES, RESAMPLES))
        sizes = []
        for index in range(resamples):
            draws = Streams.open(seed, ["pilot"], range(index, index + 1)).uniform(len(y))[0]
            rows = (draws * len(y)).astype(int)
            if estimates := _estimate(x[rows], y[rows], self.true, self.family):
                sizes.append(size(estimates) * n / own)
        if not sizes:
            return None
        quantiles = np.quantile(sizes, QUANTILES, method="inverted_cdf")
        low, median, high = (round(q) if q < math.inf else None for q in quantiles.tolist())
        failed = resamples - len(sizes)
        return Sensitivity(low, median, high, resamples, sizes.count(math.inf), failed)

    def summary(self, sensitivity: Sensitivity | None) -> PilotSummary:
        design, linear = self.design, self.family == "linear"
        unit = standardise(design.y)[2] if linear else 1.0
        slopes = self.estimates.slopes * unit / design.scale
        columns = [term.columns[0] for term in design.terms]
        return PilotSummary(
            rows=len(design.y),
            dropped_rows=len(design.dropped),
            candidates=[term.name for term in design.terms],
            coefficients={columns[j]: float(slopes[j]) for j in np.flatnonzero(self.true)},
            sigma=self.estimates.sigma * unit if linear else None,
            sensitivity=sensitivity,
            set_aside=design.set_aside,
            assumes=self._assumptions(),
        )

    def _assumptions(self) -> str:
        which = "named with --truth" if self.named else "that BIC selects in the pilot"
        errors = " and the errors normal" if self.family == "linear" else ""
        optimism = (
            " Selection inflates the coefficients that it keeps and misses weak ones, so n tends "
            "to be too small; --truth names the true predictors instead."
        )
        return (
            f"This assumes that the predictors {which} are the true ones, with the pilot's "
            "coefficients, and that the others are exactly 0. New rows are taken to be "
            f"independent, their predictors drawn from the pilot's rows{errors}."
        ) + ("" if self.named else optimism)


def _refuse_near_collinear(design: Design) -> None:
    spectrum, directions = np.linalg.eigh(design.x.T @ design.x)
    if spectrum[0] <= _SINGULAR * spectrum[-1]:
        names = [design.terms[j].name for j in np.flatnonzero(abs(directions[:, 0]) > 0.01)]
        raise InputError(
            f"Columns {listing(names)} are too nearly collinear to plan from. Leave one out with "
            "--exclude."
        )


def _response(design: Design, family: str) -> Floats:
    return standardise(design.y)[0] if family == "linear" else design.y


def _estimate(x: Floats, y: Floats, true: Flags, family: str) -> Estimates | None:
    """None if the rows are collinear, separated or fitted exactly."""
    held = np.column_stack([np.ones(len(y)), x[:, true]])
    if family == "linear":
        coefficients, weights = np.linalg.lstsq(held, y)[0], np.ones(len(y))
        sigma = float(np.linalg.norm(y - held @ coefficients)) / math.sqrt(len(y) - held.shape[1])
    else:
        fit = fit_glm(np.ascontiguousarray(held.T)[None], y[None], family)
        if fit.separated[0] or np.isnan(fit.deviance[0]):
            return None
        coefficients, sigma = fit.coefficients[0], 1.0
        weights = glm_weights(family, held @ coefficients)
    centred = x - np.average(x, axis=0, weights=weights)
    information = centred.T * weights @ centred / len(y)
    spectrum = np.linalg.eigvalsh(information)
    if sigma < _EXACT_FIT or spectrum[0] <= _SINGULAR * max(spectrum[-1], weights.mean()):
        return None
    slopes = np.zeros(len(true))
    slopes[true] = coefficients[1:]
    return Estimates(float(coefficients[0]), slopes, sigma, information)


def _model(estimates: Estimates, covariance: Floats) -> dict[str, Any]:
    beta = estimates.slopes / estimates.sigma
    return {"p": len(beta), "beta": beta.tolist(), "covariance": covariance.tolist()}


def _formula_size(criterion: str | Criterion, reliability: float, estimates: Estimates) -> float:
    model = _model(estimates, estimates.information)
    study = study_without_n(model | {"intercept": 0, "criteria": criterion})
    guide = Guide(study, partial(formula_at, study), noisy=False)
    if (n := guide.rise(reliability)) is None:
        guide.climb(None)
        n = guide.rise(reliability)
    return n or math.inf
