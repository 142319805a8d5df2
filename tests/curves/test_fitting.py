import numpy as np
import pytest
from scipy import integrate, optimize

import selrate
from selrate.config.analyses import MeanFunctionFit
from selrate.curves.closest import closest_polynomial
from selrate.curves.fitting import closest_residuals, fit_tally
from selrate.curves.refitted import refitted_curve
from selrate.rates.tally import Tally
from selrate.studies.study import Case

# The last sizes are large enough for their rates to be the limit.
STUDY = selrate.SubsetStudy(
    n=[*range(40, 2001, 80), 9 * 10**9, 10**10], p=[3, 5, 8], beta=[3, 2], criteria="bic"
)
N, P = np.array(STUDY.n)[:, None], np.array(STUDY.p)


def fitted(hits, size, **keys):
    """From successes shaped n × cells × batches."""
    hits = hits.reshape(-1, 1, hits.shape[2])
    none = np.zeros_like(hits)
    tally = Tally(np.stack([hits, size - hits, none], axis=-1), none, none, none, None)
    options = MeanFunctionFit.parse({"kind": "mean-function", "source": "study"} | keys)
    return fit_tally(STUDY, tally, options)


@pytest.mark.parametrize(
    ("curve", "keys"),
    [
        (selrate.MeanFunction(a=0.2, w=0.3, k=0.8, c=0.6), {}),
        (selrate.MeanFunction(a=0, w=20, k=0.3, c=0.9, r=130), {"equation": 14, "free_w": True}),
    ],
)
def test_noiseless_rates_return_their_constants(curve, keys):
    rates = np.fmax(curve.rate(N, P, P - 2), 0)
    hits = np.repeat(np.rint(rates * 10**9).astype(int)[..., None], 10, axis=2)
    found = refitted_curve(fitted(hits, 10**9, known_a={"bic": curve.a}, **keys), "bic", 2)
    assert vars(found) == pytest.approx(vars(curve), rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("half_way", [60, 150, 300])
def test_eq_14_reaches_the_least_error_that_a_global_search_finds(half_way):
    n, p = np.arange(20.0, 1001, 20), np.full(50, 7)
    rates = 0.97 / (1 + (half_way / n) ** 2)

    def error(curve):
        return np.sqrt(np.mean((np.fmax(curve.rate(n, p, p - 4), 0) - rates) ** 2))

    best = optimize.differential_evolution(
        lambda v: error(selrate.MeanFunction(0, v[0], 1, *v[1:])), [(0, 1), (0, 1), (0, 400)], rng=0
    )
    found = np.sqrt(np.mean(closest_residuals(n, p, p - 4, rates, 14) ** 2))
    assert found == pytest.approx(best.fun, rel=0.01)


def test_a_comes_from_the_mean_rate_over_the_largest_n():
    rates = np.where(N >= 1600, 2 ** (-0.3 * (P - 2)), 0.1)
    hits = np.repeat(np.rint(rates * 10**9).astype(int)[..., None], 10, axis=2)
    assert refitted_curve(fitted(hits, 10**9, limit_from=1600), "bic", 2).a == pytest.approx(0.3)


@pytest.mark.slow
def test_intervals_match_the_spread_of_estimates_when_cells_share_data_sets():
    rng = np.random.default_rng(0)
    rates = selrate.MeanFunction(a=0.05, w=0.4, k=0.5, c=0.3).rate(N, P, P - 2)
    # One uniform a data set decides all of an n's cells: the strongest sharing there can be.
    fits = [
        fitted((rng.random((len(N), 1, 10, 300)) < rates[..., None, None]).sum(axis=3), 300)
        for _ in range(150)
    ]
    assert not any(fit.at_bound.any() for fit in fits)
    estimate, low, high = (np.array([fit[c] for fit in fits]) for c in ("estimate", "low", "high"))
    covered = (low <= estimate.mean(axis=0)) & (estimate.mean(axis=0) <= high)
    assert (covered.mean(axis=0) > 0.95 - 3 * np.sqrt(0.95 * 0.05 / 150)).all()
    np.testing.assert_allclose((high - low).mean(axis=0) / 4, estimate.std(axis=0), rtol=0.25)


@pytest.mark.slow
def test_aics_fitted_exponent_is_the_chi_square_one():
    study = STUDY.changed(criteria="aic", n=[100, 1000, 10**5, 10**6])
    a = selrate.fit_mean_function(study).iloc[0]
    assert a.constant == "a"
    assert abs(a.estimate + np.log2(0.8427007929)) < a.high - a.low < 0.03


@pytest.mark.slow
def test_each_scenario_is_fitted_as_if_alone_and_a_cut_as_if_the_grid_began_there():
    study = STUDY.changed(n=[20, 40, 100, 200, 400, 1000], replicates=200)
    varied = selrate.fit_mean_function(study.changed(vary={"sigma": [1, 9]}), n_from=100)
    alone = selrate.fit_mean_function(study.changed(sigma=9, n=study.n[2:]))
    np.testing.assert_array_equal(varied[varied.sigma == 9].estimate, alone.estimate)


def test_the_closest_quadratic_to_a_cubic_leaves_chebyshevs_polynomial_of_the_second_kind():
    polynomial, distance = closest_polynomial(Case(truth="t", mean="x^3", x=(-1, 1), best="b"))
    np.testing.assert_allclose(polynomial([-1, 0, 1]), [-0.5, 0, 0.5], atol=1e-3)
    assert distance == pytest.approx(0.25, abs=1e-6)


@pytest.mark.parametrize(("x", "reference"), [((1, 3), 0.17368), ((3, 5), 0.05865)])
def test_joos_distances_equal_adaptive_quadrature_and_the_reference(x, reference):
    case = Case(truth="T1", mean="1 + sin(x) + 3*cos(x) + 4*log(x)", x=x, best="b")
    polynomial, distance = closest_polynomial(case)
    gap = integrate.quad(
        lambda t: abs(1 + np.sin(t) + 3 * np.cos(t) + 4 * np.log(t) - polynomial(t)), *x, limit=200
    )
    assert distance == pytest.approx(gap[0], abs=1e-6)
    assert distance == pytest.approx(reference, abs=5e-6)
