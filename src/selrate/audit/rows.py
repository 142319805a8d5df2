"""A row of the audit, and the sentences that report a comparison."""

import math
from typing import Any, NamedTuple, Self

from selrate.audit.verdicts import (
    DIFFERS,
    EXPLAINED,
    REPRODUCED,
    UNDETERMINED,
    Computed,
    Decision,
    compare,
)

SEPARATOR = ", "  # between the names in one column
# How the finding on a claim opens, and that on a printed number.
CLAIMED = {REPRODUCED: "Holds", DIFFERS: "Does not hold", UNDETERMINED: "Too close to tell"}
PRINTED = {REPRODUCED: "Agrees", DIFFERS: "Does not agree", UNDETERMINED: "Too imprecise to tell"}


class Row(NamedTuple):
    """docs/replication/audit.md describes the columns."""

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
    row: float = math.nan
    source: str = ""
    depends_on: str = ""
    headline: bool = False
    macro: str = ""
    digits: int = 3
    finding: str = ""
    basis: str = ""
    value: str = ""
    shortfall: float = math.nan
    extrapolated: bool = False

    def decided(self, decision: Decision, finding: str, note: str = "") -> Self:
        verdict, ours, tolerance, z = decision
        row = self._replace(computed=ours.value, tolerance=tolerance, z=z, basis=ours.basis)
        if ours.low < ours.high:
            row = row._replace(low=ours.low, high=ours.high)
        return row._replace(verdict=verdict, finding=finding).noted(note)

    def compared(self, ours: Computed, *, explain: bool = True, **rule: Any) -> Self:
        """Decided as a printed number, by `compare` with the options in `rule`.

        Without `explain`, plain agreement gets no note.
        """
        decision = compare(self.published, ours, **rule)
        pair = f"printed {figure(self.published, 6)}, computed {figure(ours.value)}"
        row = self.decided(decision, f"{PRINTED[decision.verdict]}: {pair}.")
        if row.verdict == REPRODUCED and not explain:
            return row
        return row.noted(
            f"Computed {figure(ours.value, 6)}{budget(ours.replicates)}; "
            f"the tolerance is {figure(row.tolerance, 2)}."
        )

    def with_cause(self, cause: str, verdicts: set[str], check: str) -> Self:
        """A row that differs is explained if the checks of a cause have all been reproduced."""
        if verdicts == {REPRODUCED}:
            row = self._replace(verdict=EXPLAINED, finding=f"{self.finding} Cause: {cause}.")
            return row.noted(f"Check of the cause: {check}.")
        if verdicts <= {REPRODUCED, UNDETERMINED}:
            finding = f"{self.finding} This run cannot check a possible cause: {cause}."
            return self._replace(verdict=UNDETERMINED, finding=finding).noted(f"Check: {check}.")
        return self.noted(f"A possible cause ({cause}) is not confirmed: {check}.")

    def unchecked(self, reason: str) -> Self:
        return self._replace(finding="Not checked in this run.").noted(reason)

    def noted(self, note: str) -> Self:
        return self._replace(note=f"{self.note} {note}".strip())


def figure(value: float, significant: int = 4) -> str:
    """A number in a sentence: whole ones in full, the rest to so many figures."""
    whole = float(value).is_integer() or 10**significant <= abs(value) < math.inf
    return format(value, "z,.0f" if whole else f".{significant}g").replace("-", "−")


def rounded_up(bound: float, decimals: int) -> float:
    """So that an upper bound is still one as printed."""
    return math.ceil(round(bound * 10**decimals, 6)) / 10**decimals


def budget(replicates: int) -> str:
    return f" from {replicates:,.0f} replicates" if replicates else ""


def series(items: list[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
