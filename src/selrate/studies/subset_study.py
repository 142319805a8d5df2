"""A study that selects among the columns of X, as Chaurasia's does."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from selrate.families import Family
from selrate.studies.criteria import Criterion
from selrate.studies.measures import CORRECT, ESTIMATES, MEASURES, Measure
from selrate.studies.methods import BEST_SUBSET, Method
from selrate.studies.study_base import TOO_MANY_ROWS
from selrate.studies.summaries import Entry, Summary
from selrate.studies.true_model import TrueModel
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.limits import (
    MAX_CV_TERMS,
    MAX_GLM_TERMS,
    MAX_INEXACT_TERMS,
    MAX_LINEAR_TERMS,
    MAX_N,
    MAX_REPLICATE_VALUES,
    MAX_ROW_VALUES,
    MAX_SCORES,
    MAX_TABLE_ROWS,
    WORK_LIMIT,
)
from selrate.support.schema import as_sequence
from selrate.support.wording import close_to

# Columns that tables and exhibits have besides those of the rates.
_RESERVED = ("measure", "value", "se", "versus", "predictor", "failure", "replicate")


class SubsetStudy(TrueModel):
    """Selection among p predictors.

    Its keywords are the keys of a config's study, which config/README.md explains.

    Examples
    --------
    >>> study = SubsetStudy(n=60, p=8, beta=[3, 1.5], methods="lasso-bic", vary={"sigma": [1, 3]})
    >>> [scenario.sigma for _, scenario in study.scenarios]
    [1.0, 3.0]
    """

    grids: ClassVar[tuple[str, ...]] = ("n", "p", "p_true")

    listed_methods: Annotated[
        tuple[Method, ...],
        Field(max_length=32, alias="methods"),
        BeforeValidator(as_sequence, json_schema_input_type=list[str | Method]),
    ] = ()
    """They replace the default `criteria`, and follow any that are named."""
    measures: Annotated[tuple[Entry, ...], BeforeValidator(as_sequence)] = ()
    per_replicate: bool = False
    """Also give a table with a row for each method and data set."""
    work_limit: Annotated[float, Field(gt=0)] = WORK_LIMIT
    """The arithmetic operations after which one exact search is refused: 1e9 is about a second."""

    @classmethod
    def _add_implied(cls, keys: dict[str, Any]) -> None:
        super()._add_implied(keys)
        if as_sequence(keys.get("methods", ())):
            keys.setdefault("criteria", ())

    @model_validator(mode="after")
    def _tables_fit(self) -> Self:
        """The checks that need all the scenarios together."""
        if self._summaries or self.per_replicate:
            measures = self._rows([*self.scored_measures, *ESTIMATES], self.width)
            names = Counter([*self.columns(), *_RESERVED, *(name for name, _ in measures)])
            ((name, count),) = names.most_common(1)
            if count > 1:
                raise InputError(f"measures: {name!r} is taken; choose another `name`")
        if self.per_replicate:
            cells = sum(len(s.n) * len(s.cells) for _, s in self.scenarios)
            values = cells * len(self.methods) * len(self.columns("replicates"))
            most = MAX_REPLICATE_VALUES // values
            if self.replicates > most:
                raise InputError(
                    f"per_replicate: its table holds at most {MAX_REPLICATE_VALUES:,} numbers, "
                    f"which is {most:,} replicates of these cells, methods and measures"
                )
        return self

    def _check(self) -> None:
        super()._check()
        self._check_sizes()
        self._check_predictors()
        self._check_signal()
        for method in self.methods:
            self._check_method(method)
        self._check_n()
        if self.is_scored:
            self._check_measures()

    def _check_measures(self) -> None:
        methods = [method.name for method in self.methods]
        for entry in self._summaries:
            if entry.relative_to not in (None, *methods):
                raise InputError(
                    f"measures: {entry.name} is relative to {entry.relative_to!r}, which is not "
                    f"among the study's methods: {close_to(str(entry.relative_to), methods)}"
                )
            if entry.name in MEASURES:
                raise InputError(f"measures: {entry.name!r} is taken; choose another `name`")
        if self.table_rows > MAX_TABLE_ROWS:
            raise InputError(f"measures: {TOO_MANY_ROWS}")
        most = MAX_SCORES // self.point_rows
        if self.replicates > most:
            raise InputError(f"replicates: at most {most:,} with these p, methods and measures")

    def _check_sizes(self) -> None:
        what = "a study"
        limit = MAX_INEXACT_TERMS
        if self.cross_validates:
            what = "cv"
            limit = MAX_CV_TERMS
        elif any(method.search == BEST_SUBSET for method in self.methods):
            what = f"a {self.family} study"
            limit = MAX_LINEAR_TERMS if self.is_linear else MAX_GLM_TERMS
        if not 0 < self.p[0] <= self.width <= limit:
            raise InputError(f"p: {what} takes 1 to {limit} predictors, got {list(self.p)}")
        most = 2 * max(limit, MAX_GLM_TERMS)
        if self.column_count() > most:
            raise InputError(f"p: the factors make {self.column_count()} columns; {most} at most")

    def _check_method(self, method: Method) -> None:
        if self.candidates == "nested" and not method.is_exact:
            raise InputError(f"methods: {method.name} cannot keep to nested candidates")
        if self.column_count() > self.width and not method.searcher.factors:
            raise InputError(f"methods: {method.name} cannot select a factor as a whole")
        if (method.folds or 0) > self.n[0]:
            raise InputError(f"methods: {method.name} has more folds than n = {self.n[0]} has rows")
        if method.folds and not method.searcher.wide:
            # The smallest training set. If the whole data set is too small, `_check_n` says so.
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
            needing = self._needing_full_model
            if not needing:
                raise InputError(f"n: {self.n[0]} is too small; n must be at least {self.min_n}")
            columns = "p" if self.column_count() == self.width else "the number of columns"
            rule = f"{columns} + {self.min_n - 1 - self.column_count()}"
            raise InputError(
                f"n: {self.n[0]} is too small; n must exceed {rule}"
                f"{' (with an intercept)' * self.has_intercept} = {self.min_n - 1}, "
                f"which {needing[0].name} needs to fit every predictor"
            )
        if self.fixed_design and self.n[-1] > self.max_n:
            raise InputError(
                f"n: {self.n[-1]} is more than the {self.max_n} rows of `x`; "
                "`resample: true` draws any number of them"
            )
        self.check_rows(self._row_values)
        if self.x and self._needing_full_model:
            rows = self.n[0] if self.fixed_design else None
            self.x.check_rank(self.column_count(), rows, centred=self.has_intercept)

    @property
    def is_linear_all_subsets(self) -> bool:
        """Is it the setting of the paper's constants: all subsets of a linear model?"""
        return self.is_linear and self.candidates == "all-subsets"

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
        if not self.is_linear or any(method.needs_rows for method in self.methods):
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
        return not self.is_scored and all(method.is_exact for method in self.methods)

    @property
    def min_n(self) -> int:
        """Two more than the coefficients of the largest model that must be fitted."""
        columns = self.column_count()
        if not self._needing_full_model:
            # That is the kept predictors, and for the oracle the true ones too.
            oracle = any(method.search == "oracle" for method in self.methods)
            held = self.true_model(self.width, max(self.truths) * oracle)
            columns = max(int(held[self.column_predictors].sum()), 1)
        return columns + self.has_intercept + 2

    @property
    def max_n(self) -> int:
        if self.x and self.fixed_design:
            return self.x.rows
        return MAX_ROW_VALUES // self._row_values if self._row_values else MAX_N

    def at(self, n: int) -> Self:
        """The study at another n from `min_n` to `max_n`, without validating it again."""
        copy = self.model_copy(update={"n": (n,)})
        copy.__dict__.update(self.__dict__, n=(n,))
        return copy

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        exact = tuple(map(Method.of, self.criteria))
        known = [(method.name, method.criterion) for method in exact]
        return (*exact, *(m for m in self.listed_methods if (m.name, m.criterion) not in known))

    @property
    def parts(self) -> dict[str, Self]:
        """A part only scores, so that it is the same whatever summaries are made of its scores."""
        shares: dict[str, dict[str, Any]] = {}
        if self.criteria:
            shares["criteria"] = {"listed_methods": ()}
        for method in self.methods[len(self.criteria) :]:
            shares[f"method-{method.name}"] = {"criteria": (), "listed_methods": (method,)}
        scoring = {"measures": self._stored_names, "per_replicate": self._lists_estimates}
        return {name: self._with_less(aims="", **scoring, **own) for name, own in shares.items()}

    @property
    def files(self) -> list[Path]:
        matrices = [Path(s.x.file) for _, s in self.scenarios if s.x and s.x.file]
        code = [method.file for method in self.methods if method.file]
        data = [path for method in self.methods for path in method.files]
        return list(dict.fromkeys([*matrices, *code, *data]))

    def penalty(
        self, criterion: Criterion, n: float, p: int, family: Family | None = None
    ) -> Floats:
        """The penalty of a model with 0, 1, … of the columns of p predictors.

        `family` is the one that is fitted to a data set that lacks some categories.
        """
        family = family or self.response_family
        columns = self.column_count(p)
        sizes = family.parameters(np.arange(columns + 1), self.has_intercept)
        encompassing = (columns + self.has_intercept) * family.linear_predictors
        kept = int(self.kept(self.width)[self.column_predictors].sum()) if self.keep else 0
        return criterion.penalty(n, sizes, encompassing, kept)

    @property
    def is_scored(self) -> bool:
        """Does it keep values of each data set, and not only counts?"""
        return bool(self.measures) or self.per_replicate

    @property
    def _summaries(self) -> list[Summary]:
        return [entry for entry in self.measures if isinstance(entry, Summary)]

    @property
    def _entries(self) -> list[str | Summary]:
        """A study that is scored at all also has `correct`, its rate."""
        return list(dict.fromkeys([CORRECT.name, *self.measures])) * self.is_scored

    @property
    def scored_measures(self) -> list[Measure]:
        """Those that it reports."""
        labels = {method.name: method.label for method in self.methods}
        return [
            entry.as_measure(labels) if isinstance(entry, Summary) else MEASURES[entry]
            for entry in self._entries
        ]

    @property
    def _stored_names(self) -> tuple[str, ...]:
        return tuple(sorted({e.measure if isinstance(e, Summary) else e for e in self._entries}))

    @property
    def _lists_estimates(self) -> bool:
        return self.per_replicate and any(measure.estimates for measure in self.scored_measures)

    @property
    def stored_measures(self) -> list[Measure]:
        """Those that are worked out in each data set. All that it reports comes from them."""
        return [
            *(MEASURES[name] for name in self._stored_names),
            *ESTIMATES * self._lists_estimates,
        ]

    def _rows(self, measures: Sequence[Measure], p: int) -> list[tuple[str, Measure]]:
        owners = self.column_predictors[: self.column_count(p)].tolist()
        owners *= self.response_family.linear_predictors
        return [(name, measure) for measure in measures for name in measure.row_names(owners)]

    def named_measures(self, p: int, kind: str = "measures") -> dict[str, Measure]:
        """With p predictors: a method's rows of the measures, or its columns of the replicates."""
        estimates = ESTIMATES * (kind == "replicates" and self._lists_estimates)
        return dict(self._rows([*self.scored_measures, *estimates], p))

    def measure_names(self, kind: str = "measures") -> list[str]:
        """Their names, of any scenario and p."""
        # A grid has many scenarios, and few layouts of coefficients.
        shapes = {
            (s.column_predictors.tobytes(), s.response_family.linear_predictors): s
            for _, s in self.scenarios
        }
        names = (name for s in shapes.values() for name in s.named_measures(s.width, kind))
        return list(dict.fromkeys(names))

    def stored_rows(self, p: int) -> dict[str, int]:
        """For each of those names, the row of a method's scores that it comes from."""
        rows = {name: row for row, (name, _) in enumerate(self._rows(self.stored_measures, p))}
        for entry in self._summaries:
            for name, _ in self._rows([MEASURES[entry.measure]], p):
                rows[entry.name + name.removeprefix(entry.measure)] = rows[name]
        return rows

    def score_rows(self, p: int) -> int:
        """How many numbers one method leaves for each data set: the measures', and a `LeftOut`."""
        return self._row_count(self.stored_measures, p) + self.is_scored

    def _row_count(self, measures: Sequence[Measure], p: int) -> int:
        coefficients = self.column_count(p) * self.response_family.linear_predictors
        sizes = {None: 1, "predictor": p, "coefficient": coefficients}
        return sum(sizes[measure.each] for measure in measures)

    @property
    def point_rows(self) -> int:
        """The `score_rows` of all its cells and methods, at one n."""
        return len(self.methods) * sum(self.score_rows(p) for p, _ in self.cells)

    @property
    def table_rows(self) -> int:
        measures = self.scored_measures
        differences = (len(self.methods) - 1) * sum(measure.is_single for measure in measures)
        of_method = sum(1 + self._row_count(measures, p) + differences for p, _ in self.cells)
        return len(self.n) * len(self.methods) * of_method

    @property
    def tables(self) -> tuple[str, ...]:
        if not self.is_scored:
            return ("rates",)
        paired = ("differences",) * (len(self.methods) > 1)
        return ("rates", "measures", *paired, *("replicates",) * self.per_replicate)

    @property
    def cell_keys(self) -> list[dict[str, Any]]:
        """What the table of rates says of each of its `cells`."""
        laws = {"family": self.family, "design": self.design_name, "errors": self.errors}
        return [laws | {"p": p, "p_true": self.true_size(truth)} for p, truth in self.cells]

    def columns(self, kind: str = "rates") -> tuple[str, ...]:
        """Of one of its `tables`."""
        if kind == "rates":
            keys = ("family", "design", "errors", "n", "p", "p_true", "criterion")
            return self._rate_columns(*keys, shares=("overfit", "underfit"))
        sizes = ("n", "p", "p_true") if self.p_true else ("n", "p")
        if kind == "replicates":
            return (*self.varied, *sizes, "method", "replicate", *self.measure_names(kind))
        methods = ("method", "versus") if kind == "differences" else ("method",)
        return (*self.varied, *sizes, *methods, "measure", "value", "se", "replicates")
