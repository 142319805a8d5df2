"""Workbooks, labelled files, missing codes and experiments mean what their authors meant."""

import itertools
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from click.testing import CliRunner

from selrate import FileFormat, select
from selrate.cli import main
from selrate.datasets.variables import read_matrix
from selrate.selection.design import read_design
from selrate.studies.matrix import DesignMatrix
from selrate.support.errors import InputError

FAULTS = Path(__file__).parents[1] / "data" / "faults"
RNG = np.random.default_rng(0)
FRAME = pd.DataFrame({"y": RNG.normal(size=12).round(2), "a": RNG.normal(size=12).round(2)})


def read(path, family="linear", **form):
    return read_design(path, "y", family, FileFormat(**form))


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def rewrite_sheet(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert re.search(old, parts["xl/worksheets/sheet1.xml"])
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, re.sub(old, new, content))


def labelled(path, codes, labels):
    frame = FRAME.assign(g=np.resize(codes, 12).astype(float))
    pyreadstat.write_sav(frame, path, variable_value_labels={"g": labels})
    return path


def test_the_sheet_that_was_read_is_named_and_a_hidden_one_must_be_asked_for():
    path = FAULTS / "hidden_sheet.xlsx"
    assert read(path).notes[0] == "The table is that of sheet data."
    assert len(read(path, sheet="Draft").y) == 30
    with pytest.raises(InputError, match=r"no sheet is named 'final'\. There are draft, data"):
        read(path, sheet="final")
    with pytest.raises(InputError, match="no sheet is named '1'"):
        read(path, sheet=1)
    with pytest.raises(InputError, match="even if it is hidden: draft"):
        read_design(path, "z")
    with pytest.raises(InputError, match="`sheet=` is for a workbook"):
        read(FAULTS / "ticked.csv", sheet="data")


def test_new_data_need_not_have_the_sheet_or_the_columns_of_the_format(tmp_path):
    form, path = FileFormat(sheet="data", missing="y=99"), FAULTS / "codebook_first.xlsx"
    result = select(path, "y", file_format=form, replicates=0)
    pd.read_excel(path, "data").drop(columns="y").to_excel(new := tmp_path / "new.xlsx")
    for data in path, new:
        np.testing.assert_allclose(result.predict(data), result.fitted)


def test_new_data_may_have_an_empty_column():
    result = select(FRAME, "y", keep="a", replicates=0)
    for gap in np.nan, "NA":
        assert result.predict(FRAME.assign(a=gap)).isna().all()


def test_merged_titles_headers_and_tall_rows_add_no_rows(tmp_path):
    rows = [["A trial"], ["y", "a"], [], *FRAME.to_numpy().tolist()]
    merged = ["A1:B1", "A2:A3", "B2:B3", "A15:A16", "B15:B16"]
    assert read(workbook(tmp_path / "a.xlsx", rows, merged)).y.tolist() == FRAME.y.tolist()


def test_a_formula_counts_only_with_its_saved_value(tmp_path):
    rows = [["y", "a", "b"], *([y, a, "=B2^2"] for y, a in FRAME.to_numpy().tolist())]
    path = workbook(tmp_path / "a.xlsx", rows)
    with pytest.raises(InputError, match="b has a formula with no saved value at line 2"):
        read(path)
    assert read_design(path, "y", exclude="b").columns == ["a"]
    rewrite_sheet(path, rb"<v ?/>|<v></v>", b"<v>0</v>")  # as XlsxWriter leaves them
    with pytest.raises(InputError, match="no saved value"):
        read(path)
    rewrite_sheet(path, b"<v>0</v>", b"<v>7</v>")
    assert read(path).set_aside == {"b": "constant"}
    rewrite_sheet(path, rb"><f>B2\^2</f><v>7</v>", b' t="str"><f>""</f><v></v>')
    assert read(path).set_aside == {"b": "empty"}


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        (["0", "5", "100"], ("0", "5", "100")),
        (["NA", "None", "?"], ("NA", "None", "?")),
        (["2024-03-01", "2024-01-01", "2024-02-01"], ("2024-03-01", "2024-01-01", "2024-02-01")),
        (["Other", "east", "Other"], ("Other (1)", "east", "Other (3)")),
    ],
)
def test_a_code_is_a_level_whatever_its_label(tmp_path, labels, levels):
    path = labelled(tmp_path / "a.sav", [1, 2, 3], dict(enumerate(labels, 1)))
    result = select(path, "y", keep="g", replicates=0)
    assert tuple(result.factors["g"]) == levels
    np.testing.assert_allclose(result.predict(path), result.fitted)


