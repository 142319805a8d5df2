"""Runs a study's replicates: in one go, or as the workflow does, with a file in between."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from tqdm import tqdm

from selrate.generate.data import Block, Sampler
from selrate.generate.sampler import sampler
from selrate.generate.shards import read_block
from selrate.model.sharding import Point, blocks, points
from selrate.model.study import Study
from selrate.rates.counts import Counter, counter
from selrate.support.arrays import Ints
from selrate.support.parallel import in_order

# Gives a point's blocks in order, each as a function that any thread may call.
Source = Callable[[Point, list[range]], Iterator[Callable[[], Block]]]


def count_simulated(
    study: Study, seed: int, replicates: range, *, threads: int = 1, progress: bool = False
) -> Ints:
    """Counts shaped points × cells × criteria × batches × outcomes."""

    def source(point: Point, pieces: list[range]) -> Iterator[Callable[[], Block]]:
        sample: Sampler = sampler(study, point, seed)
        return (partial(sample, piece) for piece in pieces)

    return _count(study, replicates, source, threads, progress)


def count_shard(study: Study, path: Path, replicates: range, *, threads: int = 1) -> Ints:
    """The same counts, from the data sets that `write_shard` stored."""
    with path.open("rb") as file:

        def source(point: Point, pieces: list[range]) -> Iterator[Callable[[], Block]]:
            return (read_block(file).copy for _ in pieces)

        return _count(study, replicates, source, threads, progress=True)


def _count(study: Study, replicates: range, source: Source, threads: int, progress: bool) -> Ints:
    def run(
        point: Point, count: Counter, block: Callable[[], Block], piece: range
    ) -> tuple[Point, int, Ints]:
        return point, len(piece), count(block(), piece)

    def tasks() -> Iterator[Callable[[], tuple[Point, int, Ints]]]:
        for point in points(study):
            count, pieces = counter(study, point), blocks(study, point[1], replicates)
            for block, piece in zip(source(point, pieces), pieces, strict=True):
                yield partial(run, point, count, block, piece)

    totals: dict[Point, Ints] = {}
    total = len(replicates) * len(points(study))
    with tqdm(
        total=total,
        unit=" data sets",
        delay=2,
        mininterval=0.2 if sys.stderr.isatty() else 10,
        leave=False,
        disable=not progress,
    ) as bar:
        for point, done, counts in in_order(tasks(), threads):
            totals[point] = totals.get(point, 0) + counts
            bar.update(done)
    return np.array(list(totals.values()))
