"""The report's first words: short, plain, and true of whatever run they open."""

import re

import pandas as pd
import pytest

from selrate.audit.ledger import PLACEHOLDER, Ledger
from selrate.audit.run import run_audit
from selrate.config.audit import Audit
from selrate.pipeline.config import load_config
from selrate.pipeline.locations import published_file
from selrate.support.yamlfiles import read_yaml

SENTENCE = {"rows": "smith-first", "verdict": "reproduced", "text": "It is {first}."}


def opening(first, second, sentences=(SENTENCE,), headline=False):
    """Of a paper that claims two rates to be at least a half."""
    entries = {
        name: {
            "location": "§1",
            "statement": "It is high",
            "measure": {"kind": "rate", "of": "study", "where": {"n": n}},
            "claim": ["at least", 0.5],
            "headline": headline,
        }
        for name, n in {"first": 10, "second": 20}.items()
    }
    summary = run_audit(
        Audit.parse({}),
        {},
        [Ledger.parse({"paper": "smith", "entries": entries, "opening": sentences})],
        tables={
            "study": pd.DataFrame({"n": [10, 20], "rate": [first, second], "replicates": 1000})
        },
        described={"study": {}},
    ).summary
    return " ".join(summary.text[summary.heading == "In brief"])


def test_a_ledgers_opening_stands_alone_while_it_holds():
    assert opening(0.9, 0.1) == "It is 0.900."


@pytest.mark.parametrize(
    ("first", "fate"), [(0.1, "not reproduced"), (0.5, "undecided in this run")]
)
def test_a_sentence_that_fails_gives_way_to_a_count(first, fate):
    assert opening(first, 0.9) == f"Of 2 items checked, 1 is reproduced and 1 is {fate}."


def test_an_opening_cannot_pass_over_a_main_claim_that_fails():
    said = opening(0.9, 0.1, headline=True)
    assert said == "It is 0.900. Of 2 items checked, 1 is reproduced and 1 is not reproduced."


def test_a_paper_without_an_opening_gets_the_count():
    assert opening(0.9, 0.9, sentences=()) == "Of 2 items checked, 2 are reproduced."


def test_the_papers_openings_are_short_and_have_no_symbol():
    config = load_config({})
    ledgers = [Ledger.parse(read_yaml(published_file(name))) for name in config.audit.ledgers]
    texts = [config.publications[ledger.paper].cite for ledger in ledgers]
    texts += [PLACEHOLDER.sub("0", said.text) for ledger in ledgers for said in ledger.opening]
    words = " ".join(texts).split()
    assert 50 < len(words) <= 139  # the cross-check's sentence takes the rest of 150
    plain = r"\(?(a|[A-Za-z'-]{2,}|\d+)\)?[.,:;]?"
    assert [word for word in words if not re.fullmatch(plain, word) or word == "eq."] == []


def test_a_shortfall_from_the_bound_is_called_a_lower_bound():
    ledger = Ledger.parse(read_yaml(published_file("chaurasia_ledger.yaml")))
    texts = [said.text for said in (*ledger.opening, *ledger.summary) if "-shortfall}" in said.text]
    assert len(texts) == 3
    assert all(re.search("at least|lower bound", text) for text in texts)


@pytest.mark.parametrize("name", ["joo_ledger.yaml", "chaurasia_ledger.yaml"])
def test_each_value_that_a_finding_quotes_says_what_it_is(name):
    ledger = Ledger.parse(read_yaml(published_file(name)))
    quoted = {key for said in ledger.summary for key in PLACEHOLDER.findall(said.text)}
    assert [key for key in quoted & ledger.values.keys() if not ledger.values[key].quantity] == []
