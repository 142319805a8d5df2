"""The audit, arranged for the report: each paper's findings, then every claim behind them."""

import pandas as pd

from selrate.audit.readings import JOINT
from selrate.audit.rows import SEPARATOR
from selrate.audit.summary import OPENING
from selrate.config.style import Style
from selrate.render.figures.agreement import draw_agreement
from selrate.render.fonts import set_type
from selrate.render.formats import pixels
from selrate.render.report.images import embedded
from selrate.render.report.results import Record, Results, records
from selrate.render.style import styled

# In the order of the report's list: what takes reading comes before the tables' many cells.
KINDS = {
    "claim": "Claims",
    "number": "Other numbers",
    "penalty": "Penalties",
    "cell": "Table cells",
    "delivered": "Promised reliabilities",
}


def describe_audit(results: Results) -> Record | None:
    if results.audit is None:
        return None
    kinds = pd.Categorical(results.audit.kind, KINDS)
    by_kind = results.audit.iloc[kinds.argsort(kind="stable")]
    claims = _claims(by_kind.sort_values("headline", ascending=False, kind="stable"))
    sentences = _sentences(results.summary, results.values)
    findings = [sentence for sentence in sentences if sentence["heading"] != OPENING]
    for finding in findings:
        for name in finding["rows"]:
            claims[name]["findings"].append(finding["number"])
    return {
        "papers": results.audit.paper.unique(),
        "opening": [sentence for sentence in sentences if sentence["heading"] == OPENING],
        "findings": findings,
        "kinds": {kind: KINDS[kind] for kind in by_kind.kind},
        "claims": claims,
        "counts": _counts(by_kind),
        "readings": _readings(results.readings),
        "agreement": _agreement(results, by_kind),
    }


def _claims(audit: pd.DataFrame) -> dict[str, Record]:
    """The rows by id. A printed sample size also has its `promise`: does it deliver?"""
    claims = {row["id"]: row for row in records(audit)}
    for name, claim in claims.items():
        claim["sources"] = _names(claim["source"])
        claim["readings"] = _names(claim["depends_on"])
        claim["findings"] = []
        if claim["kind"] == "cell":
            claim["promise"] = claims.get(name.replace("-cell-", "-delivered-", 1))
    return claims


def _sentences(summary: pd.DataFrame, values: pd.DataFrame) -> list[Record]:
    """Each with its number, the ids of its rows, and the values that it quotes."""
    by_id = {row["id"]: row | {"sources": _names(row["source"])} for row in records(values)}
    sentences = records(summary)
    for number, sentence in enumerate(sentences, 1):
        sentence["number"] = number
        sentence["rows"] = _names(sentence["rows"])
        sentence["quoted"] = [by_id[name] for name in _names(sentence["quoted"])]
    return sentences


def _counts(audit: pd.DataFrame) -> dict[str, dict[str, dict[str, int]]]:
    """Rows by paper, kind and verdict, in the audit's order."""
    counts: dict[str, dict[str, dict[str, int]]] = {}
    for (paper, kind, verdict), rows in audit.groupby(["paper", "kind", "verdict"], sort=False):
        counts.setdefault(paper, {}).setdefault(kind, {})[verdict] = len(rows)
    return counts


def _names(listed: str | None) -> list[str]:
    return listed.split(SEPARATOR) if listed else []


def _readings(readings: pd.DataFrame) -> dict[str, Record]:
    """Each reading, with the rows that were run again under it and those whose verdict changed."""
    described = {}
    for name, rows in readings.groupby("reading", sort=False):
        reading = records(rows)[0]  # each row repeats the question and its answers
        reading["parts"] = name.split(JOINT)  # several, if the readings were run jointly
        reading["rerun"] = len(rows)
        reading["changed"] = records(rows[rows.verdict != rows.alternative_verdict])
        # The printed numbers that rule it out, first the one that it moves furthest.
        refuting = records(rows[rows.id.isin(_names(reading["ruled_out_by"]))])
        reading["ruled_out_by"] = sorted(
            refuting, key=lambda row: -abs(row["alternative_computed"] - row["computed"])
        )
        described["-and-".join(reading["parts"])] = reading
    return described


def _agreement(results: Results, audit: pd.DataFrame) -> Record | None:
    # The page has its own width and colours, so the manuscript's style does not apply.
    with styled(style := Style(width=8, font_size=10, dpi=200)):
        if (figure := draw_agreement(audit, results.papers, style)) is None:
            return None
        set_type(figure)
        return embedded(pixels(figure))
