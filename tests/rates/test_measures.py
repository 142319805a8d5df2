"""Measures against a plain loop of statsmodels' fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from selrate import SubsetStudy, evaluate, samples, selections
from selrate.model.measures import MEASURES
from selrate.rates.shards import estimate_shard, measure_shards

ALL = ["size", "true_positives", "false_positives", "model_error", "inclusion"]
ALL += ["bias", "rmse", "coverage"]
BETA = np.array([0.8, 0, 0.4])
X = np.random.default_rng(0).gamma(2, size=(60, 3)) / 2


def plain_scores(sample, selected, family, second_moments):
    x = np.c_[np.ones(len(sample.y)), sample.x]
    held, truth = np.r_[True, selected], np.r_[-0.5, BETA]
    fit = (sm.OLS if family == "linear" else sm.Logit)(sample.y, x[:, held])
    fit = fit.fit() if family == "linear" else fit.fit(disp=0, tol=1e-12)
    error, covered = -truth, np.full(4, np.nan)
    error[held] += fit.params
    covered[held] = (fit.conf_int()[:, 0] <= truth[held]) & (truth[held] <= fit.conf_int()[:, 1])
    scores = {
        "correct": (selected == (BETA != 0)).all(),
        "size": selected.sum(),
        "true_positives": selected[[0, 2]].sum(),
        "false_positives": selected[1],
        "model_error": error @ second_moments @ error,
    }
    each = {"inclusion": held, "bias": error, "rmse": error**2, "coverage": covered}
    return scores | {f"{name}_{j}": v[j] for name, v in each.items() for j in (1, 2, 3)}


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize(
    "keys", [{"covariance": "ar1", "rho": 0.5}, {"x": X}], ids=["ar1", "fixed"]
)
def test_every_measure_and_difference_is_a_plain_loops(family, keys):
    shared = {"family": family, "intercept": -0.5, "measures": ALL, "replicates": 40}
    study = SubsetStudy(n=60, p=3, beta=BETA, methods=["aic", "full", "oracle"], **shared, **keys)
    moments = np.eye(4)
    moments[1:, 1:] = 0.5 ** np.abs(np.subtract.outer(range(3), range(3)))
    if "x" in keys:
        moments = np.c_[np.ones(60), X].T @ np.c_[np.ones(60), X] / 60
    picks = selections(study, 60).set_index("method")[["x1", "x2", "x3"]]
    loops = {
        method: pd.DataFrame(
            plain_scores(sample, selected, family, moments)
            for sample, selected in zip(samples(study, 60), picks.loc[method].values, strict=True)
        ).astype(float)
        for method in ("aic", "full", "oracle")
    }
    found = evaluate(study)
    assert list(found.measures) == ["n", "p", "method", "measure", "value", "se", "replicates"]
    assert len(found.measures) == 3 * 17
    for row in found.measures.itertuples():
        values = loops[row.method][row.measure].dropna()
        value, se = values.mean(), values.sem()
        if row.measure.startswith("rmse"):
            value, se = np.sqrt(value), se and se / 2 / np.sqrt(value)
        expected = pytest.approx([value, se, len(values)], abs=1e-5, nan_ok=True)
        assert [row.value, row.se, row.replicates] == expected, row
    assert len(found.differences) == 6 * 5
    for row in found.differences.itertuples():
        paired = loops[row.method][row.measure] - loops[row.versus][row.measure]
        assert [row.value, row.se] == pytest.approx([paired.mean(), paired.sem()], abs=1e-5), row


def test_the_oracles_model_error_and_coverage_are_the_textbook_ones():
    keys = {"methods": "oracle", "measures": ["model_error", "coverage"], "replicates": 20_000}
    table = evaluate(SubsetStudy(n=12, p=5, beta=[1, 2], sigma=3, rho=0.8, **keys)).measures
    table = table.set_index("measure")
    for name, exact in {"model_error": 9 * 2 / (12 - 2 - 1), "coverage_2": 0.95}.items():
        assert abs(table.value[name] - exact) < 4 * table.se[name]


@pytest.mark.parametrize("family", ["linear", "multinomial"])
def test_shards_of_any_sizes_give_the_same_digits(family, tmp_path):
    study = SubsetStudy(
        n=[60, 90],
        p=[2, 3],
        beta=[1, 0.5],
        p_true=[1, 2],
        margins=["continuous", "nominal"],
        family=family,
        intercept=0,
        criteria=["aic", "bic"],
        methods=["full"],
        measures=ALL,
        vary={"rho": [0, 0.5]},
        replicates=12,
    )
    shards = {}
    for cut, (name, part) in zip((1, 7), study.parts.items(), strict=True):
        shards[name] = [tmp_path / f"{name}{i}" for i in range(2)]
        for path, replicates in zip(shards[name], (range(cut), range(cut, 12)), strict=True):
            estimate_shard(part, 0, replicates, None, path, threads=2)
    whole = evaluate(study)
    for kind, table in measure_shards(study, shards).items():
        pd.testing.assert_frame_equal(table, getattr(whole, kind), check_exact=True)
    assert set(whole.measures.measure) == set(study.measure_names())
    assert {"inclusion_2", "bias_2.2"} < set(study.measure_names())
    correct = whole.measures.query("measure == 'correct'")
    np.testing.assert_allclose(correct.value, whole.rates.rate)


def test_every_measure_is_described():
    assert all(MEASURES[name].description for name in ALL)
