"""`selrate select` hands its options to the library and prints the whole result."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from selection.brute_force import ranked, sample

from selrate.cli.select import command


def run(path, options):
    result = CliRunner().invoke(command, [str(path), *options.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_json_of_an_untidy_file_against_brute_force(tmp_path):
    frame = sample(1, beta=(0.8, 0.4, 0, 0), effects=(0, 1, 0))
    frame.loc[4, "x1"] = np.nan
    path = tmp_path / "data.txt"
    content = frame.to_csv(sep="\t", decimal=",", na_rep="lost") + "end\tof\tdata\n"
    path.write_text(content, encoding="utf-16")
    options = "--separator tab --decimal , --encoding utf-16 --missing lost --skip-lines 62"
    model = "--response Y --criterion aic --keep x2,g --exclude x3 --replicates 1e2 --json"
    result = json.loads(run(path, f"{options} {model}"))
    expected = ranked(frame.dropna().drop(columns="x3"), criterion="aic", keep=["x2", "g"])
    assert [model["selected"] for model in (result, *result["runners_up"])] == [
        names for _, names in expected
    ]
    assert result["runners_up"][0]["gap"] == pytest.approx(expected[1][0] - expected[0][0])
    assert (result["rows"], result["dropped_rows"]) == (59, [6])
    assert result["reliability"]["replicates"] == 100


def test_text_shows_what_was_done_to_the_data(tmp_path):
    frame = sample(2, "poisson", n=90, beta=(1, 0), effects=(0, 0, -50)).assign(id=range(90))
    frame.loc[0, "x1"] = np.nan
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    text = run(path, "--response y --family poisson")
    for part in ("y ~ x0 + g", "not finite", "Factor g", "Set aside: id", "line 2", "Separation"):
        assert part in text
    assert text.index("89 rows (and 1 incomplete)") < text.index("Separation") < text.index("gap")
    result = json.loads(run(path, "--response y --family poisson --json"))
    assert result["coefficients"]["g[c]"] is None
    text = run(path, "--response y")
    assert text.index("of the BIC weight") < text.index("averaged") < text.index("if the selected")
    assert "--numeric 'id'" in text


@pytest.mark.slow
def test_a_plot_of_a_formula_with_an_offset(tmp_path):
    frame = sample(3, "poisson", effects=(0, 1, 0)).assign(t=np.arange(60) / 60)
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    options = "--formula y~x0*g --family poisson --offset t --bootstrap 20 --replicates 0 --json"
    result = json.loads(run(path, f"{options} --plot {tmp_path / 'out.svg'}"))
    assert list(result["inclusion"]) == ["x0", "g", "x0:g"]
    assert (result["bootstrap"]["resamples"], result["reliability"]) == (20, None)
    assert "x0:g[c]" in (tmp_path / "out.svg").read_text()


@pytest.mark.slow
def test_a_small_linear_search_loads_no_compiler(tmp_path):
    sample(4).to_csv(path := tmp_path / "data.csv")
    code = f"import sys, selrate; selrate.select({str(path)!r}, 'y', replicates=0)"
    code += "; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_help_needs_no_numerical_library():
    code = "import sys, selrate.cli.select; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
