"""From an entry of the ledger to its row."""

from collections.abc import Callable, Iterator

from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import Cause, ClaimMargin, Entry, Ledger, MeasureSpec
from selrate.audit.quantities import compute
from selrate.audit.rows import CLAIMED, Row, budget, figure, rounded_up, series
from selrate.audit.verdicts import DIFFERS, PROOF, REPRODUCED, UNDETERMINED, Computed, decide_claim
from selrate.support.errors import under

BOUND_DECIMALS = 4
CLAIM_DECIMALS = 3


def check_entry(
    ledger: Ledger, name: str, alpha: float, resolution: float, evidence: Evidence
) -> Iterator[Row]:
    """`alpha` is for the entry, which shares it among its cells."""
    entry = ledger.entries[name]
    decimals = len(entry.printed.partition(".")[2]) if entry.printed else CLAIM_DECIMALS
    blank = Row(
        f"{ledger.paper}-{name}",
        ledger.paper,
        entry.location,
        "number",
        entry.statement,
        float(entry.printed or "nan"),
        headline=entry.headline,
        macro=ledger.macro(name) if entry.measure else "",
        digits=decimals if entry.digits is None else entry.digits,
        finding="There is nothing to compare it with.",
    )
    if entry.claim:
        blank = blank._replace(kind="claim", published=entry.claim[1])

    def judged(how: MeasureSpec) -> Row:
        """The row with its verdict by this measure."""
        cells = compute(evidence, alpha, how)
        if entry.claim:
            return _as_claim(blank, entry, ledger.margins.get(entry.margin or ""), cells, evidence)
        if len(cells) > 1:
            raise NoEvidence(f"This run has {len(cells)} cells where the paper has one.")
        return blank.compared(
            cells[0],
            rounding=10.0**-decimals / 2,
            replicates=entry.replicates,
            alpha=alpha,
            resolution=entry.resolution or resolution,
        )

    row = blank
    try:
        if entry.given and {r.verdict for r in evidence.rows(entry.given)} != {REPRODUCED}:
            raise NoEvidence(f"It rests on {entry.given}, which this run does not establish.")
        with under(f"the ledger of {ledger.paper}, {name}"):
            if entry.measure:
                row = judged(entry.measure)
            if entry.proof and row.verdict != UNDETERMINED:
                row = row._replace(basis=PROOF).noted(f"Proof: {entry.proof}")
            if row.verdict == DIFFERS and entry.cause:
                row = _with_cause(row, entry.cause, judged, evidence)
    except NoEvidence as lack:
        row = blank.unchecked(str(lack))
    yield row.noted(entry.context)


def _as_claim(
    row: Row, entry: Entry, margin: ClaimMargin | None, cells: list[Computed], evidence: Evidence
) -> Row:
    assert entry.claim
    relation, claimed = entry.claim
    decision = decide_claim(claimed, relation, margin.size if margin else 0.0, cells)
    ours = decision.computed

    # The finding sets what was found beside what was needed, and the note gives the details.
    found = figure(ours.value)
    needed = f"{relation} {figure(claimed, 6)}".removeprefix("equal to ")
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
    finding = f"{opening}: {entry.quantity} is {found}, where the claim needs {needed}."
    return row.decided(decision, finding, note)


def _with_cause(
    row: Row, cause: Cause, judged: Callable[[MeasureSpec], Row], evidence: Evidence
) -> Row:
    verdicts = []
    shown = []
    if cause.rows:
        verdicts = [other.verdict for other in evidence.rows(cause.rows)]
        agreeing = verdicts.count(REPRODUCED)
        shown = [f"{agreeing} of the {len(verdicts)} rows {cause.rows} are reproduced"]
    if cause.measure:
        corrected = judged(cause.measure)
        verdicts.append(corrected.verdict)
        shown.insert(0, f"it gives {figure(corrected.computed)}")
    return row.with_cause(cause.text, set(verdicts), series(shown))
