"""Figures of a study's rates and measures."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictBool, model_validator

from selrate.config import analyses
from selrate.config.analyses import Sources, expect
from selrate.config.exhibits.base import FigureKind, Graph, Narrowed
from selrate.config.exhibits.query import RATES, Query
from selrate.config.levels import combinations, further_keys, keys_of
from selrate.config.style import Style
from selrate.studies.measures import MEASURES
from selrate.studies.study import CandidateStudy, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.schema import Count, Names
from selrate.support.where import require
from selrate.support.wording import close_to

METHOD = ("method", "criterion")  # two names of one key


def one_name(keys: Iterable[str]) -> list[str]:
    return ["criterion" if key in METHOD else key for key in keys]


class Faceted(Narrowed, FigureKind):
    """Whatever varies, and has no other place in the figure, gets panels of its own."""

    source: str
    facets: Names = ()
    """Keys that get panels, the last changing fastest."""
    across: Count | None = None
    """Panels in a row."""

    @property
    def query(self) -> Query:
        raise NotImplementedError

    @property
    def placed(self) -> tuple[str, ...]:
        """The keys that vary within a panel: the one along x, then those of its lines or rows."""
        raise NotImplementedError

    @property
    def by_candidate(self) -> bool:
        """Does it show how often each named candidate is picked, and not just the right one?"""
        return bool({"candidate", "outcome"} & {*self.placed, *self.facets, *self.where})

    def panel_keys(self, columns: Any) -> list[str]:
        """The keys that tell panels apart, the slowest first."""
        named = list(self.facets)
        if "measure" not in (*self.placed, *self.facets):
            named.insert(0, "measure")
        return [*named, *further_keys(self.shown(columns), [*self.placed, *named])]

    def shown(self, columns: Any) -> dict[str, Any]:
        """Less `candidate`, if only the right one is shown."""
        return {key: columns[key] for key in columns if self.by_candidate or key != "candidate"}

    def reads(self, sources: Sources, style: Style) -> list[str]:
        return self.query.reads(sources)

    def _methods_unless(self, *others: str) -> tuple[str, ...]:
        return () if set(METHOD) & {*others, *self.facets} else ("criterion",)

    @model_validator(mode="after")
    def _each_key_once(self) -> Self:
        keys = one_name(self.placed + self.facets)
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise InputError(f"the key {twice[0]!r} is given two places in the figure")
        return self

    def check(self, sources: Sources) -> None:
        expect(sources, self.source, SubsetStudy | CandidateStudy, "a study")
        found = self.query.check(sources)
        require(keys_of(found), self.placed + self.facets, f"a figure of {self.source!r}")
        self.check_panels(math.prod(combinations(f, self.panel_keys(f)) for f in found))


class Curves(Faceted, Graph):
    """A study's rates or measures against one of its keys."""

    kind: Literal["curves"]
    x: str = "n"
    y: Annotated[Names, Field(min_length=1)] = ("rate",)
    """`rate`, `overfit`, `underfit` or measures. Each gets panels of its own."""
    lines: Names | None = None
    """The keys whose values share a panel. By default, the method."""
    versus: str | None = None
    """Draw each method's paired difference from this one."""
    y_range: tuple[float, float] | None = None
    free_y: StrictBool = False
    """Each panel's y axis fits its own values."""
    log_x: StrictBool = False
    log_y: StrictBool = False
    log_n: bool = False
    """As `log_x`, where `x` is n."""
    mean_function: str | None = None
    """A mean-function analysis. Adds the fitted curve and its limit."""
    published: bool = False
    """Draw eq. 8 or 9 in the fit's place, unless `style.curve` is `refitted`."""
    beside_published: StrictBool = False
    """Draw eq. 8 or 9 as well, whatever the family."""
    formula: StrictBool = False
    """Draw selrate's formula, where it applies."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.y_range and self.y_range[0] >= self.y_range[1]:
            raise InputError("y_range: expected [low, high]")
        if self.log_y and (
            self.versus or any(y <= 0 for y in (*(self.y_range or ()), *self.reference))
        ):
            raise InputError("log_y: a logarithmic axis has no place for zero")
        curved = self.mean_function or self.beside_published or self.formula
        if curved and (self.x, self.y, self.versus) != ("n", ("rate",), None):
            raise InputError("a mean function or formula is a curve of the rate against n")
        if self.formula and self.mean_function:
            raise InputError("formula: it takes the place of a `mean_function`; name one of them")
        return self

    @property
    def query(self) -> Query:
        return Query(self.source, self.where, self.y, self.versus)

    @property
    def line_keys(self) -> tuple[str, ...]:
        return self._methods_unless(self.x) if self.lines is None else self.lines

    @property
    def placed(self) -> tuple[str, ...]:
        return (self.x, *self.line_keys)

    def sources(self) -> list[str]:
        return [self.source, *filter(None, [self.mean_function])]

    def reads(self, sources: Sources, style: Style) -> list[str]:
        tables = super().reads(sources, style)
        if self.mean_function and not self._draws_published(sources[self.source], style):
            tables.append(self.mean_function)
        return tables

    def _draws_published(self, study: Any, style: Style) -> bool:
        """The paper prints constants for AIC and BIC in linear models; the rest are refitted."""
        printed = all(scenario.is_linear_all_subsets for _, scenario in study.scenarios)
        wanted = self.published and style.curve == "published" and not self.beside_published
        return wanted and printed and self._shows_aic_or_bic(study)

    def _shows_aic_or_bic(self, study: Any) -> bool:
        return all(
            m.is_exact and m.criterion.is_built_in and m.name in ("aic", "bic")
            for m in study.methods
            if all(m.name in self.where.get(key, [m.name]) for key in METHOD)
        )

    def check(self, sources: Sources) -> None:
        super().check(sources)
        study = sources[self.source]
        for name in self.y:
            if name not in RATES and name in study.columns():
                raise InputError(f"y: {close_to(name, [*RATES, *MEASURES])}")
        along_x = (v for factor in self.query.check(sources) for v in factor.get(self.x, ()))
        if self.log_x and any(isinstance(value, str) or value <= 0 for value in along_x):
            raise InputError(f"log_x: the values of {self.x} are not all positive numbers")
        if fit := self.mean_function:
            what = "a mean-function analysis"
            if expect(sources, fit, analyses.MeanFunctionFit, what).source != self.source:
                raise InputError(f"mean_function: {fit!r} is not a fit of these rates")
        if self.formula and not isinstance(study, SubsetStudy):
            raise InputError("formula: it is for a study of subsets")
        if self.beside_published and not (
            isinstance(study, SubsetStudy) and self._shows_aic_or_bic(study)
        ):
            raise InputError("beside_published: eqs. 8 and 9 are for best subsets by aic and bic")


class InclusionFigure(Faceted):
    """How often each predictor is selected: a column a predictor, and a row a method."""

    kind: Literal["inclusion"]
    rows: Annotated[Names, Field(min_length=1)] | None = None
    """The keys that get a row for each value. By default, the method."""

    @property
    def query(self) -> Query:
        return Query(self.source, self.where, ("inclusion",))

    @property
    def placed(self) -> tuple[str, ...]:
        return ("predictor", *(self.rows or self._methods_unless()))
