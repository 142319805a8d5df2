"""A cell in which every fit failed shows as failed, and names the method, wherever it is shown."""

import numpy as np
import pytest
from throwaway import ROOT

import selrate
from selrate.config.context import context_of
from selrate.render.figures import drawing
from selrate.render.report.fits import fitting_troubles
from selrate.render.report.results import Results
from selrate.render.tables import tabulate


def fussy(x, y, rng):
    if len(y) < 30:
        raise ValueError("too few rows")
    return np.array([True, False, False])


STUDY = {"n": [20, 40], "p": 3, "beta": 1, "measures": ["size", "inclusion"], "replicates": 20}
STUDY["methods"] = ["bic", {"name": "fussy", "label": "Fussy", "python": fussy}]
NOTE = "Every fit of Fussy failed in 1 cell"


@pytest.fixture(scope="module")
def tables():
    found = selrate.evaluate(selrate.SubsetStudy(**STUDY))
    return {"s": found.rates, "measures/s": found.measures, "differences/s": found.differences}


def made(tables, **keys):
    exhibits = {"shown": {"source": "s"} | keys}
    config = selrate.load_config({"papers": False, "studies": {"s": STUDY}, "exhibits": exhibits})
    exhibit = config.exhibits["shown"]
    given = exhibit.model_dump(), tables, context_of(exhibit, config.sources)
    if exhibit.tabular:
        return tabulate(*given, ROOT / "workflow/templates/table.tex.j2")
    with drawing(*given, config.style) as figure:
        return figure


def words(figure):
    return " ".join(text.get_text() for text in figure.texts).replace("\n", " ")


@pytest.mark.parametrize(
    ("keys", "failed"),
    [
        ({}, [[False, True], [False, False]]),
        ({"value": "overfit"}, [[False, True], [False, False]]),
        ({"value": "size"}, [[False, True], [False, False]]),
        ({"value": "correct"}, [[False, True], [False, False]]),
        ({"versus": "bic"}, [[True], [False]]),
        ({"versus": "fussy"}, [[True], [False]]),
    ],
)
def test_in_a_table(tables, keys, failed):
    rows, latex, layout = made(tables, kind="table", rows="n", columns="method", **keys)
    assert [[cell["text"] == "failed" for cell in row[1:]] for row in layout["body"]] == failed
    assert NOTE in latex
    assert {"failure", "all_failed"} & set(rows)


def test_a_table_of_the_failures_still_counts_them(tables):
    *_, layout = made(tables, kind="table", rows="n", columns="method", value="failed")
    assert [cell["text"] for cell in layout["body"][0]] == ["20", "0", "20"]


def test_in_a_macro(tables):
    macros = {"small": {"where": {"n": 20}}, "large": {"where": {"n": 40}}}
    rows, *_ = made(tables, kind="numbers", where={"method": "fussy"}, macros=macros)
    assert rows.text.tolist() == ["failed", "1.000"]
    assert NOTE in rows.meaning[0]


@pytest.mark.parametrize("keys", [{}, {"y": ["rate", "size"]}, {"versus": "fussy"}])
def test_in_curves(tables, keys):
    figure = made(tables, kind="curves", **keys)
    *_, mark, line = (line for line in figure.axes[0].lines if line.get_zorder())
    assert mark.get_xdata().tolist() == [20]
    assert np.isnan(line.get_ydata()).tolist() == [True, False]
    assert f"{NOTE}, marked F" in words(figure)


@pytest.mark.parametrize("kind", ["curves", "inclusion"])
def test_in_a_figure_of_nothing_else(tables, kind):
    figure = made(tables, kind=kind, where={"n": 20, "method": "fussy"})
    assert NOTE in words(figure)
    assert kind == "curves" or [text.get_text() for text in figure.axes[0].texts] == ["F"] * 3


def test_in_a_figure_of_one_table_in_python(tables):
    assert "Every fit of fussy failed" in words(selrate.figure(tables["measures/s"], y="size"))
    curves = tables["s"].assign(formula=0.5, published=0.5, refitted=0.5)
    assert "Every fit of fussy failed" in words(selrate.figure(curves, "curve-comparison"))
    errors = tables["s"].assign(case="i", setting="a", truth="t", x_low=0, x_high=1)
    errors = errors.assign(method="simulated", error_rate=1 - errors.rate)
    assert "Every fit of fussy failed" in words(selrate.figure(errors, "error-rates"))


def test_in_the_report(tables):
    results = Results({"s": selrate.SubsetStudy(**STUDY)}, {}, tables, {}, {}, {}, {})
    reasons = fitting_troubles(results)[0]["reasons"]
    assert reasons == [f"{NOTE}.", "Fussy, replicate 0: ValueError: too few rows"]
