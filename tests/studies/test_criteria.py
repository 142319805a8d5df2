import numpy as np
import pytest

from selrate.studies.criteria import Criterion
from selrate.studies.expressions import evaluate
from selrate.support.errors import InputError


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("AIC", 8),
        ("bic", 4 * np.log(50)),
        ("hq", 8 * np.log(np.log(50))),
        ("ric", 8 * np.log(6)),
        ("aicc", 8 + 2 * 4 * 5 / (50 - 4 - 1)),
        ("root = sqrt(n) / 4", 2 * np.sqrt(50)),
    ],
)
def test_penalties_are_the_textbook_ones(name, expected):
    assert Criterion.parse(name).penalty(50, 4, 6) == pytest.approx(expected)


def test_aicc_makes_a_model_without_degrees_of_freedom_ineligible():
    penalty = Criterion.parse("aicc").penalty(6, [4, 5, 6], 6)
    assert np.isinf(penalty).tolist() == [False, True, True]


@pytest.mark.parametrize("formula", ["-1", "log(-n)", "1 / 0"])
def test_a_negative_or_undefined_penalty_is_refused(formula):
    with pytest.raises(InputError, match="not negative, and is finite"):
        Criterion.parse(f"odd={formula}").penalty(50, [1, 2, 3], 3)


def test_formulas_follow_the_rules_of_arithmetic():
    x = np.array([0.5, 2])
    expected = -(x**2) + 2**9 * np.maximum(x - 1, 0) / np.cos(np.pi * x / 7)
    np.testing.assert_allclose(
        evaluate("-x^2 + 2^3^2 * max(x - 1, 0) / cos(pi*x/7)", x=x), expected
    )
    assert evaluate("1", x=x).tolist() == [1, 1]
    assert evaluate("9^9^9^9") == np.inf


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os')",
        "x.real",
        "x[0]",
        "(lambda: 1)()",
        "'a'",
        "y",
        "sin(x, x)",
        "2x",
        "",
        "1+" * 300,
    ],
)
def test_anything_but_arithmetic_is_refused(formula):
    with pytest.raises(InputError, match="formula"):
        evaluate(formula, x=1.0)