def test_a_code_that_is_text_is_a_level_too(tmp_path):
    frame = FRAME.assign(g=np.resize(["a", "b", "c", "a", "n/a", ""], 12))
    labels = {"g": {"a": "NA", "b": "2024-01-01"}}
    pyreadstat.write_sav(frame, path := tmp_path / "a.sav", variable_value_labels=labels)
    design = read(path)
    assert design.terms[-1].levels == ("NA", "2024-01-01", "c")
    assert design.dropped.tolist() == [5, 6, 11, 12]
    with pytest.raises(InputError, match="codes of g are stored as text"):
        read_design(path, "y", numeric="g")


def test_a_label_like_a_number_predicts_as_its_level():
    result = select(FAULTS / "labels_like_numbers.sav", "y", replicates=0)
    change = np.diff(result.predict(pd.DataFrame({"a": 0, "site": [0, 100]})))
    assert change == pytest.approx([result.coefficients["site[100]"]])


def test_a_missing_code_is_not_also_taken_for_a_label(tmp_path):
    path = labelled(tmp_path / "a.sav", [1, 2, 3], {1: "0", 2: "1", 3: "2"})
    assert read(path, missing={"g": 1}).terms[-1].levels == ("1", "2")


def test_only_a_gap_among_the_labelled_codes_leaves_the_order_in_doubt(tmp_path):
    path = labelled(tmp_path / "a.sav", [1, 2, 4], {1: "d", 2: "c", 3: "b", 4: "a", 9: "Refused"})
    assert read_design(path, "g", "ordinal").categories == ("d", "c", "a")


@pytest.mark.parametrize("version", [114, 117, 118])
def test_a_stata_file_may_end_in_a_newline(tmp_path, version):
    frame = FRAME.assign(g=pd.Categorical(np.resize(["b", "a"], 12), ["b", "a"]))
    frame.to_stata(path := tmp_path / "a.dta", write_index=False, version=version)
    path.write_bytes(path.read_bytes() + b"\n")
    assert read(path).columns == ["a", "g[a]"]


@pytest.mark.parametrize("suffix", [".xls", ".ods", ".XPT", ".sas7bdat"])
def test_a_format_that_is_not_read_is_named(tmp_path, suffix):
    pyreadstat.write_xport(FRAME, path := tmp_path / f"a{suffix}")
    with pytest.raises(InputError, match=rf"does not read .* \({suffix}\)"):
        read(path)
    FRAME.to_csv(path, sep="\t")  # as some programs' "Excel" exports are
    assert read(path).columns == ["a"]


@pytest.mark.parametrize("code", [99.9, 99999999])
def test_a_missing_code_in_32_bits(code):
    frame = FRAME.assign(a=FRAME.a.mask(FRAME.index == 3, code).astype("float32"))
    assert read(frame, missing=code).dropped.tolist() == [3]
    frame = frame.astype(float)  # here the 32-bit neighbour is another number
    assert read(frame, missing=code).dropped.empty


def test_a_missing_code_of_one_column(tmp_path):
    columns = {"k (9=lost)": [9, *range(11)], "g": np.resize(["a", "b", "9", "<=5"], 12)}
    FRAME.assign(**columns).to_csv(path := tmp_path / "a.csv", index=False)
    assert read(path, missing="K (9=lost)=9").missing == {"k (9=lost)": 2}
    assert read(path, missing=["g=9", "<=5"]).missing == {"g": 6}
    assert read(path, missing={"g": [9, "<=5"]}).missing == {"g": 6}
    with pytest.raises(InputError, match="no column is named 'h'"):
        read(path, missing="h=9")


