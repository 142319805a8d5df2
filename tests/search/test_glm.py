import numpy as np
import pytest
import statsmodels.api as sm
from oracles import every_model, glm_deviance, separable
from scipy import special, stats

from selrate.search.glm import fit_glm, search_glm
from selrate.search.ranking import FAILED


def data_sets(rng, family, count, n, p, rho, scale):
    x = np.sqrt(rho) * rng.normal(size=(count, 1, n)) + np.sqrt(1 - rho) * rng.normal(
        size=(count, p, n)
    )
    eta = np.vecmat(scale * rng.normal(size=(count, p)) * (rng.random((count, p)) < 0.6), x)
    if family == "poisson":
        return x, rng.poisson(np.exp(np.minimum(eta, 10))).astype(float)
    return x, 1.0 * (rng.random((count, n)) < special.expit(eta))


def keys(count):
    return np.random.default_rng(count).integers(2**63, size=count).astype(np.uint64)


def every_score(x, y, family, groups, penalties):
    """replicates × criteria × models."""
    models = [columns for _, columns in every_model(groups)]
    deviances = [
        [glm_deviance(a[c].T, b, family) for c in models] for a, b in zip(x, y, strict=True)
    ]
    return np.array(deviances)[:, None] + penalties[:, [len(c) for c in models]]


@pytest.mark.parametrize("family", ["logistic", "poisson"])
@pytest.mark.parametrize(("n", "p", "count"), [(6, 4, 100), (20, 5, 50), (150, 6, 20)])
@pytest.mark.parametrize(("rho", "scale"), [(0, 3), (0.5, 0.3), (0.99, 1)])
def test_finds_a_brute_force_minimiser_from_any_incumbent(family, n, p, count, rho, scale):
    rng = np.random.default_rng([n, p, int(100 * rho)])
    x, y = data_sets(rng, family, count, n, p, rho, scale)
    penalties = np.outer([2, np.log(n)], np.arange(p + 1))
    scores = every_score(x, y, family, range(p), penalties)
    plain = search_glm(x, y, family, penalties, keys(count)).ranking
    np.testing.assert_allclose(plain.values[..., 0], scores.min(axis=2), atol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(scores, plain.masks, 2), plain.values, atol=1e-6)
    for mask in (0, 2**p - 1, *rng.integers(2**p, size=3).tolist()):
        start = 5 * rng.normal(size=p)
        found = search_glm(x, y, family, penalties, keys(count), incumbent=mask, start=start)
        assert (found.ranking.masks == plain.masks).all()


@pytest.mark.parametrize("family", ["logistic", "poisson"])
@pytest.mark.parametrize(("n", "p"), [(12, 10), (30, 8), (100, 9), (600, 8)])
@pytest.mark.parametrize(("rho", "scale"), [(0, 2), (0.3, 0.25), (0.99, 1)])
def test_pruning_loses_nothing_against_fitting_every_subset(family, n, p, rho, scale):
    count = 40 if n == 600 else 120
    x, y = data_sets(np.random.default_rng([n, p]), family, count, n, p, rho, scale)
    penalties = np.outer([2, np.log(n)], np.arange(p + 1))
    models = [columns for _, columns in every_model(range(p))]
    deviances = np.array([fit_glm(x[:, c], y, family).deviance for c in models]).T
    scores = deviances[:, None] + penalties[:, [len(c) for c in models]]
    found = search_glm(x, y, family, penalties, keys(count), places=2).ranking
    # With n = p + 2, X'WX can be singular to rounding; such a fit is reported as failed.
    assert np.isnan(scores).mean() <= (1e-4 if n == p + 2 else 0)
    np.testing.assert_allclose(found.values, np.sort(scores)[..., :2], atol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(scores, found.masks, 2), found.values, atol=1e-6)


@pytest.mark.parametrize("family", ["logistic", "poisson"])
@pytest.mark.parametrize("nested", [False, True])
def test_groups_forced_columns_and_runners_up_agree_with_brute_force(family, nested):
    groups = [-1, 0, 2, 0, 1, 3, 3]
    x, y = data_sets(np.random.default_rng(1), family, 20, 80, 7, 0.3, 0.5)
    x[:, 0] = 1
    penalties = 2.0 * np.arange(8)[None]
    scores = every_score(x, y, family, groups, penalties)
    if nested:
        scores[..., ~np.isin(np.arange(16), [0, 1, 3, 7, 15])] = np.inf
    found = search_glm(
        x, y, family, penalties, keys(20), groups=np.array(groups), nested=nested, places=4
    )
    assert (found.ranking.masks == np.argsort(scores)[..., :4]).all()


@pytest.mark.parametrize(
    ("family", "law"), [("logistic", sm.families.Binomial()), ("poisson", sm.families.Poisson())]
)
def test_deviances_and_coefficients_equal_statsmodels(family, law):
    x, y = data_sets(np.random.default_rng(2), family, 10, 2500, 7, 0.4, 0.8)
    found = fit_glm(x, y, family)
    for r in range(10):
        expected = sm.GLM(y[r], x[r].T, law).fit(tol=1e-12)
        assert found.deviance[r] == pytest.approx(expected.deviance, abs=1e-6)
        np.testing.assert_allclose(found.coefficients[r], expected.params, atol=1e-7)


def test_separation_is_what_a_linear_programme_finds():
    x, y = data_sets(np.random.default_rng(3), "logistic", 300, 20, 5, 0, 2)
    expected = [separable(a.T, b) for a, b in zip(x, y, strict=True)]
    found = fit_glm(x, y, "logistic")
    assert 30 < sum(expected) < 270
    assert found.separated.tolist() == expected
    assert ((found.deviance == 0) == expected).all()


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_quasi_separation_reaches_the_deviance_of_the_other_rows(family):
    x, y = data_sets(np.random.default_rng(4), family, 50, 100, 4, 0, 0.4)
    x[:, 0], x[:, 1], y[:, :10] = 1, np.arange(100) < 10, 0
    rest = fit_glm(x[:, [0, 2, 3], 10:], y[:, 10:], family)
    x[:, 1] -= 0.1
    found = fit_glm(x, y, family)
    assert found.separated.all()
    np.testing.assert_allclose(found.deviance, rest.deviance, atol=1e-8)


@pytest.mark.parametrize("incumbent", [None, 0b0001, 0b0100])
def test_the_pick_among_separating_models_is_uniform(incumbent):
    rng = np.random.default_rng(5)
    y = 1.0 * (np.arange(12) < 6)
    x = np.vstack([rng.exponential(size=(3, 12)) * (2 * y - 1), rng.normal(size=12)])
    found = search_glm(
        x[None],
        np.tile(y, (3000, 1)),
        "logistic",
        2.0 * np.arange(5)[None],
        keys(3000),
        incumbent=incumbent,
    )
    masks = found.ranking.masks.ravel()
    assert set(masks) == {1, 2, 4}
    assert stats.chisquare(np.bincount(masks)[[1, 2, 4]]).pvalue > 1e-4


def test_a_response_that_is_not_a_number_fails_alone():
    x, y = data_sets(np.random.default_rng(6), "poisson", 3, 30, 3, 0, 1)
    y[1, 4] = np.nan
    found = search_glm(x, y, "poisson", 2.0 * np.arange(4)[None], keys(3))
    assert (found.ranking.masks.ravel() == FAILED).tolist() == [False, True, False]
