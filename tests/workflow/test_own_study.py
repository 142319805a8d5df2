"""A study with a design file, a method and a plugin of the user's own, beside its config."""

from contextlib import chdir

import numpy as np
import pandas as pd
import pytest
import yaml

from selrate import SubsetStudy, evaluate
from selrate.support.tables import read_table, read_tables

CONFIG = """
papers: false
plugins: [extra.py]
studies:
  own:
    beta: [1, 0.5]
    x: {file: X.csv}
    vary: {sigma: {"01": 1, "1.10": 2}}
    methods: [bic, {name: mine, python: "mine.py:pick"}]
    measures: [size]
"""
METHOD = """
import numpy as np

def pick(x, y, rng):
    if rng.random() < 0.1:
        raise RuntimeError("no luck")
    return np.abs(x.T @ y) / len(y) > 0.3 + np.random.random() / 10
"""
TABLES = [f"results/{kind}/own.csv" for kind in ("rates", "measures", "differences")]
OWN = (*TABLES, "--configfile", "study/own.yaml")


@pytest.fixture
def own(empty):
    (study := empty / "study").mkdir()
    for name, text in {"own.yaml": CONFIG, "mine.py": METHOD, "extra.py": ""}.items():
        (study / name).write_text(text)
    pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4))).add_prefix("x").to_csv(
        study / "X.csv", index=False
    )
    return empty


def shards_due(folder, *arguments):
    return folder.run("--dry-run", *OWN, *arguments).count("rule estimate:")


def test_it_gives_the_same_bytes_on_any_cores_and_reruns_only_what_an_edit_touches(own):
    printed = own.run(*OWN, "--cores", "1")
    assert "merge/own: Warning:" in printed
    assert "RuntimeError: no luck (line 6)" in printed
    expected = own.results()
    own.run(*OWN, "--cores", "8", "--forceall")
    assert own.results() == expected
    for table in read_tables([own / path for path in TABLES]).values():
        assert set(table.sigma) == {"01", "1.10"}

    assert shards_due(own) == 0
    own.edit("study/own.yaml", "[bic,", "[aic, bic,")
    assert shards_due(own) == 1
    own.edit("study/mine.py", "0.3", "0.4")
    assert shards_due(own) == 2
    own.edit("study/mine.py", "0.4", "0.3")
    for name in ("X.csv", "extra.py"):
        before = (path := own / "study" / name).read_bytes()
        path.write_bytes(before + b"\n")
        assert shards_due(own) == 3, name
        path.write_bytes(before)


def test_seconds_change_no_byte_and_a_wider_grid_reruns_no_finished_point(own):
    own.edit("study/own.yaml", '"1.10": 2}}', '"1.10": 2, same: 2}}\n    per_replicate: true')
    own.edit("study/own.yaml", "[size]", "[bias, {name: r, measure: size, relative_to: bic}]")
    replicates = "results/replicates/own.csv"
    own.run(replicates, *OWN)
    expected = own.results()
    keys = yaml.safe_load((own / "study/own.yaml").read_text())["studies"]["own"]
    with chdir(own / "study"):
        in_python = evaluate(SubsetStudy(**keys, replicates=100)).replicates
    pd.testing.assert_frame_equal(read_table(own / replicates), in_python, rtol=1e-12)

    own.edit("study/own.yaml", 'pick"}', 'pick", seconds: 2}')
    assert shards_due(own) == 2 * 2  # two of the three scenarios are the same
    own.run(replicates, *OWN, "--cores", "2")
    assert own.results() == expected

    own.edit("study/own.yaml", "seconds: 2", "seconds: 0.5")
    own.edit("study/own.yaml", "relative_to: bic", "summary: median")
    own.edit("study/own.yaml", "[bic, ", "[")
    own.edit("study/own.yaml", "same: 2}}", "same: 2, more: 3}}\n    n: [30, 40]")
    assert shards_due(own) == 3 * 2 - 2
