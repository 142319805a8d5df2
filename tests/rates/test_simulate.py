from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from oracles import assert_binomial
from scipy import stats

from selrate.generate.samples import samples
from selrate.rates.engine import count_simulated
from selrate.rates.intervals import wilson
from selrate.rates.shards import estimate_shard, merge_shards, write_shard
from selrate.rates.simulate import simulate
from selrate.rates.tables import rate_table
from selrate.studies.study import SubsetStudy, parse_study

REFERENCE = pd.read_csv(Path(__file__).parents[1] / "data" / "subset_rates.csv")
NAMED = {
    "candidates": {"spline": {"knots": 1}, "line": {"terms": [1, "x"]}},
    "cases": [{"truth": "bend", "mean": "x^2 / 2", "x": [0, 2], "best": "spline"}],
}
STUDIES = [
    {"beta": [1, 0.4], "p": [2, 5], "p_true": [1, 2]},
    {"beta": [1, 0, 0.4], "p": 4, "errors": "t5", "intercept": 1, "rho": 0.5},
    {"beta": [1, 0.4], "p": 4, "design": "correlated-gamma", "candidates": "nested"},
    {"beta": [3, 1], "p": [3, 4], "family": "logistic", "errors": "laplace"},
    {"beta": [0.5], "p": 3, "family": "poisson", "intercept": 0},
    NAMED,
    NAMED | {"errors": "t5"},
    NAMED | {"family": "logistic"},
]


@pytest.fixture(params=STUDIES)
def study(request):
    return parse_study(request.param | {"n": [15, 40], "replicates": 200})


@pytest.mark.parametrize("row", list(REFERENCE.itertuples()), ids=lambda row: str(row.Index))
@pytest.mark.slow
def test_rates_agree_with_the_brute_force_reference(row):
    keys = ("family", "design", "errors", "n", "p", "replicates")
    settings = {key: getattr(row, key) for key in keys}
    found = simulate(SubsetStudy(**settings, beta=row.beta.split(), criteria=row.criterion)).iloc[0]
    for outcome in ("rate", "overfit", "underfit"):
        ours, theirs = found[outcome], getattr(row, outcome)
        variance = (ours * (1 - ours) + theirs * (1 - theirs)) / row.replicates
        assert abs(ours - theirs) <= 4 * np.sqrt(variance)
    assert found.failed == 0


@pytest.mark.parametrize("intercept", [None, 5])
@pytest.mark.parametrize(
    ("criterion", "step"),
    [("aic", 2), ("bic", np.log(12)), ("hq", 2 * np.log(np.log(12))), ("own=n/8", 3)],
)
def test_one_noise_predictor_gives_the_beta_law(criterion, step, intercept):
    study = SubsetStudy(
        n=12, p=3, beta=[50, 50], criteria=criterion, intercept=intercept, replicates=200_000
    )
    df = 12 - 3 - (intercept is not None)
    exact = stats.beta(0.5, df / 2).cdf(1 - np.exp(-step / 12))
    assert_binomial(round(simulate(study).rate[0] * 200_000), 200_000, exact)


def test_any_split_of_the_replicates_and_any_threads_give_the_same_counts(study, tmp_path):
    data, first, second = (tmp_path / name for name in ("data", "first", "second"))
    estimate_shard(study, 1, range(73), None, first)
    write_shard(study, 1, range(73, 200), data, threads=2)
    estimate_shard(study, 1, range(73, 200), data, second, threads=3)
    merged = merge_shards(study, {"criteria": [[first, second]]}, tmp_path / "tally.npz")
    pd.testing.assert_frame_equal(merged, simulate(study, seed=1), check_exact=True)
    assert not merged.equals(simulate(study, seed=2))


def test_adding_criteria_or_sample_sizes_changes_no_other_number(study):
    more = ["hq", "bic", "aicc", "aic", *["cv"] * (study.family == "linear")]
    before, after = simulate(study), simulate(study.changed(criteria=more, n=[15, 20, 40]))
    assert len(before.merge(after)) == len(before)


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize("criteria", [["aic", "bic"], ["ric", "bic"]])
def test_a_cell_is_the_same_alone_as_in_its_grid(family, criteria):
    shared = {"family": family, "criteria": criteria, "rho": 0.5, "replicates": 500}
    grid = simulate(SubsetStudy(n=[15, 30], p=[3, 4, 9], p_true=[1, 2], beta=[2, 1], **shared))
    alone = simulate(SubsetStudy(n=15, p=3, beta=[2], **shared))
    assert len(alone.merge(grid)) == len(alone) == 2


def test_failed_fits_are_counted_and_the_outcomes_add_up():
    rare = {"kind": "binary", "probability": 0.05}
    study = SubsetStudy(n=30, p=2, beta=[1], margins=rare, intercept=0, replicates=300)
    singular = [s.replicate for s in samples(study, 30) if np.linalg.matrix_rank(s.x - s.x[0]) < 2]
    table = simulate(study)
    assert (table.failed == len(singular)).all()
    assert table.failure.str.startswith(f"replicate {singular[0]}: a column of X is constant").all()
    np.testing.assert_allclose(table.rate + table.overfit + table.underfit + table.failed / 300, 1)


def test_counts_of_the_wrong_number_of_replicates_are_refused(study):
    with pytest.raises(RuntimeError, match="expected 200 replicates"):
        rate_table(study, count_simulated(study, 0, range(199)))


def test_named_poisson_candidates_are_picked_as_statsmodels_aic_does():
    study = parse_study(NAMED | {"family": "poisson", "n": 40, "replicates": 60, "criteria": "aic"})
    x = np.linspace(0, 2, 40)
    bases = np.c_[np.vander(x, 4), np.maximum(x - 1, 0) ** 3], np.vander(x, 2)
    aics = [
        [sm.GLM(y, basis, sm.families.Poisson()).fit().aic for basis in bases]
        for y in (sample.y for sample in samples(study, 40))
    ]
    np.testing.assert_allclose(simulate(study).rate, np.bincount(np.argmin(aics, axis=1)) / 60)


@pytest.mark.parametrize("successes", [0, 1, 37, 100])
def test_wilson_equals_scipys(successes):
    expected = stats.binomtest(successes, 100).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson(successes, 100), expected, atol=1e-12)
