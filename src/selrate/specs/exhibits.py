"""Exhibits: the tables and figures that are drawn from studies and analyses."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field

from selrate.model.schema import Count, Strict, Whole, as_sequence, close_to, one_kind_of
from selrate.model.study import CandidateStudy, SubsetStudy
from selrate.specs import analyses
from selrate.specs.analyses import Derived, Sources, columns_of, expect, same_criteria
from selrate.specs.style import Style
from selrate.support.errors import InputError
from selrate.support.wording import as_text, interval, listing

Share = Annotated[float, Field(ge=0, le=1)]
Columns = Annotated[tuple[str, ...], BeforeValidator(as_sequence)]


class ExhibitKind(Derived):
    caption: str = ""
    """Plain text, for the report."""
    tabular: ClassVar[bool] = False
    """Does it make a CSV and LaTeX, rather than a picture?"""

    def reads(self, sources: Sources, style: Style) -> list[str]:
        """The tables that it is made from."""
        return list(dict.fromkeys(self.sources()))


class _OfRows(ExhibitKind):
    source: str
    where: dict[str, Annotated[tuple[float | str, ...], BeforeValidator(as_sequence)]] = Field(
        default={}
    )
    """Keeps the rows that have one of these values in each of these columns."""

    def _check_columns(self, sources: Sources, *used: str) -> None:
        source = sources[self.source]
        known = [*columns_of(source), *["x"] * ("x_low" in columns_of(source))]
        for column in (*self.where, *used):
            if column not in known:
                raise InputError(
                    f"{self.source!r} has no column {column!r}: {close_to(column, known)}"
                )
        for column, values in _levels(source).items():
            wanted = {as_text(value) for value in self.where.get(column, ())}
            known = list(dict.fromkeys(map(as_text, values)))
            if missing := wanted.difference(known):
                raise InputError(
                    f"where: {self.source!r} has no {column} {', '.join(sorted(missing))}; "
                    f"it has {listing(map(repr, known))}"
                )


def _levels(source: Any) -> dict[str, list[Any]]:
    """The values of a study's key columns, which are known before it runs."""
    if not isinstance(source, SubsetStudy | CandidateStudy):
        return {}
    levels: dict[str, list[Any]] = {
        "n": list(source.n),
        "criterion": [c.name for c in source.criteria],
    }
    if isinstance(source, CandidateStudy):
        return levels | {
            "candidate": list(source.candidates),
            "truth": [c.truth for c in source.cases],
            "x": [interval(*c.x) for c in source.cases],
        }
    sizes = [sum(map(bool, source.beta[:k])) for k in source.truths]
    return levels | {"p": list(source.p), "p_true": sizes}


class Table(_OfRows):
    """One column of the source, laid out by some others. `x` stands for x_low and x_high."""

    tabular = True
    kind: Literal["table"]
    rows: Annotated[Columns, Field(min_length=1)]
    columns: Columns = ()
    value: str = "rate"
    digits: Annotated[Whole, Field(le=10)] = 3

    def check(self, sources: Sources) -> None:
        self._check_columns(sources, *self.rows, *self.columns, self.value)
        if len({*self.rows, *self.columns, self.value}) <= len(self.rows + self.columns):
            raise InputError("a column is named twice in `rows`, `columns` and `value`")
        # Other sources' rows are not known until they are computed.
        if isinstance(source := sources[self.source], SubsetStudy):
            levels: dict[str, Any] = _levels(source) | self.where
            smallest = min(map(float, levels["p_true"]))
            levels["p"] = [p for p in levels["p"] if float(p) >= smallest]
            for key in ("n", "p", "criterion"):
                if key not in self.rows + self.columns and len(set(levels[key])) > 1:
                    raise InputError(f"add {key!r} to `rows`, `columns` or `where`")


