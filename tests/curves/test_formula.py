import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

from selrate.curves.formula import formula_rate, limit_rate
from selrate.rates.simulate import simulate
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError

STRONG = 1e6


def equicorrelated(p, rho):
    return (1 - rho) * np.eye(p) + rho


def linear(step, p):
    return step * np.arange(p + 1.0)


def against_simulation(**fields):
    """The simulated rates of a study, with the formula's error in each cell."""
    study = SubsetStudy(**fields)
    criteria = {criterion.name: criterion for criterion in study.criteria}
    rates = simulate(study, seed=1)
    rates["error"] = [
        formula_rate(
            cell.n,
            study.coefficients(cell.p, len(study.beta)),
            study.covariance_matrix[: cell.p, : cell.p],
            study.penalty(criteria[cell.criterion], cell.n, cell.p),
            sigma=study.sigma,
            intercept=study.has_intercept,
        )
        - cell.rate
        for cell in rates.itertuples()
    ]
    return rates


def rms(errors):
    return math.sqrt(np.mean(np.square(errors)))


@pytest.mark.parametrize("n", [5, 30, 250_000])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("rho", [0, 0.85])
def test_one_noise_predictor_is_an_f_test(n, intercept, rho):
    df = n - 3 - intercept
    beta = [STRONG, 0, -STRONG]
    rate = formula_rate(n, beta, equicorrelated(3, rho), linear(2, 3), intercept=intercept)
    assert rate == pytest.approx(stats.f.cdf(df * math.expm1(2 / n), 1, df), abs=1e-6)


@pytest.mark.parametrize(("n", "beta"), [(6, 1.0), (8, 3.0), (40, 0.3), (5000, 0.03)])
def test_one_true_predictor_is_a_mixture_of_noncentral_f_tests(n, beta):
    cut = (n - 1) * math.expm1(math.log(n) / n)
    power, _ = integrate.quad(
        lambda u: stats.ncf.sf(cut, 1, n - 1, beta**2 * stats.chi2.ppf(u, n)), 0, 1, epsabs=1e-6
    )
    rate = formula_rate(n, [beta], np.eye(1), linear(math.log(n), 1))
    assert rate == pytest.approx(power, abs=1e-4)


@pytest.mark.parametrize(("n", "penalty"), [(4, [0, 2, 4]), (9, [0, 3, 4]), (60, [0, 4, 5])])
def test_two_noise_predictors_against_least_squares(n, penalty):
    replicates = 100_000
    x = np.random.default_rng(1).normal(size=(replicates, 2, n))
    # By rotation invariance y can be the first unit vector.
    gram, xy = x @ x.transpose(0, 2, 1), x[:, :, 0]
    one = (xy**2 / gram.diagonal(axis1=1, axis2=2)).max(axis=1)
    two = (xy * np.linalg.solve(gram, xy[:, :, None])[:, :, 0]).sum(axis=1)
    empty_wins = (-n * np.log1p(-one) < penalty[1]) & (-n * np.log1p(-two) < penalty[2])
    rate = formula_rate(n, [0, 0], np.eye(2), penalty)
    assert rate == pytest.approx(empty_wins.mean(), abs=4 * 0.5 / math.sqrt(replicates))


@pytest.mark.parametrize("d", [0, 1, 6, 33])
def test_limit_for_independent_noise_is_a_power_of_a_chi_square_probability(d):
    beta = [3, 2] + [0] * d
    assert limit_rate(beta, np.eye(d + 2), 2) == pytest.approx(stats.chi2.cdf(2, 1) ** d)
    assert limit_rate(beta, equicorrelated(d + 2, 0.85), math.inf) == 1


@pytest.mark.parametrize("rho", [-0.6, 0.3, 0.95])
def test_limit_for_two_correlated_noise_predictors_against_integration(rho):
    def allowed(z):
        # The second predictor's part orthogonal to the first is standard normal.
        disc, sd = math.sqrt(4 - z**2), math.sqrt(1 - rho**2)
        low, high = np.clip((np.array([-1, 1]) * math.sqrt(2) - rho * z) / sd, -disc, disc)
        return stats.norm.pdf(z) * (stats.norm.cdf(high) - stats.norm.cdf(low))

    expected, _ = integrate.quad(allowed, -math.sqrt(2), math.sqrt(2), epsabs=1e-7)
    assert limit_rate([0, 0], equicorrelated(2, rho), 2) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("rho", "d"), [(0, 8), (0.85, 2)])
def test_rate_tends_to_the_limit(rho, d):
    beta, covariance = [3, 0.1] + [0] * d, equicorrelated(d + 2, rho)
    rate = formula_rate(10**10, beta, covariance, linear(2, d + 2))
    assert rate == pytest.approx(limit_rate(beta, covariance, 2), abs=1e-6)


def test_limit_for_many_correlated_noise_predictors_is_the_rate_at_a_huge_n():
    study = SubsetStudy(n=10**9, p=14, beta=[3, 2], covariance="ar1", rho=0.9, criteria="aic")
    limit = limit_rate([3, 2] + [0] * 12, study.covariance_matrix, 2)
    assert limit == pytest.approx(simulate(study).rate.item(), abs=0.016)  # four standard errors


