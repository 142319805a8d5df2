"""A study's data sets, block by block."""

from collections.abc import Callable, Iterator
from functools import partial

from selrate.generate.data import Block
from selrate.generate.sampler import sampler
from selrate.studies.sharding import Point
from selrate.support.schema import whole_number

# Blocks in turn, each as a function that any thread may call.
Draws = Iterator[Callable[[], Block]]


def drawing(point: Point, seed: int, pieces: list[range]) -> Draws:
    sample = sampler(point, whole_number("seed", seed))
    return (partial(sample, piece) for piece in pieces)
