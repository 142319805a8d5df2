import numpy as np
import pytest

import selrate
from selrate.studies.study import parse_study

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
        (SUBSETS | {"p": 251}, "p: a linear study takes 1 to 250"),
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
        (SUBSETS | {"p": 63, "n": 99, "family": "poisson"}, "takes 1 to 62"),
        (SUBSETS | {"intercept": False}, "intercept: true and false"),
        (SUBSETS | {"covariance": [[True, 0], [0, 1]]}, "covariance: true and false"),
        (SUBSETS | {"family": "probit"}, "family: unknown name 'probit'"),
        (SUBSETS | {"trials": 5}, "trials: a linear study has no use"),
        (SUBSETS | {"family": "ordinal", "intercept": 1}, "`thresholds` in its place"),
        (SUBSETS | {"snr": 2, "sigma": 2}, "name one of the two"),
        (SUBSETS | {"snr": 2, "beta": 0}, "no signal"),
        (SUBSETS | {"snr": 2, "family": "logistic"}, "only linear"),
        (SUBSETS | {"vary": {"sigm": [1, 2]}}, "did you mean 'sigma'"),
        (SUBSETS | {"vary": {"replicates": [1, 2]}}, "no key of a scenario"),
        (SUBSETS | {"vary": {"sigma": []}}, "vary.sigma: it has no values"),
        (SUBSETS | {"vary": {"sigma": [1, 1.0]}}, "listed twice"),
        (SUBSETS | {"vary": {"sigma": [1, True]}}, "true and false|listed twice"),
        (SUBSETS | {"vary": {"sigma": [1, -2]}}, "vary: at sigma = -2: sigma: "),
        (SUBSETS | {"vary": {"rho": [0.5, -0.9]}}, "at rho = -0.9: rho: .*positive definite"),
        (SUBSETS | {"vary": {"sigma": [1, 2]}, "trials": 3}, "trials: a linear study has no use"),
        (SUBSETS | {"vary": {"sigma": range(1, 200), "snr": range(1, 200)}}, "at most 10,000"),
        (SUBSETS | {"methods": "laso-bic"}, "did you mean 'lasso-bic'"),
        (SUBSETS | {"methods": "forward"}, "like forward-bic or forward-cv10 or forward-p0.157"),
        (SUBSETS | {"methods": "full-bic"}, "like full"),
        (SUBSETS | {"methods": "forward-p5"}, "level: "),
        (SUBSETS | {"methods": "lasso-cv60"}, "more folds than n = 50"),
        (SUBSETS | {"methods": "backward-cv2", "p": 30}, "leaves 25 rows"),
        (SUBSETS | {"methods": ["lasso-bic", "backward-bic"], "p": 80}, "backward-bic needs"),
        (SUBSETS | {"methods": "lasso-cp", "p": 80}, "lasso-cp needs"),
        (SUBSETS | {"methods": "lasso-bic", "margins": "nominal"}, "factor as a whole"),
        (SUBSETS | {"methods": "lasso-bic", "family": "ordinal"}, "does not fit ordinal"),
        (SUBSETS | {"methods": "forward-aic", "candidates": "nested"}, "nested"),
        (SUBSETS | {"methods": [{"name": "m", "python": "none.py:f"}]}, "cannot read none.py"),
        (SUBSETS | {"methods": [{"name": "m", "python": f"{__file__}:f"}]}, "defines no 'f'"),
        (SUBSETS | {"criteria": "gcv", "family": "logistic"}, "gcv is for linear"),
        (SUBSETS | {"measures": "bais"}, "did you mean 'bias'"),
        (SUBSETS | {"measures": "bias", "replicates": 10**8}, "replicates: at most"),
        (SUBSETS | {"margins": "binry"}, "needs a `kind`, one of .*binary"),
        (SUBSETS | {"margins": {"kind": "ordinal", "levels": [0.5, 0.6]}}, "sum to 1.1"),
        (SUBSETS | {"margins": "nominal", "beta": [[1, 2, 3]]}, "a list of 2"),
        (SUBSETS | {"x": {"file": "none.csv"}}, "x: .*none.csv"),
        (SUBSETS | {"x": np.eye(20, 4)}, "more than the 20 rows"),
        (SUBSETS | {"x": np.ones((50, 4))}, "column 2 is .nearly. a combination"),
        (SUBSETS | {"x": np.eye(50, 4), "rho": 0.5}, "`x` has no use for `rho`"),
        (NAMED | {"measures": "size"}, "unknown key 'measures'"),
        (NAMED | {"criteria": "ebic"}, "not defined for these candidates"),
        (NAMED | {"sigma": 1e-9, "cases": [CASE | {"mean": "1e9 * x"}]}, "rounding would lose"),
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
    assert list(study.columns()) == list(selrate.simulate(study))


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
