"""A study: a data-generating process × candidates × criteria × sample sizes × replicates."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    InstanceOf,
    Tag,
    field_validator,
    model_validator,
)

from selrate.model import laws
from selrate.model.bases import cubic_spline, orthonormal
from selrate.model.criteria import Criterion
from selrate.model.expressions import evaluate
from selrate.model.schema import Count, Grid, Strict, Whole, as_sequence, close_to
from selrate.support.arrays import Floats
from selrate.support.errors import InputError

DEFAULT_SEED = 0
DEFAULT_RHO = 0.85
MAX_P = {"linear": 40, "logistic": 20, "poisson": 20}
MAX_P_CV = 12
MAX_N = 10**12
MAX_REPLICATES = 10**9
MAX_ROW_VALUES = 10**7  # rows × columns of one data set that is drawn in full
MAX_COEFFICIENTS = 200  # of one named candidate

Family = Literal["linear", "logistic", "poisson"]
Replicates = Annotated[Count, Field(le=MAX_REPLICATES)]
Coefficient = Annotated[float, Field(ge=-1e9, le=1e9)]


def _one_of(known: dict[str, Any]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise InputError(f"unknown name {name!r}: {close_to(name, known)}")
        return name

    return AfterValidator(check)


class _Study(Strict):
    family: Family = "linear"
    errors: Annotated[str, _one_of(laws.ERRORS)] = "normal"
    """The law of ε. In logistic and Poisson studies it joins the linear predictor, and is
    `none` unless named."""
    sigma: Annotated[float, Field(ge=1e-9, le=1e9)] = 1.0
    """ε is multiplied by this."""
    response: Literal["bernoulli", "threshold"] = "bernoulli"
    """Logistic: y ~ Bernoulli(expit(η + σε)), or y = 1 where η + σε > 0."""
    n: Grid
    criteria: Annotated[
        tuple[Criterion, ...],
        Field(min_length=1, max_length=32, validate_default=True),
        BeforeValidator(as_sequence, json_schema_input_type=list[str | Criterion]),
    ] = ("aic", "bic")  # type: ignore[assignment]
    replicates: Replicates = 10_000

    @model_validator(mode="before")
    @classmethod
    def _plain_glm(cls, value: Any) -> Any:
        if isinstance(value, dict) and value.get("family", "linear") != "linear":
            return {"errors": "none"} | value
        return value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for key in ("name", "label"):
            if len(set(used := [getattr(c, key) for c in self.criteria])) < len(used):
                raise InputError(f"criteria: each needs a {key} of its own, got {', '.join(used)}")
        if self.family == "linear" and self.errors == "none":
            raise InputError("errors: a linear study needs errors")
        if self.errors == "none" and self.sigma != 1:
            raise InputError("sigma: it scales the errors, and this study has none; set `errors`")
        if self.family != "linear" and self.cross_validates:
            raise InputError("criteria: cv is for linear studies")
        if self.family != "logistic" and self.response != "bernoulli":
            raise InputError("response: only logistic studies have this choice")
        if self.n[-1] > MAX_N:
            raise InputError(f"n: at most {MAX_N:,}")
        return self

    @property
    def cross_validates(self) -> bool:
        return any(criterion.cross_validates for criterion in self.criteria)

    def _check_rows(self, columns: int) -> None:
        if self.n[-1] * columns > MAX_ROW_VALUES:
            raise InputError(
                f"n: this study draws {columns} numbers for each row of a data set, "
                f"so n is at most {MAX_ROW_VALUES // columns:,}, not {self.n[-1]:,}"
            )


class SubsetStudy(_Study):
    """Selection among the p columns of a random X, drawn anew for each data set."""

    candidates: Literal["all-subsets", "nested"] = "all-subsets"
    """Every subset, or the first 0, 1, …, p columns."""
    beta: Annotated[tuple[Coefficient, ...], BeforeValidator(as_sequence)]
    """The first coefficients; the rest are zero."""
    p: Grid
    p_true: Grid | None = None
    """Study several true models at once: each keeps this many of beta's coefficients."""
    intercept: Coefficient | None = None
    """The true intercept. When set, to 0 too, every candidate estimates one."""
    design: Annotated[str, _one_of(laws.DESIGNS)] = "iid-normal"
    """The law of X. Naming `covariance` or `rho` alone means `correlated-normal`."""
    covariance: Annotated[
        Annotated[str, _one_of(laws.PATTERNS), Tag("<pattern>")]
        | Annotated[tuple[tuple[float, ...], ...], Tag("<matrix>")],
        Discriminator(lambda value: "<pattern>" if isinstance(value, str) else "<matrix>"),
    ] = "equicorrelated"
    rho: Annotated[float, Field(gt=-1, lt=1)] = DEFAULT_RHO
    correlation: Literal["pearson", "latent"] = "pearson"
    """With non-normal margins: is `covariance` the columns' correlation, or the copula's?"""

    @model_validator(mode="before")
    @classmethod
    def _implied_design(cls, value: Any) -> Any:
        if isinstance(value, dict) and {"covariance", "rho"} & set(value):
            return {"design": "correlated-normal"} | value
        return value

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        self._check_sizes()
        if 0 in self.beta[: max(self.truths)] and self.p_true:
            raise InputError("p_true: it counts beta's first coefficients, so none may be zero")
        if 0 in self.beta[: max(self.truths)] and self.candidates == "nested":
            raise InputError("beta: with a zero before its end, the true model is not nested")
        plain = self.rho in (0, DEFAULT_RHO) and self.covariance in (
            "equicorrelated",
            "independent",
        )
        if not plain and not laws.DESIGNS[self.design].correlated:
            raise InputError(f"design: {self.design} has no use for `rho` or `covariance`")
        if self.rho not in (0, DEFAULT_RHO) and (
            self.covariance == "independent" or not isinstance(self.covariance, str)
        ):
            raise InputError("rho: this `covariance` has no use for it")
        _ = self.mixing
        for criterion in self.criteria:
            # Built-in penalties are sound at every n; a user's formula may not be.
            for n in () if criterion.is_built_in or criterion.cross_validates else self.n:
                self.penalty(criterion, n, self.width)
        return self

    def _check_sizes(self) -> None:
        limit = MAX_P_CV if self.cross_validates else MAX_P[self.family]
        if not 0 < self.p[0] <= self.width <= limit:
            what = "cv" if self.cross_validates else f"a {self.family} study"
            raise InputError(f"p: {what} takes 1 to {limit} predictors, got {list(self.p)}")
        if max(self.truths) > len(self.beta):
            raise InputError(f"p_true: {max(self.truths)} exceeds the length of beta")
        if max(self.truths) > self.width:
            raise InputError(f"p: {self.width} is fewer than beta's {max(self.truths)} predictors")
        if self.n[0] <= (floor := self.width + self.has_intercept + 1):
            rule = "p + 2 (with an intercept)" if self.has_intercept else "p + 1"
            raise InputError(f"n: {self.n[0]} is too small; n must exceed {rule} = {floor}")
        if self.family != "linear" or self.cross_validates or not self.normal_design:
            self._check_rows(self.width + 1)
        elif self.errors != "normal":
            self._check_rows(1)

    @property
    def width(self) -> int:
        """The number of columns drawn. Smaller p use the first of them."""
        return self.p[-1]

    @property
    def has_intercept(self) -> bool:
        return self.intercept is not None

    @property
    def normal_design(self) -> bool:
        return laws.DESIGNS[self.design].margin is None

    @property
    def truths(self) -> tuple[int, ...]:
        """For each true model, how many of beta's coefficients it keeps."""
        return self.p_true or (len(np.trim_zeros(np.array(self.beta), "b")),)

    @property
    def cells(self) -> list[tuple[int, int]]:
        """(p, truth) for every combination that is studied at each n."""
        return [(p, truth) for p in self.p for truth in self.truths if truth <= p]

    def coefficients(self, p: int, truth: int) -> Floats:
        return np.array([*self.beta[:truth], *[0.0] * (p - truth)])

    def penalty(self, criterion: Criterion, n: float, p: int) -> Floats:
        """The penalty of a model with 0, 1, …, p predictors."""
        others = self.has_intercept + (self.family == "linear")
        return criterion.penalty(n, np.arange(p + 1) + others, p + self.has_intercept)

    @property
    def covariance_matrix(self) -> Floats:
        if not isinstance(self.covariance, str):
            size = len(self.covariance)
            if size < self.width or any(len(row) != size for row in self.covariance):
                raise InputError(f"covariance: expected a {self.width} × {self.width} matrix")
            return np.array(self.covariance)[: self.width, : self.width]
        pattern = self.covariance if laws.DESIGNS[self.design].correlated else "independent"
        column = np.arange(float(self.width))
        return laws.PATTERNS[pattern](self.rho, np.abs(column[:, None] - column))

    @property
    def mixing(self) -> Floats:
        """The lower triangular L for which L·z is a row of X, before any margin is applied."""
        key = "rho" if isinstance(self.covariance, str) else "covariance"
        matrix, margin = self.covariance_matrix, laws.DESIGNS[self.design].margin
        if margin and not np.allclose(matrix.diagonal(), 1):
            raise InputError(f"covariance: {self.design} takes correlations, 1 on the diagonal")
        if margin and self.correlation == "pearson":
            matrix = laws.latent_correlation(margin, matrix)
        if (matrix.diagonal() > 0).all():
            spread = np.sqrt(matrix.diagonal())
            scaled = matrix / spread / spread[:, None]
            if np.allclose(scaled, scaled.T) and np.linalg.eigvalsh(scaled)[0] > 1e-8:
                return np.linalg.cholesky(matrix).astype(float)
        raise InputError(
            f"{key}: no {self.design} design has it; it must give a symmetric, positive "
            "definite matrix"
        )


