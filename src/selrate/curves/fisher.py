"""The Fisher information of any family, about its slopes."""

import numpy as np

from selrate.families import Family
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats, Ints


def true_eta(study: SubsetStudy, x: Floats, p: int, truth: int) -> Floats:
    """η at the rows x of p predictors: linear predictors × rows."""
    return np.reshape(study.intercept or 0, (-1, 1)) + study.coefficients(p, truth) @ x.T


def row_information(family: Family, eta: Floats) -> Floats:
    """Each row's information, rows × k × k, where η is linear predictors × rows."""
    return family.joint_information(eta[None] if len(eta) > 1 else eta)[0]


def total_information(family: Family, x: Floats, each: Floats) -> Floats:
    """The information of the rows x, whose own is `each`, from `row_information`.

    The parameters are each linear predictor's coefficients in turn, and then any thresholds.
    """
    parts = [x] * family.linear_predictors
    parts += [np.ones((len(x), 1))] * (each.shape[-1] - len(parts))
    return np.block(
        [[a.T * each[:, i, j] @ b for j, b in enumerate(parts)] for i, a in enumerate(parts)]
    )


def slope_information(study: SubsetStudy, x: Floats, each: Floats) -> Floats:
    """The average row's information about the slopes, with intercepts or thresholds unknown."""
    family = study.response_family
    if study.has_intercept:
        x = np.insert(x, 0, 1, axis=1)
    is_slope = np.arange(x.shape[1]) >= study.has_intercept
    slopes = np.flatnonzero(np.tile(is_slope, family.linear_predictors))
    return profiled(total_information(family, x, each) / len(x), slopes)


def profiled(information: Floats, kept: Ints) -> Floats:
    """The information about the `kept` parameters, when the others must be estimated too."""
    return np.linalg.inv(np.linalg.inv(information)[np.ix_(kept, kept)]).astype(float)
