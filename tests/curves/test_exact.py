import csv
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from selrate.curves.exact import nested_wins
from selrate.support.errors import InputError

TABLE1 = Path(__file__).parents[1] / "data" / "joo_table1_exact.csv"
TRUTHS = {
    "T1": lambda x: 1 + np.sin(x) + 3 * np.cos(x) + 4 * np.log(x),
    "T2": lambda x: 1 + x + x**2,
}


def lack_of_fit(basis, mean):
    residual = mean - basis @ np.linalg.lstsq(basis, mean)[0]
    return residual @ residual / 0.15**2


@pytest.mark.parametrize("row", list(csv.DictReader(TABLE1.read_text().splitlines())))
def test_against_the_reference_for_joo_table_1(row):
    n = int(row["n"])
    mean = TRUTHS[row["truth"]](np.linspace(float(row["x_low"]), float(row["x_high"]), n))
    x = np.linspace(0, 1, n)
    spline = np.column_stack(
        [x**k for k in range(4)] + [np.maximum(x - knot, 0) ** 3 for knot in (1 / 3, 2 / 3)]
    )
    beyond = lack_of_fit(spline, mean)
    between = max(lack_of_fit(spline[:, :3], mean) - beyond, 0)
    a = {"aic": 1, "bic": math.log(n) / 2, "hq": math.log(math.log(n)), "ric": math.log(6)}
    rate = nested_wins(n, 3, 6, 2 * 3 * a[row["criterion"]], between, beyond).larger
    assert rate == pytest.approx(float(row["rate"]), abs=1e-6)


@pytest.mark.parametrize("n", [7, 100, 10**7])
@pytest.mark.parametrize("gap", [1e-12, 4.0, 900.0])
def test_against_the_closed_form_for_two_idle_coefficients(n, gap):
    log_larger = -gap * (n - 5) / (2 * n)
    expected = (-math.expm1(log_larger), math.exp(log_larger))
    assert nested_wins(n, 3, 5, gap, 0, 0) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("n", "gap", "beyond"), [(50, 4, 30), (10**7, 4, 1e7), (10**7, 600, 1e7), (20, 1e-3, 1e7)]
)
def test_against_the_moment_generating_function_of_the_residual(n, gap, beyond):
    # U is exponential here, so P(U > cV) = E exp(−cV / 2).
    log_larger = -gap * (n - 5) / (2 * n) + beyond / 2 * math.expm1(-gap / n)
    assert nested_wins(n, 3, 5, gap, 0, beyond).larger == pytest.approx(
        math.exp(log_larger), rel=1e-7, abs=0
    )


@pytest.mark.parametrize(
    ("n", "gap", "between"), [(30, 6, 5), (10**7, 48, 400), (10**7, 6.93e6, 1e7)]
)
def test_against_the_singly_noncentral_f(n, gap, between):
    law, cut = stats.ncf(3, n - 6, between), math.expm1(gap / n) * (n - 6) / 3
    expected = (law.cdf(cut), law.sf(cut))
    assert nested_wins(n, 3, 6, gap, between, 0) == pytest.approx(expected, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("gap", "between", "beyond"),
    [(6, 900, 40), (69, 600, 500), (300, 300, 700), (20, 1200, 900), (500, 0.01, 3)],
)
def test_against_the_whole_double_series(gap, between, beyond):
    n, counts = 100, np.arange(1000)
    j, k = stats.poisson.pmf(counts, between / 2), stats.poisson.pmf(counts, beyond / 2)
    a, b, rest = 3 / 2 + counts[:, None], (n - 6) / 2 + counts, math.exp(-gap / n)
    expected = (j @ special.betainc(a, b, 1 - rest) @ k, j @ special.betainc(b, a, rest) @ k)
    assert nested_wins(n, 3, 6, gap, between, beyond) == pytest.approx(expected, rel=1e-9, abs=0)


def test_equal_laws_split_evenly_at_the_largest_noncentralities():
    n = 10**7
    assert nested_wins(n, 0, n // 2, n * math.log(2), 1e7, 1e7).larger == pytest.approx(
        0.5, abs=1e-7
    )


@settings(deadline=None, max_examples=60, derandomize=True)
@given(st.integers(7, 10**7), st.floats(0, 1e7), st.floats(0, 1e7), st.floats(0, 1e7))
def test_more_signal_between_the_models_favours_the_larger(n, gap, between, beyond):
    weak, strong = (
        nested_wins(n, 3, 6, gap, signal, beyond).larger for signal in (between / 2, between)
    )
    assert 0 <= weak <= strong * (1 + 1e-7) + 1e-300
    assert strong <= 1


def test_extreme_penalties_decide_alone():
    assert nested_wins(50, 3, 6, math.inf, 1e4, 2) == (1, 0)
    assert nested_wins(50, 3, 6, 0, 0, 1e4) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((6, 3, 6, 6, 0, 0), "large < n"),
        ((50, 3, 3, 6, 0, 0), "small < large"),
        ((50, 3, 6, math.nan, 0, 0), "penalty_gap"),
        ((50, 3, 6, 6, -1, 0), "between"),
        ((50, 3, 6, 6, 0, math.inf), "beyond"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        nested_wins(*arguments)
