import pandas as pd
import pytest
from programs import typeset

from selrate import SubsetStudy
from selrate.audit import macros
from selrate.config.exhibits import TableExhibit
from selrate.render.notes import effort
from selrate.render.report.fits import fitting_troubles
from selrate.render.report.results import Results
from selrate.render.rows import estimates, matching
from selrate.render.tables.latex import escape
from selrate.render.tables.layout import lay_out
from selrate.support.errors import InputError

RATES = pd.DataFrame(
    {
        "n": [100, 100, 50, 50],
        "candidate": ["spline", "line", "spline", "line"],
        "rate": [0.9996, 0.0004, 0.25, 0.75],
    }
)


def laid_out(table, **keys):
    spec = TableExhibit.parse({"kind": "table", "source": "s"} | keys)
    return lay_out(spec, estimates(spec.query, {"s": table}), {"labels": {}, "departures": ""})


def texts(rows):
    return [[cell["text"] for cell in row] for row in rows]


def test_cells_are_placed_by_value_and_know_their_row():
    layout = laid_out(RATES[:3], rows="candidate", columns="n")
    assert texts(layout["header"])[0][1:] == ["50", "100"]
    assert texts(layout["body"]) == [["spline", "0.250", "1.000"], ["line", "—", "0.000"]]
    assert [cell.get("row") for cell in layout["body"][0]] == [None, 2, 0]


def test_a_cell_with_no_sample_size_prints_its_status():
    status = ["reached", "unreachable", "not found"]
    sizes = pd.DataFrame({"p": [3, 4, 5], "n": [20, None, None], "status": status})
    body = laid_out(sizes, rows="p", value="n")["body"]
    assert [text for _, text in texts(body)] == ["20", "unreachable", "not found"]


def test_a_table_and_a_macro_round_a_tie_alike():
    ties = pd.DataFrame({"n": range(1000), "rate": [k / 10_000 for k in range(5, 10_000, 10)]})
    printed = [rate for _, rate in texts(laid_out(ties, rows="n")["body"])]
    assert printed == [macros.typeset(rate, 3) for rate in ties.rate]


def test_rows_are_grouped_by_the_stub_that_changes_least():
    assert laid_out(RATES, rows=["candidate", "n"])["gaps"] == [2]
    assert laid_out(RATES, rows="n", columns="candidate")["gaps"] == []


def test_two_rows_in_one_cell_are_refused_with_the_column_that_tells_them_apart():
    with pytest.raises(InputError, match="add 'candidate'"):
        laid_out(RATES, rows="n")


def test_an_exhibit_of_no_rows_is_refused():
    with pytest.raises(InputError, match="source has no rows"):
        matching(RATES[:0], {})
    with pytest.raises(InputError, match="no n 75; it has '100', '50'"):
        matching(RATES, {"n": (75.0,)})


def test_notes_give_the_widest_interval_and_failed_fits():
    table = RATES.assign(low=RATES.rate, high=RATES.rate, replicates=2000, failed=3)
    interval, failed = laid_out(table, rows="n", columns="candidate")["notes"]
    assert "2,000 replicates" in interval and "±0.020" in interval  # 500 of 2,000: 0.2315 to 0.2694
    assert "3 failed" in failed


@pytest.mark.parametrize(("value", "noted"), [("model_error", True), ("rate", False)])
def test_separated_data_sets_are_noted_only_where_they_are_left_out(value, noted):
    cell = {"n": [50], "method": "bic", "separated": 7, "failed": 0}
    rates = pd.DataFrame(cell).assign(rate=0.5, low=0.4, high=0.6, replicates=100)
    measures = pd.DataFrame(cell).assign(measure="model_error", value=1.0, se=0.1, replicates=93)
    spec = TableExhibit.parse({"kind": "table", "source": "s", "rows": "n", "value": value})
    rows = estimates(spec.query, tables := {"s": rates, "measures/s": measures})
    notes = lay_out(spec, rows, {"labels": {}, "departures": ""})["notes"]
    assert ("7 separated data sets" in " ".join(notes)) == noted
    assert ("7 separated data sets" in " ".join(effort(rows, {}))) == noted
    study = SubsetStudy(n=50, p=2, beta=1, criteria="bic")
    troubles = fitting_troubles(Results({"s": study}, {}, tables, {}, {}, {}, {}))
    assert [each["separated"]["worst"]["replicates"] for each in troubles] == [100, 100]


def test_a_table_of_another_rate_names_it_and_gives_its_interval():
    table = RATES.assign(overfit=0.5, low=RATES.rate, high=RATES.rate, replicates=100)
    layout = laid_out(table, rows="n", columns="candidate", value="overfit")
    assert texts(layout["header"])[-1][-1] == "Overfit rate"
    assert "±0.097" in layout["notes"][0]  # Wilson's interval for 50 of 100 is 0.4038 to 0.5962


def test_pdflatex_prints_escaped_text_as_it_stands(tmp_path):
    rows = ["[a] 5% & b_1", "*c #{$} <|> \\d", "e β≤λ"]
    body = r"\begin{tabular}{l} first \\" + r" \\ ".join(map(escape, rows)) + r"\end{tabular}"
    printed = typeset(body + escape("αεςωΓΩ±×≥≠≈∞√−₄²~^—"), tmp_path).replace(" ", "")
    assert [row for row in rows if row.replace(" ", "") not in printed] == []
