"""A bound on a study's rate that holds at every n, and is a theorem.

To be the best of all subsets of a linear model, the true model must beat each model that adds one
noise predictor. Let d of those be normal, and independent of one another given the k true columns.
Given y and the true columns, their squared partial correlations R² with y are then independent
Beta(½, m/2) variables with m = n − k − 1, whatever the coefficients and the errors' law. One loses
if −n·log(1 − R²) < λ, the penalty for its coefficient.

The density of u = −m·log(1 − R²), over that of χ²₁, is a multiple of √(u / (1 − exp(−u/m))), which
rises with u. So u is stochastically larger than χ²₁, and

    rate ≤ P(χ²₁ < λ·m/n)^d.
"""

import numpy as np
from scipy import special

from selrate.curves.formula import regress_noise_on_true
from selrate.studies.expressions import names_in
from selrate.studies.margins import Continuous
from selrate.studies.study import SubsetStudy

_INTERVALS = 60  # into which the sample sizes are cut
_LAST_INTERVAL = 10**6  # it runs from here to infinity


def rate_ceiling(study: SubsetStudy) -> float:
    """The most that the rate of a study's one method and cell can be at any n; 1 if unknown."""
    method = study.methods[0]
    rule = method.criterion
    if not (method.is_exact and rule and rule.a) or rule.known_variance:
        return 1.0
    # A built-in penalty's step is monotone in n. Of a user's formula in n nothing can be proven.
    if "n" in names_in(rule.a) and not rule.is_built_in:
        return 1.0
    noise = _independent_normal_noise(study)
    if not noise:
        return 1.0

    true = study.correct_model
    columns = int(true[study.column_predictors].sum())
    starts = np.unique(np.geomspace(study.min_n, _LAST_INTERVAL, _INTERVALS).round())
    penalties = np.array([study.penalty(rule, n, study.width) for n in starts])
    with np.errstate(invalid="ignore"):
        steps = penalties[:, columns + 1] - penalties[:, columns]
    if not steps[-1] <= steps[0]:
        return 1.0
    # Within an interval, λ is greatest at its start and m/n at its end.
    ends = np.append(starts[1:] - 1, np.inf)
    residual_share = 1 - (columns + study.has_intercept + 1) / ends
    return float(special.chdtr(1, max((steps * residual_share).max(), 0)) ** noise)


def _independent_normal_noise(study: SubsetStudy) -> int:
    """d: how many noise predictors meet the theorem's conditions."""
    # Resampled errors can all be equal, which leaves no residual to correlate with.
    if not study.is_linear_all_subsets or study.x or study.residuals:
        return 0
    true = study.correct_model
    if study.normal_design:
        residual = regress_noise_on_true(true, study.covariance_matrix).residual
        # Those that are uncorrelated with all before them are uncorrelated with one another.
        return int((~np.tril(residual, -1).any(axis=1)).sum())
    if study.independent:
        normal = [isinstance(margin, Continuous) for margin in study.predictor_margins]
        return int((~true & normal).sum())
    return 0
