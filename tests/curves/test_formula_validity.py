"""The formula outside normal linear models, and where `rate` refuses it."""

import re

import numpy as np
import pytest
from scipy import stats

import selrate
from selrate.curves.of_study import formula_rates

RARE_NOISE = ["continuous", {"kind": "binary", "probability": 0.05}]


@pytest.mark.parametrize(
    ("keys", "simulated"),
    [
        ({"family": "logistic", "n": 100, "p": 4, "beta": [1.5], "rho": 0.85}, 0.84),
        ({"family": "multinomial", "n": 400, "p": 2, "beta": [1], "rho": 0.95}, 0.88),
        ({"n": 50, "p": 3, "beta": [2], "margins": RARE_NOISE}, 0.76),
    ],
    ids=["logistic", "multinomial", "rare noise"],
)
def test_a_formula_that_is_off_is_refused_with_the_simulated_rate(keys, simulated):
    with pytest.raises(selrate.InputError, match=r"more than 0.03 off") as refusal:
        selrate.rate(**keys, intercept=0, method="formula")
    shown = float(re.search(r"data sets give ([\d.]+)", str(refusal.value))[1])
    assert shown == pytest.approx(simulated, abs=0.025)


def test_a_check_that_would_take_too_long_is_refused_at_once():
    with pytest.raises(selrate.InputError, match=r"limit of .* operations.*formula_rate"):
        selrate.rate(n=5000, p=50, beta=[1], family="logistic", method="formula")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"n": 8, "p": 5, "beta": [3, 2], "intercept": 0, "criterion": "q=J"}, "0.03 off"),
        ({"n": 13, "p": 11, "beta": [3] * 6, "criterion": "aicc"}, "0.03 off"),
        (
            {"n": 300, "p": 10, "beta": [3], "covariance": "ar1", "rho": 0.95, "criterion": "aic"},
            "0.03 off",
        ),
        ({"n": 100, "p": 4, "beta": [1], "criterion": "q=9/J^2"}, "penalty falls"),
        ({"n": 100, "p": 4, "beta": [1], "criterion": "ebic"}, "not cover the criterion ebic"),
        ({"n": 100, "p": 4, "beta": [1], "candidates": "nested"}, "not cover nested"),
        ({"n": 300, "p": 3, "beta": [1], "family": "poisson", "errors": "t5"}, "does not describe"),
    ],
)
def test_it_is_refused_where_it_may_be_off(keys, cause):
    with pytest.raises(selrate.InputError, match=f"{cause}.*use simulation"):
        selrate.rate(**keys, method="formula")


def test_what_it_accepts_of_random_linear_cells_is_within_three_points():
    rng, accepted = np.random.default_rng(0), 0
    for _ in range(24):
        p = int(rng.integers(2, 11))
        n = p + 3 + int(10 ** rng.uniform(0, 2.5))
        beta = rng.choice([-1, 1], p) * 10 ** rng.uniform(0.3, 1.5, p) / np.sqrt(n)
        keys = {"n": n, "p": p, "beta": beta[: rng.integers(1, p + 1)], "intercept": 0}
        keys |= {"covariance": rng.choice(["ar1", "equicorrelated"]), "rho": rng.uniform(0, 0.95)}
        keys["criterion"] = str(rng.choice(["aic", "bic", "aicc", "q=J", "q=6"]))
        try:
            formula = selrate.rate(**keys, method="formula").rate
        except selrate.InputError:
            continue
        accepted += 1
        assert formula == pytest.approx(
            selrate.rate(**keys, replicates=40_000, seed=1).rate, abs=0.03
        ), keys
    assert accepted > 12


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        {"family": "logistic", "beta": [3, 2, 1, 0.5], "errors": "t5", "response": "threshold"},
        {"family": "logistic", "beta": [3, 2, 1, 0.5], "errors": "laplace"},
        {"family": "poisson", "beta": [0.5, 0.1], "intercept": 1, "rho": 0.3, "criterion": "aic"},
        {"family": "binomial", "beta": [1, 0.3], "intercept": 0, "margins": "binary"},
        {"family": "negative-binomial", "beta": [1, 0.4], "intercept": 1, "theta": 2},
        {"family": "ordinal", "beta": [1, 0.35], "categories": 4},
        {"family": "multinomial", "beta": [1, 1], "intercept": 0, "criterion": "aic"},
        {"beta": [1, 0.7], "margins": "nominal", "intercept": 0, "criterion": "hq"},
    ],
    ids=lambda keys: keys.get("family", "factors"),
)
def test_other_families_and_margins_agree_with_simulation(keys):
    simulated = selrate.rate(n=300, p=5, replicates=2500, **keys)
    formula = selrate.rate(n=300, p=5, method="formula", **keys).rate
    assert simulated.low - 0.02 < formula < simulated.high + 0.02


def test_a_factors_limit_is_a_chi_square_probability():
    keys = {"margins": {"kind": "nominal", "levels": 4}, "intercept": 0, "criteria": "aic"}
    study = selrate.SubsetStudy(n=10**5, p=3, beta=[1], **keys)
    found = formula_rates(study).formula.item()
    assert found == pytest.approx(stats.chi2.cdf(6, 3) ** 2, abs=1e-4)


def test_a_studys_formula_has_its_rates_rows_and_runs_no_check():
    keys = {"n": [40, 4000], "p": 12, "beta": [0.5], "methods": ["bic", "oracle"], "replicates": 1}
    study = selrate.SubsetStudy(**keys, vary={"rho": [0, 0.85]})
    table = selrate.simulate(study).merge(formula_rates(study)).set_index(["rho", "n", "method"])
    assert len(table) == 8
    assert list(table.formula.dropna().index) == [
        (0, 40, "bic"),
        (0, 4000, "bic"),
        (0.85, 40, "bic"),
        (0.85, 4000, "bic"),
    ]
    alone = selrate.rate(n=4000, p=12, beta=[0.5], rho=0.85, method="formula").rate
    assert table.formula[0.85, 4000, "bic"] == alone
