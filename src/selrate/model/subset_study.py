"""A study that selects among the columns of X, as Chaurasia's does."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from selrate.model.criteria import Criterion
from selrate.model.families import Family
from selrate.model.measures import CORRECT, MEASURES, Measure
from selrate.model.methods import BEST_SUBSET, Method
from selrate.model.predictors import Predictors
from selrate.model.schema import Count, Grid, as_sequence, one_of
from selrate.model.study_base import MAX_N, MAX_ROW_VALUES, StudyBase
from selrate.model.variation import UnusedKey
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError

MAX_P = {"linear": 250, "other": 60}  # predictors in an exact search; twice as many columns
MAX_P_CV = 12
MAX_P_INEXACT = 2000
MAX_SCORES = 5 * 10**7  # replicates × methods × measures, in one cell
WORK_LIMIT = 1e11

Coefficient = Annotated[float, Field(ge=-1e9, le=1e9)]
Coefficients = Annotated[
    Annotated[Coefficient, Tag("<one>")] | Annotated[tuple[Coefficient, ...], Tag("<several>")],
    Discriminator(
        lambda value: "<several>" if isinstance(value, list | tuple | np.ndarray) else "<one>"
    ),
]


def max_p(family: str) -> int:
    """The most predictors that an exact search takes."""
    return MAX_P.get(family, MAX_P["other"])


class SubsetStudy(Predictors, StudyBase):
    """Selection among p predictors.

    Its keywords are the keys of a config's study, which config/README.md explains.

    Examples
    --------
    >>> study = SubsetStudy(n=60, p=8, beta=[3, 1.5], methods="lasso-bic", vary={"sigma": [1, 3]})
    >>> [scenario.sigma for _, scenario in study.scenarios]
    [1.0, 3.0]
    """

    grids: ClassVar[tuple[str, ...]] = ("n", "p", "p_true")

    candidates: Literal["all-subsets", "nested"] = "all-subsets"
    """Every subset, or the first 0, 1, …, p predictors."""
    beta: Annotated[tuple[Coefficients, ...], BeforeValidator(as_sequence)]
    """The first predictors' coefficients; the rest are zero. A factor, or any predictor of a
    multinomial response, may have a list of them."""
    p_true: Grid | None = None
    """Study several true models at once: each keeps this many of beta's coefficients."""
    intercept: Coefficients | None = None
    """The true intercept. When set, to 0 too, every candidate estimates one."""
    snr: Annotated[float, Field(ge=1e-9, le=1e9)] | None = None
    """Linear: Var(Xβ) / Var(σε), in place of `sigma`."""
    keep: Annotated[tuple[Count, ...], BeforeValidator(as_sequence)] = ()
    """The predictors, from 1, that every candidate holds."""
    listed_methods: Annotated[
        tuple[Method, ...],
        Field(max_length=32, alias="methods"),
        BeforeValidator(as_sequence, json_schema_input_type=list[str | Method]),
    ] = ()
    """They replace the default `criteria`, and follow any that are named."""
    measures: Annotated[
        tuple[Annotated[str, one_of(MEASURES)], ...], BeforeValidator(as_sequence)
    ] = ()
    work_limit: Annotated[float, Field(gt=0)] = WORK_LIMIT
    """The arithmetic operations after which one exact search is refused: 1e9 is about a second."""

    @model_validator(mode="before")
    @classmethod
    def _without_default_criteria(cls, value: Any) -> Any:
        named = isinstance(value, dict) and len(as_sequence(value.get("methods", ())))
        return {"criteria": ()} | value if named else value

    def _check(self) -> None:
        super()._check()
        self._check_sizes()
        self._check_predictors()
        self._check_signal()
        for method in self.methods:
            self._check_method(method)
        self._check_n()
        scores = self.replicates * len(self.methods) * len(self.measure_names(self.width))
        if scores > MAX_SCORES:
            most = MAX_SCORES * self.replicates // scores
            raise InputError(f"replicates: at most {most:,} with these methods and measures")

    def _check_sizes(self) -> None:
        what, limit = "a study", MAX_P_INEXACT
        if self.cross_validates:
            what, limit = "cv", MAX_P_CV
        elif self._searches_exactly:
            what, limit = f"a {self.family} study", max_p(self.family)
        if not 0 < self.p[0] <= self.width <= limit:
            raise InputError(f"p: {what} takes 1 to {limit} predictors, got {list(self.p)}")
        if self.column_count() > (most := 2 * max(limit, MAX_P["other"])):
            raise InputError(f"p: the factors make {self.column_count()} columns; {most} at most")
        if max(self.truths) > len(self.beta):
            raise InputError(f"p_true: {max(self.truths)} exceeds the length of beta")
        if max(self.truths) > self.width:
            raise InputError(f"p: {self.width} is fewer than beta's {max(self.truths)} predictors")
        if max(self.keep, default=0) > self.p[0]:
            raise InputError(f"keep: there is no predictor {max(self.keep)} at p = {self.p[0]}")

    def _check_signal(self) -> None:
        gap = not all(self._has_effect[: max(self.truths)])
        if gap and self.p_true:
            raise InputError("p_true: it counts beta's first coefficients, so none may be zero")
        if gap and self.candidates == "nested":
            raise InputError("beta: with a zero before its end, the true model is not nested")
        if np.size(self.intercept or 0) not in (1, self.response_family.linear_predictors):
            raise InputError("intercept: expected one, or one for each category after the first")
        if self.response_family.has_thresholds and self.has_intercept:
            raise UnusedKey(
                "intercept", "intercept: an ordinal model has `thresholds` in its place"
            )
        self.coefficients(self.width, max(self.truths))
        if self.snr is not None and self.family != "linear":
            raise UnusedKey("snr", "snr: only linear studies have one")
        if self.snr is not None and self.sigma != 1:
            raise UnusedKey("sigma", "sigma: `snr` sets it; name one of the two")
        if self.snr is not None and not self.error_scale(min(self.truths), self.n[0]) > 0:
            raise InputError("snr: Xβ does not vary, so there is no signal")

    def _check_method(self, method: Method) -> None:
        if self.candidates == "nested" and not method.is_exact:
            raise InputError(f"methods: {method.name} cannot keep to nested candidates")
        if self.column_count() > self.width and not method.searcher.factors:
            raise InputError(f"methods: {method.name} cannot select a factor as a whole")
        if (method.folds or 0) > self.n[0]:
            raise InputError(f"methods: {method.name} has more folds than n = {self.n[0]} has rows")
        if method.folds and not method.searcher.wide:
            left = self.n[0] * (method.folds - 1) // method.folds
            if left <= self.column_count() + self.has_intercept < self.n[0]:
                raise InputError(
                    f"methods: at n = {self.n[0]}, a fold of {method.name} leaves {left} rows, "
                    "too few to fit every predictor"
                )
        # Built-in penalties are sound at every n; a user's formula may not be.
        if (rule := method.criterion) and not (rule.is_built_in or rule.cross_validates):
            for n in self.n:
                self.penalty(rule, n, self.width)

    def _check_n(self) -> None:
        if self.n[0] < self.min_n:
            columns = "p" if self.column_count() == self.width else "the number of columns"
            rule = f"{columns} + {self.min_n - 1 - self.column_count()}"
            if not (needing := self._needing_full_model):
                raise InputError(f"n: {self.n[0]} is too small; n must be at least {self.min_n}")
            raise InputError(
                f"n: {self.n[0]} is too small; n must exceed {rule}"
                f"{' (with an intercept)' * self.has_intercept} = {self.min_n - 1}, "
                f"which {needing[0].name} needs to fit every predictor"
            )
        if self.x and self.fixed_design and self.n[-1] > self.x.rows:
            raise InputError(
                f"n: {self.n[-1]} is more than the {self.x.rows} rows of `x`; "
                "`resample: true` draws any number of them"
            )
        self.check_rows(self._row_values)
        if self.x and self._needing_full_model:
            rows = self.n[0] if self.fixed_design else None
            self.x.check_rank(self.column_count(), rows, centred=self.has_intercept)

    @property
    def _searches_exactly(self) -> bool:
        return any(method.search == BEST_SUBSET for method in self.methods)

    @property
    def _needing_full_model(self) -> list[Method]:
        return [
            method
            for method in self.methods
            if not method.searcher.wide or (method.criterion and method.criterion.known_variance)
        ]

    @property
    def _row_values(self) -> int:
        """How many numbers are drawn for each row; none, if sufficient statistics stand in."""
        if self.needs_rows or not self.normal_design:
            return self.column_count() + 1
        return int(self.errors != "normal")

    @property
    def needs_rows(self) -> bool:
        if self.family != "linear" or any(method.needs_rows for method in self.methods):
            return True
        # A column's standard deviation is about its mean, which only an intercept's sums give.
        scaled = not self.has_intercept and any(m.searcher.standardises for m in self.methods)
        return scaled or self.n[0] < self.column_count() + self.has_intercept + 2

    @property
    def fits_full_model(self) -> bool:
        return bool(self._needing_full_model)

    @property
    def counts_only(self) -> bool:
        """Is all that it needs the best subsets, with no coefficients?"""
        return not self.measures and all(method.is_exact for method in self.methods)

    @property
    def min_n(self) -> int:
        columns = self.column_count()
        if not self._needing_full_model:
            oracle = any(method.search == "oracle" for method in self.methods)
            columns = int(
                self.true_model(self.width, max(self.truths))[self.column_predictors].sum()
            )
            columns = max(columns * oracle, len(self.keep), 1)
        return columns + self.has_intercept + 2

    @property
    def max_n(self) -> int:
        if self.x and self.fixed_design:
            return self.x.rows
        return MAX_ROW_VALUES // self._row_values if self._row_values else MAX_N

    def at(self, n: int) -> Self:
        """The study at another n from `min_n` to `max_n`, without validating it again."""
        copy = self.model_copy()
        copy.__dict__.update(self.__dict__, n=(n,))
        return copy

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        exact = tuple(map(Method.of, self.criteria))
        known = [(method.name, method.criterion) for method in exact]
        return (*exact, *(m for m in self.listed_methods if (m.name, m.criterion) not in known))

    @property
    def parts(self) -> dict[str, Self]:
        if not self.listed_methods:
            return super().parts
        if len(self.methods) == 1 and not (self.criteria or self.aims):
            return {f"method-{self.methods[0].name}": self}
        parts = {"criteria": self.changed(aims="", methods=())} if self.criteria else {}
        for method in self.methods[len(self.criteria) :]:
            parts[f"method-{method.name}"] = self.changed(aims="", criteria=(), methods=[method])
        return parts

    @property
    def files(self) -> list[Path]:
        matrices = [Path(s.x.file) for _, s in self.scenarios if s.x and s.x.file]
        return list(dict.fromkeys([*matrices, *(m.file for m in self.methods if m.file)]))

    @property
    def has_intercept(self) -> bool:
        return self.intercept is not None

    @cached_property
    def _has_effect(self) -> list[bool]:
        return [any(effect) if isinstance(effect, tuple) else effect != 0 for effect in self.beta]

    @cached_property
    def truths(self) -> tuple[int, ...]:
        """For each true model, how many of beta's coefficients it keeps."""
        last = max((j + 1 for j, effect in enumerate(self._has_effect) if effect), default=0)
        return self.p_true or (last,)

    @cached_property
    def cells(self) -> list[tuple[int, int]]:
        """(p, truth) for every combination that is studied at each n."""
        return [(p, truth) for p in self.p for truth in self.truths if truth <= p]

    def true_size(self, truth: int) -> int:
        """p*: how many predictors have an effect."""
        return sum(self._has_effect[:truth])

    def kept(self, p: int) -> Flags:
        return np.array([j + 1 in self.keep for j in range(p)])

    def true_model(self, p: int, truth: int) -> Flags:
        """The predictors of the correct model: those with an effect, and the kept ones."""
        return self.kept(p) | [j < truth and self._has_effect[j] for j in range(p)]

    def coefficients(self, p: int, truth: int) -> Floats:
        """Of each column; in a multinomial study, a row of them for each category but the first."""
        family = self.response_family
        beta = np.zeros((family.linear_predictors, self.column_count(p)))
        for j, effect in enumerate(self.beta[:truth]):
            own = beta[:, self.column_count(j) : self.column_count(j + 1)]
            if own.size == 1 and isinstance(effect, float):
                own += effect
            elif isinstance(effect, float):
                # One number is the last level's effect on the last category; the rest rise to it.
                own += effect * np.outer(*(np.arange(1, size + 1) / size for size in own.shape))
            elif len(effect) == own.size:
                own += np.reshape(effect, own.shape)
            else:
                raise InputError(f"beta.{j}: expected one coefficient, or a list of {own.size}")
        return beta if family.linear_predictors > 1 else beta[0]

    def error_scale(self, truth: int, n: int) -> float:
        """σ: `sigma`, or what gives this true model the `snr`."""
        if self.snr is None:
            return self.sigma
        beta = self.coefficients(self.width, truth)
        signal = beta @ self.x_moments(n)[1] @ beta * (n / (n - 1) if self.fixed_design else 1)
        return float(np.sqrt(signal / self.snr / self.error_law.variance))

    def penalty(
        self, criterion: Criterion, n: float, p: int, family: Family | None = None
    ) -> Floats:
        """The penalty of a model with 0, 1, … of the columns of p predictors.

        `family` is the one that is fitted to a data set that lacks some categories.
        """
        family, columns = family or self.response_family, self.column_count(p)
        sizes = family.parameters(np.arange(columns + 1), self.has_intercept)
        encompassing = (columns + self.has_intercept) * family.linear_predictors
        kept = int(self.kept(self.width)[self.column_predictors].sum()) if self.keep else 0
        return criterion.penalty(n, sizes, encompassing, kept)

    @property
    def scored_measures(self) -> list[Measure]:
        """A study with any measure also has `correct`, its rate."""
        names = dict.fromkeys([CORRECT.name, *self.measures] if self.measures else [])
        return [MEASURES[name] for name in names]

    def named_measures(self, p: int) -> dict[str, Measure]:
        """The rows that each method has in the table of measures, with p predictors."""
        return {
            measure.name + suffix: measure
            for measure in self.scored_measures
            for suffix in self._suffixes(measure, p)
        }

    def measure_names(self, p: int | None = None) -> list[str]:
        """Those rows' names; by default, of any scenario and p."""
        if p is not None:
            return list(self.named_measures(p))
        return list(dict.fromkeys(n for _, s in self.scenarios for n in s.named_measures(s.width)))

    def _suffixes(self, measure: Measure, p: int) -> list[str]:
        if measure.each != "coefficient":
            return [f"_{j + 1}" for j in range(p)] if measure.each else [""]
        # A predictor's several coefficients are numbered as in a list of them in `beta`.
        owners = np.tile(
            self.column_predictors[: self.column_count(p)], self.response_family.linear_predictors
        )
        return [
            f"_{j + 1}" + (f".{(owners[: i + 1] == j).sum()}" if (owners == j).sum() > 1 else "")
            for i, j in enumerate(owners)
        ]

    @property
    def tables(self) -> tuple[str, ...]:
        compared = ["differences"] * (len(self.methods) > 1)
        return ("rates", "measures", *compared) if self.measures else ("rates",)

    def _levels(self) -> dict[str, list[Any]]:
        sizes = [self.true_size(truth) for truth in self.truths]
        return super()._levels() | {"p": list(self.p), "p_true": sizes}

    def columns(self, kind: str = "rates") -> tuple[str, ...]:
        """Of one of its `tables`."""
        if kind == "rates":
            keys = ("family", "design", "errors", "n", "p", "p_true", "criterion")
            return self._rate_columns(*keys, shares=("overfit", "underfit"))
        return (
            *(*self.varied, "n", "p", *["p_true"] * bool(self.p_true), "method"),
            *(*["versus"] * (kind == "differences"), "measure", "value", "se", "replicates"),
        )
