"""The audit is complete, can fail, and seldom fails by chance."""

import re
from dataclasses import replace

import pytest

from selrate.audit.ledger import Ledger
from selrate.audit.macros import macros, typeset
from selrate.support.errors import InputError

pytestmark = pytest.mark.slow

JOO = ("joo_two", "joo_three", "joo_exact")


def newly_differing(before, after):
    return set(after.index[(after.verdict == "differs") & (before.verdict != "differs")])


def texts(findings):
    return macros(findings.audit, findings.values)


def with_entry(bench, **entry):
    entries = {"one": {"location": "§1", "statement": "A test"} | entry}
    return replace(bench, ledgers=[Ledger.parse({"paper": "test", "entries": entries})])


def test_every_table_cell_has_a_row_and_at_least_forty_more_are_in_the_text(rows):
    assert (rows.kind == "cell").sum() == 666
    assert (rows.kind == "delivered").sum() == 554
    assert (rows.macro != "").sum() >= 40
    assert 5 <= rows.headline.sum() <= 8


def test_every_row_that_is_not_reproduced_has_its_evidence(rows):
    assert rows[rows.verdict.isin(["differs", "explained"])].note.str.contains(r"\d").all()
    assert (rows[rows.verdict == "undetermined"].note != "").all()


def test_cells_point_at_their_rows_of_the_exhibit(bench, rows):
    for exhibit, table in bench.config.audit.tables.items():
        cells = rows[rows.exhibit == exhibit]
        column = bench.tables[table.source]["rate" if table.replicates else "n"]
        assert list(column.iloc[cells.row]) == pytest.approx(list(cells.computed), nan_ok=True)


def test_only_two_cells_need_a_cause_and_dashes_match_dashes(rows):
    cells = rows[rows.kind == "cell"]
    assert cells[cells.verdict != "reproduced"].verdict.to_dict() == {
        "chaurasia-table1-cell-p6-R0.75": "explained",
        "chaurasia-table1-cell-p34-R0.75": "explained",
    }
    assert cells.published.isna().sum() == cells.computed.isna().sum() == 16


@pytest.mark.parametrize("by", [0.05, -0.05])
def test_any_rate_edited_by_five_hundredths_differs(bench, by):
    for file in ("joo_table1.csv", "joo_table2.csv"):
        bench = bench.edited(file, slice(None), "rate", by)
    after = bench.rows().filter(regex="^joo-table.-(cell|exact)-", axis=0)
    assert list(after.verdict) == ["differs"] * (96 + 48)


def test_one_edited_rate_turns_only_the_rows_that_rest_on_it(bench, rows):
    after = bench.edited("joo_table1.csv", 2, "rate", 0.05).rows()
    assert newly_differing(rows, after) == {
        "joo-table1-cell-aic-n50-T1-x3to5-spline",
        "joo-table1-exact-aic-n50-T1-x3to5-spline",
        "joo-table1-total",
        "joo-table-rates",
    }


def test_a_sample_size_one_too_large_is_not_put_down_to_float_rounding(bench, rows):
    after = bench.edited("chaurasia_table1.csv", 0, "n", 1).rows()
    assert newly_differing(rows, after) == {
        "chaurasia-table1-cell-p3-R0.70",
        "chaurasia-table-sizes",
    }


def test_the_wrong_hq_penalty_differs(bench, rows):
    study = {"criteria": ["aic", "bic", {"name": "hq", "a": "1.5 * log(log(n))"}, "ric"]}
    after = bench.recomputed({"studies": {"joo_two": study, "joo_three": study}}, *JOO).rows()
    turned = newly_differing(rows, after)
    movable = rows[rows.published.between(0.01, 0.99) | (rows.kind == "penalty")]
    assert set(movable.filter(regex="^joo-table.-.*-hq-", axis=0).index) <= turned
    others = {key for key in turned if re.match(r"joo-table\d", key) and "-hq-" not in key}
    assert others == {"joo-table2-total"}  # that line is HQ's
    assert {"joo-table-rates", "joo-penalty-order"} <= turned


def test_at_most_one_of_twenty_seeds_raises_a_false_alarm(bench, rows):
    audit = bench.config.audit
    tables = {name: table for name, table in audit.tables.items() if table.replicates}
    config = bench.config.model_copy(update={"audit": audit.model_copy(update={"tables": tables})})
    alarms = 0
    for seed in range(20):
        seeded = bench.recomputed({"seed": seed}, "joo_two", "joo_three")
        after = replace(seeded, config=config, ledgers=seeded.ledgers[:1]).rows()
        assert (after[after.kind == "cell"].verdict != "undetermined").all()
        alarms += bool(newly_differing(rows.loc[after.index], after))
    assert alarms <= 1


def test_a_small_budget_leaves_simulated_rows_undetermined(bench, rows):
    assert rows.verdict["chaurasia-aic-curve-iid"] == "undetermined"
    assert rows.verdict["joo-cv-like-aic"] == "undetermined"
    assert tuple(rows.loc["joo-cv-inconsistent", ["verdict", "basis"]]) == ("differs", "proof")
    after = bench.recomputed({"studies": {"joo_two": {"replicates": 100}}}, "joo_two").rows()
    assert set(after[after.exhibit == "joo/table1"].verdict) == {"undetermined"}
    assert after.verdict["joo-hq-factor"] == "undetermined"  # its cause rests on those cells


