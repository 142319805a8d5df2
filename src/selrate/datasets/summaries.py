"""Rows that are totals, means or extremes of the others, and must not pass for observations.

As with columns, a row is left out only if its label and its values agree. Either alone is asked.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from selrate.datasets import cells
from selrate.datasets.datafile import DataTable
from selrate.support.arrays import Flags, Floats
from selrate.support.errors import InputError

_SUMMARY = r"(grand )?totals?|sum|summe|gesamt|mean|mittelwert|average|median"
# Alone, these are as likely South Dakota or a first name.
_COMPANION = r"s\.?[de]\.?|sem|st(d|andard).*|var(iance)?|m(in|ax)(imum|\.)?|n|count"
_SURE, _POSSIBLE = re.compile(_SUMMARY), re.compile(f"{_SUMMARY}|{_COMPANION}")
_MENTIONED = re.compile(rf"\b({_POSSIBLE.pattern}|all|overall)\b")
_LAST_ROWS = 12
# How improbable it must be for an observation to match a statistic, with and without a label.
_WITH_LABEL = 1e-2
_WITHOUT_LABEL = 1e-5
_UNREMARKABLE = 0.2  # a column that matches by chance this often is no evidence
_ROUNDING = 1e-3  # of the data from which a statistic was computed, as a share
_ROWS_FOR_TIES = 1000
_MOST_DECIMALS = 7
# Places among the statistics: sum, mean, standard deviation, minimum and maximum.
_SUM = 0
_MEAN = 1
_EXTREMES = slice(3, 5)


def without_summaries(table: DataTable, factors: set[str]) -> DataTable:
    """The table less its last rows, if they sum up the others. `factors` have no such labels."""
    count = len(table.rows)
    if count < 4:
        return table
    # A row is named by a label such as "Total", and hinted at by one such as "Overall average".
    named, hinted = np.zeros((2, count), bool)
    numbers = []
    tail = max(count - _LAST_ROWS, count // 2, 3)
    for name, column in table.columns.items():
        if not isinstance(column, pd.Categorical):
            numbers.append(column)
            continue
        if name not in factors:
            named |= _labelled(column)
            hinted[tail:] |= [bool(_MENTIONED.search(cell.casefold())) for cell in column[tail:]]
        if any(map(cells.looks_numeric, column[tail:])):
            values, _ = cells.read_numbers(column.categories.tolist(), table.form.decimal or ".")
            numbers.append(values[column.codes])
    numbers = numbers or [np.zeros(count)]
    suspect = named.copy()
    # Totals may also come first.
    upside_down = [values[::-1] for values in numbers]
    suspect[0] |= _chances(upside_down, count - 1, hinted[:1]).item() < _WITHOUT_LABEL
    matches = _chances(numbers, tail, hinted[tail:]) < np.where(
        hinted[tail:], _WITH_LABEL, _WITHOUT_LABEL
    )
    for start in range(tail, count):
        computed = matches[start - tail, start - tail :]
        if (computed & hinted[start:]).all() and not suspect[:start].any():
            line = table.rows[start]
            note = f"From line {line} on, the rows sum up those above and are not read."
            columns = {name: column[:start] for name, column in table.columns.items()}
            return replace(
                table, columns=columns, rows=table.rows[:start], notes=[*table.notes, note]
            )
        if computed[0] or named[start]:
            suspect[start:] |= computed
            # A block of summaries runs to the end, with its quartiles and whatever else it has.
            suspect[start:] |= suspect[start : start + 2].all()
            break
    if not suspect.any():
        return table
    first = int(suspect.argmax())
    lines = table.rows[suspect]
    sign = "label" if named[first] else "values"
    remedy = "name its labels' column in `factors=`" if named[first] else "move it among the others"
    raise InputError(
        f"By its {sign}, line {lines[0]} looks like a summary of other rows. Leave it out with "
        f"`skip_lines=` {','.join(map(str, lines))}. If it is an observation, {remedy}."
    )


def _labelled(column: pd.Categorical) -> Flags:
    """The rows whose label marks a summary. One that recurs is a level."""
    words = [label.casefold().rstrip(": ") for label in column.categories.tolist()]
    lone = np.bincount(column.codes, minlength=len(words)) == 1
    levels = {"sub", "sub-", *words}
    sure = lone & [_SURE.fullmatch(word) is not None for word in words]
    # "Subtotal" and "north total" may recur.
    sure |= [w.endswith("total") and w[:-5].strip() in levels - {""} for w in words]
    possible = (sure | lone & [_POSSIBLE.fullmatch(w) is not None for w in words])[column.codes]
    in_block = possible & (np.r_[possible[1:], False] | np.r_[False, possible[:-1]])
    return sure[column.codes] | in_block


@np.errstate(all="ignore")
def _chances(columns: list[Floats], tail: int, hinted: Flags) -> Floats:
    """At [i, j], roughly how often an observation would come as near as row `tail` + j does to the
    sums, means, standard deviations, minima or maxima of the rows before `tail` + i.

    In one column, that chance is the width of the match times a heavy-tailed density there, and
    at least the share of rows that tie with the value. The columns' chances are multiplied, and
    the least over the five statistics is taken. `hinted` marks the rows from `tail` on whose label
    mentions a summary. Arrays are statistics × last rows × columns, or the end of that.
    """
    own = np.array([values[tail:] for values in columns]).T
    sampled = min(tail, _ROWS_FOR_TIES)
    ties = [(values[:sampled, None] == values[tail:]).sum(axis=0) for values in columns]
    tied = (np.transpose(ties) - 1) / sampled
    decimals = np.arange(_MOST_DECIMALS)
    last_digit = np.select(
        [own.round(d) == own for d in decimals], 0.1**decimals, 0.1**_MOST_DECIMALS
    )
    found = []
    for statistics in _running_statistics([values[:tail] for values in columns], own):
        _, mean, spread, low, high = statistics
        gaps = np.abs(own - statistics)
        filled = np.isfinite(own) & (spread > 0)
        # A computed statistic may be rounded, and so may the data from which it was computed.
        slack = np.maximum(0.501 * last_digit, _ROUNDING * np.abs(statistics))
        slack[_EXTREMES] = 0
        near = filled & (gaps <= slack)
        density = 1 / (spread + (own - mean) ** 2 / spread)
        chance = np.maximum(np.maximum(last_digit, 2 * gaps) * density, tied)

        # A designed experiment puts runs at its centre, which is the mean of the others: midway
        # between a factor's extremes, or at equal shares of a mixture's like components.
        midway = np.abs(own - (low + high) / 2) <= _ROUNDING * (high - low)
        alike = pd.Index((mean + high)[0].round(9)).duplicated(keep=False)
        by_design = (midway | alike & near[_MEAN]) & ~hinted[:, None]
        evidence = near & (chance < _UNREMARKABLE)
        # Only its response can match by luck too. Where more columns match, it is no such run.
        is_run = (evidence & ~by_design).sum(axis=2, keepdims=True) <= 1
        evidence &= ~(by_design & is_run)
        chance = np.where(evidence, chance, 1).prod(axis=2)

        # A summary matches in all its columns. A row of totals may also hold an overall ratio.
        hits = near.sum(axis=2)
        wanted = np.maximum(filled.sum(axis=1), 2)
        fits = hits >= wanted
        fits[_SUM] = 2 * hits[_SUM] > wanted
        found.append(np.where(fits, chance, 1).min(axis=0))
    return np.array(found)


def _running_statistics(above: list[Floats], last_rows: Floats) -> Iterator[Floats]:
    """For each of the last rows, the statistics of all rows before it: statistics × 1 × columns."""
    count, mean, squares, low, high = np.array(list(map(_moments, above))).T
    for row in last_rows:
        yield np.array([count * mean, mean, np.sqrt(squares / (count - 1)), low, high])[:, None]
        # Welford's update takes this row in among those that later rows may sum up.
        count = count + np.isfinite(row)
        step = np.nan_to_num(row - mean)
        mean = mean + step / count
        squares = squares + step**2 * (count - 1) / count
        low = np.fmin(low, row)
        high = np.fmax(high, row)


def _moments(values: Floats) -> Floats:
    values = values if np.isfinite(values.sum()) else values[np.isfinite(values)]
    if len(values) < 3:
        return np.full(5, np.nan)
    centred = values - (mean := values.mean())
    return np.array([len(values), mean, centred @ centred, values.min(), values.max()])
