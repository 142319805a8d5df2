"""The ledger: a paper's numbers and claims, each with a way to compute it. It has no verdicts."""

from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from selrate.audit.verdicts import Relation
from selrate.model.schema import Count, Strict, Whole, close_to
from selrate.support.errors import InputError

Measure = dict[str, Any]
"""A `kind` from selrate.audit.measures, and its arguments."""


class Cause(Strict):
    """A reason why a row may differ. It counts only if its own check passes."""

    text: str
    measure: Measure | None = None
    """With this in place of the entry's measure, the entry must be reproduced."""
    rows: str | None = None
    """Every earlier row whose id matches this pattern must be reproduced."""

    @model_validator(mode="after")
    def _has_check(self) -> Self:
        if not (self.measure or self.rows):
            raise InputError("a cause needs a check: `measure`, `rows` or both")
        return self


class Margin(Strict):
    """How far from a claim the truth may lie."""

    size: Annotated[float, Field(gt=0)]
    reason: str


class Entry(Strict):
    location: str
    statement: str
    measure: Measure | None = None
    """Left out where the text is lost."""
    printed: (
        Annotated[str, Field(pattern=r"^-?\d+(\.\d+)?$", coerce_numbers_to_str=False)] | None
    ) = None
    """A number, in quotes: its last digit sets the rounding."""
    replicates: Count | None = None
    """The paper's, if it simulated the number."""
    resolution: Annotated[float, Field(gt=0)] | None = None
    claim: tuple[Relation, float] | None = None
    margin: str | None = None
    """One of the ledger's margins."""
    given: str | None = None
    """The id of an earlier row that must be reproduced for the measure to be the right one."""
    cause: Cause | None = None
    context: str = ""
    """Added to the note: an assumption, or what a reader should know besides."""
    headline: bool = False
    digits: Annotated[Whole, Field(le=12)] | None = None
    """Decimals in numbers.tex. By default those printed, or 3 for a claim."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.measure and (self.printed is None) == (self.claim is None):
            raise InputError("give either `printed` or `claim`")
        if self.margin and not self.claim:
            raise InputError("margin: only a claim has one")
        if not (self.measure or self.context):
            raise InputError("give a `measure`, or a `context` that says why there is none")
        return self

    @property
    def kind(self) -> Literal["number", "claim"]:
        return "claim" if self.claim else "number"

    @property
    def published(self) -> float:
        return self.claim[1] if self.claim else float(self.printed or "nan")

    @property
    def decimals(self) -> int:
        return -int(Decimal(self.printed).as_tuple().exponent) if self.printed else 3


class Ledger(Strict):
    paper: Annotated[str, Field(pattern=r"^[a-z]+$")]
    margins: dict[str, Margin] = Field(default={})
    entries: dict[Annotated[str, Field(pattern=r"^[a-z]+(-[a-z]+)*$")], Entry]
    """A name has letters and hyphens only, since it also makes a LaTeX macro."""

    @model_validator(mode="after")
    def _known_margins(self) -> Self:
        for name, entry in self.entries.items():
            if entry.margin and entry.margin not in self.margins:
                raise InputError(
                    f"{name}: no margin {entry.margin!r}: {close_to(entry.margin, self.margins)}"
                )
        return self
