"""Runs a study's replicates, block by block."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from selrate.generate.data import Block
from selrate.rates.candidates import candidate_picker
from selrate.rates.drawing import Draws, drawing
from selrate.rates.scores import Scores
from selrate.rates.subsets import subset_picker
from selrate.rates.tally import CELLS, METHODS, OUTCOMES, Picks, Tally
from selrate.studies.sharding import Point, blocks, points
from selrate.studies.study import CandidateStudy, Study
from selrate.support.errors import Crash
from selrate.support.parallel import in_order
from selrate.support.progress import progress_bar
from selrate.support.schema import whole_number

# From a block to the picks of each cell and method.
Picker = Callable[[Block], list[list[Picks]]]


def count_simulated(
    study: Study, seed: int, replicates: range, *, threads: int = 1, progress: bool = False
) -> Tally:
    """What each method picks in these replicates of each cell."""
    runs = (run(part, seed, replicates, threads, progress) for part in study.parts.values())
    of_parts = [Tally.stacked((tally for tally, _ in results), CELLS) for results in runs]
    return Tally.stacked(of_parts, METHODS)


def run(
    part: Study,
    seed: int,
    replicates: range,
    threads: int,
    progress: bool,
    stored: Draws | None = None,
) -> Iterator[tuple[Tally, Scores]]:
    """Each point's tally and scores, for one of a study's `parts`.

    The scores have a column a replicate, and the rows of `score` for each method and cell.
    `stored` gives the blocks of every point in turn. Without it, they are drawn here.
    """
    grid = points(part)
    kinds = len(part.candidates if isinstance(part, CandidateStudy) else OUTCOMES)

    def count(pick: Picker, draw: Callable[[], Block], piece: range) -> tuple[range, Tally, Scores]:
        try:
            picks = pick(draw())
        except SystemExit as error:
            # Left alone, sys.exit(0) would pass for success.
            raise Crash(f"a method or plugin called sys.exit({error.code!r})") from error
        by_method = zip(*picks, strict=True)
        rows = [row for of_method in by_method for one in of_method for row in one.scores]
        scores = np.array(rows, np.float32).reshape(-1, len(piece))
        return piece, Tally.of(picks, kinds, piece), scores

    def tasks() -> Iterator[Callable[[], tuple[range, Tally, Scores]]]:
        for point in grid:
            pick = picker(point)
            pieces = blocks(point, replicates)
            draws = stored or drawing(point, seed, pieces)
            yield from (partial(count, pick, next(draws), piece) for piece in pieces)

    with progress_bar(progress, total=len(replicates) * len(grid)) as advance:
        for piece, tally, scored in in_order(tasks(), whole_number("threads", threads, 1)):
            if piece.start == replicates.start:
                total = tally
                scores = []
            else:
                total += tally
            scores.append(scored)
            advance(len(piece))
            if piece.stop == replicates.stop:
                yield total, np.hstack(scores)


def picker(point: Point) -> Picker:
    if isinstance(study := point.study, CandidateStudy):
        return candidate_picker(study, study.cases[point.case], point.n)
    return subset_picker(study, point.n)
