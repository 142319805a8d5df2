"""Figures of analyses."""

from typing import Annotated, Literal

from pydantic import Field

from selrate.config import analyses
from selrate.config.analyses import Sources, expect, same_criteria
from selrate.config.exhibits.base import FigureKind, Graph, Narrowed
from selrate.config.exhibits.query import Query
from selrate.config.levels import combinations
from selrate.support.errors import InputError
from selrate.support.schema import Count, Strict


class ClosestFigure(Narrowed, Graph):
    """Each true mean function with its closest polynomial."""

    kind: Literal["closest-polynomial"]
    source: str

    def check(self, sources: Sources) -> None:
        expect(sources, self.source, analyses.ClosestPolynomial, "a closest-polynomial analysis")
        found = Query(self.source, self.where).check(sources)
        if {"truth", "x"} >= self.where.keys():
            cases = next(factor for factor in found if "truth" in factor)
            self.check_panels(combinations(cases, ("truth", "x")))


class ErrorRateFigure(Graph):
    """Error rates against n, a panel for each setting and case."""

    kind: Literal["error-rates"]
    source: str

    def check(self, sources: Sources) -> None:
        rates = expect(sources, self.source, analyses.ErrorRates, "an error-rates analysis")
        self.check_panels(sum(len(sources[name].cases) for name in rates.sources()))


class Panel(Strict):
    source: str
    title: str = ""
    p: Count | None = None


class _OfPanels(FigureKind):
    panels: Annotated[tuple[Panel, ...], Field(min_length=1, max_length=4)]

    def sources(self) -> list[str]:
        return [panel.source for panel in self.panels]


class ComparisonFigure(_OfPanels, Graph):
    """Three curves against precise simulation: a column for each panel, a row a criterion."""

    kind: Literal["curve-comparison"]

    def check(self, sources: Sources) -> None:
        names = []
        for panel in self.panels:
            compared = expect(sources, panel.source, analyses.CurveComparison, "a curve-comparison")
            study = sources[compared.source]
            if panel.p not in study.p or len(study.truths) > 1:
                raise InputError(
                    f"panels: {compared.source!r} needs one true model, and p = {panel.p}"
                )
            names.append(compared.source)
        same_criteria(sources, names, "a", "label")
        self.check_panels(sum(len(sources[name].methods) for name in names))


class HeatMap(_OfPanels):
    """Delivered minus promised reliability, for every cell of the sample-size tables."""

    kind: Literal["heat-map"]

    def check(self, sources: Sources) -> None:
        for name in self.sources():
            expect(sources, name, analyses.DeliveredReliability, "a delivered-reliability analysis")
        self.check_panels(len(self.panels))
