"""A few plain sentences a paper, made from the verdicts.

A ledger's own sentence appears only if its rows have the verdict that it needs. Whatever those
sentences leave out is reported in stock words, so nothing that fails can go unmentioned.
Each paper has a short opening, and then its findings under the heading of their verdict.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import filter as matching
from typing import NamedTuple

import pandas as pd

from selrate.audit.ledger import PLACEHOLDER, Ledger, Sentence
from selrate.audit.macros import UNKNOWN
from selrate.audit.rows import SEPARATOR, series
from selrate.audit.verdicts import DIFFERS, EXPLAINED, REPRODUCED, SIMULATION, UNDETERMINED
from selrate.support.wording import counted

COLUMNS = ["paper", "verdict", "heading", "text", "rows", "quoted"]
OPENING = "In brief"
HEADINGS = {
    REPRODUCED: "Confirmed",
    EXPLAINED: "Misprinted or explained",
    DIFFERS: "Provably wrong",
    SIMULATION: "Contradicted by simulation",
    UNDETERMINED: "Undecided",
}
SPELLED_OUT = 3  # more rows than this that no sentence covers are counted, not listed
_NOUNS = {"cell": "cell", "penalty": "penalty value", "delivered": "promised rate"}
_TALLIED = {"claim": "claim", "number": "other number"}
_PREDICATES = {
    REPRODUCED: "reproduced",
    EXPLAINED: "different for a known cause",
    DIFFERS: "not reproduced",
    UNDETERMINED: "undecided in this run",
}


class _Said(NamedTuple):
    verdict: str
    text: str
    rows: pd.DataFrame
    """Those that have the verdict."""
    covered: Sequence[str] = ()
    """The ids of further rows that it accounts for."""
    quoted: Sequence[str] = ()
    """The ids of the entries and values whose numbers it quotes."""

    @property
    def heading(self) -> str:
        return HEADINGS[SIMULATION if self.rows.unproven.any() else self.verdict]

    @property
    def accounted(self) -> list[str]:
        return [*self.rows.index, *self.covered]


def summarise(
    audit: pd.DataFrame, readings: pd.DataFrame, ledgers: Sequence[Ledger], texts: Mapping[str, str]
) -> pd.DataFrame:
    """A row a sentence, in reading order. `texts` holds each macro's text."""
    # What only a simulation contradicts is told apart from what is proven wrong.
    audit = audit.assign(unproven=(audit.verdict == DIFFERS) & (audit.basis == SIMULATION))
    lines = []
    for paper, rows in audit.set_index("id").groupby("paper", sort=False):
        own = [ledger for ledger in ledgers if ledger.paper == paper]
        opening = [_written(s, ledger, rows, texts) for ledger in own for s in ledger.opening]
        lines += [_line(paper, OPENING, said, rows) for said in _opening(opening, rows)]

        written = [_written(s, ledger, rows, texts) for ledger in own for s in ledger.summary]
        findings = [said for said in written if said]
        rest = rows.drop([key for said in findings for key in said.accounted])
        findings += [*_stock(rest, rows), *_to_settle(rows, readings)]
        findings.sort(key=lambda said: list(HEADINGS.values()).index(said.heading))
        lines += [_line(paper, said.heading, said, rows) for said in findings]
    return pd.DataFrame(lines, columns=COLUMNS)


def summary_texts(summary: pd.DataFrame) -> pd.DataFrame:
    """For a manuscript: the sentences under each heading, with a macro such as jooConfirmed."""
    lines = []
    for paper, rows in summary.groupby("paper", sort=False):
        for heading in (OPENING, *HEADINGS.values()):
            macro = re.sub("[^A-Za-z]", "", paper + heading.title())
            text = " ".join(rows.text[rows.heading == heading]) or "Nothing."
            lines.append((f"{paper}-{heading.lower().replace(' ', '-')}", macro, text))
    return pd.DataFrame(lines, columns=["id", "macro", "text"])


def _line(paper: str, heading: str, said: _Said, rows: pd.DataFrame) -> tuple[str, ...]:
    """Its evidence is all that it rests on, counts or quotes: rows of the audit, and values."""
    entries = [key for key in said.quoted if key in rows.index]
    values = [key for key in said.quoted if key not in rows.index]
    evidence = [SEPARATOR.join(dict.fromkeys(ids)) for ids in (said.accounted + entries, values)]
    return paper, said.verdict, heading, said.text, *evidence


