"""A few plain sentences a paper, made from the verdicts.

A ledger's own sentence appears only if its rows have the verdict that it needs. Whatever those
sentences leave out is reported in stock words, so nothing that fails can go unmentioned.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import filter as matching
from typing import NamedTuple

import pandas as pd

from selrate.audit.ledger import PLACEHOLDER, Ledger
from selrate.audit.macros import UNKNOWN
from selrate.audit.rows import SEPARATOR, series
from selrate.audit.verdicts import DIFFERS, EXPLAINED, REPRODUCED, SIMULATION, UNDETERMINED
from selrate.support.wording import counted

COLUMNS = ["paper", "verdict", "heading", "text", "rows"]
HEADINGS = {
    REPRODUCED: "Confirmed",
    EXPLAINED: "Misprinted or explained",
    DIFFERS: "Provably wrong",
    SIMULATION: "Contradicted by simulation",
    UNDETERMINED: "Undecided",
}
SPELLED_OUT = 3  # more rows than this that no sentence covers are counted, not listed
_NOUNS = {"cell": "cell", "penalty": "penalty value", "delivered": "promised rate"}
_PREDICATES = {
    REPRODUCED: "reproduced",
    EXPLAINED: "different, for a known cause",
    DIFFERS: "not reproduced",
    UNDETERMINED: "undecided in this run",
}


class _Said(NamedTuple):
    verdict: str
    text: str
    rows: pd.DataFrame
    covered: Sequence[str] = ()

    @property
    def heading(self) -> str:
        simulated = self.verdict == DIFFERS and (self.rows.basis == SIMULATION).any()
        return HEADINGS[SIMULATION if simulated else self.verdict]


def summarise(
    audit: pd.DataFrame, readings: pd.DataFrame, ledgers: Sequence[Ledger], texts: Mapping[str, str]
) -> pd.DataFrame:
    """A row a sentence, in reading order. `texts` holds each macro's text."""
    lines = []
    for paper, rows in audit.set_index("id").groupby("paper", sort=False):
        said = [s for each in ledgers if each.paper == paper for s in _written(each, rows, texts)]
        rest = rows.drop([key for sentence in said for key in sentence.covered])
        said += [*_stock(rest, rows), *_to_settle(rows, readings)]
        for sentence in sorted(said, key=lambda s: list(HEADINGS.values()).index(s.heading)):
            ids = SEPARATOR.join(sentence.rows.index)
            lines.append((paper, sentence.verdict, sentence.heading, sentence.text, ids))
    return pd.DataFrame(lines, columns=COLUMNS)


def summary_texts(summary: pd.DataFrame) -> pd.DataFrame:
    """For a manuscript: the sentences under each heading, with a macro such as jooConfirmed."""
    lines = []
    for paper, rows in summary.groupby("paper", sort=False):
        for heading in HEADINGS.values():
            words = heading.lower().split()
            macro = re.sub("[^A-Za-z]", "", paper) + "".join(map(str.title, words))
            text = " ".join(rows.text[rows.heading == heading]) or "Nothing."
            lines.append(("-".join([paper, *words]), macro, text))
    return pd.DataFrame(lines, columns=["id", "macro", "text"])


def _written(ledger: Ledger, rows: pd.DataFrame, texts: Mapping[str, str]) -> Iterator[_Said]:
    for sentence in ledger.summary:
        found = [matching(rows.index, pattern) for pattern in sentence.rows]
        behind = rows.loc[list(dict.fromkeys(key for keys in found for key in keys))]
        text = PLACEHOLDER.sub(lambda name: texts[ledger.macro(name[1])], sentence.text)
        if all(found) and (behind.verdict == sentence.verdict).all() and UNKNOWN not in text:
            more = [key for pattern in sentence.covers for key in matching(rows.index, pattern)]
            yield _Said(sentence.verdict, text, behind, [*behind.index, *more])


def _stock(rest: pd.DataFrame, rows: pd.DataFrame) -> Iterator[_Said]:
    """On the rows that no sentence covers."""
    totals = rows.groupby(["location", "kind"]).size()
    for (location, kind), cells in rest[rest.kind.isin(_NOUNS)].groupby(["location", "kind"]):
        for verdict, part in _by_heading(cells):
            if (kind, verdict) != ("penalty", REPRODUCED):
                total = counted(totals[location, kind], _NOUNS[kind])
                text = f"{location}: of {total}, {_are(len(part))} {_PREDICATES[verdict]}."
                yield _Said(verdict, text, part)

    entries = rows[rows.macro != ""]
    if agreeing := (entries.verdict == REPRODUCED).sum():
        total = f"{len(entries):,} numbers and claims checked in the text"
        yield _Said(REPRODUCED, f"Of the {total}, {_are(agreeing)} reproduced.", entries[:0])

    for verdict, part in _by_heading(rest[~rest.kind.isin(_NOUNS) & (rest.verdict != REPRODUCED)]):
        if len(part) > SPELLED_OUT:
            count = f"{len(part):,}{' more' * (len(rest) < len(rows))}"
            yield _Said(verdict, f"{count} numbers and claims are {_PREDICATES[verdict]}.", part)
        else:
            for key, row in part.iterrows():
                text = f"{row.location}, “{row.statement}”. {row.finding}"
                yield _Said(verdict, text, part.loc[[key]])


def _by_heading(rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    simulated = (rows.verdict == DIFFERS) & (rows.basis == SIMULATION)
    return ((verdict, part) for (verdict, _), part in rows.groupby([rows.verdict, simulated]))


def _to_settle(rows: pd.DataFrame, readings: pd.DataFrame) -> Iterator[_Said]:
    """The facts that would decide the verdicts that depend on a plausible reading."""
    undecided = rows[rows.verdict == UNDETERMINED]
    names = set(undecided.depends_on.str.split(SEPARATOR).explode())
    asked = readings[readings.reading.isin(names) & (readings.ruled_out_by == "")]
    if facts := [fact for fact in dict.fromkeys(asked.settled_by) if fact]:
        yield _Said(UNDETERMINED, f"What would settle the readings: {series(facts)}.", rows[:0])


def _are(count: int) -> str:
    return f"{count:,} {'is' if count == 1 else 'are'}"
