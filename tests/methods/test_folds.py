import numpy as np
import pytest
from methods.plain import FACTORS, batch, cross_validated, fold_numbers, picks
from scipy import stats

import selrate

SEARCHES = "forward", "backward", "stepwise", "best-subset"
HARD = {"p": 6, "beta": [1, -1, 0.6], "covariance": "ar1", "rho": 0.8}
WITH_FACTORS = {"p": 5, "beta": [0.4, 0.9, 0, 0.3], "margins": FACTORS}


def test_folds_are_of_equal_size_and_random():
    numbers = fold_numbers(batch([], range(600), n=11, p=1, beta=[1]), 3)
    assert (np.sort(numbers) == [0] * 4 + [1] * 4 + [2] * 3).all()
    for row in (0, 10):
        counts = np.bincount(numbers[:, row])
        assert stats.chisquare(counts, np.array([4, 4, 3]) * 600 / 11).pvalue > 0.001


@pytest.mark.slow
@pytest.mark.parametrize(
    ("searches", "replicates", "settings"),
    [
        (SEARCHES, 7, HARD | {"n": 23, "intercept": 5}),
        (SEARCHES, 5, HARD | {"n": 20, "keep": [4]}),
        (SEARCHES, 4, WITH_FACTORS | {"n": 90, "intercept": 0}),
        (SEARCHES[::2], 3, HARD | {"n": 12, "p": 14, "intercept": 1, "sigma": 0.3}),
        (SEARCHES, 2, HARD | {"n": 90, "p": 4, "family": "logistic", "intercept": 0}),
        (SEARCHES, 2, HARD | {"n": 40, "p": 4, "family": "poisson", "keep": [2]}),
    ],
)
def test_picks_the_size_that_plain_cross_validation_picks(searches, replicates, settings):
    data = batch([f"{search}-cv3" for search in searches], range(replicates), **settings)
    numbers = fold_numbers(data, 3)
    for search in searches:
        expected = [cross_validated(data, r, search, numbers[r]) for r in range(replicates)]
        assert picks(data, f"{search}-cv3") == expected, search


@pytest.mark.slow
def test_cv_alone_leaves_one_out():
    data = batch(["forward-cv"], range(4), n=12, **HARD)
    expected = [cross_validated(data, r, "forward", np.arange(12)) for r in range(4)]
    assert picks(data, "forward-cv") == expected


def test_a_column_that_is_constant_in_a_fold_fails_nothing():
    x = np.random.default_rng(1).normal(size=(20, 3))
    x[:, 2] = 1990 + (np.arange(20) == 4)
    methods = ["cv5", "backward-cv5", "stepwise-cv5", "lasso-cv5", "adaptive-lasso-cv5"]
    study = selrate.SubsetStudy(x=x, n=20, p=3, beta=[3], intercept=0, methods=methods)
    found = selrate.selections(study.changed(replicates=50), 20)
    assert found.failure.isna().all()
    assert found.x1.all()


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.slow
def test_a_data_set_gets_the_same_result_in_any_batch(family):
    methods = ["cv4", "stepwise-cv4", "backward-aic", "lasso-cv4", "adaptive-lasso-bic"]
    settings = HARD | {"n": 60, "intercept": 0, "family": family}
    whole, part = (batch(methods, rows, **settings) for rows in (range(9), range(5, 7)))
    for name in methods:
        one, other = whole.selections[name], part.selections[name]
        np.testing.assert_array_equal(one.packed[5:7], other.packed)
        if one.coefficients is not None:
            np.testing.assert_array_equal(one.coefficients[5:7], other.coefficients)
