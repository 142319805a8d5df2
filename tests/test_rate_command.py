import inspect
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import selrate
from selrate.cli import files, main
from selrate.studies.study_base import NOT_OF_SCENARIOS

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


@pytest.mark.parametrize("name", ["rate", "plan"])
def test_a_studys_keys_are_the_functions_keywords_and_the_commands_options(name):
    keys = {*selrate.SubsetStudy.config_keys()} - {*NOT_OF_SCENARIOS} | {"replicates", "work_limit"}
    keywords = set(inspect.signature(getattr(selrate, name)).parameters)
    options = {option.name for option in main.commands[name].params}
    assert keys - keywords == ({"n"} if name == "plan" else set())
    assert keywords - options <= {"progress", "curve", "file_format", "settings"}
    assert options - keywords <= {"as_json", "plot", "resample", *files.FORMAT, *files.ROLES}


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("--keep 3,4 --keep 5", {"keep": [3, 4, 5]}),
        ("--p-true 1 --residuals -2,0.5,1.5", {"p_true": 1, "residuals": [-2, 0.5, 1.5]}),
        (
            "--family poisson --true-family negative-binomial --theta 1",
            {"family": "poisson", "true_family": "negative-binomial", "theta": 1},
        ),
    ],
)
def test_an_option_means_what_its_key_does(words, keys):
    model = "rate --n 40 --p 6 --beta 0.6,0.4 --replicates 500 --json"
    study = selrate.SubsetStudy(n=40, p=6, beta=[0.6, 0.4], criteria="bic", replicates=500, **keys)
    assert json.loads(run(f"{model} {words}").stdout)["rate"] == selrate.simulate(study).rate.item()


@pytest.mark.parametrize("resample", ["", "--resample"])
def test_a_plan_for_your_own_matrix_delivers(tmp_path, resample):
    x = np.random.default_rng(0).normal(size=(300, 3))
    x[:20, 2] = 0  # the first rows alone are singular
    np.savetxt(tmp_path / "x.csv", x, delimiter=",", header="a,b,c", comments="")
    model = f"--x {tmp_path / 'x.csv'} {resample} --beta 0.4 --replicates 2000 --json"
    n = json.loads(run(f"plan {model} --reliability 0.8").stdout)["n"]
    again = json.loads(run(f"rate {model} --n {n} --seed 1").stdout)
    assert again["rate"] == pytest.approx(0.81, abs=0.05)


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


def test_a_question_about_x_can_be_answered_with_the_option_that_it_names(tmp_path):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
    x.to_csv(tmp_path / "clean.csv", index=False)
    x.assign(X=range(1, 41)).to_csv(tmp_path / "x.csv", index=False, sep="\t")
    model = "rate --beta 0.5 --replicates 200 --x"
    assert "--exclude" in run(f"{model} {tmp_path / 'x.csv'}").output
    settled = run(f"{model} {tmp_path / 'x.csv'} --exclude X --separator tab")
    assert settled.output == run(f"{model} {tmp_path / 'clean.csv'}").output
    assert "need --x" in run("rate --n 40 --p 3 --beta 1 --sheet a").output
