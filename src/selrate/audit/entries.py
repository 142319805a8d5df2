"""From an entry of the ledger to its row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import Cause, Entry, Ledger, MeasureSpec
from selrate.audit.quantities import compute
from selrate.audit.rows import CLAIMED, Row, budget, figure, rounded_up, series
from selrate.audit.verdicts import (
    DIFFERS,
    PROOF,
    REPRODUCED,
    UNDETERMINED,
    Decision,
    compare,
    decide_claim,
)
from selrate.support.errors import InputError

BOUND_DECIMALS = 4


@dataclass(frozen=True)
class EntryCheck:
    ledger: Ledger
    name: str
    alpha: float
    """For the entry, which shares it among its cells."""
    resolution: float

    @property
    def entry(self) -> Entry:
        return self.ledger.entries[self.name]

    def __call__(self, evidence: Evidence) -> Iterator[Row]:
        row = self._undecided()
        try:
            row = self._decided(row, evidence)
        except NoEvidence as lack:
            row = row.unchecked(str(lack))
        except InputError as error:
            raise InputError(f"the ledger of {self.ledger.paper}, {self.name}: {error}") from None
        yield row.noted(self.entry.context)

    def _undecided(self) -> Row:
        entry = self.entry
        return Row(
            f"{self.ledger.paper}-{self.name}",
            self.ledger.paper,
            entry.location,
            entry.kind,
            entry.statement,
            entry.published,
            headline=entry.headline,
            macro=self.ledger.macro(self.name) if entry.measure else "",
            digits=entry.decimals if entry.digits is None else entry.digits,
        )

    def _decided(self, row: Row, evidence: Evidence) -> Row:
        entry = self.entry
        if entry.measure is None:
            return replace(row, finding="There is nothing to compare it with.")
        if entry.given and {r.verdict for r in evidence.rows(entry.given)} != {REPRODUCED}:
            raise NoEvidence(f"It rests on {entry.given}, which this run does not establish.")
        decision, cells = self._decide(entry.measure, evidence)
        if entry.claim:
            note = self._claim_note(decision, cells, evidence)
            row = row.decided(decision, self._claim_finding(decision, cells), note)
        else:
            row = row.compared(decision)
        if entry.proof and decision.verdict != UNDETERMINED:
            row = replace(row, basis=PROOF).noted(f"Proof: {entry.proof}")
        if decision.verdict == DIFFERS and entry.cause:
            return self._with_cause(row, entry.cause, evidence)
        return row

    def _decide(self, how: MeasureSpec, evidence: Evidence) -> tuple[Decision, int]:
        """The entry's verdict by this measure, and how many cells it rests on."""
        entry = self.entry
        cells = compute(evidence, self.alpha, how)
        if entry.claim:
            margin = self.ledger.margins[entry.margin].size if entry.margin else 0.0
            return decide_claim(entry.published, entry.claim[0], margin, cells), len(cells)
        if len(cells) > 1:
            raise NoEvidence(f"This run has {len(cells)} cells where the paper has one.")
        decision = compare(
            entry.published,
            cells[0],
            rounding=10.0**-entry.decimals / 2,
            replicates=entry.replicates,
            alpha=self.alpha,
            resolution=entry.resolution or self.resolution,
        )
        return decision, 1

    def _claim_finding(self, decision: Decision, cells: int) -> str:
        assert self.entry.claim
        ours = decision.computed
        found = figure(ours.value)
        if ours.is_bound:
            found = f"at most {figure(rounded_up(ours.value, BOUND_DECIMALS))}"
        if cells > 1:
            found += " at worst"
        relation, claimed = self.entry.claim
        needed = f"{relation} {figure(claimed, 6)}".removeprefix("equal to ")
        if decision.tolerance:
            needed += f", give or take {figure(decision.tolerance)}"
        opening = CLAIMED[decision.verdict]
        return f"{opening}: {self.entry.quantity} is {found}, where the claim needs {needed}."

    def _claim_note(self, decision: Decision, cells: int, evidence: Evidence) -> str:
        ours = decision.computed
        note = "Computed a bound of " if ours.is_bound else "Computed "
        note += figure(ours.value)
        if ours.replicates:
            note += f" [{figure(ours.low, 3)}, {figure(ours.high, 3)}]{budget(ours.replicates)}"
        if ours.cell:
            note += f" for {ours.cell}"
        if cells > 1:
            note += f", the least favourable of {cells} cells"
        note += "."
        if len(sizes := sorted(evidence.sizes)) > 1:
            note += f" Checked at n = {series([f'{n:.0f}' for n in sizes])}."
        if self.entry.margin:
            note += f" The margin is {self.ledger.margins[self.entry.margin].reason}."
        return note

    def _with_cause(self, row: Row, cause: Cause, evidence: Evidence) -> Row:
        verdicts = set()
        shown = []
        if cause.measure:
            decision, _ = self._decide(cause.measure, evidence)
            verdicts.add(decision.verdict)
            shown.append(f"it gives {figure(decision.computed.value)}")
        if cause.rows:
            rows = evidence.rows(cause.rows)
            verdicts |= {other.verdict for other in rows}
            agreeing = sum(other.verdict == REPRODUCED for other in rows)
            shown.append(f"{agreeing} of the {len(rows)} rows {cause.rows} are reproduced")
        return row.with_cause(cause.text, verdicts, " and ".join(shown))
