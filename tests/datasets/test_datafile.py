"""A table saved in another way reads as the clean table, or the message says what to do."""

import csv
import itertools
import sys

import numpy as np
import pandas as pd
import pytest

from selrate.datasets import limits
from selrate.datasets.options import FileFormat
from selrate.datasets.variables import read_matrix
from selrate.selection.design import read_design
from selrate.support.errors import InputError

CLEAN = pd.DataFrame(
    {
        "y": [10.5, 11.25, -9.75, 8.5, 7.5, 12.0, 3.25, 6.0, 4.5],
        "income": [12345.5, 23456.25, 3456.75, 45678.5, 567.5, 1200.0, 88.0, 9100.0, 4000.5],
        "dose": [1.25, 2.5, np.nan, 0.5, 0.75, 3.0, 0.25, 1.5, 2.25],
        "group": ["low", "high", "mid", "low", "high", "mid", "low", "high", "mid"],
    }
)
NUMBERED = CLEAN.set_axis(range(1, 10))


def text(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False, "na_rep": "NA", **options})


def grouped(thousands, decimal, sep):
    marks = str.maketrans(",.", thousands + decimal)
    income = [f"{value:,}".translate(marks) for value in CLEAN.income]
    return text(CLEAN.assign(income=income), sep=sep, decimal=decimal)


def with_dates(pattern):
    return text(
        CLEAN.assign(seen=pd.date_range("2024-01-05", periods=3).repeat(3).strftime(pattern))
    )


