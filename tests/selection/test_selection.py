"""`select` against fitting every subset."""

import itertools
import re
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd
import pytest
from selection.brute_force import assert_ranking, fit, matrix, ranked, sample

from selrate.selection import select
from selrate.support.errors import InputError

FAMILIES = ["linear", "logistic", "poisson"]

choose = partial(select, response="y", replicates=0)


@pytest.mark.parametrize(
    ("family", "criterion"),
    [(family, criterion) for family in FAMILIES for criterion in ("aic", "bic", "aicc")]
    + [("logistic", "ebic")]
    + [
        ("linear", criterion)
        for criterion in ("hq", "ric", "cv", "ebic", "cp", "gcv", "root=sqrt(n)/4")
    ],
)
@pytest.mark.parametrize("keep", [[], ["x3", "g"]], ids=["free", "keep"])
def test_factors_and_kept_columns_against_brute_force(family, criterion, keep, monkeypatch):
    if keep:  # so few models are otherwise all fitted, without a search
        monkeypatch.setattr("selrate.selection.ranking._FEW_MODELS", 0)
    frame = sample(1, family, beta=(0.8, 0.4, 0, 0), effects=(0, 0, 0.9, 0))
    result = choose(frame, family=family, criterion=criterion, keep=keep)
    assert_ranking(result, ranked(frame, family, criterion, keep))
    expected = fit(matrix(frame, result.selected), frame.y, family).params
    assert result.coefficients == pytest.approx(expected.to_dict(), rel=1e-6)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("beta", "size"), [((0, 0, 0), 0), ((0.7, -0.7, 0.7), 3)])
def test_the_best_model_may_be_empty_or_full(family, beta, size):
    frame = sample(2, family, n=400, beta=beta)
    result = choose(frame, family=family)
    assert_ranking(result, ranked(frame, family))
    assert len(result.selected) == size


def test_the_best_model_may_be_larger_than_leaps_default_of_eight():
    assert len(choose(sample(3, n=300, beta=[1] * 30)).selected) == 30


@pytest.mark.parametrize("family", FAMILIES)
def test_keeping_every_column_leaves_one_model(family):
    frame = sample(4, family, beta=(0.5, 0))
    result = choose(frame, family=family, keep="x0,x1", replicates=20)
    assert_ranking(result, ranked(frame, family, keep=["x0", "x1"]))
    assert result.reliability.rate == 1


@pytest.mark.parametrize(("event", "other"), [("yes", "no"), ("case", "control"), (2, 1)])
def test_a_two_valued_response_is_coded_and_named(event, other):
    frame = sample(5, "logistic", n=150, beta=(1, 0.5, 0))
    result = choose(frame.assign(y=np.where(frame.y, event, other)), family="logistic")
    assert_ranking(result, ranked(frame, "logistic"))
    assert result.coefficients["x0"] > 0
    assert f"y is {event}" in result.notes[0]


def test_identifiers_dates_constants_and_copies_are_named_and_change_nothing():
    frame = sample(6, beta=(0.8, 0.4, 0), effects=(0, 1, 0))
    extras = {
        "patient_id": np.arange(60) * 2 + 1000,
        "name": [f"person {chr(65 + i)}" for i in range(60)],
        "visit": np.resize(["2024-01-05", "2024-02-05", None], 60),
        "rounded": np.resize([0.3, 0.1 + 0.2], 60),
        "empty": np.nan,
        "fahrenheit": 32 - 1.8 * frame.x0,
        "arm": frame.g.map({"a": "second", "b": "third", "c": "first"}),
    }
    result = choose(frame.assign(**extras, unwanted=np.nan * frame.x0), exclude="unwanted")
    assert_ranking(result, ranked(frame))
    assert set(result.set_aside) == set(extras)
    assert result.set_aside["fahrenheit"] == "a copy of x0"


def test_of_two_copies_the_kept_one_stays():
    frame = sample(7, beta=(0.8, 0.4, 0))
    result = choose(frame.assign(twin=2 * frame.x2), keep="twin")
    assert_ranking(result, ranked(frame.rename(columns={"x2": "twin"}), keep=["twin"]))


def test_a_column_can_be_declared_a_factor_or_a_number():
    frame = sample(8, beta=(0.8, 0), effects=(0, 2, 0)).assign(site_id=np.arange(60) % 7)
    coded = frame.assign(g=frame.g.map({"a": 1, "b": 2, "c": 3}))
    assert_ranking(choose(coded, factors="g", numeric="site_id"), ranked(frame))


def test_genotypes_are_not_merged_by_letter_case():
    frame = sample(9, beta=(0.8, 0), effects=(0, 1, 2))
    frame["g"] = frame.g.map({"a": "AA", "b": "Aa", "c": "aa"})
    with pytest.raises(InputError, match="`factors=` g"):
        choose(frame)
    assert_ranking(choose(frame, factors="g"), ranked(frame))


