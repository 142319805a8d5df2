"""The plain replication against outside oracles, and the cross-check against planted faults."""

import ast
import json
import re
import sys
from pathlib import Path

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import linprog
from throwaway import ROOT, Folder

import selrate
from selrate.audit.crosscheck import crosscheck, p_value, plain_code
from selrate.audit.plain import SOURCES, notebook_settings
from selrate.search.linear import quick as quick_search
from selrate.search.linear import search
from selrate.studies import criteria, laws

NOTEBOOKS = {
    paper: (ROOT / f"scripts/notebooks/{paper}.py").read_text("utf-8") for paper in SOURCES
}


@pytest.fixture(scope="module")
def plain():
    return plain_code(NOTEBOOKS["chaurasia"])


def described(name, **changes):
    study = selrate.load_config().studies[name].changed(**changes)
    return {name: study.model_dump(mode="json")}


def checked(name, **changes):
    return crosscheck(NOTEBOOKS, described(name, **changes), {}, seed=0)


def disagreeing(table):
    assert table.agrees.notna().all()
    wrong = table[~table.agrees.astype(bool)]
    return set(zip(wrong.check, wrong.criterion, strict=True))


@pytest.mark.parametrize("paper", SOURCES)
def test_a_notebook_imports_nothing_from_selrate(paper):
    cells = jupytext.reads(NOTEBOOKS[paper], "py:percent").cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assert "import numpy" in code
    assert "selrate" not in code


def test_the_default_config_is_covered_in_full():
    sources = selrate.load_config().sources
    for paper, names in SOURCES.items():
        found = notebook_settings(paper, {n: sources[n].model_dump(mode="json") for n in names})
        assert [*found["studies"], *found.get("tables", ())] == list(names)
        assert all(len(s["cells"]) >= 3 for s in found["studies"].values() if "cells" in s)


def test_figure_3_follows_the_configs_study(monkeypatch):
    shown = []
    monkeypatch.setattr(plt, "show", lambda: shown.append(plt.gcf()))
    # Signals this weak are never both found, where the paper's nearly always are.
    keys = described("chaurasia_iid_normal", beta=[1e-4] * 4, replicates=10)
    names = {}
    for cell in jupytext.reads(NOTEBOOKS["chaurasia"], "py:percent").cells:
        if "settings" in cell.metadata.get("tags", ()):
            names |= notebook_settings("chaurasia", keys)
        elif cell.cell_type == "code":
            exec(re.sub(r"(?m)^%.*", "", cell.source), names)
    (figure,) = shown
    plt.close(figure)
    points = [line.get_ydata() for line in figure.axes[1].lines if line.get_marker() != "None"]
    assert len(points) == 3
    assert np.mean(points) < 0.05


def test_plain_linear_deviances_are_those_of_least_squares(plain):
    rng = np.random.default_rng(0)
    x, y = rng.exponential(size=(3, 12, 4)), rng.normal(size=(3, 12))
    for j, found in enumerate(plain.linear_deviances(x, y)):
        sums = [sm.OLS(y[j], x[j][:, subset]).fit().ssr for subset in plain.subsets(4)[1:]]
        assert found == pytest.approx(12 * np.log(np.array([y[j] @ y[j], *sums]) / 12))


def test_plain_logistic_deviances_are_statsmodels_or_zero_if_a_linear_program_separates(plain):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 20, 3))
    y = 1.0 * (x @ [3, 2, 1] + rng.standard_t(5, (40, 20)) > 0)
    found = plain.logistic_deviances(x, y)[:, -1]
    assert 5 < np.sum(found == 0) < 35
    for rows, response, deviance in zip(x, y, found, strict=True):
        signed = rows * (2 * response - 1)[:, None]
        if linprog(np.zeros(3), -signed, -np.ones(20), bounds=(None, None)).success:
            assert deviance == 0
        else:
            fit = sm.GLM(response, rows, sm.families.Binomial()).fit()
            assert deviance == pytest.approx(fit.deviance, abs=1e-6)


def test_plain_gamma_predictors_have_the_papers_law(plain):
    study = {"design": "correlated-gamma", "rho": 0.85}
    x = plain.draw_X(study, 1, 200_000, 2, np.random.default_rng(0))[0]
    assert stats.kstest(x[:, 0], stats.expon(scale=2).cdf).pvalue > 0.001
    assert np.corrcoef(x.T)[0, 1] == pytest.approx(0.85, abs=0.005)


@pytest.mark.parametrize(("first", "second"), [(0, 0), (0, 9), (40, 60), (55, 55), (100, 93)])
def test_the_p_value_is_fishers(first, second):
    expected = stats.fisher_exact([[first, 100 - first], [second, 100 - second]]).pvalue
    assert p_value(first / 100, second / 100, 100) == pytest.approx(expected)


@pytest.mark.slow
def test_a_sound_engine_agrees_and_the_rates_share_one_false_alarm():
    table = checked("chaurasia_t5", n=20, p=5)
    assert disagreeing(table) == set()
    rates = table[table.check == "rate"]
    assert set(rates.replicates) == {10_000}
    assert rates.limit.sum() == pytest.approx(0.001)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("chaurasia_t5", {"n": 20, "p": 5}),
        ("chaurasia_logistic_t5", {"n": 20, "p": 5, "replicates": 50}),
        ("joo_three", {"n": 50}),
    ],
)
def test_it_catches_a_wrong_penalty(name, changes, monkeypatch):
    monkeypatch.setitem(criteria.BUILT_IN, "bic", ("BIC", "log(0.75 * n) / 2"))
    found = disagreeing(checked(name, **changes))
    assert ("choice", "bic") in found
    assert {criterion for _, criterion in found} == {"bic"}


