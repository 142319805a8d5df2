import numpy as np
import pytest

import selrate
from selrate.model.study import parse_study
from selrate.specs.analyses import columns_of

SUBSETS = {"n": 50, "p": 4, "beta": [3, 2]}
CASE = {"truth": "t", "mean": "log(x)", "x": [1, 2], "best": "line"}
LINE = {"line": {"terms": [1, "x"]}}
NAMED = {"n": 50, "candidates": LINE | {"spline": {"knots": 1}}, "cases": [CASE]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (SUBSETS | {"replicats": 5}, "'replicats': did you mean 'replicates'"),
        (SUBSETS | {"replicates": -5}, "replicates: .*greater than 0"),
        (SUBSETS | {"replicates": True}, "replicates: true and false"),
        (SUBSETS | {"replicates": "1e-3"}, "replicates: "),
        (SUBSETS | {"n": [5, 50]}, r"n: 5 is too small; n must exceed p \+ 1"),
        (SUBSETS | {"n": 6, "intercept": 0}, r"n must exceed p \+ 2"),
        (SUBSETS | {"n": {"start": 10, "stop": 10**9}}, "n: a grid has at most"),
        (SUBSETS | {"n": 10**8, "family": "logistic"}, "n: this study draws"),
        (SUBSETS | {"p": 41}, "p: a linear study takes 1 to 40"),
        (SUBSETS | {"p": 1}, "p: 1 is fewer than beta's 2"),
        (SUBSETS | {"beta": [1, float("nan")]}, "beta.1: "),
        (SUBSETS | {"rho": -0.5}, "rho: .*positive definite"),
        (SUBSETS | {"p": 2, "rho": -0.7, "design": "correlated-gamma"}, "rho: no correlated-gamma"),
        (SUBSETS | {"rho": 0.5, "design": "iid-normal"}, "no use for `rho`"),
        (SUBSETS | {"covariance": [[1, 0], [0, 1]]}, "expected a 4 × 4 matrix"),
        (SUBSETS | {"p": 2, "covariance": [[1, 0.5], [0, 1]]}, "symmetric"),
        (SUBSETS | {"errors": "laplce"}, "did you mean 'laplace'"),
        (SUBSETS | {"criteria": ["bic", "BIC"]}, "a name of its own"),
        (SUBSETS | {"criteria": "cv", "family": "poisson"}, "cv is for linear"),
        (SUBSETS | {"n": [50, 500], "criteria": "odd=100-n"}, "at n = 500"),
        (SUBSETS | {"beta": [1, 0, 1], "candidates": "nested"}, "not nested"),
        (NAMED | {"n": 6}, "n: 6 must exceed"),
        (NAMED | {"cases": [CASE | {"x": [0, 1]}]}, r"log\(x\) is not finite"),
        (NAMED | {"cases": [CASE | {"best": "lin"}]}, "did you mean 'line'"),
        (NAMED | {"cases": [CASE | {"mean": "open('f')"}]}, "not allowed"),
        (NAMED | {"candidates": LINE | {"twice": {"terms": ["x", "2*x"]}}}, "dependent terms"),
        (NAMED | {"candidates": LINE | {"spline": {"knots": "n / 7"}}}, "not a whole number"),
    ],
)
def test_a_bad_study_is_refused_with_its_key(settings, message):
    with pytest.raises(selrate.InputError, match=message):
        parse_study(settings)


def test_counts_may_be_written_as_yaml_reads_them():
    study = parse_study(
        SUBSETS | {"replicates": "1e4", "n": {"start": "20", "stop": 6e1, "step": 20}}
    )
    assert (study.replicates, study.n) == (10_000, (20, 40, 60))


def test_ar1_and_a_matrix_give_the_covariance_they_name():
    matrix = [[1, -0.5, 0.25], [-0.5, 1, -0.5], [0.25, -0.5, 1]]
    for keys in ({"covariance": "ar1", "rho": -0.5}, {"covariance": matrix}):
        mixing = parse_study(SUBSETS | {"p": 3} | keys).mixing
        np.testing.assert_allclose(mixing @ mixing.T, matrix)


@pytest.mark.parametrize("settings", [SUBSETS, NAMED])
def test_the_columns_that_exhibits_are_checked_against_are_the_tables(settings):
    study = parse_study(settings | {"replicates": 3})
    assert set(columns_of(study)) == set(selrate.simulate(study))


@pytest.mark.parametrize(
    ("keys", "coefficients", "others"),
    [({}, 4, 1), ({"intercept": 0}, 5, 2), ({"family": "poisson"}, 4, 0)],
)
def test_subsets_count_sigma_and_the_intercept_as_parameters(keys, coefficients, others):
    study = parse_study(SUBSETS | keys | {"criteria": ["ric", "aicc"]})
    ric, aicc = (study.penalty(criterion, 50, 4) for criterion in study.criteria)
    k = np.arange(5) + others
    np.testing.assert_allclose(ric, 2 * k * np.log(coefficients))
    np.testing.assert_allclose(aicc, 2 * k + 2 * k * (k + 1) / (50 - k - 1))


def test_rics_encompassing_model_is_the_span_of_all_candidates():
    candidates = LINE | {"wave": {"terms": [1, "sin(x)", "cos(x)"]}}
    table = selrate.simulate(parse_study(NAMED | {"candidates": candidates, "criteria": "ric"}))
    np.testing.assert_allclose(table.penalty, np.log(4))
