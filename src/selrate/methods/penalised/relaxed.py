"""The relaxed lasso as glmnet fits it: each lasso fit, blended with the refit of its predictors.

See Meinshausen (2007), and Hastie, Tibshirani and Tibshirani (2020) for the blend.
"""

import numpy as np

from selrate.methods import least_squares
from selrate.methods.data import DataSets, LinearDataSets
from selrate.methods.linear_fits import fit_linear
from selrate.methods.paths import Path
from selrate.search.glm.search import fit_glm
from selrate.support.arrays import Flags, Floats

GAMMAS = np.array([1, 0.75, 0.5, 0.25, 0])  # the lasso's share; ties go to the first
_SPARE_ROWS = 3  # glmnet refits no more than n − 3 predictors


def relaxed_path(data: DataSets, lasso: Path) -> Path:
    """A model for each λ and, within it, each γ. Where there is no refit, only the lasso competes.

    It is for cross-validation, which reads a loss only to know that there is a model. So a blend
    is simply given its refit's.
    """
    refitted = refits_only(data, lasso)
    losses = np.where(GAMMAS == 1, lasso.losses[..., None], refitted.losses[..., None])
    shrinkage = lasso.coefficients - refitted.coefficients
    coefficients = refitted.coefficients[:, :, None] + GAMMAS[:, None] * shrinkage[:, :, None]
    shift = lasso.intercepts - refitted.intercepts
    intercepts = refitted.intercepts[..., None] + GAMMAS * shift[..., None]
    return Path(
        coefficients.reshape(len(data), -1, data.model.p),
        intercepts.reshape(len(data), -1),
        losses.reshape(len(data), -1),
        lasso.failures,
    )


def refits_only(data: DataSets, lasso: Path) -> Path:
    """The unpenalised fit of each of the lasso's models, where that has a finite estimate."""
    model = data.model
    selected = model.kept | (lasso.coefficients != 0)
    wanted = (lasso.losses < np.inf) & (selected.sum(axis=-1) <= model.n - _SPARE_ROWS)
    selected &= wanted[..., None]
    if isinstance(data, LinearDataSets):
        source = least_squares.from_empty_model(data)
        coefficients, _, losses = fit_linear(source, model.n, selected)
        intercepts = least_squares.intercepts(data, coefficients)
    else:
        coefficients, intercepts, losses = _glm_refits(data, selected)
    return Path(coefficients, intercepts, np.where(wanted, losses, np.inf), lasso.failures)


def _glm_refits(data: DataSets, selected: Flags) -> tuple[Floats, Floats, Floats]:
    model = data.model
    ones = int(model.has_intercept)
    coefficients = np.zeros(selected.shape)
    intercepts, deviances = np.zeros((2, *selected.shape[:2]))
    for r, models in enumerate(selected):
        # A model that is the same as the one before it is fitted only once.
        new = np.append(True, (models[1:] != models[:-1]).any(axis=1))
        at = new.cumsum() - 1
        used = models.any(axis=0)
        fit = fit_glm(
            model.about_centres(data.x[r])[None, used],
            data.y[r],
            model.family,
            intercept=model.has_intercept,
            selected=models[new][:, used],
        )
        finite = (fit.failure == "") & ~fit.separated
        estimates = np.where(finite[:, None], fit.coefficients, 0.0)[at]
        coefficients[r][:, used] = estimates[:, ones:]
        intercepts[r] = estimates[:, :ones].sum(axis=1)
        deviances[r] = np.where(finite, fit.deviance, np.inf)[at]
    return coefficients, intercepts - coefficients @ model.centres, deviances
