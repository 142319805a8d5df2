"""The polynomial closest in L1 to a true mean function (Joo's eq. 5)."""

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial, legendre
from scipy import optimize

from selrate.config.analyses import ClosestPolynomial
from selrate.studies.expressions import evaluate
from selrate.studies.study import CandidateStudy, Case

POINTS = 4000  # of the midpoint rule


def closest_polynomial(case: Case, degree: int = 2) -> tuple[Polynomial, float]:
    """The minimiser of ∫|mean − polynomial| over the case's range, and that integral."""
    low, high = case.x
    t = (2 * np.arange(POINTS) + 1) / POINTS - 1
    x = low + (high - low) * (t + 1) / 2
    mean = evaluate(case.mean, x=x)
    # The dual programme has one constraint a coefficient, and its multipliers are the coefficients.
    dual = optimize.linprog(
        -mean, A_eq=legendre.legvander(t, degree).T, b_eq=np.zeros(degree + 1), bounds=(-1, 1)
    )
    best = legendre.Legendre(-dual.eqlin.marginals, domain=case.x)
    return best.convert(kind=Polynomial), np.abs(mean - best(x)).mean() * (high - low)


def closest_polynomials(study: CandidateStudy, degree: int = 2) -> pd.DataFrame:
    """The polynomial nearest in L1 to the true mean of each of a study's cases.

    Parameters
    ----------
    study
        A study with named candidates.
    degree
        Of the polynomial.

    Returns
    -------
    pandas.DataFrame
        A row a case, with the `distance` and the coefficients b0, b1, … of 1, x, …

    Examples
    --------
    >>> study = CandidateStudy(
    ...     n=50,
    ...     candidates={"line": {"terms": [1, "x"]}, "spline": {"knots": 0}},
    ...     cases=[{"truth": "cube", "mean": "x^3", "x": [-1, 1], "best": "spline"}],
    ... )
    >>> closest_polynomials(study)[["distance", "b1"]].round(2)
       distance   b1
    0      0.25  0.5
    """
    rows = []
    for case in study.cases:
        polynomial, distance = closest_polynomial(case, degree)
        coefficients = np.pad(polynomial.coef, (0, degree + 1 - len(polynomial)))
        rows.append([case.truth, case.mean, *case.x, distance, *coefficients])
    powers = (f"b{power}" for power in range(degree + 1))
    return pd.DataFrame(rows, columns=[*ClosestPolynomial.columns, *powers])
