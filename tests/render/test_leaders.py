"""Which method leads, against paired t tests on each data set's values."""

import itertools
import re
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import selrate
from selrate.render.report.leaders import describe_leaders, leads
from selrate.render.report.results import Results

TEMPLATES = Path(__file__).parents[2] / "workflow" / "templates"


def differences(values):
    """Of cells × methods × data sets."""
    rows = []
    for n, cell in enumerate(values):
        for a, b in itertools.permutations(range(len(cell)), 2):
            gap = cell[a] - cell[b]
            rows.append((n, a, b, gap.mean(), stats.sem(gap), len(gap)))
    return pd.DataFrame(rows, columns=["n", "method", "versus", "value", "se", "replicates"])


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_the_best_mean_leads_and_clearly_only_if_it_beats_every_other(better, sign):
    rng = np.random.default_rng(0)
    shared = 10 * rng.normal(size=(40, 1, 200))  # which unpaired errors would not cancel
    spreads = np.array([[1], [1], [4]])
    values = shared + spreads * rng.normal(size=(40, 3, 200)) + 0.5 * rng.normal(size=(40, 3, 1))
    found = leads(differences(values), ["n"], better)
    assert 5 < found.is_clear.sum() < 35
    for cell, row in zip(sign * values, found.itertuples(), strict=True):
        best = cell.mean(axis=1).argmax()
        z = min(stats.ttest_rel(cell[best], cell[j]).statistic for j in range(3) if j != best)
        assert (row.method, row.z, row.is_clear) == (best, pytest.approx(z), z > 1.96)


def test_a_tie_or_a_few_data_sets_give_no_clear_lead():
    tied = np.array([[[1.0] * 50, [1.0] * 50, [0.0] * 50]])
    few = np.array([[[1.0] * 3, [0.0] * 3]])
    assert not leads(differences(tied), ["n"], "higher").is_clear.any()
    assert not leads(differences(few), ["n"], "higher").is_clear.any()


def test_each_measure_with_a_direction_is_answered_with_where_and_without_the_oracle():
    study = selrate.SubsetStudy(
        n=[100, 200],
        p=6,
        vary={"beta": {"strong": [3, 3], "weak": [0.15] * 6}},
        methods=["aic", "bic", "oracle"],
        measures=["size", "false_positives"],
        replicates=400,
    )
    tables = {"differences/s": selrate.evaluate(study).differences}
    correct, noise = describe_leaders(Results({"s": study}, {}, tables, {}, {}, {}, {}))["s"]
    assert (correct["measure"].name, noise["measure"].name) == ("correct", "false_positives")
    assert noise["leaders"] == [{"method": "BIC", "count": 2, "where": "β: strong"}]
    assert noise["undecided"] == 2
    assert [leader["method"] for leader in correct["leaders"]] == ["BIC", "AIC"]


def test_the_page_says_of_each_cell_whether_its_lead_is_beyond_error():
    study = selrate.SubsetStudy(
        n=[10, 20, 30], p=2, beta=[1], criteria=["aic", "bic"], measures="size"
    )
    pairs = pd.DataFrame({"n": study.n, "method": "aic", "versus": "bic", "measure": "correct"})
    pairs = pairs.assign(value=[0.3, 0.1, 0], se=0.1, replicates=100)
    leaders = describe_leaders(Results({"s": study}, {}, {"differences/s": pairs}, {}, {}, {}, {}))
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(TEMPLATES))
    environment.filters["number"] = round
    page = environment.get_template("report_leaders.html.j2").render(leaders=leaders)
    assert re.findall(r">(\w+)</td></tr>", page) == ["yes", "no", "tied"]
