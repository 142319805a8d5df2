"""The numbers that a summary or a manuscript may quote, as text by the name of their macro."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from selrate.audit.assumptions import setting_text
from selrate.audit.decisions import Run
from selrate.audit.evidence import Evidence, NoEvidence
from selrate.audit.ledger import Ledger, Value
from selrate.audit.quantities import compute
from selrate.audit.verdicts import VERDICTS
from selrate.support.errors import InputError, under
from selrate.support.wording import close_to

UNKNOWN = "??"  # as LaTeX marks a reference that it cannot resolve
_COLUMNS = ["id", "macro", "text", "computed", "low", "high", "replicates", "quantity", "source"]
_KINDS = {
    "cell": "Cells",
    "penalty": "Penalties",
    "number": "Numbers",
    "claim": "Claims",
    "delivered": "Delivered",
}


def value_table(ledgers: Sequence[Ledger], run: Run) -> pd.DataFrame:
    """A row for each of the ledgers' `values`, with a 95% interval if it is simulated."""
    lines = []
    for ledger in ledgers:
        for name, value in ledger.values.items():
            evidence = Evidence(run, frozenset(value.readings))
            line = {
                "id": f"{ledger.paper}-{name}",
                "macro": ledger.macro(name),
                "text": UNKNOWN,
                "quantity": value.quantity or value.setting or name.replace("-", " "),
            }
            with suppress(NoEvidence), under(f"the ledger of {ledger.paper}, {name}"):
                if evidence.joint <= run.readings.keys():
                    line |= _value(value, evidence)
            lines.append(line | {"source": evidence.sources})
    return pd.DataFrame(lines, columns=_COLUMNS)


def _value(value: Value, evidence: Evidence) -> dict[str, Any]:
    if value.measure is None:
        return {"text": setting_text(_setting(evidence.run.described, value.setting or ""))}
    ours, *others = compute(evidence, 0.05, value.measure)
    if others:
        raise NoEvidence
    found = {"text": typeset(ours.value, value.digits), "computed": ours.value}
    if ours.replicates:
        found |= {"low": ours.low, "high": ours.high, "replicates": ours.replicates}
    return found


def _setting(described: Mapping[str, Any], path: str) -> Any:
    """A whole number in the path is a place in a list: 0 is the first, and -1 the last."""
    name, *keys = path.split(".")
    if name not in described:
        raise InputError(f"the audit reads no {name!r}: {close_to(name, described)}")
    found = described[name]
    try:
        for key in keys:
            found = found[int(key) if isinstance(found, list) else key]
    except (LookupError, TypeError, ValueError):
        raise NoEvidence from None
    return found


def macros(audit: pd.DataFrame, values: pd.DataFrame) -> dict[str, str]:
    """Each entry's computed value, the ledgers' values, then the counts of verdicts.

    The names depend on the ledgers alone.
    """
    named = audit[audit.macro.fillna("") != ""]
    found = {row.macro: typeset(row.computed, row.digits) for row in named.itertuples()}
    found.update(zip(values.macro, values.text, strict=True))
    groups = {"": audit} | {name: audit[audit.kind == kind] for kind, name in _KINDS.items()}
    for name, rows in groups.items():
        found[f"audit{name or 'Rows'}"] = typeset(len(rows), 0)
        for verdict in VERDICTS:
            found[f"audit{name}{verdict.title()}"] = typeset((rows.verdict == verdict).sum(), 0)
    return found


def typeset(value: float, digits: int) -> str:
    if not math.isfinite(value):
        return UNKNOWN
    return f"{value:z,.{digits}f}".replace("-", "−")
