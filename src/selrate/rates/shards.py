"""A study as the workflow runs it: in shards of replicates, with files in between.

A file of data sets has the blocks of every point in turn, each a list of names and then its
arrays. A file of results has one array of scores, and then the tally.
"""

import functools
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from selrate.rates.tally import Tally
from selrate.studies.sharding import Point, blocks, points
from selrate.studies.study import Study, SubsetStudy

if TYPE_CHECKING:
    import pandas as pd

# For each of a study's parts, its files of results in the order of their replicates.
Shards = Mapping[str, Sequence[Path]]

# Each function imports what it alone needs: merging compiles nothing, and counting needs no pandas.


def write_shard(study: Study, seed: int, replicates: range, path: Path, threads: int = 1) -> None:
    """Draw the data sets of one of a study's parts."""
    from selrate.generate.sampler import sampler
    from selrate.support.parallel import in_order

    def tasks() -> Iterator[Callable[[], dict]]:
        for point in points(study):
            sample = sampler(point, seed)
            yield from (functools.partial(sample, piece) for piece in blocks(point, replicates))

    with path.open("wb") as file:
        for block in in_order(tasks(), threads):
            for array in (np.array(list(block)), *block.values()):
                np.save(file, array)


def estimate_shard(
    study: Study, seed: int, replicates: range, data: Path | None, path: Path, threads: int = 1
) -> None:
    """Select in the data sets of one of a study's parts: the stored `data`, or drawn here."""
    from selrate.rates.engine import drawing, run

    if data is None:
        results = list(run(study, replicates, drawing(seed), threads, progress=True))
    else:
        with data.open("rb") as stored:

            def read(point: Point, pieces: list[range]) -> Iterator[Callable[[], dict]]:
                for _ in pieces:
                    yield {str(name): np.load(stored) for name in np.load(stored)}.copy

            results = list(run(study, replicates, read, threads, progress=True))
    with path.open("wb") as file:
        np.save(file, np.concatenate([scores for _, scores in results]))
        Tally.stacked([tally for tally, _ in results]).save(file)


def merge_shards(study: Study, shards: Shards, tally_path: Path) -> "pd.DataFrame":
    """The table of rates. The whole study's tally is saved too."""
    from selrate.rates.tables import rate_table

    parts = [functools.reduce(operator.add, map(_tally, shards[name])) for name in study.parts]
    tally = Tally.stacked(parts, methods=True)
    tally.save(tally_path)
    return rate_table(study, tally)


def measure_shards(study: SubsetStudy, shards: Shards) -> dict[str, "pd.DataFrame"]:
    """The study's other `tables`, by kind."""
    from selrate.rates.summaries import measure_tables

    def by_point(part: SubsetStudy, paths: Sequence[Path]) -> Iterator[np.ndarray]:
        start = 0
        for scenario, *_ in points(part):
            assert isinstance(scenario, SubsetStudy)
            rows = slice(start, start + scenario.point_rows)
            start = rows.stop
            yield np.concatenate([np.load(path, "r")[rows].copy() for path in paths], axis=1)

    parts = [by_point(part, shards[name]) for name, part in study.parts.items()]
    return measure_tables(study, zip(*parts, strict=True))


def _tally(path: Path) -> Tally:
    scores = np.load(path, "r")  # mapped and not read, only to find where it ends
    with path.open("rb") as file:
        file.seek(scores.offset + scores.nbytes)
        return Tally.load(file)
