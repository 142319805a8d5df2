"""How a study's work is divided: into points, and each point's replicates into blocks and shards.

Every replicate has its own stream, so none of these sizes affects a result.
"""

import math
from typing import NamedTuple

from selrate.studies.methods import BEST_SUBSET, Method
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.studies.variation import Labels
from selrate.support.limits import MAX_SHARDS

BLOCK_BYTES = 8_000_000  # smaller blocks are slower, since each has a fixed cost in Python
BLOCK_COST = 5e8  # costs are in nanoseconds, roughly
BLOCK_OF_PATHS = 500  # replicates, if a method may keep a whole path of models for each
SHARD_BYTES = 256_000_000
SHARD_COST = 4e10  # about a minute
TIMED_SHARD_COST = 1.2e11  # a method with `seconds` may take several just to load
BATCHES = 10  # replicates are also counted by index modulo this, for resampling


class Point(NamedTuple):
    """One scenario and case at one n. All cells and methods of a point share its data sets."""

    study: Study
    n: int
    case: int = 0
    labels: Labels = {}  # noqa: RUF012


def points(study: Study) -> list[Point]:
    return [
        Point(scenario, n, case, labels)
        for labels, scenario in study.scenarios
        for case in range(len(scenario.cases) if isinstance(scenario, CandidateStudy) else 1)
        for n in scenario.n
    ]


def blocks(point: Point, replicates: range) -> list[range]:
    """Pieces that fit in the processor's cache, and are brief enough to show progress."""
    study = point.study
    most = min(BLOCK_BYTES / _data_bytes(study, point.n), BLOCK_COST / cost(study, point.n))
    if isinstance(study, SubsetStudy) and not study.counts_only:
        most = min(most, BLOCK_OF_PATHS)
    step = max(1, int(most))
    return [replicates[i : i + step] for i in range(0, len(replicates), step)]


def stores_data(study: Study) -> bool:
    """Do its data sets pass through a file? Those of a grid of scenarios would fill a disk."""
    return not study.vary and not getattr(study, "listed_methods", ())


def divided(part: Study) -> list[tuple[Study, int]]:
    """The studies that one part's jobs run, and the most replicates that a job takes of each.

    That is the part itself, unless its method has `seconds`. Then each point is a study of its own,
    which stays the same whatever is added to the grid.
    """
    if not part.methods[0].seconds:
        return [(part, shard_size(part))]
    grid = points(part)
    # Jobs grow longer where there would be too many of them.
    least = math.ceil(part.replicates * len(grid) / MAX_SHARDS)
    alone = (point.study.model_copy(update={"n": (point.n,)}) for point in grid)
    return [(study, max(shard_size(study, TIMED_SHARD_COST), least)) for study in alone]


def shard_size(study: Study, most: float = SHARD_COST) -> int:
    """The replicates that cost about `most`, or fill a file."""
    by_disk = SHARD_BYTES / max(replicate_bytes(study), 1)
    by_time = most / sum(cost(point.study, point.n) for point in points(study))
    size = max(1, int(min(by_disk, by_time)))
    # Rounded down to two figures, for the sake of the files' names.
    unit = 10 ** max(len(str(size)) - 2, 0)
    return size - size % unit


def replicate_bytes(study: Study) -> int:
    """What one replicate of the whole grid writes: data sets, and its measures' values."""
    stored = stores_data(study)
    total = 0
    for scenario, n, *_ in points(study):
        total += stored * _data_bytes(scenario, n)
        if isinstance(scenario, SubsetStudy) and scenario.is_scored:
            total += 4 * scenario.point_rows  # in single precision
    return total


def _data_bytes(study: Study, n: int) -> int:
    """Of one data set, as `generate` describes it, with the 8 of its key."""
    if isinstance(study, CandidateStudy):
        coordinates = 2 + sum(study.parameters(n))
        rows = n * (study.cross_validates or not study.reduces)
        return 8 + 8 * (coordinates + rows)
    columns = study.column_count()
    if not study.is_linear:
        # X in single precision, and a y for each true model.
        return 8 + n * (4 * columns + 8 * len(study.truths))
    factor_width = min(columns + 1, n)
    return 8 + 8 * (columns + 1) * (factor_width + n * study.needs_rows)


def cost(study: Study, n: int) -> float:
    """Roughly, the nanoseconds that one data set takes.

    The numbers here and below only approximate timings. A poor one makes jobs too long or too
    short, and changes no study's rates. It does set how many replicates a plan can afford.
    """
    if isinstance(study, CandidateStudy):
        per_value = 20 if study.is_linear else 200
        if study.has_logspline:
            per_value = 2000
        return 100 * len(study.criteria) + per_value * _data_bytes(study, n) / 8
    methods = study.methods
    if not study.is_linear:
        # Criteria share one search.
        exact = [method for method in methods if method.is_exact]
        methods = (*exact[:1], *(method for method in methods if not method.is_exact))
    total = sum(_selecting(study, m, n, p, truth) for p, truth in study.cells for m in methods)
    if study.is_scored:
        refitting = sum(5 * min(n, p) ** 3 + p * p + 500 for p, _ in study.cells)
        total += len(methods) * refitting
    return total + n * _drawing(study, n)


def _drawing(study: SubsetStudy, n: int) -> float:
    """For each row. Normal predictors need not be drawn, unless a method reads the rows."""
    columns = study.column_count() * (study.needs_rows or not study.normal_design)
    if study.fixed_design and not study.needs_rows:
        return 15 + columns / 2
    products = min(columns, n) if study.independent else columns
    return (6 + products / 4) * columns + 15 * (study.errors != "normal")


def _selecting(study: SubsetStudy, method: Method, n: int, p: int, truth: int) -> float:
    """For one method in one cell."""
    if method.seconds:
        return 1e9 * method.seconds
    fits = 1 + (method.folds or 0)  # the whole data set, and each fold's training set
    if method.python:
        return method.searcher.work(n, p)
    if method.search != BEST_SUBSET:
        return method.work(n, p, study.response_family)
    if not study.is_linear:
        family = study.response_family
        per_row = 15 * p * max(p / 22, 1) ** 5 * (3 if family.nuisance else 1)
        return fits * (n + 200) * per_row * family.linear_predictors**2
    if method.is_exact and method.cross_validates:
        return n * 2**p * (1 + p / 6)  # every subset is scored
    # The search branches on noise predictors, the more so the closer n is to p.
    levels = min(max(p - truth - 12, 0), 28)
    branching = (1 + 0.35 * (p / n) ** 0.5) ** levels
    is_wide_and_long = p > 40 and n >= 4 * p
    search = p**3 * (1 + branching / 50) if is_wide_and_long else 12 * p * p * branching
    if method.folds:
        return search * (fits * p)  # the best subset of each size
    return search
