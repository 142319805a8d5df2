"""A row of the audit."""

import math
from dataclasses import dataclass, replace
from typing import Self

from selrate.audit.verdicts import UNDETERMINED, Decision

SEPARATOR = ", "  # between the names in one column


@dataclass(frozen=True)
class Row:
    """docs/audit.md describes the columns."""

    id: str
    paper: str
    location: str
    kind: str
    statement: str
    published: float = math.nan
    computed: float = math.nan
    low: float = math.nan
    high: float = math.nan
    tolerance: float = math.nan
    z: float = math.nan
    verdict: str = UNDETERMINED
    note: str = ""
    exhibit: str = ""
    row: int | None = None
    source: str = ""
    depends_on: str = ""
    headline: bool = False
    macro: str = ""
    digits: int = 3

    def decided(self, decision: Decision, *notes: str) -> Self:
        estimate = decision.estimate
        return replace(
            self,
            computed=estimate.value,
            low=estimate.low if estimate.low < estimate.high else math.nan,
            high=estimate.high if estimate.low < estimate.high else math.nan,
            tolerance=decision.tolerance,
            z=decision.z,
            verdict=decision.verdict,
        ).noted(*notes)

    def noted(self, *notes: str) -> Self:
        return replace(self, note=" ".join(filter(None, [self.note, *notes])))


def comparison_note(published: float, decision: Decision) -> str:
    """The evidence for a verdict on a printed number."""
    ours = decision.estimate
    note = f"Printed {published:.6g}, computed {ours.value:.6g}{budget(ours.replicates)}; "
    note += f"the tolerance is {decision.tolerance:.2g}."
    if decision.verdict == UNDETERMINED:
        note += " The Monte Carlo error is too large for agreement to mean much."
    return note


def budget(replicates: int) -> str:
    return f" from {replicates:,} replicates" if replicates else ""
