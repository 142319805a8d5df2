"""The numbers that a manuscript may quote, as plain text by the name of their macro."""

import math

import pandas as pd

from selrate.audit.verdicts import VERDICTS

UNKNOWN = "??"  # as LaTeX marks a reference that it cannot resolve
_KINDS = {
    "cell": "Cells",
    "penalty": "Penalties",
    "number": "Numbers",
    "claim": "Claims",
    "delivered": "Delivered",
}


def macros(audit: pd.DataFrame) -> dict[str, str]:
    """Each ledger entry's computed value, then the counts. The names depend on the ledger alone."""
    named = audit[audit.macro.fillna("") != ""]
    found = {row.macro: typeset(row.computed, row.digits) for row in named.itertuples()}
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


def tally(audit: pd.DataFrame) -> str:
    """The counts of verdicts, in the words that the README and docs/audit.md quote."""
    return ", ".join(f"{(audit.verdict == verdict).sum():,} {verdict}" for verdict in VERDICTS)
