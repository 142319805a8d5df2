"""A table's layout as cells of text, which LaTeX and the report both print."""

import math
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd

from selrate.config.context import Context
from selrate.config.exhibits import TableExhibit
from selrate.config.labels import Labels
from selrate.render.notes import effort, failure_note
from selrate.render.rows import FAILED, check_told_apart
from selrate.render.wording import (
    MISSING,
    SELF_EXPLAINING,
    SYMBOLS,
    capitalised,
    key_values,
    label,
    measure_label,
    name_of,
)
from selrate.support.arrays import Ints

# A cell is {"text": plain text}. It may add a "symbol" (a letter and its subscript) to go before
# the text, and for a number its "se", how many data sets it is "of", and the "row" and "value" that
# it shows of its source.
Cell = dict[str, Any]
# `header` rows of spanning cells, `body` rows, how many cells of each are `stubs`, the `gaps`
# (rows that start a group) and `notes`.
Layout = dict[str, Any]

COUNTS = ("n", "published_n", "replicates", "separated", "failed", "p", "p_true", "parameters")
_DECIMALS = {"penalty": 2, "reliability": 2, "limit": 4}
_DIGIT = "\N{FIGURE SPACE}"  # a blank as wide as a digit
_RUN = 5  # rows between the gaps that guide the eye across a long table


def lay_out(spec: TableExhibit, rows: pd.DataFrame, context: Context) -> Layout:
    """`rows` are the table's estimates."""
    labels = context["labels"]
    keys = [*spec.rows, *spec.headings]
    rows = rows.round({"limit": 10})
    check_told_apart(rows, keys, "`rows`, `columns` or `where`")
    rows = rows.reset_index(names="row")
    measured = spec.versus or any(name not in rows for name in spec.value)
    wants_se = measured if spec.se is None else spec.se
    with_se = bool(wants_se) and rows.se.notna().any()
    # If any number of a measure rests on only some data sets, each says on how many.
    partial = rows.measure[rows.among.notna() & rows.all_failed.isna()]
    rows["of"] = None
    if not partial.empty:
        counts = rows.replicates[rows.measure.isin(partial)].astype(int).astype(str)
        rows["of"] = counts.str.rjust(counts.str.len().max(), _DIGIT)
    # Labels may repeat, so cells are placed by the values themselves.
    numbers = (_cell(spec, row, with_se) for row in rows.to_dict("records"))
    cells = dict(zip(key_values(rows, keys), numbers, strict=True))
    stubs = list(dict.fromkeys(key_values(rows, spec.rows)))
    in_order = rows.sort_values(list(spec.headings), key=_ranks)
    columns = list(dict.fromkeys(key_values(in_order, spec.headings)))
    body = [
        [_key(labels, *named) for named in zip(spec.rows, stub, strict=True)]
        + [cells.get(stub + column, {"text": MISSING}) for column in columns]
        for stub in stubs
    ]
    notes = [
        *_notes(spec, rows, with_se, labels),
        failure_note(rows, labels),
        context["departures"],
    ]
    return {
        "stubs": len(spec.rows),
        "header": _header(spec, columns, labels),
        "body": body,
        "gaps": _gaps(stubs),
        "notes": list(filter(None, notes)),
    }


def _gaps(stubs: list[tuple[Any, ...]]) -> list[int]:
    """Where the slowest-changing stub changes, if it makes groups; else every few rows."""
    changes = [
        [i for i in range(1, len(stubs)) if column[i] != column[i - 1]]
        for column in zip(*stubs, strict=True)
    ]
    slowest = min(filter(None, changes), key=len, default=[])
    if 0 < len(slowest) < len(stubs) / 2:
        return slowest
    return list(range(_RUN, len(stubs) - 1, _RUN)) if len(stubs) > 2 * _RUN else []


def _ranks(values: pd.Series) -> Ints:
    """Numbers rise along a header, and text keeps the order in which it first appears."""
    return pd.factorize(values, sort=pd.api.types.is_numeric_dtype(values))[0]


