"""`selections` with named candidates."""

import numpy as np
import statsmodels.api as sm

import selrate
from selrate.rates import candidates

STUDY = selrate.CandidateStudy(
    n=30,
    candidates={
        "flat": {"terms": [1]},
        "line": {"terms": [1, "x"]},
        "curve": {"terms": [1, "x", "x^2"]},
    },
    cases=[
        {"truth": "none", "mean": "0", "x": [0, 1], "best": "flat"},
        {"truth": "rise", "mean": "x", "x": [0, 1], "best": "line"},
    ],
    replicates=60,
)


def test_picks_are_statsmodels_in_the_samples_and_add_up_to_the_rates():
    found = selrate.selections(STUDY, 30, case=1, seed=3, threads=2)
    picked = found.set_index(["method", "replicate"]).candidate
    for sample in selrate.samples(STUDY, 30, case=1, seed=3):
        fits = [sm.OLS(sample.y, np.vander(sample.x[:, 0], size)).fit() for size in (1, 2, 3)]
        for criterion in ("aic", "bic"):
            best = np.argmin([getattr(fit, criterion) for fit in fits])
            assert picked[criterion, sample.replicate] == list(STUDY.candidates)[best]

    keys = ["method", "candidate", "outcome"]
    rates = selrate.simulate(STUDY, seed=3).query("truth == 'rise' and rate > 0").set_index(keys)
    assert found.groupby(keys).size().to_dict() == (60 * rates.rate).round().to_dict()


def test_a_failed_fit_has_its_reason_and_no_candidate(monkeypatch):
    sound = candidates.deviances

    def failing(*arguments):
        deviance, separated, failure = sound(*arguments)
        deviance[4], failure[4] = np.nan, "no maximum"
        return deviance, separated, failure

    monkeypatch.setattr(candidates, "deviances", failing)
    failed = selrate.selections(STUDY, 30).query("outcome == 'failed'")
    assert failed.replicate.tolist() == [4, 4]
    assert set(failed.failure) == {"flat: no maximum"}
    assert failed.candidate.isna().all()
