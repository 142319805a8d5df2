"""The rate formula for any family and any predictors, through expected likelihood ratios.

In a large sample, likelihood ratios are those of a linear model whose X has the Fisher information
as its covariance. So a model with one coefficient a predictor is handed to the linear formula. With
more (a factor, a multinomial response), each predictor's ratio is taken as an independent χ².
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from selrate.curves.fisher import row_information, slope_information, true_eta
from selrate.curves.formula import formula_rate
from selrate.generate.data import draw_errors, respond
from selrate.generate.design import population
from selrate.generate.streams import Streams
from selrate.search.glm.search import fit_glm
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints

_POPULATION_ROWS = 50_000  # of the sample that stands for the law of X
_POPULATION_VALUES = 1_000_000  # and its rows × coefficients, at most
_FITTED_ROWS = 20_000  # of those, the data set in which likelihood ratios are measured
_REPEATS = 16  # responses for each row of the population, where a misspecified model is fitted
_MOST_NONCENTRALITY = 1e5  # the outcome is certain long before, and chndtr fails far beyond
_MOST_EXPONENT = 100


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
    row_worth: float
    """The rows of a normal linear model that one row is worth, where bias is concerned."""

    @classmethod
    def of(cls, study: SubsetStudy, p: int, truth: int) -> Self:
        """Raises `LinAlgError` if the information is singular, as under separation."""
        family = study.response_family
        columns = study.column_count(p)
        count = family.linear_predictors
        rows = min(_POPULATION_ROWS, _POPULATION_VALUES // study.column_count() // count)
        x = population(study, rows)[:, :columns]
        beta = study.coefficients(p, truth).ravel()
        eta = true_eta(study, x, p, truth)
        dispersion = 1.0
        if family.least_squares:
            beta = beta / study.error_scale(truth, study.n[0])
        elif study.errors != "none":
            eta, shrinkage, dispersion = _misspecified_fit(study, eta)
            beta = shrinkage * beta
        each = row_information(family, eta)
        matrix = slope_information(study, x, each)

        predictors = np.tile(study.column_predictors[:columns], count)
        true = np.unique(predictors[beta != 0])
        held = np.isin(predictors, true)
        variance = np.linalg.inv(matrix[np.ix_(held, held)]).astype(float)
        wald = _wald(beta[held], variance, predictors[held])
        gains = np.zeros(p)
        if family.least_squares:
            gains[true] = np.log1p(wald)
        elif len(true):
            gains[true] = wald * _ratios_to_wald(study, x, truth, predictors[held])

        # A binary row at even odds has information 1/4, and is worth one row of a linear model.
        worth = 4 * np.linalg.eigvalsh(each[:, :count, :count].mean(axis=0))[0]
        if family.nuisance and not family.has_thresholds:
            worth = min(worth, 1.0)  # a variance or a dispersion is estimated from the real rows
        return cls(beta, predictors, matrix, gains, dispersion, worth)

    def rate(self, n: int, penalty: Floats) -> float:
        """`penalty` is by number of columns."""
        rows = max(round(n * self.row_worth), len(self.beta) + 2)
        ratios = n * self.gains / self.dispersion
        penalty = penalty / self.dispersion
        if len(self.gains) < len(self.beta):
            return self._independent_rate(rows, ratios, penalty)
        # The linear model of so many rows whose predictors have these likelihood ratios.
        true = self.beta != 0
        beta = np.sign(self.beta) * np.sqrt(np.expm1(np.minimum(ratios / rows, _MOST_EXPONENT)))
        beta[true] *= np.sqrt(np.linalg.inv(self.matrix[np.ix_(true, true)]).diagonal())
        return formula_rate(rows, beta, self.matrix, penalty)

    def _independent_rate(self, rows: int, ratios: Floats, penalty: Floats) -> float:
        true = self.gains > 0
        sizes = np.bincount(self.predictors)
        columns = sizes * (len(penalty) - 1) // len(self.beta)
        own = columns[true].sum()
        # What dropping each true predictor saves, or adding each noise predictor costs.
        steps = np.abs(penalty[own + np.where(true, -columns, columns)] - penalty[own])
        # On the scale of a χ², as Bartlett's factor has it in a linear model.
        steps *= (rows - sizes[true].sum() - sizes / 2 - 1) / rows
        left_out = special.chndtr(steps, sizes, np.minimum(ratios, _MOST_NONCENTRALITY))
        return float(np.where(true, 1 - left_out, left_out).prod())


def _wald(slopes: Floats, variance: Floats, predictors: Ints) -> np.ndarray:
    """Each predictor's Wald statistic."""
    within = variance * (predictors == predictors[:, None])
    return np.bincount(predictors, slopes * np.linalg.solve(within, slopes))[np.unique(predictors)]


def _responses(study: SubsetStudy, eta: Floats) -> Floats:
    """One fixed data set's responses, 1 × rows."""
    streams = Streams.open(0, ["responses"], range(1))
    errors = draw_errors(study, eta.shape[1], streams)
    return respond(study, eta[None] if len(eta) > 1 else eta, errors, streams)


def _ratios_to_wald(study: SubsetStudy, x: Floats, truth: int, predictors: Ints) -> Floats:
    """The likelihood ratio over the Wald statistic, of each true predictor.

    Both come from one large data set, whose own error they share, so the ratio is precise.
    """
    x = x[:_FITTED_ROWS, : study.column_count(truth)]
    y = _responses(study, true_eta(study, x, truth, truth))
    owners = study.column_predictors[: x.shape[1]]
    held = np.isin(owners, predictors)
    # The true model, and then that model less each of its predictors.
    models = np.array([held, *(held & (owners != j) for j in np.unique(predictors))])
    fit = fit_glm(
        x.T[None],
        y,
        study.response_family,
        intercept=study.has_intercept,
        selected=models,
        covariance=True,
    )
    assert fit.covariance is not None
    slopes = np.zeros(fit.coefficients[0].shape, bool)
    slopes[..., int(study.has_intercept) :] = held
    variance = fit.covariance[0][np.ix_(slopes.ravel(), slopes.ravel())]
    wald = _wald(fit.coefficients[0][slopes], variance, predictors)
    ratios = (fit.deviance[1:] - fit.deviance[0]) / wald
    if fit.separated[0] or not np.isfinite(ratios).all():
        raise np.linalg.LinAlgError("the true model is all but separated")
    return ratios


def _misspecified_fit(study: SubsetStudy, eta: Floats) -> tuple[Floats, float, float]:
    """The η that the fit tends to, the factor by which it scales β, and the dispersion.

    With normal X the fit tends to a multiple of β, whatever the true link (Li and Duan 1989). So it
    is enough to regress on Xβ alone.
    """
    family = study.response_family
    repeated = np.tile(eta, _REPEATS)
    y = _responses(study, repeated)
    signal = repeated - (study.intercept or 0)
    varies = np.array([signal.any()])  # with no true predictor there is no slope to fit
    fit = fit_glm(signal[None], y, family, intercept=study.has_intercept, selected=varies)
    *intercept, shrinkage = fit.coefficients[0]
    fitted = sum(intercept) + shrinkage * signal
    dispersion = np.mean((y - family.mean(fitted)) ** 2) / family.information(fitted).mean()
    return fitted[:, : eta.shape[1]], shrinkage, dispersion
