"""How often each method picked what."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from selrate.studies.methods import Method
from selrate.studies.sharding import BATCHES
from selrate.support.arrays import Flags, Ints
from selrate.support.errors import Crash

OUTCOMES = 3
CORRECT, OVERFIT, UNDERFIT = range(OUTCOMES)
_COUNTS = ("picks", "failed", "separated", "boundary")


class Failure(NamedTuple):
    replicate: int
    reason: str
    traceback: str
    """Empty unless a user's function raised an exception."""


@dataclass(frozen=True)
class Tally:
    """Counts of data sets, each shaped cells × methods × batches.

    Cells are in the order of the table of rates: by scenario, case, n, p and true model.
    Replicate r is in batch r mod 10, so that the batches can be resampled.
    """

    picks: Ints
    """With a last axis: the named candidates, or CORRECT, OVERFIT and UNDERFIT."""
    failed: Ints
    separated: Ints
    boundary: Ints
    """With an empty category, or a dispersion on the edge of its range. These, and the separated
    ones, are also counted among the picks."""
    failures: dict[tuple[int, int], Failure] = field(default_factory=dict)
    """By cell and method, the first."""

    @classmethod
    def of(
        cls,
        picks: NDArray[np.integer],
        kinds: int,
        replicates: range,
        failures: Mapping[tuple[int, int], Mapping[int, str]],
        separated: Mapping[tuple[int, int], Flags | None],
        boundary: Mapping[tuple[int, int], Flags | None],
    ) -> Self:
        """From picks shaped cells × methods × replicates. The rest are by cell and method."""
        cells, methods, _ = picks.shape
        batch = np.arange(replicates.start, replicates.stop) % BATCHES
        first = {}
        for place, reasons in failures.items():
            picks[place][list(reasons)] = kinds  # a failure is counted as one more kind of pick
            row = min(reasons)
            traceback = getattr(reasons[row], "traceback", "")
            first[place] = Failure(replicates[row], reasons[row], traceback)
        # One call counts everything: each cell, method, batch and kind of pick has its own bin.
        bins = (np.arange(cells * methods)[:, None] * BATCHES + batch) * (kinds + 1)
        counts = np.bincount(
            bins.ravel() + picks.ravel(), minlength=cells * methods * BATCHES * (kinds + 1)
        ).reshape(cells, methods, BATCHES, kinds + 1)
        flagged = np.zeros((2, cells, methods, BATCHES), np.int64)
        for totals, given in zip(flagged, (separated, boundary), strict=True):
            for place, flags in given.items():
                if flags is not None:
                    totals[place] = np.bincount(batch[flags], minlength=BATCHES)
        return cls(counts[..., :-1], counts[..., -1], flagged[0], flagged[1], first)

    @property
    def correct(self) -> Ints:
        return self.picks[..., CORRECT]

    @property
    def overfit(self) -> Ints:
        """A strict superset of the true model."""
        return self.picks[..., OVERFIT]

    @property
    def underfit(self) -> Ints:
        """A true predictor was missed."""
        return self.picks[..., UNDERFIT]

    @property
    def replicates(self) -> Ints:
        return self.picks.sum(axis=-1) + self.failed

    def failure(self, cell: int, method: int) -> str | None:
        """Which data set failed first, and why."""
        if (first := self.failures.get((cell, method))) is None:
            return None
        return f"replicate {first.replicate}: {first.reason}"

    def check_crashes(self, methods: Sequence[Method]) -> None:
        """In a whole study's tally: a function that never returned has a fault, not a rate."""
        for (_, index), first in self.failures.items():
            if first.traceback and not self.picks[:, index].any():
                raise Crash(
                    f"the method {methods[index].name!r} failed in every data set. "
                    f"In replicate {first.replicate}:\n\n{first.traceback.rstrip()}"
                )

    def __add__(self, other: Self) -> Self:
        """Of further replicates."""
        # Sorted downwards, the earliest failure of a place comes last, and is the one kept.
        both = [*self.failures.items(), *other.failures.items()]
        counts = {name: getattr(self, name) + getattr(other, name) for name in _COUNTS}
        return type(self)(**counts, failures=dict(sorted(both, reverse=True)))

    @classmethod
    def stacked(cls, tallies: Sequence[Self], *, methods: bool = False) -> Self:
        """Of further cells or, with `methods`, of further methods."""
        axis = int(methods)
        start = 0
        failures = {}
        for tally in tallies:
            for (cell, method), first in tally.failures.items():
                failures[(cell, method + start) if methods else (cell + start, method)] = first
            start += tally.failed.shape[axis]
        counts = {
            name: np.concatenate([getattr(t, name) for t in tallies], axis) for name in _COUNTS
        }
        return cls(**counts, failures=failures)

    def save(self, file: Path | BinaryIO) -> None:
        """A path must end in .npz."""
        failures = json.dumps(sorted(self.failures.items()))
        np.savez_compressed(
            file, failures=failures, **{name: getattr(self, name) for name in _COUNTS}
        )

    @classmethod
    def load(cls, file: Path | BinaryIO) -> Self:
        with np.load(file) as stored:
            listed = json.loads(stored["failures"].item())
            failures = {tuple(place): Failure(*first) for place, first in listed}
            return cls(**{name: stored[name] for name in _COUNTS}, failures=failures)
