"""Which shards cover a study's replicates."""

import re
from pathlib import Path


def tile(replicates: int, size: int, folder: Path) -> list[range]:
    """Ranges that cover the replicates once. Those already counted in `folder` are reused.

    A replicate's data do not depend on its shard, so every tiling gives the same counts.
    """
    reach: dict[int, int] = {}
    for path in folder.glob("*.npz"):
        if match := re.fullmatch(r"(\d+)-(\d+)", path.stem):
            start, stop = map(int, match.groups())
            if reach.get(start, start) < stop <= replicates:
                reach[start] = stop
    shards, start = [], 0
    while start < replicates:
        stop = reach.get(start) or min(replicates, start - start % size + size)
        shards.append(range(start, stop))
        start = stop
    return shards
