"""The report of a quick run, in a browser, against the files that it describes."""

import hashlib
import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from programs import output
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
    assert {link[link.index("#") :] for link in links} <= set(targets)
    assert len(targets) == len(set(targets))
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


def test_all_that_differs_but_the_promises_is_one_filter_which_reload_keeps(page, audit):
    page.select_option("[name=verdict]", "differs")
    page.select_option("[name=kind]", label="All but promised reliabilities")
    wanted = set(audit.query("verdict == 'differs' and kind != 'delivered'").id)
    assert listed(page) == wanted != set()
    page.reload()
    assert page.input_value("[name=verdict]") == "differs" and listed(page) == wanted
    page.click("#clear")
    assert "?" not in page.url and page.input_value("[name=kind]") == ""
    page.go_back()
    expect(page.locator("[name=kind]")).to_have_value("not-delivered")
    assert listed(page) == wanted


def test_text_finds_one_table_and_numbers_as_the_page_rounds_and_signs_them(page, audit):
    page.fill("[name=text]", "Table 1")
    found = audit[audit.id.isin(listed(page))]
    assert set(audit.id[audit.location == "Table 1"]) <= set(found.id)
    assert not found.location.eq("Table 2").any()
    for text in ("−0.56", "-0.56", "−0.6"):  # eq. 9 at n = 20 and p = 12 is −0.5557
        page.fill("[name=text]", text)
        assert "chaurasia-curve-minimum" in listed(page)


def test_it_opens_with_each_papers_title_and_findings_which_lead_to_their_rows(page, quick):
    summary = pd.read_csv(quick / "results/audit/summary.csv")
    for name, paper in selrate.load_config().publications.items():
        text = page.inner_text(f"#paper-{name}")
        for words in (paper.title, *summary.text[summary.paper == name], *paper.symbols):
            assert words in text
    assert page.locator("main > section").first.get_attribute("id") == "summary"
    last = summary.dropna().iloc[-1]
    page.locator(".evidence").last.click()
    assert listed(page) == set(last.rows.split(", ")) and last.text in page.inner_text("#behind")


def test_the_main_claims_lead_the_list(page, audit):
    main = {f"claim-{name}" for name in audit.id[audit.headline]}
    ids = page.locator("#ledger tbody tr").evaluate_all("rows => rows.map(row => row.id)")
    assert set(ids[: len(main)]) == main


def test_a_failed_claim_is_marked_as_the_papers_and_followed_by_our_finding(page, audit):
    claim = audit.query("kind == 'claim' and verdict == 'differs'").iloc[0]
    text = " ".join(page.text_content(f"#claim-{claim.id}").split())
    assert f"says: {claim.statement} We find: {claim.finding}" in text


def test_the_counts_are_the_csvs_and_lead_to_its_rows(page, audit):
    read = "all => all.map(a => [...new URLSearchParams(a.search).values(), +a.text])"
    shown = {tuple(row[:3]): row[3] for row in page.eval_on_selector_all("#counts a", read)}
    assert shown == audit.groupby(["paper", "kind", "verdict"]).size().to_dict()
    page.click("#counts a[href*='paper=joo&kind=number&verdict=explained']")
    assert listed(page) == set(
        audit.query("paper == 'joo' and kind == 'number' and verdict == 'explained'").id
    )


@pytest.mark.parametrize("link", ["td a", "a[href^='#job-']"])
def test_back_and_reload_return_to_the_same_place_under_the_same_filter(page, link):
    page.select_option("[name=verdict]", "explained")
    page.click("nav a[href='#exhibits-joo']")
    before, link = listed(page), page.locator(f'[id="exhibit-chaurasia/table1"] {link}').last
    link.scroll_into_view_if_needed()
    here = f"Math.abs(scrollY - {page.evaluate('scrollY')}) < 3"
    link.click()
    target = page.locator(f'[id="{page.url.partition("#")[2]}"]')
    expect(target).to_be_in_viewport()
    assert page.input_value("[name=verdict]") == "explained"
    page.go_back()
    page.wait_for_function(f"() => {here}", timeout=5000)
    assert listed(page) == before
    page.reload()
    page.wait_for_function(f"() => {here}", timeout=5000)
    page.go_forward()
    expect(target).to_be_in_viewport()


def test_a_print_has_every_claim_config_path_and_checksum_even_after_a_click(
    page, audit, quick, tmp_path
):
    page.locator('[id="exhibit-joo/table2"] td a').last.click()
    page.pdf(path=tmp_path / "print.pdf")
    text = "".join(output("pdftotext", "-raw", tmp_path / "print.pdf", "-").split())
    path = "results/rates/joo_three.csv"
    digest = hashlib.sha256((quick / path).read_bytes()).hexdigest()
    macros = audit.macro[audit.kind.isin(["claim", "number"])].dropna()
    assert [fact for fact in (path, digest, "sigma:0.15", *macros) if fact not in text] == []
    assert page.locator("#provenance details[open]").count() == 0


def test_a_table_is_one_tab_stop_whose_cells_look_like_links(page):
    cells = page.locator('[id="exhibit-joo/table1"] td a')
    cells.first.focus()
    for key in ("ArrowDown", "ArrowRight"):
        page.keyboard.press(key)
    expect(cells.nth(7)).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_attribute("href", re.compile("#source-"))
    expect(cells.first.locator(".computed")).to_have_css("text-decoration-line", "underline")


def test_on_a_phone_a_figure_can_be_enlarged_and_a_table_keeps_its_row_labels(page):
    page.set_viewport_size({"width": 390, "height": 800})
    figure = page.locator('[id="exhibit-chaurasia/figure1"]')
    figure.get_by_role("button", name="Enlarge").click()
    assert figure.locator("img").bounding_box()["width"] > 2 * 390
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    table = page.locator('[id="exhibit-joo/table1"]')
    labels = table.locator("tbody tr").first.locator("th").all()
    places = [label.bounding_box()["x"] for label in labels]
    assert table.locator(".scroll").evaluate("box => (box.scrollLeft = 999, box.scrollLeft)") > 100
    assert [label.bounding_box()["x"] for label in labels] == pytest.approx(places, abs=1)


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
    expect(page.locator(f"{ROWS}.asked")).to_be_in_viewport()
    page.click(f"{ROWS}.asked a[href='#source-joo_three']")
    expect(page.locator("#source-joo_three pre")).to_be_in_viewport()
    digest = hashlib.sha256((quick / "results/rates/joo_three.csv").read_bytes()).hexdigest()
    for fact in ("replicates: 1000\n", "sigma: 0.15", "seed 0", "scripts/merge.py", digest):
        assert fact in page.inner_text("#source-joo_three")


def test_lists_the_verdicts_that_a_reading_changes_and_the_separated_studies(page, quick):
    for name, rows in pd.read_csv(quick / "results/audit/readings.csv").groupby("reading"):
        changed = (rows.verdict != rows.alternative_verdict).sum()
        assert page.locator(f"#reading-{name.replace(' + ', '-and-')} tbody tr").count() == changed
    for path in (quick / "results/rates").glob("*.csv"):
        troubled = pd.read_csv(path)[["failed", "separated"]].any(axis=None)
        assert page.locator(f"#troubles a[href='#source-{path.stem}']").count() == troubled
