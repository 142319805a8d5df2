from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import selrate
from selrate.curves.published import aic_most_noise, sample_size_rows
from selrate.pipeline.locations import PROJECT


def tables(number, criterion, p_true):
    printed = pd.read_csv(PROJECT / "config" / "published" / f"chaurasia_table{number}.csv")
    ps, reliabilities = printed.p.unique().tolist(), printed.reliability.unique().tolist()
    return printed, pd.DataFrame(sample_size_rows(criterion, ps, p_true, reliabilities))


def test_table_1_equals_the_printed_one_but_where_the_bound_is_a_whole_number():
    printed, ours = tables(1, "bic", 2)
    differing = ours.assign(printed=printed.n)[ours.n != printed.n]
    assert differing[["p", "reliability", "n", "printed"]].to_numpy().tolist() == [
        [6, 0.75, 39, 40],
        [34, 0.75, 1059, 1060],
    ]


def test_table_2_equals_the_printed_one():
    printed, ours = tables(2, "aic", 1)
    pd.testing.assert_frame_equal(ours, printed)


@pytest.mark.parametrize("reliability", ["0.5", "0.75", "0.9", "0.875", "0.999"])
def test_bic_sample_sizes_are_the_least_that_satisfy_eq_9_exactly(reliability):
    for d in range(1, 40):
        spare = selrate.published_sample_size("bic", d + 4, d, float(reliability)) - d - 5
        assert (spare - 1) ** 3 < (Fraction(d, 2) / (1 - Fraction(reliability))) ** 5 <= spare**3


def test_a_true_model_too_large_for_its_row_gets_a_dash():
    assert [row["n"] for row in sample_size_rows("bic", (3, 4, 5), 4, (0.8,))] == [None, None, 11]
    assert aic_most_noise(0.9) == 0
    assert sample_size_rows("aic", (5,), 1, (0.9,))[0]["n"] is None


@pytest.mark.parametrize(("criterion", "printed"), [("aic", 0.2397), ("bic", 0.7293)])
def test_the_mean_functions_give_the_papers_worked_example(criterion, printed):
    found = selrate.rate(n=100, p=10, beta=[3, 2], criterion=criterion, method="published")
    assert found.rate == pytest.approx(printed, abs=5e-5)


def test_eq_14_has_no_value_up_to_n_equal_p_plus_r():
    rates = selrate.MeanFunction(a=0, w=1, k=1, c=1, r=10).rate([15, 17], 5, 1)
    np.testing.assert_equal(rates, [np.nan, 0.5])
