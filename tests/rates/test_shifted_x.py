"""A user's column may lie far from zero, as a year does. That changes only the intercept."""

import numpy as np
import pandas as pd
import pytest

from selrate import SubsetStudy, evaluate, samples, simulate

RARE = np.arange(40) < 6  # so few rows often have one response, and then this column separates
X = np.column_stack([RARE, np.random.default_rng(0).normal(size=(40, 2))])
ANY_FAMILY = ["bic", "backward-bic", "stepwise-aic", "full"]
BY_FOLDS = ["cv5", "forward-cv5", "relaxed-lasso-cv5", "scad-bic"]


def study(family, year, methods):
    beta = [-3, 0.5]
    keys = {"intercept": 3 * year}
    if family == "ordinal":
        keys = {"thresholds": np.array([-0.5, 0.5]) - 3 * year}
    elif family == "multinomial":
        beta, keys = [[-3, -3], [0.5, 1]], keys | {"categories": 3}
    x = X + np.array([year, 0, 0])
    keys |= {"measures": ["model_error", "bias"], "replicates": 60}
    return SubsetStudy(x=x, family=family, beta=beta, methods=methods, **keys)


@pytest.mark.parametrize(
    ("family", "methods"),
    [
        ("logistic", ANY_FAMILY + BY_FOLDS),
        ("poisson", ANY_FAMILY + BY_FOLDS),
        ("negative-binomial", ANY_FAMILY),
        ("ordinal", ANY_FAMILY),
        ("multinomial", ANY_FAMILY),
    ],
)
def test_rates_separation_and_measures_do_not_depend_on_a_columns_origin(family, methods):
    near, far = (evaluate(study(family, year, methods)) for year in (0, 2000))
    assert near.rates.separated.any()
    pd.testing.assert_frame_equal(far.rates, near.rates)
    pd.testing.assert_frame_equal(far.measures, near.measures, rtol=1e-4, atol=1e-6)


def test_a_year_with_no_counts_is_a_separation():
    counts = study("poisson", 2000, ["bic"])
    expected = sum(not sample.y[RARE].any() for sample in samples(counts, 40))
    assert simulate(counts).separated.item() == expected > 0


def test_unused_rows_far_from_zero_change_nothing():
    short = study("poisson", 0, ["bic"])
    unused = np.tile(X + 999_999, (3, 1))
    longer = short.changed(x=np.vstack([X, unused]), n=40)
    pd.testing.assert_frame_equal(simulate(longer), simulate(short))
