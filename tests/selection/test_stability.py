"""Weights against fitting every subset, and the bootstrap against a plain loop."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from selection.brute_force import fit, matrix, ranked, sample

from selrate.generate.streams import Streams
from selrate.selection import select
from selrate.support.errors import InputError

ONLY_WEIGHTS = {"bootstrap": 0, "replicates": 1}


def assert_weights(result, frame, expected):
    values, models = zip(*expected, strict=True)
    weights = np.exp((values[0] - np.array(values)) / 2)
    weights /= weights.sum()
    found = [model.weight for model in (result, *result.runners_up)]
    np.testing.assert_allclose(found, weights[:6], rtol=1e-6)
    for name, term in result.inclusion.items():
        assert term.weight == pytest.approx(weights @ [name in model for model in models])
    fits = pd.DataFrame([fit(matrix(frame, m), frame.y, result.family).params for m in models])
    averaged = {name: estimate.averaged for name, estimate in result.estimates.items()}
    assert averaged == pytest.approx((weights @ fits.fillna(0)).to_dict(), rel=1e-5)


@pytest.mark.parametrize(
    ("family", "criterion"),
    [("linear", c) for c in ("aic", "ebic", "cp", "cv")]
    + [("logistic", "aic"), ("poisson", "bic")],
)
def test_weights_against_brute_force(family, criterion):
    frame = sample(1, family, beta=(0.8, 0.3, 0, 0), effects=(0, 0.5, 0))
    result = select(frame, "y", family=family, criterion=criterion, keep="x3", **ONLY_WEIGHTS)
    assert result.weights_cover == "all models"
    assert_weights(result, frame, ranked(frame, family, criterion, ["x3"]))
    full = fit(matrix(frame, result.candidates), frame.y, family).params.to_dict()
    assert result.table().full.to_dict() == pytest.approx(full, rel=1e-6)


@pytest.mark.parametrize("family", ["linear", "poisson"])
@pytest.mark.slow
def test_weights_with_a_full_set_of_dummies(family):
    frame = sample(2, family, beta=(0.8, 0), effects=(0, 1, 0))
    frame = pd.get_dummies(frame, columns=["g"], dtype=int)
    result = select(frame, "y", family=family, **ONLY_WEIGHTS)
    assert_weights(result, frame, ranked(frame, family))
    assert result.estimates["g_a"].full == 0


def test_beyond_the_exact_limit_the_weights_say_what_they_cover(monkeypatch):
    for name, value in {"EXACT_LINEAR_TERMS": 3, "EXACT_TERMS": 3, "MOST_MODELS": 10}.items():
        monkeypatch.setattr(f"selrate.selection.weights.{name}", value)
    result = select(frame := sample(3), "y", **ONLY_WEIGHTS)
    assert "the best 10 models only" in result.summary()
    assert_weights(result, frame, ranked(frame)[:10])


def resamples(n, count):
    return (Streams.open(0, ["bootstrap"], range(count)).uniform(n) * n).astype(int)


@pytest.mark.parametrize(
    ("family", "criterion", "n"),
    [("linear", "aic", 30), ("linear", "cp", 30), ("linear", "cv", 16), ("poisson", "aic", 40)],
)
@pytest.mark.slow
def test_the_bootstrap_against_a_loop_over_the_same_rows(family, criterion, n):
    frame = sample(4, family, n=n, beta=(0.5, 0.2), effects=(0, 0.5))
    if criterion == "aic":  # a level that some resamples lack
        frame.loc[frame.y.nlargest(2).index, "g"] = "c"
    result = select(frame, "y", family=family, criterion=criterion, bootstrap=40, replicates=0)
    picks, slopes = [], []
    for rows in resamples(n, 40):
        drawn = frame.iloc[rows].reset_index(drop=True)
        picks.append(ranked(drawn, family, criterion)[0][1])
        slopes.append(fit(matrix(drawn, picks[-1]), drawn.y, family).params.get("x0", 0))
    assert result.bootstrap.failed == 0
    for name, term in result.inclusion.items():
        assert term.bootstrap == np.mean([name in pick for pick in picks])
    assert result.bootstrap.frequency == picks.count(result.selected) / 40 < 1
    assert result.bootstrap.models[0].frequency == max(map(picks.count, picks)) / 40
    found = result.estimates["x0"]
    assert [found.low, found.median, found.high] == pytest.approx(np.sort(slopes)[[0, 19, 38]])


@pytest.mark.parametrize("family", ["ordinal", "multinomial", "negative-binomial"])
@pytest.mark.slow
def test_other_families_bootstraps_against_statsmodels(family):
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    frame = sample(12, n=90, beta=(0.6, 0.2))
    counts = np.random.default_rng(12).poisson(np.exp(frame.y))
    frame["y"] = counts if family == "negative-binomial" else np.digitize(frame.y, [-0.2, 0.8])

    def fitted(rows, names):
        x, quiet = matrix(rows, names), {"disp": 0, "maxiter": 500}
        if family == "ordinal":
            model = OrderedModel(rows.y, x[names] if names else None, distr="logit")
            return model.fit(method="bfgs", **quiet)
        kind = sm.MNLogit if family == "multinomial" else sm.NegativeBinomial
        return kind(rows.y, x).fit(**quiet)

    def scored(rows, names):
        found = fitted(rows, names)
        slope = np.ravel(found.params.loc["x0"])[0] if "x0" in names else 0
        return 2 * found.params.size - 2 * found.llf, names, slope

    result = select(frame, "y", family=family, criterion="aic", bootstrap=11, replicates=0)
    subsets = [[], ["x0"], ["x1"], ["x0", "x1"]]
    drawn = (frame.iloc[rows].reset_index(drop=True) for rows in resamples(90, 11))
    _, picks, slopes = zip(*(min(scored(d, s) for s in subsets) for d in drawn), strict=True)
    assert 0 < result.inclusion["x1"].bootstrap == np.mean(["x1" in pick for pick in picks]) < 1
    found = result.estimates["1:x0" if family == "multinomial" else "x0"]
    expected = np.sort(slopes)[[0, 5, 10]]
    assert [found.low, found.median, found.high] == pytest.approx(expected, abs=1e-3)
    error = np.ravel(fitted(frame, subsets[-1]).bse.loc["x0"])[0]
    assert found.full_se == pytest.approx(error, rel=1e-3)


@pytest.mark.slow
def test_weights_that_count_cases_are_resampled_as_cases():
    table = pd.DataFrame({"x": [0, 0, 1, 1] * 2, "y": [0, 1] * 4, "w": [2e9, 1e9, 1e9, 2e9] * 2})
    options = {"family": "multinomial", "weights": "w", "bootstrap": 400, "replicates": 0}
    found = select(table, "y", **options).estimates["1:x"]
    error = np.sqrt(2 / 4e9 + 2 / 2e9)  # Woolf's, of a log odds ratio
    assert (found.full, found.full_se) == pytest.approx((np.log(4), error))
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.15)
    with pytest.raises(InputError, match="add up to only 1"):
        select(table.assign(w=1 / 8), "y", **options)


def test_a_weighted_bootstrap_with_an_offset_against_a_loop():
    frame = sample(5, n=40, beta=(0.4, 0.2)).assign(w=np.arange(40) % 5 + 0.5, o=np.arange(40) / 40)
    options = {"weights": "w", "offset": "o", "replicates": 0}
    result = select(frame, "y", bootstrap=40, **options)
    loop = [select(frame.iloc[rows], "y", **options) for rows in resamples(40, 40)]
    assert result.inclusion["x1"].bootstrap == np.mean(["x1" in r.selected for r in loop])
    intercepts = sorted(r.coefficients["(Intercept)"] for r in loop)
    assert result.estimates["(Intercept)"].median == pytest.approx(intercepts[19])


def test_resamples_that_are_fitted_exactly_are_counted():
    result = select(sample(6, n=9), "y", bootstrap=100, replicates=0)
    failed = sum(len(set(rows)) <= 6 for rows in resamples(9, 100))
    assert 0 < result.bootstrap.failed == failed < 100
    assert f"{failed} failed" in result.summary()
    assert select(sample(6, n=9), "y", replicates=1).bootstrap is None
    assert max(term.bootstrap for term in result.inclusion.values()) <= (100 - failed) / 100


def test_separated_resamples_have_infinite_percentiles():
    frame = sample(7, "logistic", n=20, beta=(3, 0))
    result = select(frame, "y", family="logistic", bootstrap=200, replicates=0)
    assert 5 < result.bootstrap.separated < 100
    assert 0 < result.estimates["x0"].median < result.estimates["x0"].high == np.inf


def test_an_interaction_enters_only_with_its_main_effects():
    frame = sample(8, beta=(0, 0, 0))
    frame["y"] += frame.x0 * frame.x1
    result = select(frame, formula="y ~ (x0 + x1 + x2)^2", **ONLY_WEIGHTS)
    for a, b in itertools.combinations(["x0", "x1", "x2"], 2):
        frame[f"{a}:{b}"] = frame[a] * frame[b]
    expected = [(v, m) for v, m in ranked(frame) if set(":".join(m).split(":")) <= {*m, ""}]
    assert len(expected) == 18
    assert result.selected == expected[0][1] == ["x0", "x1", "x0:x1"]
    assert_weights(result, frame, expected)


@pytest.mark.parametrize("family", ["linear", "logistic", "poisson"])
@pytest.mark.parametrize("formula", [None, "y ~ ."])
def test_predictions_need_only_the_selected_columns(family, formula, tmp_path):
    frame = sample(9, family, n=200, beta=(1, 0), effects=(0, 1.5, 0))
    result = select(frame, None if formula else "y", formula=formula, family=family, replicates=0)
    assert result.selected == ["x0", "g"]
    expected = fit(matrix(frame, result.selected), frame.y, family).fittedvalues
    np.testing.assert_allclose(result.fitted, expected, rtol=1e-6)
    np.testing.assert_allclose(result.residuals, frame.y - expected, atol=1e-6)
    new = frame.loc[frame.g == "b", ["g", "x0"]].head(3)
    new.iloc[1, 0] = None
    wanted = expected[new.index] * [1, np.nan, 1]
    pd.testing.assert_series_equal(
        pickle.loads(pickle.dumps(result)).predict(new), wanted, check_names=False
    )
    new.to_csv(path := tmp_path / "new.csv", index=False)
    np.testing.assert_allclose(result.predict(path), wanted, rtol=1e-6)
    with pytest.raises(InputError, match="g has the new level 'z'"):
        result.predict(new.assign(g="z"))
    with pytest.raises(InputError, match="no column is named 'x0'"):
        result.predict(new[["g"]])


@pytest.mark.parametrize(
    "values",
    [
        pd.cut(np.arange(60), 3),
        np.arange(60) % 3 == 0,
        np.resize(["TRUE", "FALSE"], 60),
        np.resize(["1", "-", "-"], 60),
    ],
    ids=["ordered", "booleans", "R's booleans", "ticks"],
)
def test_a_model_predicts_its_own_rows_however_they_are_held(values, tmp_path):
    frame = sample(13, beta=(1,)).assign(v=values)
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    for data, new in itertools.product([frame, path, pd.read_csv(path)], repeat=2):
        result = select(data, "y", keep="v", replicates=0)
        np.testing.assert_allclose(result.predict(new), result.fitted)


def test_a_new_level_of_a_coded_factor_is_named():
    frame = sample(10, beta=(0,)).assign(k=np.arange(60) % 3)
    result = select(frame, formula="y ~ C(k)", keep="C(k)", replicates=0)
    assert list(result.coefficients) == ["(Intercept)", "C(k)[1]", "C(k)[2]"]
    with pytest.raises(InputError, match="7"):
        result.predict(pd.DataFrame({"k": [1, 7]}))


def test_the_notebook_table_keeps_names_as_text():
    frame = sample(11).rename(columns={"x0": "<b>"})
    for options in {"replicates": 0}, {"replicates": 0, "bootstrap": 5}:
        page = select(frame, "y", **options)._repr_html_()
        assert "<table" in page and "&lt;b&gt;" in page and "<b>" not in page
