"""How a study's work is divided: into points, and each point's replicates into blocks and shards.

Every replicate has its own stream, so none of these sizes affects a result.
"""

from selrate.model.study import CandidateStudy, Study, SubsetStudy

BLOCK_BYTES = 2_000_000
SHARD_BYTES = 256_000_000
SHARD_COST = 4e10  # about a minute
BATCHES = 10  # replicates are also counted by index modulo this, for resampling

# One case (0 in a subset study) at one n. All cells of a point share its data sets.
Point = tuple[int, int]


def points(study: Study) -> list[Point]:
    cases = len(study.cases) if isinstance(study, CandidateStudy) else 1
    return [(case, n) for case in range(cases) for n in study.n]


def blocks(study: Study, n: int, replicates: range) -> list[range]:
    """Pieces that fit in the processor's cache, and are brief enough to show progress."""
    step = max(1, int(min(BLOCK_BYTES / stored_bytes(study, n), 2e8 / cost(study, n))))
    return [replicates[i : i + step] for i in range(0, len(replicates), step)]


def shard_size(study: Study) -> int:
    """The most replicates that one job takes."""
    sizes = [n for _, n in points(study)]
    by_disk = SHARD_BYTES / sum(stored_bytes(study, n) for n in sizes)
    by_time = SHARD_COST / sum(cost(study, n) for n in sizes)
    size = max(1, int(min(by_disk, by_time)))
    return size - size % 10 ** max(len(str(size)) - 2, 0)


def stored_bytes(study: Study, n: int) -> int:
    """Of one data set, as it passes from generation to estimation."""
    if isinstance(study, SubsetStudy):
        if study.family != "linear":
            return 8 + n * (4 * study.width + 8 * len(study.truths))
        return 8 + 8 * (study.width + 1) * (study.width + 1 + n * study.cross_validates)
    rows = n * (study.cross_validates or not study.reduces)
    return 8 * (3 + sum(study.parameters(n)) + rows)


def cost(study: Study, n: int) -> float:
    """Roughly, the nanoseconds that one data set takes."""
    if isinstance(study, CandidateStudy):
        per_row = 2000 if study.has_logspline else 200 if study.family != "linear" else 20
        return 100 * len(study.criteria) + per_row * stored_bytes(study, n) / 8
    if study.family != "linear":
        return (n + 200) * row_cost(study)
    # The search branches on noise predictors, the more so the closer n is to p.
    searches = sum(
        12 * p * p * (1 + 0.35 * (p / n) ** 0.5) ** max(p - k - 12, 0) for p, k in study.cells
    )
    return searches * len(study.criteria) + n * row_cost(study)


def row_cost(study: SubsetStudy) -> float:
    """What each row adds to `cost`; nothing, if rows need not be drawn."""
    widths = [p for p, _ in study.cells]
    if study.family != "linear":
        return sum(30 * 1.3**p for p in widths)
    drawn = 0 if study.normal_design else study.width
    enumerated = sum(2**p * (1 + p / 6) for p in widths) * study.cross_validates
    return 6 * drawn + 15 * (study.errors != "normal") + enumerated
