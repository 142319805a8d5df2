"""How often the criterion would find the selected model again, were it true (Chaurasia §6.2)."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from tqdm import tqdm

from selrate.advice.fits import Fit, Selector
from selrate.advice.limits import DEFAULT_RELIABILITY_WORK, MAX_RELIABILITY_WORK
from selrate.generate.streams import Streams
from selrate.rates.counts import CORRECT, OVERFIT, UNDERFIT, classify
from selrate.rates.intervals import wilson
from selrate.search.ranking import FAILED
from selrate.support.arrays import Ints
from selrate.support.errors import InputError
from selrate.support.parallel import in_order

REPLICATES = {"linear": 10_000, "logistic": 1_000, "poisson": 1_000}
FEWEST_REPLICATES = 100
MAX_REPLICATES = 1_000_000
_BATCH_WORK = 1e7  # keeps a batch's responses small

_RESPONSES = {
    "linear": "independent normal errors of constant variance",
    "logistic": "independent Bernoulli responses",
    "poisson": "independent Poisson counts",
}


@dataclass(frozen=True)
class Reliability:
    """Shares of the simulated data sets, each with a 95% Wilson interval.

    rate + overfit + underfit + failed / replicates = 1. `separated` counts data sets whose full
    model has no finite estimate; they are also counted under their outcome.
    """

    rate: float
    low: float
    high: float
    overfit: float
    overfit_interval: tuple[float, float]
    underfit: float
    underfit_interval: tuple[float, float]
    replicates: int
    failed: int
    separated: int
    seed: int
    assumes: str

    @classmethod
    def of(cls, outcomes: Ints, separated: int, seed: int, family: str) -> Self:
        def share(outcome: int) -> tuple[float, tuple[float, float]]:
            count = int(np.sum(outcomes == outcome))
            low, high = wilson(count, len(outcomes))
            return count / len(outcomes), (float(low), float(high))

        rate, (low, high) = share(CORRECT)
        failed = int(np.sum(outcomes == FAILED))
        assumes = (
            "This assumes that the selected model is true, with its fitted coefficients and "
            f"{_RESPONSES[family]}, at these same rows of X. It is not the probability that the "
            "selected model is true, and it tends to be optimistic: selection inflates the "
            "coefficients that it keeps and takes the others to be exactly 0."
        )
        counts = len(outcomes), failed, separated
        return cls(rate, low, high, *share(OVERFIT), *share(UNDERFIT), *counts, seed, assumes)


def replicates_for(selector: Selector, family: str, asked: int | None) -> int:
    """The number asked for, if it is within the limits; by default, what takes some seconds."""
    if asked is None:
        affordable = int(DEFAULT_RELIABILITY_WORK / selector.work)
        return max(min(affordable, REPLICATES[family]), FEWEST_REPLICATES)
    most = min(int(MAX_RELIABILITY_WORK / selector.work), MAX_REPLICATES)
    if not 0 <= asked <= most or asked % 1:
        raise InputError(f"--replicates must be from 0 to {most:,} for data of this size.")
    return int(asked)


def simulate_reliability(
    selector: Selector,
    truth: Fit,
    family: str,
    *,
    replicates: int,
    seed: int,
    time_limit: float,
    threads: int = 1,
    progress: bool = False,
) -> Reliability:
    """Draw responses from `truth` at the data's X and select again.

    How long an exact search takes depends on the data, so the run ends early at `time_limit`
    seconds. Its result is then that of asking for the replicates that it finished.
    """
    batches = _batches(replicates, int(min(_BATCH_WORK / selector.work, 1000)))
    streams = (Streams.open(seed, ["select", family], batch) for batch in batches)
    tasks = (partial(selector.reselect, truth, batch) for batch in streams)
    outcomes, separated, deadline = [], 0, None
    with tqdm(
        total=replicates, unit=" data sets", delay=2, leave=False, disable=not progress
    ) as bar:
        for masks, flags in in_order(tasks, threads):
            outcomes.append(classify(masks, truth.mask))
            separated += int(flags.sum())
            bar.update(len(masks))
            # The clock starts after the first batch, which may have had to compile kernels.
            deadline = deadline or time.monotonic() + time_limit
            if time.monotonic() >= deadline:
                break
    return Reliability.of(np.concatenate(outcomes), separated, seed, family)


def _batches(replicates: int, largest: int) -> Iterator[range]:
    """Each adds at most a tenth to those before it, so that a slow run can stop on time."""
    done = 0
    while done < replicates:
        size = max(1, min(done // 10, largest, replicates - done))
        yield range(done, done + size)
        done += size
