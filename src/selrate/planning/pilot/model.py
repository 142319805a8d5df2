"""The model that a pilot suggests, as a study to simulate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from selrate.families import Family
from selrate.planning.pilot.fits import WeightedFits, fit_weighted
from selrate.planning.sample_size.dispersion import DispersedStudy
from selrate.planning.sample_size.simulations import PLACEHOLDER_N
from selrate.selection import selected_by_bic
from selrate.selection.design import Design
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import listing

_EXACT_FIT = 1e-8  # of the response's spread
_SINGULAR = 1e-8  # the least eigenvalue over the greatest
_OVERDISPERSED = 0.01  # the level of the test after which a note says so


@dataclass(frozen=True)
class Pilot:
    design: Design
    family: Family
    names: NDArray[np.str_]
    """Of the design's terms."""
    true: Flags
    """By term: the predictors that a selection must find."""
    kept: Flags
    named: bool
    """Did the user name the true predictors, or did BIC choose them?"""

    @classmethod
    def of(cls, design: Design, truth: set[str], keep: set[str]) -> Self:
        # Of a full set of 0/1 columns, one that is not named serves as the baseline.
        design = design.without(
            [min(dummies, key=(truth | keep).__contains__) for dummies in design.dummy_sets]
        )
        _refuse_near_collinear(design)
        found = truth or set(selected_by_bic(design))
        names = np.array([term.name for term in design.terms])
        kept = np.isin(names, list(keep))
        true = np.isin(names, list(found)) & ~kept
        pilot = cls(design, design.family, names, true, kept, bool(truth))
        if pilot.fit.failed[0] or pilot.fit.variance[0] < _EXACT_FIT**2:
            raise InputError(
                f"The pilot gives no finite estimates to plan from: {design.response} is predicted "
                f"perfectly by {listing(names[true | kept])}, in some rows at least. Use "
                "more rows, or name other predictors with `truth=`."
            )
        return pilot

    @cached_property
    def _held(self) -> Flags:
        """Which of the intercept and the design's columns the true model has."""
        return np.append(
            not self.family.has_thresholds, (self.true | self.kept)[self.design.groups]
        )

    @cached_property
    def owners(self) -> Ints:
        """The term of each of the true model's columns; −1 for the intercept."""
        return np.append(-1, self.design.groups)[self._held]

    @cached_property
    def x(self) -> Floats:
        """The true model's columns."""
        return np.insert(self.design.x, 0, 1, axis=1)[:, self._held]

    @cached_property
    def fit(self) -> WeightedFits:
        return fit_weighted(self.x, self.design.standard_y, self.family, np.ones((1, len(self.x))))

    @cached_property
    def fitted_family(self) -> Family:
        return self.family.at(self.fit.nuisance[0])

    @cached_property
    def eta(self) -> Floats:
        """Linear predictors × rows."""
        return self.fit.coefficients[0] @ self.x.T

    @property
    def sigma(self) -> float:
        """Of the standardised response. It is 1 unless the model is linear."""
        return math.sqrt(self.fit.variance[0]) if self.family.least_squares else 1.0

    @property
    def dispersion(self) -> float | None:
        variance = float(self.fit.variance[0])
        return variance if self.family.overdispersed(variance) else None

    def scaled(self, shares: Floats) -> Floats:
        """The coefficients, with those of each true predictor multiplied by its share."""
        by_term = np.ones(len(self.true) + 1)
        by_term[:-1][self.true] = shares
        return self.fit.coefficients[0] * by_term[self.owners]

    def study(
        self, settings: dict[str, Any], coefficients: Floats, dispersion: float
    ) -> SubsetStudy:
        """Selection does not depend on units, so σ is 1."""
        design = self.design
        family = self.fitted_family
        beta = coefficients / self.sigma
        # An estimate of exactly zero would turn a true predictor into noise.
        beta = np.where(beta == 0, 1e-12, beta)
        model: dict[str, Any] = {key: getattr(family, key) for key in family.settings}
        model |= {
            "family": family.name,
            "n": PLACEHOLDER_N,
            "x": {
                "values": design.x,
                "predictors": design.groups.tolist(),
                "resample": True,
                "singular_fails": False,
            },
            "beta": [
                beta[:, self.owners == j].ravel().tolist() or 0 for j in range(len(self.true))
            ],
            "keep": (np.flatnonzero(self.kept) + 1).tolist(),
            "dispersion": dispersion,
        }
        # A data set has its trials row by row, all equal, and its θ may be estimated as infinite.
        # A study takes one finite number for each.
        if "trials" in model:
            model["trials"] = int(np.max(model["trials"]))
        if "theta" in model:
            model["theta"] = min(model["theta"], 1e12)
        if not family.has_thresholds:
            model["intercept"] = beta[:, 0].squeeze().tolist()  # a number, or one for each logit
        if family.least_squares:
            residuals = design.standard_y - self.eta[0]
            model["residuals"] = (residuals / residuals.std()).tolist()
        return DispersedStudy.parse(model | settings)

    def in_own_units(self, coefficients: Floats) -> dict[str, float]:
        """Slopes by column. A multinomial model's are numbered by category, from the second."""
        held = self._held[1:]
        names = np.array(self.design.columns)[held]
        slopes = coefficients[:, self.owners >= 0] * self.design.y_scale / self.design.scale[held]
        return {
            f"{category}:" * (len(slopes) > 1) + name: slope
            for category, row in enumerate(slopes.tolist(), 2)
            for name, slope in zip(names.tolist(), row, strict=True)
        }

    def notes(self) -> Iterator[str]:
        df = len(self.x) - self.x.shape[1]
        dispersion = self.dispersion or 1
        if dispersion > 1.1 and special.chdtrc(df, df * dispersion) < _OVERDISPERSED:
            poisson = self.family.link == "log"
            yield (
                f"The counts vary {dispersion:.3g} times as much as the fitted family allows, "
                "and the plan simulates that. The criterion then takes noise for signal."
            ) + " A negative binomial model allows for it: `family=` negative-binomial." * poisson
        yield from self.design.notes

    def assumptions(self) -> str:
        which = "that you named" if self.named else "that BIC selects in the pilot"
        errors = " and their errors from its residuals" if self.family.least_squares else ""
        optimism = (
            " Selection inflates the coefficients that it keeps and misses weak ones, which the "
            "assurance does not allow for; `truth=` names the true predictors instead."
        )
        return (
            f"This assumes that the predictors {which} are the true ones, and that the others' "
            "coefficients are exactly 0. New rows are taken to be independent, their predictors "
            f"drawn from the pilot's rows{errors}."
        ) + ("" if self.named else optimism)


def _refuse_near_collinear(design: Design) -> None:
    spectrum, directions = np.linalg.eigh(design.x.T @ design.x)
    if spectrum[0] <= _SINGULAR * spectrum[-1]:
        terms = np.unique(design.groups[abs(directions[:, 0]) > 0.01])
        raise InputError(
            f"Columns {listing(design.terms[j].name for j in terms)} are too nearly collinear to "
            "plan from. Leave one out with `exclude=`."
        )