def _written(
    sentence: Sentence, ledger: Ledger, rows: pd.DataFrame, texts: Mapping[str, str]
) -> _Said | None:
    """A ledger's sentence with its numbers filled in, or None if this run does not bear it out."""
    found = [matching(rows.index, pattern) for pattern in sentence.rows]
    behind = rows.loc[list(dict.fromkeys(key for keys in found for key in keys))]
    text = PLACEHOLDER.sub(lambda name: texts[ledger.macro(name[1])], sentence.text)
    if not all(found) or (behind.verdict != sentence.verdict).any() or UNKNOWN in text:
        return None
    covered = [key for pattern in sentence.covers for key in matching(rows.index, pattern)]
    quoted = [f"{ledger.paper}-{name}" for name in PLACEHOLDER.findall(sentence.text)]
    return _Said(sentence.verdict, text, behind, covered, quoted)


def _opening(written: Sequence[_Said | None], rows: pd.DataFrame) -> list[_Said]:
    """The ledger's own words. A count of all verdicts follows if those could mislead.

    They could if a sentence has dropped out, or if they pass over a main claim that is in doubt.
    """
    opening = [said for said in written if said]
    rest = rows.drop([key for said in opening for key in said.accounted])
    passed_over = rest.headline & (rest.verdict != REPRODUCED)
    if written and all(written) and not passed_over.any():
        return opening
    counts = [
        f"{_are(count)} {predicate}"
        for verdict, predicate in _PREDICATES.items()
        if (count := (rows.verdict == verdict).sum())
    ]
    text = f"Of {counted(len(rows), 'item')} checked, {series(counts)}."
    return [*opening, _Said("", text, rows)]


def _stock(rest: pd.DataFrame, rows: pd.DataFrame) -> Iterator[_Said]:
    """On the rows that no sentence covers."""
    totals = rows.groupby(["location", "kind"]).size()
    in_tables = rest.kind.isin(_NOUNS)
    for (location, kind, verdict, _), part in rest[in_tables].groupby(
        ["location", "kind", "verdict", "unproven"]
    ):
        if (kind, verdict) != ("penalty", REPRODUCED):
            total = counted(totals[location, kind], _NOUNS[kind])
            text = f"{location}: of {total}, {_are(len(part))} {_PREDICATES[verdict]}."
            yield _Said(verdict, text, part)

    # By kind, so that each tally is a line of the report's table of counts.
    for kind, noun in _TALLIED.items():
        of_kind = rows[rows.kind == kind]
        agreeing = of_kind[of_kind.verdict == REPRODUCED]
        if len(agreeing):
            total = counted(len(of_kind), noun)
            yield _Said(REPRODUCED, f"Of {total}, {_are(len(agreeing))} reproduced.", agreeing)

    failing = rest[~in_tables & (rest.verdict != REPRODUCED)]
    for (verdict, _), part in failing.groupby(["verdict", "unproven"]):
        if len(part) > SPELLED_OUT:
            count = f"{len(part):,}"
            if len(rest) < len(rows):  # a ledger's sentences have told of others
                count += " more"
            yield _Said(verdict, f"{count} numbers and claims are {_PREDICATES[verdict]}.", part)
        else:
            for key, row in part.iterrows():
                text = f"{row.location}, “{row.statement}”. {row.finding}"
                yield _Said(verdict, text, part.loc[[key]])


def _to_settle(rows: pd.DataFrame, readings: pd.DataFrame) -> Iterator[_Said]:
    """The facts that would decide the verdicts that depend on a plausible reading."""
    undecided = rows[rows.verdict == UNDETERMINED]
    names = set(undecided.depends_on.str.split(SEPARATOR).explode())
    asked = readings[readings.reading.isin(names) & (readings.ruled_out_by == "")]
    if facts := [fact for fact in dict.fromkeys(asked.settled_by) if fact]:
        yield _Said(UNDETERMINED, f"What would settle the readings: {series(facts)}.", rows[:0])


def _are(count: int) -> str:
    return f"{count:,} {'is' if count == 1 else 'are'}"
