"""The solver, against closed forms for one noise predictor and against its own definition."""

import math

import numpy as np
import pytest
from oracles import assert_binomial
from scipy import optimize, stats

from selrate.curves.ceiling import rate_ceiling
from selrate.planning.sample_size import solver
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations, study_without_n
from selrate.planning.sample_size.solver import Solver

STRONG = [1e3, 1e3]
AIC_LIMIT = stats.chi2.cdf(2, 1)


def model(method="bic", **settings):
    return study_without_n({"p": 3, "beta": STRONG, "methods": [method]} | settings)


def solve(study, target, **options):
    return Solver(Simulations(study, **options)).solve(target)


def rate_at(study, n, replicates=10_000):
    return Simulations(study, seed=1).run(n, replicates)


def beta_law(n, step):
    """The rate with two strong signals and one noise predictor, whatever the errors' law."""
    return stats.beta.cdf(-np.expm1(-step / n), 0.5, (n - 3) / 2)


def bic_law(n):
    return beta_law(n, np.log(n))


@pytest.mark.parametrize("target", [0.7, 0.8, 0.9, 0.99])
@pytest.mark.parametrize("settings", [{}, {"candidates": "nested"}], ids=["formula", "simulated"])
def test_n_is_the_beta_laws_within_monte_carlo_error(target, settings):
    found = solve(model(**settings), target, replicates=40_000)
    error = math.sqrt(target * (1 - target) / 40_000)
    assert bic_law(found.n) > target - 4 * error
    assert bic_law(found.n - 1) < target + 7 * error
    assert_binomial(round(found.simulated.rate * 40_000), 40_000, bic_law(found.n))


@pytest.mark.parametrize("bias", [-0.05, 0.05])
def test_simulation_overrules_a_wrong_formula(monkeypatch, bias):
    monkeypatch.setattr(solver, "formula_of", lambda *_: lambda rule, n: bic_law(n) + bias)
    assert bic_law(solve(model(), 0.9).n) == pytest.approx(0.9, abs=0.008)


def t_test_power(n, effect=0.3):
    """BIC's chance of keeping the only predictor, whose column has a χ² length."""
    cut, lengths = (n - 1) * (n ** (1 / n) - 1), stats.chi2.ppf(np.arange(0.5, 200) / 200, n)
    return stats.ncf.sf(cut, 1, n - 1, effect**2 * lengths).mean()


@pytest.mark.parametrize(
    ("settings", "law", "target"),
    [
        ({"candidates": "nested"}, bic_law, 0.99),
        ({"method": "forward-bic", "p": 1, "beta": [0.3]}, t_test_power, 0.8),
    ],
    ids=["overfitting", "underfitting"],
)
@pytest.mark.slow
def test_the_range_covers_the_exact_n(settings, law, target):
    exact = math.ceil(optimize.brentq(lambda n: law(n) - target, 10, 1e5))
    found = [solve(model(**settings), target, replicates=2000, seed=seed) for seed in range(40)]
    assert sum(one.n_low <= exact <= one.n_high for one in found) >= 34
    assert np.median([one.n_high / one.n_low for one in found]) < 2


@pytest.mark.slow
def test_theory_resolves_a_glms_n_where_simulation_cannot():
    # P(χ²₁ < log n)³ = 0.99 at this n. One simulation's interval would span a factor of 10.
    exact = math.exp(stats.chi2.ppf(0.99 ** (1 / 3), 1))
    found = solve(model(p=4, beta=[1], family="logistic"), 0.99, replicates=400)
    assert 0.85 * exact < found.n_low <= exact * 1.03 <= found.n_high * 1.03 < 1.2 * exact


@pytest.mark.slow
def test_theory_gives_an_n_that_is_too_large_to_simulate():
    found = solve(model(beta=[1, 1], family="poisson"), 0.99999, replicates=400)
    assert found.simulated is None
    assert found.n == pytest.approx(math.exp(stats.chi2.ppf(0.99999, 1)), rel=0.01)


@pytest.mark.slow
def test_a_target_above_the_limit_is_unreachable():
    found = solve(model("aic", p=10), 0.8)
    assert (found.status, found.n) == ("unreachable", None)