class Curves(_OfRows):
    """A study's rates against n. Whatever else varies gets panels of its own."""

    kind: Literal["curves"]
    lines: str = "criterion"
    """The column whose values share a panel."""
    y: Literal["rate", "overfit", "underfit"] = "rate"
    y_range: tuple[Share, Share] = (0, 1)
    log_n: bool = False
    mean_function: str | None = None
    """A mean-function analysis. Adds the fitted curve and its limit."""
    published: bool = False
    """Draw eq. 8 or 9 in the fit's place, unless `style.curve` is `refitted`."""
    across: Count = 3
    """Panels in a row."""

    def sources(self) -> list[str]:
        return [self.source, *filter(None, [self.mean_function])]

    def reads(self, sources: Sources, style: Style) -> list[str]:
        return [self.source] if self.draws_published(sources, style) else self.sources()

    def draws_published(self, sources: Sources, style: Style) -> bool:
        """The paper prints constants for AIC and BIC in linear models; the rest are refitted."""
        study = sources[self.source]
        shown = [c for c in study.criteria if c.name in self.where.get("criterion", [c.name])]
        printed = all(c.is_built_in and c.name in ("aic", "bic") for c in shown)
        linear = study.family == "linear" and study.candidates == "all-subsets"
        return self.published and style.curve == "published" and printed and linear

    def check(self, sources: Sources) -> None:
        source = sources[self.source]
        if not _levels(source):
            raise InputError(f"{self.source!r} must be a study")
        self._check_columns(sources, self.lines, self.y)
        if self.lines not in (keys := set(_levels(source)) - {"n"}):
            raise InputError(f"lines: {close_to(self.lines, sorted(keys))}")
        if self.y_range[0] >= self.y_range[1]:
            raise InputError("y_range: expected [low, high]")
        if self.mean_function:
            fit = expect(
                sources, self.mean_function, analyses.MeanFunctionFit, "a mean-function analysis"
            )
            if fit.source != self.source or self.y != "rate":
                raise InputError(
                    f"mean_function: {self.mean_function!r} is not a fit of these rates"
                )


class ClosestFigure(_OfRows):
    """Each true mean function with its closest polynomial."""

    kind: Literal["closest-polynomial"]

    def check(self, sources: Sources) -> None:
        expect(sources, self.source, analyses.ClosestPolynomial, "a closest-polynomial analysis")
        self._check_columns(sources)


class ErrorRateFigure(ExhibitKind):
    """Error rates against n, a panel for each setting and case."""

    kind: Literal["error-rates"]
    source: str

    def check(self, sources: Sources) -> None:
        expect(sources, self.source, analyses.ErrorRates, "an error-rates analysis")


class Panel(Strict):
    source: str
    title: str
    p: Count | None = None


class _OfPanels(ExhibitKind):
    panels: Annotated[tuple[Panel, ...], Field(min_length=1, max_length=4)]

    def sources(self) -> list[str]:
        return [panel.source for panel in self.panels]


class ComparisonFigure(_OfPanels):
    """Three curves against precise simulation: a column for each panel, a row a criterion."""

    kind: Literal["curve-comparison"]

    def check(self, sources: Sources) -> None:
        for panel in self.panels:
            compared = expect(sources, panel.source, analyses.CurveComparison, "a curve-comparison")
            study = sources[compared.source]
            if panel.p not in study.p or len(study.truths) > 1:
                raise InputError(
                    f"panels: {compared.source!r} needs one true model, and p = {panel.p}"
                )
        same_criteria(sources, [sources[name].source for name in self.sources()], "a", "label")


class HeatMap(_OfPanels):
    """Delivered minus promised reliability, for every cell of the sample-size tables."""

    kind: Literal["heat-map"]

    def check(self, sources: Sources) -> None:
        for name in self.sources():
            expect(sources, name, analyses.DeliveredReliability, "a delivered-reliability analysis")


Exhibit = Annotated[ExhibitKind, one_kind_of(ExhibitKind)]
