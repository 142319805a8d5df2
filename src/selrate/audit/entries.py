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
    Computed,
    Relation,
    decide_claim,
)
from selrate.support.errors import under

BOUND_DECIMALS = 4


@dataclass(frozen=True)
class EntryCheck:
    ledger: Ledger
    name: str
    entry: Entry
    alpha: float
    """For the entry, which shares it among its cells."""
    resolution: float

    def __call__(self, evidence: Evidence) -> Iterator[Row]:
        entry = self.entry
        paper = self.ledger.paper
        row = Row(
            f"{paper}-{self.name}",
            paper,
            entry.location,
            entry.kind,
            entry.statement,
            entry.published,
            headline=entry.headline,
            macro=self.ledger.macro(self.name) if entry.measure else "",
            digits=entry.decimals if entry.digits is None else entry.digits,
        )
        try:
            with under(f"the ledger of {paper}, {self.name}"):
                row = self._decided(row, evidence)
        except NoEvidence as lack:
            row = row.unchecked(str(lack))
        yield row.noted(entry.context)

    def _decided(self, row: Row, evidence: Evidence) -> Row:
        entry = self.entry
        if entry.measure is None:
            return replace(row, finding="There is nothing to compare it with.")
        if entry.given and {r.verdict for r in evidence.rows(entry.given)} != {REPRODUCED}:
            raise NoEvidence(f"It rests on {entry.given}, which this run does not establish.")
        row = self._judged(row, entry.measure, evidence)
        if entry.proof and row.verdict != UNDETERMINED:
            row = replace(row, basis=PROOF).noted(f"Proof: {entry.proof}")
        if row.verdict == DIFFERS and entry.cause:
            return self._with_cause(row, entry.cause, evidence)
        return row

    def _judged(self, row: Row, how: MeasureSpec, evidence: Evidence) -> Row:
        """The row with its verdict by this measure."""
        entry = self.entry
        cells = compute(evidence, self.alpha, how)
        if entry.claim:
            return self._as_claim(row, entry.claim[0], cells, evidence)
        if len(cells) > 1:
            raise NoEvidence(f"This run has {len(cells)} cells where the paper has one.")
        return row.compared(
            cells[0],
            rounding=10.0**-entry.decimals / 2,
            replicates=entry.replicates,
            alpha=self.alpha,
            resolution=entry.resolution or self.resolution,
        )

    def _as_claim(
        self, row: Row, relation: Relation, cells: list[Computed], evidence: Evidence
    ) -> Row:
        margin = self.ledger.margins.get(self.entry.margin or "")
        decision = decide_claim(row.published, relation, margin.size if margin else 0.0, cells)
        ours = decision.computed

        # The finding sets what was found beside what was needed, and the note gives the details.
        found = figure(ours.value)
        needed = f"{relation} {figure(row.published, 6)}".removeprefix("equal to ")
        note = f"Computed {found}"
        if ours.is_bound:
            note = f"Computed a bound of {found}"
            found = f"at most {figure(rounded_up(ours.value, BOUND_DECIMALS))}"
        if ours.replicates:
            note += f" [{figure(ours.low, 3)}, {figure(ours.high, 3)}]{budget(ours.replicates)}"
        if ours.cell:
            note += f" for {ours.cell}"
        if len(cells) > 1:
            found += " at worst"
            note += f", the least favourable of {len(cells)} cells"
        note += "."
        if len(evidence.sizes) > 1:
            note += f" Checked at n = {series([f'{n:.0f}' for n in sorted(evidence.sizes)])}."
        if margin:
            needed += f", give or take {figure(margin.size)}"
            note += f" The margin is {margin.reason}."
        opening = CLAIMED[decision.verdict]
        finding = f"{opening}: {self.entry.quantity} is {found}, where the claim needs {needed}."
        return row.decided(decision, finding, note)

    def _with_cause(self, row: Row, cause: Cause, evidence: Evidence) -> Row:
        verdicts = set()
        shown = []
        if cause.measure:
            corrected = self._judged(row, cause.measure, evidence)
            verdicts.add(corrected.verdict)
            shown.append(f"it gives {figure(corrected.computed)}")
        if cause.rows:
            rows = evidence.rows(cause.rows)
            verdicts |= {other.verdict for other in rows}
            agreeing = sum(other.verdict == REPRODUCED for other in rows)
            shown.append(f"{agreeing} of the {len(rows)} rows {cause.rows} are reproduced")
        return row.with_cause(cause.text, verdicts, " and ".join(shown))