TOTALS = ",".join(str(total) for total in CLEAN.sum(numeric_only=True))
EXTREMES = "-9.75,88,0.25,{}\n12,45678.5,3,{}\n"
SAME = {
    "semicolons and decimal commas": text(sep=";", decimal=","),
    "quoted decimal commas": text(decimal=","),
    "tabs": text(sep="\t"),
    "pipes": text(sep="|"),
    "BOM": "\ufeff" + text(),
    "CRLF": text(lineterminator="\r\n"),
    "CR": text(lineterminator="\r"),
    "blank rows": "\n" + text().replace("low\n", "low\n\n,,,\n  \n"),
    "title": "Trial of y by dose, income and group, 2024\n\n" + text(),
    "title padded by a spreadsheet": "y;;;\n;;;\n" + text(sep=";", decimal=","),
    "sep line": "sep=;\n" + text(sep=";"),
    "write.csv": text(NUMBERED, index=True, quoting=csv.QUOTE_NONNUMERIC),
    "write.table": text(NUMBERED, index=True, index_label=False, sep=" "),
    "write.table with names": text(
        CLEAN.set_axis(list("abcdefghi")), index=True, index_label=False, sep="\t"
    ),
    "write.table of sorted rows": text(
        CLEAN.set_axis(range(9, 0, -1)), index=True, index_label=False, sep=" "
    ),
    "padding": text().replace(",", " , "),
    "aligned columns": CLEAN.to_string(index=False),
    "trailing separators": text().replace("\n", ",\n"),
    "trailing separators in rows only": text().replace("\n", ",\n").replace("group,", "group"),
    "letter case": text().replace("y,", "Y,").replace("low", "Low.", 1),
    "typographic minus": text().replace("-", "−"),
    "thousands commas": grouped(",", ".", ","),
    "thousands points": grouped(".", ",", ";"),
    "thousands spaces": grouped("\xa0", ",", ";"),
    "totals": text() + TOTALS + ",Total\n",
    "totals of numbered rows": text(NUMBERED, index=True) + f"Total,{TOTALS},\n",
    "minima and maxima": text() + EXTREMES.format("Min", "Max"),
    "extremes in other words": text() + EXTREMES.format("Min value", "Max value"),
    "rounded means": text() + "6,11099,1.5,Overall average\n",
    "totals, means and standard deviations": text()
    + text(
        CLEAN.iloc[:, :3].agg(["sum", "mean", "std"]).round(2).assign(g=["Sum", "Mean", "SD"]),
        header=False,
    ),
    "a name over two lines before the response": text(
        CLEAN[["income", "dose", "y", "group"]]
    ).replace("dose", '"dose\n"'),
    "a cell of many lines": text(CLEAN.assign(note=["x, y\n" * 200, *"abcdefgh"])),
    "currency": text(CLEAN.assign(income=CLEAN.income.map("${:,.2f}".format))),
    "percent": text(CLEAN.assign(income=CLEAN.income.map("{} %".format)), sep="\t"),
    "tabs and spaces": text(sep="\t").replace("5\t", "5   "),
    "metadata": "Response,y\nExported,2024-01-05\n" + text(),
    "a name over two lines": text().replace("dose", '"dose\n"'),
    "a very long cell": text(CLEAN.assign(note=["x" * 200_000, *"abcdefgh"])) + "\n",
    "row numbers with a gap": text(
        CLEAN.set_axis([1, 2, 3, 5, 6, 7, 8, 9, 10]), index=True, index_label="row.names"
    ),
    "row numbers of a few rows": text(CLEAN.assign(row=np.arange(9) ** 3 + 5)),
    "a gap in the last column": text(CLEAN[["income", "dose", "group", "y"]]).replace("-9.75", ""),
    "a padded footnote": text() + "Source: the registry,,,\n",
    "footnote": text() + "\nSource: the registry\n",
    **{f"missing as {word!r}": text(na_rep=word) for word in ("", "n/a", ".", "-", "#DIV/0!")},
    **{
        f"dates as {pattern}": with_dates(pattern)
        for pattern in (
            "%F",
            "%d/%m/%Y",
            "%d.%m.%y",
            "%d %b %Y",
            "%B %d, %Y",
            "%FT%H:%M:%SZ",
            "%H:%M",
        )
    },
}
# The file, what its message must say, and the option that the message offers.
SETTLED = {
    "stray word": (text(na_rep="lost"), "'lost' at line 4.*`missing=`", {"missing": ["lost"]}),
    "units row": (
        text().replace("group\n", "group\nkg,EUR,mg,\n"),
        "'kg' at line 2.*`skip_lines=` 2",
        {"skip_lines": [2]},
    ),
    "totals without a label": (text() + TOTALS + ",\n", "`skip_lines=` 11", {"skip_lines": [11]}),
    "means that the rows do not bear out": (
        text() + "6,9999,1.5,Mean\n",
        "`skip_lines=` 11",
        {"skip_lines": [11]},
    ),
    "rounded means under any label": (
        text() + "5.972,11098.722,1.5,Cohort\n",
        "`skip_lines=` 11",
        {"skip_lines": [11]},
    ),
    "what describe() gives": (
        text() + text(CLEAN.describe().reset_index().iloc[:, [1, 2, 3, 0]], header=False),
        "`skip_lines=` 11,12,13,14,15,16,17,18\\.",
        {"skip_lines": range(11, 19)},
    ),
    "totals first": (
        text().replace("group\n", f"group\n{TOTALS},\n"),
        "`skip_lines=` 2",
        {"skip_lines": [2]},
    ),
    "a block of summaries": (
        text() + "".join(f"1,2,3,{label}\n" for label in ("N", "Mean", "SD", "Min", "Max")),
        "`skip_lines=` 11,12,13,14,15",
        {"skip_lines": range(11, 16)},
    ),
    "extremes without labels": (
        text() + EXTREMES.format("", ""),
        "`skip_lines=` 11,12",
        {"skip_lines": [11, 12]},
    ),
    "rounded extremes": (
        text() + "-10,90,0,Min\n12,46000,3,Max\n",
        "`skip_lines=` 11,12",
        {"skip_lines": [11, 12]},
    ),
    "subtotals": (
        text().replace("mid\n", "mid\n1,2,3,mid Total\n"),
        "`skip_lines=` 5,9,13",
        {"skip_lines": [5, 9, 13]},
    ),
    "ditto marks": (
        text().replace("high\n", 'high\n1,2,3,"\n', 1) + '1,2,3,"\n',
        "`skip_lines=` 4,12",
        {"skip_lines": [4, 12]},
    ),
    "short row": (text().replace("group\n", "group\n1,2\n"), "Line 2 has 2", {"skip_lines": [2]}),
    "unclosed quote": (
        text().replace("group\n", 'group\n1,2,3,"a\n'),
        "Line 2 opens a quote",
        {"skip_lines": [2]},
    ),
    "rare separator": (text(sep=":"), "`separator=`", {"separator": ":"}),
}


