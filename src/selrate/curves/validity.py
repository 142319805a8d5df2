"""How far off the rate formula may be.

Each step of the derivation that is not exact gives a *doubt*: a share of its effect on the rate,
or of the chance of an event that it leaves out. The shares were set so that the doubts' sum
exceeds the error in random simulations; docs/formula.md has the check on others.
"""

import dataclasses
from typing import TYPE_CHECKING

import numpy as np

from selrate.curves.formula import Terms
from selrate.curves.underfit import dropped_together
from selrate.support.arrays import Floats

if TYPE_CHECKING:
    from selrate.curves.information import Information

TOLERANCE = 0.022  # of the doubts' sum, which keeps the error within 0.03
MEASURED_FAMILIES = (
    *("linear", "logistic", "binomial", "poisson"),
    *("negative-binomial", "ordinal", "multinomial"),
)
# Each cause, in words, and the error that it may bring.
Doubts = dict[str, float]


def linear_doubts(terms: Terms) -> Doubts:
    """Of the small-sample formula."""
    if terms.thresholds is None or terms.noise_correlation is None:
        return {}
    doubts, d = {}, len(terms.noise_correlation)
    p_true = len(terms.thresholds) - 1 - d
    if d > 1 and np.isfinite(terms.thresholds[p_true + 1]) and terms.thresholds[p_true + 1] > 0:
        one, two = terms.thresholds[p_true + 1 : p_true + 3]
        uneven = min(abs(two / (2 * one) - 1), 1)
        collinear = (1 - np.linalg.eigvalsh(terms.noise_correlation)[0]) * (d > 2)
        doubts["n is close to p"] = 0.15 * terms.effect("noise in sets") * (d > 2)
        doubts["the noise predictors are strongly correlated"] = (
            terms.effect("correlated noise") * (0.8 * collinear**4 + 6 * uneven)
            + 0.09 * _overfit(terms) * collinear**8
            + 0.6 * terms.effect("no signal alone") * terms.rate * collinear**8
        )
    if terms.signals is not None:
        together = terms.rate * dropped_together(terms.df, terms.thresholds, terms.signals)
        heavy = min(-terms.thresholds[p_true - 1], 1)
        doubts["noise predictors often stand in for a weak true one"] = (
            0.25 * terms.effect("trades") * (1 - 1 / max(d, 1))
        )
        doubts["several true predictors are often dropped at once"] = (
            0.3 * terms.effect("signals in pairs")
            + heavy * together[1:].max(initial=0)
            + 0.7 * together[2:].max(initial=0)
        )
    return doubts


def large_sample_doubts(
    terms: Terms, information: "Information", n: int, penalty: Floats
) -> Doubts:
    """Of the formula through expected likelihood ratios."""
    slopes, kept = len(information.beta), terms.factors.get("no signal alone", 1.0)
    overfit = _overfit(terms)
    underfit = terms.factors["no noise alone"] * np.sqrt(max(kept * (1 - kept), 0))
    step = min(penalty[1] - penalty[0], 1e9) * (len(penalty) - 1) / slopes
    rows, even_rows = n * information.rows, n * information.evenness
    several = slopes > len(information.gains)
    of_noise, of_any = information.neglected_correlations
    typical = terms.rate
    if information.skewed:
        # An expectation that rests on rare rows overstates what most samples hold.
        gains = information.gains / (1 + (3 * slopes / even_rows) ** 2)
        typical = dataclasses.replace(information, gains=gains).terms(n, penalty).rate
    return linear_doubts(terms) | {
        "much of the information is in rows that a sample may lack": abs(terms.rate - typical),
        "the sample holds too little information": (
            slopes / rows * (0.5 * overfit + terms.rate * slopes / rows)
            + 0.25 * overfit * slopes / even_rows * (rows > n)
            + 2 * overfit * slopes / min(rows, even_rows) * information.has_dispersion
            + 4 * underfit * step / rows * several
            + 0.3 * terms.rate * information.all_dropped(n, penalty)
        ),
        "a weak signal rests on few rows": underfit
        * (0.4 * np.sqrt(step / even_rows) * information.skewed + 0.4 * step / even_rows),
        "predictors with several coefficients are correlated": 1.6 * of_noise**2 * overfit
        + 0.15 * of_any * underfit,
    }


def _overfit(terms: Terms) -> float:
    """How much the rate moves when the chance of overfitting changes in proportion."""
    return float(-np.log(max(terms.factors["no noise alone"], 1e-300)) * terms.rate)
