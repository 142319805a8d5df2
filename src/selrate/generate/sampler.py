"""The sampler of any point of any study."""

from selrate.generate.candidates import candidate_sampler
from selrate.generate.data import Sampler
from selrate.generate.subsets import subset_sampler
from selrate.layout import Point
from selrate.study import Study, SubsetStudy


def sampler(study: Study, point: Point, seed: int) -> Sampler:
    case, n = point
    if isinstance(study, SubsetStudy):
        return subset_sampler(study, n, seed)
    return candidate_sampler(study, study.cases[case], n, seed)