def _key(labels: Labels, key: str, value: Any) -> Cell:
    if key in _DECIMALS and value != MISSING:
        text = f"{value:.{_DECIMALS[key]}f}"
        if key != "reliability" or float(text) == value:
            return {"text": text}
    return {"text": label(labels, key, value)}


def rounded(value: float, digits: int, thousands: str = "") -> str:
    return f"{value:z{thousands}.{digits}f}".replace("-", "−")


def _cell(spec: TableExhibit, row: dict[str, Any], with_se: bool) -> Cell:
    name = row["measure"]
    value = row["value"]
    cell = {"value": f"{name}_{row['predictor']}" if "predictor" in row else name}
    cell["row"] = row["row"]
    if pd.notna(row["all_failed"]):
        return cell | {"text": FAILED}
    if pd.isna(value):
        # A search for n that gave none says why.
        return cell | {"text": row.get("status", MISSING) if name == "n" else MISSING}
    if isinstance(value, str | bool):
        return cell | {"text": str(value)}
    cell["text"] = rounded(value, 0 if name in COUNTS else spec.digits)
    if pd.notna(row["of"]):
        cell["of"] = row["of"]
    if with_se and row["proportion"] and value in (0, 1):
        # The formula gives 0, however few the data sets.
        cell["se"] = MISSING.center(spec.digits + 1, _DIGIT)
    elif with_se and row["se"] >= 0:
        unit = 10.0**-spec.digits
        tiny = 0 < row["se"] < unit / 2  # which would be printed as no error at all
        cell["se"] = "<" * tiny + rounded(unit if tiny else row["se"], spec.digits)
    return cell


def _name(key: str) -> Cell:
    return {"symbol": SYMBOLS[key], "text": ""} if key in SYMBOLS else {"text": name_of(key)}


def _header(spec: TableExhibit, columns: list[tuple[Any, ...]], labels: Labels) -> list[list[Cell]]:
    """A row for each of `columns`, named in the stub if its values do not explain themselves."""
    stubs = [_name(key) | {"span": 1} for key in spec.rows]
    header = []
    for level, key in enumerate(spec.headings):
        runs = groupby(columns, key=itemgetter(slice(level + 1)))
        name = {"text": ""} if key in SELF_EXPLAINING else _name(key) | {"names": True}
        cells = [_key(labels, key, head[-1]) | {"span": len(list(run))} for head, run in runs]
        header.append([name | {"span": len(stubs)}, *cells])
    title = _title(spec, labels)
    # A last row that would only say "Rate", under the methods' names, is left out.
    if (
        header
        and title in ({"text": ""}, {"text": "Rate"})
        and spec.headings[-1] in SELF_EXPLAINING
    ):
        header[-1][:1] = stubs
    else:
        header.append([*stubs, title | {"span": len(columns)}])
    return header


def _title(spec: TableExhibit, labels: Labels) -> Cell:
    """What the numbers are."""
    value = spec.value[0]
    text = measure_label(labels, value)
    if "measure" in spec.rows + spec.headings:
        text = "" if spec.headings else "Value"
    elif value in SYMBOLS:
        return _name(value)
    elif value == "rate" and not spec.versus:
        text = "Rate"
    if spec.versus:
        text = f"{text or 'Value'}, minus {label(labels, 'method', spec.versus)}"
    return {"text": text}


def _notes(spec: TableExhibit, rows: pd.DataFrame, with_se: bool, labels: Labels) -> list[str]:
    clauses = effort(rows, labels)
    if with_se:
        clauses[0] += (
            f"; standard errors{' of paired differences' * bool(spec.versus)} in parentheses"
        )
        if (rows.proportion & rows.value.isin([0, 1])).any():
            clauses[0] += ", but none for a share of 0 or 1"
    elif rows.se.notna().any():
        reach = rows[["low", "high"]].sub(rows.value, axis="index").abs().max(axis=None)
        clauses[0] += f"; each 95% interval lies within ±{math.ceil(1000 * reach) / 1000:.3f}"
    if rows.of.notna().any():
        clauses.append("after “of” is the number of data sets that count")
    return [f"{capitalised(clause)}." for clause in clauses]
