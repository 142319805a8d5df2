"""From an entry of the ledger to its row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import Cause, Entry, Ledger, Measure
from selrate.audit.measures import measure
from selrate.audit.rows import Row, budget, comparison_note
from selrate.audit.verdicts import (
    DIFFERS,
    EXPLAINED,
    REPRODUCED,
    UNDETERMINED,
    Decision,
    compare,
    decide_claim,
)
from selrate.support.errors import InputError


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
            row = row.noted(str(lack))
        except InputError as error:
            raise InputError(f"the ledger of {self.ledger.paper}, {self.name}: {error}") from None
        yield row.noted(self.entry.context)

    def _undecided(self) -> Row:
        entry, paper = self.entry, self.ledger.paper
        return Row(
            f"{paper}-{self.name}",
            paper,
            entry.location,
            entry.kind,
            entry.statement,
            entry.published,
            headline=entry.headline,
            macro=paper + self.name.title().replace("-", "") if entry.measure else "",
            digits=entry.decimals if entry.digits is None else entry.digits,
        )

    def _decided(self, row: Row, evidence: Evidence) -> Row:
        entry = self.entry
        if entry.measure is None:
            return row
        if entry.given and _verdicts(evidence, entry.given) != {REPRODUCED}:
            raise NoEvidence(f"It rests on {entry.given}, which this run does not establish.")
        decision, note = self._decide(entry.measure, evidence)
        row = row.decided(decision, note)
        if decision.verdict == DIFFERS and entry.cause:
            return self._with_cause(row, entry.cause, evidence)
        return row

    def _decide(self, how: Measure, evidence: Evidence) -> tuple[Decision, str]:
        entry, estimates = self.entry, measure(evidence, self.alpha, how)
        if entry.claim:
            margin = self.ledger.margins[entry.margin].size if entry.margin else 0.0
            decision = decide_claim(entry.published, entry.claim[0], margin, estimates)
            return decision, self._claim_note(decision, len(estimates))
        if len(estimates) > 1:
            raise NoEvidence(f"This run has {len(estimates)} cells where the paper has one.")
        decision = compare(
            entry.published,
            estimates[0],
            rounding=10.0**-entry.decimals / 2,
            replicates=entry.replicates,
            alpha=self.alpha,
            resolution=entry.resolution or self.resolution,
        )
        return decision, comparison_note(entry.published, decision)

    def _claim_note(self, decision: Decision, cells: int) -> str:
        entry, ours = self.entry, decision.estimate
        assert entry.claim
        note = f"Claimed: {entry.claim[0]} {entry.published:g}"
        if entry.margin:
            margin = self.ledger.margins[entry.margin]
            note += f", with a margin of {margin.size:g} ({margin.reason})"
        note += f". Computed: {ours.value:.4g}"
        note += f" [{ours.low:.3g}, {ours.high:.3g}]" * (ours.low < ours.high)
        note += budget(ours.replicates) + f" for {ours.cell}" * bool(ours.cell)
        note += f", the least favourable of {cells} cells." if cells > 1 else "."
        return note + " The interval does not settle it." * (decision.verdict == UNDETERMINED)

    def _with_cause(self, row: Row, cause: Cause, evidence: Evidence) -> Row:
        verdicts, shown = set(), []
        if cause.measure:
            decision, _ = self._decide(cause.measure, evidence)
            verdicts.add(decision.verdict)
            shown.append(f"it gives {decision.estimate.value:.6g}")
        if cause.rows:
            rows = evidence.rows(cause.rows)
            verdicts |= {other.verdict for other in rows}
            agreeing = sum(other.verdict == REPRODUCED for other in rows)
            shown.append(f"{agreeing} of the {len(rows)} rows {cause.rows} are reproduced")
        check = " and ".join(shown)
        if verdicts == {REPRODUCED}:
            return replace(row, verdict=EXPLAINED).noted(f"Cause: {cause.text}. Check: {check}.")
        if verdicts <= {REPRODUCED, UNDETERMINED}:
            return replace(row, verdict=UNDETERMINED).noted(
                f"This run cannot check a possible cause ({cause.text}): {check}."
            )
        return row.noted(f"A possible cause ({cause.text}) is not confirmed: {check}.")


def _verdicts(evidence: Evidence, pattern: str) -> set[str]:
    return {row.verdict for row in evidence.rows(pattern)}
