"""Rows that are totals or means of the others, and must not pass for observations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from selrate.datasets import cells as cell
from selrate.datasets.cells import Cells
from selrate.datasets.layout import Grid
from selrate.support.errors import InputError

_SUMMARY = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|mean|mittelwert|average|median"
# Alone, these are as likely South Dakota or a first name.
_COMPANION = r"s\.?[de]\.?|sem|st(?:d|andard).*|var(?:iance)?|m(?:in|ax)(?:imum)?|n|count|\d\d%"
_LAST_ROWS = 3


def without_totals(grid: Grid) -> Grid:
    """Leave out a last row that adds up and is labelled so. Refuse one that only adds up."""
    count = len(grid.lines)
    for row in range(max(count - _LAST_ROWS, 3), count):
        if not _summarises(grid.columns, row):
            continue
        labels = [c[row] for c in grid.columns if re.fullmatch(f"(?i:{_SUMMARY})[: ]*", c[row])]
        if not labels or row < count - 1:
            raise _refusal(grid.lines[row:], "it holds the columns' sums or means")
        note = f"Line {grid.lines[row]} ({labels[0]}) sums up the rows above and is not read."
        columns = [column[:row] for column in grid.columns]
        return replace(grid, columns=columns, lines=grid.lines[:row], notes=[*grid.notes, note])
    if count > 3 and _summarises([column[::-1] for column in grid.columns], count - 1):
        raise _refusal(grid.lines[:1], "it holds the columns' sums or means")
    return grid


def refuse_summary_labels(column: pd.Series) -> None:
    """Of a text column. A word that recurs is a level, as in "partial" and "total"."""
    if not column.str.contains(_SUMMARY, case=False).any():
        return
    counts = column.value_counts()
    words = counts.index.str.casefold().str.rstrip(": ")
    lone = words.str.fullmatch(_SUMMARY) & (counts == 1).to_numpy()
    subtotal = words.str.fullmatch(r"sub-?totals?")
    of_level = words.str.endswith(" total")
    of_level[of_level] = words[of_level].str.removesuffix(" total").isin(words)
    if not (sure := column.isin(counts.index[lone | subtotal | of_level])).any():
        return
    block = sure | column.isin(counts.index[words.str.fullmatch(_COMPANION)])
    runs = (~block).cumsum()
    lines = column.index[block & runs.isin(runs[sure])]
    remedy = f" If it is an observation, give --factor {column.name}."
    raise _refusal(lines, f"it is labelled {column[lines[0]]!r}", remedy)


def _refusal(lines: Cells | pd.Index, sign: str, remedy: str = "") -> InputError:
    return InputError(
        f"Line {lines[0]} looks like a summary of other rows: {sign}. Leave it out with "
        f"--skip-lines {','.join(map(str, lines))}."
        + (remedy or " If it is an observation, move it among the others.")
    )


def _summarises(columns: Sequence[Cells], row: int) -> bool:
    """Whether most of a row's numbers are the sums of those above, or all are their means."""
    votes: Counter[str] = Counter()
    numeric = [column for column in columns if cell.looks_numeric(column[row])]
    for column in numeric:
        votes[_relation(column[: row + 1])] += 1
        if 2 * votes["other"] > min(len(numeric), 8):
            return False
    return votes["sum"] >= max(2, votes["other"] + 1) or votes["mean"] >= max(2, len(numeric))


def _relation(cells: Cells) -> str:
    readings = cell.readings(cells, cell.MISSING, None)
    for values in readings.values():
        above, last = values[:-1][np.isfinite(values[:-1])], values[-1]
        # With one or two values that are not zero, or with one value only, a match is chance.
        if np.count_nonzero(above) < 3 or np.ptp(above) == 0:
            return "unknown"
        for relation, value in (("sum", above.sum()), ("mean", above.mean())):
            if np.isclose(last, value, rtol=1e-3 if relation == "sum" else 1e-6, atol=0):
                return relation
    return "other"