@pytest.fixture
def load(tmp_path):
    def design(content, *, factors=(), exclude=(), **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_design(
            path, "y", "linear", FileFormat(**options), factors=factors, exclude=exclude
        )

    return design


def assert_clean(design):
    rows = CLEAN.dropna()
    expected = np.column_stack([rows.income, rows.dose, rows.group == "low", rows.group == "mid"])
    assert [term.name for term in design.terms] == ["income", "dose", "group"]
    np.testing.assert_array_equal(design.y, rows.y)
    np.testing.assert_allclose(design.centre + design.scale * design.x, expected, atol=1e-9)


@pytest.mark.parametrize("name", SAME)
def test_other_spellings_give_the_clean_table(load, name):
    assert_clean(load(SAME[name]))


@pytest.mark.parametrize("name", SETTLED)
def test_the_option_in_the_message_gives_the_clean_table(load, name):
    content, message, options = SETTLED[name]
    with pytest.raises(InputError, match=message):
        load(content)
    assert_clean(load(content, **options))


def test_another_encoding_needs_its_name(load):
    content = text().encode("utf-16")
    with pytest.raises(InputError, match="`encoding=`"):
        load(content)
    assert_clean(load(content, encoding="utf-16"))


@pytest.mark.parametrize("mark", ".,")
def test_a_mark_that_could_group_thousands_is_not_guessed(load, mark):
    content = f"y;x\n1{mark}234;1\n987;5\n2{mark}500;2\n40;9\n"
    with pytest.raises(InputError, match="`decimal=`"):
        load(content)
    assert load(content, decimal=mark).y.tolist() == [1.234, 987, 2.5, 40]
    assert load(content, decimal=".,".replace(mark, "")).y.tolist() == [1234, 987, 2500, 40]


def test_a_missing_code_covers_its_other_spellings(load):
    assert_clean(load(text(na_rep="-99.0"), missing=["-99"]))


def test_dropped_rows_carry_the_line_numbers_of_the_file(load):
    assert load("Title\n\n" + text().replace("low\n", "low\n\n")).dropped.tolist() == [7]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("y,x\n", "no rows"),
        (text(header=False), "No column is named 'y'"),
        ("y,x\n12,5,3\n12,7,4\n9,1,8\n", "Line 2 has 3 cells"),
        (text().replace("dose", "y"), "Two columns are named 'y'"),
        (text().replace("dose", ""), "no name"),
        (text(na_rep="inf"), "infinite at line 4"),
        (text().replace("2.5,high", '"2,5",high'), "'2,5' at line 3 has another decimal mark"),
        (text().replace("88.0", "88%"), "'88%' at line 8 has another unit"),
        (text() + text(), "'y' at line 11"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_labels_that_resemble_gaps_numbers_or_totals_stay_labels(load):
    for labels in (
        ["none", "some"],
        ["+", "-"],
        ["1_1", "1_2"],
        ["total", "partial"],
        ["Market 1", "Market 2"],
        ["1:10", "1:20"],
        ["<25", "25-34", ">34"],
        ["2019-20", "2020-21"],
    ):
        design = load(text(CLEAN.assign(group=np.resize(labels, 9))))
        assert design.terms[-1].levels == tuple(sorted(labels))
        assert len(design.y) == 8


def test_a_dataframe_is_typed_like_a_file_and_left_unchanged():
    frame = CLEAN.assign(dose=CLEAN.dose.astype(object), when=pd.Timestamp("2024-01-05"))
    before = frame.copy()
    assert_clean(read_design(frame, "y"))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("row_names", [range(9), list("abcdefghi")])
@pytest.mark.parametrize("index_label", [None, False], ids=["write.csv", "write.table"])
def test_an_answer_spelled_like_the_response_is_no_header(load, row_names, index_label):
    frame = CLEAN.assign(group=np.resize(["Y", "N"], 9)).set_axis(row_names)
    design = load(text(frame, index=True, index_label=index_label, sep="\t"))
    np.testing.assert_array_equal(design.y, CLEAN.dropna().y)
    with pytest.raises(InputError, match="No column is named 'y'"):
        load(text(frame.rename(columns={"y": "outcome"}), index=True))


def test_a_comment_over_two_lines_is_one_cell(load):
    assert_clean(load(text(CLEAN.assign(note="a, b\nand c")), exclude="note"))


def test_a_declared_factor_has_its_levels_as_written(load):
    def levels(*labels, **options):
        content = text(CLEAN.assign(group=np.resize(labels, 9)))
        return load(content, factors="group", **options).terms[-1].levels

    assert levels("250.1", "250.10") == ("250.1", "250.10")
    assert levels("10", "9") == ("9", "10")
    assert levels("1", "1,2") == ("1", "1,2")
    assert levels("EU", "NA", "APAC", "EU", not_missing="NA") == ("APAC", "EU", "NA")
    assert levels("1", "NA", "2", not_missing="NA") == ("1", "2", "NA")
    assert levels("average", *["good"] * 8) == ("average", "good")


def test_a_comma_among_labels_does_not_move_a_decimal_point(load):
    answers = np.resize(["1", "1,2"], 9)
    with pytest.raises(InputError, match="decimal points and group has decimal commas"):
        load(text(CLEAN.assign(group=answers)))
    three_decimals = text(
        pd.DataFrame({"y": CLEAN.y, "x": range(9), "g": answers}), float_format="%.3f"
    )
    with pytest.raises(InputError, match="`decimal=`"):
        load(three_decimals)
    assert load(three_decimals, exclude="g").y.tolist() == CLEAN.y.tolist()


def test_one_missing_code_is_not_split_into_letters(load):
    assert_clean(load(text(na_rep="-99"), missing="-99"))


def test_categorical_columns_are_checked_like_text():
    labels = {"id": list("abcdefghi"), "seen": ["2024-01-05", "2024-02-05", "2024-03-05"] * 3}
    frame = CLEAN.assign(**labels, dose=CLEAN.dose.fillna(1))
    frame.loc[2, "group"] = "unknown"
    frame = frame.astype(dict.fromkeys(["group", *labels], "category"))
    design = read_design(frame, "y", "linear", FileFormat(missing="unknown"))
    assert_clean(design)
    assert set(design.set_aside) == set(labels)


def test_size_limits(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 8)
    with pytest.raises(InputError, match="limits are 8 rows"):
        load(text())
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="MB"):
        load(text())


def test_a_compressed_file_is_measured_unpacked(tmp_path, monkeypatch):
    rows = pd.concat([CLEAN.dropna()] * 30)
    rows.to_csv(path := tmp_path / "data.csv.gz", index=False)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", len(text(rows)) - 1)
    with pytest.raises(InputError, match="MB"):
        read_design(path, "y")


def test_every_frame_of_a_zstandard_file_is_read(tmp_path):
    compress = pytest.importorskip("zstandard").compress
    lines = text().encode().splitlines(keepends=True)
    (path := tmp_path / "data.csv.zst").write_bytes(b"".join(map(compress, lines)))
    assert_clean(read_design(path, "y"))


@pytest.mark.parametrize(
    "options", [{"separator": ",;"}, {"separator": '"'}, {"decimal": ";"}, {"skip_lines": [2, 0]}]
)
def test_a_bad_format_is_refused_with_its_key(options):
    with pytest.raises(InputError, match=next(iter(options))):
        FileFormat.parse(options)


@pytest.mark.parametrize(
    ("suffix", "write"),
    [
        ("csv.gz", lambda path: CLEAN.to_csv(path)),
        ("csv.zip", lambda path: CLEAN.to_csv(path, sep=";", decimal=",")),
        ("csv.zst", lambda path: CLEAN.dropna().to_csv(path, index=False)),
        ("xlsx", lambda path: CLEAN.to_excel(path, startrow=2, startcol=1, index=False)),
        ("dta", lambda path: CLEAN.astype({"group": "category"}).to_stata(path, write_index=False)),
        ("sav", lambda path: pytest.importorskip("pyreadstat").write_sav(CLEAN, path)),
        ("parquet", lambda path: CLEAN.to_parquet(path)),
    ],
)
def test_other_formats_by_suffix(tmp_path, suffix, write):
    write(path := tmp_path / f"data.{suffix}")
    assert_clean(read_design(path, "y"))
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError):
        read_design(path, "y")


