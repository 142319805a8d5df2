"""Contrasts and means, against the errors of the data sets themselves."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from selrate.audit.ledger import Ledger
from selrate.audit.pairing import paired, with_batches
from selrate.audit.probes import probe_rates
from selrate.audit.run import run_audit
from selrate.audit.verdicts import Computed, compare
from selrate.config.audit import Audit, ProbeRates
from selrate.rates.engine import count_simulated
from selrate.rates.selections import selections
from selrate.rates.simulate import evaluate, simulate
from selrate.studies.study import CandidateStudy, SubsetStudy
from selrate.support.errors import InputError

# At n = 16 the two penalties are 2 and 2.04, so the criteria seldom disagree.
STUDY = SubsetStudy(n=16, p=5, beta=[3, 2], criteria=["aic", "hq"], replicates=40_000)
CANDIDATES = CandidateStudy(
    n=[30, 40],
    candidates={"line": {"terms": [1, "x"]}, "spline": {"knots": 2}},
    cases=[{"truth": "line", "mean": "x", "x": [0, 1], "best": "line"}],
    replicates=205,
)
Z = stats.norm.isf(0.01 / 2)


def contrast(tables, described, **measure):
    measure = {"kind": "contrast", "where": {}, "pairs": [["hq", "aic"]]} | measure
    entry = {"location": "§1", "statement": "HQ leads", "measure": measure}
    ledger = Ledger.parse({"paper": "a", "entries": {"lead": entry | {"claim": ["at least", 0]}}})
    return run_audit(Audit(), {}, [ledger], tables=tables, described=described).audit.iloc[0]


def lead_of(values):
    """The mean of HQ's value less AIC's, and its standard error."""
    aic, hq = values.to_numpy(float).reshape(2, -1)
    return np.mean(hq - aic), stats.sem(hq - aic)


def test_a_probes_contrast_has_the_error_of_the_paired_data_sets():
    options = {
        "kind": "probe-rates",
        "probes": {"probe": {"source": "s", "criteria": ["aic", "hq"]}},
    }
    table = probe_rates(ProbeRates.parse(options), {"s": STUDY}, seed=0)
    described = {"probes": options, "s": STUDY.model_dump(mode="json")}
    row = contrast({"probes": table}, described, of="probe", by="criterion")
    lead, se = lead_of(selections(STUDY, 16, seed=0).outcome == "correct")
    assert row.computed == pytest.approx(lead)
    assert row.high - row.computed == pytest.approx(Z * se, rel=0.3)
    assert row.verdict == "reproduced"

    unpaired = table.drop(columns="rate_by_batch")
    row = contrast({"probes": unpaired}, described, of="probe", by="criterion")
    assert row.high - row.computed > 10 * Z * se


def test_a_contrast_refuses_rows_that_it_cannot_tell_apart():
    # Keeping only the last of each would hide that HQ trails in the first setting.
    table = pd.DataFrame({"setting": [*"aabb"], "criterion": ["aic", "hq"] * 2, "replicates": 1000})
    tables = {"s": table.assign(rate=[0.9, 0.1, 0.1, 0.9])}
    with pytest.raises(InputError, match="several rows for one cell and criterion"):
        contrast(tables, {"s": {}}, of="s", by="criterion")
    row = contrast(tables, {"s": {}}, of="s", by="criterion", where={"setting": "a"})
    assert row.verdict == "differs"


def test_a_contrast_of_two_methods_means_takes_the_studys_paired_difference():
    study = STUDY.changed(measures=["size"], replicates=10_000)
    found = evaluate(study, seed=0)
    tables = {"s": found.rates, "measures/s": found.measures, "differences/s": found.differences}
    row = contrast(tables, {"s": study.model_dump(mode="json")}, of="s", by="method", column="size")
    lead, se = lead_of(selections(study, 16, seed=0).filter(like="x").sum(axis=1))
    assert row.computed == pytest.approx(lead)
    assert row.high - row.computed == pytest.approx(Z * se + np.log(200) / 10_000)


@pytest.mark.parametrize("study", [CANDIDATES, STUDY.changed(p=[3, 5], replicates=205)])
def test_each_rows_batches_add_up_to_its_rates(study):
    table = with_batches(simulate(study, seed=0), [count_simulated(study, 0, range(205))])
    for share in {"rate", "overfit", "underfit"} & set(table):
        totals = [sum(map(int, text.split())) for text in table[f"{share}_by_batch"]]
        assert totals == pytest.approx(list(205 * table[share]))


@pytest.mark.parametrize("disagree", [0.0005, 0.005, 0.2])
def test_a_paired_interval_covers_however_seldom_the_two_disagree(disagree):
    gains = np.random.default_rng(0).binomial(100, disagree, (1000, 10))
    zero = {"rate": 0, "replicates": 1000, "rate_by_batch": "0 " * 10}
    missed = 0
    for gain in gains:
        row = zero | {"rate": gain.sum() / 1000, "rate_by_batch": " ".join(map(str, gain))}
        found = paired(row, zero, "rate", None, 0.05)
        missed += not found.low <= disagree <= found.high
    assert missed <= 50


def verdicts_on_true_positives(printed, true_mean, replicates):
    """Of 2,000 runs in which one of three predictors is now and then missed."""
    options = {"rounding": 0.005, "replicates": 100, "alpha": 0.01, "resolution": np.inf}
    verdicts = []
    for share in np.random.default_rng(0).binomial(replicates, 3 - true_mean, 2000) / replicates:
        se = np.sqrt(share * (1 - share) / (replicates - 1))
        ours = Computed.of_measure(3 - share, se, replicates, 0.01)
        verdicts.append(compare(printed, ours, **options).verdict)
    return pd.Series(verdicts)


@pytest.mark.parametrize(
    ("printed", "true_mean", "replicates"),
    [(2.99, 2.99, 100), (3, 2.98, 100), (2.98, 2.999, 10**5)],
)
def test_a_count_that_seldom_varies_raises_no_false_alarm(printed, true_mean, replicates):
    assert (verdicts_on_true_positives(printed, true_mean, replicates) == "differs").mean() <= 0.01


def test_a_count_that_seldom_varies_can_still_differ():
    assert (verdicts_on_true_positives(2.75, 2.99, 100) == "differs").mean() > 0.95


def test_a_mean_of_one_data_set_decides_nothing():
    ours = Computed.of_measure(0.3, np.nan, 1, 0.01)
    found = compare(0.5, ours, rounding=0.005, replicates=None, alpha=0.01, resolution=np.inf)
    assert found.verdict == "undetermined"
