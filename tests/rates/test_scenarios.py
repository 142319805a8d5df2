"""`vary`, `snr` and a design matrix of the user's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from oracles import every_model, rss
from scipy import special

from selrate import SubsetStudy, rate, samples, selections, simulate
from selrate.config.levels import factors
from selrate.studies.sharding import shard_size
from selrate.studies.study import parse_study

BASE = {"n": [20, 50], "p": 5, "replicates": 300}
X = np.random.default_rng(0).gamma(2, size=(30, 4))


def test_each_scenario_has_the_rates_of_a_study_of_it_alone():
    betas = {"sparse": [3, 0], "dense": [1, 1, 1]}
    study = SubsetStudy(**BASE, vary={"beta": betas, "sigma": [1, 3], "rho": [0, 0.5]})
    table = simulate(study)
    assert list(table) == list(study.columns())
    assert list(table)[:3] == ["beta", "sigma", "rho"]
    assert len(table) == 8 * 2 * 2
    for (beta, sigma, rho), rows in table.groupby(["beta", "sigma", "rho"]):
        alone = simulate(SubsetStudy(**BASE, beta=betas[beta], sigma=sigma, rho=rho))
        pd.testing.assert_frame_equal(rows[list(alone)].reset_index(drop=True), alone)
    for factor in factors(study, {}):
        assert table[list(factor)].drop_duplicates().to_dict("list") == factor


def test_scenarios_share_their_random_numbers():
    study = SubsetStudy(**BASE, beta=[1], vary={"sigma": [1, 3], "rho": [0, 0.5]})
    first = [next(samples(scenario, 20)) for _, scenario in study.scenarios]
    for sample, sigma in zip(first, [1, 1, 3, 3], strict=True):
        np.testing.assert_allclose(sample.x[:, 0], first[0].x[:, 0])
        np.testing.assert_allclose(
            (sample.y - sample.x[:, 0]) / sigma, first[0].y - first[0].x[:, 0]
        )


def test_a_scenario_keeps_its_own_defaults_and_does_without_others_keys():
    families = ["linear", "logistic", "binomial"]
    study = SubsetStudy(**BASE, beta=[1], sigma=2, trials=4, vary={"family": families})
    for copy in (study, parse_study(study.model_dump(mode="json")), study.changed(n=30)):
        found = [(s.errors, s.sigma, s.trials) for _, s in copy.scenarios]
        assert found == [("normal", 2, None), ("none", 1, None), ("none", 1, 4)]


@pytest.mark.parametrize(
    "changes",
    [
        {"family": "logistic"},
        {"vary": {"family": ["linear", "poisson"]}},
        {"margins": "binary", "rho": 0.5},
        {"methods": "forward-aic"},
        {"residuals": [-1, 0, 3]},
    ],
)
def test_a_changed_study_is_the_one_that_those_keys_describe(changes):
    assert SubsetStudy(**BASE, beta=[1]).changed(**changes) == SubsetStudy(
        **BASE, beta=[1], **changes
    )


def test_a_study_that_has_run_can_be_pickled_and_compared():
    study = SubsetStudy(x=X, beta=[1], errors="t5", vary={"sigma": [1, 2]}, replicates=5)
    table, copy = simulate(study), pickle.loads(pickle.dumps(study))
    pd.testing.assert_frame_equal(simulate(copy), table)
    assert copy == study != study.changed(x=X + 1)


def test_each_part_is_a_valid_study_of_its_methods():
    keys = {**BASE, "beta": [1], "vary": {"rho": [0, 0.5]}}
    parts = SubsetStudy(**keys, criteria="aic", methods="lasso-bic", aims="Why").parts
    assert parts["criteria"] == SubsetStudy(**keys, criteria="aic")
    assert parts["method-lasso-bic"] == SubsetStudy(**keys, methods="lasso-bic")
    assert all(parse_study(part.model_dump(mode="json")) == part for part in parts.values())


def test_named_candidates_vary_too():
    line, cubic = {"terms": [1, "x"]}, {"knots": 0}
    cases = {m: [{"truth": "t", "mean": m, "x": [0, 2], "best": "a"}] for m in ("x", "x^2")}
    sets = {"cubic": {"a": line, "b": cubic}, "flat": {"a": line, "b": {"terms": [1]}}}
    keys = {"n": 20, "replicates": 50, "criteria": "aic"}
    table = simulate(parse_study(keys | {"vary": {"cases": cases, "candidates": sets}}))
    alone = simulate(parse_study(keys | {"cases": cases["x^2"], "candidates": sets["flat"]}))
    assert table.rate[-2:].tolist() == alone.rate.tolist()
    sets["flat"]["c"] = cubic
    with pytest.raises(ValueError, match="same number of candidates"):
        parse_study(keys | {"vary": {"cases": cases, "candidates": sets}})


def test_a_criterion_may_have_a_searchs_name():
    keys = {"n": 20, "p": 3, "beta": [1], "replicates": 100}
    assert rate(**keys, criterion="full=log(n)/2") == rate(**keys, criterion="bic")


def test_a_grid_may_be_written_under_vary():
    assert SubsetStudy(beta=[1], vary={"n": [20, 50], "p": 5}) == SubsetStudy(
        beta=[1], n=[20, 50], p=5
    )


def test_five_hundred_scenarios_take_a_few_shards():
    vary = {"sigma": np.linspace(1, 3, 25).tolist(), "rho": np.linspace(0, 0.9, 20).tolist()}
    assert shard_size(SubsetStudy(n=60, p=8, beta=[3, 2], measures="size", vary=vary)) >= 10_000


@pytest.mark.parametrize(
    "keys",
    [
        {"covariance": "ar1", "rho": 0.5},
        {"design": "correlated-gamma", "errors": "laplace"},
        {"margins": ["binary", "nominal", "proportion"], "rho": 0.5, "errors": "gumbel"},
        {"x": {"values": X, "resample": True}, "residuals": [-1, 0, 0, 7]},
    ],
)
def test_snr_is_the_ratio_of_the_variances(keys):
    study = SubsetStudy(n=200_000, p=3, beta=[1, -2, 3], snr=4, replicates=1, **keys)
    sample = next(samples(study, 200_000))
    signal = sample.x @ sample.beta
    assert signal.var() / (sample.y - signal).var() == pytest.approx(4, rel=0.03)


def test_a_fixed_design_sets_snr_by_its_sample_variance():
    study = SubsetStudy(x=X, beta=[1, -2], snr=4)
    assert (study.n, study.p) == ((30,), (4,))
    assert study.error_scale(2, 30) ** 2 == pytest.approx(np.var(X[:, :2] @ [1, -2], ddof=1) / 4)


def test_a_file_is_used_as_it_is_or_resampled(tmp_path):
    pd.DataFrame(X, columns=list("abcd")).to_csv(tmp_path / "x.csv", index=False, sep=";")
    fixed = SubsetStudy(x={"file": tmp_path / "x.csv"}, beta=[1], intercept=1, replicates=3)
    assert fixed.files == [tmp_path / "x.csv"]
    for sample in samples(fixed, 30):
        np.testing.assert_allclose(sample.x, X, atol=1e-12)
    varied = SubsetStudy(beta=[1], vary={"x": [str(tmp_path / "x.csv")], "sigma": [1, 2]})
    assert len({id(s.x) for part in varied.parts.values() for _, s in part.scenarios}) == 1
    resampled = fixed.changed(x={"file": tmp_path / "x.csv", "resample": True}, n=3000)
    distance = np.abs(next(samples(resampled, 3000)).x[:, None] - X).sum(axis=2)
    assert distance.min(axis=1).max() < 1e-9
    assert np.bincount(distance.argmin(axis=1)).min() > 50


CRITERIA = {
    "bic": lambda rss, k, n, p, full: n * np.log(rss) + k * np.log(n),
    "ebic": lambda rss, k, n, p, full: (
        n * np.log(rss) + k * np.log(n) + 2 * np.log(special.comb(p, k))
    ),
    "cp": lambda rss, k, n, p, full: rss / full + 2 * k,
    "gcv": lambda rss, k, n, p, full: rss / (n - k - 1) ** 2,
}


@pytest.mark.parametrize(
    "keys", [{"x": X}, {"rho": 0.5}, {"errors": "t5", "design": "correlated-gamma"}]
)
def test_selections_are_brute_forces_on_the_samples(keys):
    study = SubsetStudy(
        n=14,
        p=4,
        beta=[1, 0, 0.7, 0.5],
        intercept=3,
        criteria=list(CRITERIA),
        replicates=60,
        **keys,
    )
    found = selections(study, 14, seed=2).set_index(["method", "replicate"])
    for sample in samples(study, 14, seed=2):
        x = np.c_[np.ones(14), sample.x]
        fits = [(rss(x[:, j], sample.y), len(j) - 1) for _, j in every_model([-1, 0, 1, 2, 3])]
        for name, value in CRITERIA.items():
            best = np.argmin([value(*fit, 14, 4, fits[-1][0] / 9) for fit in fits])
            picked = found.loc[name, sample.replicate][["x1", "x2", "x3", "x4"]]
            assert picked @ [1, 2, 4, 8] == best
    rates = (found.outcome == "correct").groupby("method", sort=False).mean()
    assert rates.tolist() == simulate(study, seed=2).rate.tolist()


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_kept_predictors_are_in_every_model_and_in_the_true_one(family):
    study = SubsetStudy(n=300, p=4, beta=[2], keep=[2, 4], family=family, replicates=200)
    found = selections(study, 300)
    assert found[["x1", "x2", "x4"]].all(axis=None)
    assert (found.outcome == np.where(found.x3, "overfit", "correct")).all()
    assert 0 < found.x3.mean() < 0.2


def test_a_singular_data_set_is_failed_and_not_separated():
    margins = {"kind": "binary", "probability": 0.03}
    keys = {"family": "logistic", "intercept": 0, "criteria": "bic", "replicates": 100}
    study = SubsetStudy(n=30, p=1, beta=[1], margins=margins, **keys)
    ones = [sample.y[sample.x[:, 0] == 1] for sample in samples(study, 30)]
    found = simulate(study)
    assert found.failed[0] == sum(len(y) == 0 for y in ones) > 20
    assert found.separated[0] == sum(len(set(y)) == 1 for y in ones) > 20