def write_labelled(frame, path, labels):
    if path.suffix == ".dta":
        frame.to_stata(path, write_index=False, value_labels=labels)
    else:
        pytest.importorskip("pyreadstat").write_sav(frame, path, variable_value_labels=labels)


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_value_labels_keep_the_order_and_the_numbers_of_their_codes(tmp_path, suffix):
    path, ages = tmp_path / f"data.{suffix}", [99, 20, 31, 25, 47, 52, 38, 29, 60]
    frame = CLEAN[["y"]].assign(grade=np.resize([5.0, 1, 2], 9), age=np.array(ages, float))
    write_labelled(frame, path, {"grade": {1: "low", 2: "mid", 5: "high"}, "age": {99: "Refused"}})
    with pytest.raises(InputError, match=r"values of age have labels \(Refused\)"):
        read_design(path, "y")
    for missing in "Refused", 99:
        design = read_design(path, "y", "linear", FileFormat(missing=missing))
        assert [term.levels for term in design.terms] == [("low", "mid", "high"), ()]
        assert design.centre[-1] == pytest.approx(np.mean(ages[1:]))
    assert read_design(path, "grade", numeric="grade,age").y.tolist() == frame.grade.tolist()
    with pytest.raises(InputError, match="codes have a gap"):
        read_design(path, "grade", "ordinal", exclude="age")
    design = read_design(path, "grade", "ordinal", FileFormat(missing="grade=high"), exclude="age")
    assert design.categories == ("low", "mid")


