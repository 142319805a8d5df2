"""Reliability against theory, and against drawing rows and fitting every subset."""

import itertools

import numpy as np
import pytest
from scipy import special, stats
from selection.brute_force import matrix, sample

from selrate.selection import select


def deviances(x, y, family, criterion):
    """Of one model, for each row of y; a batched Newton iteration for the GLMs."""
    if family == "linear":
        hat = x @ np.linalg.pinv(x)
        leave_out = 1 - hat.diagonal() if criterion == "cv" else 1
        return len(x) * np.log(np.sum(((y - y @ hat) / leave_out) ** 2, axis=1))
    mean, theta = special.expit if family == "logistic" else np.exp, np.zeros((len(y), x.shape[1]))
    for _ in range(12):
        mu = mean(theta @ x.T)
        weight = mu * (1 - mu) if family == "logistic" else mu
        information = (x.T * weight[:, None]) @ x
        theta += np.linalg.solve(information, ((y - mu) @ x)[..., None])[..., 0]
    eta = theta @ x.T
    cumulant = np.logaddexp(0, eta) if family == "logistic" else np.exp(eta)
    return 2 * np.sum(cumulant - y * eta, axis=1)


def brute_force_shares(frame, result, criterion, replicates):
    rng, family = np.random.default_rng(0), result.family
    signal = matrix(frame, result.selected).to_numpy() @ list(result.coefficients.values())
    signal = np.tile(signal, (replicates, 1))
    if family == "linear":
        y = rng.normal(signal, result.sigma)
    else:
        y = (
            rng.poisson(np.exp(signal))
            if family == "poisson"
            else rng.binomial(1, special.expit(signal))
        )
    names = list(frame.columns.drop("y"))
    subsets = [s for size in range(len(names) + 1) for s in itertools.combinations(names, size)]
    designs = [matrix(frame, subset).to_numpy() for subset in subsets]
    weight = {"aic": 2, "cv": 0}[criterion]
    scores = [deviances(x, y, family, criterion) + weight * x.shape[1] for x in designs]
    picks, truth = [set(subsets[i]) for i in np.argmin(scores, axis=0)], set(result.selected)
    return np.mean([(s == truth, s > truth, not s >= truth) for s in picks], axis=0)


@pytest.mark.parametrize(
    ("family", "criterion", "n", "replicates"),
    [
        ("linear", "aic", 16, 20_000),
        ("linear", "cv", 16, 20_000),
        ("logistic", "aic", 100, 2_000),
        ("poisson", "aic", 40, 2_000),
    ],
)
@pytest.mark.slow
def test_against_brute_force(family, criterion, n, replicates):
    frame = sample(1, family, n, beta=(0.5, 0), effects=(0, 0.3, 0))
    options = {"family": family, "criterion": criterion, "replicates": replicates, "bootstrap": 0}
    result = select(frame, "y", **options)
    expected = brute_force_shares(frame, result, criterion, replicates)
    found = result.reliability
    four_errors = 4 * np.sqrt(2 * expected * (1 - expected) / replicates)
    assert (np.abs([found.rate, found.overfit, found.underfit] - expected) <= four_errors).all()
    assert 0.05 < found.rate < 0.95
    assert found.failed == 0


def test_one_free_column_against_the_noncentral_f_law():
    n, frame = 12, sample(2, n=12, beta=(1, 2))
    result = select(frame, "y", keep="x0", replicates=100_000)
    x = matrix(frame, ["x0", "x1"]).to_numpy()
    shift = result.coefficients["x1"] ** 2 / result.sigma**2 / np.linalg.inv(x.T @ x)[2, 2]
    exact = stats.ncf.sf((n - 3) * (n ** (1 / n) - 1), 1, n - 3, shift)
    assert abs(result.reliability.rate - exact) < 4 * np.sqrt(exact * (1 - exact) / 100_000)
    assert result.reliability.low < result.reliability.rate < result.reliability.high


def test_the_seed_decides_the_result_and_threads_do_not():
    frame = sample(3)
    first = select(frame, "y", seed=1).reliability
    assert select(frame, "y", seed=1, threads=2).reliability == first
    assert select(frame, "y", seed=2).reliability.rate != first.rate


def test_a_run_that_is_cut_short_says_so_and_equals_a_shorter_run():
    frame = sample(4)
    cut = select(frame, "y", time_limit=0)
    assert cut.reliability.replicates < 10_000
    assert "`time_limit=`" in cut.notes[-1]
    assert select(frame, "y", replicates=cut.reliability.replicates).reliability == cut.reliability


def test_separated_replicates_are_counted_and_stay_in_the_rates():
    found = select(sample(5, "logistic", n=20, beta=(2, 0, 0)), "y", family="logistic").reliability
    assert found.separated > 0
    assert found.rate + found.overfit + found.underfit == pytest.approx(1)


def test_searches_that_are_given_up_count_as_failed():
    frame = sample(6, beta=[0.2] * 7)  # so few models of the data themselves need no search
    runs = (select(frame, "y", replicates=200, bootstrap=0, work_limit=2**k) for k in range(20))
    found = next(run.reliability for run in runs if run.reliability.failed < 200)
    assert 0 < found.failed < 200
    assert found.rate + found.overfit + found.underfit + found.failed / 200 == pytest.approx(1)


def test_a_default_run_ends_at_a_limit_of_work_and_says_so(monkeypatch):
    monkeypatch.setattr("selrate.selection.replicates.MOST_WORK", 1e6)
    first, second = (select(sample(7), "y", threads=threads) for threads in (1, 2))
    assert first.reliability.replicates < 10_000
    assert "limit of work" in first.notes[-1]
    assert first == second
