"""Running a search on many data sets, within limits that count work."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from selrate.generate.streams import Streams
from selrate.selection.limits import MOST_WORK, USUAL_WORK
from selrate.support.batches import in_batches
from selrate.support.progress import progress_bar

FEWEST = 100
_FEWEST_WORTH_SHOWING = 20
_BATCH_VALUES = 500_000
_BATCH_WORK = 5e8


Outcome = TypeVar("Outcome")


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
    notes: list[str]

    def run(
        self,
        task: Callable[[Streams, float], tuple[list[Outcome], float]],
        labels: list[str | int | float],
        *,
        what: str,
        option: str,
        asked: int | None,
        usual: int,
        work: float,
        values: int,
    ) -> tuple[list[Outcome], int]:
        """All the batches' outcomes, and how many data sets were drawn.

        `task(streams, max_work)` gives a batch's outcomes and what its searches took. A data set
        holds `values` numbers, and costs `work` beside its search. A run that ends early equals a
        run that asked for so many.
        """
        each = self.search_work + work
        count = asked
        limit = self.max_work
        budget = math.inf
        if count is None:
            if each * _FEWEST_WORTH_SHOWING > MOST_WORK:
                self.notes.append(f"The {what} would be slow; `{option}=` asks for it.")
                return [], 0
            count = max(min(int(USUAL_WORK / each), usual), FEWEST)
            budget = MOST_WORK
            limit = min(limit, MOST_WORK / 4)
        batches = in_batches(
            lambda batch: task(Streams.open(self.seed, labels, batch), limit),
            range(count),
            largest=int(min(_BATCH_VALUES / values, _BATCH_WORK / each)),
            threads=self.threads,
            seconds=self.time_limit,
        )
        outcomes = []
        why = "at `time_limit=`"
        with progress_bar(self.progress, desc=what, total=count) as advance:
            for batch, (found, spent) in batches:
                outcomes += found
                advance(len(batch))
                budget -= spent + work * len(batch)
                if budget < 0:
                    why = f"at its limit of work; `{option}=` lifts it"
                    break
        if batch.stop < count:
            self.notes.append(f"The {what} stopped after {batch.stop:,} of {count:,}, {why}.")
        return outcomes, batch.stop