@pytest.mark.parametrize(
    ("rate", "verdict"),
    [(0.77, "differs"), (0.795, "undetermined"), (0.805, "undetermined"), (0.83, "reproduced")],
)
def test_a_promise_that_is_merely_not_refuted_is_undetermined(bench, rate, verdict):
    tables = {"bic_delivered": bench.tables["bic_delivered"].assign(rate=rate, replicates=10_000)}
    after = replace(bench, tables=bench.tables | tables).rows()
    assert after.verdict["chaurasia-table1-delivered-p6-R0.80"] == verdict


def test_a_total_is_a_misprint_only_while_each_of_its_rates_agrees(bench, rows):
    assert rows.verdict["joo-table2-total"] == "explained"
    after = bench.edited("joo_table2.csv", 0, "rate", 0.05).rows()
    assert after.verdict["joo-table2-total"] == "differs"


@pytest.mark.parametrize(
    ("given", "verdict"), [("joo-table1-total", "reproduced"), ("joo-table2-total", "undetermined")]
)
def test_an_entry_waits_for_the_row_that_it_rests_on(bench, given, verdict):
    bench = with_entry(bench, printed="2", measure={"kind": "formula", "of": "2"}, given=given)
    assert bench.rows().verdict["test-one"] == verdict


def test_a_limit_below_the_promise_differs_whatever_the_budget(rows):
    row = rows.loc["chaurasia-table2-delivered-p6-R0.60"]
    assert row.verdict == "differs"
    assert "0.5984" in row.note


def test_the_printed_size_is_simulated_where_it_is_not_the_regenerated_one(rows):
    assert "audit_rates" in rows.source["chaurasia-table1-delivered-p6-R0.75"]


def test_other_grids_and_criteria_give_the_same_rows_and_macros(bench, rows):
    named = {"n": [30, 50], "criteria": ["bic", "cv", "root=sqrt(n)/4"], "replicates": 50}
    studies = dict.fromkeys(("joo_two", "joo_three", "consistency_growing"), named)
    studies["chaurasia_iid_normal"] = {"beta": [1, 1], "p_true": 2, "criteria": ["hq"]}
    overlay = {"studies": studies, "exhibits": None, "analyses": {"chaurasia_bic_sizes": {"p": 3}}}
    after = bench.recomputed(overlay).run(readings=True)
    assert list(after.audit.id) == list(rows.index)
    assert texts(after).keys() == texts(bench.run()).keys()


def test_every_reading_is_run_and_the_verdicts_that_it_changes_name_it(bench):
    audit, readings, *_ = bench.run(readings=True)
    assert set(readings.reading) > set(bench.config.audit.questions)
    depends_on = audit.set_index("id").depends_on
    assert depends_on["joo-table2-penalty-ric-n50"] == "ric_union"
    assert depends_on["joo-table2-penalty-bic-n50"] == ""


@pytest.mark.parametrize(("gives", "verdict"), [("1 + 2", "explained"), ("1 + 3", "differs")])
def test_a_cause_must_pass_its_own_check(bench, gives, verdict):
    cause = {"text": "a slip", "measure": {"kind": "formula", "of": gives}}
    bench = with_entry(bench, printed="3", measure={"kind": "formula", "of": "2"}, cause=cause)
    assert bench.rows().verdict["test-one"] == verdict


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"measure": {"kind": "rat"}}, "did you mean 'rate'"),
        ({"measure": {"kind": "rate", "of": "joo_tow", "where": {}}}, "did you mean 'joo_two'"),
        ({"measure": {"kind": "rate", "of": "joo_two", "where": {"m": 1}}}, "no column 'm'"),
        ({"measure": {"kind": "aic-limit"}}, "aic-limit: d"),
        ({"measure": {"kind": "aic-limit", "d": 1}, "printed": 0.5}, "printed"),
        ({"verdict": "reproduced"}, "unknown key 'verdict'"),
        ({"cause": {"text": "a guess"}}, "a cause needs a check"),
    ],
)
def test_a_bad_entry_is_named(bench, entry, message):
    with pytest.raises(InputError, match=message):
        with_entry(bench, **{"printed": "1"} | entry).rows()


def test_a_bad_published_file_is_named(bench):
    broken = {"joo_table1.csv": bench.published["joo_table1.csv"].assign(rate="high")}
    with pytest.raises(InputError, match=r"joo_table1\.csv: the column 'rate' must hold numbers"):
        replace(bench, published=bench.published | broken).run()


def test_macros_are_letters_and_numbers_are_typeset(bench):
    found = texts(bench.run())
    assert all(re.fullmatch("[A-Za-z]+", name) for name in found)
    assert (found["chaurasiaBicPercentAtHundred"], found["jooSigma"]) == ("72.93", "0.15")
    typeset_as = {(-0.5556, 2): "−0.56", (-1e-9, 3): "0.000", (3300, 0): "3,300"}
    assert {key: typeset(*key) for key in typeset_as} == typeset_as
