"""What the alternative readings do to the verdicts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from selrate.audit.decisions import Decisions, Rerun
from selrate.audit.evidence import RunTables
from selrate.audit.readings import name_of
from selrate.audit.rows import SEPARATOR, Row, figure, series
from selrate.audit.verdicts import DIFFERS, EXPLAINED, REPRODUCED, UNDETERMINED
from selrate.config.audit import Question

COLUMNS = (
    *("reading", "question", "default", "alternative", "id"),
    *("verdict", "alternative_verdict", "computed", "alternative_computed"),
    *("why", "settled_by", "ruled_out_by"),
)
_OUTCOMES = {
    REPRODUCED: "it holds",
    EXPLAINED: "it has a known cause",
    DIFFERS: "it fails",
    UNDETERMINED: "it is too close to tell",
}


def reread(
    decisions: Decisions, questions: Mapping[str, Question]
) -> tuple[list[Row], pd.DataFrame]:
    """The final rows, and the table of every row under every reading that reaches it.

    A reading is ruled out if a printed number that is reproduced as configured differs under it.
    A verdict that changes under any other reading becomes undetermined.
    """
    reruns = list(decisions.reruns())
    ruled_out = defaultdict(list)  # by a reading's name, the rows that refute it
    for joint, row, other in reruns:
        refutes = row.kind != "claim" and (row.verdict, other.verdict) == (REPRODUCED, DIFFERS)
        if refutes and len(joint) == 1:
            ruled_out[name_of(joint)].append(row.id)
    # One that is ruled out is shown alone, and not in combination with others.
    reruns = [r for r in reruns if len(r.joint) == 1 or r.joint.isdisjoint(ruled_out)]
    asked = {
        name: _completed(name, questions.get(name) or Question(question=name), decisions.run)
        for name in {name for rerun in reruns for name in rerun.joint}
    }
    of_row = defaultdict(list)
    for rerun in reruns:
        of_row[rerun.row.id].append(rerun)
    rows = [_settled(row, of_row[row.id], asked, ruled_out) for row in decisions.rows.values()]

    # Single readings come first, in the config's order.
    order = list(decisions.run.readings)
    reruns.sort(key=lambda rerun: (len(rerun.joint), sorted(map(order.index, rerun.joint))))
    lines = [_line(rerun, asked, ruled_out) for rerun in reruns]
    return rows, pd.DataFrame(lines, columns=COLUMNS)


def _settled(
    row: Row, reruns: list[Rerun], asked: dict[str, Question], ruled_out: dict[str, list[str]]
) -> Row:
    """The row with the readings that it depends on, and undetermined if a plausible one does."""
    # A reading matters if adding it changes the verdict, alone or beside any others.
    verdicts = {frozenset[str](): row.verdict} | {r.joint: r.other.verdict for r in reruns}
    depends_on = {
        name
        for joint, verdict in verdicts.items()
        for name in joint
        if verdicts.get(joint - {name}, verdict) != verdict
    }
    row = replace(row, depends_on=SEPARATOR.join(sorted(depends_on)))
    plausible = [
        r for r in reruns if r.other.verdict != row.verdict and r.joint.isdisjoint(ruled_out)
    ]
    if not plausible:
        return row
    # The most telling is a definite verdict, under the fewest alternatives.
    joint, _, other = min(plausible, key=lambda r: (r.other.verdict == UNDETERMINED, len(r.joint)))
    readings = [asked[name] for name in sorted(joint)]
    finding = (
        f"Depends on the reading: with {series([each.default for each in readings])} "
        f"{_outcome(row)}; with {series([each.alternative for each in readings])} "
        f"{_outcome(other)}."
    )
    return replace(row, verdict=UNDETERMINED, finding=finding).noted(f"As assumed: {row.finding}")


def _outcome(row: Row) -> str:
    if pd.isna(row.computed):
        return "it cannot be computed"
    return f"{_OUTCOMES[row.verdict]} ({figure(row.computed, 3)})"


def _line(rerun: Rerun, asked: dict[str, Question], ruled_out: dict[str, list[str]]) -> list[Any]:
    """A line of readings.csv, in the order of COLUMNS."""
    joint, row, other = rerun

    def joined(key: str, between: str) -> str:
        texts = (getattr(asked[name], key) for name in sorted(joint))
        return between.join(filter(None, texts))

    return [
        name_of(joint),
        joined("question", " "),
        joined("default", "; "),
        joined("alternative", "; "),
        row.id,
        row.verdict,
        other.verdict,
        row.computed,
        other.computed,
        joined("why", " "),
        joined("settled_by", "; "),
        SEPARATOR.join(ruled_out.get(name_of(joint), ())),
    ]


def _completed(name: str, question: Question, run: RunTables) -> Question:
    """With both answers as they stand in the config, unless it gives them in words."""
    study, changes = next(item for item in run.readings[name].items() if item[0] in run.described)
    default = {key: run.described[study].get(key) for key in changes}
    return question.changed(
        default=question.default or _settings(default),
        alternative=question.alternative or _settings(changes),
    )


def _settings(values: Mapping[str, Any]) -> str:
    return "; ".join(f"{key} = {setting_text(value)}" for key, value in values.items())


def setting_text(value: Any) -> str:
    """A config's value in a sentence."""
    if isinstance(value, list | tuple):
        return f"({', '.join(map(setting_text, value))})"
    return figure(value, 12) if type(value) in (int, float) else str(value)
