"""Analyses: tables that are computed from studies, or from formulas alone.

A kind is a class here, and the script of the same name in scripts/analyses/.
"""

from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from selrate.studies.criteria import BUILT_IN
from selrate.studies.measures import MEASURES
from selrate.studies.study import CandidateStudy, Coefficient, Replicates, Study, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.limits import MAX_LINEAR_TERMS
from selrate.support.schema import (
    Grid,
    Names,
    Probability,
    Sorted,
    Strict,
    Whole,
    as_sequence,
    close_to,
    one_kind_of,
)

# What a name in `source` can stand for.
Sources = Mapping[str, Any]


def expect(sources: Sources, name: str, kind: type | UnionType, what: str) -> Any:
    if not isinstance(sources.get(name), kind):
        raise InputError(f"{name!r} must be {what}")
    return sources[name]


def one_scenario(sources: Sources, name: str, kind: type, what: str) -> Any:
    if (study := expect(sources, name, kind, what)).vary:
        raise InputError(f"{name!r} must have one scenario, and varies {', '.join(study.varied)}")
    return study


def same_criteria(sources: Sources, names: Iterable[str], *keys: str) -> None:
    """Studies that are shown together must mean one thing by a criterion's name."""
    first: dict[str, tuple[str, list[Any]]] = {}
    for name in names:
        for criterion in sources[name].criteria:
            meaning = [getattr(criterion, key) for key in keys]
            other, meant = first.setdefault(criterion.name, (name, meaning))
            if meant != meaning:
                raise InputError(
                    f"{other!r} and {name!r} give the criterion {criterion.name!r} a different "
                    f"{' or '.join(keys)}; rename it in one"
                )


class Derived(Strict):
    """Anything that is made from studies and analyses."""

    kind: str

    def sources(self) -> list[str]:
        """The names of the studies and analyses that it reads."""
        return [self.source] if hasattr(self, "source") else []

    def check(self, sources: Sources) -> None:
        """Raise an `InputError` if its sources cannot serve it."""


class AnalysisKind(Derived):
    folder: ClassVar[str] = "analyses"
    script: ClassVar[str | None] = None
    """In scripts/analyses/, if it is not named after the kind."""
    simulates: ClassVar[bool] = False
    reads_results: ClassVar[bool] = True
    """False if it needs only its sources' descriptions."""
    columns: ClassVar[tuple[str, ...]] = ()
    """The columns of its CSV."""


class MeanFunctionFit(AnalysisKind):
    """Chaurasia's eq. 5 or 14, fitted to a subset study by the paper's procedure."""

    folder = "fits"
    columns = (
        "criterion",
        "p_true",
        "procedure",
        "constant",
        "estimate",
        "low",
        "high",
        "at_bound",
    )
    kind: Literal["mean-function"]
    source: str
    equation: Annotated[Literal[5, 14], BeforeValidator(int)] = 5
    limit_from: Whole | None = None
    """The limit is the mean rate from this n on. By default, from 80% of the largest n."""
    n_from: Whole = 0
    """Smaller sample sizes are left out of the fit."""
    known_a: dict[str, Annotated[float, Field(ge=0, lt=1)]] = {}
    """Criteria whose a is known, such as 0 for a consistent one. Adds an adjusted fit."""
    free_w: bool = False
    """Adds an adjusted fit in which w may exceed 1."""

    def check(self, sources: Sources) -> None:
        study = expect(sources, self.source, SubsetStudy, "a subset study")
        sizes = sum(n >= self.n_from for n in study.n)
        noisy = all(any(p > k for p, k in scenario.cells) for _, scenario in study.scenarios)
        if sizes < 4 or not noisy or study.replicates < 2:
            cut = f" from {self.n_from} on" if self.n_from else ""
            raise InputError(
                f"{self.source!r} needs four values of n{cut}, two replicates, and a p above p_true"
            )
        criteria = [method.name for method in study.methods]
        # A built-in name may be left over from the config under an overlay, and does no harm.
        for name in sorted(self.known_a.keys() - criteria - BUILT_IN.keys()):
            raise InputError(
                f"known_a: {self.source!r} has no criterion {name!r}: {close_to(name, criteria)}"
            )
        if (self.limit_from or 0) > study.n[-1]:
            raise InputError(
                f"limit_from: {self.limit_from} is beyond the largest n, {study.n[-1]}"
            )


class ClosestPolynomial(AnalysisKind):
    """The polynomial nearest in L1 to each true mean function: Joo's eq. 5."""

    folder = "fits"
    reads_results = False
    columns = ("truth", "mean", "x_low", "x_high", "distance")
    kind: Literal["closest-polynomial"]
    source: str
    degree: Annotated[Whole, Field(le=8)] = 2

    def check(self, sources: Sources) -> None:
        one_scenario(sources, self.source, CandidateStudy, "a study with named candidates")


class PublishedSampleSizes(AnalysisKind):
    """The sample sizes that eq. 9 (BIC) or eq. 8 (AIC) implies: Chaurasia's Tables 1 and 2."""

    columns = ("p", "reliability", "d_max", "n")
    kind: Literal["published-sample-sizes"]
    criterion: Literal["aic", "bic"]
    p: Grid
    p_true: Whole
    """The smallest true model."""
    reliability: Annotated[
        tuple[Probability, ...],
        Field(min_length=1, max_length=100),
        BeforeValidator(as_sequence),
        Sorted,
    ]


