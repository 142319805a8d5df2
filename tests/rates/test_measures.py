"""Measures against a plain loop of statsmodels' fits."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.miscmodels.ordinal_model import OrderedModel

from selrate import (
    METHODS,
    InputError,
    Search,
    Selections,
    SubsetStudy,
    evaluate,
    samples,
    selections,
)
from selrate.rates.engine import run
from selrate.rates.shards import estimate_shard, measure_shards
from selrate.studies.measures import MEASURES
from selrate.studies.sharding import divided

ALL = ["size", "true_positives", "false_positives", "model_error", "inclusion"]
ALL += ["bias", "rmse", "coverage", "false_discovery_rate", "relative_risk"]
BETA = np.array([0.8, 0, 0.4])
X = np.random.default_rng(0).gamma(2, size=(60, 3)) / 2


def plain_scores(sample, selected, family, second_moments):
    x = np.c_[np.ones(len(sample.y)), sample.x]
    held, truth = np.r_[True, selected], np.r_[-0.5, BETA]
    fit = (sm.OLS if family == "linear" else sm.Logit)(sample.y, x[:, held])
    fit = fit.fit() if family == "linear" else fit.fit(disp=0, tol=1e-12)
    error, covered = -truth, np.full(4, np.nan)
    error[held] += fit.params
    covered[held] = (fit.conf_int()[:, 0] <= truth[held]) & (truth[held] <= fit.conf_int()[:, 1])
    scores = {
        "correct": (selected == (BETA != 0)).all(),
        "size": selected.sum(),
        "true_positives": selected[[0, 2]].sum(),
        "false_positives": selected[1],
        "model_error": error @ second_moments @ error,
        "false_discovery_rate": selected[1] / selected.sum() if selected.any() else 0,
    }
    means = second_moments[0, 1:]
    signal = BETA @ second_moments[1:, 1:] @ BETA - (BETA @ means) ** 2
    scores["relative_risk"] = scores["model_error"] / signal
    each = {"inclusion": held, "bias": error, "rmse": error**2, "coverage": covered}
    return scores | {f"{name}_{j}": v[j] for name, v in each.items() for j in (1, 2, 3)}


@pytest.mark.parametrize("family", ["linear", "logistic"])
@pytest.mark.parametrize(
    "keys", [{"covariance": "ar1", "rho": 0.5}, {"x": X}], ids=["ar1", "fixed"]
)
def test_every_measure_and_difference_is_a_plain_loops(family, keys):
    shared = {"family": family, "intercept": -0.5, "measures": ALL, "replicates": 40}
    study = SubsetStudy(n=60, p=3, beta=BETA, methods=["aic", "full", "oracle"], **shared, **keys)
    moments = np.eye(4)
    moments[1:, 1:] = 0.5 ** np.abs(np.subtract.outer(range(3), range(3)))
    if "x" in keys:
        moments = np.c_[np.ones(60), X].T @ np.c_[np.ones(60), X] / 60
    picks = selections(study, 60).set_index("method")[["x1", "x2", "x3"]]
    loops = {
        method: pd.DataFrame(
            plain_scores(sample, selected, family, moments)
            for sample, selected in zip(samples(study, 60), picks.loc[method].values, strict=True)
        ).astype(float)
        for method in ("aic", "full", "oracle")
    }
    found = evaluate(study)
    assert list(found.measures) == ["n", "p", "method", "measure", "value", "se", "replicates"]
    assert len(found.measures) == 3 * 19
    for row in found.measures.itertuples():
        values = loops[row.method][row.measure].dropna()
        value, se = values.mean(), values.sem()
        if row.measure.startswith("rmse"):
            value, se = np.sqrt(value), se and se / 2 / np.sqrt(value)
        if row.measure.startswith("coverage"):
            se = np.sqrt(value * (1 - value) / max(len(values), 1))
        expected = pytest.approx([value, se, len(values)], abs=1e-5, nan_ok=True)
        assert [row.value, row.se, row.replicates] == expected, row
    assert len(found.differences) == 6 * 7
    for row in found.differences.itertuples():
        paired = loops[row.method][row.measure] - loops[row.versus][row.measure]
        assert [row.value, row.se] == pytest.approx([paired.mean(), paired.sem()], abs=1e-5), row


def test_the_oracles_model_error_and_coverage_are_the_textbook_ones():
    keys = {"methods": "oracle", "measures": ["model_error", "coverage"], "replicates": 20_000}
    table = evaluate(SubsetStudy(n=12, p=5, beta=[1, 2], sigma=3, rho=0.8, **keys)).measures
    table = table.set_index("measure")
    for name, exact in {"model_error": 9 * 2 / (12 - 2 - 1), "coverage_2": 0.95}.items():
        assert abs(table.value[name] - exact) < 4 * table.se[name]


@pytest.mark.parametrize("family", ["linear", "multinomial"])
@pytest.mark.slow
def test_shards_of_any_sizes_give_the_same_digits(family, tmp_path):
    study = SubsetStudy(
        n=[60, 90],
        p=[2, 3],
        beta=[1, 0.5],
        p_true=[1, 2],
        margins=["continuous", "nominal"],
        family=family,
        intercept=0,
        criteria=["aic", "bic"],
        methods=[{"name": "full", "seconds": 1}],
        measures=[
            *ALL,
            {"name": "m", "measure": "size", "summary": "median", "relative_to": "full"},
        ],
        per_replicate=True,
        vary={"rho": [0, 0.5]},
        replicates=12,
    )
    shards = {}
    for cut, (name, part) in zip((1, 7), study.parts.items(), strict=True):
        shards[name] = []
        for index, (piece, _) in enumerate(divided(part)):
            shards[name].append(paths := [tmp_path / f"{name}{index}-{i}" for i in range(2)])
            for path, replicates in zip(paths, (range(cut), range(cut, 12)), strict=True):
                estimate_shard(piece, 0, replicates, None, path, threads=2)
    assert [len(pieces) for pieces in shards.values()] == [1, 4]
    whole = evaluate(study)
    for kind, table in measure_shards(study, shards, study.tables[1:]).items():
        pd.testing.assert_frame_equal(table, getattr(whole, kind), check_exact=True)
    assert set(whole.measures.measure) == set(study.measure_names())
    assert {"inclusion_2", "bias_2.2"} < set(study.measure_names())
    correct = whole.measures.query("measure == 'correct'")
    np.testing.assert_allclose(correct.value, whole.rates.rate)


def test_every_measure_is_described():
    assert all(MEASURES[name].description for name in ALL)


def measured(study):
    return evaluate(study).measures.set_index(["method", "measure"])


@pytest.mark.slow
def test_a_separated_refit_is_counted_and_gives_no_number():
    keys = {"family": "logistic", "intercept": 0, "measures": ["size", "bias", "model_error"]}
    study = SubsetStudy(n=12, p=1, beta=[3], methods=["full", "lasso-bic"], replicates=60, **keys)
    slopes = []
    for s in samples(study, 12):
        low, high = s.x[s.y == 0, 0], s.x[s.y == 1, 0]
        if len(low) and len(high) and low.max() > high.min() and high.max() > low.min():
            slopes.append(sm.Logit(s.y, sm.add_constant(s.x)).fit(disp=0, maxiter=200).params[1])
    assert 10 < len(slopes) < 50
    table = measured(study)
    assert table.value["full", "bias_1"] == pytest.approx(np.mean(slopes) - 3, rel=1e-4)
    for name in ("bias_1", "model_error"):
        assert table.replicates["full", name] == len(slopes) == 60 - table.separated["full", name]
    assert table.separated["full", "size"] == table.separated["lasso-bic", "bias_1"] == 0


def test_a_failed_refit_is_counted_and_explained():
    def fickle(x, y, rng):
        return np.arange(9) < (9 if y[0] > 0 else 1)

    study = SubsetStudy(n=6, p=9, beta=[1], methods=[fickle], measures=["size", "model_error"])
    study = study.changed(replicates=30)
    wide = [sample.replicate for sample in samples(study, 6) if sample.y[0] > 0]
    table = measured(study).loc["fickle"]
    assert table.failed.tolist() == [0, 0, len(wide)]
    assert (table.failed + table.replicates == 30).all()
    assert table.failure["model_error"].startswith(f"replicate {wide[0]}: the selected model has")


@pytest.mark.slow
def test_an_ordinal_models_error_does_not_depend_on_where_x_has_its_origin():
    def slopes(x, y, rng):
        return np.array([0.7, 0, 0.5])

    keys = {"family": "ordinal", "beta": BETA, "methods": ["full", slopes], "replicates": 10}
    near = SubsetStudy(x=X, thresholds=[0.5, 1.5], measures="model_error", **keys)
    far = near.changed(x=X + 20, thresholds=np.array([0.5, 1.5]) + 20 * BETA.sum())
    np.testing.assert_allclose(measured(far).value, measured(near).value, rtol=1e-4)
    errors = []
    for s in samples(near, 60):
        model = OrderedModel(s.y, s.x, distr="logit")
        fit = model.fit(method="newton", disp=0).params
        zeta = model.transform_threshold_params(fit)[1:-1] - [0.5, 1.5]
        errors.append(np.mean(((X @ (fit[:3] - BETA))[:, None] - zeta) ** 2))
    assert measured(near).value["full", "model_error"] == pytest.approx(np.mean(errors), rel=1e-3)


def test_a_kept_predictor_without_an_effect_is_no_positive():
    keys = {"measures": ["size", "true_positives", "false_positives"], "methods": "oracle"}
    table = measured(SubsetStudy(n=30, p=4, beta=[1], keep=[3], replicates=5, **keys))
    assert table.value.tolist() == [1, 2, 1, 0]


def test_a_search_from_outside_gets_its_kept_predictors_and_its_intercept(monkeypatch):
    def register(name, select):
        monkeypatch.setitem(METHODS, name, Search(name, name, select))
        return SubsetStudy(n=30, p=2, beta=[1], intercept=5, keep=2, methods=name, replicates=9)

    def knowing(data, method):
        beta = np.tile(data.model.beta, (len(data), 1))
        return Selections.of(beta != 0, coefficients=beta)

    study = register("knowing", knowing).changed(measures="model_error")
    error = np.mean([(s.y - s.x[:, 0] - 5).mean() ** 2 for s in samples(study, 30)])
    assert measured(study).value.tolist() == pytest.approx([1, error])
    with pytest.raises(InputError, match="each of the 2 predictors"):
        evaluate(register("short", lambda data, _: Selections.of(np.ones((len(data), 1), bool))))


def test_scores_that_would_not_fit_in_memory_are_refused():
    keys = {"n": 100, "beta": [1], "measures": ["inclusion", "bias"]}
    SubsetStudy(p=40, replicates=100_000, **keys)
    with pytest.raises(ValueError, match="replicates: at most"):
        SubsetStudy(p=range(1, 41), replicates=100_000, **keys)
    with pytest.raises(ValueError, match="split it"):
        SubsetStudy(p=2000, methods="lasso-bic", vary={"sigma": range(1, 999)}, **keys)


@pytest.mark.parametrize("family", ["linear", "poisson"])
def test_a_constant_column_is_estimated_as_zero_and_has_no_interval(family):
    x = np.c_[X[:, :1], np.full(60, 0.1), X[:, :1]]
    keys = {"family": family, "intercept": 0, "measures": ["bias", "coverage"], "replicates": 9}
    table = measured(SubsetStudy(x=x, beta=[0.2, 1, 0.3], methods="oracle", **keys)).loc["oracle"]
    assert table.value[["bias_2", "bias_3"]].tolist() == pytest.approx([-1, -0.3])
    assert table.replicates[["coverage_1", "coverage_2", "coverage_3"]].tolist() == [9, 0, 0]


def test_an_empty_category_leaves_a_dropped_predictor_at_zero_in_a_block_of_any_size():
    keys = {"family": "multinomial", "intercept": [0, -3], "measures": "bias", "replicates": 30}
    study = SubsetStudy(n=15, p=2, beta=[0.5], methods="aic", **keys)
    whole, *single = (
        next(run(study, 0, replicates, 1, False))
        for replicates in (range(30), *(range(r, r + 1) for r in range(30)))
    )
    assert whole[0].boundary.sum() > 5
    np.testing.assert_array_equal(whole[1], np.hstack([scores for _, scores in single]))
