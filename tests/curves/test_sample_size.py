"""The solver, against closed forms for one noise predictor and against its own definition."""

import math

import numpy as np
import pytest
from oracles import assert_binomial
from scipy import stats

from selrate.curves import sample_size
from selrate.curves.sample_size import Solver, estimate_at, ladder, limit_of, study_without_n
from selrate.support.errors import InputError

STRONG = [1e3, 1e3]
AIC_LIMIT = stats.chi2.cdf(2, 1)


def model(**settings):
    return study_without_n({"p": 3, "beta": STRONG, "criteria": "bic"} | settings)


def beta_law(n, step):
    """The rate with two strong signals and one noise predictor, whatever the errors' law."""
    return stats.beta.cdf(-np.expm1(-step / n), 0.5, (n - 3) / 2)


def bic_law(n):
    return beta_law(n, np.log(n))


@pytest.mark.parametrize("target", [0.7, 0.8, 0.9, 0.99])
@pytest.mark.parametrize("settings", [{}, {"candidates": "nested"}], ids=["formula", "simulated"])
def test_n_is_the_beta_laws_within_monte_carlo_error(target, settings):
    found = Solver(model(**settings), replicates=40_000).solve(target)
    error = math.sqrt(target * (1 - target) / 40_000)
    assert bic_law(found.n) > target - 4 * error
    assert bic_law(found.n - 1) < target + 7 * error
    assert_binomial(round(found.estimate.rate * 40_000), 40_000, bic_law(found.n))


@pytest.mark.parametrize("bias", [-0.05, 0.05])
def test_simulation_overrules_a_wrong_formula(monkeypatch, bias):
    monkeypatch.setattr(sample_size, "formula_at", lambda study, n: bic_law(n) + bias)
    found = Solver(model()).solve(0.9)
    assert bic_law(found.n) == pytest.approx(0.9, abs=0.008)


def test_a_target_above_the_limit_is_unreachable():
    found = Solver(model(p=10, criteria="aic")).solve(0.8)
    assert (found.status, found.n) == ("unreachable", None)
    assert found.limit.rate == pytest.approx(AIC_LIMIT**8)


def test_an_exact_limit_decides_targets_on_either_side_of_it():
    assert Solver(model(criteria="aic")).solve(AIC_LIMIT + 1e-5).status == "unreachable"
    solver = Solver(model(criteria="aic"))
    found = solver.solve(AIC_LIMIT - 1e-5)
    assert beta_law(found.n, 2) >= AIC_LIMIT - 1e-5
    assert solver.plausible(AIC_LIMIT - 1e-5, found.estimate)[1] is None


def test_a_target_within_a_simulated_limits_interval_is_undecided():
    solver = Solver(model(p=6, criteria="aic", rho=0.85))
    assert solver.solve(solver.limit.rate).status == "undecided"


def test_a_rate_that_peaks_is_followed_up_and_down():
    # The penalty for a coefficient is 2 + 200 / n, so weak signals are missed at first.
    solver = Solver(model(beta=[0.7, 0.7], criteria="early=1+100/n"))
    found = solver.solve(0.9)
    assert found.limit.rate == pytest.approx(AIC_LIMIT)
    assert estimate_at(solver.study, int(0.9 * found.n), 20_000, seed=1).high < 0.9
    assert found.estimate.high > 0.9
    last = solver.guide.fall(0.9, found.n)
    assert beta_law(last, 2 + 200 / last) == pytest.approx(0.9, abs=0.001)
    assert Solver(solver.study).solve(0.99).status == "unreachable"


@pytest.mark.parametrize("candidates", ["all-subsets", "nested"])
def test_a_peak_is_found_below_sizes_where_the_rate_is_zero(candidates):
    study = model(beta=[3, 3], criteria="steep=n^2/25", candidates=candidates)
    assert estimate_at(study, 36, 1000, seed=1).rate < 0.01
    found = Solver(study, replicates=10_000).solve(0.7)
    assert estimate_at(study, found.n, 10_000, seed=1).high > 0.7
    assert estimate_at(study, found.n - 1, 10_000, seed=1).low < 0.7


def test_the_fall_near_the_smallest_n_is_not_taken_for_the_answer():
    # At n = 3 nearly any predictor fits well enough to be kept, by luck.
    study = model(p=1, beta=[0.1], criteria="aic")
    assert estimate_at(study, 3, 20_000, seed=1).low > 0.28
    found = Solver(study).solve(0.28)
    assert estimate_at(study, found.n // 2, 20_000, seed=1).high < 0.28


def test_a_limit_of_one_can_be_out_of_reach():
    found = Solver(model(criteria="hq")).solve(0.999)
    assert (found.status, found.limit.rate) == ("not found", 1)
    assert found.estimate.n == ladder(model())[-1]


def test_limit_with_correlated_noise_is_that_of_the_limiting_normal_problem():
    limit = limit_of(model(p=4, beta=[1], criteria="aic", rho=0.9))
    residual = np.full((3, 3), 0.9 - 0.81) + 0.1 * np.eye(3)
    scores = np.random.default_rng(0).multivariate_normal(np.zeros(3), residual, 200_000)
    holds = np.ones(len(scores), bool)
    for columns in ([0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]):
        part, inverse = scores[:, columns], np.linalg.inv(residual[np.ix_(columns, columns)])
        holds &= np.sum(part @ inverse * part, axis=1) < 2 * len(columns)
    assert limit.rate == pytest.approx(holds.mean(), abs=0.007)
    assert limit.low > AIC_LIMIT**3 + 0.01


def test_limit_of_nested_models_is_spitzers():
    one, two = stats.chi2.cdf([2, 4], [1, 2])
    limit = limit_of(model(p=4, criteria="aic", candidates="nested"))
    assert limit.rate == pytest.approx((one**2 + two) / 2, abs=0.006)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"criteria": "aicc"}, AIC_LIMIT),
        ({"criteria": "cv"}, AIC_LIMIT),
        ({"criteria": "aic", "family": "poisson"}, AIC_LIMIT),
        ({"criteria": "aic", "design": "correlated-gamma"}, AIC_LIMIT),
        ({"criteria": "ric"}, stats.chi2.cdf(2 * math.log(3), 1)),
        ({"criteria": "root=sqrt(n)"}, 1),
        ({"criteria": "linear=n/10"}, None),
        ({"criteria": "slow=2-1/log(n)"}, None),
        ({"criteria": "aic", "family": "logistic", "errors": "t5"}, None),
    ],
)
def test_limits_by_theory(settings, expected):
    limit = limit_of(model(**settings))
    assert (limit and limit.rate) == pytest.approx(expected)


def test_a_time_limit_changes_only_the_number_of_replicates():
    cut = estimate_at(model(), 50, 10**9, seed=0, seconds=0.05)
    assert cut.replicates < 10**9
    assert cut == estimate_at(model(), 50, cut.replicates, seed=0)


@pytest.mark.parametrize("target", [0, 1, 80, math.nan])
def test_reliability_is_a_probability(target):
    with pytest.raises(InputError, match="between 0 and 1"):
        Solver(model()).solve(target)
