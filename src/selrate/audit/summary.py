"""A few plain sentences a paper, made from the verdicts.

A ledger's own sentence appears only if its rows have the verdict that it needs. Whatever those
sentences leave out is reported in stock words, so nothing that fails can go unmentioned.
Each paper has a short opening, and then its findings under the heading of their verdict.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import filter as matching
from itertools import chain
from typing import NamedTuple

import pandas as pd

from selrate.audit.ledger import PLACEHOLDER, Ledger
from selrate.audit.macros import UNKNOWN
from selrate.audit.rows import SEPARATOR, series
from selrate.audit.verdicts import DIFFERS, EXPLAINED, REPRODUCED, SIMULATION, UNDETERMINED
from selrate.support.wording import counted

COLUMNS = ["paper", "verdict", "heading", "text", "rows", "quoted"]
OPENING = "In brief"
HEADINGS = {
    OPENING: OPENING,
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
    others: Sequence[str] = ()
    """The ids of further rows that it accounts for, and of the numbers that it quotes."""


def summarise(
    audit: pd.DataFrame, readings: pd.DataFrame, ledgers: Sequence[Ledger], texts: Mapping[str, str]
) -> pd.DataFrame:
    """A row a sentence, in reading order. `texts` holds each macro's text."""
    # What only a simulation contradicts is told apart from what is proven wrong.
    audit = audit.assign(unproven=(audit.verdict == DIFFERS) & (audit.basis == SIMULATION))
    known = set(audit.id)
    lines = []
    for paper, rows in audit.set_index("id").groupby("paper", sort=False):
        own = [ledger for ledger in ledgers if ledger.paper == paper]
        opening, rest = _written(own, "opening", rows, texts)
        # A count of all verdicts follows if the ledger's words could mislead: if a sentence has
        # dropped out, or if they pass over a main claim that is in doubt.
        is_whole = 0 < len(opening) == sum(len(ledger.opening) for ledger in own)
        if not is_whole or (rest.headline & (rest.verdict != REPRODUCED)).any():
            text = f"Of {counted(len(rows), 'item')} checked, {_tally(rows)}."
            opening.append(_Said("", text, rows))

        sections = defaultdict(list, {OPENING: opening})
        findings, rest = _written(own, "summary", rows, texts)
        for said in [*findings, *_stock(rest, rows), *_to_settle(rows, readings)]:
            sections[SIMULATION if said.rows.unproven.any() else said.verdict].append(said)
        for section, heading in HEADINGS.items():
            for said in sections[section]:
                ids = dict.fromkeys([*said.rows.index, *said.others])
                # Its evidence: rows of the audit, and values.
                of_rows = SEPARATOR.join(key for key in ids if key in known)
                quoted = SEPARATOR.join(key for key in ids if key not in known)
                lines.append((paper, said.verdict, heading, said.text, of_rows, quoted))
    return pd.DataFrame(lines, columns=COLUMNS)


def summary_texts(summary: pd.DataFrame) -> pd.DataFrame:
    """For a manuscript: the sentences under each heading, with a macro such as jooConfirmed."""
    lines = []
    for paper, rows in summary.groupby("paper", sort=False):
        for heading in HEADINGS.values():
            macro = re.sub("[^A-Za-z]", "", paper + heading.title())
            text = " ".join(rows.text[rows.heading == heading]) or "Nothing."
            lines.append((f"{paper}-{heading.lower().replace(' ', '-')}", macro, text))
    return pd.DataFrame(lines, columns=["id", "macro", "text"])


def _written(
    ledgers: Sequence[Ledger], part: str, rows: pd.DataFrame, texts: Mapping[str, str]
) -> tuple[list[_Said], pd.DataFrame]:
    """The sentences of this part that the run bears out, and the rows that those pass over."""
    ids = rows.index.tolist()
    written = []
    mentioned = []
    for ledger in ledgers:
        for sentence in getattr(ledger, part):
            found = [matching(ids, pattern) for pattern in sentence.rows]
            behind = rows.loc[chain(*found)]
            text = sentence.text
            quoted = []
            for name in PLACEHOLDER.findall(text):
                text = text.replace(f"{{{name}}}", texts[ledger.macro(name)])
                quoted.append(f"{ledger.paper}-{name}")
            if all(found) and all(behind.verdict == sentence.verdict) and UNKNOWN not in text:
                covered = [key for pattern in sentence.covers for key in matching(ids, pattern)]
                written.append(_Said(sentence.verdict, text, behind, covered + quoted))
                mentioned += [*behind.index, *covered]
    return written, rows.drop(mentioned)


def _stock(rest: pd.DataFrame, rows: pd.DataFrame) -> Iterator[_Said]:
    """On the rows that no sentence covers."""
    in_tables = rest.kind.isin(_NOUNS)
    for (location, kind, verdict, _), part in rest[in_tables].groupby(
        ["location", "kind", "verdict", "unproven"]
    ):
        if (kind, verdict) != ("penalty", REPRODUCED):
            total = counted(sum((rows.location == location) & (rows.kind == kind)), _NOUNS[kind])
            yield _Said(verdict, f"{location}: of {total}, {_tally(part)}.", part)

    # By kind, so that each tally is a line of the report's table of counts.
    for kind, part in rows[rows.verdict == REPRODUCED].groupby("kind"):
        if kind in _TALLIED:
            total = counted(sum(rows.kind == kind), _TALLIED[kind])
            yield _Said(REPRODUCED, f"Of {total}, {_tally(part)}.", part)

    failing = rest[~in_tables & (rest.verdict != REPRODUCED)]
    more = " more" if len(rest) < len(rows) else ""  # a ledger's sentences have told of others
    for (verdict, _), part in failing.groupby(["verdict", "unproven"]):
        if len(part) > SPELLED_OUT:
            text = f"{len(part):,}{more} numbers and claims are {_PREDICATES[verdict]}."
            yield _Said(verdict, text, part)
        else:
            for key, row in part.iterrows():
                text = f"{row.location}, “{row.statement}”. {row.finding}"
                yield _Said(verdict, text, part.loc[[key]])


def _to_settle(rows: pd.DataFrame, readings: pd.DataFrame) -> Iterator[_Said]:
    """The facts that would decide the verdicts that depend on a plausible reading."""
    names = SEPARATOR.join(rows.depends_on[rows.verdict == UNDETERMINED]).split(SEPARATOR)
    asked = readings[readings.reading.isin(names) & (readings.ruled_out_by == "")]
    if facts := [fact for fact in dict.fromkeys(asked.settled_by) if fact]:
        yield _Said(UNDETERMINED, f"What would settle the readings: {series(facts)}.", rows[:0])


def _tally(rows: pd.DataFrame) -> str:
    """`3 are reproduced and 1 is not reproduced`."""
    counts = [
        f"{count:,} {'is' if count == 1 else 'are'} {predicate}"
        for verdict, predicate in _PREDICATES.items()
        if (count := sum(rows.verdict == verdict))
    ]
    return series(counts)
