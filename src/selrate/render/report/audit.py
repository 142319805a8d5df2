"""The audit, arranged for the report."""

import io
import re

import pandas as pd

from selrate.render.figures.agreement import draw_agreement
from selrate.render.report.images import embedded
from selrate.render.report.results import Record, Results, records
from selrate.render.style import styled
from selrate.specs.style import Style

# In the order of the report's list: what takes reading comes before the tables' many cells.
KINDS = {
    "claim": "Claims in the text",
    "number": "Numbers in the text",
    "penalty": "Penalties",
    "cell": "Table cells",
    "delivered": "Promised reliabilities",
}


def describe_audit(results: Results) -> Record | None:
    if results.audit is None or results.readings is None:
        return None
    audit = results.audit.sort_values("kind", key=lambda k: k.map(list(KINDS).index), kind="stable")
    claims = {
        row["id"]: row | {"sources": _names(row["source"]), "readings": _names(row["depends_on"])}
        for row in records(audit)
    }
    return {
        "kinds": {kind: label for kind, label in KINDS.items() if kind in set(audit.kind)},
        "claims": claims,
        "counts": _counts(results.audit),
        "headlines": [claims[name] for name in results.audit.id[results.audit.headline]],
        "readings": _readings(results.readings),
        "agreement": _agreement(audit),
    }


def _counts(audit: pd.DataFrame) -> dict[str, dict[str, dict[str, int]]]:
    """Rows by paper, kind and verdict, in the audit's order."""
    counts: dict[str, dict[str, dict[str, int]]] = {}
    for (paper, kind, verdict), rows in audit.groupby(["paper", "kind", "verdict"], sort=False):
        counts.setdefault(paper, {}).setdefault(kind, {})[verdict] = len(rows)
    return counts


def _names(listed: str | None) -> list[str]:
    return re.findall(r"[\w-]+", listed or "")


def _readings(readings: pd.DataFrame) -> dict[str, Record]:
    """Each reading, with the rows that were run again under it and those whose verdict changed."""
    return {
        name: records(rows)[0]
        | {"rerun": len(rows), "changed": records(rows[rows.verdict != rows.alternative_verdict])}
        for name, rows in readings.groupby("reading", sort=False)
    }


def _agreement(audit: pd.DataFrame) -> Record | None:
    # The page has its own width and colours, so the manuscript's style does not apply.
    with styled(style := Style(width=8, font_size=10, dpi=200)):
        if (figure := draw_agreement(audit, style)) is None:
            return None
        figure.savefig(file := io.BytesIO(), format="png")
    return embedded(file.getvalue())
