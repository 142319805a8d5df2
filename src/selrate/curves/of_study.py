"""The closed forms, evaluated at the cells of a study."""

import itertools
import math
from collections.abc import Callable, Container
from typing import TYPE_CHECKING

import numpy as np

from selrate.curves.formula import formula_for
from selrate.curves.published import published_curve
from selrate.studies.criteria import Criterion
from selrate.studies.methods import Method
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# A cell's rate, as a function of the criterion and n.
Formula = Callable[[Criterion, int], float]


def beyond_formula(study: SubsetStudy, method: Method) -> str | None:
    """What the study or the method has that the formula's derivation does not cover, if anything.

    That says nothing of the formula's accuracy, which only a simulation can tell.
    """
    family = study.response_family
    rule = method.criterion
    if not (method.is_exact and rule):
        return f"the method {method.name}"
    if rule.cross_validates or rule.known_variance or rule.counts_subsets:
        return f"the criterion {rule.name}"
    if study.candidates == "nested" or study.keep:
        return "nested candidates or kept predictors"
    if study.x:
        return "a design matrix of your own"
    if family.least_squares and study.errors != "normal":
        return "errors that are not normal"
    if not (is_well_specified(study) or only_shrinks_slopes(study)):
        return "a response that the fitted family does not describe"
    return None


def is_well_specified(study: SubsetStudy) -> bool:
    """Is a noise predictor's likelihood ratio χ² in a large sample?"""
    if study.is_linear:
        return True
    return has_right_mean(study) and study.true_family in (None, study.family)


def has_right_mean(study: SubsetStudy) -> bool:
    """Is the mean of a generalised linear model's response the one that is fitted?"""
    return study.errors == "none" and study.response != "threshold"


def only_shrinks_slopes(study: SubsetStudy) -> bool:
    """With normal X, errors in a binary model scale all slopes alike (Li and Duan 1989)."""
    binary = study.response_family.response == "binary"
    return binary and study.normal_design and study.errors != "none"


def is_normal_linear(study: SubsetStudy) -> bool:
    """Is it a linear model with normal X, for which the formula holds in small samples too?"""
    return study.is_linear and study.normal_design


def formula_of(study: SubsetStudy, p: int, truth: int) -> Formula:
    """The formula for one cell of a study that is not `beyond_formula`, however far off it is.

    It is NaN if the penalty falls as a model grows, or the Fisher information is singular.
    """
    if is_normal_linear(study):
        formula = formula_for(
            study.coefficients(p, truth),
            study.covariance_matrix[:p, :p],
            study.error_scale(truth, study.n[0]),
            study.has_intercept,
        )
    else:
        from selrate.curves.information import Information  # it compiles the streams

        try:
            with np.errstate(all="ignore"):
                formula = Information.of(study, p, truth).rate
        except np.linalg.LinAlgError:
            return lambda *_: math.nan

    def rate(criterion: Criterion, n: int) -> float:
        penalty = study.penalty(criterion, n, p)
        if (penalty[1:] < penalty[:-1]).any():
            return math.nan
        return formula(n, penalty)

    return rate


def formula_rates(study: SubsetStudy, widths: Container[int] = ()) -> "pd.DataFrame":
    """The keys of each row of the study's rates, and the unchecked `formula`, or NaN.

    `widths` are the values of p to keep, if not all.
    """
    import pandas as pd

    rows = []
    for labels, scenario in study.scenarios:
        covered = [method for method in scenario.methods if not beyond_formula(scenario, method)]
        cells = [cell for cell in scenario.cells if not widths or cell[0] in widths]
        formulas = {cell: formula_of(scenario, *cell) for cell in cells if covered}
        grid = itertools.product(scenario.n, cells, scenario.methods)
        for n, (p, truth), method in grid:
            rate = math.nan
            if method.criterion and method in covered:
                rate = formulas[p, truth](method.criterion, n)
            cell = {"n": n, "p": p, "p_true": scenario.true_size(truth)}
            names = {"criterion": method.name, "method": method.name}
            rows.append(labels | cell | names | {"formula": rate})
    return pd.DataFrame(rows)


def rate_as_published(
    study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int
) -> float:
    """Eq. 8 or 9. They depend on n, p and the number of noise predictors alone."""
    if not study.is_linear_all_subsets:
        raise InputError("the paper gives its constants for all subsets of linear models only")
    noise = p - study.true_size(truth)
    name = criterion.name if criterion.is_built_in else f"{criterion.name}={criterion.a}"
    return float(published_curve(name).rate(n, p, noise))
