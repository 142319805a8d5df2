"""A study's data sets, block by block."""

from collections.abc import Callable, Iterator
from functools import partial

from selrate.generate.data import Block
from selrate.generate.sampler import sampler
from selrate.studies.sharding import Point, blocks
from selrate.support.schema import whole_number

# The blocks of each point in turn, each as a function that any thread may call.
Draws = Iterator[Callable[[], Block]]


def drawing(grid: list[Point], seed: int, replicates: range) -> Draws:
    for point in grid:
        sample = sampler(point, whole_number("seed", seed))
        for piece in blocks(point, replicates):
            yield partial(sample, piece)
