"""A paper that the library has never heard of, audited by config and ledger alone."""

import pandas as pd
import pytest
from throwaway import ROOT, Folder

from selrate.audit.run import run_audit
from selrate.config.audit import Audit
from selrate.pipeline.config import load_config
from selrate.rates.simulate import evaluate
from selrate.studies.study import SubsetStudy
from selrate.support.errors import InputError

EXAMPLE = ROOT / "examples/third_paper/config.yaml"
STUDY = SubsetStudy(
    n=60, p=3, beta=[3, 2], criteria="aic", vary={"sigma": [1, 2]}, measures="size", replicates=4000
)


@pytest.mark.slow
def test_the_example_regenerates_its_table_and_reports_under_its_title(tmp_path):
    Folder.new(tmp_path).run("--configfile", str(EXAMPLE))
    audit = pd.read_csv(tmp_path / "results/audit/audit.csv")
    assert (audit.kind == "cell").sum() == 72
    assert set(audit.verdict) == {"reproduced"}
    report = (tmp_path / "results/report.html").read_text(encoding="utf-8")
    assert "All 72 printed means" in report
    assert "On the use of information criteria" in report


def verdicts(printed, **options):
    table = {"file": "f.csv", "source": "study", "values": ["overfit", "size"], "digits": 2}
    table |= {"replicates": 4000} | options
    ours = evaluate(STUDY)
    findings = run_audit(
        Audit.parse({"tables": {"smith/table_S1": table}, "resolution": 0.05}),
        {"f.csv": pd.DataFrame(printed)},
        [],
        tables={"study": ours.rates, "measures/study": ours.measures},
        described={"study": STUDY.model_dump(mode="json")},
    )
    return findings.audit.set_index("id").verdict.to_dict()


def test_a_table_of_any_keys_may_mix_rates_and_means_and_can_fail():
    # AIC keeps one noise predictor if F(1, 57) > 57(exp(2/60) − 1), which has probability 0.170.
    printed = {"sigma": [1, 2, 3], "overfit": [0.17, 0.23, None], "size": [2.23, 2.17, 2.0]}
    assert verdicts(printed) == {
        "smith-table_S1-cell-sigma1-overfit": "reproduced",
        "smith-table_S1-cell-sigma2-overfit": "differs",
        "smith-table_S1-cell-sigma1-size": "differs",
        "smith-table_S1-cell-sigma2-size": "reproduced",
        "smith-table_S1-cell-sigma3-size": "undetermined",
    }


def test_a_mean_from_fewer_replicates_than_the_papers_confirms_nothing():
    printed = {"sigma": [1], "size": [2.17]}
    assert set(verdicts(printed, values="size", replicates=10**5).values()) == {"undetermined"}


def test_a_criterion_is_spelled_as_the_field_spells_it():
    methods = ["aicc", "cp", "forward-aicc", "oracle"]
    findings = run_audit(
        Audit.parse({"tables": {"smith/table1": {"file": "f.csv", "source": "study"}}}),
        {"f.csv": (table := pd.DataFrame({"method": methods, "rate": 0.5}))},
        [],
        tables={"study": table},
        described={"study": {}},
    )
    spelled = findings.audit.statement.str.removeprefix("Rate: ")
    assert list(spelled) == ["AICc", "Cp", "forward-AICc", "oracle"]


def test_keys_that_leave_a_cell_ambiguous_are_refused():
    with pytest.raises(InputError, match="the keys n do not tell the rows of study apart"):
        verdicts({"n": [60], "overfit": [0.17], "size": [2.17]})


def test_a_misspelled_value_is_refused_before_any_job():
    with pytest.raises(InputError, match="no column or measure 'rates': did you mean 'rate'"):
        load_config({"audit": {"tables": {"joo/table1": {"values": "rates"}}}})
