"""Summaries against the table of replicates, and their errors against repeated simulation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from selrate import MEASURES, InputError, Measure, SubsetStudy, evaluate, samples, simulate
from selrate.audit.run import run_audit
from selrate.config.audit import Audit
from selrate.rates.statistics import difference, median_and_error
from selrate.studies.sharding import divided
from selrate.studies.study import parse_study
from selrate.support.limits import MAX_SHARDS
from selrate.support.schema import WITHOUT_LABELS

BETA = [1, 0, 0.4]
KEYS = {"n": 30, "p": 3, "beta": BETA, "intercept": 1, "rho": 0.5, "replicates": 41}
MRME = {"name": "mrme", "measure": "model_error", "summary": "median", "relative_to": "full"}
ENTRIES = [
    MRME,
    {"name": "mean_ratio", "measure": "model_error", "relative_to": "full"},
    {"name": "middle", "measure": "bias", "summary": "median"},
]


@pytest.fixture(scope="module")
def found():
    measures = [*MEASURES, *ENTRIES]
    keys = {"p": [3, 4], "vary": {"sigma": [1, 2]}, "methods": ["aic", "full", "lasso-bic"]}
    return evaluate(SubsetStudy(**KEYS | keys, measures=measures, per_replicate=True))


def rows_of(found, row, method):
    return found.replicates.query("sigma == @row.sigma and p == @row.p and method == @method")


def test_the_table_has_a_row_for_each_cell_method_and_data_set(found):
    table = found.replicates
    assert list(table)[:6] == ["sigma", "n", "p", "method", "replicate", "correct"]
    assert list(table)[-9:] == [f"{k}_{j}" for k in ("estimate", "se") for j in range(1, 5)] + [
        "df"
    ]
    assert len(table) == len(table.drop_duplicates(list(table)[:5])) == 2 * 2 * 3 * 41
    assert table.estimate_4.isna().tolist() == (table.p == 3).tolist()
    assert table.query("method == 'lasso-bic'").se_1.isna().all()


def test_every_summary_is_one_of_the_table_of_replicates(found):
    for row in found.measures.itertuples():
        values = rows_of(found, row, row.method)[row.measure].dropna()
        assert row.replicates == len(values)
        if row.measure.startswith(("mrme", "middle")):
            ordered = np.sort(values)
            k = int(stats.binom.ppf(0.025, len(values), 0.5))
            sides = np.diff([ordered[k - 1], values.median(), ordered[-k]])
            reach = sides.mean() if sides.all() else sides.max()
            expected = values.median(), reach / stats.norm.ppf(0.975)
        elif row.measure.startswith("rmse"):
            root = np.sqrt(values.mean())
            expected = root, root and values.sem() / 2 / root
        else:
            expected = values.mean(), values.sem(ddof=int("coverage" not in row.measure))
        assert (row.value, row.se) == pytest.approx(expected, abs=1e-12, nan_ok=True), row


def test_ratios_and_differences_pair_the_data_sets(found):
    wide = found.replicates.pivot(index=["sigma", "p", "replicate"], columns="method")
    ratios = wide.model_error.div(wide.model_error.full, axis=0)
    pd.testing.assert_frame_equal(wide.mrme, ratios)
    pd.testing.assert_frame_equal(wide.mean_ratio, ratios)
    for row in found.differences.query("measure in ('mrme', 'mean_ratio')").itertuples():
        one, other = (rows_of(found, row, m)[row.measure] for m in (row.method, row.versus))
        summary = np.median if row.measure == "mrme" else np.mean
        assert row.value == pytest.approx(summary(one) - summary(other))


def test_rsimsums_formulas_give_our_bias_and_coverage(found):
    ours = found.measures.query("sigma == 2 and p == 3").set_index(["method", "measure"])
    for method, table in found.replicates.query("sigma == 2 and p == 3").groupby("method"):
        for j, true in enumerate(BETA, 1):
            estimate, se = table[f"estimate_{j}"], table[f"se_{j}"]
            expected = {"bias": (estimate.mean() - true, np.sqrt(estimate.var() / len(table)))}
            if method != "lasso-bic":
                covered = (abs(estimate - true) <= stats.t.ppf(0.975, table.df) * se)[se.notna()]
                cover = covered.mean()
                expected["coverage"] = cover, np.sqrt(cover * (1 - cover) / len(covered))
            for name, pair in expected.items():
                row = ours.loc[method, f"{name}_{j}"]
                assert (row.value, row.se) == pytest.approx(pair, abs=1e-6)


def test_estimates_and_their_errors_are_statsmodels(found):
    table = found.replicates.query("sigma == 1 and p == 3 and method == 'full'")
    for sample, row in zip(samples(SubsetStudy(**KEYS), 30), table.itertuples(), strict=True):
        fit = sm.OLS(sample.y, sm.add_constant(sample.x)).fit()
        ours = row.replicate, row.estimate_3, row.se_3, row.df
        assert ours == pytest.approx((sample.replicate, fit.params[3], fit.bse[3], 26), rel=1e-6)


@pytest.mark.parametrize("replicates", [10, 30, 100, 1000])
@pytest.mark.parametrize("law", [stats.lognorm(1.5), stats.norm(), stats.f(3, 8), stats.uniform()])
def test_a_medians_interval_covers(law, replicates):
    draws = law.rvs((2000, replicates), random_state=0)
    median, error = np.transpose([median_and_error(values) for values in draws])
    assert np.mean(abs(median - law.median()) <= 1.96 * error) >= 0.93
    if replicates == 1000:
        assert error.mean() == pytest.approx(median.std(), rel=0.1)


@pytest.mark.parametrize("law", [stats.bernoulli(0.48), stats.poisson(2.7)])
def test_the_interval_of_a_counts_median_covers_where_it_could_be_either_of_two(law):
    draws = law.rvs((2000, 100), random_state=0).astype(float)
    median, error = np.transpose([median_and_error(values) for values in draws])
    assert np.mean(abs(median - law.median()) <= 1.96 * error) >= 0.93


@pytest.mark.parametrize("rho", [0, 0.8, 0.98])
def test_the_paired_error_of_two_medians_is_their_differences_spread(rho):
    z = np.random.default_rng(0).normal(size=(2, 2000, 400))
    first, second = np.exp(z[0]), 1.5 * np.exp(rho * z[0] + np.sqrt(1 - rho**2) * z[1])
    median = Measure("m", "M", print, median=True)
    pairs = zip(first, second, strict=True)
    value, error, _ = np.transpose([difference(*pair, median) for pair in pairs])
    assert error.mean() == pytest.approx(value.std(), rel=0.15)
    assert np.mean(abs(value + 0.5) <= 1.96 * error) >= 0.93


def test_a_ratio_to_zero_is_left_out_and_is_no_failed_fit():
    entry = {"name": "r", "measure": "false_positives", "relative_to": "aic", "summary": "median"}
    keys = {"methods": ["full", "aic"], "measures": ["false_positives", entry]}
    study = SubsetStudy(**KEYS, **keys, per_replicate=True)
    found = evaluate(study)
    zero = found.replicates.query("method == 'aic' and false_positives == 0").replicate
    row = found.measures.set_index(["method", "measure"]).loc["full", "r"]
    assert 0 < len(zero) == 41 - row.replicates
    assert "failed" not in found.measures
    assert study.scored_measures[-1].among == "in which AIC has a value other than 0"
    assert "estimate_1" not in found.replicates


def test_replicates_need_no_measures_and_change_no_rate():
    study = SubsetStudy(**KEYS, per_replicate=True)
    found = evaluate(study)
    assert list(found.replicates) == ["n", "p", "method", "replicate", "correct"]
    assert found.replicates.groupby("method").correct.mean().tolist() == found.rates.rate.tolist()
    pd.testing.assert_frame_equal(found.rates, simulate(study))


def test_a_measure_sees_its_scenario(monkeypatch):
    seen = []
    measure = Measure("spy", "Spy", lambda s: seen.append(s) or s.model_error / s.sigma**2)
    monkeypatch.setitem(MEASURES, "spy", measure)
    evaluate(SubsetStudy(**KEYS | {"p": [3, 4]}, snr=2, methods="bic", measures="spy"))
    narrow = min(seen, key=lambda s: len(s.beta))
    covariance = (np.eye(3) + 1) / 2
    assert (narrow.n, narrow.beta.tolist(), narrow.scenario.rho) == (30, BETA, 0.5)
    assert narrow.sigma**2 == pytest.approx(BETA @ covariance @ BETA / 2)
    np.testing.assert_allclose([*narrow.x_covariance, narrow.x_mean], [*covariance, np.zeros(3)])


def test_a_summary_leaves_the_parts_as_they_were():
    plain = SubsetStudy(**KEYS, methods=["bic", "full"], measures=["size", "model_error"])
    summarised = plain.changed(measures=[MRME, "size"])
    assert summarised.parts == plain.parts
    assert parse_study(summarised.model_dump(mode="json", context=WITHOUT_LABELS)).measures[0].name


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"measures": [MRME]}, "relative to 'full', which is not among the study's methods"),
        ({"measures": [{"name": "size", "measure": "size"}]}, "'size' is taken"),
        ({"measures": [{"name": "rate", "measure": "size"}]}, "'rate' is taken"),
        ({"measures": ["bias", {"name": "bias_1", "measure": "size"}]}, "'bias_1' is taken"),
        ({"measures": [{"name": "m", "measure": "sise"}]}, "did you mean 'size'"),
        ({"measures": [{"name": "m", "measure": "size", "summary": "mode"}]}, "'mean' or 'median'"),
        ({"measures": [{"name": "replicate", "measure": "size"}]}, "'replicate' is taken"),
        ({"per_replicate": True, "replicates": 10**6, "vary": {"sigma": range(1, 6)}}, "833,333"),
        ({"methods": [{"name": "full", "seconds": 0}]}, "greater than 0"),
    ],
)
def test_what_cannot_be_given_is_refused(keys, message):
    with pytest.raises(InputError, match=message):
        SubsetStudy.parse(KEYS | keys)


def test_a_slow_methods_jobs_take_minutes_and_are_not_too_many():
    slow = {"name": "slow", "python": print, "seconds": 1}
    grid = {"n": [20, 40, 80], "vary": {"sigma": [1, 2, 3], "rho": [0, 0.3, 0.6]}}
    study = SubsetStudy(**KEYS | grid | {"replicates": 1000}, methods=[slow])
    sizes = [size for _, size in divided(study)]
    assert len(sizes) == 27
    assert 100 <= min(sizes) <= max(sizes) <= 120
    slower = study.changed(methods=[slow | {"seconds": 1000}])
    assert sum(1000 / size for _, size in divided(slower)) <= MAX_SHARDS


def test_the_audit_judges_a_printed_median():
    study = SubsetStudy(**KEYS | {"replicates": 4000}, methods=["oracle", "full"], measures=[MRME])
    ours = evaluate(study)
    # An independent run stands for the paper's. Its mean ratio is not its median.
    ratios = evaluate(study.changed(per_replicate=True), seed=1).replicates.query(
        "method != 'full'"
    )
    table = {"file": "f.csv", "source": "s", "values": "mrme", "digits": 3, "replicates": 4000}
    audit = Audit.parse({"tables": {"smith/table1": table}})
    audit.check({"s": study})
    tables = {"s": ours.rates, "measures/s": ours.measures}
    described = {"s": study.model_dump(mode="json")}
    for summary, verdict in {"median": "reproduced", "mean": "differs"}.items():
        printed = pd.DataFrame({"method": ["oracle"], "mrme": round(ratios.mrme.agg(summary), 3)})
        found = run_audit(audit, {"f.csv": printed}, [], tables=tables, described=described)
        assert found.audit.verdict.tolist() == [verdict]
