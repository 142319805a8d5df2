"""The bounds, against exact rates and a plain simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import interpolate, stats

from selrate.curves.bounds import aic_overfit_bound, cv_overfit_bound, rate_bound
from selrate.curves.exact import nested_wins
from selrate.pipeline.locations import PROJECT


def rss(x, y):
    q = np.linalg.qr(x)[0]
    return (y**2).sum(axis=1) - (np.einsum("rij,ri->rj", q, y) ** 2).sum(axis=1)


def test_the_bound_is_the_chance_of_beating_every_model_with_one_more_predictor():
    rng, (n, p, d, replicates) = np.random.default_rng(0), (14, 6, 4, 20_000)
    x = rng.standard_normal((replicates, n, p))
    y = x[..., 0] - 0.3 * x[..., 1] + rng.exponential(size=(replicates, n))  # any law of errors
    gains = [n * np.log(rss(x[..., :2], y) / rss(x[..., [0, 1, j]], y)) for j in range(2, p)]
    wins = int((np.max(gains, axis=0) < np.log(n)).sum())
    assert stats.binomtest(wins, replicates, rate_bound("bic", n, p, d)).pvalue > 1e-3


def test_the_bound_refutes_the_printed_sizes_that_an_f_test_does():
    refuted = []
    for number, criterion in ((1, "bic"), (2, "aic")):
        cells = pd.read_csv(PROJECT / f"config/published/chaurasia_table{number}.csv").dropna()
        n, d = cells.n, cells.get("d_max", cells.p - 2)
        df, step = n - (cells.p - d) - 1, np.log(n) if criterion == "bic" else 2
        ours = [rate_bound(criterion, *cell) for cell in zip(n, cells.p, d, strict=True)]
        np.testing.assert_allclose(ours, stats.f.cdf(df * np.expm1(step / n), 1, df) ** d)
        refuted.append((ours < cells.reliability).sum())
    assert refuted == [160, 290]


@pytest.mark.parametrize("n", [20, 100, 10**4, 10**9])
@pytest.mark.parametrize("k", [1, 5, 15])
def test_aics_exact_overfitting_rate_is_within_its_bound(n, k):
    assert nested_wins(n, 3, 3 + k, 2 * k, 0, 0).larger <= aic_overfit_bound(n, 3, 3 + k)
    assert aic_overfit_bound(10**12, 3, 3 + k) == pytest.approx((2 / np.e) ** (k / 2))


def leverages(frame):
    return (frame**2).sum(axis=1)


@pytest.mark.parametrize(("n", "knots"), [(600, 2), (6000, 40), (8000, 70)])
def test_the_bound_on_cross_validation_holds_with_the_leverages_that_it_assumes(n, knots):
    x = np.linspace(0, 1, n)
    places = np.r_[[0] * 3, np.linspace(0, 1, knots + 2), [1] * 3]
    spline = np.linalg.qr(interpolate.BSpline.design_matrix(x, places, 3).toarray())[0]
    quadratic = np.linalg.qr(np.vander(x, 3))[0]
    assert leverages(quadratic).max() <= 9 / n
    assert leverages(spline).max() <= 16 / ((n - 1) // (knots + 1))

    y = np.random.default_rng(0).standard_normal((300, n))
    press = [
        (((y - y @ frame @ frame.T) / (1 - leverages(frame))) ** 2).sum(axis=1)
        for frame in (spline, quadratic)
    ]
    assert np.mean(press[0] < press[1]) <= cv_overfit_bound(n, knots)


def test_the_bound_on_cross_validation_vanishes_and_stays_above_aics_limit():
    for knots in (40, 80, 160):
        extra = knots + 1
        assert stats.chi2.sf(2 * extra, extra) < cv_overfit_bound(10**11, knots)
        assert cv_overfit_bound(10**11, knots) < 25 * (2 / np.e) ** (extra / 2)
