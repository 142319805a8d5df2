"""A method, a measure, a family and a paper, each added in one place outside the package."""

import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from oracles import every_model
from scipy.stats import binomtest
from throwaway import ROOT, Folder

import selrate
from selrate.config.exhibits.query import Query
from selrate.render.report.results import Results
from selrate.render.report.studies import describe_studies
from selrate.render.rows import estimates
from selrate.studies.plugins import load_plugins

# The manual's own example.
PAGE = (ROOT / "docs/your-study/extending.md").read_text("utf-8")
PLUGIN = re.search(r"plugin.py <<'END'\n(.*?)\nEND", PAGE, re.S)[1]
STUDY = {"family": "exponential", "beta": [0.5, 0.3], "intercept": 0, "p": 3, "n": 60}
STUDY |= {"methods": ["bic", "screening"], "measures": ["fdr"], "replicates": 30}
CONFIG = f"""
papers: false
plugins: [plugin.py]
studies: {{waits: {STUDY}}}
publications: {{smith: {{title: Waiting for the right model}}}}
exhibits: {{smith/table1: {{kind: table, source: waits, rows: method, value: fdr}}}}
audit:
  tables:
    smith/table1: {{file: printed.csv, source: waits, values: [fdr], digits: 2}}
"""


@pytest.mark.slow
def test_all_four_work_together_in_the_workflow(tmp_path, monkeypatch):
    (tmp_path / "plugin.py").write_text(PLUGIN, encoding="utf-8")
    (tmp_path / "smith.yaml").write_text(CONFIG)
    (tmp_path / "printed.csv").write_text("method,fdr\nbic,0.9\n")
    Folder(tmp_path).run("--configfile", "smith.yaml")

    for table in (selrate.METHODS, selrate.MEASURES, selrate.FAMILIES):
        for name in ("screening", "fdr", "exponential"):
            monkeypatch.setitem(table, name, None)  # so that it is removed afterwards
            del table[name]
    load_plugins([tmp_path / "plugin.py"])
    picks = {"bic": [], "screening": []}
    for sample in selrate.samples(selrate.SubsetStudy(**STUDY), 60):
        x, values = sm.add_constant(sample.x), []
        for _, columns in every_model([-1, 0, 1, 2]):
            fit = sm.GLM(sample.y, x[:, columns], sm.families.Gamma(sm.families.links.Log())).fit()
            values.append(fit.deviance + np.log(60) * len(columns))
        picks["bic"].append(np.argmin(values) >> np.arange(3) & 1)
        picks["screening"].append(abs(np.corrcoef(sample.y, sample.x.T)[0, 1:]) > 2 / np.sqrt(60))
    found = pd.read_csv(tmp_path / "results/measures/waits.csv").set_index(["method", "measure"])
    for method, picked in picks.items():
        picked = np.array(picked, int)
        expected = (picked == [1, 1, 0]).all(axis=1), picked[:, 2] / picked.sum(axis=1).clip(1)
        assert found.value[method].tolist() == pytest.approx(np.mean(expected, axis=1))

    assert "differs" in set(pd.read_csv(tmp_path / "results/audit/audit.csv").verdict)
    assert "Waiting for the right model" in (tmp_path / "results/report.html").read_text("utf-8")


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(selrate.InputError, match="'size' is built in"):
        selrate.MEASURES.register(selrate.Measure("size", "Size", len))


@pytest.fixture
def restored():
    """The tables, as they were before the test."""
    tables = (selrate.METHODS, selrate.MEASURES, selrate.FAMILIES)
    before = [set(table) for table in tables]
    yield
    for table, names in zip(tables, before, strict=True):
        for name in set(table) - names:
            del table[name]


@pytest.mark.parametrize(("code", "shown"), [("0", "0"), ("'why'", "why")])
def test_a_plugin_that_exits_is_refused_with_its_message(tmp_path, code, shown):
    (tmp_path / "quits.py").write_text(f"import sys\nsys.exit({code})")
    with pytest.raises(selrate.InputError, match=rf"quits.py: SystemExit: {shown} \(line 2\)"):
        load_plugins([tmp_path / "quits.py"])


def test_two_plugins_of_one_config_cannot_share_a_name(tmp_path, restored):
    first, second = paths = [tmp_path / "first.py", tmp_path / "second.py"]
    for path in paths:
        path.write_text(
            f"import selrate as s\ns.MEASURES.register(s.Measure('m', '{path.stem}', len))"
        )
    with pytest.raises(selrate.InputError, match=r"'m' is registered twice, by .*first.*second"):
        load_plugins(paths)
    for path in (first, second, first):
        load_plugins([path, path])
        assert selrate.MEASURES["m"].label == path.stem


