"""`select` against R fitting every subset of its own data sets."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from selrate.selection import select

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")]

ESOPH = "~ agegp + alcgp + tobgp"
HOUSING = {"response": "Sat", "weights": "Freq"}
CASES = [
    ("cement", {"response": "y"}),
    ("longley", {"response": "Employed"}),
    (
        "curves",
        {"formula": "log(mpg) ~ poly(hp, 2) + bs(disp, df=4) + log(wt) + factor(cyl) + I(qsec^2)"},
    ),
    ("splines", {"formula": "mpg ~ ns(wt, 3) + bs(hp, df=4) + ns(qsec, knots=c(17, 19))"}),
    ("weighted", {"response": "mpg", "weights": "carb", "offset": "drat"}),
    (
        "insurance",
        {
            "formula": "Claims ~ factor(District) + Group*Age + offset(log(Holders))",
            "family": "poisson",
        },
    ),
    ("counted", {"response": "breaks", "weights": "w", "family": "poisson"}),
    ("birthwt", {"formula": "low ~ age + lwt + smoke + ht + age:smoke", "family": "logistic"}),
    ("esoph", {"formula": f"cbind(ncases, ncontrols) {ESOPH}", "family": "binomial"}),
    ("esoph", {"formula": f"share {ESOPH}", "weights": "n", "family": "binomial"}),
    (
        "esoph",
        {"response": "ncases", "trials": "n", "exclude": "share,ncontrols", "family": "binomial"},
    ),
    ("quine", {"formula": "Days ~ Eth + Age*Lrn", "family": "negative-binomial"}),
    ("ordinal", HOUSING | {"family": "ordinal", "order": "Low,Medium,High"}),
    ("multinomial", HOUSING | {"family": "multinomial"}),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    subprocess.run(["Rscript", Path(__file__).with_name("every_subset.R"), folder], check=True)
    return folder


@pytest.mark.parametrize(("name", "options"), CASES, ids=[name for name, _ in CASES])
def test_every_subset(folder, name, options):
    path, models = folder / f"{name}.csv", pd.read_csv(folder / f"{name}.models", na_filter=False)
    for criterion in "aic", "bic":
        result = select(
            path, criterion=criterion, runners_up=100, bootstrap=20, replicates=20, **options
        )
        found, expected = [result, *result.runners_up], models.sort_values(criterion)
        assert ["+".join(model.selected) for model in found] == expected.terms.tolist()
        np.testing.assert_allclose(
            [model.value for model in found], expected[criterion], atol=1e-5, rtol=0
        )
        assert sum(model.weight for model in found) == pytest.approx(1)
        assert result.bootstrap.failed == 0
    coefficients = np.loadtxt(path.with_suffix(".coefficients"))
    np.testing.assert_allclose(
        list(result.coefficients.values()), coefficients, rtol=1e-4, atol=1e-5
    )
    if name != "quine":  # glm.nb takes the expected information, and selrate the observed
        errors = np.loadtxt(path.with_suffix(".errors"))[: -2 if name == "ordinal" else None]
        np.testing.assert_allclose(result.table().full_se.dropna(), errors, rtol=1e-4)
    fitted = np.loadtxt(path.with_suffix(".fitted"))
    np.testing.assert_allclose(np.ravel(result.fitted), fitted, rtol=1e-5)
    if name != "counted":  # its rows of weight 0 are predicted too
        np.testing.assert_allclose(np.ravel(result.predict(path)), fitted, rtol=1e-5)


def test_splines_predict_beyond_the_data(folder):
    terms = ["ns(wt, 3)", "bs(hp, df=4)"]
    result = select(
        folder / "splines.csv", formula=f"mpg ~ {'+'.join(terms)}", keep=terms, replicates=0
    )
    beyond = pd.read_csv(folder / "beyond.csv")
    np.testing.assert_allclose(result.predict(beyond), beyond.mpg, rtol=1e-8)