def test_order_units_and_signs_of_the_predictors_do_not_matter():
    rng = np.random.default_rng(1)
    beta, covariance = np.array([1, 0.4, -0.3, 0, 0, 0]), np.cov(rng.normal(size=(6, 15)))
    order, units = rng.permutation(6), np.array([1e-4, -3, 1, -1, 1e5, 2])
    rescaled = (covariance * np.outer(units, units))[np.ix_(order, order)]
    rate = formula_rate(60, beta, covariance, linear(3, 6))
    assert 0.05 < rate < 0.95
    moved = formula_rate(60, 7 * (beta / units)[order], rescaled, linear(3, 6) + 5, sigma=7)
    assert moved == pytest.approx(rate, rel=1e-6)


def test_rate_rises_with_the_signal_and_falls_with_more_noise():
    def rate(weakest, d):
        beta = [3, weakest] + [0] * d
        return formula_rate(80, beta, equicorrelated(d + 2, 0.85), linear(4, d + 2))

    assert (np.diff([rate(weakest, 4) for weakest in np.linspace(0.05, 2, 20)]) > 0).all()
    assert (np.diff([rate(0.7, d) for d in range(34)]) < 0).all()


def test_extreme_penalties_decide_alone():
    def rate(penalty):
        return formula_rate(50, [STRONG, 0, 0], np.eye(3), penalty)

    assert rate([0, 2, math.inf, math.inf]) == pytest.approx(1)
    assert rate([0, math.inf, math.inf, math.inf]) == 0
    assert rate([0, 2, 2, 4]) == 0


@pytest.mark.filterwarnings("error")
@settings(deadline=None, max_examples=300, derandomize=True)
@given(st.data(), st.integers(1, 12), st.integers(1, 30) | st.integers(1, 10**12))
def test_rate_is_a_probability(data, p, spare):
    def draw(elements):
        return data.draw(st.lists(elements, min_size=p, max_size=p))

    beta = draw(st.just(0.0) | st.floats(-2, 2) | st.floats(-1e9, 1e9))
    steps = draw(st.floats(1, 8) | st.floats(0, 1e6) | st.just(math.inf))
    loadings = np.array(draw(st.floats(-0.9999, 0.9999)))
    covariance = np.outer(loadings, loadings) + np.diag(1 - loadings**2)
    penalty = list(itertools.accumulate(steps, initial=0.0))
    assert 0 <= formula_rate(p + spare, beta, covariance, penalty) <= 1
    if p <= 2:  # more may need a simulation
        assert 0 <= limit_rate(beta, covariance, steps[0]) <= 1


@pytest.mark.slow
def test_strong_signals_have_a_tenth_of_the_published_error():
    rates = against_simulation(beta=(3, 2), n=(20, 60, 100, 200), p=(3, 8, 14), replicates=60_000)
    d, df = rates.p - 2, rates.n - rates.p - 1
    published = {
        "aic": 2 ** (-0.1 * (1 + math.sqrt(2)) * d) - 0.25 * d / df,
        "bic": 1 - 0.5 * d / df**0.6,
    }
    for name, curve in published.items():
        cells = rates.criterion == name
        assert rms(rates.error[cells]) <= rms((curve - rates.rate)[cells]) / 10


@pytest.mark.slow
def test_a_weak_correlated_signal_is_within_three_points():
    rates = against_simulation(
        beta=(3, 2, 1, 0.5), rho=0.85, n=(100, 200, 400, 2000), p=(5, 9, 14), replicates=20_000
    )
    assert rates.error.abs().max() <= 0.03


@pytest.mark.parametrize(
    "fields",
    [
        {"beta": (3,) * 6, "n": (13, 18), "p": (7, 11), "criteria": ("aic", "bic")},
        {"beta": (3,) * 6, "n": 18, "p": (7, 11, 16), "criteria": "aicc"},
        {"beta": (0.6,), "rho": 0.95, "n": (40, 150), "p": (2, 3)},
        {"beta": (0.8, -0.8), "rho": 0.85, "n": (40, 100), "p": 2},
        {"beta": (0.6, 0.6), "rho": 0.85, "n": (40, 100), "p": 2},
        {"beta": (2, 1), "sigma": 2, "intercept": 1, "n": (12, 40), "p": 5, "criteria": "hq"},
    ],
    ids=["few rows", "aicc", "trades", "dropped together", "one or the other", "intercept"],
)
def test_each_kind_of_failure_is_within_three_points(fields):
    assert against_simulation(replicates=20_000, **fields).error.abs().max() <= 0.03


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"n": 2}, "n: 2 must exceed"),
        ({"n": 3, "intercept": True}, "n: 3 must exceed"),
        ({"beta": [1, math.nan]}, "beta"),
        ({"covariance": np.eye(3)}, "2 × 2"),
        ({"covariance": np.ones((2, 2))}, "positive definite"),
        ({"covariance": [[1, 0.5], [0, 1]]}, "symmetric"),
        ({"penalty": [0, 2]}, "expected 3 values"),
        ({"penalty": [0, 2, 1]}, "must not fall"),
        ({"penalty": [0, math.nan, 4]}, "penalty"),
        ({"sigma": 0}, "sigma"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    good = {"n": 20, "beta": [1, 0], "covariance": np.eye(2), "penalty": [0, 2, 4]}
    with pytest.raises(InputError, match=cause):
        formula_rate(**good | change)


def test_a_negative_step_is_refused():
    with pytest.raises(InputError, match="step"):
        limit_rate([1, 0], np.eye(2), -1)
