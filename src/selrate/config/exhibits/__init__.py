"""Exhibits: the tables and figures that are drawn from studies and analyses."""

from typing import Annotated

from selrate.config.exhibits.base import ExhibitKind, FigureKind
from selrate.config.exhibits.curves import Curves, InclusionFigure
from selrate.config.exhibits.figures import (
    ClosestFigure,
    ComparisonFigure,
    ErrorRateFigure,
    HeatMap,
)
from selrate.config.exhibits.tables import Numbers, TableExhibit
from selrate.support.schema import one_kind_of

__all__ = [
    "ClosestFigure",
    "ComparisonFigure",
    "Curves",
    "ErrorRateFigure",
    "Exhibit",
    "ExhibitKind",
    "FigureKind",
    "HeatMap",
    "InclusionFigure",
    "Numbers",
    "TableExhibit",
]

Exhibit = Annotated[ExhibitKind, one_kind_of(ExhibitKind)]
