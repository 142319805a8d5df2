"""The report of a quick run, in a browser, against the files that it describes."""

import hashlib

import pandas as pd
import pytest
from playwright.sync_api import expect
from throwaway import QUICK, Folder

import selrate

ROWS = "#ledger tbody tr"


@pytest.fixture
def page(visit, quick):
    return visit(quick / "results/report.html")


@pytest.fixture(scope="module")
def audit(quick):
    return pd.read_csv(quick / "results/audit/audit.csv")


def listed(page):
    """The ids of the claims that a reader sees after asking for all that match."""
    if page.is_visible("#more"):
        page.click("#more")
    seen = "rows => rows.filter(row => row.offsetHeight).map(row => row.id)"
    return {name.removeprefix("claim-") for name in page.eval_on_selector_all(ROWS, seen)}


def test_shows_every_exhibit_with_its_caption_and_marks_the_extensions(page):
    for name, exhibit in selrate.load_config().exhibits.items():
        text = page.text_content(f'[id="exhibit-{name}"]:has(img, table) figcaption')
        assert exhibit.caption in text
        assert ("selrate's own" in text) == name.startswith("extensions/")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 500)")


def test_every_link_leads_somewhere_and_the_page_fits_a_phone(page, quick):
    links = set(page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))"))
    targets = page.eval_on_selector_all("[id]", "all => all.map(element => '#' + element.id)")
    assert links <= set(targets) and len(targets) == len(set(targets))
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert (quick / "results/report.html").stat().st_size < 4e6


def test_a_quick_run_says_so(page):
    assert "config/quick.yaml" in page.inner_text("#overlaid")
    assert "20 replicates" in page.inner_text('[id="exhibit-chaurasia/figure1"]')


def test_filters_select_the_rows_of_the_csv(page, audit):
    assert 0 < page.locator(f"{ROWS}:visible").count() < 50
    wanted = audit
    for column, value in {"kind": "number", "paper": "joo", "verdict": "explained"}.items():
        page.select_option(f"[name={column}]", value)
        wanted = wanted[wanted[column] == value]
        assert listed(page) == set(wanted.id) != set()
    page.fill("[name=text]", wanted.id.iloc[0].upper())
    assert wanted.id.iloc[0] in listed(page) < set(wanted.id)
    page.fill("[name=text]", "no such words (.*")
    assert listed(page) == set()


def test_the_summary_counts_the_csv_and_leads_to_its_rows(page, audit):
    read = "all => all.map(a => [a.dataset.paper, a.dataset.kind, a.dataset.verdict, +a.text])"
    shown = {tuple(row[:3]): row[3] for row in page.eval_on_selector_all("#counts a", read)}
    assert shown == audit.groupby(["paper", "kind", "verdict"]).size().to_dict()
    assert page.locator("#findings li").count() == audit.headline.sum() > 0
    page.click("#counts a[data-paper=joo][data-kind=number][data-verdict=explained]")
    assert listed(page) == set(
        audit.query("paper == 'joo' and kind == 'number' and verdict == 'explained'").id
    )


def test_a_cell_shows_both_values_and_a_sign_where_they_differ(page, audit):
    read = "all => all.map(a => [a.hash, ...[...a.childNodes].map(node => node.textContent)])"
    shown = {link: texts for link, *texts in page.eval_on_selector_all(".exhibit a", read)}
    cells = audit[(audit.kind == "cell") & audit.row.notna()]  # a quick run leaves some out
    assert len(shown) == len(cells) and cells.verdict.nunique() > 1
    for cell in cells.itertuples():
        *texts, sign = shown[f"#claim-{cell.id}"]
        values = [float(text.replace("—", "nan")) for text in texts]
        assert values == pytest.approx([cell.computed, cell.published], abs=5.1e-4, nan_ok=True)
        assert bool(sign) == (cell.verdict != "reproduced")


def test_a_narrowed_table_pairs_each_cell_with_its_own_published_value(visit, quick, tmp_path):
    changes = "exhibits={joo/table2: {where: {criterion: bic}}, joo/table1: {value: high}}"
    folder = Folder(quick).copy(tmp_path)
    folder.run("results/report.html", *QUICK, "--config", changes)
    page = visit(folder / "results/report.html")
    audit = pd.read_csv(folder / "results/audit/audit.csv", index_col="id")
    read = "all => all.map(a => [a.hash, +a.firstChild.textContent])"
    shown = dict(page.eval_on_selector_all('[id="exhibit-joo/table2"] td a', read))
    assert len(shown) == 12
    for link, value in shown.items():
        assert "-bic-" in link
        assert value == pytest.approx(audit.computed[link.removeprefix("#claim-")], abs=5.1e-4)
    assert page.locator('[id="exhibit-joo/table1"] td a').count() == 0


def test_a_cell_leads_to_its_config_code_and_checksum(page, quick):
    page.select_option("[name=paper]", "chaurasia")  # hides the row that the cell links to
    page.locator('[id="exhibit-joo/table2"] td a').last.click()
    expect(page.locator(f"{ROWS}:target")).to_be_in_viewport()
    page.click(f"{ROWS}:target a[href='#source-joo_three']")
    expect(page.locator("#source-joo_three pre")).to_be_in_viewport()
    digest = hashlib.sha256((quick / "results/rates/joo_three.csv").read_bytes()).hexdigest()
    for fact in ("replicates: 1000\n", "sigma: 0.15", "seed 0", "scripts/merge.py", digest):
        assert fact in page.inner_text("#source-joo_three")


def test_lists_the_verdicts_that_a_reading_changes_and_the_separated_studies(page, quick):
    for name, rows in pd.read_csv(quick / "results/audit/readings.csv").groupby("reading"):
        changed = (rows.verdict != rows.alternative_verdict).sum()
        assert page.locator(f"#reading-{name} tbody tr").count() == changed
    for path in (quick / "results/rates").glob("*.csv"):
        troubled = pd.read_csv(path)[["failed", "separated"]].any(axis=None)
        assert page.locator(f"#troubles a[href='#source-{path.stem}']").count() == troubled
