"""Which shards cover a study's replicates."""

import re
from pathlib import Path


def shard_names(replicates: int, size: int, folder: Path) -> list[str]:
    """Ranges such as `0-500` that cover the replicates once. Those counted in `folder` are reused.

    A replicate's data do not depend on its shard, so every division gives the same counts.
    """
    reach: dict[int, int] = {}  # where the longest usable shard from each start stops
    for path in folder.glob("*.npy"):
        if match := re.fullmatch(r"(\d+)-(\d+)", path.stem):
            start, stop = map(int, match.groups())
            if reach.get(start, start) < stop <= replicates:
                reach[start] = stop
    names = []
    start = 0
    while start < replicates:
        next_multiple = (start // size + 1) * size
        stop = reach.get(start) or min(replicates, next_multiple)
        names.append(f"{start}-{stop}")
        start = stop
    return names


def replicates_of(name: str) -> range:
    return range(*map(int, name.split("-")))


def by_part(shards: list[Path]) -> dict[str, list[list[Path]]]:
    """For each part, the shards of each study into which it is `divided`.

    A folder's name is the part's, a dot, and a digest of the settings.
    """
    parts: dict[str, list[list[Path]]] = {}
    for path in shards:
        studies = parts.setdefault(path.parent.stem, [])
        if replicates_of(path.stem).start == 0:
            studies.append([])
        studies[-1].append(path)
    return parts