@pytest.mark.slow
def test_it_catches_a_wrong_law(monkeypatch):
    standard = laws.ERRORS["t5"]
    rescaled = laws.ErrorLaw(lambda draw, n: standard.draw(draw, n) / standard.variance**0.5, 1)
    monkeypatch.setitem(laws.ERRORS, "t5", rescaled)
    assert disagreeing(checked("chaurasia_t5", n=20, p=5)) == {("rate", "aic"), ("rate", "bic")}


@pytest.mark.slow
def test_it_catches_a_wrong_pruning_rule(monkeypatch):
    source = Path(quick_search.__file__).read_text("utf-8")
    assert source.count("if slack < 0:") == 1
    # The search now also prunes a subtree that could win only narrowly. Nothing is cached.
    eager = source.replace("if slack < 0:", "if slack < 0.3:").replace("@entry", "@njit")
    names = {"__name__": quick_search.__name__}
    exec(f"from numba import njit\n{eager}", names)
    monkeypatch.setattr(search, "search_quickly", names["search_quickly"])
    found = disagreeing(checked("chaurasia_t5", n=20, p=5))
    assert {("choice", "aic"), ("choice", "bic")} <= found


def test_it_catches_a_wrong_sample_size():
    name = "chaurasia_aic_sizes"
    keys = selrate.load_config().analyses[name].model_dump(mode="json")
    keys |= {"p": [2, 10, 11], "reliability": [0.4]}
    engine = pd.DataFrame({"p": [2, 10, 11], "reliability": 0.4, "n": [None, 49, 51]})
    table = crosscheck(NOTEBOOKS, {name: keys}, {name: engine}, seed=0)
    assert table.agrees.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        ("chaurasia_t5", "intercept", 0),
        ("chaurasia_t5", "errors", "gumbel"),
        ("chaurasia_t5", "candidates", "nested"),
        ("chaurasia_t5", "criteria", ["bic=log(n)"]),
        ("chaurasia_t5", "methods", ["lasso-bic"]),
        ("chaurasia_t5", "vary", {"sigma": [1, 2]}),
        ("chaurasia_t5", "n", 5000),
        ("chaurasia_t5", "p", 15),
        ("chaurasia_correlated_normal", "covariance", "ar1"),
        ("chaurasia_correlated_gamma", "correlation", "latent"),
        ("chaurasia_logistic_t5", "response", "bernoulli"),
        ("joo_two", "errors", "t5"),
        ("joo_two", "candidates", {"spline": {"knots": 3}, "quadratic": {"terms": [1, "x"]}}),
        ("joo_two", "cases", [{"truth": "T1", "mean": "x", "x": [1, 3], "best": "spline"}]),
    ],
)
def test_a_study_beyond_the_plain_code_is_not_checked(name, key, value):
    (row,) = checked(name, **{key: value}).itertuples()
    assert row.check == "not checked"
    assert pd.isna(row.agrees)
    assert f"`{key}`" in row.note


def test_listing_the_replicates_leaves_a_study_checked():
    listed = notebook_settings("chaurasia", described("chaurasia_t5", per_replicate=True))
    assert listed == notebook_settings("chaurasia", described("chaurasia_t5"))


@pytest.mark.parametrize("names", [("joo_two", "chaurasia_t5"), ("chaurasia_t5", "joo_two")])
def test_a_study_of_the_other_papers_kind_is_not_checked(names):
    name, other = names
    table = crosscheck(NOTEBOOKS, {name: described(other)[other]}, {}, seed=0)
    assert table.check.tolist() == ["not checked"]


@pytest.mark.slow
def test_the_plain_code_follows_an_overlays_numbers():
    changes = {"n": 15, "p": 4, "beta": [1, -0.3], "p_true": 2, "rho": 0.4, "sigma": 2}
    assert disagreeing(checked("chaurasia_correlated_gamma", **changes)) == set()


def test_a_build_agrees_and_its_notebook_has_the_configs_settings(quick):
    table = pd.read_csv(quick / "results/audit/crosscheck.csv")
    assert table.agrees.dtype == bool
    assert table.agrees.all()
    assert set(table.study) == {name for names in SOURCES.values() for name in names}
    assert len(table.query("paper == 'joo' and check == 'rate'")) == 96

    cells = json.loads((quick / "results/notebooks/joo.ipynb").read_bytes())["cells"]
    (settings,) = (cell for cell in cells if "settings" in cell["metadata"].get("tags", ()))
    studies = ast.literal_eval(ast.parse("".join(settings["source"])).body[0].value)
    assert studies["joo_two"]["replicates"] == 1000


@pytest.mark.slow
@pytest.mark.parametrize(("agrees", "status"), [("True", 0), ("False", 1), ("", 1)])
def test_ci_fails_unless_every_row_agrees(agrees, status, tmp_path):
    script = (ROOT / ".ci/run").read_text("utf-8")
    (step,) = re.findall(r"<<'PYTHON'\n(.*?)^PYTHON$", script, re.DOTALL | re.MULTILINE)
    (path := tmp_path / "results/audit/crosscheck.csv").parent.mkdir(parents=True)
    path.write_text(f"study,agrees\none,True\nother,{agrees}\n")
    Folder(tmp_path).call(sys.executable, "-c", step, status=status)
