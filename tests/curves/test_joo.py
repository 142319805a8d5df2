"""The packaged config's Joo studies against the independent reference values."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import assert_binomial

import selrate
from selrate.curves.error_rates import error_rates

DATA = Path(__file__).parents[1] / "data"
KEYS = ["truth", "x_low", "x_high", "n", "criterion"]


@pytest.fixture(scope="module")
def config():
    return selrate.load_config()


def beside(ours, name, keys):
    reference = pd.read_csv(DATA / name, dtype={"x_low": float, "x_high": float})
    both = ours.merge(reference, on=keys, suffixes=("", "_reference"))
    assert len(both) == len(reference)
    return both


def test_exact_rates_equal_the_reference(config):
    both = beside(selrate.exact_rates(config.studies["joo_two"]), "joo_table1_exact.csv", KEYS)
    np.testing.assert_allclose(both.larger_rate, both.rate, atol=1e-6, rtol=0)


def test_table_1_agrees_with_the_exact_rates(config):
    ours = selrate.simulate(config.studies["joo_two"].changed(replicates=200_000))
    for row in beside(ours, "joo_table1_exact.csv", [*KEYS, "candidate"]).itertuples():
        assert_binomial(round(row.rate * row.replicates), row.replicates, row.rate_reference)


@pytest.mark.slow
def test_table_2_agrees_with_the_reference_within_four_standard_errors(config):
    ours = selrate.simulate(config.studies["joo_three"].changed(replicates=2_000_000))
    both = beside(ours, "joo_table2_2e6.csv", [*KEYS, "candidate"])
    variance = both.rate * (1 - both.rate) + both.rate_reference * (1 - both.rate_reference)
    rounding = 5e-6
    assert ((both.rate - both.rate_reference).abs() <= 4 * np.sqrt(variance / 2e6) + rounding).all()


def test_with_growing_knots_simulated_error_rates_agree_with_exact_ones(config):
    study = config.studies["consistency_growing"].changed(
        n=[30, 1000], criteria=["aic", "ric", "aicc"]
    )
    options = config.analyses["consistency"].changed(settings={"growing": "study"}, exact_n=None)
    rows = error_rates(options, {"study": study}, {"study": selrate.simulate(study)})
    both = rows.pivot(index=[*KEYS, "case"], columns="method", values="error_rate")
    assert len(both) == 12
    for row in both.itertuples():
        assert_binomial(round(row.simulated * study.replicates), study.replicates, row.exact)
    assert both.exact["T2", 3, 5, 1000, "aic", "ii"] == pytest.approx(0.077, abs=5e-4)


def test_candidates_that_are_not_nested_have_no_exact_rate(config):
    candidates = {"spline": {"knots": 2}, "quadratic": {"terms": [1, "x", "exp(x)"]}}
    assert selrate.exact_rates(config.studies["joo_two"].changed(candidates=candidates)).empty


def test_a_logspline_without_knots_in_y_is_picked_exactly_as_the_normal_spline(config):
    normal = config.studies["joo_two"].changed(errors="laplace", n=50, replicates=100)
    candidates = normal.model_dump()["candidates"]
    candidates["spline"]["density_knots"] = 0
    pd.testing.assert_frame_equal(
        selrate.simulate(normal.changed(candidates=candidates)), selrate.simulate(normal)
    )


def test_the_example_makes_hq_and_ric_the_best():
    study = selrate.load_config(Path(__file__).parents[2] / "examples" / "hq_or_ric.yaml").studies[
        "middle"
    ]
    rates = selrate.simulate(study.changed(n=100)).query("outcome == 'correct'")
    for (_, case), winner in zip(rates.groupby("x_low"), ["hq", "ric"], strict=True):
        best, second = case.nlargest(2, "rate").itertuples()
        assert best.criterion == winner
        assert best.low > second.high
