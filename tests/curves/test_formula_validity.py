"""The formula outside normal linear models, and where `rate` refuses it."""

import numpy as np
import pytest
from scipy import stats

import selrate
from selrate.curves.of_study import formula_rates


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"n": 8, "p": 5, "beta": [3, 2], "intercept": 0, "criterion": "q=J"}, "dropped at once"),
        ({"n": 13, "p": 11, "beta": [3] * 6, "criterion": "aicc"}, "dropped at once"),
        ({"n": 40, "p": 12, "beta": [0.5], "rho": 0.85}, "stand in for a weak"),
        ({"n": 40, "p": 12, "beta": [0.8, -0.8], "rho": 0.85}, "0.03 off"),
        ({"n": 300, "p": 14, "beta": [3], "covariance": "ar1", "criterion": "aic"}, "correlated"),
        ({"n": 75, "p": 25, "beta": [0], "rho": 0.85}, "strongly correlated"),
        ({"n": 100, "p": 4, "beta": [1], "criterion": "q=9/J^2"}, "penalty falls"),
        ({"n": 100, "p": 4, "beta": [1], "criterion": "ebic"}, "not cover the criterion ebic"),
        ({"n": 100, "p": 4, "beta": [1], "candidates": "nested"}, "not cover nested"),
        ({"n": 30, "p": 6, "beta": [3, 2], "family": "logistic"}, "too little information"),
        (
            {
                "n": 34,
                "p": 4,
                "beta": [0.4, 1, 0.9, 0.6],
                "family": "poisson",
                "rho": 0.8,
                "intercept": 0,
            },
            "may lack",
        ),
        ({"n": 300, "p": 3, "beta": [1], "family": "poisson", "errors": "t5"}, "does not describe"),
    ],
)
def test_it_is_refused_where_it_may_be_off(keys, cause):
    with pytest.raises(selrate.InputError, match=f"{cause}.*use simulation"):
        selrate.rate(**keys, method="formula")


def test_what_it_accepts_of_random_linear_cells_is_within_three_points():
    rng, accepted = np.random.default_rng(0), 0
    for _ in range(60):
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
        assert formula == pytest.approx(selrate.rate(**keys).rate, abs=0.03), keys
    assert 30 < accepted < 60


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
    keys = {"margins": {"kind": "nominal", "levels": 4}, "intercept": 0, "criterion": "aic"}
    found = selrate.rate(n=10**5, p=3, beta=[1], method="formula", **keys).rate
    assert found == pytest.approx(stats.chi2.cdf(6, 3) ** 2, abs=1e-4)


def test_a_studys_formula_has_its_rates_rows_and_gaps_where_refused():
    keys = {"n": [40, 4000], "p": 12, "beta": [0.5], "methods": ["bic", "oracle"], "replicates": 1}
    study = selrate.SubsetStudy(**keys, vary={"rho": [0, 0.85]})
    table = selrate.simulate(study).merge(formula_rates(study)).set_index(["rho", "n", "method"])
    assert len(table) == 8
    assert list(table.formula.dropna().index) == [
        (0, 40, "bic"),
        (0, 4000, "bic"),
        (0.85, 4000, "bic"),
    ]
    alone = selrate.rate(n=4000, p=12, beta=[0.5], rho=0.85, method="formula").rate
    assert table.formula[0.85, 4000, "bic"] == alone
