"""`select --search`: R's `step` and glmnet on the data, and a plain loop over the resamples."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from programs import output
from scipy.special import expit

import selrate
from selrate.cli import main
from selrate.generate.streams import Streams
from selrate.methods.folds import deal

R_FAMILIES = {"linear": "gaussian", "logistic": "binomial", "poisson": "poisson"}
DIRECTIONS = {"forward": "forward", "backward": "backward", "stepwise": "both"}


def made(seed, family="linear", n=90):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 5)) + rng.normal(size=(n, 1))
    data = pd.DataFrame(x * [1, 10, 1, 1, 1] + [0, 50, 0, 0, 0], columns=list("abcde"))
    data["g"] = rng.choice(["north", "south", "west"], n)
    eta = x[:, :3] @ [0.5, -0.3, 0.2] + 0.5 * (data.g == "west")
    draws = {
        "linear": lambda: eta + rng.normal(size=n),
        "logistic": lambda: rng.binomial(1, expit(eta)),
        "poisson": lambda: rng.poisson(np.exp(eta / 2)),
    }
    return data.assign(y=draws[family]())


@pytest.mark.slow
@pytest.mark.parametrize("family", R_FAMILIES)
def test_the_greedy_searches_pick_what_step_picks(family, tmp_path):
    frames = [made(seed, family) for seed in range(8)]
    pd.concat(frames, keys=range(8), names=["set"]).to_csv(tmp_path / "d.csv")
    code = f"""for (d in split(read.csv("d.csv"), ~set)) for (k in c(2, log(90)))
      for (way in c("forward", "backward", "both")) {{
        scope <- list(lower = ~e, upper = ~a + b + c + d + e + g)
        start <- update(if (way == "backward") scope$upper else scope$lower, y ~ .)
        fit <- step(glm(start, {R_FAMILIES[family]}, d), scope, direction = way, k = k, trace = 0)
        cat(AIC(fit, k = k), sort(labels(terms(fit))), "\\n")
      }}"""
    lines = iter(output("Rscript", "-e", code, cwd=tmp_path).splitlines())
    for data in frames:
        for criterion in ("aic", "bic"):
            for search in DIRECTIONS:
                value, *terms = next(lines).split()
                options = {"search": search, "criterion": criterion, "keep": "e", "replicates": 0}
                ours = selrate.select(data, "y", family=family, **options)
                assert ours.selected == terms
                assert ours.value == pytest.approx(float(value), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("family", R_FAMILIES)
def test_the_lassos_coefficients_and_predictions_are_cv_glmnets(family, tmp_path):
    data = made(1, family).drop(columns="g")
    folds = np.empty(90, int)
    for number, held in enumerate(deal(Streams.open(3, ["folds"], range(1)).states, 90, 5)):
        folds[held] = number + 1
    data.assign(fold=folds).to_csv(tmp_path / "d.csv", index=False)
    code = f"""d <- read.csv("d.csv"); x <- as.matrix(d[1:5])
      options <- list(x, d$y, family = "{R_FAMILIES[family]}", thresh = 1e-14)
      grid <- do.call(glmnet::glmnet, options)$lambda
      cv <- do.call(glmnet::cv.glmnet, c(options, list(lambda = grid, foldid = d$fold)))
      cat(as.vector(coef(cv, s = "lambda.min")), predict(cv, x, "lambda.min", type = "response"))"""
    theirs = np.array(output("Rscript", "-e", code, cwd=tmp_path).split(), float)
    options = {"search": "lasso", "criterion": "cv5", "seed": 3, "bootstrap": 20, "replicates": 0}
    ours = selrate.select(data, "y", family=family, **options)
    np.testing.assert_allclose(ours.table().selected, theirs[:6], atol=5e-5)
    np.testing.assert_allclose(ours.fitted, theirs[6:], atol=5e-5)
    assert (ours.value, ours.weight, ours.runners_up) == (None, None, [])


@pytest.mark.parametrize(
    ("family", "search", "criterion"),
    [
        ("linear", "backward", "p0.157"),
        ("linear", "lasso", "bic"),
        ("logistic", "stepwise", "aic"),
        ("binomial", "forward", "bic"),
    ],
)
def test_the_bootstrap_is_a_plain_loop_over_the_resamples(family, search, criterion):
    data = made(2, "logistic" if family == "binomial" else family)
    data.loc[:1, "g"] = "rare"  # some resamples lack it
    options = {"family": family, "search": search, "criterion": criterion, "replicates": 0}
    if family == "binomial":
        data["size"] = 1 + np.arange(90) % 3
        options["trials"] = "size"
    if search == "lasso":
        del data["g"]
    result = selrate.select(data, "y", bootstrap=40, seed=5, **options)
    rows = (Streams.open(5, ["bootstrap"], range(40)).uniform(90) * 90).astype(int)
    plain = [selrate.select(data.iloc[r].reset_index(drop=True), "y", **options) for r in rows]
    assert result.bootstrap.failed == 0
    assert result.bootstrap.frequency == np.mean([p.selected == result.selected for p in plain])
    for term, found in result.inclusion.items():
        assert found.bootstrap == np.mean([term in p.selected for p in plain])
    slopes = [p.coefficients.get("b", 0) for p in plain]
    median = np.quantile(slopes, 0.5, method="inverted_cdf")
    assert result.estimates["b"].median == pytest.approx(median, rel=1e-5)


@pytest.mark.parametrize("search", ["backward", "forward", "scad"])
@pytest.mark.parametrize("unit", [1e-170, 1e160])
def test_the_responses_unit_changes_nothing(search, unit):
    data = made(0).drop(columns="g")
    options = {"search": search, "bootstrap": 20, "replicates": 20}
    plain = selrate.select(data, "y", **options)
    scaled = selrate.select(data.assign(y=unit * data.y), "y", **options)
    assert (scaled.bootstrap, scaled.reliability) == (plain.bootstrap, plain.reliability)
    assert scaled.sigma / unit == pytest.approx(plain.sigma)
    np.testing.assert_allclose(scaled.table().selected / unit, plain.table().selected)


@pytest.mark.parametrize("search", ["backward", "forward"])
def test_a_signal_that_dwarfs_the_noise_leaves_the_choice_among_the_rest_as_it_was(search):
    data = made(0)
    options = {"search": search, "criterion": "aic", "keep": "e", "bootstrap": 20, "replicates": 0}
    plain = selrate.select(data, "y", **options)
    dwarfed = selrate.select(data.assign(y=data.y + 1e9 * data.e), "y", **options)
    assert dwarfed.selected == plain.selected
    assert dwarfed.sigma == pytest.approx(plain.sigma, rel=1e-5)


def test_shrinkage_is_not_taken_for_overdispersion():
    data = made(0).drop(columns="g")
    data["y"] = np.random.default_rng(0).poisson(np.exp(15 + data.a / 9))
    assert selrate.select(data, "y", family="poisson", search="lasso", replicates=0).notes == []


def test_the_reliability_is_the_rate_of_a_study_at_the_same_x():
    data = made(4).drop(columns="g")
    result = selrate.select(data, "y", search="backward", criterion="aic", bootstrap=0)
    study = selrate.SubsetStudy(
        n=90,
        p=5,
        x=data[list("abcde")].to_numpy(),
        beta=[result.coefficients.get(name, 0) for name in "abcde"],
        intercept=0,
        sigma=result.sigma,
        methods=["backward-aic"],
        replicates=10_000,
    )
    rate = selrate.simulate(study).rate.item()
    assert abs(result.reliability.rate - rate) < 4 * np.sqrt(2 * rate * (1 - rate) / 10_000)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response": "y", "weights": "w"}, "backward-bic cannot take weights"),
        ({"response": "y", "offset": "w"}, "cannot take an offset"),
        ({"formula": "y ~ a*b"}, r"cannot take interactions .*\(a:b\)"),
        ({"response": "y", "search": "lasso"}, r"lasso-bic cannot take factors.*\(g\)"),
        ({"formula": "g ~ a + b", "search": "scad", "family": "multinomial"}, "does not fit"),
        ({"formula": "y ~ I(a > 0) + I(a <= 0) + I(a + 1e-6*b) + a"}, "collinear"),
        ({"formula": "cbind(k, 9 - 2*k) ~ a", "family": "binomial", "search": "lasso"}, "trials"),
        ({"response": "y", "criterion": "cv200"}, "more folds than"),
        ({"response": "y", "search": "oracle"}, "unknown search 'oracle'"),
        ({"formula": "y ~ a", "search": "lasso", "criterion": "p0.05"}, "like lasso-bic or"),
    ],
)
def test_what_a_search_lacks_is_refused_by_name(options, message):
    data = made(0).assign(w=np.linspace(1, 2, 90) ** 2, k=np.arange(90) % 4)
    with pytest.raises(selrate.InputError, match=message):
        selrate.select(data, **{"search": "backward"} | options)


def test_the_command_shows_frequencies_and_no_weights(tmp_path):
    made(0).to_csv(file := tmp_path / "d.csv", index=False)
    arguments = f"--response y --search backward --bootstrap 50 --replicates 50 --plot {file}.png"
    ran = CliRunner().invoke(main, ["select", str(file), *arguments.split()])
    assert ran.exit_code == 0, ran.output
    assert ran.output.startswith("Backward (BIC) selects y ~ a")
    assert "Most frequent models" in ran.output
    assert "weight" not in ran.output
    assert "averaged" not in ran.output


def test_mcp_gives_no_number_for_a_coefficient_that_separates():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(rng.normal(size=(200, 3)), columns=list("abc"))
    data["rare"] = np.arange(200) < 30
    data["y"] = 1 * (data.rare | (rng.random(200) < expit(data.a - 1)))
    found = selrate.select(data, "y", family="logistic", search="mcp", replicates=0)
    assert found.separation == ["rare"]
    assert np.isnan(found.coefficients["rare"])
    assert np.isfinite(found.coefficients["a"])
