"""Long simulations, in batches that can be stopped early."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from selrate.support.parallel import in_order

Outcome = TypeVar("Outcome")


def in_batches(
    task: Callable[[range], Outcome],
    replicates: range,
    *,
    largest: int,
    first: int = 1,
    threads: int = 1,
    seconds: float | None = None,
) -> Iterator[tuple[range, Outcome]]:
    """Each batch of the replicates and its outcome, in order, until `seconds` have passed.

    After the `first`, no batch is more than twice as long as all before it, so that a slow run can
    stop in time.
    """
    batches = []
    done = 0
    while done < len(replicates):
        size = max(min(2 * done, largest), first)
        batches.append(replicates[done : done + size])
        done += size

    started = None
    outcomes = in_order((partial(task, batch) for batch in batches), threads)
    for batch, outcome in zip(batches, outcomes, strict=True):
        yield batch, outcome
        # The clock starts after the first batch, which may have had to compile kernels.
        started = started or time.monotonic()
        if seconds is not None and time.monotonic() - started >= seconds:
            return