@pytest.mark.parametrize("family", FAMILIES)
def test_all_models_share_the_complete_rows(family):
    frame = sample(10, family, n=90, beta=(0.8, 0.4, 0), effects=(0, 0.5, 0)).astype({"y": float})
    frame.loc[[3, 7], "x2"], frame.loc[[7, 9], "y"], frame.loc[20, "g"] = np.nan, np.nan, None
    frame.loc[3, "g"] = "only in a dropped row"
    result = choose(frame, family=family)
    assert_ranking(result, ranked(frame.dropna(), family))
    assert (result.rows, result.dropped_rows) == (86, [3, 7, 9, 20])
    assert result.missing == {"y": 2, "x2": 2, "g": 1}


@pytest.mark.parametrize("family", FAMILIES)
def test_units_offsets_and_column_order_change_nothing(family):
    frame = sample(11, family, n=100, beta=(0.8, 0.5, 0.25, 0))
    moved = frame.assign(x0=frame.x0 * 1e9, x1=frame.x1 + 2e6, x2=frame.x2 * 1e-200)
    plain = choose(frame, family=family, replicates=100)
    assert_ranking(choose(moved, family=family), ranked(frame, family))
    result = choose(moved.iloc[:, ::-1], family=family, replicates=100)
    assert result.coefficients["x0"] == pytest.approx(plain.coefficients["x0"] / 1e9, rel=1e-6)
    assert result.reliability == plain.reliability