@pytest.mark.parametrize("suffix", ["dta", "sav", "xlsx"])
def test_a_huge_file_is_refused_before_it_is_read_whole(tmp_path, monkeypatch, suffix):
    path, frame = tmp_path / f"data.{suffix}", pd.concat([CLEAN[["y", "income"]]] * 50)
    frame.to_excel(path) if suffix == "xlsx" else write_labelled(frame, path, {})
    monkeypatch.setattr(limits, "MAX_ROWS", 8)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", path.stat().st_size)
    for reader in "read_spss", "read_stata", "ExcelFile":
        monkeypatch.delattr(pd, reader)
    with pytest.raises(InputError, match="MB" if suffix == "xlsx" else "450 rows"):
        read_design(path, "y")


def test_the_sheet_with_the_response_is_read(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="Notes", index=False)
        CLEAN.to_excel(book, sheet_name="Data", index=False)
    assert_clean(design := read_design(path, "y", "linear", FileFormat(decimal=",")))
    assert "sheet Data" in design.notes[0]


def test_a_named_index_in_a_parquet_file_is_a_column(tmp_path):
    CLEAN.set_index("income").to_parquet(path := tmp_path / "data.parquet")
    assert_clean(read_design(path, "y"))


def test_ordinary_last_rows_are_not_taken_for_summaries(load):
    rng = np.random.default_rng(0)
    draws = [
        lambda n: rng.poisson(0.3, (n, 4)),
        lambda n: rng.integers(1, 6, (n, 3)),
        lambda n: rng.normal(size=(n, 3)).round(1),
        lambda n: rng.exponential(size=(n, 3)).cumsum(axis=0).round(2),
        lambda n: (rng.exponential(1000, (n, 3)) * (rng.random((n, 1)) < 0.7)).round(),
    ]
    for draw, n in itertools.product(draws, (25, 40, 300)):
        assert len(load(text(pd.DataFrame(draw(n)).rename(columns={0: "y"}))).y) == n


def test_a_missing_reader_names_the_extra(tmp_path, monkeypatch):
    CLEAN.to_excel(path := tmp_path / "data.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"selrate\[files\]"):
        read_design(path, "y")


def test_every_column_is_asked_about_at_once(load):
    doubtful = {
        "deck": np.resize(["1", "2", "3", "Crew"], 9),
        "site_id": np.resize([4, 7, 9], 9),
        "mass": [f"{40 + i}kg" for i in range(9)],
        "X": [3, 1, 2, 9, 8, 7, 4, 5, 6],
        "remark": ["check", *[""] * 8],
        "visit_date": np.resize([45296, 45327, 45356], 9),
    }
    with pytest.raises(InputError) as refusal:
        load(text(CLEAN.assign(**doubtful)))
    questions = str(refusal.value).splitlines()
    assert [name in line for name, line in zip(doubtful, questions, strict=True)] == [True] * 6
    assert questions[0].index("`factors=`") < questions[0].index("`missing=`")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Year", range(1947, 1956)),
        ("sales_to_date", np.arange(9) ** 2 * 500 + 20_001),
        ("index", [101, 104, 99, 120, 97, 131, 102, 88, 140]),
        ("grid_id", np.arange(9) ** 2 / 7),
    ],
)
def test_neither_a_name_nor_values_alone_drop_a_column(load, name, values):
    assert load(text(CLEAN.assign(**{name: values}))).terms[-1].name == name