class ResampledStudy(SubsetStudy):
    """X's rows are drawn with replacement from a pilot's. No config describes one."""

    population: InstanceOf[np.ndarray]
    """Rows × p, standardised."""

    @property
    def normal_design(self) -> bool:
        return False


class Candidate(Strict):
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
        if not 0 <= knots <= MAX_COEFFICIENTS - 4 or knots != round(knots):
            raise InputError(
                f"knots: {self.knots} is {knots:g} at n = {n}, "
                f"not a whole number from 0 to {MAX_COEFFICIENTS - 4}"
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


class CandidateStudy(_Study):
    """Selection among named models of one fixed predictor."""

    candidates: Annotated[dict[str, Candidate], Field(min_length=2, max_length=32)]
    cases: Annotated[tuple[Case, ...], Field(min_length=1, max_length=100)]
    encompassing: Count | None = None
    """RIC's J_union. By default, the dimension of all the candidates' bases together."""

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        if self.has_logspline and (self.family != "linear" or self.cross_validates):
            raise InputError("density_knots: logspline candidates need a linear study without cv")
        if len({(case.truth, case.x) for case in self.cases}) < len(self.cases):
            raise InputError("cases: two have the same `truth` and `x`")
        self._check_rows(sum(model.size(self.n[-1]) for model in self.candidates.values()))
        for n in self.n:
            if n <= max(self.parameters(n)):
                raise InputError(
                    f"n: {n} must exceed a candidate's {max(self.parameters(n))} parameters"
                )
            for criterion in self.criteria:
                if not criterion.cross_validates:
                    self.penalty(criterion, n, self.encompassing or max(self.parameters(n)))
        for case in self.cases:
            self._check_case(case)
        return self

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
        return self.family == "linear" and self.errors == "normal" and not self.has_logspline

    def parameters(self, n: int) -> list[int]:
        """Each candidate's J."""
        return [
            model.size(n) + (self.family == "linear") + (model.density_knots or 0)
            for model in self.candidates.values()
        ]

    def penalty(self, criterion: Criterion, n: int, encompassing: int) -> Floats:
        """Each candidate's penalty."""
        return criterion.penalty(n, self.parameters(n), encompassing)


def _kind(value: Any) -> str:
    fields = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    named = "cases" in fields or isinstance(fields.get("candidates"), dict)
    return "<named>" if named else "<subsets>"


Study = Annotated[
    Annotated[SubsetStudy, Tag("<subsets>")] | Annotated[CandidateStudy, Tag("<named>")],
    Discriminator(_kind),
]


def parse_study(value: dict[str, Any]) -> Study:
    """The study that a config's entry describes."""
    return (CandidateStudy if _kind(value) == "<named>" else SubsetStudy).parse(value)
