"""A user's own study, whose labels are full of what HTML, LaTeX and reST treat as markup."""

import pytest
import yaml
from programs import output, typeset
from throwaway import Folder

CRITERION, CANDIDATE, TRUTH = "a<b & c_1 5%", "</script><b>x", r"$\bad$ #{1}"
CAPTION = "</script><b>not bold</b> & *no* `markup`_ 5% {{ 1 + 1 }}"
CONFIG = {
    "papers": False,
    "title": "</title><b>Mine & yours",
    "style": {"formats": ["pdf"], "dpi": 100},
    "studies": {
        "mine": {
            "aims": CAPTION,
            "n": [20, 40],
            "replicates": 50,
            "criteria": [{"name": "own", "label": CRITERION, "a": "2"}],
            "candidates": {
                "line": {"terms": ["1", "x"], "label": CANDIDATE},
                "flat": {"terms": ["1"], "label": "_flat"},
            },
            "cases": [{"truth": TRUTH, "mean": "x", "x": [0, 1], "best": "line"}],
        }
    },
    "exhibits": {
        "rates": {
            "kind": "table",
            "source": "mine",
            "rows": ["criterion", "n"],
            "columns": ["truth", "candidate"],
            "caption": CAPTION,
        },
        "curves": {"kind": "curves", "source": "mine", "lines": "candidate", "caption": CAPTION},
    },
}
LABELS = (CRITERION, CANDIDATE, TRUTH, "_flat")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("own"))
    (folder / "own.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False))
    folder.run("--configfile", "own.yaml")
    return folder


@pytest.mark.slow
def test_the_report_is_of_that_study_alone_and_its_labels_are_text(visit, folder):
    page = visit(folder / "results/report.html")
    assert page.title() == page.inner_text("h1") == CONFIG["title"]
    assert page.locator("h2").all_inner_texts() == ["Studies", "Exhibits", "Provenance"]
    assert page.get_attribute("#exhibit-curves img", "alt") == CAPTION
    assert page.locator("figcaption b").all_inner_texts() == ["Table 1.", "Figure 1."]
    for text in (*LABELS, CAPTION):
        assert text in page.inner_text("#exhibit-rates")
    for text in (CAPTION, CRITERION, TRUTH, "20, 40", "the penalty 2 for each parameter"):
        assert text in page.inner_text("#study-mine")


@pytest.mark.slow
def test_a_figures_link_gives_its_csv(browser, folder):
    page = browser.new_context(offline=True).new_page()
    page.goto((folder / "results/report.html").as_uri())
    with page.expect_download() as download:
        page.click("#exhibit-curves a.data")
    assert download.value.path().read_bytes() == (folder / "figures/curves.csv").read_bytes()


@pytest.mark.slow
def test_labels_are_text_in_latex(folder, tmp_path):
    printed = typeset((folder / "results/tables/rates.tex").read_text(), tmp_path)
    assert [label for label in LABELS if label not in printed] == []


@pytest.mark.slow
def test_labels_are_text_in_figures(folder):
    printed = output("pdftotext", "-layout", folder / "figures/curves.pdf", "-")
    assert [label for label in LABELS if label not in printed] == []


@pytest.mark.slow
def test_captions_are_text_in_snakemakes_report(browser, folder):
    folder.run("--report", "workflow.html", "--configfile", "own.yaml")
    page = browser.new_context(offline=True).new_page()
    page.goto((folder / "workflow.html").as_uri())
    as_text = "html => new DOMParser().parseFromString(html, 'text/html').body.textContent.trim()"
    captions = page.evaluate(f"Object.values(results).map(result => result.caption).map({as_text})")
    assert captions == [CAPTION] * 2
