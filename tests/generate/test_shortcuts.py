"""Each sampling shortcut against explicit rows from numpy's generator."""

import numpy as np
import pytest
from oracles import rss
from scipy import stats

from selrate.generate.sampler import draw
from selrate.generate.samples import samples
from selrate.studies.fixed_design import FixedDesign
from selrate.studies.study import CandidateStudy, SubsetStudy

COUNT = 6000
ERRORS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "t5": lambda rng, shape: rng.standard_t(5, shape),
    "laplace": lambda rng, shape: rng.laplace(size=shape),
}


def assert_same_law(ours, theirs):
    for a, b in zip(ours.T, theirs.T, strict=True):
        assert stats.ks_2samp(a, b).pvalue > 1e-5


def summaries(columns):
    """Every entry of the Gram matrix, and a function of them all."""
    gram = columns @ columns.mT
    return np.c_[gram[:, *np.tril_indices(gram.shape[1])], np.linalg.inv(gram)[:, 0, 0]]


@pytest.mark.parametrize("errors", ERRORS)
@pytest.mark.parametrize("intercept", [None, 2])
@pytest.mark.parametrize("design", ["correlated-normal", "correlated-gamma"])
def test_the_gram_factor_and_its_rows_agree_with_explicit_rows(errors, intercept, design):
    study = SubsetStudy.parse(
        {"n": 7, "p": 3, "beta": 1, "design": design, "covariance": "ar1", "rho": 0.7}
        | {"correlation": "latent", "errors": errors, "intercept": intercept, "criteria": "cv"}
    )
    block = draw(study, 7, replicates=COUNT)
    rng = np.random.default_rng(0)
    covariance = [[1, 0.7, 0.49], [0.7, 1, 0.7], [0.49, 0.7, 1]]
    x = rng.multivariate_normal(np.zeros(3), covariance, (COUNT, 7)).mT
    if design == "correlated-gamma":
        x = stats.expon(scale=2).ppf(stats.norm.cdf(x))
    rows = np.concatenate([ERRORS[errors](rng, (COUNT, 1, 7)), x], axis=1)
    if intercept:
        rows -= rows.mean(axis=2, keepdims=True)

    assert_same_law(summaries(block["factor"]), summaries(rows))
    assert_same_law(block["rows"][:, :, 0], rows[:, :, 0])
    assert_same_law(np.abs(block["rows"]).max(axis=2), np.abs(rows).max(axis=2))
    gram = block["factor"] @ block["factor"].mT
    np.testing.assert_allclose(block["rows"] @ block["rows"].mT, gram, atol=1e-9)


def test_gamma_columns_have_the_pearson_correlation_asked_for():
    study = SubsetStudy(n=1000, p=3, beta=0.1, design="correlated-gamma", family="logistic")
    x = draw(study, 1000, replicates=1000)["x"].astype(float)
    columns = x.transpose(1, 0, 2).reshape(3, -1)
    np.testing.assert_allclose(np.corrcoef(columns)[np.triu_indices(3, 1)], 0.85, atol=0.002)
    assert stats.kstest(columns[2], stats.expon(scale=2).cdf).pvalue > 1e-4


@pytest.mark.parametrize("n", [8, 11, 30])
def test_projected_responses_agree_with_explicit_rows(n):
    study = CandidateStudy.parse(
        {
            "n": n,
            "sigma": 0.3,
            "criteria": ["aic", "cv"],
            "candidates": {"spline": {"knots": 2}, "line": {"terms": [1, "x"]}},
            "cases": [{"truth": "wave", "mean": "sin(4*x)", "x": [0, 2], "best": "spline"}],
        }
    )
    design = FixedDesign.of(study, study.cases[0], n)
    block = draw(study, n, replicates=2000)
    x = np.linspace(0, 2, n)
    y = np.sin(4 * x) + 0.3 * np.random.default_rng(0).normal(size=(2000, n))
    powers = np.c_[np.vander(x, 4), np.maximum(x[:, None] - [2 / 3, 4 / 3], 0) ** 3]
    textbook = [powers, np.vander(x, 2)]

    ours = np.array(
        [[rss(design.reduced(b), z) for b in design.bases] for z in block["coordinates"]]
    )
    assert_same_law(ours, np.array([[rss(basis, row) for basis in textbook] for row in y]))
    assert_same_law(block["y"], y)
    np.testing.assert_allclose(
        ours[:50], [[rss(b, row) for b in textbook] for row in block["y"][:50]]
    )


@pytest.mark.parametrize("errors", ["normal", "t5"])
@pytest.mark.parametrize(("n", "intercept"), [(9, 2), (9, None), (4, 2), (4, None)])
def test_samples_are_plain_rows_even_with_more_columns_than_rows(errors, n, intercept):
    keys = {"covariance": "ar1", "rho": 0.7, "errors": errors, "intercept": intercept}
    study = SubsetStudy(
        n=n, p=5, beta=[1, -2], sigma=3, methods="forward-bic", replicates=COUNT, **keys
    )
    ours = np.array([np.c_[sample.y, sample.x].T for sample in samples(study, n)])
    rng = np.random.default_rng(0)
    lags = np.abs(np.subtract.outer(range(5), range(5)))
    x = rng.multivariate_normal(np.zeros(5), 0.7**lags, (COUNT, n)).mT
    y = (intercept or 0) + x[:, 0] - 2 * x[:, 1] + 3 * ERRORS[errors](rng, (COUNT, n))
    theirs = np.concatenate([y[:, None], x], axis=1)
    for summary in (
        lambda rows: rows[:, :, 0],
        lambda rows: rows.mean(axis=2),
        lambda rows: np.abs(rows).max(axis=2),
        lambda rows: (rows @ rows.mT)[:, *np.tril_indices(6)],
    ):
        assert_same_law(summary(ours), summary(theirs))


def test_a_narrow_cell_has_the_same_rows_beside_one_wider_than_n():
    grid = SubsetStudy(n=8, p=[3, 20], beta=[1], rho=0.5, intercept=1, methods="forward-bic")
    wide, narrow = next(samples(grid, 8)), next(samples(grid, 8, p=3))
    np.testing.assert_allclose(np.c_[wide.y, wide.x[:, :3]], np.c_[narrow.y, narrow.x], atol=1e-9)
