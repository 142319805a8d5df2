import numpy as np
import pytest
from oracles import every_model, glm_deviance, rss
from scipy import stats

import selrate
from selrate.generate.design import population

ROWS = 200_000
MIXED = [
    "continuous",
    {"kind": "binary", "probability": 0.2},
    {"kind": "proportion", "shapes": [0.5, 3]},
    {"kind": "ordinal", "levels": [0.1, 0.6, 0.3]},
    {"kind": "nominal", "levels": 4},
    "exponential",
]


def study(**keys):
    return selrate.SubsetStudy(**{"n": 100, "p": 6, "beta": [1], "margins": MIXED} | keys)


def test_each_margin_has_its_law_under_correlation():
    x = population(study(rho=0.6), ROWS)
    for column, law in ((0, stats.norm), (2, stats.beta(0.5, 3)), (7, stats.expon(scale=2))):
        assert stats.kstest(x[:, column], law.cdf).pvalue > 1e-4
    assert 0 <= x[:, 2].min() < x[:, 2].max() <= 1
    assert set(np.unique(x[:, [1, 4, 5, 6]])) == {0, 1}
    assert set(x[:, 4:7].sum(axis=1)) == {0, 1}
    for codes, shares in (
        (x[:, 1], [0.8, 0.2]),
        (x[:, 3], [0.1, 0.6, 0.3]),
        (x[:, 4:7] @ [1, 2, 3], [0.25] * 4),
    ):
        assert (codes % 1 == 0).all()
        counts = np.bincount(codes.astype(int))
        assert stats.chisquare(counts, ROWS * np.array(shares)).pvalue > 1e-4


@pytest.mark.parametrize("rho", [0, 0.6, 0.98])
def test_the_moments_are_those_of_the_draws(rho):
    mixed = study(rho=rho)
    x, (mean, covariance) = population(mixed, ROWS), mixed.x_moments(100)
    spread = x.std(axis=0)
    np.testing.assert_allclose((x.mean(axis=0) - mean) / spread, 0, atol=4.5 / ROWS**0.5)
    np.testing.assert_allclose((np.cov(x.T) - covariance) / np.outer(spread, spread), 0, atol=0.025)


def test_two_binary_columns_have_sheppards_correlation():
    _, covariance = study(margins="binary", rho=0.7).x_moments(100)
    assert covariance[0, 1] / covariance[0, 0] == pytest.approx(2 / np.pi * np.arcsin(0.7))


def test_pearson_correlation_can_be_asked_of_mixed_margins():
    x = population(study(p=4, margins=MIXED[:4], rho=0.3, correlation="pearson"), ROWS)
    np.testing.assert_allclose(np.corrcoef(x.T)[np.triu_indices(4, 1)], 0.3, atol=0.01)


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.slow
def test_rates_with_mixed_margins_agree_with_an_independent_simulation(family):
    rng, n, count, correct = np.random.default_rng(0), 80, 1500 if family == "linear" else 150, 0
    for _ in range(count):
        u = stats.norm.cdf(
            np.sqrt(0.4) * rng.normal(size=(n, 1)) + np.sqrt(0.6) * rng.normal(size=(n, 3))
        )
        level = np.minimum(u[:, 2] * 3, 2).astype(int)
        x = np.c_[np.ones(n), u[:, 0] > 0.5, stats.beta.ppf(u[:, 1], 2, 2), level == 1, level == 2]
        eta = x @ [-1, 0.9, 0, 0.5, 1]
        y = eta + rng.normal(size=n) if family == "linear" else rng.logistic(size=n) < eta
        values = [
            (
                n * np.log(rss(x[:, j], y))
                if family == "linear"
                else glm_deviance(x[:, j], y, family)
            )
            + 2 * len(j)
            for _, j in every_model([-1, 0, 1, 2, 2])
        ]
        correct += np.argmin(values) == 0b101
    keys = {"margins": ["binary", "proportion", "nominal"], "rho": 0.4, "intercept": -1}
    ours = selrate.rate(n=n, p=3, beta=[0.9, 0, 1], criterion="aic", family=family, **keys).rate
    assert abs(correct / count - ours) < 4 * np.sqrt(ours * (1 - ours) * (1 / count + 1e-4))
