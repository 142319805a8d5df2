"""Proofs, readings and the summary: a verdict follows its evidence, and the words the verdict."""

import os
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from selrate.audit.ledger import Ledger
from selrate.audit.probes import probe_rates, variants
from selrate.audit.run import run_audit
from selrate.audit.verdicts import VERDICTS
from selrate.config.audit import Audit, ProbeRates
from selrate.pipeline.locations import PROJECT
from selrate.studies.study import SubsetStudy
from selrate.support.tables import read_table

READINGS = {"a": {"study": {"sigma": 2}}, "b": {"study": {"errors": "t5"}}}
PROBES = {"kind": "probe-rates", "readings": READINGS, "probes": {"probe": {"source": "study"}}}
STUDY = SubsetStudy(n=50, p=3, beta=[3, 2])


def audited(rates, *, summary=(), **printed):
    """The claim that a rate is at least a half, given the rate under each reading."""
    table = pd.DataFrame({"reading": list(rates), "rate": list(rates.values())})
    entry = {"location": "§1", "statement": "It is high"}
    entry["measure"] = {"kind": "rate", "of": "probe", "where": {}}
    entries = {"claim": entry | {"claim": ["at least", 0.5]}}
    entries |= {name: entry | {"printed": value} for name, value in printed.items()}
    return run_audit(
        Audit.parse({"questions": {"a": {"question": "How noisy?", "settled_by": "σ"}}}),
        {},
        [Ledger.parse({"paper": "smith", "entries": entries, "summary": summary})],
        tables={"probes": table.assign(probe="probe", n=50, replicates=10**6)},
        described={"probes": PROBES, "study": STUDY.model_dump(mode="json")},
    )


@pytest.mark.parametrize(
    ("rates", "verdict", "depends_on"),
    [
        ([0.4, 0.3, 0.3, 0.2], "differs", ""),
        ([0.4, 0.6, 0.3, 0.6], "undetermined", "a"),
        ([0.4, 0.45, 0.45, 0.6], "undetermined", "a, b"),  # only both together change it
        ([0.4, 0.6, 0.4, 0.4], "undetermined", "a, b"),  # knowing a alone would not settle it
        ([0.6, 0.6, 0.4, 0.4], "undetermined", "b"),
    ],
)
def test_a_verdict_that_a_plausible_reading_changes_is_undetermined(rates, verdict, depends_on):
    findings = audited(dict(zip(["default", "a", "b", "a + b"], rates, strict=True)))
    row = findings.audit.iloc[0]
    assert (row.verdict, row.depends_on) == (verdict, depends_on)
    assert ("settle the readings: σ" in " ".join(findings.summary.text)) == ("a" in depends_on)


def test_a_reading_that_a_printed_number_rules_out_casts_no_doubt():
    findings = audited({"default": 0.4, "a": 0.6, "b": 0.4, "a + b": 0.6}, number="0.40")
    assert list(findings.audit.verdict) == ["differs", "reproduced"]
    ruled_out = findings.readings.set_index("reading").ruled_out_by.to_dict()
    assert ruled_out == {"a": "smith-number", "b": ""}


def test_a_total_stands_under_a_reading_that_adds_a_candidate():
    printed = pd.DataFrame({"candidate": ["a", "b"], "rate": 0.5})
    three = pd.DataFrame({"candidate": [*"abc"], "rate": [0.5, 0.5, 0], "reading": "a"})
    audit = run_audit(
        Audit.parse({"tables": {"smith/table1": {"file": "f.csv", "source": "study"}}}),
        {"f.csv": printed},
        [],
        tables={"study": printed, "probes": three.assign(probe="study")},
        described={"probes": PROBES | {"probes": {"study": {"source": "study"}}}, "study": {}},
    ).audit
    assert audit.set_index("id").verdict["smith-table1-total"] == "reproduced"


def test_readings_are_run_jointly_unless_they_answer_one_question():
    readings = READINGS | {"c": {"study": {"sigma": 3}}, "idle": {"study": {"beta": [3, 2, 0]}}}
    options = ProbeRates.parse(PROBES | {"readings": readings})
    ran = {name: (s.sigma, s.errors) for _, name, s in variants(options, {"study": STUDY})}
    assert list(ran) == ["default", "a", "b", "c", "a + b", "b + c"]
    assert ran["b + c"] == (3, "t5")
    options = options.changed(probes={"probe": {"source": "study", "without": ["a", "c"]}})
    assert [name for _, name, _ in variants(options, {"study": STUDY})] == ["default", "b"]


@pytest.mark.parametrize(
    ("rate", "text"),
    [
        (0.4, "It is only 0.400."),
        (0.5, "§1, “It is high”. Too close to tell: the computed value is 0.5, where the claim"),
    ],
)
def test_a_ledgers_sentence_appears_only_with_its_verdict(rate, text):
    sentence = {"rows": "smith-claim", "verdict": "differs", "text": "It is only {claim}."}
    _opening, said = audited({"default": rate}, summary=[sentence]).summary.text
    assert said.startswith(text)


