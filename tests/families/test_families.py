import subprocess
import sys

import numpy as np
import pytest
from scipy import special, stats

import selrate
from selrate.families import FAMILIES, family_named, rows
from selrate.generate.streams import Streams
from selrate.support.errors import InputError

ZETA = np.array([-1, 0.2, 0.5, 2])


def categories(probabilities):
    return stats.rv_discrete(values=(np.arange(len(probabilities)), probabilities))


# A family's settings, an η, and scipy's law for them.
LAWS = [
    ("logistic", {}, 0.7, stats.bernoulli(special.expit(0.7))),
    ("poisson", {}, 1.2, stats.poisson(np.exp(1.2))),
    ("binomial", {"trials": 7}, 0.7, stats.binom(7, special.expit(0.7))),
    ("binomial", {"trials": 1000}, -5, stats.binom(1000, special.expit(-5))),
    ("binomial", {"trials": 10**6}, 2, stats.binom(10**6, special.expit(2))),
    ("negative-binomial", {"theta": 0.4}, 1, stats.nbinom(0.4, 0.4 / (0.4 + np.e))),
    ("negative-binomial", {"theta": 25}, 4, stats.nbinom(25, 25 / (25 + np.exp(4)))),
    ("ordinal", {"thresholds": ZETA}, 0.4, categories(np.diff([0, *special.expit(ZETA - 0.4), 1]))),
    ("ordinal", {"categories": 4}, 0, categories([0.25] * 4)),
    ("multinomial", {"categories": 4}, [1, -1, 0.3], categories(special.softmax([0, 1, -1, 0.3]))),
]


def predictor(eta, n):
    return np.multiply.outer(eta, np.ones(n))[None]


@pytest.mark.parametrize(("name", "settings", "eta", "law"), LAWS)
def test_draws_follow_scipys_law(name, settings, eta, law):
    streams = Streams.open(0, [name], range(500))
    y = family_named(name, **settings).draw(predictor(eta, 100), streams).ravel()
    values, index = np.unique(y, return_inverse=True)
    jitter = np.random.default_rng(0).random(y.size)
    smoothed = law.cdf(values)[index] - jitter * law.pmf(values)[index]
    assert stats.kstest(smoothed, "uniform").pvalue > 1e-4


def log_likelihoods(family, y, eta):
    """Of each of a row of responses."""
    if family.categories:
        return np.log(family.probabilities(predictor(eta, 1))[0, y[0].astype(int), 0])
    if family.nuisance:
        return stats.nbinom.logpmf(y[0], family.theta, family.theta / (family.theta + np.exp(eta)))
    return -(family.deviance(y, predictor(eta, y.size))[0] + family.constant(y.T)) / 2


@pytest.mark.parametrize(
    ("name", "settings", "eta", "law"), [row for row in LAWS if row[0] != "negative-binomial"]
)
def test_deviances_and_probabilities_make_scipys_log_likelihood(name, settings, eta, law):
    family, y = family_named(name, **settings), law.ppf([[0.01, 0.3, 0.6, 0.99]])
    assert log_likelihoods(family, y, eta).sum() == pytest.approx(law.logpmf(y).sum(), abs=5e-7)


@pytest.mark.parametrize(("name", "settings", "eta", "law"), LAWS)
def test_information_is_the_variance_of_the_numerical_score(name, settings, eta, law):
    family = family_named(name, **settings)
    y = np.arange(max(law.ppf(1e-12), 0), law.ppf(1 - 1e-12) + 1)[None]
    point = np.concatenate([np.ravel(eta), getattr(family, "thresholds", [])])

    def log_likelihood(at):
        own, thresholds = np.split(at, [np.size(eta)])
        moved = family.at(thresholds) if len(thresholds) else family
        return log_likelihoods(moved, y, own.reshape(np.shape(eta)))

    steps = 1e-5 * np.eye(len(point))
    score = np.array([log_likelihood(point + h) - log_likelihood(point - h) for h in steps]) / 2e-5
    expected = score * law.pmf(y) @ score.T
    joint = family.joint_information(predictor(eta, 1))
    np.testing.assert_allclose(joint[0, 0], expected, rtol=1e-5, atol=1e-8)


def test_the_kernels_arithmetic_equals_numpys():
    x = np.random.default_rng(0).uniform(-40, 40, 200)
    np.testing.assert_allclose([rows.exp(v) for v in x], np.exp(x), rtol=2e-14)
    np.testing.assert_allclose([rows.log(np.exp(v), np.expm1(v)) for v in x], x, rtol=1e-14)
    small = np.exp(-np.abs(x) / 4)
    np.testing.assert_allclose([rows.log1p(v) for v in small], np.log1p(small), rtol=1e-14)


def test_the_excess_bounds_twice_the_divergence():
    rng = np.random.default_rng(1)
    for p, u in zip(rng.random(500), rng.normal(size=500), strict=True):
        excess, reach = rows.excess_of_odds(p, 1 - p, u)
        moved = p + p * (1 - p) * u
        assert (reach < 1) == (0 < moved < 1)
        if reach < 1:
            exact = 2 * stats.entropy([moved, 1 - moved], [p, 1 - p]) - p * (1 - p) * u * u
            assert exact - 1e-12 <= excess <= exact + u**4


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("poison", {}, "unknown family 'poison'.*poisson"),
        ("poisson", {"theta": 2}, "theta: .* it is for negative-binomial"),
        ("binomial", {"trials": 2.5}, "trials: expected whole numbers"),
        ("binomial", {"trials": True}, "trials: expected whole numbers"),
        ("negative-binomial", {"theta": 0}, "theta: expected a positive"),
        ("ordinal", {"thresholds": [1, 0]}, "increasing"),
        ("ordinal", {"thresholds": [0, 1], "categories": 5}, "5 categories have 4"),
        ("multinomial", {"categories": 1}, "at least 2"),
        ("multinomial", {"categories": 500}, "at most 30"),
    ],
)
def test_bad_settings_are_refused_by_name(name, settings, message):
    with pytest.raises(InputError, match=message):
        family_named(name, **settings)


@pytest.mark.parametrize("name", ["poisson", "negative-binomial"])
@pytest.mark.parametrize("intercept", [60, 1000])
def test_counts_beyond_floating_point_are_refused(name, intercept):
    with pytest.raises(InputError, match=r"mean counts .* floating point"):
        selrate.rate(n=50, p=3, beta=[0.5], intercept=intercept, family=name, replicates=10)


@pytest.mark.slow
def test_the_table_loads_without_numba():
    code = "import sys, selrate.families; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    assert all(family_named(name).label for name in FAMILIES)
