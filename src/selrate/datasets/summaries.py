"""Rows that are totals, means or extremes of the others, and must not pass for observations.

As with columns, a row is left out only if its label and its values agree. Either alone is asked.
"""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from selrate.datasets import cells
from selrate.datasets.datafile import Table
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError

_SUMMARY = re.compile(r"(grand )?totals?|sum|summe|gesamt|mean|mittelwert|average|median")
# Alone, these are as likely South Dakota or a first name.
_COMPANION = re.compile(r"s\.?[de]\.?|sem|st(d|andard).*|var(iance)?|m(in|ax)(imum|\.)?|n|count")
_LAST_ROWS = 8


def without_summaries(table: Table, factors: set[str]) -> Table:
    """The table less its last rows, if they sum up the others. `factors` have no such labels."""
    count = len(table.rows)
    if count < 4:
        return table
    named, hinted = np.zeros((2, count), bool)
    numbers = []
    for name, column in table.columns.items():
        if isinstance(column, pd.Categorical):
            if name not in factors:
                sure, possible = _labelled(column)
                named, hinted = named | sure, hinted | possible
            if any(cells.looks_numeric(label) for label in column[-_LAST_ROWS:]):
                values, _ = cells.read_numbers(
                    column.categories.tolist(), table.form.decimal or "."
                )
                numbers.append(values[column.codes])
        elif column.dtype.kind == "f":
            numbers.append(column)
    computed = _computed(numbers, hinted)
    computed[0] |= _computed([values[::-1] for values in numbers], hinted[::-1], last=1)[-1]
    if not (suspect := named | computed).any():
        return table
    first, lines = int(suspect.argmax()), table.rows[suspect]
    if (computed & hinted)[first:].all():
        note = f"From line {lines[0]} on, the rows sum up those above and are not read."
        columns = {name: column[:first] for name, column in table.columns.items()}
        return replace(table, columns=columns, rows=table.rows[:first], notes=[*table.notes, note])
    sign = "label" if named[first] else "values"
    remedy = "name its labels' column in `factors=`" if named[first] else "move it among the others"
    raise InputError(
        f"By its {sign}, line {lines[0]} looks like a summary of other rows. Leave it out with "
        f"`skip_lines=` {','.join(map(str, lines))}. If it is an observation, {remedy}."
    )


def _labelled(column: pd.Categorical) -> tuple[Flags, Flags]:
    """The rows whose label marks a summary, and those whose may. One that recurs is a level."""
    words = [label.casefold().rstrip(": ") for label in column.categories.tolist()]
    lone, levels = np.bincount(column.codes, minlength=len(words)) == 1, {"sub", "sub-", *words}
    sure = lone & [_SUMMARY.fullmatch(word) is not None for word in words]
    sure |= [w.endswith("total") and w[:-5].strip() in levels - {""} for w in words]
    possible = (sure | lone & [_COMPANION.fullmatch(w) is not None for w in words])[column.codes]
    in_block = possible & (np.r_[possible[1:], False] | np.r_[False, possible[:-1]])
    return sure[column.codes] | in_block, possible


def _computed(columns: list[Floats], hinted: Flags, last: int = _LAST_ROWS) -> Flags:
    """Which of the last rows hold the sums, means, least or greatest values of the rows above."""
    found, start = np.zeros(len(hinted), bool), max(len(hinted) - last, 3)
    votes = np.zeros((6, len(hinted) - start), int)
    for values in columns:
        above = values[:start]
        above = above if np.isfinite(above.sum()) else above[np.isfinite(above)]
        total, count, kinds = above.sum(), len(above), len(set(values[:50]))
        low, high = above.min(initial=np.inf), above.max(initial=-np.inf)
        for row in np.flatnonzero(np.isfinite(values[start:])):
            value = values[start + row]
            if kinds > 2 and count > 2:  # with fewer values, a match is chance
                adds_up = abs(value - total) <= 1e-3 * abs(total) and value not in (low, high)
                averages = abs(value * count - total) <= 1e-6 * abs(total)
                spread = 2 * kinds > min(count, 50)
                votes[:, row] += np.array(
                    [1, adds_up, averages, value == low, value == high, spread]
                )
            total, count, low, high = total + value, count + 1, min(low, value), max(high, value)
    filled, sums, means, least, greatest, varied = votes
    # Among few different values, a row may well have the least of each.
    extreme = (np.maximum(least, greatest) == filled) & (hinted[start:] | (varied >= 3))
    found[start:] = (filled >= 2) & ((2 * sums > filled) | (means == filled) | extreme)
    return found
