"""How often each method picked what."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from selrate.studies.methods import Method
from selrate.studies.sharding import BATCHES
from selrate.support.arrays import Flags, Ints, Keys
from selrate.support.errors import Crash

OUTCOMES = ("correct", "overfit", "underfit")
CORRECT, OVERFIT, UNDERFIT = range(3)
FAILED = -1
CELLS, METHODS = range(2)  # a tally's first axes


class Picks(NamedTuple):
    """What one method picked in one cell. Arrays have an entry for each data set of a block."""

    kind: Ints
    """The index of a named candidate or of one of the OUTCOMES; or FAILED."""
    failures: Mapping[int, str]
    """Why, by row."""
    separated: Flags | None
    boundary: Flags | None = None
    packed: Keys | None = None
    """The selected predictors of a subset study, as bits."""
    scores: Iterable[np.ndarray] = ()
    """The rows of `scores.score`, if the study has measures."""


class Tally(NamedTuple):
    """Counts of data sets, each shaped cells × methods × batches.

    Cells are in the order of the table of rates: by scenario, case, n, p and true model.
    Replicate r is in batch r mod 10, so that the batches can be resampled.
    """

    picks: Ints
    """With a last axis: the named candidates, or the OUTCOMES."""
    failed: Ints
    separated: Ints
    boundary: Ints
    """With an empty category, or a dispersion on the edge of its range. These, and the separated
    ones, are also counted among the picks."""
    first_failure: NDArray[np.object_]
    """Cells × methods × 2: which data set failed first and why, and the traceback if a user's
    function raised an exception there. Either may be None."""

    @classmethod
    def of(cls, picks: Sequence[Sequence[Picks]], kinds: int, replicates: range) -> Self:
        """From the picks of each cell and method."""
        picked = np.array([[one.kind for one in of_cell] for of_cell in picks])
        cells, methods, _ = picked.shape
        batch = np.arange(replicates.start, replicates.stop) % BATCHES

        # One call counts everything: each cell, method, batch and kind of pick has its own bin.
        size = BATCHES * (kinds + 1)
        starts = size * np.arange(cells * methods).reshape(cells, methods, 1)
        bins = starts + batch * (kinds + 1) + picked - FAILED
        counts = np.bincount(bins.ravel(), minlength=size * starts.size)
        counts = counts.reshape(cells, methods, BATCHES, -1)

        flagged = np.zeros((2, cells, methods, BATCHES), int)
        first = np.full((cells, methods, 2), None)
        for cell, method in np.ndindex(cells, methods):
            one = picks[cell][method]
            for totals, flags in zip(flagged, (one.separated, one.boundary), strict=True):
                if flags is not None:
                    totals[cell, method] = np.bincount(batch[flags], minlength=BATCHES)
            if one.failures:
                row, why = min(one.failures.items())
                traceback = getattr(why, "traceback", None)
                first[cell, method] = f"replicate {replicates[row]}: {why}", traceback
        return cls(counts[..., 1:], counts[..., 0], flagged[0], flagged[1], first)

    @property
    def correct(self) -> Ints:
        return self.picks[..., CORRECT]

    @property
    def replicates(self) -> Ints:
        return self.picks.sum(axis=-1) + self.failed

    def check_crashes(self, methods: Sequence[Method]) -> None:
        """In a whole study's tally: a function that never returned has a fault, not a rate."""
        for index, method in enumerate(methods):
            for failure, traceback in self.first_failure[:, index]:
                if traceback and not self.picks[:, index].any():
                    raise Crash(
                        f"the method {method.name!r} failed in every data set. "
                        f"In {failure}\n\n{traceback}"
                    )

    def __add__(self, later: "Tally") -> "Tally":  # type: ignore[override]
        """With later replicates of the same cells and methods."""
        has_failed = self.failed.any(axis=-1, keepdims=True)
        first = np.where(has_failed, self.first_failure, later.first_failure)
        return Tally._make([*map(np.add, self[:-1], later[:-1]), first])

    @classmethod
    def stacked(cls, tallies: Iterable["Tally"], axis: int) -> Self:
        """Of further CELLS, or of further METHODS."""
        return cls._make(np.concatenate(field, axis) for field in zip(*tallies, strict=True))

    def save(self, file: Path | BinaryIO) -> None:
        """A path must end in .npz."""
        # As text, since an array of objects would be pickled.
        np.savez_compressed(file, *self[:-1], json.dumps(self.first_failure.tolist()))

    @classmethod
    def load(cls, path: Path) -> Self:
        """A zip archive is read from its end, so the file may have other things before it."""
        with path.open("rb") as file, NpzFile(file) as stored:
            *counts, first = stored.values()
        return cls._make([*counts, np.array(json.loads(first.item()), object)])
