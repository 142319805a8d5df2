"""Random formulas of the documented parts fit as R's `lm` does, or are refused by name."""

import random
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from selrate.selection import select
from selrate.selection.design import read_design
from selrate.support.errors import InputError

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")]

ROWS, NEW_ROWS, FORMULAS = 150, 10, 200
# Each capital stands for one of its entries. Nothing is bracketed that R would not need to be, so
# the operators' precedence is tested too.
GRAMMAR = {
    "A": ["a", "b", "c"],
    "N": [
        *("A", "A", "A", "A", "A", "N + A", "A - A*A", "-A^2", "2^-A/3", "A*(L)", "flag + on + A"),
        *("log(t)", "log(t, 2)", "sqrt(t)", "sin(2*pi*A)", "abs(N)", "exp(A)", "pmax(N, 0)"),
        *("pmax(a, b, c)", "pmin(N, L, 1)", "ifelse(L, N, 0)", "ifelse(A > 0, log(t), -1)"),
    ],
    "L": [
        *("flag", "on", "N > 0.1", "A <= A + 0.5", "flag == TRUE", "on != F", "k == 5", "!L"),
        *("g == 'north'", 'h != "u"', "A > 0 & L", "A < 0 | L", "(L) & !on", "ifelse(L, on, flag)"),
    ],
    "G": [
        *("g", "g", "h", "flag", "on", "I(L)", "factor(k)", "as.factor(L)", "relevel(g, ref=2)"),
        *("relevel(g, ref='west')", "relevel(factor(k), '5')", "ifelse(L, 'p', 'q')"),
    ],
    "B": [
        *("poly(A, 3)", "poly(t, degree=2, raw=TRUE)", "bs(A, df=5)", "bs(A, knots=c(0.5, -0.5))"),
        *("bs(A, knots=0, degree=2)", "ns(A, 3)", "ns(A, knots=0.2)", "ns(log(t), df=2)"),
        *("scale(A)", "scale(t, center=FALSE)", "scale(A, center=1, scale=FALSE)"),
    ],
    "P": ["A", "A", "I(N)", "I(N)", "G", "G", "G", "B"],
    "M": ["P", "P", "P:P", "P*P", "P/P", "A:G", "(P + P):P", "(A + G + t)^2", "A*G*t"],
    "R": ["M", "M + P", "M + M", "M + A - a", "M + offset(log(t))", ". - k + I(N)", "1 + M - a:g"],
    "Y": ["y", "y", "y", "log(y + 9)", "y/t"],
}
# What R fits by dropping columns of its own choice, or by a coding that depends on other terms.
REFUSALS = "two interactions share|are collinear|No predictor is left|cannot be in a model"


def written(template, rng):
    return re.sub(r"\b[ANLGBPMRY]\b", lambda m: written(rng.choice(GRAMMAR[m[0]]), rng), template)


def test_random_formulas(tmp_path):
    rng, size = np.random.default_rng(1), ROWS + NEW_ROWS
    frame = pd.DataFrame(rng.normal(size=(size, 4)), columns=[*"yabc"]).assign(
        t=rng.uniform(0.5, 4, size),
        k=rng.choice([2, 5, 10], size),
        flag=rng.random(size) < 0.5,
        on=rng.random(size) < 0.6,
        g=rng.choice(["north", "south", "west"], size),
        h=rng.choice(["u", "v"], size),
    )
    frame.loc[ROWS:, "a"] *= 2  # beyond the splines' ends
    data, new = frame[:ROWS], frame[ROWS:]
    for name, part in ("data", data), ("new", new):
        text = part.to_csv(index=False).replace("True", "TRUE").replace("False", "FALSE")
        (tmp_path / f"{name}.csv").write_text(text)
    choices = random.Random(1)
    formulas = [written("Y ~ R", choices) for _ in range(FORMULAS)]
    (tmp_path / "formulas.txt").write_text("\n".join(formulas) + "\n")
    subprocess.run(["Rscript", Path(__file__).with_name("formulas.R"), tmp_path], check=True)
    results = pd.read_csv(tmp_path / "results.txt", sep=" ", header=None).to_numpy()

    compared = 0
    for number, (formula, expected) in enumerate(zip(formulas, results, strict=True)):
        # A DataFrame has logicals as such, and a file has them as text.
        source = data if number % 2 else tmp_path / "data.csv"
        try:
            terms = [term.name for term in read_design(source, formula=formula).terms]
            result = select(source, formula=formula, keep=terms, replicates=0)
        except InputError as refusal:
            assert re.search(REFUSALS, str(refusal)), formula
            continue
        if np.isnan(expected[0]):  # R refuses a factor of one level, which is set aside here
            assert result.set_aside, formula
            continue
        found = [result.value, *result.fitted, *result.predict(new)]
        np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6, err_msg=formula)
        compared += 1
    assert compared > 0.8 * FORMULAS