@pytest.mark.slow
def test_the_summary_owns_up_to_an_edited_table(bench):
    summary = bench.edited("joo_table1.csv", 2, "rate", 0.05).run().summary
    said = " ".join(summary.text)
    assert "All 96" not in said
    assert "Table 1: of 48 cells, 1 is not reproduced." in said
    # The count of cells that differ is no surer than the simulation behind it.
    counted = summary[summary.rows.str.contains("joo-table-rates")]
    assert list(counted.heading) == ["In brief", "Contradicted by simulation"]


@pytest.mark.slow
def test_the_bound_decides_450_promises_on_any_budget_and_states_its_condition(rows):
    proven = rows[(rows.kind == "delivered") & (rows.basis == "proof")]
    assert proven.groupby("location").size().to_dict() == {"Table 1": 160, "Table 2": 290}
    assert set(proven.verdict) == {"differs"}
    assert proven.finding.str.contains("with independent normal predictors").all()
    assert list(proven.shortfall) == pytest.approx(list(proven.published - proven.computed))
    counts = ["chaurasia-bic-sizes-short", "chaurasia-aic-sizes-short", "joo-table-rates"]
    assert list(rows.basis[counts]) == ["proof", "proof", "simulation"]


@pytest.mark.slow
def test_a_bound_is_still_a_bound_as_it_is_printed(rows):
    stated = rows.finding.str.extract(r"the rate is at most (0\.\d+)")[0].dropna().astype(float)
    assert len(stated) > 450
    assert (stated >= rows.computed[stated.index]).all()
    assert (stated < rows.published[stated.index]).all()


@pytest.mark.slow
def test_no_promised_minimum_has_a_margin(rows):
    promises = rows[(rows.kind == "claim") & rows.location.str.contains("§6")]
    assert len(promises) >= 8
    assert (promises.tolerance == 0).all()


@pytest.mark.slow
def test_the_papers_own_limits_rule_out_nested_candidates(bench):
    late = bench.config.analyses["audit_rates"].changed(max_replicates=3000).model_dump()
    late["probes"] = {name: probe for name, probe in late["probes"].items() if name == "iid_late"}
    config = bench.config.model_copy(update={"analyses": {"audit_rates": ProbeRates.parse(late)}})
    tables = bench.tables | {"audit_rates": bench.computed(config, "audit_rates")}
    readings = replace(bench, tables=tables).run(readings=True).readings
    assert "chaurasia-aic-limit-at-eight" in readings.ruled_out_by[0]
    assert set(readings.reading) == {"candidates"}


@pytest.mark.slow
def test_aic_beats_bic_only_at_the_correlation_that_the_text_does_not_give(bench):
    options = bench.config.analyses["audit_rates"]
    probe = {"source": "chaurasia_correlated_normal", "changes": {"n": 20, "p": 4, "p_true": 3}}
    probe["changes"]["replicates"] = 30_000
    options = options.changed(probes={"correlated_three": probe}, max_replicates=30_000)
    tables = bench.tables | {"audit_rates": probe_rates(options, bench.config.studies, seed=0)}
    readings = replace(bench, tables=tables).run(readings=True).readings
    row = readings.set_index(["id", "reading"]).loc["chaurasia-bic-always-leads", "rho"]
    assert (row.verdict, row.alternative_verdict) == ("differs", "reproduced")


def test_the_article_types_no_result():
    source = (PROJECT / "examples/manuscript/manuscript.tex").read_text(encoding="utf-8")
    text = source.partition(r"\begin{document}")[2].partition(r"\begin{thebibliography}")[0]
    assert not re.findall(r"\d\.\d+|(?<![~\w])\d\d+", text.replace("draft of 2006", ""))


@pytest.mark.skipif("SELRATE_AUDIT" not in os.environ, reason="needs the default run's audit.csv")
def test_the_quoted_counts_and_findings_are_those_of_the_default_run():
    path = Path(os.environ["SELRATE_AUDIT"])
    verdicts = read_table(path).verdict
    counts = ", ".join(f"{(verdicts == verdict).sum():,} {verdict}" for verdict in VERDICTS)
    page = (PROJECT / "docs/replication/audit.md").read_text(encoding="utf-8")
    assert counts in " ".join(page.split())

    readme = " ".join((PROJECT / "README.md").read_text(encoding="utf-8").split())
    summary = read_table(path.with_name("summary.csv"))
    openings = summary[summary.heading == "In brief"].groupby("paper").text.agg(" ".join)
    assert len(openings) == 2
    assert [text for text in openings if text not in readme] == []
