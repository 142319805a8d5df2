"""How a study's work is divided: into points, and each point's replicates into blocks and shards.

Every replicate has its own stream, so none of these sizes affects a result.
"""

import math
from typing import NamedTuple

from selrate.studies.methods import BEST_SUBSET, Method
from selrate.studies.study import CandidateStudy, Study, SubsetStudy
from selrate.studies.variation import Labels

BLOCK_BYTES = 2_000_000
GLM_BLOCK_BYTES = 8_000_000  # fits take data sets one at a time, and each call has a fixed cost
SHARD_BYTES = 256_000_000
SHARD_COST = 4e10  # about a minute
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
    study, n = point.study, point.n
    # A method may keep a whole path of models for each data set.
    most = math.inf if getattr(study, "counts_only", True) else 500
    size = BLOCK_BYTES if study.is_linear else GLM_BLOCK_BYTES
    step = max(1, int(min(size / _data_bytes(study, n), 2e8 / cost(study, n), most)))
    return [replicates[i : i + step] for i in range(0, len(replicates), step)]


def stores_data(study: Study) -> bool:
    """Do its data sets pass through a file? Those of a grid of scenarios would fill a disk."""
    return not study.vary and not getattr(study, "listed_methods", ())


def shard_size(study: Study) -> int:
    """The most replicates that one job takes."""
    by_disk = SHARD_BYTES / max(replicate_bytes(study), 1)
    by_time = SHARD_COST / sum(cost(point.study, point.n) for point in points(study))
    size = max(1, int(min(by_disk, by_time)))
    return size - size % 10 ** max(len(str(size)) - 2, 0)


def replicate_bytes(study: Study) -> int:
    """What one replicate of the whole grid writes: data sets, and its measures' values."""
    stored, total = stores_data(study), 0
    for scenario, n, *_ in points(study):
        total += stored * _data_bytes(scenario, n)
        if isinstance(scenario, SubsetStudy) and scenario.measures:
            total += 4 * scenario.point_rows
    return total


def _data_bytes(study: Study, n: int) -> int:
    if isinstance(study, CandidateStudy):
        rows = n * (study.cross_validates or not study.reduces)
        return 8 * (3 + sum(study.parameters(n)) + rows)
    columns = study.column_count()
    if not study.is_linear:
        return 8 + n * (4 * columns + 8 * len(study.truths))
    return 8 + 8 * (columns + 1) * (min(columns + 1, n) + n * study.needs_rows)


def cost(study: Study, n: int) -> float:
    """Roughly, the nanoseconds that one data set takes."""
    if isinstance(study, CandidateStudy):
        per_row = 2000 if study.has_logspline else 200 if not study.is_linear else 20
        return 100 * len(study.criteria) + per_row * _data_bytes(study, n) / 8
    methods = study.methods
    if not study.is_linear:
        # Criteria share one search.
        methods = (*[m for m in methods if m.is_exact][:1], *(m for m in methods if not m.is_exact))
    selecting = sum(_selecting(study, m, n, p, k) for p, k in study.cells for m in methods)
    if study.measures:
        selecting += len(methods) * sum(5 * min(n, p) ** 3 + p * p + 500 for p, _ in study.cells)
    return selecting + n * _drawing(study, n)


def _drawing(study: SubsetStudy, n: int) -> float:
    columns = study.column_count() * (study.needs_rows or not study.normal_design)
    if study.fixed_design and not study.needs_rows:
        return 15 + columns / 2
    products = min(columns, n) if study.independent else columns
    return (6 + products / 4) * columns + 15 * (study.errors != "normal")


def _selecting(study: SubsetStudy, method: Method, n: int, p: int, truth: int) -> float:
    fits, linear = 1 + (method.folds or 0), study.is_linear
    if method.search != BEST_SUBSET:
        fits = 1 + n if method.cross_validates and not method.folds else fits
        work = method.searcher.work(n, p)
        if method.python:
            return work
        return (
            fits * work + n * p * p * bool(method.folds) if linear else fits * work * (n + 50) / 8
        )
    if not linear:
        family = study.response_family
        searched = 15 * p * max(p / 22, 1) ** 5 * (3 if family.nuisance else 1)
        return fits * (n + 200) * searched * family.linear_predictors**2
    if method.is_exact and method.cross_validates:
        return n * 2**p * (1 + p / 6)
    # The search branches on noise predictors, the more so the closer n is to p.
    branching = (1 + 0.35 * (p / n) ** 0.5) ** min(max(p - truth - 12, 0), 28)
    search = p**3 * (1 + branching / 50) if n >= 4 * p > 160 else 12 * p * p * branching
    return search * (fits * p if method.folds else 1)
