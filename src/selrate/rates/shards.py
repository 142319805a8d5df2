"""A study as the workflow runs it: in shards of replicates, with files in between.

A file of data sets has the blocks of every point in turn, each a list of names and then its
arrays. A file of results has one array of scores, and then the tally.
"""

import operator
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from selrate.rates.tally import CELLS, METHODS, Tally
from selrate.studies.sharding import blocks, points
from selrate.studies.study import Study, SubsetStudy

if TYPE_CHECKING:
    import pandas as pd

    from selrate.rates.drawing import Draws

# For each of a study's parts, and each study into which that is `divided`, the files of results in
# the order of their replicates.
Shards = Mapping[str, Sequence[Sequence[Path]]]

# Each function imports what it alone needs: merging compiles nothing, and counting needs no pandas.


def write_shard(study: Study, seed: int, replicates: range, path: Path, threads: int = 1) -> None:
    """Draw the data sets of one of a study's parts."""
    from selrate.rates.drawing import drawing
    from selrate.support.parallel import in_order

    draws = (draw for one in points(study) for draw in drawing(one, seed, blocks(one, replicates)))
    with path.open("wb") as file:
        for block in in_order(draws, threads):
            for array in (np.array(list(block)), *block.values()):
                np.save(file, array)


def estimate_shard(
    study: Study, seed: int, replicates: range, data: Path | None, path: Path, threads: int = 1
) -> None:
    """Select in the data sets of one of a study's parts: the stored `data`, or drawn here."""
    from selrate.rates.engine import run

    stored = _stored(data) if data else None
    results = run(study, seed, replicates, threads, progress=True, stored=stored)
    tallies, scores = zip(*results, strict=True)
    with path.open("wb") as file:
        np.save(file, np.concatenate(scores))
        Tally.stacked(tallies, CELLS).save(file)


def _stored(path: Path) -> "Draws":
    with path.open("rb") as file:
        while True:
            yield {str(name): np.load(file) for name in np.load(file)}.copy


def merge_shards(study: Study, shards: Shards, tally_path: Path) -> "pd.DataFrame":
    """The table of rates. The whole study's tally is saved too."""
    from selrate.rates.tables import rate_table

    parts = [Tally.stacked(map(_total, shards[name]), CELLS) for name in study.parts]
    tally = Tally.stacked(parts, METHODS)
    tally.save(tally_path)
    return rate_table(study, tally)


def measure_shards(
    study: SubsetStudy, shards: Shards, kinds: Sequence[str]
) -> dict[str, "pd.DataFrame"]:
    """These of the study's other `tables`."""
    from selrate.rates.summaries import measure_tables

    parts = [_by_point(part, shards[name]) for name, part in study.parts.items()]
    return measure_tables(study, zip(*parts, strict=True), kinds)


def _by_point(part: SubsetStudy, divisions: Sequence[Sequence[Path]]) -> Iterator[np.ndarray]:
    """Each point's scores. A file has some replicates of one point, or of several in turn."""
    sizes = (scenario.point_rows for _, scenario in part.scenarios for _ in scenario.n)
    for paths in divisions:
        total = len(np.load(paths[0], "r"))
        start = 0
        while start < total:
            rows = slice(start, start + next(sizes))
            start = rows.stop
            yield np.concatenate([np.load(path, "r")[rows].copy() for path in paths], axis=1)


def _total(paths: Sequence[Path]) -> Tally:
    return reduce(operator.add, map(Tally.load, paths))
