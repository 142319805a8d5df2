"""The two rules, against binomial theory."""

import numpy as np
import pytest
from scipy import stats

from selrate.audit.verdicts import Computed, compare, decide_claim


@pytest.mark.parametrize("hits", [0, 1, 500, 1000])
def test_intervals_match_scipy(hits):
    expected = stats.binomtest(hits, 1000).proportion_ci(0.999)
    found = Computed.of_rate(hits / 1000, 1000, 0.001)
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=1e-9)


@pytest.mark.parametrize("rate", [0.0002, 0.003, 0.5, 0.999])
def test_false_alarms_keep_to_their_level_at_any_rate(rate):
    alpha, replicates = 0.05, 10_000
    pairs = np.random.default_rng(0).binomial(replicates, rate, (2000, 2)) / replicates
    options = {"rounding": 0.0005, "replicates": replicates, "alpha": alpha, "resolution": 1}
    verdicts = [
        compare(round(theirs, 3), Computed.of_rate(ours, replicates, alpha), **options).verdict
        for theirs, ours in pairs
    ]
    assert verdicts.count("differs") / len(pairs) <= alpha


def test_z_is_the_usual_two_sample_statistic_away_from_the_ends():
    ours = Computed.of_rate(0.52, 10_000, 1e-4)
    found = compare(0.5, ours, rounding=0.0005, replicates=10_000, alpha=1e-4, resolution=1)
    assert found.z == pytest.approx(0.02 / np.sqrt(2 * 0.25 / 10_000), rel=0.01)


@pytest.mark.parametrize(
    ("relation", "intervals", "verdict"),
    [
        ("equal to", [(-0.04, 0.04)], "reproduced"),
        ("equal to", [(-0.04, 0.04), (0.03, 0.06)], "undetermined"),
        ("equal to", [(-0.9, 0.1), (0.06, 0.07)], "differs"),
        ("at least", [(0.3, 0.9)], "reproduced"),
        ("at most", [(0.3, 0.9)], "differs"),
    ],
)
def test_a_claim_needs_every_interval_inside_or_one_outside(relation, intervals, verdict):
    estimates = [Computed((low + high) / 2, low, high) for low, high in intervals]
    assert decide_claim(0, relation, 0.05, estimates).verdict == verdict
