"""The rate formula for any family and any predictors, through expected likelihood ratios.

In a large sample, likelihood ratios are those of a linear model whose X has the Fisher information
as its covariance. So a model with one coefficient a predictor is handed to the linear formula. With
more (a factor, a multinomial response), each predictor's ratio is taken as an independent χ².
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from selrate.curves.formula import formula_rate
from selrate.generate.data import draw_errors, respond
from selrate.generate.design import population
from selrate.generate.streams import Streams
from selrate.search.glm.search import fit_glm
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints

_FITTED_ROWS = 20_000
_VALUES = 1_000_000  # of the sample that stands for the law of X, and of that for the errors'


@dataclass(frozen=True)
class Information:
    """What one row of a cell's data sets says of the slopes, at the fitted model's limit."""

    beta: Floats
    """The slopes that the fit tends to, flattened."""
    predictors: Ints
    """Each one's predictor."""
    matrix: Floats
    """With intercepts and thresholds profiled out."""
    gains: Floats
    """Each predictor's expected likelihood ratio within the true model, over n; 0 for noise."""
    dispersion: float
    """The mean of a noise predictor's likelihood ratio: 1, unless the model is wrong."""
    rows: float
    """The rows of a normal linear model that one row is worth, where bias is concerned."""

    @classmethod
    def of(cls, study: SubsetStudy, p: int, truth: int) -> Self:
        """Raises `LinAlgError` if the information is singular, as under separation."""
        family, columns = study.response_family, study.column_count(p)
        size = family.linear_predictors + (len(family.nuisance) if family.has_thresholds else 0)
        x = population(study, min(50_000, _VALUES // study.column_count() // size))[:, :columns]
        beta = np.atleast_2d(study.coefficients(p, truth))
        eta, dispersion = np.reshape(study.intercept or 0, (-1, 1)) + beta @ x.T, 1.0
        if family.least_squares:
            beta = beta / study.error_scale(truth, study.n[0])
        elif study.errors != "none":
            eta, shrinkage, dispersion = _misspecified_logistic(study, eta[0])
            eta, beta = eta[None], shrinkage * beta
        weights = family.joint_information(eta[None] if len(eta) > 1 else eta)[0]

        # Each row's derivatives of its linear predictors and thresholds, in every parameter.
        count, slopes = len(beta), beta.size
        constants = range(0 if study.has_intercept else count, size)
        design = np.zeros((len(x), size, slopes + len(constants)))
        for k in range(count):
            design[:, k, k * columns : (k + 1) * columns] = x
        design[:, constants, slopes + np.arange(len(constants))] = 1
        flat = design.reshape(-1, design.shape[-1])
        inverse = np.linalg.inv(flat.T @ (weights @ design).reshape(flat.shape) / len(x))
        least = np.linalg.eigvalsh(weights[:, :count, :count].mean(axis=0))[0]
        predictors = np.tile(study.column_predictors[:columns], count)
        matrix = np.linalg.inv(inverse[:slopes, :slopes])
        held = np.isin(predictors, predictors[beta.ravel() != 0])
        variance = np.linalg.inv(matrix[np.ix_(held, held)]).astype(float)
        gains = np.zeros(p)
        gains[np.unique(predictors[held])] = wald = _wald(
            beta.ravel()[held], variance, predictors[held]
        )
        if family.least_squares:
            gains = np.log1p(gains)
        elif len(wald):
            gains[gains > 0] = wald * _ratios_to_wald(study, x, truth, predictors[held])
        dispersed = bool(family.nuisance) and not (family.has_thresholds or family.least_squares)
        return cls(
            beta.ravel(),
            predictors,
            matrix,
            gains,
            dispersion,
            1.0 if family.least_squares else min(4 * least, 1.0 if dispersed else np.inf),
        )

    def rate(self, n: int, penalty: Floats) -> float:
        """`penalty` is by number of columns."""
        if self.predictors[-1] + 1 < len(self.beta):
            return self._independent_rate(n, penalty)
        # The linear model of so many rows whose predictors have these likelihood ratios.
        rows, true = self.linear_rows(n), self.beta != 0
        strength = np.sqrt(np.expm1(np.minimum(n * self.gains / self.dispersion / rows, 100)))
        beta = np.sign(self.beta) * strength
        beta[true] *= np.sqrt(np.linalg.inv(self.matrix[np.ix_(true, true)]).diagonal())
        scaled = penalty / self.dispersion
        return formula_rate(rows, beta, self.matrix, scaled)

    def linear_rows(self, n: int) -> int:
        return max(round(n * self.rows), len(self.beta) + 2)

    def _independent_rate(self, n: int, penalty: Floats) -> float:
        sizes, true = np.bincount(self.predictors), self.gains > 0
        columns = sizes * (len(penalty) - 1) // len(self.beta)
        own = columns[true].sum()
        steps = np.abs(penalty[own + np.where(true, -columns, columns)] - penalty[own])
        # On the scale of a χ², as Bartlett's factor has it in a linear model.
        rows = self.linear_rows(n)
        steps *= (rows - sizes[true].sum() - sizes / 2 - 1) / rows / self.dispersion
        below = special.chndtr(steps, sizes, np.minimum(n * self.gains / self.dispersion, 1e5))
        return float(np.where(true, 1 - below, below).prod())


def _wald(slopes: Floats, variance: Floats, predictors: Ints) -> Floats:
    """Each predictor's Wald statistic."""
    blocks = [np.flatnonzero(predictors == j) for j in np.unique(predictors)]
    return np.array(
        [slopes[b] @ np.linalg.solve(variance[np.ix_(b, b)], slopes[b]) for b in blocks]
    )


def _ratios_to_wald(study: SubsetStudy, x: Floats, truth: int, predictors: Ints) -> Floats:
    """The likelihood ratio over the Wald statistic, of each true predictor.

    Both come from one large data set, whose own error they share, so the ratio is precise.
    """
    family, streams = study.response_family, Streams.open(0, ["responses"], range(1))
    x = x[:_FITTED_ROWS, : study.column_count(truth)].T
    signal = np.reshape(study.intercept or 0, (-1, 1)) + study.coefficients(truth, truth) @ x
    errors = draw_errors(study, x.shape[1], streams)
    y = respond(study, signal[None] if len(signal) > 1 else signal, errors, streams)
    owners = study.column_predictors[: len(x)]
    x, owners = x[np.isin(owners, predictors)][None], owners[np.isin(owners, predictors)]
    selected = np.array([owners >= 0, *(owners != j for j in np.unique(owners))])
    fit = fit_glm(x, y, family, intercept=study.has_intercept, selected=selected, covariance=True)
    assert fit.covariance is not None
    slopes = np.ones(fit.coefficients[0].shape, bool)
    slopes[..., : int(study.has_intercept)] = False
    variance = fit.covariance[0][np.ix_(slopes.ravel(), slopes.ravel())]
    estimates = fit.coefficients[0][slopes]
    wald = _wald(estimates, variance, predictors)
    if fit.separated[0] or not np.isfinite(wald + fit.deviance[1:]).all():
        raise np.linalg.LinAlgError("the true model is all but separated")
    return (fit.deviance[1:] - fit.deviance[0]) / wald


def _misspecified_logistic(study: SubsetStudy, eta: Floats) -> tuple[Floats, float, float]:
    """The η that a logistic fit tends to, the factor by which it scales β, and the dispersion.

    With normal X the fit tends to a multiple of β, whatever the true link (Li and Duan 1989).
    """
    streams = Streams.open(0, ["population"], range(1))
    noise = study.sigma * study.error_law.draw(streams.fork("errors"), _VALUES)[0]
    if study.response == "bernoulli":
        noise += special.logit(streams.uniform(_VALUES)[0])
    chance = 1 - np.searchsorted(np.sort(noise), -eta) / _VALUES
    basis = np.array([eta - (study.intercept or 0), np.full(len(eta), 1.0 * study.has_intercept)])
    theta = np.zeros(2)
    for _ in range(30):
        mean = special.expit(theta @ basis)
        curvature = basis * mean * (1 - mean) @ basis.T
        theta += np.linalg.lstsq(curvature, basis @ (chance - mean))[0]
    spread = np.mean(chance * (1 - chance) + (chance - mean) ** 2) / np.mean(mean * (1 - mean))
    return theta @ basis, float(theta[0]), float(spread)
