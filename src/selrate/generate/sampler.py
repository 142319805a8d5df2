"""The sampler of any point of any study."""

from selrate.generate.candidates import candidate_sampler
from selrate.generate.data import Block, Sampler
from selrate.generate.subsets import subset_sampler
from selrate.model.sharding import Point
from selrate.model.study import DEFAULT_SEED, Study, SubsetStudy


def sampler(study: Study, point: Point, seed: int) -> Sampler:
    case, n = point
    if isinstance(study, SubsetStudy):
        return subset_sampler(study, n, seed)
    return candidate_sampler(study, study.cases[case], n, seed)


def draw(
    study: Study, n: int, *, case: int = 0, replicates: int = 1, seed: int = DEFAULT_SEED
) -> Block:
    """The study's first data sets at this n, as the search sees them: an array a row a replicate.

    These are sufficient statistics where they exist. With `cv` among the criteria, rows come too.
    """
    return sampler(study.changed(n=n), (case, n), seed)(range(replicates))
