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


@pytest.fixture(scope="module")
def summary(quick):
    return pd.read_csv(quick / "results/audit/summary.csv").fillna("")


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
    files = {link for link in links if link.endswith(".csv")}
    assert len(files) == page.locator("figure[id^=exhibit] img").count()
    assert all((quick / "results" / link).is_file() for link in files)
    links -= files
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


@pytest.mark.parametrize(
    ("text", "statement"),
    [
        ("n=49", r"\bn = 49\b"),
        ("n = 49", r"\bn = 49\b"),
        ("p* = 4", r"p\* = 4\b"),
        ("p=3", r"\bp = 3\b"),
        ("R = 0.4", r"R = 0\.40"),
    ],
)
def test_text_finds_a_setting_and_no_other_value_of_it(page, audit, text, statement):
    page.select_option("[name=paper]", "chaurasia")
    page.fill("[name=text]", text)
    cells = audit[(audit.paper == "chaurasia") & audit.kind.isin(["cell", "delivered"])]
    wanted = set(cells.id[cells.statement.str.contains(statement)])
    assert listed(page) & set(cells.id) == wanted != set()


def test_it_opens_with_both_papers_in_brief_and_then_their_findings(page, summary):
    assert page.locator("main > section").first.get_attribute("id") == "summary"
    for name, paper in selrate.load_config().publications.items():
        said = summary[summary.paper == name]
        opening = said.heading == "In brief"
        assert " ".join([f"{paper.cite}.", *said.text[opening]]) in page.inner_text("#opening")
        for words in (paper.title, *said.text[~opening]):
            assert words in page.inner_text(f"#paper-{name}")


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (390, 844)])
def test_the_first_screen_reaches_both_papers(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    for paper in ("joo", "chaurasia"):
        expect(page.locator(f"#opening a[href='#paper-{paper}']")).to_be_in_viewport(ratio=1)


def test_definitions_are_shown_on_demand(page):
    for name, paper in selrate.load_config().publications.items():
        meanings = page.locator(f"#symbols-{name} dd")
        expect(meanings.first).to_be_hidden()
        page.click(f"#symbols-{name} summary")
        assert meanings.all_inner_texts() == list(paper.symbols.values())


def test_evidence_has_a_sentences_rows_and_every_value_that_it_quotes(page, quick, summary):
    values = pd.read_csv(quick / "results/audit/values.csv", index_col="id", dtype=str)
    findings = summary[(summary.heading != "In brief") & (summary.rows != "")]
    assert (findings.quoted != "").sum() > 3
    for link, finding in zip(page.locator(".evidence").all(), findings.itertuples(), strict=True):
        link.dispatch_event("click")
        rows = page.eval_on_selector_all(f"{ROWS}:not(.outside)", "rows => rows.map(r => r.id)")
        assert set(rows) == {f"claim-{name}" for name in finding.rows.split(", ")}
        assert finding.text in page.inner_text("#behind")
        quoted = values.loc[re.findall(r"[\w-]+", finding.quoted)]
        assert page.locator("#behind dt:visible").all_inner_texts() == list(quoted.text)
        assert all(quantity in page.inner_text("#behind") for quantity in quoted.quantity)


def test_a_menu_after_an_evidence_link_searches_all_the_claims(page, audit):
    page.locator("#paper-joo .evidence").first.click()
    evidence = listed(page)
    assert "the evidence for one sentence" in page.inner_text("#shown")
    page.select_option("[name=paper]", "chaurasia")
    expect(page.locator("#behind")).to_be_hidden()
    assert listed(page) == set(audit.id[audit.paper == "chaurasia"])
    page.go_back()
    expect(page.locator("#behind")).to_be_visible()
    assert listed(page) == evidence
    page.get_by_role("link", name="List all claims").click()
    assert page.inner_text("#shown") == f"{len(audit):,} rows."


@pytest.mark.parametrize("paper", ["joo", "chaurasia"])
def test_the_findings_tallies_are_lines_of_the_table_of_counts(page, paper):
    said = page.inner_text(f"#paper-{paper}")
    for kind, noun in {"claim": "claims", "number": "other numbers"}.items():
        line = page.locator(f"#counts tr:has(a[href*='paper={paper}&kind={kind}'])")
        label, reproduced, *_, total = line.locator("td").all_inner_texts()
        assert label.lower() == noun
        assert f"Of {total} {noun}, {reproduced} are reproduced." in said


@pytest.mark.parametrize("table", ["table1", "table2"])
def test_sizes_that_fall_short_are_marked_and_lead_to_the_corrected_table(page, audit, table):
    exhibit = page.locator(f'[id="exhibit-chaurasia/{table}"]')
    read = "all => Object.fromEntries(all.map(a => [a.hash, a.textContent.includes('↓')]))"
    marked = exhibit.locator("td a").evaluate_all(read)
    short = audit.id[(audit.kind == "delivered") & (audit.verdict == "differs")]
    wanted = {f"#claim-{name.replace('delivered', 'cell')}" for name in short} & set(marked)
    assert {link for link in marked if marked[link]} == wanted
    assert 0 < len(wanted) < len(marked)
    assert f"{len(wanted)} of them" in exhibit.inner_text()

    exhibit.locator("td.short a").first.click()
    page.locator(f"{ROWS}.asked").get_by_role("link", name="falls short").click()
    expect(page.locator(f"{ROWS}.asked")).to_contain_text("Falls short")
    exhibit.get_by_role("link", name="corrected table").click()
    expect(page.locator(f'[id="exhibit-extensions/corrected_{table}"]')).to_be_in_viewport()


@pytest.mark.parametrize("link", [".evidence", '[id="exhibit-joo/table2"] td a'])
def test_back_returns_the_focus_to_the_link(page, link):
    link = page.locator(link).last
    link.focus()
    page.keyboard.press("Enter")
    expect(link).not_to_be_focused()
    page.go_back()
    expect(link).to_be_focused()


def test_the_lists_buttons_hand_the_focus_on(page):
    shown = page.locator(f"{ROWS}:visible").count()
    page.press("#more", "Enter")
    expect(page.locator(ROWS).nth(shown)).to_be_focused()
    page.press("#clear", "Enter")
    expect(page.locator("[name=text]")).to_be_focused()


@pytest.mark.parametrize("table", ["joo/table1", "chaurasia/table2"])
def test_on_a_phone_nothing_hides_the_focused_cell(page, table):
    page.set_viewport_size({"width": 390, "height": 800})
    uncovered = """() => {
        const cell = document.activeElement, box = cell.getBoundingClientRect();
        const at = (x) => document.elementFromPoint(x, (box.top + box.bottom) / 2);
        return cell.contains(at(box.left + 2)) && cell.contains(at(box.right - 2));
    }"""
    page.keyboard.press("Tab")
    page.locator(f'[id="exhibit-{table}"] td a').first.focus()
    for key in ["ArrowRight"] * 8 + ["ArrowLeft"] * 8:
        page.keyboard.press(key)
        assert page.evaluate(uncovered)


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
        assert bool(sign.removesuffix("↓")) == (cell.verdict != "reproduced")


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
