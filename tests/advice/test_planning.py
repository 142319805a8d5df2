"""`plan`, against a brute-force simulation in NumPy and against statsmodels."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy import stats

from selrate.advice.pilot import Pilot
from selrate.advice.planning import plan
from selrate.cli import main
from selrate.curves.sample_size import estimate_at, limit_of
from selrate.support.errors import InputError

QUICK = {"reliability": 0.8, "replicates": 10_000}


def bic_rate_by_brute_force(n, beta, covariance, *, intercept=False, replicates=6000):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal(np.zeros(len(beta)), covariance, (replicates, n))
    y = x @ beta + rng.normal(size=(replicates, n))
    if intercept:
        x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    gram, moments, total = x.mT @ x, x.mT @ y[..., None], np.vecdot(y, y)
    scores = {}
    for model in itertools.product([False, True], repeat=len(beta)):
        part = moments[:, np.array(model)]
        block = gram[:, np.array(model)][:, :, np.array(model)]
        explained = (part * np.linalg.solve(block, part)).sum(axis=(1, 2))
        scores[model] = n * np.log(total - explained) + sum(model) * np.log(n)
    return np.mean(scores[tuple(np.not_equal(beta, 0))] == np.min([*scores.values()], axis=0))


def pilot_data(rows=400, family="linear"):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal(np.zeros(4), 0.5 + 0.5 * np.eye(4), rows)
    signal = 0.3 + x @ [0, 1, 0, 0.6]
    y = {
        "linear": signal + rng.normal(size=rows),
        "logistic": rng.binomial(1, 1 / (1 + np.exp(-signal))),
        "poisson": rng.poisson(np.exp(signal)),
    }[family]
    return pd.DataFrame(x, columns=list("abcd")).assign(y=y)


def run(*arguments):
    return CliRunner().invoke(main, ["plan", "--replicates", "10000", *map(str, arguments)])


def test_n_delivers_by_brute_force_and_a_smaller_n_does_not():
    found = plan(p=5, beta=[1, 0.5], rho=0.6, reliability=0.8)
    beta, covariance = np.array([1, 0.5, 0, 0, 0]), 0.6 + 0.4 * np.eye(5)
    assert bic_rate_by_brute_force(found.n, beta, covariance) == pytest.approx(0.8, abs=0.022)
    assert bic_rate_by_brute_force(int(0.8 * found.n), beta, covariance) < 0.78
    assert found.published.high < 0.8


def test_the_papers_example_stands_beside_its_answer():
    found = json.loads(run("--p", 10, "--beta", "3,2", "--reliability", 0.8, "--json").output)
    assert found["published_n"] == 159
    assert found["n_low"] <= found["n"] <= found["n_high"] < 170
    assert found["low"] < found["rate"] < found["high"]
    assert found["limit"] == 1


def test_aic_cannot_reach_the_papers_target():
    arguments = "--p", 10, "--beta", "3,2", "--criterion", "aic", "--reliability", 0.8
    found = json.loads(run(*arguments, "--json").output)
    assert found["n"] is found["rate"] is found["published_n"] is None
    assert found["limit"] == pytest.approx(stats.chi2.cdf(2, 1) ** 8)
    assert "cannot reach" in run(*arguments).output


def test_a_redefined_bic_has_no_published_answer():
    assert plan(p=4, beta=[3], criterion="bic=log(n)", **QUICK).published_n is None


def test_a_rate_that_falls_back_is_reported():
    arguments = "--p", 10, "--beta", "3,2", "--criterion", "aicc", "--reliability", 0.4
    assert "falls back below the target" in run(*arguments).output


def test_a_cut_simulation_is_reported():
    found = plan(p=4, beta=[3], reliability=0.8, replicates=10**9, time_limit=0.05)
    assert any("--time-limit" in note for note in found.notes)


@pytest.mark.parametrize("criterion", ["bic", "aic"])
def test_plot_is_written_with_or_without_an_answer(tmp_path, criterion):
    model = "--p", 5, "--beta", "3,2", "--criterion", criterion, "--reliability", 0.8
    assert run(*model, "--plot", tmp_path / "plan.svg").exit_code == 0
    assert "Target, 0.8" in (tmp_path / "plan.svg").read_text()


def test_pilots_n_delivers_for_the_model_that_statsmodels_fits():
    data = pilot_data()
    found = plan(pilot=data, response="y", reliability=0.8)
    fit = sm.OLS(data.y, sm.add_constant(data[["b", "d"]])).fit()
    assert found.pilot.coefficients == pytest.approx(fit.params[1:].to_dict())
    assert found.pilot.sigma == pytest.approx(np.sqrt(fit.scale))
    beta = fit.params.reindex(list("abcd"), fill_value=0).to_numpy() / np.sqrt(fit.scale)
    covariance = data[list("abcd")].cov(ddof=0)
    rate = bic_rate_by_brute_force(found.n, beta, covariance, intercept=True)
    assert rate == pytest.approx(0.8, abs=0.025)


@pytest.mark.parametrize(
    ("family", "law"), [("logistic", sm.families.Binomial()), ("poisson", sm.families.Poisson())]
)
def test_glm_pilots_coefficients_are_statsmodels(family, law):
    data = pilot_data(family=family)
    settings = {"family": family, "truth": "b,d", "reliability": 0.8, "replicates": 1000}
    found = plan(pilot=data, response="y", **settings)
    fit = sm.GLM(data.y, sm.add_constant(data[["b", "d"]]), law).fit()
    assert found.pilot.coefficients == pytest.approx(fit.params[1:].to_dict(), rel=1e-4)
    assert found.pilot.sensitivity.low <= found.n <= found.pilot.sensitivity.high


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_rare_treatment_is_planned_for_as_rare():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"treated": np.arange(400) < 40, "age": rng.normal(size=400)}, dtype=float)
    data["y"] = rng.poisson(np.exp(1 - 2 * data.treated))
    found = plan(pilot=data, response="y", family="poisson", truth=data.columns[:1], **QUICK)

    def bic(y, x):
        fit = sm.GLM(y, np.column_stack([np.ones(len(y)), x]), sm.families.Poisson()).fit(tol=1e-4)
        return fit.deviance + x.shape[1] * np.log(len(y))

    hits, means = [], data.groupby("treated").y.transform("mean").to_numpy()
    for rows in rng.integers(400, size=(400, found.n)):
        x, y = data[["treated", "age"]].to_numpy()[rows], rng.poisson(means[rows])
        hits.append(np.argmin([bic(y, x[:, model]) for model in ([0], [], [1], [0, 1])]) == 0)
    assert np.mean(hits) == pytest.approx(0.8, abs=0.07)  # 3.5 standard errors
    assert found.failed == 0


def test_aics_limit_for_a_glm_pilot_is_that_of_one_noise_predictor():
    settings = {"family": "logistic", "truth": "a,b,d", "criterion": "aic", "reliability": 0.9}
    found = plan(pilot=pilot_data(family="logistic"), response="y", replicates=1e3, **settings)
    assert (found.status, found.limit) == ("unreachable", pytest.approx(stats.chi2.cdf(2, 1)))


def test_a_glm_pilots_limit_weights_its_rows_as_a_large_simulation_does():
    # The noise columns are alike only in the rows that carry the information.
    x, a, b, chance = np.random.default_rng(0).normal(size=(4, 2000))
    b = np.where(x > 0, a + 0.1 * b, 3 * b)
    counts = stats.poisson.ppf(stats.norm.cdf(chance), np.exp(3 * np.sign(x)))
    data = pd.DataFrame({"x": np.sign(x), "a": a, "b": b, "y": counts})
    study = Pilot.read(data, "y", family="poisson", truth="x").study("aic")
    rate = estimate_at(study, 1000, 10_000, seed=0).rate
    assert limit_of(study).rate == pytest.approx(rate, abs=0.017)  # four standard errors
    assert rate > stats.chi2.cdf(2, 1) ** 2 + 0.03


def test_the_studys_key_for_a_criterion_is_obeyed():
    assert plan(p=10, beta=[3, 2], criteria="aic", **QUICK).status == "unreachable"


def test_a_smaller_pilot_leaves_n_less_certain():
    small, large = (
        plan(pilot=pilot_data(rows), response="y", truth="b,d", **QUICK).pilot.sensitivity
        for rows in (40, 4000)
    )
    assert small.high / small.low > 1.5 > large.high / large.low


def test_units_and_file_format_change_nothing(tmp_path):
    data, path = pilot_data(), tmp_path / "pilot.csv"
    other = data.assign(b=data.b * 1e9, y=data.y / 1000 + 2000, z=data.a**2)
    other.to_csv(path, sep="\t", decimal=",", index=False)
    file = "--pilot", path, "--separator", "tab", "--decimal", ",", "--exclude", "z"
    found = json.loads(run(*file, "--response", "y", "--reliability", 0.8, "--json").output)
    plain = plan(pilot=data, response="y", **QUICK)
    assert (found["n"], found["pilot"]["sensitivity"]) == (plain.n, vars(plain.pilot.sensitivity))


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"site": ["x", "y", "z", "z"] * 100}, {}, "more than two levels: site"),
        ({"y": lambda d: d.b > 0}, {"family": "logistic"}, "predicted perfectly by b"),
        ({"y": lambda d: 2 * d.b}, {"truth": "b"}, "predicted perfectly by b"),
        ({"e": lambda d: d.a + 5e-5 * d.a**2}, {}, "a, e are too nearly collinear"),
        ({}, {"truth": "e"}, "--truth: no column is named 'e'"),
        ({}, {"p": 4, "sigma": 2}, "leave out --p, --sigma"),
    ],
)
def test_unusable_pilots_are_refused(columns, settings, message):
    with pytest.raises(InputError, match=message):
        plan(pilot=pilot_data().assign(**columns), response="y", **QUICK, **settings)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--p 5 --reliability 0.8", "--beta is missing"),
        ("--p 5 --beta 3 --reliability 80", "between 0 and 1"),
        ("--p 41 --beta 3 --reliability 0.8", "1 to 40 predictors"),
        ("--p 5 --beta 3 --reliability 0.8 --decimal ,", "need --pilot"),
        ("--p 5 --beta 3 --reliability 0.8 --time-limit 0", "positive number of seconds"),
        ("--p 5 --beta 3 --reliability 0.8 --plot no/such/folder.png", "cannot write"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert message in result.output
