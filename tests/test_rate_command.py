import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

import selrate
from selrate.cli import main

MODEL = "rate --n 100 --p 8 --beta 3,2 --criterion bic"


def run(words):
    return CliRunner().invoke(main, words.split())


def test_the_command_gives_the_apis_and_a_studys_numbers():
    printed = json.loads(run(f"{MODEL} --replicates 2e3 --seed 4 --threads 2 --json").stdout)
    found = selrate.rate(n=100, p=8, beta=[3, 2], replicates=2000, seed=4)
    assert printed | {"failure": None} == vars(found)
    study = selrate.SubsetStudy(n=100, p=8, beta=[3, 2], criteria="bic", replicates=2000)
    row = selrate.simulate(study, seed=4).iloc[0]
    assert all(printed[key] == row[key] for key in ("rate", "overfit", "underfit", "low", "high"))


@pytest.mark.parametrize(
    ("method", "expected", "tolerance"),
    [("published", 1 - 3 / 91**0.6, 1e-12), ("formula", 0.8057, 0.005)],
)
def test_closed_forms_print_a_rate_alone(method, expected, tolerance):
    printed = json.loads(run(f"{MODEL} --method {method} --json").stdout)
    assert printed == {"rate": pytest.approx(expected, abs=tolerance), "method": method}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{MODEL} --n 9", "n must exceed p + 1"),
        (f"{MODEL} --beta 3,two", "beta"),
        (f"{MODEL} --criterion bix", "did you mean 'bic'"),
        (f"{MODEL} --criterion hq --method published", "not for hq"),
        (f"{MODEL} --criterion bic=3 --method published", "not for bic=3"),
        (f"{MODEL} --errors t5 --method formula", "not cover errors that are not normal"),
        (f"{MODEL} --replicates 0.5", "whole number"),
        (f"{MODEL} --sigma nan", "sigma"),
        ("rate --n 100 --p 8", "--beta"),
        (f"{MODEL} --search lasso --criterion p0.05", "like lasso-bic or lasso-cv10"),
        (f"{MODEL} --search forwards", "did you mean 'forward'"),
        (f"{MODEL} --search forward --method formula", "simulate forward-bic"),
        (f"{MODEL} --family probit", "family: unknown name 'probit'"),
        ("rate --n 42 --p 40 --beta 0.1 --criterion aic --work-limit 1e4", "Raise --work-limit"),
    ],
)
def test_bad_input_exits_2_with_its_cause(words, message):
    result = run(words)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    "option", ["intercept", "sigma", "rho", "n", "p", "beta", "replicates", "seed", "threads"]
)
@pytest.mark.parametrize("value", [False, True, np.True_])
def test_no_number_takes_a_boolean(option, value):
    with pytest.raises(selrate.InputError, match=option):
        selrate.rate(**{"n": 12, "p": 4, "beta": [1, 1], option: value})


def test_cv_keeps_noise_that_is_tiny_beside_the_signal():
    # Neither model ever misses a signal, so their rates are those of the same noise.
    plain = selrate.rate(n=25, p=5, beta=[100, 100], criterion="cv")
    extreme = selrate.rate(n=25, p=5, beta=[1e8, 1], sigma=1e-8, criterion="cv")
    assert extreme == plain
    assert extreme.low < 0.535 < extreme.high


def test_help_loads_no_numerical_library():
    check = (
        "import sys, selrate.cli; assert not {'numpy', 'pydantic', 'snakemake'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
