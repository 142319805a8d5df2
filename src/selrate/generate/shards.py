"""A shard's file: the blocks of every point in turn, each a list of names and then its arrays."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from selrate.generate.data import Block
from selrate.generate.sampler import sampler
from selrate.model.sharding import blocks, points
from selrate.model.study import Study
from selrate.support.parallel import in_order


def write_shard(
    study: Study, seed: int, replicates: range, path: Path, *, threads: int = 1
) -> None:
    def tasks() -> Iterator[Callable[[], Block]]:
        for point in points(study):
            sample = sampler(study, point, seed)
            yield from (partial(sample, piece) for piece in blocks(study, point[1], replicates))

    with path.open("wb") as file:
        for block in in_order(tasks(), threads):
            for array in (np.array(list(block)), *block.values()):
                np.save(file, array)


def read_block(file: BinaryIO) -> Block:
    return {str(name): np.load(file) for name in np.load(file)}
