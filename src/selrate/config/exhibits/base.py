"""What all exhibits have, and what all figures have."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field, FiniteFloat, StrictBool

from selrate.config.analyses import Derived, Sources
from selrate.config.style import Height, LegendPlace, Style, Width
from selrate.support.errors import InputError
from selrate.support.limits import MAX_PANELS
from selrate.support.schema import Names, Strict, as_sequence


class Narrowed(Strict):
    where: dict[
        str, Annotated[tuple[float | str, ...], Field(min_length=1), BeforeValidator(as_sequence)]
    ] = {}
    """Keeps the rows that have one of these values in each of these columns."""


class ExhibitKind(Derived):
    tabular: ClassVar[bool] = False
    """Does it make a CSV and LaTeX, rather than a picture?"""

    caption: str = ""
    """Plain text, for the report."""
    scenario: dict[str, Any] | None = None
    """The study's keys as a paper published them. If the study differs, the exhibit says so."""

    def reads(self, sources: Sources, style: Style) -> list[str]:
        """Its tables: those of sources by name, and `measures/STUDY` or `differences/STUDY`."""
        return list(dict.fromkeys(self.sources()))


class FigureKind(ExhibitKind):
    title: str = ""
    """Above the whole figure."""
    titles: Names = ()
    """One for each panel, in place of those that name its keys."""
    x_label: str | None = None
    y_label: str | None = None
    width: Width | None = None
    """In place of the style's, as are `height`, `legend` and `note`."""
    height: Height | None = None
    legend: LegendPlace | None = None
    note: StrictBool | None = None

    def styled(self, style: Style) -> Style:
        own = self.model_dump(include={"width", "height", "legend", "note"}, exclude_none=True)
        return style.model_copy(update=own)

    def check_panels(self, count: int) -> None:
        if count > MAX_PANELS:
            raise InputError(f"{count} panels are too many; keep {MAX_PANELS} at most with `where`")
        if self.titles and len(self.titles) != count:
            raise InputError(f"titles: give one for each of the {count} panels")


class Graph(FigureKind):
    """A figure whose y axes are of numbers."""

    reference: Annotated[tuple[FiniteFloat, ...], BeforeValidator(as_sequence)] = ()
    """The heights of horizontal lines across every panel."""
