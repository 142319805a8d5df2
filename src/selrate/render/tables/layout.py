"""A table's layout as cells of text, which LaTeX and the report both print."""

import math
from collections.abc import Hashable
from itertools import groupby
from typing import Any

import pandas as pd

from selrate.rates.intervals import wilson
from selrate.render.rows import label, with_range
from selrate.specs.exhibits import Table
from selrate.specs.labels import Labels
from selrate.support.errors import InputError

# A cell is {"text": plain text} and may add "math": (LaTeX, HTML) to go before it.
Cell = dict[str, Any]

_SYMBOLS = {
    "n": ("n", "<i>n</i>"),
    "p": ("p", "<i>p</i>"),
    "p_true": ("p_*", "<i>p</i><sub>*</sub>"),
    "penalty": ("a(n)", "<i>a</i>(<i>n</i>)"),
    "x": ("x", "<i>x</i>"),
    "d_max": (r"d_{\max}", "<i>d</i><sub>max</sub>"),
}
_NAMES = {"larger_rate": "Rate of the larger model"}
_DECIMALS = {"penalty": 2, "reliability": 2, "limit": 4}
_WHOLE = ("n", "published_n", "replicates", "separated", "failed", "p", "p_true", "parameters")
_NAMELESS = ("criterion", "candidate", "method")
_RUN = 5  # rows between the gaps that guide the eye across a long table


def lay_out(spec: Table, rows: pd.DataFrame, labels: Labels) -> dict[str, Any]:
    """`header` rows of spanning cells, `body` rows, `gaps` (rows that start a group), `notes`."""
    in_source = rows.index.tolist()
    rows = with_range(rows).reset_index(drop=True).round({"limit": 10})
    keys = [*spec.rows, *spec.columns]
    _check_one_row_a_cell(rows, keys)
    texts = {key: [_key(key, value, labels) for value in rows[key]] for key in keys}
    stubs = list(zip(*(texts[key] for key in spec.rows), strict=True))
    heads = list(zip(*(texts[key] for key in spec.columns), strict=True)) or [()] * len(rows)
    # Labels may repeat, so cells are placed by the values themselves.
    down = rows.groupby(list(spec.rows), sort=False, dropna=False).ngroup()
    across = _column_numbers(rows, spec.columns)
    cells: dict[Hashable, Cell] = {
        (down[i], across[i]): {"text": _value(spec, row), "row": in_source[i]}
        for i, row in enumerate(rows.to_dict("records"))
    }
    firsts = across.drop_duplicates().sort_values().index
    columns = [heads[i] for i in firsts]
    body = [
        [{"text": text} for text in stubs[i]]
        + [cells.get((line, j), {"text": "—"}) for j in range(len(columns))]
        for i, line in down.drop_duplicates().items()
    ]
    return {
        "stubs": len(spec.rows),
        "header": _header(spec, columns),
        "body": body,
        "gaps": _gaps([stubs[i] for i in down.drop_duplicates().index]),
        "notes": _notes(spec, rows),
    }


def _check_one_row_a_cell(rows: pd.DataFrame, keys: list[str]) -> None:
    if rows.duplicated(keys).any():
        varies = rows.groupby(keys, dropna=False).nunique().gt(1).any()
        if not varies.any():
            raise InputError("several rows fall in one cell: its source lists a value twice")
        column = varies.idxmax()
        raise InputError(
            f"several rows fall in one cell: add {column!r} to `rows`, `columns` or `where`"
        )


def _gaps(stubs: list[tuple[str, ...]]) -> list[int]:
    """Where the slowest-changing stub changes, if it makes groups; else every few rows."""
    changes = [
        [i for i in range(1, len(stubs)) if column[i] != column[i - 1]]
        for column in zip(*stubs, strict=True)
    ]
    slowest = min(filter(None, changes), key=len, default=[])
    if 0 < len(slowest) < len(stubs) / 2:
        return slowest
    return list(range(_RUN, len(stubs) - 1, _RUN)) if len(stubs) > 2 * _RUN else []


def _column_numbers(rows: pd.DataFrame, columns: tuple[str, ...]) -> pd.Series:
    """Numbers rise along a header, and text keeps the order in which it first appears."""
    ranks = {
        column: pd.factorize(rows[column], pd.api.types.is_numeric_dtype(rows[column]))[0]
        for column in columns
    }
    ranked = pd.DataFrame(ranks or {"only": 0}, rows.index)
    return ranked.groupby(list(ranked)).ngroup()


def _key(column: str, value: Any, labels: Labels) -> str:
    if pd.isna(value):
        return "—"
    if column in _DECIMALS:
        text = f"{value:.{_DECIMALS[column]}f}"
        return text if column != "reliability" or float(text) == value else str(value)
    return label(labels, column, value)


def _value(spec: Table, row: dict[str, Any]) -> str:
    value = row[spec.value]
    if pd.isna(value):
        return "unreachable" if spec.value == "n" and not pd.isna(row.get("published_n")) else "—"
    if isinstance(value, str | bool):
        return str(value)
    return f"{value:.{0 if spec.value in _WHOLE else spec.digits}f}"


def _name(column: str) -> Cell:
    if column in _SYMBOLS:
        return {"math": _SYMBOLS[column], "text": ""}
    return {"text": _NAMES.get(column) or column.replace("_", " ").capitalize()}


def _header(spec: Table, columns: list[tuple[str, ...]]) -> list[list[Cell]]:
    """A row for each of `columns`, named in the stub if its values do not explain themselves."""
    stubs = [_name(column) | {"span": 1} for column in spec.rows]
    blank: Cell = {"text": "", "span": len(stubs)}
    header = []
    for level, column in enumerate(spec.columns):
        runs = groupby(columns, key=lambda head, end=level + 1: head[:end])  # type: ignore[misc]
        cells = [{"text": head[-1], "span": len(list(run))} for head, run in runs]
        header.append(
            [
                blank
                if column in _NAMELESS
                else _name(column) | {"span": len(stubs), "names": True},
                *cells,
            ]
        )
    if spec.columns and spec.columns[-1] in _NAMELESS and spec.value == "rate":
        header[-1][:1] = stubs
    else:
        header.append([*stubs, _name(spec.value) | {"span": len(columns)}])
    return header


def _notes(spec: Table, rows: pd.DataFrame) -> list[str]:
    notes = []
    if spec.value in ("overfit", "underfit"):
        low, high = wilson((rows[spec.value] * rows.replicates).round(), rows.replicates)
        rows = rows.assign(rate=rows[spec.value], low=low, high=high)
    if spec.value.endswith(("rate", "fit")) and "low" in rows and rows.low.notna().any():
        centre = rows["error_rate" if "error_rate" in rows else "rate"]
        reach = max((centre - rows.low).max(), (rows.high - centre).max())
        bound = math.ceil(1000 * reach) / 1000
        replicates = int(rows.replicates.min())
        notes.append(f"{replicates:,} replicates; each 95% interval lies within ±{bound:.3f}.")
    if "failed" in rows and rows.failed.sum():
        notes.append(f"Up to {int(rows.failed.max()):,} failed fits in a cell, counted as misses.")
    return notes
