import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import selrate
from selrate.cli import main

MODEL = "rate --n 100 --p 8 --beta 3,2 --criterion bic"


def run(words):
    return CliRunner().invoke(main, words.split())


def test_the_command_gives_the_apis_and_a_studys_numbers():
    printed = json.loads(run(f"{MODEL} --replicates 2e3 --seed 4 --threads 2 --json").stdout)
    assert printed == vars(selrate.rate(n=100, p=8, beta=[3, 2], replicates=2000, seed=4))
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
        (f"{MODEL} --errors t5 --method formula", "normal X and errors"),
        (f"{MODEL} --replicates 0.5", "whole number"),
        (f"{MODEL} --sigma nan", "sigma"),
        ("rate --n 100 --p 8", "--beta"),
    ],
)
def test_bad_input_exits_2_with_its_cause(words, message):
    result = run(words)
    assert result.exit_code == 2
    assert message in result.stderr


def test_help_loads_no_numerical_library():
    check = (
        "import sys, selrate.cli; assert not {'numpy', 'pydantic', 'snakemake'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
