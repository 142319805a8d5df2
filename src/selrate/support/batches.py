"""Long simulations, in batches that can show their progress and be stopped early."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from selrate.support.parallel import in_order

Outcome = TypeVar("Outcome")
Advance = Callable[[int], object]  # it is told how much more is done

_DELAY = 2  # seconds before a bar appears


@contextmanager
def progress_bar(shown: bool, unit: str = " data sets", **look: Any) -> Iterator[Advance]:
    """A bar on stderr, which vanishes at the end. `look` has further options of tqdm's."""
    if not shown:
        yield lambda _: None
        return
    from tqdm import tqdm  # slow to load

    redraw = 0.2 if sys.stderr.isatty() else 10  # a log keeps every drawing
    with tqdm(unit=unit, delay=_DELAY, mininterval=redraw, leave=False, **look) as bar:
        yield bar.update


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

    deadline = math.inf
    outcomes = in_order((partial(task, batch) for batch in batches), threads)
    for batch, outcome in zip(batches, outcomes, strict=True):
        yield batch, outcome
        # The clock starts after the first batch, which may have had to compile kernels.
        if seconds is not None:
            deadline = min(deadline, time.monotonic() + seconds)
            if time.monotonic() >= deadline:
                return
