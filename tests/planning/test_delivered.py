"""Delivered and corrected sample sizes, against the beta law of one noise predictor."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from oracles import assert_binomial
from scipy import stats

from selrate import load_config
from selrate.curves.published import sample_size_rows
from selrate.planning import delivered as rows_of
from selrate.support.errors import InputError

delivered, corrected, confirmed = (
    partial(rows_of.sample_size_table, row)
    for row in (rows_of.delivered, rows_of.corrected, rows_of.confirmed)
)
STRONG_BIC = {"criterion": "bic", "beta": (1e3, 1e3)}


def printed(criterion, ps, p_true, reliabilities):
    return pd.DataFrame(sample_size_rows(criterion, ps, p_true, reliabilities))


def bic_law(n):
    return stats.beta.cdf(-np.expm1(-np.log(n) / n), 0.5, (n - 3) / 2)


def test_delivered_rates_are_the_beta_laws_and_as_precise_as_promised():
    short = printed("bic", (3,), 2, (0.7, 0.8, 0.95, 0.99))
    table = delivered(pd.concat([short, short.assign(n=2 * short.n)]), **STRONG_BIC)
    assert table.bound.to_numpy() == pytest.approx(bic_law(table.n.to_numpy(int)))
    assert list(table.rate.isna()) == list(table.bound < table.reliability)
    assert 0 < table.rate.count() < len(table)
    for row in table.dropna().itertuples():
        assert_binomial(round(row.rate * row.replicates), row.replicates, bic_law(row.n))
        assert row.standard_error <= (0.0025 if row.reliability >= 0.95 else 0.005)
    assert table.replicates.dropna().iloc[-1] < 10_000


def test_corrected_sizes_deliver_by_the_beta_law_and_waste_little():
    table = corrected(printed("bic", (3,), 2, (0.7, 0.8, 0.95, 0.99)), **STRONG_BIC)
    n = table.n.to_numpy(int)
    assert (bic_law(n) >= table.reliability).all()
    assert (bic_law(n // 2 + 1) < table.reliability).all()


def test_dashes_are_passed_over_and_unreachable_cells_give_the_limit():
    rows = printed("aic", (3, 10), 1, (0.6, 0.8))
    table = corrected(rows, criterion="aic", beta=(3,)).set_index(["p", "reliability"])
    assert list(table.index) == [(3, 0.8), (10, 0.6), (10, 0.8)]
    assert list(table.n.isna()) == [False, True, False]
    assert list(table.status) == ["reached", "unreachable", "reached"]
    assert table.limit[10, 0.6] == pytest.approx(stats.chi2.cdf(2, 1) ** 3)


def test_confirmation_uses_fresh_streams_and_fails_a_short_n():
    rows = printed("bic", (3,), 2, (0.8, 0.9))
    assert confirmed(corrected(rows, **STRONG_BIC), **STRONG_BIC).holds.all()
    again = confirmed(rows, **STRONG_BIC)
    assert not again.holds[0]  # n = 9 delivers 0.77
    safe = corrected(rows, **STRONG_BIC)
    assert (confirmed(safe, **STRONG_BIC).rate != delivered(safe, **STRONG_BIC).rate).all()


@pytest.mark.parametrize("compute", [delivered, corrected, confirmed])
def test_a_row_depends_on_neither_threads_nor_other_rows(compute):
    rows = printed("bic", (4, 6), 2, (0.7, 0.9))
    settings = {"criterion": "bic", "beta": (3, 2), "replicates": 2000}
    together = compute(rows, **settings, threads=2).tail(1).reset_index(drop=True)
    pd.testing.assert_frame_equal(together, compute(rows.tail(1), **settings))


@pytest.mark.parametrize(
    ("table", "beta"),
    [("aic_delivered", [3, 2]), ("bic_corrected", [3, 2, 1]), ("bic_delivered", [3, 0])],
)
def test_beta_must_fit_the_true_model(table, beta):
    with pytest.raises(InputError, match=f"{table}: beta"):
        load_config({"analyses": {table: {"beta": beta}}})
