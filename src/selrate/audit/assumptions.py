"""What the alternative readings do to the verdicts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from selrate.audit.decisions import Run
from selrate.audit.readings import AS_CONFIGURED, Joint, joint_readings, name_of
from selrate.audit.rows import SEPARATOR, Row, figure, series
from selrate.audit.verdicts import DIFFERS, EXPLAINED, REPRODUCED, UNDETERMINED
from selrate.config.audit import Question

COLUMNS = (
    *("reading", "question", "default", "alternative", "id"),
    *("verdict", "alternative_verdict", "computed", "alternative_computed"),
    *("why", "settled_by", "ruled_out_by"),
)
# The columns that describe a reading, and what stands between the texts of several.
_BETWEEN = {"question": " ", "default": "; ", "alternative": "; ", "why": " ", "settled_by": "; "}
_OUTCOMES = {
    REPRODUCED: "it holds",
    EXPLAINED: "it has a known cause",
    DIFFERS: "it fails",
    UNDETERMINED: "it is too close to tell",
}


def reread(run: Run, questions: Mapping[str, Question]) -> tuple[list[Row], pd.DataFrame]:
    """The final rows, and the table of every row under every reading that reaches it.

    A reading is ruled out if a printed number that is reproduced as configured differs under it.
    A verdict that changes under any other reading becomes undetermined.
    """
    names = run.readings_of(run.tables)
    asked = {name: _completed(name, questions, run) for name in names}
    ruled_out = {name: refuting for name in names if (refuting := _refuting(name, run))}
    rows = []
    reruns = []
    for row in run.rows.values():
        joints = joint_readings(run.readings_of(run.origin[row.id].read), run.readings)
        # One that is ruled out is shown alone, and not in combination with others.
        others = {j: run.row(row.id, j) for j in joints if len(j) == 1 or j.isdisjoint(ruled_out)}
        rows.append(_settled(row, others, asked, ruled_out))
        reruns += [(joint, row, other) for joint, other in others.items()]

    # Single readings come first, in the config's order.
    place = list(run.readings).index
    reruns.sort(key=lambda rerun: (len(rerun[0]), sorted(map(place, rerun[0]))))
    lines = []
    for joint, row, other in reruns:
        line = {
            "reading": name_of(joint),
            "id": row.id,
            "verdict": row.verdict,
            "alternative_verdict": other.verdict,
            "computed": row.computed,
            "alternative_computed": other.computed,
            "ruled_out_by": ruled_out.get(name_of(joint), ""),
        }
        for key, between in _BETWEEN.items():
            line[key] = between.join(filter(None, (asked[name][key] for name in sorted(joint))))
        lines.append(line)
    return rows, pd.DataFrame(lines, columns=COLUMNS)


def _refuting(name: str, run: Run) -> str:
    """The printed numbers that are reproduced as configured, and differ under this reading."""
    return SEPARATOR.join(
        key
        for key, row in run.rows.items()
        if row.kind != "claim"
        and row.verdict == REPRODUCED
        and run.row(key, frozenset([name])).verdict == DIFFERS
    )


def _settled(
    row: Row, others: dict[Joint, Row], asked: dict[str, dict[str, str]], ruled_out: dict[str, str]
) -> Row:
    """The row with the readings that it depends on, and undetermined if a plausible one does."""
    # A reading matters if adding it changes the verdict, alone or beside any others.
    versions = {AS_CONFIGURED: row} | others
    depends_on = {
        name
        for joint, other in others.items()
        for name in joint
        if versions.get(joint - {name}, other).verdict != other.verdict
    }
    row = row._replace(depends_on=SEPARATOR.join(sorted(depends_on)))
    plausible = [j for j in others if others[j].verdict != row.verdict and j.isdisjoint(ruled_out)]
    if not plausible:
        return row
    # The most telling is a definite verdict. Those under the fewest alternatives come first.
    joint = min(plausible, key=lambda joint: others[joint].verdict == UNDETERMINED)

    def outcome(answer: str, version: Row) -> str:
        found = f"{_OUTCOMES[version.verdict]} ({figure(version.computed, 3)})"
        if pd.isna(version.computed):
            found = "it cannot be computed"
        return f"with {series([asked[name][answer] for name in sorted(joint)])} {found}"

    both = f"{outcome('default', row)}; {outcome('alternative', others[joint])}"
    undecided = row._replace(verdict=UNDETERMINED, finding=f"Depends on the reading: {both}.")
    return undecided.noted(f"As assumed: {row.finding}")


def _completed(name: str, questions: Mapping[str, Question], run: Run) -> dict[str, str]:
    """A reading's question, with both answers as the config has them unless it words them."""
    question = dict(questions.get(name) or Question(question=name))
    study, changes = next(item for item in run.readings[name].items() if item[0] in run.described)
    for answer, keys in {"default": run.described[study], "alternative": changes}.items():
        if not question[answer]:
            question[answer] = "; ".join(f"{k} = {setting_text(keys.get(k))}" for k in changes)
    return question


def setting_text(value: Any) -> str:
    """A config's value in a sentence."""
    if isinstance(value, list | tuple):
        return f"({', '.join(map(setting_text, value))})"
    return figure(value, 12) if type(value) in (int, float) else str(value)