@pytest.mark.slow
def test_a_familys_setting_is_a_key_of_the_study_and_reaches_its_draws_and_fits(restored):
    @selrate.FAMILIES.register
    class Gamma(selrate.Family):
        name = "gamma"
        settings = ("shape",)

        def mean(self, eta):
            return np.exp(eta)

        def draw(self, eta, streams):
            return self.mean(eta) * streams.gamma(self.shape, eta.shape[-1]) / self.shape

        @staticmethod
        def likelihood(y, eta, shape):
            ratio = y * math.exp(-eta)
            return -shape * (eta + ratio), shape * (ratio - 1), -shape * ratio

    keys = {"beta": [0.3], "intercept": 0, "p": 2, "n": 40, "criteria": "aic", "replicates": 40}
    study = selrate.SubsetStudy(**keys, family="gamma", vary={"shape": [2.0, 8.0]})
    assert study.parse(study.model_dump(mode="json")) == study != study.changed(shape=4.0)
    rates = selrate.simulate(study).set_index("shape").rate
    for _, scenario in study.scenarios:
        correct = []
        for sample in selrate.samples(scenario, 40):
            x, law = sm.add_constant(sample.x), sm.families.Gamma(sm.families.links.Log())
            values = [
                scenario.shape * sm.GLM(sample.y, x[:, columns], law).fit().deviance
                + 2 * len(columns)
                for _, columns in every_model([-1, 0, 1])
            ]
            correct.append(np.argmin(values) == 1)
        assert rates[scenario.shape] == pytest.approx(np.mean(correct))
    assert rates[2.0] < rates[8.0]
    model = {"beta": [0.3], "intercept": 0, "p": 2, "criterion": "aic", "family": "gamma"}
    assert selrate.rate(**model, n=40, replicates=40, shape=8).rate == rates[8.0]
    plans = [selrate.plan(**model, reliability=0.7, replicates=200, shape=k) for k in (1, 8)]
    assert plans[0].n > 2 * plans[1].n
    assert Gamma(shape=4).information(np.zeros(1)) == 4
    for changes, message in [
        ({"family": "gamma"}, "shape: the gamma family needs"),
        ({"family": "poisson", "shape": 2}, "shape: a poisson study has no use"),
        ({"family": "gamma", "shap": 2}, "did you mean 'shape'"),
    ]:
        with pytest.raises(selrate.InputError, match=message):
            selrate.SubsetStudy.parse(keys | changes)


def test_a_plugins_proportion_has_wilsons_interval_and_its_mean_the_normal_one(restored):
    values = {
        "never": lambda s: ~s.selected.any(axis=1),
        "sometimes": lambda s: s.selected[:, 1],
        "half": lambda s: s.selected[:, 1] / 2,
    }
    for name, value in values.items():
        selrate.MEASURES.register(selrate.Measure(name, name, value))
    keys = {"n": 50, "p": 3, "beta": 5, "criteria": "aic", "replicates": 40}
    found = selrate.evaluate(selrate.SubsetStudy(**keys, measures=[*values, "true_positives"]))
    tables = {"s": found.rates, "measures/s": found.measures}
    rows = estimates(Query("s", {}, (*values, "true_positives")), tables).set_index("measure")
    for row in rows.loc[["never", "sometimes"]].itertuples():
        expected = binomtest(round(40 * row.value), 40).proportion_ci(method="wilson")
        assert (row.low, row.high) == pytest.approx(expected)
    assert rows.value["never"] == 0 < rows.value["half"]
    assert rows.high["half"] - rows.value["half"] == pytest.approx(1.959964 * rows.se["half"])
    assert rows.low["true_positives"] == rows.high["true_positives"] == 1


def test_a_searchs_description_reaches_the_report(restored):
    search = selrate.Search("sift", "Sift", print, ("criterion",), description="Sifts predictors")
    selrate.METHODS.register(search)
    study = selrate.SubsetStudy(n=50, p=3, beta=1, methods=["sift-bic", "sift-root=sqrt(n)"])
    (described,) = describe_studies(Results({"s": study}, {}, {"s": None}, {}, {}, {}, {}))
    assert list(described["methods"].values()) == [
        "Sifts predictors by BIC.",
        "Sifts predictors by the penalty sqrt(n) for each parameter.",
    ]