def test_the_units_of_the_response_shift_every_value_alike():
    frame = sample(12)
    expected = [(value + 120 * np.log(1e9), names) for value, names in ranked(frame)]
    assert_ranking(choose(frame.assign(y=frame.y * 1e9 + 1e12)), expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_nearly_collinear_columns_against_brute_force(family):
    frame = sample(13, family, n=120)
    frame["x1"] = frame.x0 + frame.x4 + 2e-5 * frame.x1
    assert_ranking(choose(frame, family=family), ranked(frame, family))


def test_aicc_passes_over_models_with_no_degrees_of_freedom():
    frame = sample(14, n=7)
    result = choose(frame, criterion="aicc", runners_up=100)
    expected = ranked(frame, criterion="aicc")
    assert [model.selected for model in (result, *result.runners_up)] == [m for _, m in expected]
    assert len(expected) == 26
    assert "6 or more parameters are ineligible" in result.notes[0]


def test_complete_separation_is_named_and_scored_at_its_infimum():
    frame = sample(15, beta=(0, 0, 0, 0))
    result = choose(frame.assign(y=frame.x1 > frame.x2), family="logistic", replicates=50)
    assert result.selected == result.separation == ["x1", "x2"]
    assert result.value == pytest.approx(3 * np.log(60))
    assert np.isnan(list(result.coefficients.values())).all()
    assert result.reliability is None


@pytest.mark.parametrize("family", ["logistic", "poisson"])
def test_a_level_without_events_leaves_the_other_coefficients_finite(family):
    frame = sample(16, family, n=150, beta=(1, 0), effects=(0, 0, -50))
    result = choose(frame, family=family)
    assert_ranking(result, ranked(frame, family))
    assert result.separation == ["g"]
    rest = frame[frame.g != "c"]
    expected = fit(matrix(rest, result.selected), rest.y, family).params.to_dict()
    assert result.coefficients == pytest.approx(expected | {"g[c]": np.nan}, rel=1e-5, nan_ok=True)


@pytest.mark.slow
def test_a_row_of_no_trials_is_no_observation():
    frame = sample(26, "poisson", beta=(0.5, 0)).assign(f=np.arange(60) % 3)
    options = {"formula": "cbind(y, f) ~ .", "family": "binomial", "replicates": 0}
    result, rest = select(frame, **options), frame[frame.y + frame.f > 0]
    assert result.rows == len(rest) < 60
    assert result.value == pytest.approx(select(rest, **options).value)


def test_a_tie_is_reported():
    frame = pd.DataFrame(
        {"y": [0, 0, 0, 1, 1, 1], "a": [1, 3, 2, 5, 7, 6], "b": [3, 1, 2, 9, 8, 6]}
    )
    assert any("tied" in note for note in choose(frame, family="logistic").notes)


def test_overdispersed_counts_are_reported():
    frame = sample(17, "poisson")
    assert not choose(frame, family="poisson").notes
    assert "as much as Poisson" in choose(frame.assign(y=5 * frame.y), family="poisson").notes[0]


BASE = sample(18)
REFUSALS = {
    "x0, x2, total are collinear.*`exclude=`": (BASE.assign(total=BASE.x0 - 3 * BASE.x2), {}),
    "x0, close are too nearly collinear": (BASE.assign(close=BASE.x0.round(9)), {}),
    "g, code are collinear": (
        BASE.assign(g=np.resize(list("abc"), 60), code=np.arange(60) % 3),
        {},
    ),
    "y is an exact linear function of x1, x3": (BASE.assign(y=BASE.x1 + BASE.x3), {}),
    "Too few rows: 6 complete rows.*at least 7": (BASE.head(6), {}),
    r"Too few rows.*missing in x0 \(56\)": (BASE.assign(x0=BASE.x0.head(4)), {}),
    "AICc has no degrees of freedom": (BASE.head(7), {"criterion": "aicc", "keep": "x0,x1,x2,x3"}),
    "`keep=` names one.*constant": (BASE.assign(one=1), {"keep": "one"}),
    "`keep=` names twin.*copy of x0": (BASE.assign(twin=BASE.x0), {"keep": "x0,twin"}),
    "`keep=`: no column is named 'x9'": (BASE, {"keep": "x0,x9"}),
    "`keep=` and `exclude=` both name x1": (BASE, {"keep": "x1", "exclude": "x1"}),
    "30 different labels.*`factors=` who": (BASE.assign(who=[f"S{i // 2}" for i in range(60)]), {}),
    "response y is 2.0 in every row": (BASE.assign(y=2), {}),
    "needs counts": (BASE, {"family": "poisson"}),
    "needs a response of two values": (BASE, {"family": "logistic"}),
    "give `family=` logistic": (BASE.assign(y=np.resize(["no", "yes"], 60)), {}),
    "cv is for the linear family": (
        BASE.assign(y=BASE.y > 0),
        {"family": "logistic", "criterion": "cv"},
    ),
    "unknown criterion 'bci'": (BASE, {"criterion": "bci"}),
    "251 terms.*limit for linear is 250": (sample(0, n=260, beta=[0] * 251), {}),
    "63 terms.*limit for poisson is 62": (
        sample(0, "poisson", n=70, beta=[0] * 63),
        {"family": "poisson"},
    ),
    "`weights=`: x0 is negative": (BASE, {"weights": "x0"}),
    "several linear predictors, and takes no offset": (
        BASE.assign(y=np.arange(len(BASE)) % 3),
        {"family": "multinomial", "offset": "x0"},
    ),
    "`offset=`: no column is named 't'": (BASE, {"offset": "t"}),
    "`formula=`: no column is named 'x9'": (BASE, {"response": None, "formula": "y ~ log(x9)"}),
    r"'y ~ \(x0' cannot be used": (BASE, {"response": None, "formula": "y ~ (x0"}),
    "selrate has no 'foo'": (BASE, {"response": None, "formula": "y ~ foo(x0)"}),
    "every model has an intercept": (BASE, {"response": None, "formula": "y ~ x0 - 1"}),
    r"log\(x0\) is not a finite number at row": (
        BASE,
        {"response": None, "formula": "y ~ log(x0)"},
    ),
    "at least 3,481 columns": (BASE, {"response": None, "formula": "y ~ C(x0) * C(x1)"}),
    "either `response=` or `formula=`": (BASE, {"formula": "y ~ x0"}),
    "List them in `order=`": (BASE.assign(y=np.resize(list("abc"), 60)), {"family": "ordinal"}),
    "`order=`: no category is named 'c'": (
        BASE.assign(y=np.resize(list("abc"), 60)),
        {"family": "ordinal", "order": "a,b"},
    ),
    "give `trials=`": (BASE.assign(y=np.arange(60) % 4), {"family": "binomial"}),
    "but y is 3 at row 3": (BASE.assign(y=np.arange(60) % 4), {"family": "binomial", "trials": 2}),
    "`seed=` must be a whole number": (BASE, {"seed": True}),
    "`replicates=` must be from 0 to": (BASE, {"replicates": 10**9}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_their_cause(message):
    frame, options = REFUSALS[message]
    with pytest.raises(InputError, match=message):
        choose(frame, **options)


def test_kept_columns_do_not_count_against_the_limit_on_terms():
    frame = sample(19, n=200, beta=[0.3] * 70)
    keep = [f"x{j}" for j in range(67)]
    subsets = [[f"x{67 + j}" for j in range(3) if mask >> j & 1] for mask in range(8)]
    values = [fit(matrix(frame, keep + s), frame.y, "linear").bic + np.log(200) for s in subsets]
    expected = sorted(zip(values, [keep + s for s in subsets], strict=True))
    assert_ranking(choose(frame, keep=keep), expected)


@pytest.mark.parametrize(("family", "work_limit"), [("linear", 2e4), ("logistic", 2e6)])
def test_a_search_at_its_limit_bounds_the_optimum_and_selects_nothing(family, work_limit):
    frame = sample(20, family, n=100, beta=[0.2] * 18)
    with pytest.raises(InputError, match="raise `work_limit=`") as refusal:
        choose(frame, family=family, work_limit=work_limit)
    value, gap = map(
        float, re.search(r"found, (.*), is at most (\S+)", str(refusal.value)).groups()
    )
    assert value - gap - 1e-3 <= choose(frame, family=family).value <= value + 1e-3


def test_runners_up_that_the_limit_leaves_in_doubt_are_not_listed():
    frame = sample(25, n=200, beta=[0.3] * 10 + [0] * 15)
    complete = choose(frame, runners_up=100)
    for work_limit in 2.0 ** np.arange(10, 30):
        with suppress(InputError):
            result = choose(frame, runners_up=100, work_limit=work_limit)
            break
    assert result.selected == complete.selected
    assert result.runners_up == complete.runners_up[: len(result.runners_up)]
    assert "could be ranked within `work_limit=`" in result.notes[0]


def dummies(frame, name, count):
    codes = np.random.default_rng(count).permutation(len(frame)) % count
    return frame.assign(**{f"{name}{k}": 1 * (codes == k) for k in range(count)})


@pytest.mark.parametrize(
    ("family", "criterion"), [("linear", "aic"), ("linear", "cp"), ("poisson", "aic")]
)
@pytest.mark.slow
def test_full_sets_of_dummies_against_brute_force(family, criterion, monkeypatch):
    monkeypatch.setattr("selrate.selection.ranking._FEW_MODELS", 0)
    frame = dummies(dummies(sample(21, family, beta=(0.5,)), "q", 4), "r", 3)
    frame["y"] += 2 * frame.q3
    result = choose(frame, family=family, criterion=criterion, runners_up=100)
    expected = ranked(frame, family, criterion)
    assert len(expected) == 2 * 15 * 7
    found = [result, *result.runners_up]
    np.testing.assert_allclose([m.value for m in found], [v for v, _ in expected[:101]], atol=1e-6)
    values = {tuple(names): value for value, names in expected}
    assert [m.value for m in found] == pytest.approx([values[tuple(m.selected)] for m in found])


@pytest.mark.parametrize("family", FAMILIES)
def test_the_powers_of_a_year(family, monkeypatch):
    monkeypatch.setattr("selrate.selection.ranking._FEW_MODELS", 0)
    frame, year = sample(22, family, n=160, beta=(0.8, 0)), np.resize(np.arange(1947.0, 1963), 160)
    if family == "linear":
        frame["y"] += ((year - 1954) / 5) ** 3
    frame = frame.assign(t=year, t2=year**2, t3=year**3)
    result = choose(frame, family=family)
    assert_ranking(result, ranked(frame, family))
    assert family != "linear" or result.selected == ["x0", "t", "t2", "t3"]


def test_a_column_named_like_a_coefficient_overwrites_none():
    frame = sample(23, beta=(1, 1), effects=(0, 2))
    names = {"x0": "(Intercept)", "x1": "g[b]"}
    result = choose(frame.rename(columns=names))
    assert list(result.coefficients) == ["(Intercept)", "`(Intercept)`", "`g[b]`", "g[b]"]
    assert list(result.coefficients.values()) == pytest.approx(
        list(choose(frame).coefficients.values())
    )


def test_many_terms_in_orthogonal_blocks():
    """With σ² known, as in Cp, blocks that are orthogonal to each other are selected apart."""
    rng, blocks = np.random.default_rng(24), np.arange(240).reshape(-1, 3)
    basis = np.linalg.qr(np.column_stack([np.ones(400), rng.normal(size=(400, 240))])).Q[:, 1:]
    x = basis @ np.kron(np.eye(80), np.triu(np.ones((3, 3))))
    y = x @ rng.choice([0, 6], 240) + rng.normal(size=400)
    y -= y.mean()
    variance = np.sum((y - basis @ (basis.T @ y)) ** 2) / 159

    def score(columns):
        fitted = x[:, columns] @ np.linalg.lstsq(x[:, columns], y)[0]
        return 2 * len(columns) - fitted @ fitted / variance

    subsets = ([list(s) for k in range(4) for s in itertools.combinations(b, k)] for b in blocks)
    expected = [f"x{j}" for choices in subsets for j in min(choices, key=score)]
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    assert choose(frame, criterion="cp", runners_up=0).selected == expected


def test_cv_passes_over_a_factor_that_fits_a_row_by_itself():
    frame = BASE.assign(g=["lone", *np.resize(["a", "b"], 59)])
    assert_ranking(choose(frame, criterion="cv"), ranked(BASE, criterion="cv"))
    with pytest.raises(InputError, match="cv cannot predict"):
        choose(frame, criterion="cv", keep="g")
