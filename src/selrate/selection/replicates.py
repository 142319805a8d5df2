"""Running a search on many data sets, within limits that count work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from selrate.generate.streams import Streams
from selrate.selection.limits import MOST_WORK, USUAL_WORK
from selrate.support.batches import in_batches
from selrate.support.progress import progress_bar

FEWEST = 100
_FEWEST_WORTH_SHOWING = 20
_BATCH_VALUES = 500_000
_BATCH_WORK = 5e8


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
        each = self.search_work + work
        count = asked
        limit = self.max_work
        budget = float("inf")
        if count is None:
            if each * _FEWEST_WORTH_SHOWING > MOST_WORK:
                self.notes.append(f"The {what} would be slow; `{option}=` asks for it.")
                return []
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
            for batch, outcome in batches:
                outcomes.append(outcome)
                advance(len(batch))
                budget -= outcome.work + work * len(batch)
                if budget < 0:
                    why = f"at its limit of work; `{option}=` lifts it"
                    break
        if batch.stop < count:
            self.notes.append(f"The {what} stopped after {batch.stop:,} of {count:,}, {why}.")
        return outcomes
