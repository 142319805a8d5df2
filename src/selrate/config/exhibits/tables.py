"""Exhibits that are written as CSV and LaTeX."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from selrate.config.analyses import Sources
from selrate.config.exhibits.base import ExhibitKind, Narrowed
from selrate.config.exhibits.query import Query
from selrate.config.levels import further_keys, keys_of
from selrate.config.style import Style
from selrate.studies.study import CandidateStudy, SubsetStudy
from selrate.support.errors import InputError, under
from selrate.support.schema import Names, Whole

Digits = Annotated[Whole, Field(le=10)]
MacroName = Annotated[str, Field(pattern=r"^[A-Za-z]{2,60}$")]


def _undistinguished(query: Query, sources: Sources, *keys: str) -> str | None:
    """A key in which rows of a study differ that have the same `keys`."""
    found = query.check(sources, *keys)
    exact = isinstance(sources[query.source], SubsetStudy | CandidateStudy)
    if not exact or not {*keys_of(found)} >= {*keys, *query.where}:
        return None
    return next((key for factor in found for key in further_keys(factor, keys)), None)


class TableExhibit(Narrowed, ExhibitKind):
    """Values of the source, laid out by its keys. `x` stands for x_low and x_high."""

    tabular = True
    kind: Literal["table"]
    source: str
    rows: Annotated[Names, Field(min_length=1)]
    columns: Names = ()
    value: Annotated[Names, Field(min_length=1)] = ("rate",)
    """Columns of the source, or measures. Several are told apart by the key `measure`."""
    versus: str | None = None
    """Show each method's paired difference from this one."""
    se: StrictBool | None = None
    """Standard errors in parentheses. By default, for measures and differences."""
    digits: Digits = 3

    @property
    def query(self) -> Query:
        return Query(self.source, self.where, self.value, self.versus)

    @property
    def headings(self) -> tuple[str, ...]:
        """`columns`, and then `measure` if several values have no other place."""
        placed = len(self.value) == 1 or "measure" in self.rows + self.columns
        return self.columns if placed else (*self.columns, "measure")

    def reads(self, sources: Sources, style: Style) -> list[str]:
        return self.query.reads(sources)

    def check(self, sources: Sources) -> None:
        named = (*self.rows, *self.columns, *self.value)
        if len(set(named)) < len(named):
            raise InputError("a column is named twice in `rows`, `columns` and `value`")
        if key := _undistinguished(self.query, sources, *self.rows, *self.headings):
            raise InputError(f"add {key!r} to `rows`, `columns` or `where`")


class Macro(Narrowed):
    """One number. Its `where` is added to the exhibit's."""

    value: str = "rate"
    versus: str | None = None
    part: Literal["estimate", "se", "low", "high"] = "estimate"
    """Or its standard error, or an end of its 95% interval."""
    percent: StrictBool = False
    digits: Digits | None = None
    """By default 3; 1 for a percentage, and none for a count."""


class Numbers(Narrowed, ExhibitKind):
    """LaTeX macros for single numbers of the source, for the text of a manuscript."""

    tabular = True
    kind: Literal["numbers"]
    source: str
    macros: Annotated[dict[MacroName, Macro], Field(min_length=1, max_length=500)]

    def query(self, macro: Macro) -> Query:
        return Query(self.source, self.where | macro.where, (macro.value,), macro.versus)

    def reads(self, sources: Sources, style: Style) -> list[str]:
        queries = map(self.query, self.macros.values())
        return list(dict.fromkeys(name for query in queries for name in query.reads(sources)))

    def check(self, sources: Sources) -> None:
        for name, macro in self.macros.items():
            with under(f"macros.{name}"):
                if key := _undistinguished(self.query(macro), sources):
                    raise InputError(f"it fits several numbers; give one {key!r} in `where`")