class _SimulatedSampleSizes(AnalysisKind):
    script = "simulated_sample_sizes"
    simulates = True
    source: str
    beta: Annotated[tuple[Coefficient, ...], Field(min_length=1), BeforeValidator(as_sequence)]
    """The true coefficients. A single one is repeated as often as a cell needs."""
    replicates: Annotated[Replicates, Field(le=10**6)] = 10_000

    def check(self, sources: Sources) -> None:
        table = expect(sources, self.source, PublishedSampleSizes, "published-sample-sizes")
        if table.p[-1] > MAX_LINEAR_TERMS:
            raise InputError(
                f"{self.source!r} has a p above {MAX_LINEAR_TERMS}, which cannot be simulated"
            )
        if 0 in self.beta:
            raise InputError("beta: true coefficients are not zero")
        if len(self.beta) > 1 and (table.criterion == "aic" or len(self.beta) != table.p_true):
            raise InputError(
                f"beta: give one coefficient, or for BIC the p_true of {self.source!r}"
            )


class DeliveredReliability(_SimulatedSampleSizes):
    """The reliability that each of a table's sample sizes really delivers."""

    columns = (
        *PublishedSampleSizes.columns,
        "replicates",
        "rate",
        "low",
        "high",
        "standard_error",
        "failed",
        "limit",
        "bound",
    )
    kind: Literal["delivered-reliability"]


class CorrectedSampleSizes(_SimulatedSampleSizes):
    """Sample sizes that do deliver a table's reliabilities."""

    columns = (*DeliveredReliability.columns[:-1], "published_n", "status")
    kind: Literal["corrected-sample-sizes"]


class Confirmation(AnalysisKind):
    """Corrected sample sizes, simulated again on independent streams. Not in the default run."""

    script = "simulated_sample_sizes"
    simulates = True
    columns = (*DeliveredReliability.columns[:-2], "holds")
    kind: Literal["confirmation"]
    source: str

    def check(self, sources: Sources) -> None:
        expect(sources, self.source, CorrectedSampleSizes, "corrected-sample-sizes")


class ErrorRates(AnalysisKind):
    """How often two-candidate studies pick wrongly: simulated, and exactly where that is known."""

    columns = (
        *("setting", "case", "truth", "x_low", "x_high", "n", "criterion", "method"),
        *("error_rate", "larger_rate", "low", "high", "replicates", "failed"),
    )
    kind: Literal["error-rates"]
    settings: Annotated[dict[str, Annotated[Names, Field(min_length=1)]], Field(min_length=1)]
    """A label for each group of studies."""
    exact_n: Grid | None = None
    """Further sample sizes, for the exact rates alone."""

    def sources(self) -> list[str]:
        return [name for names in self.settings.values() for name in names]

    def check(self, sources: Sources) -> None:
        for name in self.sources():
            study = one_scenario(sources, name, CandidateStudy, "a study with named candidates")
            if len(study.candidates) != 2 or len(set(study.parameters(study.n[-1]))) < 2:
                raise InputError(f"{name!r} must have two candidates, one larger than the other")
            if self.exact_n and study.reduces:
                study.changed(n=[self.exact_n[0], self.exact_n[-1]])
        same_criteria(sources, self.sources(), "a", "label")
        for setting, names in self.settings.items():
            cases = [(case.truth, case.x) for name in names for case in sources[name].cases]
            if len(set(cases)) < len(cases):
                raise InputError(
                    f"settings.{setting}: two cases have the same `truth` and `x`; give each "
                    "study a setting of its own"
                )


class CurveComparison(AnalysisKind):
    """A precise study beside selrate's formula, the published curve and a refitted one."""

    columns = (
        *("n", "p", "p_true", "criterion", "replicates", "rate", "low", "high"),
        *("formula", "published", "refitted", "failed"),
    )
    kind: Literal["curve-comparison"]
    source: str
    fit: str

    def sources(self) -> list[str]:
        return [self.source, self.fit]

    def check(self, sources: Sources) -> None:
        study = one_scenario(sources, self.source, SubsetStudy, "a subset study")
        if study.listed_methods:
            raise InputError(f"{self.source!r} has `methods`, and the closed forms need `criteria`")
        fit = expect(sources, self.fit, MeanFunctionFit, "a mean-function analysis")
        if not study.is_linear_all_subsets or fit.equation != 5:
            raise InputError(
                "it compares closed forms for all subsets of a linear model, and a fit of eq. 5; "
                "for anything else, use a `curves` exhibit with a `mean_function`"
            )
        one_scenario(sources, fit.source, SubsetStudy, "a subset study")
        same_criteria(sources, [self.source, fit.source], "a")


Analysis = Annotated[AnalysisKind, one_kind_of(AnalysisKind)]


def columns_of(source: Study | AnalysisKind, sources: Sources) -> tuple[str, ...]:
    """The columns of a study's or an analysis's CSV. A fit has its study's varied keys too."""
    if not isinstance(source, AnalysisKind):
        return source.columns()
    if isinstance(source, ClosestPolynomial):
        return (*source.columns, *(f"b{power}" for power in range(source.degree + 1)))
    if isinstance(source, MeanFunctionFit):
        return (*sources[source.source].varied, *source.columns)
    return source.columns


def check_values(sources: Sources, name: str, values: Iterable[str], *others: str) -> None:
    """Refuse what is neither a column nor a measure of this source, nor among the `others`."""
    source = sources[name]
    known = [*columns_of(source, sources), *others]
    if has_measures := isinstance(source, SubsetStudy):
        known += source.measure_names()
    for value in values:
        if value in known:
            continue
        if has_measures and value in MEASURES and f"{value}_1" not in known:
            raise InputError(f"add {value!r} to the `measures` of {name!r}")
        raise InputError(f"{name!r} has no column or measure {value!r}: {close_to(value, known)}")
