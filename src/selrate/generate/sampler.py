"""The sampler of any point of any study."""

from selrate.generate.candidates import candidate_sampler
from selrate.generate.data import Block, Sampler
from selrate.generate.subsets import subset_sampler
from selrate.studies.sharding import Point
from selrate.studies.study import DEFAULT_SEED, Study, SubsetStudy
from selrate.support.errors import InputError
from selrate.support.schema import whole_number


def sampler(point: Point, seed: int, *, plain: bool = False) -> Sampler:
    """With `plain`, blocks have the rows just as they were drawn, whatever the methods need."""
    if isinstance(study := point.study, SubsetStudy):
        return subset_sampler(study, point.n, seed, rows=plain, mend=not plain)
    return candidate_sampler(study, study.cases[point.case], point.n, seed, rows=plain)


def one_point(study: Study, n: int, case: int = 0) -> Point:
    """For the functions that look at single data sets."""
    if study.vary:
        raise InputError(
            f"the study varies {', '.join(study.varied)}; take one of `study.scenarios`, or "
            f"name a value with study.changed({study.varied[0]}=…)"
        )
    if whole_number("case", case) >= (cases := len(getattr(study, "cases", [None]))):
        raise InputError(f"`case=` counts from 0, and the study has {cases}")
    return Point(study.changed(n=whole_number("n", n)), int(n), int(case))


def draw(
    study: Study, n: int, *, case: int = 0, replicates: int = 1, seed: int = DEFAULT_SEED
) -> Block:
    """The study's first data sets, in the reduced form that the exact search reads.

    For plain X and y, use `samples`.

    Parameters
    ----------
    study, n
        The study, and one sample size.
    case
        Which of the cases of a study with named candidates, from 0.
    replicates, seed
        How many data sets, and the study's seed.

    Returns
    -------
    dict
        Arrays with a row a replicate. A linear subset study has `factor`, the Cholesky factor of
        the Gram matrix of [ε, X]. Its `rows`, if a method needs them, are those columns: the
        first is ε and not y, and all are centred if models have an intercept.

    Examples
    --------
    >>> draw(SubsetStudy(n=50, p=3, beta=[1]), 50, replicates=2)["factor"].shape
    (2, 4, 4)
    """
    sample = sampler(one_point(study, n, case), whole_number("seed", seed))
    return sample(range(whole_number("replicates", replicates, 1)))
