"""The closed forms, evaluated at the cells of a study."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from selrate.curves.formula import Terms, formula_terms
from selrate.curves.published import published_curve
from selrate.curves.validity import (
    MEASURED_FAMILIES,
    TOLERANCE,
    Doubts,
    large_sample_doubts,
    linear_doubts,
)
from selrate.studies.criteria import Criterion
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_INSTEAD = "use simulation (`method=` simulate)"


def has_formula(study: SubsetStudy, criterion: Criterion) -> bool:
    """Is the study of the kind that the small-sample formula was derived for?"""
    return study.family == "linear" and study.normal_design and not _outside(study, criterion)


def rate_by_formula(study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int) -> float:
    """The small-sample formula, however far off it may be. It is for where `has_formula`."""
    return _linear_terms(study, criterion, n, p, truth).rate


def checked_rate(study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int) -> float:
    """The formula for any family, or a refusal wherever it may be more than 0.03 off."""
    if reason := _outside(study, criterion):
        raise InputError(f"the formula does not cover {reason}; {_INSTEAD}")
    rate, doubts = _curve(study, p, truth)(criterion, n)
    if not sum(doubts.values()) <= TOLERANCE:
        cause = max(doubts, key=doubts.__getitem__)
        raise InputError(f"the formula may be more than 0.03 off here, since {cause}; {_INSTEAD}")
    return rate


def formula_rates(study: SubsetStudy) -> "pd.DataFrame":
    """The keys of each row of the study's rates, and `formula`: NaN where it would be refused."""
    import pandas as pd

    rows = []
    for labels, scenario in study.scenarios:
        curves: dict[tuple[int, int], Callable] = {}
        for n, cell, method in itertools.product(scenario.n, scenario.cells, scenario.methods):
            rate, rule = np.nan, method.criterion
            if method.is_exact and rule and not _outside(scenario, rule):
                curves[cell] = curves.get(cell) or _curve(scenario, *cell)
                value, doubts = curves[cell](rule, n)
                rate = value if sum(doubts.values()) <= TOLERANCE else np.nan
            keys = {"n": n, "p": cell[0], "p_true": scenario.true_size(cell[1])}
            rows.append(
                labels | keys | {"criterion": method.name, "method": method.name, "formula": rate}
            )
    return pd.DataFrame(rows)


def _outside(study: SubsetStudy, criterion: Criterion) -> str | None:
    """What the study has that no derivation covers."""
    family, penalised = (
        study.response_family,
        not (criterion.cross_validates or criterion.known_variance),
    )
    shrunken = study.family == "logistic" and study.normal_design
    reasons = {
        "nested candidates or kept predictors": study.candidates == "nested" or study.keep,
        "a design matrix of your own": study.x is not None,
        f"the criterion {criterion.name}": not penalised or criterion.counts_subsets,
        "errors that are not normal": family.least_squares and study.errors != "normal",
        "a response that the fitted family does not describe": not family.least_squares
        and (
            study.errors != "none"
            or study.response == "threshold"
            or study.true_family not in (None, study.family)
        )
        and not (shrunken and study.errors != "none"),
        f"the family {study.family}": study.family not in MEASURED_FAMILIES,
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _curve(
    study: SubsetStudy, p: int, truth: int
) -> Callable[[Criterion, int], tuple[float, Doubts]]:
    """One cell's rate and its doubts, as a function of the criterion and n."""
    information = None
    if not (study.family == "linear" and study.normal_design):
        from selrate.curves.information import Information  # it compiles the streams

        try:
            with np.errstate(all="ignore"):
                information = Information.of(study, p, truth)
        except np.linalg.LinAlgError:
            return lambda *_: (np.nan, {"nearly all the information is in a few rows": 1.0})

    def at(criterion: Criterion, n: int) -> tuple[float, Doubts]:
        penalty = study.penalty(criterion, n, p)
        if (np.diff(penalty[np.isfinite(penalty)]) < 0).any():
            return np.nan, {"the penalty falls as a model grows": 1.0}
        if information is None:
            terms = _linear_terms(study, criterion, n, p, truth)
            return terms.rate, linear_doubts(terms)
        terms = information.terms(n, penalty)
        return terms.rate, large_sample_doubts(terms, information, n, penalty)

    return at


def _linear_terms(study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int) -> Terms:
    return formula_terms(
        n,
        study.coefficients(p, truth),
        study.covariance_matrix[:p, :p],
        study.penalty(criterion, n, p),
        sigma=study.error_scale(truth, n),
        intercept=study.has_intercept,
    )


def rate_as_published(
    study: SubsetStudy, criterion: Criterion, n: int, p: int, truth: int
) -> float:
    """Eq. 8 or 9. They depend on n, p and the number of noise predictors alone."""
    if study.family != "linear" or study.candidates != "all-subsets":
        raise InputError("the paper gives its constants for all subsets of linear models only")
    noise = p - study.true_size(truth)
    name = criterion.name if criterion.is_built_in else f"{criterion.name}={criterion.a}"
    return float(published_curve(name).rate(n, p, noise))
