"""Running a search on many data sets, within limits that count work."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol, TypeVar

from tqdm import tqdm

from selrate.generate.streams import Streams
from selrate.selection.limits import MOST_WORK, USUAL_WORK
from selrate.support.parallel import in_order

FEWEST = 100
_FEWEST_WORTH_SHOWING = 20
_BATCH_VALUES = 500_000


class _Costed(Protocol):
    @property
    def work(self) -> float: ...


Outcome = TypeVar("Outcome", bound=_Costed)


@dataclass
class Runner:
    """Runs `select`'s bootstrap and simulation, and notes any that it cuts short."""

    seed: int
    search_work: float
    """What the search of the user's own data took."""
    max_work: float
    time_limit: float | None
    threads: int
    progress: bool
    notes: list[str] = field(default_factory=list)

    def run(
        self,
        task: Callable[[Streams, float], Outcome],
        labels: list[str | int | float],
        *,
        what: str,
        option: str,
        asked: int | None,
        usual: int,
        work: float,
        values: int,
    ) -> list[Outcome]:
        """`task(streams, max_work)` for each batch. A data set holds `values` numbers, and costs
        `work` beside its search. A run that ends early equals a run that asked for so many."""
        each, count, limit, budget = self.search_work + work, asked, self.max_work, float("inf")
        if count is None:
            if each * _FEWEST_WORTH_SHOWING > MOST_WORK:
                self.notes.append(f"The {what} would be slow; `{option}=` asks for it.")
                return []
            count, budget = max(min(int(USUAL_WORK / each), usual), FEWEST), MOST_WORK
            limit = min(limit, MOST_WORK / 4)
        batches = list(_batches(count, max(1, int(min(_BATCH_VALUES / values, 5e8 / each)))))
        tasks = (partial(task, Streams.open(self.seed, labels, batch), limit) for batch in batches)
        outcomes, deadline = [], None
        bar = tqdm(desc=what, total=count, delay=2, leave=False, disable=not self.progress)
        with bar:
            for batch, outcome in zip(batches, in_order(tasks, self.threads), strict=True):
                outcomes.append(outcome)
                bar.update(len(batch))
                budget -= outcome.work + work * len(batch)
                # The clock starts after the first batch, which may have had to compile kernels.
                if self.time_limit is not None:
                    deadline = deadline or time.monotonic() + self.time_limit
                late = deadline is not None and time.monotonic() >= deadline
                if (late or budget < 0) and batch.stop < count:
                    why = (
                        "at `time_limit=`"
                        if late
                        else f"at its limit of work; `{option}=` lifts it"
                    )
                    self.notes.append(
                        f"The {what} stopped after {batch.stop:,} of {count:,}, {why}."
                    )
                    break
        return outcomes


def _batches(count: int, largest: int) -> Iterator[range]:
    """None is more than twice as long as all before it, so that a slow run can stop in time."""
    done = 0
    while done < count:
        size = max(1, min(2 * done, largest, count - done))
        yield range(done, done + size)
        done += size
