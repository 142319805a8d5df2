"""The audit, arranged for the report: each paper's findings, then every claim behind them."""

import re

import pandas as pd

from selrate.config.audit import Publication
from selrate.config.style import Style
from selrate.render.figures.agreement import draw_agreement
from selrate.render.fonts import set_type
from selrate.render.formats import pixels
from selrate.render.report.images import embedded
from selrate.render.report.results import Record, Results, records
from selrate.render.style import styled

# In the order of the report's list: what takes reading comes before the tables' many cells.
KINDS = {
    "claim": "Claims in the text",
    "number": "Numbers in the text",
    "penalty": "Penalties",
    "cell": "Table cells",
    "delivered": "Promised reliabilities",
}


def describe_audit(results: Results) -> Record | None:
    if results.audit is None or results.readings is None or results.summary is None:
        return None
    ranks = {kind: rank for rank, kind in enumerate(KINDS)}
    by_kind = results.audit.sort_values("kind", key=lambda kinds: kinds.map(ranks), kind="stable")
    audit = by_kind.sort_values("headline", ascending=False, kind="stable")
    claims: dict[str, Record] = {
        row["id"]: row
        | {"sources": _names(row["source"]), "readings": _names(row["depends_on"]), "findings": []}
        for row in records(audit)
    }
    findings: list[Record] = [
        row | {"number": number, "rows": _ids(row["rows"])}
        for number, row in enumerate(records(results.summary), 1)
    ]
    for finding in findings:
        for name in finding["rows"]:
            claims[name]["findings"].append(finding["number"])
    return {
        "openings": {
            name: _opening(results.papers[name], [f for f in findings if f["paper"] == name])
            for name in results.audit.paper.unique()
        },
        "kinds": {kind: label for kind, label in KINDS.items() if kind in set(audit.kind)},
        "claims": claims,
        "counts": _counts(by_kind),
        "readings": _readings(results.readings),
        "agreement": _agreement(results, by_kind),
    }


def _opening(paper: Publication, findings: list[Record]) -> Record:
    """Its findings by heading, each with the symbols that it is the first to use."""
    symbols = dict(paper.symbols)
    headings: dict[str, list[Record]] = {}
    for finding in findings:
        explained: dict[str, str] = {}
        texts = [finding["text"]]
        for text in texts:  # an explanation may use symbols of its own
            for name in [name for name in symbols if _uses(text, name)]:
                explained[name] = symbols.pop(name)
                texts.append(explained[name])
        headings.setdefault(finding["heading"], []).append(finding | {"symbols": explained})
    return {"headings": headings, "symbols": symbols}


def _uses(text: str, symbols: str) -> bool:
    """Any of `w, k, c`. "Eqs. 8 and 9" uses `eq. 9`, and `a` before a word is the article."""
    text = re.sub(r"\b[Ee]qs?\. (\d+)(?: and (\d+))?", r"eq. \1 eq. \2", text)
    text = re.sub(r"\ba (?=\w)", "", text)
    return any(
        re.search(rf"(?<![\w'’*]){re.escape(symbol)}(?![\w*(])", text)
        for symbol in symbols.split(", ")
    )


def _counts(audit: pd.DataFrame) -> dict[str, dict[str, dict[str, int]]]:
    """Rows by paper, kind and verdict, in the audit's order."""
    counts: dict[str, dict[str, dict[str, int]]] = {}
    for (paper, kind, verdict), rows in audit.groupby(["paper", "kind", "verdict"], sort=False):
        counts.setdefault(paper, {}).setdefault(kind, {})[verdict] = len(rows)
    return counts


def _names(listed: str | None) -> list[str]:
    return re.findall(r"[\w-]+", listed or "")


def _ids(listed: str | None) -> list[str]:
    return listed.split(", ") if listed else []


def _readings(readings: pd.DataFrame) -> dict[str, Record]:
    """Each reading, with the rows that were run again under it and those whose verdict changed."""
    return {
        "-and-".join(_names(name)): (first := records(rows)[0])
        | {
            "rerun": len(rows),
            "changed": records(rows[rows.verdict != rows.alternative_verdict]),
            "ruled_out_by": _refuting(rows, _ids(first["ruled_out_by"])),
            "parts": _names(name),
        }
        for name, rows in readings.groupby("reading", sort=False)
    }


def _refuting(rows: pd.DataFrame, ids: list[str]) -> list[Record]:
    """The printed numbers that rule out a reading, first the one that it moves furthest."""
    found = records(rows[rows.id.isin(ids)])
    return sorted(found, key=lambda row: -abs(row["alternative_computed"] - row["computed"]))


def _agreement(results: Results, audit: pd.DataFrame) -> Record | None:
    # The page has its own width and colours, so the manuscript's style does not apply.
    with styled(style := Style(width=8, font_size=10, dpi=200)):
        if (figure := draw_agreement(audit, results.papers, style)) is None:
            return None
        set_type(figure)
        return embedded(pixels(figure))
