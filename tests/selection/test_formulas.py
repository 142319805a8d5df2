"""A formula means what it means in R, whatever the data's names and levels are."""

import numpy as np
import pandas as pd
import pytest
from selection.brute_force import assert_ranking, ranked, sample

from selrate.selection import select
from selrate.support.errors import InputError

DATA = sample(1, beta=(0.8, 0.5, 0), effects=(0, 1, 0))


def choose(formula, frame=DATA, **options):
    return select(frame, formula=formula, replicates=0, **options)


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("log(x0 + 9, 2)", np.log2(DATA.x0 + 9)),
        ("sin(2 * pi * x0)", np.sin(2 * np.pi * DATA.x0)),
        ("I(10^x0)", 10**DATA.x0),
        ("ifelse(x0 > 0, x1, 0)", DATA.x1.where(DATA.x0 > 0, 0)),
        ("pmax(x0, 0)", DATA.x0.clip(0)),
        ("I(1 * (x0 > 0) + 1 * (x1 > 0))", 1.0 * (DATA.x0 > 0) + (DATA.x1 > 0)),
        ("I((x0 > 0) + (x1 > 0))", 1.0 * (DATA.x0 > 0) + (DATA.x1 > 0)),
        ("np.tanh(x0)", np.tanh(DATA.x0)),
        ("I(g == 'b^2')", 1.0 * (DATA.g == "b")),
    ],
)
def test_a_transformation_equals_its_column(term, values):
    result = choose(f"y ~ {term}", DATA.replace("b", "b^2"), keep=term)
    slope, intercept = np.polyfit(values, DATA.y, 1)
    assert result.coefficients == pytest.approx({"(Intercept)": intercept, term: slope})


@pytest.mark.parametrize(
    ("term", "columns"),
    [
        ("poly(x0, 2, raw=TRUE)", ["[1]", "[2]"]),
        ("relevel(g, ref='c')", ["[a]", "[b]"]),
        ("as.factor(g)", ["[b]", "[c]"]),
    ],
)
def test_columns_are_named_as_in_r(term, columns):
    name = term.removeprefix("as.")
    assert list(choose(f"y ~ {term}", keep=name).coefficients)[1:] == [name + c for c in columns]


def test_a_column_taken_out_of_the_dot_is_not_read():
    frame = DATA.assign(who=[f"P{i}" for i in range(60)], gappy=DATA.x0.head(20) ** 2)
    assert_ranking(choose("y ~ . - who - gappy", frame), ranked(DATA))
    assert choose("y ~ .^2 - x0:x1", DATA[["y", "x0", "x1"]]).candidates == ["x0", "x1"]


def test_names_and_levels_stay_text(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    levels = {"a": "1", "b": "column_99_]", "c": "1.0"}
    names = {"x0": "(Intercept)", "x1": f"`+{{{code}}}+`", "x2": code}
    frame = DATA.assign(g=DATA.g.map(levels)).rename(columns=names)
    result, plain = choose("y ~ .", frame, factors="g", keep="g"), choose("y ~ .", keep="g")
    assert result.value == pytest.approx(plain.value)
    assert {"(Intercept)", "`(Intercept)`", "g[1.0]", "g[column_99_]]"} <= set(result.coefficients)
    assert code in result.candidates and not (tmp_path / "ran").exists()


def test_an_interaction_is_kept_in_either_order():
    assert choose("y ~ x0*x2", keep="x2:x0").kept == ["x0", "x2", "x0:x2"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x0 + offset(g)", r"in offset\(g\), a factor .* stands where numbers"),
        ("y ~ x0 * offset(x1)", "an offset cannot be in an interaction"),
        ("Surv(y, x0) ~ x1", "survival models, and selrate has no such"),
        ("y ~ x0 + (1 | g)", "mixed models, and selrate has no such"),
        ("y ~ x0 + (x1 || g)", "mixed models, and selrate has no such"),
        ("y ~ I(0 < x0 < 1)", "two comparisons"),
        ("y ~ I(g %in% c('a', 'b'))", "%in% is out of place, or is an operator"),
        ("y ~ I(log(x0) > 0)", r"in log\(x0\) > 0, a value is not a number"),
        ("y ~ I(g == 'A')", "'A' is not a level"),
        ("y ~ ifelse(g, x0, 0)", r"a factor \(a, b, c\) stands where"),
        ("y ~ relevel(g, ref=4)", "a position, from 1 to 3"),
        ("y ~ np.maximum(x0, x1, x2)", "too many positional"),
        ("y ~ ns(x0, 3, intercept=TRUE)", "'intercept'"),
        ("y ~ np.load('a') + x0", "selrate has no 'np.load'"),
        ("y ~ x0 + offset(poly(x1, 2))", "several columns stand where one must"),
        ("y ~ I(2)", "one value for each row"),
        ("y ~ np.mean(x0)", "one value for each row"),
        ("y ~ I(x0 - np.vecdot(x0, x1))", "selrate has no 'np.vecdot'"),
        ("y ~ x0 + 1/x1", "1 is no term"),  # R drops it without a word
        ("y ~ x0:(x1 + 1 - 1)", "1 is no term"),
        ("y ~ x0 - offset(x1)", "an offset cannot be taken out"),  # R adds it
        ("y ~ poly(x0, 1e9)", "the limits are"),
        pytest.param("y ~ x0" + " + x1" * 2000, "too long", id="long"),
        ("y ~ x0:x1 + x0:g", "share x0, so add it"),
        ("y ~ x0:g + x0:factor(x1 > 0)", "share x0, so add it"),
        ("y ~ ns(pmax(x0, 0), 4)", "try a lower df"),
    ],
)
def test_what_would_differ_from_r_is_refused(formula, message):
    with pytest.raises(InputError, match=message):
        choose(formula)


def test_one_added_within_an_interaction_is_no_term():
    assert choose("y ~ x0:(1 + x1)").candidates == ["x0:x1"]


def test_a_term_that_depends_on_other_rows_does_not_predict():
    with pytest.raises(InputError, match="depends on other rows"):
        choose("y ~ I(x0 - np.mean(x0))").predict(DATA.head())
    result = choose("y ~ center(x0)")
    pd.testing.assert_series_equal(
        result.predict(DATA.head()), result.fitted.head(), check_names=False
    )