def test_a_missing_code_beside_ticks_is_no_blank(tmp_path):
    frame = FRAME.assign(t=np.resize([1, 9, np.nan], 12), u=np.resize([1, 1, 1, 9], 12))
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    for data in frame, path:
        assert read(data, missing=9).missing == {"t": 4, "u": 3}


@pytest.mark.parametrize("name", ["X", "index", "obs", "No."])
def test_a_name_that_could_be_either_is_asked_about(tmp_path, name):
    FRAME.assign(**{name: range(1, 13)}).to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=r"may hold row numbers.*`exclude=`.*`numeric=`"):
        read(path)
    assert read_design(path, "y", numeric=name).columns == ["a", name]
    with pytest.raises(InputError, match="`numeric:`"):
        DesignMatrix.parse({"file": path})
    assert DesignMatrix.parse({"file": path, "numeric": name}).p == 3
    assert DesignMatrix.parse({"file": path, "exclude": [name]}).p == 2


def test_a_study_names_its_sheet():
    path = FAULTS / "codebook_first.xlsx"
    with pytest.raises(InputError, match="`sheet:`"):
        DesignMatrix.parse({"file": path})
    x = DesignMatrix.parse({"file": path, "sheet": "data", "exclude": "y"})
    assert x == DesignMatrix.parse({"file": FAULTS / "merged_groups.xlsx", "exclude": "y"})
    assert (x.rows, x.column_predictors.tolist()) == (80, [0, 1, 1, 1])


def test_a_study_says_which_sheet_it_found():
    path = FAULTS / "hidden_sheet.xlsx"
    assert DesignMatrix.parse(path).model_dump()["sheet"] == "data"
    run = CliRunner().invoke(main, ["rate", "--x", str(path), "--beta=1", "--replicates=20"])
    assert run.exit_code == 0 and "sheet data" in run.stderr


CUBE = np.array(list(itertools.product([-1, 1], repeat=4)))
BLENDS = [*np.eye(3), *(1 - np.eye(3)) / 2]
EXPERIMENTS = {
    "coded": np.vstack([CUBE, [0] * 4]),
    "halves": np.vstack([CUBE, [0] * 4]) * 50,
    "in its units": np.vstack([CUBE, [0] * 4]) * [25, 0.25, 30, 100] + [175, 1.75, 60, 400],
    "centre first": np.vstack([[0] * 4, CUBE]) * 25 + 175.5,
    "composite": np.vstack([CUBE, 1.414 * np.eye(4), -1.414 * np.eye(4), [[0] * 4] * 3]) * 20 + 70,
    "mixture": np.round([*BLENDS, [1 / 3] * 3], 3),
}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_centre_point_is_no_summary(tmp_path, name):
    runs = pd.DataFrame(EXPERIMENTS[name]).add_prefix("f")
    runs.to_csv(path := tmp_path / "X.csv", index=False)
    np.testing.assert_allclose(read_matrix(path)[1], runs)
    runs.assign(y=np.arange(len(runs)) ** 2 % 13).to_csv(path, index=False)
    assert len(read_matrix(path)[1]) == len(runs)


def test_unlabelled_means_are_asked_about_though_some_are_midway_or_alike(tmp_path):
    answers = {
        "y": [1, 2, 3, 4, 5, 1, 2, 4, 1, 5],
        "a": [5, 1, 4, 4, 2, 5, 3, 4, 2, 2],
        "b": [2, 5, 5, 1, 4, 2, 4, 2, 3, 4],
        "c": [1, 1, 2, 5, 2, 3, 1, 4, 2, 2],
        "d": [4, 5, 3, 5, 1, 4, 4, 5, 3, 2],
    }
    frame = pd.DataFrame(answers, dtype=float)
    frame.loc[10] = frame.mean()
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match="line 12 looks like a summary"):
        read(path)


def test_a_labelled_mean_of_a_factorial_is_still_a_summary(tmp_path):
    runs = pd.DataFrame(EXPERIMENTS["in its units"]).add_prefix("f")
    runs.assign(block=[*"ab" * 8, "Mean"]).to_csv(path := tmp_path / "X.csv", index=False)
    assert len(read_matrix(path)[1]) == 16
