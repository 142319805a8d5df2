"""Exhibits: the tables and figures that are drawn from studies and analyses."""

from typing import Annotated

from selrate.model.schema import one_kind_of
from selrate.specs.exhibits.base import ExhibitKind, FigureKind
from selrate.specs.exhibits.curves import Curves, Inclusion
from selrate.specs.exhibits.figures import ClosestFigure, ComparisonFigure, ErrorRateFigure, HeatMap
from selrate.specs.exhibits.tables import Numbers, Table

__all__ = [
    "ClosestFigure",
    "ComparisonFigure",
    "Curves",
    "ErrorRateFigure",
    "Exhibit",
    "ExhibitKind",
    "FigureKind",
    "HeatMap",
    "Inclusion",
    "Numbers",
    "Table",
]

Exhibit = Annotated[ExhibitKind, one_kind_of(ExhibitKind)]
