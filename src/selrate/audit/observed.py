"""Measures that read the tables of studies, analyses and probes."""

from dataclasses import replace
from typing import Any

import pandas as pd

from selrate.audit.evidence import Evidence, Where
from selrate.audit.verdicts import Estimate, critical_z
from selrate.curves.published import published_curve
from selrate.model.schema import close_to
from selrate.specs.audit import Names
from selrate.support.errors import InputError

_KEYS = ("criterion", "design", "truth", "x_low", "n", "p", "p_true", "candidate")
_LABELS = {"p_true": "p* =", "x_low": "x from"}


def rate(
    evidence: Evidence, alpha: float, of: Names, where: Where, column: str = "rate"
) -> list[Estimate]:
    """A simulated proportion."""
    return _rates(_selected(evidence, of, where, column), column, alpha)


def value(evidence: Evidence, of: Names, where: Where, column: str) -> list[Estimate]:
    """A column that has no Monte Carlo error."""
    return _values(_selected(evidence, of, where, column), column)


def contrast(
    evidence: Evidence,
    alpha: float,
    of: Names,
    where: Where,
    by: str,
    pairs: list[tuple[Any, Any]],
    column: str = "rate",
    exact: bool = False,
) -> list[Estimate]:
    """For each pair of values of `by`, the first's column less the second's, in like cells."""
    levels = list(dict.fromkeys(level for pair in pairs for level in pair))
    rows = _selected(evidence, of, where | ({} if by == "design" else {by: levels}), column)
    cells = [_cell(row, without=by) for row in rows.itertuples()]
    estimates = _values(rows, column) if exact else _rates(rows, column, alpha)
    found = dict(zip(zip(rows[by], cells, strict=True), estimates, strict=True))
    return [
        _less(found[one, cell], found[other, cell], f"{cell} ({_label(by)} {one}, less {other})")
        for one, other in pairs
        for cell in dict.fromkeys(cells)
        if (one, cell) in found and (other, cell) in found
    ]


def misfit(evidence: Evidence, alpha: float, of: Names, where: Where) -> list[Estimate]:
    """The simulated rate less eq. 8 or 9."""
    rows, found = _selected(evidence, of, where, "p_true"), []
    for row, ours in zip(rows.itertuples(), _rates(rows, "rate", alpha), strict=True):
        curve = float(published_curve(row.criterion).rate(row.n, row.p, row.p - row.p_true))
        cell = f"{ours.cell} (rate {ours.value:.3f}, equation {curve:.3f})"
        found.append(_less(ours, Estimate.exact(curve), cell))
    return found


def constant(evidence: Evidence, alpha: float, of: Names, where: Where) -> list[Estimate]:
    """A fitted constant of the mean function."""
    rows, found = _selected(evidence, of, where, "estimate"), []
    for row in rows.itertuples():
        # The fit's 95% interval is cut at the constant's bounds, so its longer arm is the true one.
        arm = max(row.estimate - row.low, row.high - row.estimate)
        arm *= critical_z(alpha / len(rows)) / critical_z(0.05)
        interval = row.estimate - arm, row.estimate + arm
        found.append(Estimate(row.estimate, *interval, "", int(row.replicates), fitted=True))
    return found


def _selected(evidence: Evidence, of: Names, where: Where, column: str) -> pd.DataFrame:
    rows = pd.concat([evidence.select(name, where) for name in of])
    if column not in rows:
        raise InputError(f"{of[0]} has no column {column!r}: {close_to(column, rows)}")
    return rows


def _rates(rows: pd.DataFrame, column: str, alpha: float) -> list[Estimate]:
    return [
        Estimate.of_rate(getattr(row, column), row.replicates, alpha / len(rows), _cell(row))
        for row in rows.itertuples()
    ]


def _values(rows: pd.DataFrame, column: str) -> list[Estimate]:
    return [Estimate.exact(getattr(row, column), _cell(row)) for row in rows.itertuples()]


def _less(one: Estimate, other: Estimate, cell: str) -> Estimate:
    low, high = one.low - other.high, one.high - other.low
    return replace(one, value=one.value - other.value, low=low, high=high, cell=cell)


def _label(key: str) -> str:
    return _LABELS.get(key, f"{key} =")


def _cell(row: Any, without: str = "") -> str:
    values = {key: getattr(row, key) for key in _KEYS if key != without and hasattr(row, key)}
    return ", ".join(
        value if isinstance(value, str) else f"{_label(key)} {value:.12g}"
        for key, value in values.items()
    )
