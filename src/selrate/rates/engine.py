"""Runs a study's replicates, block by block."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from selrate.generate.data import Block
from selrate.generate.sampler import sampler
from selrate.rates.candidates import candidate_counter
from selrate.rates.scores import Scores
from selrate.rates.subsets import subset_counter
from selrate.rates.tally import Tally
from selrate.studies.sharding import Point, blocks, points
from selrate.studies.study import CandidateStudy, Study
from selrate.support.errors import Crash
from selrate.support.parallel import in_order
from selrate.support.progress import progress_bar
from selrate.support.schema import whole_number

# Gives a point's blocks in order, each as a function that any thread may call.
Source = Callable[[Point, list[range]], Iterator[Callable[[], Block]]]
Counter = Callable[[Block, range], tuple[Tally, Scores]]


def drawing(seed: int) -> Source:
    seed = whole_number("seed", seed)

    def source(point: Point, pieces: list[range]) -> Iterator[Callable[[], Block]]:
        sample = sampler(point, seed)
        return (partial(sample, piece) for piece in pieces)

    return source


def count_simulated(
    study: Study, seed: int, replicates: range, *, threads: int = 1, progress: bool = False
) -> Tally:
    """What each method picks in these replicates of each cell."""
    tallies = [
        Tally.stacked(
            [tally for tally, _ in run(part, replicates, drawing(seed), threads, progress)]
        )
        for part in study.parts.values()
    ]
    return Tally.stacked(tallies, methods=True)


def run(
    study: Study, replicates: range, source: Source, threads: int = 1, progress: bool = False
) -> Iterator[tuple[Tally, Scores]]:
    """Each point's tally and scores.

    The scores have a column a replicate, and the rows of `score` for each cell and method.
    """
    grid = points(study)

    def work(
        index: int, count: Counter, block: Callable[[], Block], piece: range
    ) -> tuple[int, Tally, Scores]:
        try:
            return index, *count(block(), piece)
        except SystemExit as error:
            # Left alone, sys.exit(0) would pass for success.
            raise Crash(f"a method or plugin called sys.exit({error.code!r})") from error

    def tasks() -> Iterator[Callable[[], tuple[int, Tally, Scores]]]:
        for index, point in enumerate(grid):
            count = _counter(point)
            pieces = blocks(point, replicates)
            for block, piece in zip(source(point, pieces), pieces, strict=True):
                yield partial(work, index, count, block, piece)

    with progress_bar(progress, total=len(replicates) * len(grid)) as advance:
        results = in_order(tasks(), whole_number("threads", threads, 1))
        for _, of_point in itertools.groupby(results, lambda result: result[0]):
            total = None
            scores = []
            for _, tally, scored in of_point:
                total = total + tally if total else tally
                scores.append(scored)
                advance(scored.shape[1])
            assert total
            yield total, np.hstack(scores)


def _counter(point: Point) -> Counter:
    if isinstance(study := point.study, CandidateStudy):
        return candidate_counter(study, study.cases[point.case], point.n)
    return subset_counter(study, point.n)
