"""Files and formulas that are easy to misread give the brute-force answer, or a question."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from selrate.cli import main

FAULTS = Path(__file__).parents[1] / "data" / "faults"
CASES = json.loads((FAULTS / "expected.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_the_command(case):
    arguments = [str(FAULTS / case["file"]), *case["arguments"], "--replicates=0", "--json"]
    run = CliRunner().invoke(main, ["select", *arguments])
    if "refusal" in case:
        assert run.exit_code == 2
        assert case["refusal"] in run.stderr.rpartition(case["file"])[2]
        return
    result = json.loads(run.stdout)
    result["terms"] = len(result["selected"])
    assert result["value"] == pytest.approx(case["bic"], abs=5e-4)
    for key in case.keys() & {"selected", "terms", "rows"}:
        assert result[key] == case[key]


def test_a_pilot_is_read_in_the_same_way():
    arguments = ["plan", "--pilot", str(FAULTS / "codebook_first.xlsx"), "--response", "y"]
    arguments += ["--reliability", "0.9"]
    assert "--sheet" in CliRunner().invoke(main, arguments).stderr
    run = CliRunner().invoke(main, [*arguments, "--sheet", "data", "--missing", "b=9"])
    assert "--missing b=9: no column is named 'b'. There are a, site, y" in run.stderr
