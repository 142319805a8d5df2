"""A study that selects among named models of one fixed predictor, as Joo's does."""

from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from selrate.studies.bases import cubic_spline
from selrate.studies.criteria import Criterion
from selrate.studies.expressions import evaluate
from selrate.studies.study_base import StudyBase
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.limits import MAX_CANDIDATE_COEFFICIENTS
from selrate.support.rank import orthonormal
from selrate.support.schema import Count, Labelled, Strict, Whole
from selrate.support.wording import close_to


class Candidate(Labelled):
    """A model for the mean, given by `terms` or by `knots`."""

    terms: Annotated[tuple[str, ...], Field(min_length=1)] | None = None
    """Basis functions, as formulas in x. Write 1 for an intercept."""
    knots: str | None = None
    """A cubic spline with this many equally spaced knots: a number, or a formula in n."""
    density_knots: Annotated[Whole, Field(le=20)] | None = None
    """Makes it a logspline model (Joo's eq. 1), with this many knots in y."""
    label: str | None = None

    @model_validator(mode="after")
    def _one_basis(self) -> Self:
        if (self.terms is None) == (self.knots is None):
            raise InputError("give either `terms` or `knots`")
        for term in self.terms or ():
            evaluate(term, x=1)
        return self

    def size(self, n: int) -> int:
        """The number of coefficients of the mean."""
        if self.knots is None:
            return len(self.terms or ())
        knots = float(evaluate(self.knots, n=n))
        if not 0 <= knots <= MAX_CANDIDATE_COEFFICIENTS - 4 or knots != round(knots):
            raise InputError(
                f"knots: {self.knots} is {knots:g} at n = {n}, "
                f"not a whole number from 0 to {MAX_CANDIDATE_COEFFICIENTS - 4}"
            )
        return round(knots) + 4

    def basis(self, x: Floats) -> Floats:
        if self.terms is None:
            return cubic_spline(x, self.size(len(x)) - 4)
        return np.column_stack([evaluate(term, x=x) for term in self.terms])


class Case(Strict):
    """A true mean function on a range of x."""

    truth: str
    """Its name in outputs."""
    mean: str
    """A formula in x; in logistic and Poisson studies, the linear predictor."""
    x: tuple[float, float]
    """x is n equally spaced points of this range, ends included."""
    best: str
    """The candidate that counts as correct."""

    @field_validator("x")
    @classmethod
    def _increasing(cls, x: tuple[float, float]) -> tuple[float, float]:
        if x[0] >= x[1]:
            raise InputError(f"expected [low, high], got {list(x)}")
        return x

    def grid(self, n: int) -> Floats:
        return np.linspace(*self.x, n)


class CandidateStudy(StudyBase):
    """Selection among named models of one fixed predictor.

    Its keywords are the keys of a config's study, which config/README.md explains.

    Examples
    --------
    >>> study = CandidateStudy(
    ...     n=50,
    ...     candidates={"line": {"terms": [1, "x"]}, "spline": {"knots": 2}},
    ...     cases=[{"truth": "wave", "mean": "sin(x)", "x": [0, 6], "best": "spline"}],
    ... )
    >>> study.parameters(50)
    [3, 7]
    """

    candidates: Annotated[dict[str, Candidate], Field(min_length=2, max_length=32)]
    cases: Annotated[tuple[Case, ...], Field(min_length=1, max_length=100)]
    encompassing: Count | None = None
    """RIC's J_union. By default, the dimension of all the candidates' bases together."""

    @model_validator(mode="after")
    def _as_many_candidates(self) -> Self:
        if len({len(scenario.candidates) for _, scenario in self.scenarios}) > 1:
            raise InputError("vary.candidates: each set must have the same number of candidates")
        return self

    def _check(self) -> None:
        super()._check()
        family = self.response_family
        if not self.is_linear and (family.link is None or family.settings):
            raise InputError("family: named candidates are linear, logistic or poisson")
        for criterion in self.criteria:
            plain = not (criterion.linear_only and self.has_logspline and criterion.a)
            if criterion.known_variance or criterion.counts_subsets or not plain:
                raise InputError(f"criteria: {criterion.name} is not defined for these candidates")
        if self.has_logspline and (not self.is_linear or self.cross_validates):
            raise InputError("density_knots: logspline candidates need a linear study without cv")
        if len({(case.truth, case.x) for case in self.cases}) < len(self.cases):
            raise InputError("cases: two have the same `truth` and `x`")
        self.check_rows(sum(model.size(self.n[-1]) for model in self.candidates.values()))
        for n in self.n:
            most = max(self.parameters(n))
            if n <= most:
                raise InputError(f"n: {n} must exceed a candidate's {most} parameters")
            for criterion in self.criteria:
                if not criterion.cross_validates:
                    self.penalty(criterion, n, self.encompassing or most)
        for case in self.cases:
            self._check_case(case)

    def _check_case(self, case: Case) -> None:
        if case.best not in self.candidates:
            raise InputError(
                f"best: no candidate {case.best!r}: {close_to(case.best, self.candidates)}"
            )
        terms = [term for model in self.candidates.values() for term in model.terms or ()]
        for n in self.n:
            x = case.grid(n)
            for formula in {case.mean, *terms}:
                if not np.isfinite(evaluate(formula, x=x)).all():
                    raise InputError(f"cases: {formula} is not finite on all of x = {list(case.x)}")
        size = np.linalg.norm(evaluate(case.mean, x=case.grid(self.n[-1])))
        if self.is_linear and self.sigma < 1e-11 * size:
            raise InputError(
                f"sigma: beside {case.mean}, it is so small that rounding would lose the errors"
            )
        for name, model in self.candidates.items():
            basis = model.basis(case.grid(self.n[0]))
            if orthonormal(basis).shape != basis.shape:
                raise InputError(f"candidates: {name} has dependent terms on x = {list(case.x)}")

    @property
    def has_logspline(self) -> bool:
        return any(model.density_knots is not None for model in self.candidates.values())

    @property
    def reduces(self) -> bool:
        """Do sufficient statistics exist for the penalised criteria?"""
        return self.is_linear and self.errors == "normal" and not self.has_logspline

    @property
    def table_rows(self) -> int:
        return len(self.cases) * len(self.n) * len(self.criteria) * len(self.candidates)

    def columns(self, kind: str = "rates") -> tuple[str, ...]:
        """Of its table."""
        return self._rate_columns(
            *("truth", "x_low", "x_high", "n", "criterion"),
            *("penalty", "candidate", "parameters", "outcome"),
        )

    def parameters(self, n: int) -> list[int]:
        """Each candidate's J."""
        nuisance = len(self.response_family.nuisance)
        return [
            model.size(n) + nuisance + (model.density_knots or 0)
            for model in self.candidates.values()
        ]

    def penalty(self, criterion: Criterion, n: int, encompassing: int) -> Floats:
        """Each candidate's penalty."""
        return criterion.penalty(n, self.parameters(n), encompassing)
