"""The cross-check's place in the report."""

import pandas as pd
from playwright.sync_api import expect

# A plugin plants the fault, so that the engine's jobs and the cross-check all run with it.
FAULT = """
from selrate.studies import criteria

criteria.BUILT_IN["aic"] = ("AIC", "1.5")
"""
OVERLAY = """
papers: false
plugins: [fault.py]
studies:
  chaurasia_t5: {beta: [1], n: 20, p: 3, errors: t5, replicates: 10}
  chaurasia_laplace: {beta: [1], n: 20, p: 3, intercept: 0, replicates: 10}
"""


def test_agreement_is_on_the_first_screen_and_links_to_its_section(quick, visit):
    page = visit(quick / "results/report.html")
    checks = len(pd.read_csv(quick / "results/audit/crosscheck.csv"))
    expect(page.locator("#crosschecked")).to_be_in_viewport()
    said = f"Our results match a second, plain implementation in all {checks:,} checks."
    assert page.inner_text("#crosschecked").strip() == said
    page.click("#crosschecked a")
    expect(page.locator("#crosscheck h2")).to_be_in_viewport()


def test_a_disagreement_leads_and_a_study_beyond_the_plain_code_is_named(empty, visit):
    (empty / "fault.py").write_text(FAULT)
    (empty / "faulty.yaml").write_text(OVERLAY)
    empty.run("--configfile", "faulty.yaml")
    page = visit(empty / "results/report.html")
    assert page.locator("p").first.inner_text().startswith("Do not rely on these results.")
    section = page.inner_text("#crosscheck")
    assert "chaurasia_t5, n = 20, p = 3, p* = 1, AIC: the engine's choice" in section
    assert "BIC" not in section
    assert "not checked: its `intercept`" in page.inner_text("tr:has-text('not checked')")