@pytest.mark.parametrize(("tick", "gap"), [("yes", ""), ("x", "NA"), (1, ""), (1, "NA")])
def test_a_ticked_column_is_an_indicator(load, tick, gap):
    ticked = np.array([1, 0, 0, 1, 1, 0, 0, 0, 1])
    frame = CLEAN[["y", "income"]].assign(smoker=[tick if on else gap for on in ticked])
    for design in load(text(frame)), read_design(frame.replace(gap, np.nan), "y"):
        values = design.centre[1] + design.scale[1] * design.x[:, 1]
        np.testing.assert_allclose(values, ticked, atol=1e-12)


def test_ticks_may_be_spelled_in_two_ways(load):
    design = load(text(CLEAN[["y", "income"]].assign(t=np.resize(["yes", "", "Yes", "yes"], 9))))
    assert design.terms[-1].levels == ("(blank)", "yes") and len(design.y) == 9


def test_among_ticks_and_blanks_na_is_still_missing(load):
    assert (
        load(text(CLEAN[["y", "income"]].assign(t=np.resize(["1", "", "", "NA"], 9)))).missing["t"]
        == 2
    )


@pytest.mark.parametrize("pattern", ["%F", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", None])
def test_a_date_as_a_trend(pattern):
    days = pd.Timestamp("2024-01-05") + pd.to_timedelta(np.arange(9) ** 2, "D")
    frame = CLEAN[["y"]].assign(day=days.strftime(pattern) if pattern else days)
    design = read_design(frame, "y", numeric="day")
    np.testing.assert_allclose(
        design.centre + design.scale * design.x.T, [19727 + np.arange(9) ** 2]
    )


def test_a_trend_whose_day_and_month_could_swap_is_refused():
    with pytest.raises(InputError, match="2024-01-31"):
        read_design(CLEAN.assign(day=[f"0{d}/02/2024" for d in range(1, 10)]), "y", numeric="day")


@pytest.mark.parametrize("sep", ",;")
def test_what_the_first_rows_do_not_show(load, sep):
    head = f"y{sep}x\n" + "".join(f"{i % 7}{sep}{i % 11}\n" for i in range(300))
    assert load(f"{head}2.5{sep}1\n").y[-1] == 2.5
    assert load(f'{head}"2,5"{sep}1\n').y[-1] == 2.5
    with pytest.raises(InputError, match="`decimal=`"):
        load(f'{head}"2,500"{sep}1\n')
    for row, cells in ("1", 1), (f"1{sep}2{sep}3", 3):
        with pytest.raises(InputError, match=f"Line 302 has {cells}"):
            load(f"{head}{row}\n1{sep}2\n")


def test_a_matrix_needs_no_response(tmp_path):
    rows = CLEAN.dropna()
    (path := tmp_path / "X.csv").write_text(
        "A design\n" + text(rows, index=True, sep=";", decimal=",")
    )
    _, values, groups = read_matrix(path)
    assert groups.tolist() == [0, 1, 2, 3, 3]
    np.testing.assert_array_equal(values[:, :3], rows.iloc[:, :3])
    with pytest.raises(InputError, match="missing in dose, at row 2"):
        read_matrix(CLEAN)


def test_arrow_columns_and_cells_that_hold_lists():
    frame = CLEAN.assign(seen=pd.date_range("2024", periods=9, tz="Europe/Paris"))
    assert_clean(
        read_design(frame.convert_dtypes(dtype_backend="pyarrow").assign(l=[[1]] * 9), "y")
    )
