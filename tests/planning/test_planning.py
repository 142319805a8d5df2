"""`plan`, against a brute-force simulation in NumPy and against `rate`."""

import itertools
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats
from tqdm import tqdm

from selrate import Method, rate
from selrate.cli import main
from selrate.planning.plan import plan
from selrate.support.errors import Crash, InputError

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


def run(*arguments):
    return CliRunner().invoke(main, ["plan", "--replicates", "10000", *map(str, arguments)])


@pytest.mark.slow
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


def test_a_function_that_never_returns_stops_the_plan_and_one_that_needs_rows_does_not(tmp_path):
    x = np.random.default_rng(0).normal(size=(300, 2))

    def needing(rows):
        body = f"    assert len(y) >= {rows}, 'too few'\n    return [True, False]\n"
        (file := tmp_path / f"needs{rows}.py").write_text(f"def pick(x, y, rng):\n{body}")
        return {"x": x, "beta": [1], "criterion": Method(name="mine", python=f"{file}:pick")}

    with pytest.raises(Crash, match=r"(?s)'mine' failed in every data set.*too few"):
        plan(**needing(10**9), reliability=0.8, replicates=100)
    found = plan(**needing(100), reliability=0.8, replicates=100)
    assert 100 <= found.n < 150


def test_a_redefined_bic_has_no_published_answer():
    assert plan(p=4, beta=[3], criterion="bic=log(n)", **QUICK).published_n is None


def test_a_rate_that_falls_back_is_reported():
    arguments = "--p", 10, "--beta", "3,2", "--criterion", "aicc", "--reliability", 0.4
    assert "falls back below the target" in run(*arguments).output


@pytest.mark.slow
def test_every_cut_simulation_is_reported():
    found = plan(p=4, beta=[1], errors="t5", reliability=0.8, replicates=10**9, time_limit=0.01)
    assert found.notes[0].startswith("`time_limit=` stopped")
    assert found.notes[0].count("at n = ") > 2
    assert f"at n = {found.n}, after {found.replicates:,} of 1,000,000,000" in found.notes[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"search": "backward", "criterion": "p0.05"},
        {"search": "forward", "rho": 0.5},
        {"search": "lasso", "goal": "retain"},
        {"criterion": "cv10", "goal": "retain"},
        {"family": "negative-binomial", "theta": 2, "intercept": 1},
        {"family": "multinomial", "intercept": 0},
        {"margins": ["binary", "nominal", "proportion"], "intercept": 0, "keep": [4]},
        {"p": 250, "search": "forward", "criterion": "ebic", "beta": [2, 2]},
    ],
    ids=str,
)
@pytest.mark.slow
def test_n_delivers_for_any_method_family_and_margin(settings):
    model = {"p": 4, "beta": [1, 0.7], "replicates": 1000} | settings
    found, retains = plan(reliability=0.75, **model), model.pop("goal", None)
    again = rate(n=found.n, seed=1, **model)
    # Four standard errors of the two simulations together.
    assert again.rate + again.overfit * bool(retains) == pytest.approx(0.76, abs=0.078)


@pytest.mark.slow
def test_wide_models_are_planned_for():
    found = plan(p=100, beta=[1, 1], reliability=0.8, replicates=200)
    assert stats.chi2.cdf(np.log(found.n), 1) ** 98 == pytest.approx(0.82, abs=0.04)
    for model in {"p": 250}, {"p": 250, "errors": "t5"}:
        assert plan(beta=[1, 1], criterion="aic", reliability=0.8, **model).status == "unreachable"
    found = plan(p=60, beta=[1, 1], family="logistic", criterion="aic", reliability=0.8)
    assert found.status == "not found"
    assert found.notes[0].startswith("Only the first 12 predictors were searched")


@pytest.mark.parametrize("command", ["plan --reliability 0.8", "rate --n 50"])
def test_a_redirected_stderr_gets_no_progress_bar(monkeypatch, command):
    start = tqdm.__init__
    monkeypatch.setattr(tqdm, "__init__", lambda bar, **keys: start(bar, **keys | {"delay": 0}))
    result = CliRunner().invoke(main, f"{command} --p 3 --beta 1 --replicates 500".split())
    assert (result.exit_code, result.stderr) == (0, "")


@pytest.mark.parametrize("criterion", ["bic", "aic"])
@pytest.mark.slow
def test_plot_is_written_with_or_without_an_answer(tmp_path, criterion):
    model = "--p", 5, "--beta", "3,2", "--criterion", criterion, "--reliability", 0.8
    assert run(*model, "--plot", tmp_path / "plan.svg").exit_code == 0
    assert "Target, 0.8" in (tmp_path / "plan.svg").read_text()


@pytest.mark.parametrize(
    "bad",
    [
        *({key: True} for key in ("reliability", "time_limit", "seed", "threads", "p", "sigma")),
        *({"reliability": value} for value in (0, 1, 80, np.nan, None, "0.8")),
        {"replicates": 150.5},
        {"replicates": 99},
        {"intercept": False},
        {"goal": "all"},
        {"sigm": 2},
        {"vary": {"sigma": [1, 2]}},
    ],
    ids=str,
)
def test_bad_numbers_are_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        plan(**{"p": 4, "beta": [1], "reliability": 0.8} | bad)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--p 5 --reliability 0.8", "--beta is missing"),
        ("--p 5 --beta 3 --reliability 80", "between 0 and 1"),
        ("--p 251 --beta 3 --reliability 0.8", "1 to 250 predictors"),
        ("--p 5 --beta 3 --reliability 0.8 --assurance 0.9", "need --pilot"),
        ("--p 5 --beta 3 --reliability 0.8 --decimal ,", "need --pilot"),
        ("--p 5 --beta 3 --reliability 0.8 --time-limit 0", "positive number of seconds"),
        ("--p 5 --beta 3 --reliability 0.8 --plot no/such/folder.png", "no folder no/such"),
        ("--p 5 --beta 3 --reliability 0.8 --plot plan.doc", "name a PDF"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(arguments, message):
    result = run(*arguments.split())
    assert result.exit_code == 2
    assert message in result.output
