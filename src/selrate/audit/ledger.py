"""The ledger: a paper's numbers and claims, each with a way to compute it. It has no verdicts."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from selrate.audit.verdicts import Relation
from selrate.support.errors import InputError
from selrate.support.schema import Count, Names, Strict, Whole
from selrate.support.wording import close_to

MeasureSpec = dict[str, Any]
"""A `kind` from selrate.audit.quantities, and its arguments."""
Digits = Annotated[Whole, Field(le=12)]
Key = Annotated[str, Field(pattern=r"^[a-z]+(-[a-z]+)*$")]
"""Letters and hyphens only, since it also makes a LaTeX macro."""
PLACEHOLDER = re.compile(r"\{([a-z-]+)\}")


class Cause(Strict):
    """A reason why a row may differ. It counts only if its own check passes."""

    text: str
    measure: MeasureSpec | None = None
    """With this in place of the entry's measure, the entry must be reproduced."""
    rows: str | None = None
    """Every earlier row whose id matches this pattern must be reproduced."""

    @model_validator(mode="after")
    def _has_check(self) -> Self:
        if not (self.measure or self.rows):
            raise InputError("a cause needs a check: `measure`, `rows` or both")
        return self


class ClaimMargin(Strict):
    """How far from a claim the truth may lie."""

    size: Annotated[float, Field(gt=0)]
    reason: str


class Entry(Strict):
    location: str
    statement: str
    """What the paper says."""
    quantity: str = "the computed value"
    """For a claim: what the measure gives, as the subject of a sentence."""
    measure: MeasureSpec | None = None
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
    proof: str = ""
    """An argument that the verdict holds beyond the instance that the measure computes."""
    context: str = ""
    """Added to the note: an assumption, or what a reader should know besides."""
    headline: bool = False
    digits: Digits | None = None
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


class Value(Strict):
    """A number that the summary or a manuscript quotes, and that has no verdict."""

    measure: MeasureSpec | None = None
    setting: Annotated[str, Field(pattern=r"^[\w-]+(\.[\w-]+)+$")] | None = None
    """In place of a measure, a key of the config, such as joo_two.sigma."""
    quantity: str = ""
    """What it is, for the report's evidence of a sentence that quotes it."""
    readings: Names = ()
    """Compute it under these alternatives."""
    digits: Digits = 3

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.measure is None) == (self.setting is None):
            raise InputError("give either `measure` or `setting`")
        return self


class Sentence(Strict):
    """Part of the summary. It appears only in a run in which all its rows have this verdict."""

    rows: Annotated[Names, Field(min_length=1)]
    """Patterns of ids."""
    covers: Names = ()
    """Further rows that it accounts for, whatever their verdicts: those that its rows count."""
    verdict: Literal["reproduced", "explained", "differs", "undetermined"]
    text: str
    """{name} stands for the computed value of one of the ledger's entries or values."""


class Ledger(Strict):
    paper: Annotated[str, Field(pattern=r"^[a-z]+$")]
    margins: dict[str, ClaimMargin] = Field(default={})
    entries: dict[Key, Entry] = Field(default={})
    values: dict[Key, Value] = Field(default={})
    opening: tuple[Sentence, ...] = ()
    """The paper's fate in a few plain words, which lead the report."""
    summary: tuple[Sentence, ...] = ()

    def macro(self, name: str) -> str:
        return self.paper + name.title().replace("-", "")

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for name, entry in self.entries.items():
            if entry.margin and entry.margin not in self.margins:
                raise InputError(
                    f"{name}: no margin {entry.margin!r}: {close_to(entry.margin, self.margins)}"
                )
        for name in sorted(self.entries.keys() & self.values.keys()):
            raise InputError(f"{name!r} names both an entry and a value")
        known = [*self.values, *(name for name, entry in self.entries.items() if entry.measure)]
        for sentence in (*self.opening, *self.summary):
            for name in PLACEHOLDER.findall(sentence.text):
                if name not in known:
                    raise InputError(f"summary: no value {name!r}: {close_to(name, known)}")
        return self