@pytest.mark.slow
def test_without_a_theorem_a_target_above_the_limit_is_not_found():
    found = solve(model("aic", beta=[1], family="logistic"), 0.8, work=2e8)
    assert found.status == "not found"
    assert found.simulated.rate == pytest.approx(AIC_LIMIT**2, abs=0.06)


@pytest.mark.slow
def test_rare_events_lift_a_rate_above_its_limit():
    rare = ["continuous", {"kind": "binary", "probability": 0.1}]
    study = model("aic", p=4, beta=[1.5], family="poisson", intercept=-4.5, margins=rare)
    found = solve(study, 0.63, replicates=4000)
    assert LargeSample(study).limit.rate < 0.6
    assert rate_at(study, found.n, 3000).high > 0.63 > rate_at(study, found.n // 2, 3000).high


@pytest.mark.parametrize("method", ["aic", "aicc", "gcv", "ric", "flat=0.3"])
@pytest.mark.parametrize("intercept", [None, 0])
def test_the_ceiling_is_above_the_beta_law_at_every_n(method, intercept):
    study = model(method, p=6, intercept=intercept)
    n = np.array([*range(study.min_n, 300), 10**4, 10**7])
    steps = [np.diff(study.penalty(study.methods[0].criterion, size, 6))[2] for size in n]
    df = n - 3 - study.has_intercept
    highest = stats.beta.cdf(-np.expm1(-np.array(steps) / n), 0.5, df / 2).max() ** 4
    assert highest <= rate_ceiling(study) < highest + 0.1


@pytest.mark.parametrize(
    ("method", "settings", "independent"),
    [
        ("aic", {"errors": "t5"}, 3),
        ("aic", {"keep": [5]}, 2),
        ("aic", {"rho": 0.9}, 1),
        ("aic", {"margins": ["binary", "binary", "binary", "continuous"], "intercept": 0}, 2),
        ("aic", {"margins": "binary", "intercept": 0}, 0),
        ("aic", {"family": "poisson"}, 0),
        *((name, {}, 0) for name in ("hq", "cp", "cv", "backward-aic", "early=1+100/n")),
    ],
)
def test_the_ceiling_counts_only_independent_normal_noise(method, settings, independent):
    assert rate_ceiling(model(method, p=5, **settings)) == pytest.approx(AIC_LIMIT**independent)


@pytest.mark.slow
def test_an_exact_limit_decides_targets_on_either_side_of_it():
    assert solve(model("aic"), AIC_LIMIT + 1e-5).status == "unreachable"
    assert beta_law(solve(model("aic"), AIC_LIMIT - 1e-5).n, 2) >= AIC_LIMIT - 1e-5


@pytest.mark.slow
def test_a_target_within_a_simulated_limits_interval_is_undecided():
    study = model("aic", p=6, rho=0.85)
    assert solve(study, LargeSample(study).limit.rate, replicates=10_000).status == "undecided"


@pytest.mark.slow
def test_without_a_known_limit_nothing_is_called_unreachable():
    study = model("backward-aic", p=6, rho=0.5)
    assert LargeSample(study).limit is None
    assert solve(study, 0.9, replicates=400).status == "not found"


@pytest.mark.slow
def test_a_rate_that_peaks_is_followed_up_and_down():
    # The penalty for a coefficient is 2 + 200 / n, so weak signals are missed at first.
    study = model("early=1+100/n", beta=[0.7, 0.7])
    search = Solver(Simulations(study, replicates=20_000))
    found = search.solve(0.9)
    assert search.theory.limit.rate == pytest.approx(AIC_LIMIT)
    assert rate_at(study, int(0.9 * found.n)).high < 0.9 < found.simulated.high
    last = search.last_size(0.9, found.n)
    assert beta_law(last, 2 + 200 / last) == pytest.approx(0.9, abs=0.001)
    assert search.solve(0.99).status == "not found"


@pytest.mark.slow
def test_a_peak_far_above_the_first_sizes_is_found():
    study = model("c=1+5000/n", p=6, beta=[0.1], errors="t5")
    found = solve(study, 0.6, replicates=2000)
    assert found.n < 4000
    assert rate_at(study, found.n, 4000).rate == pytest.approx(0.6, abs=0.05)


@pytest.mark.slow
def test_a_peak_between_two_rungs_of_the_ladder_is_found():
    # Only near n = 1450 is the penalty heavier than AIC's, by enough to reach 0.95.
    study = model("bump=1+3*exp(-((n-1450)/150)^2)", candidates="nested")
    found = solve(study, 0.95, replicates=4000)
    assert beta_law(found.n, 2 + 6 * math.exp(-(((found.n - 1450) / 150) ** 2))) > 0.94


@pytest.mark.parametrize("candidates", ["all-subsets", "nested"])
@pytest.mark.slow
def test_a_peak_is_found_below_sizes_where_the_rate_is_zero(candidates):
    study = model("steep=n^2/25", beta=[3, 3], candidates=candidates)
    assert rate_at(study, 36, 1000).rate < 0.01
    found = solve(study, 0.7, replicates=10_000)
    assert rate_at(study, found.n - 1).low < 0.7 < rate_at(study, found.n).high


def test_the_fall_near_the_smallest_n_is_not_taken_for_the_answer():
    # At n = 3 nearly any predictor fits well enough to be kept, by luck.
    study = model("aic", p=1, beta=[0.1])
    assert rate_at(study, 3, 20_000).low > 0.28
    assert rate_at(study, solve(study, 0.28).n // 2, 20_000).high < 0.28


def test_a_limit_of_one_can_be_out_of_reach():
    assert solve(model("hq"), 0.999).status == "not found"


def test_limit_with_correlated_noise_is_that_of_the_limiting_normal_problem():
    limit = LargeSample(model("aic", p=4, beta=[1], rho=0.9)).limit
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
    limit = LargeSample(model("aic", p=4, candidates="nested")).limit
    assert limit.rate == pytest.approx((one**2 + two) / 2, abs=0.006)


@pytest.mark.parametrize(
    ("method", "settings", "expected"),
    [
        *((name, {}, AIC_LIMIT) for name in ("aicc", "cv", "cp", "gcv", "backward-aic")),
        ("aic", {"family": "poisson"}, AIC_LIMIT),
        ("aic", {"family": "ordinal", "margins": "binary"}, AIC_LIMIT),
        ("aic", {"design": "correlated-gamma"}, AIC_LIMIT),
        ("aic", {"family": "multinomial", "categories": 4}, stats.chi2.cdf(6, 3)),
        ("aic", {"margins": "nominal", "intercept": 0}, stats.chi2.cdf(4, 2)),
        ("aic", {"keep": [3]}, 1),
        ("ric", {}, stats.chi2.cdf(2 * math.log(3), 1)),
        ("forward-p0.05", {"p": 5}, 0.95**3),
        ("root=sqrt(n)", {}, 1),
        ("ebic", {}, 1),
        ("stepwise-bic", {"rho": 0.85}, 1),
        ("forward-bic", {"rho": 0.85}, None),
        ("backward-aic", {"rho": 0.85, "p": 5}, None),
        ("cv10", {}, None),
        ("lasso-bic", {}, None),
        ("linear=n/10", {}, None),
        ("slow=2-1/log(n)", {}, None),
        ("aic", {"family": "logistic", "errors": "t5"}, None),
    ],
)
def test_limits_by_theory(method, settings, expected):
    limit = LargeSample(model(method, **settings)).limit
    assert (limit and limit.rate) == pytest.approx(expected)


@pytest.mark.slow
def test_by_default_the_clock_changes_nothing(monkeypatch):
    study = model(beta=[0.5, 0.5], family="logistic")
    idle = solve(study, 0.8, work=2e7)
    hours = iter(range(0, 10**9, 3600))
    monkeypatch.setattr("time.monotonic", lambda: next(hours))
    assert solve(study, 0.8, work=2e7) == idle


def test_a_time_limit_changes_only_the_number_of_replicates():
    timed = Simulations(model(), seconds=0.05)
    cut = timed.run(50, 10**9)
    assert cut.replicates < timed.asked[50] == 10**9
    assert cut == Simulations(model()).run(50, cut.replicates)
