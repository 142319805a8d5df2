"""`plan` from a pilot, against statsmodels and against simulations written out in NumPy."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner
from scipy import stats

from selrate.cli import main
from selrate.generate.streams import Streams
from selrate.planning.pilot.reading import read_pilot
from selrate.planning.plan import plan
from selrate.planning.sample_size.dispersion import DispersedStudy
from selrate.planning.sample_size.large_sample import LargeSample
from selrate.planning.sample_size.simulations import Simulations
from selrate.support.errors import InputError

pytestmark = pytest.mark.slow

QUICK = {"response": "y", "reliability": 0.8, "replicates": 500}


def pilot_data(rows=400, family="linear"):
    rng = np.random.default_rng(0)
    x = rng.multivariate_normal(np.zeros(4), 0.5 + 0.5 * np.eye(4), rows)
    signal = 0.3 + x @ [0, 1, 0, 0.6]
    y = {
        "linear": signal + rng.normal(size=rows),
        "logistic": rng.binomial(1, 1 / (1 + np.exp(-signal))),
        "poisson": rng.poisson(np.exp(signal)),
        "negative-binomial": rng.poisson(np.exp(signal) * rng.gamma(2, 1 / 2, rows)),
    }[family]
    return pd.DataFrame(x, columns=list("abcd")).assign(y=y)


def with_t(t, rows=300):
    """A pilot in which the one true predictor has exactly this t statistic."""
    x, noise, error = np.random.default_rng(0).normal(size=(3, rows))
    fit = sm.OLS(error, sm.add_constant(x)).fit()
    return pd.DataFrame({"x": x, "noise": noise, "y": fit.resid + t * fit.bse[1] * x})


def run(data, tmp_path, *arguments):
    data.to_csv(tmp_path / "pilot.csv", index=False)
    pilot = "--pilot", tmp_path / "pilot.csv", "--response", "y", "--reliability", 0.8
    result = CliRunner().invoke(main, ["plan", *map(str, pilot + arguments), "--replicates", "500"])
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


def study_of(data, method="bic", **options):
    pilot = read_pilot({"pilot": data, "response": "y"} | options)
    return pilot.study({"methods": [method]}, pilot.fit.coefficients[0], pilot.dispersion or 1)


def test_both_sizes_deliver_in_their_models_by_brute_force():
    data, rng = with_t(3), np.random.default_rng(1)
    found = plan(pilot=data, truth="x", response="y", reliability=0.8, replicates=4000)
    fit = sm.OLS(data.y, sm.add_constant(data.x)).fit()
    assert found.pilot.coefficients == pytest.approx({"x": fit.params.x})
    assert found.pilot.sigma == pytest.approx(np.sqrt(fit.scale))
    for n, slope in (
        (found.plug_in_n, fit.params.x),
        (found.n, found.pilot.planned_coefficients["x"]),
    ):
        x = data[["x", "noise"]].to_numpy()[rng.integers(300, size=(3000, n))]
        y = slope * x[..., 0] + rng.choice(fit.resid, (3000, n))
        x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
        scores = []
        for model in [0], [], [1], [0, 1]:
            moments, gram = x[..., model].mT @ y[..., None], x[..., model].mT @ x[..., model]
            rss = np.vecdot(y, y) - (moments * np.linalg.solve(gram, moments)).sum(axis=(1, 2))
            scores.append(n * np.log(rss) + len(model) * np.log(n))
        assert np.mean(np.argmin(scores, axis=0) == 0) == pytest.approx(0.805, abs=0.04)


@pytest.mark.parametrize("assurance", [0.5, 0.8, 0.95])
def test_the_cautious_coefficient_is_the_one_sided_confidence_limit(assurance):
    found = plan(pilot=with_t(4), truth="x", assurance=assurance, **QUICK).pilot
    t = 4 * found.planned_coefficients["x"] / found.coefficients["x"]
    assert t == pytest.approx(4 - stats.norm.ppf(assurance), abs=0.25)


def test_a_pilot_that_cannot_rule_out_no_effect_is_too_small(tmp_path):
    found = plan(pilot=with_t(0.7, 40), truth="x", **QUICK)
    assert (found.status, found.n) == ("pilot too small", None)
    assert found.plug_in_n > 700
    assert found.notes[-1].startswith("The effect of x vanishes")
    assert run(with_t(0.7, 40), tmp_path, "--truth", "x").startswith("The pilot is too small")


def test_a_factor_of_many_levels_gets_no_credit_for_chance():
    # Its F statistic is below 1, yet the estimates are not 0 and so give a plug-in n.
    data = with_t(0, 60).assign(site=np.tile(list("abcdefghij"), 6))
    data["y"] -= 0.2 * data.groupby("site").y.transform("mean")
    assert sm.formula.ols("y ~ site", data).fit().fvalue < 1
    assert plan(pilot=data, truth="site", **QUICK).status == "pilot too small"


def test_factors_and_kept_columns_are_planned_for(tmp_path):
    data = pilot_data().assign(site=np.tile(list("wxyz"), 100), arm=np.repeat(list("pqrs"), 100))
    data["y"] += data.site == "z"
    found = plan(pilot=data, truth="b,d,site", keep="a", criterion="aic", **QUICK)
    fit = sm.formula.ols("y ~ a + b + d + site", data).fit()
    expected = {name.replace("T.", ""): value for name, value in fit.params[1:].items()}
    assert found.pilot.coefficients == pytest.approx(expected)
    # The noise is c and the three contrasts of arm, which are all but uncorrelated.
    assert found.limit == pytest.approx(stats.chi2.cdf([2, 6], [1, 3]).prod(), abs=0.012)
    assert found.status == "not found"
    text = run(data, tmp_path, "--keep", "a", "--criterion", "aic", "--goal", "retain")
    assert "AIC reaches a reliability of 0.8 in retaining" in text
    assert "a (kept)" in text


def test_retaining_needs_fewer_rows_and_counts_overfits():
    exact, retain = (plan(pilot=pilot_data(), goal=goal, **QUICK) for goal in ("exact", "retain"))
    assert retain.n < exact.n
    assert retain.rate == pytest.approx(1 - retain.underfit)


@pytest.mark.parametrize(
    ("family", "model"),
    [("logistic", sm.Logit), ("poisson", sm.Poisson), ("negative-binomial", sm.NegativeBinomial)],
)
def test_glm_pilots_coefficients_are_statsmodels(family, model):
    data = pilot_data(family=family)
    found = plan(pilot=data, family=family, truth="b,d", **QUICK)
    fit = model(data.y, sm.add_constant(data[["b", "d"]])).fit(disp=0)
    assert found.pilot.coefficients == pytest.approx(fit.params[["b", "d"]].to_dict(), rel=1e-3)
    assert found.pilot.sensitivity.low <= found.plug_in_n < found.n <= found.pilot.sensitivity.high
    if "alpha" in fit.params:
        assert found.pilot.theta == pytest.approx(1 / fit.params.alpha, rel=1e-3)


@pytest.mark.parametrize("family", ["ordinal", "multinomial"])
def test_a_pilot_of_categories_is_simulated_with_its_own_shares(family):
    data = pilot_data().assign(y=lambda d: np.digitize(d.y, [-1, 0.5]))
    study = study_of(data, family=family, truth="b,d")
    eta = study.coefficients(4, 4) @ study.x.columns
    eta += np.reshape(study.intercept, (-1, 1)) if family == "multinomial" else 0
    shares = study.response_family.probabilities(eta[None])[0].mean(axis=-1)
    assert shares == pytest.approx(np.bincount(data.y) / 400, abs=0.01)
    found = plan(pilot=data, family=family, truth="b,d", **QUICK)
    assert found.plug_in_n < found.n


def test_overdispersed_counts_let_noise_in():
    data = pilot_data(family="negative-binomial")
    found = plan(pilot=data, family="poisson", truth="a,b,d", criterion="aic", **QUICK)
    mean = sm.Poisson(data.y, sm.add_constant(data[["a", "b", "d"]])).fit(disp=0).predict()
    dispersion = ((data.y - mean) ** 2).sum() / mean.sum() * 400 / 396
    assert found.pilot.dispersion == pytest.approx(dispersion, rel=1e-4)
    assert found.limit == pytest.approx(stats.chi2.cdf(2 / dispersion, 1), rel=1e-4)
    assert found.status == "not found"
    assert any("negative-binomial" in note for note in found.notes)
    study = study_of(data, family="poisson", truth="a,b,d", method="aic")
    seen = Simulations(study, "exact").run(400, 4000)
    assert seen.overfit / (seen.overfit + seen.rate) == pytest.approx(1 - found.limit, abs=0.05)


@pytest.mark.parametrize(
    ("settings", "mean", "variance"),
    [({"family": "poisson"}, 3, 3), ({"family": "binomial", "trials": 20}, 15, 3.75)],
)
def test_dispersed_draws_keep_the_mean_and_multiply_the_variance(settings, mean, variance):
    study = DispersedStudy(n=50, p=1, beta=[1], dispersion=4, **settings)
    y = study.drawn_family.draw(np.full(200_000, np.log(3)), Streams.open(0, [], range(1)))
    assert (y.mean(), y.var()) == pytest.approx((mean, 4 * variance), rel=0.02)


def test_linear_errors_are_the_pilots_residuals():
    data = with_t(5).assign(y=lambda d: np.exp(d.y))
    residuals = sm.OLS(data.y, sm.add_constant(data.x)).fit().resid.to_numpy()
    assert study_of(data, truth="x").residuals == pytest.approx(residuals / residuals.std())


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_a_rare_treatment_is_planned_for_as_rare():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"treated": np.arange(400) < 40, "age": rng.normal(size=400)}, dtype=float)
    data["y"] = rng.poisson(np.exp(1 - 2 * data.treated))
    found = plan(
        pilot=data, family="poisson", truth=data.columns[:1], **QUICK | {"replicates": 2000}
    )

    def bic(y, x):
        fit = sm.GLM(y, np.column_stack([np.ones(len(y)), x]), sm.families.Poisson()).fit(tol=1e-4)
        return fit.deviance + x.shape[1] * np.log(len(y))

    hits, means = [], data.groupby("treated").y.transform("mean").to_numpy()
    for rows in rng.integers(400, size=(400, found.plug_in_n)):
        x, y = data[["treated", "age"]].to_numpy()[rows], rng.poisson(means[rows])
        hits.append(np.argmin([bic(y, x[:, model]) for model in ([0], [], [1], [0, 1])]) == 0)
    assert np.mean(hits) == pytest.approx(0.8, abs=0.07)  # 3.5 standard errors
    assert found.failed == 0


def test_a_glm_pilots_limit_weights_its_rows_as_a_large_simulation_does():
    # The noise columns are alike only in the rows that carry the information.
    x, a, b, chance = np.random.default_rng(0).normal(size=(4, 2000))
    b = np.where(x > 0, a + 0.1 * b, 3 * b)
    counts = stats.poisson.ppf(stats.norm.cdf(chance), np.exp(3 * np.sign(x)))
    data = pd.DataFrame({"x": np.sign(x), "a": a, "b": b, "y": counts})
    study = study_of(data, "aic", family="poisson", truth="x")
    rate = Simulations(study).run(400, 10_000).rate
    assert LargeSample(study).limit.rate == pytest.approx(rate, abs=0.017)  # four standard errors
    assert rate > stats.chi2.cdf(2, 1) ** 2 + 0.03


def test_a_smaller_pilot_leaves_n_less_certain():
    small, large = (plan(pilot=pilot_data(rows), truth="b,d", **QUICK) for rows in (60, 2000))
    assert small.n / small.plug_in_n > 1.2 > large.n / large.plug_in_n


def test_units_and_file_format_change_nothing(tmp_path):
    data, path = pilot_data(), tmp_path / "pilot.csv"
    other = data.assign(b=data.b * 1e9, y=data.y / 1000 + 2000, z=data.a**2)
    other.to_csv(path, sep="\t", decimal=",", index=False)
    file = "--pilot", str(path), "--separator", "tab", "--decimal", ",", "--exclude", "z"
    options = "--response", "y", "--reliability", "0.8", "--replicates", "500", "--json"
    found = json.loads(CliRunner().invoke(main, ["plan", *file, *options]).stdout)
    plain = plan(pilot=data, **QUICK)
    assert (found["n"], found["pilot"]["sensitivity"]) == (plain.n, vars(plain.pilot.sensitivity))


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"y": lambda d: d.b > 0}, {"family": "logistic"}, "predicted perfectly by b"),
        ({"y": lambda d: 2 * d.b}, {"truth": "b"}, "predicted perfectly by b"),
        ({"e": lambda d: d.a + 5e-5 * d.a**2}, {}, "a, e are too nearly collinear"),
        ({}, {"truth": "e"}, "`truth=`.*'e'"),
        ({}, {"keep": "e"}, "`keep=`.*'e'"),
        ({}, {"p": 4, "sigma": 2}, "leave out `p=`, `sigma=`"),
        ({}, {"assurance": 1}, "`assurance=` must be between 0 and 1"),
    ],
)
def test_unusable_pilots_are_refused(columns, settings, message):
    with pytest.raises(InputError, match=message):
        plan(pilot=pilot_data().assign(**columns), **QUICK, **settings)


def test_the_command_names_the_flag_that_would_use_a_column(tmp_path):
    data = with_t(5)
    assert "--numeric 'id' uses it" in run(data.assign(id=range(len(data))), tmp_path)
