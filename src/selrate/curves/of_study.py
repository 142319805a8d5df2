"""The closed forms, evaluated at one cell of a study."""

from selrate.curves.formula import formula_rate
from selrate.curves.published import published_curve
from selrate.model.criteria import Criterion
from selrate.model.study import SubsetStudy
from selrate.support.errors import InputError


def has_formula(study: SubsetStudy, criterion: Criterion) -> bool:
    """Is the study of the kind that the formula was derived for?"""
    return (
        study.family == "linear"
        and study.candidates == "all-subsets"
        and study.normal_design
        and study.errors == "normal"
        and not criterion.cross_validates
    )


def rate_by_formula(study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int) -> float:
    if not has_formula(study, criterion):
        raise InputError(
            "the formula covers all subsets of a linear model with normal X and errors, under a "
            "penalised criterion; simulate anything else"
        )
    return formula_rate(
        n,
        study.coefficients(p, truth),
        study.covariance_matrix[:p, :p],
        study.penalty(criterion, n, p),
        sigma=study.sigma,
        intercept=study.has_intercept,
    )


def rate_as_published(
    study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int
) -> float:
    """Eq. 8 or 9. They depend on n, p and the number of noise predictors alone."""
    if study.family != "linear" or study.candidates != "all-subsets":
        raise InputError("the paper gives its constants for all subsets of linear models only")
    noise = int((study.coefficients(p, truth) == 0).sum())
    name = criterion.name if criterion.is_built_in else f"{criterion.name}={criterion.a}"
    return float(published_curve(name).rate(n, p, noise))
