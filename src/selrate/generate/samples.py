"""A study's data sets as plain X and y."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from selrate.generate.data import Block
from selrate.generate.sampler import one_point, sampler
from selrate.studies.sharding import Point
from selrate.studies.study import DEFAULT_SEED, CandidateStudy, Study, SubsetStudy
from selrate.support.arrays import Floats
from selrate.support.errors import InputError
from selrate.support.schema import whole_number

_BLOCK_VALUES = 200_000


@dataclass(frozen=True)
class Sample:
    """One data set, as `samples` yields it."""

    x: Floats
    """n × columns, with no column of ones. Under named candidates, the one column x."""
    y: Floats
    beta: Floats | None
    """Each column's true coefficient. Named candidates have none."""
    replicate: int
    """Its index, from 0."""
    key: int
    """A user's method gets `numpy.random.default_rng(key)` with this data set."""


def samples(
    study: Study,
    n: int,
    *,
    seed: int = DEFAULT_SEED,
    start: int = 0,
    p: int | None = None,
    p_true: int | None = None,
    case: int = 0,
) -> Iterator[Sample]:
    """The very data sets that the study's methods see, one replicate after another.

    Parameters
    ----------
    study, n
        The study, and one sample size. If the study varies keys, take one of its `scenarios`.
    seed
        The study's.
    start
        The first replicate, such as the one that a `failure` names.
    p, p_true
        One of the study's, if it has several; by default, the largest.
    case
        Which of the cases of a study with named candidates, from 0.

    Yields
    ------
    Sample
        With `x`, `y` and `beta`.

    Examples
    --------
    >>> first = next(samples(SubsetStudy(n=50, p=3, beta=[2]), 50))
    >>> first.x.shape, first.y.shape, first.beta.tolist()
    ((50, 3), (50,), [2.0, 0.0, 0.0])
    """
    point = one_cell(study, n, p, p_true, case)
    if whole_number("start", start) >= study.replicates:
        raise InputError(f"`start=` counts from 0, and there are {study.replicates:,} replicates")
    columns = point.study.column_count() + 1 if isinstance(point.study, SubsetStudy) else 1
    point.study.check_rows(columns)
    sample = sampler(point, whole_number("seed", seed), plain=True)
    step = max(1, _BLOCK_VALUES // (point.n * columns))
    replicates = range(int(start), study.replicates)
    pieces = (replicates[i : i + step] for i in range(0, len(replicates), step))
    return (one for piece in pieces for one in _unpacked(point, sample(piece), piece))


def one_cell(study: Study, n: int, p: int | None, p_true: int | None, case: int = 0) -> Point:
    """The study narrowed to one n, p and true model, which changes none of their data sets."""
    point = one_point(study, n, case)
    if isinstance(narrow := point.study, CandidateStudy):
        return point
    p = narrow.width if p is None else p
    truths = [k for size, k in narrow.cells if size == p and p_true in (None, narrow.true_size(k))]
    if not truths:
        raise InputError(f"the study has no cell with `p=` {p} and `p_true=` {p_true or 'any'}")
    changes = {"p": p, "p_true": narrow.p_true and max(truths), "margins": narrow.margins[:p]}
    return point._replace(study=narrow.changed(**changes))


def _unpacked(point: Point, block: Block, replicates: range) -> Iterator[Sample]:
    study = point.study
    beta = None
    if isinstance(study, CandidateStudy):
        grid = study.cases[point.case].grid(point.n)
        x = np.broadcast_to(grid, (len(replicates), 1, point.n))
        y = block["y"]
    else:
        beta = study.coefficients(*study.cells[0])
        if study.is_linear:
            rows = block["rows"] + (block["means"][:, :, None] if "means" in block else 0)
            noise = study.error_scale(study.truths[0], point.n) * rows[:, 0]
            x = rows[:, 1:]
            y = np.add(study.intercept or 0, beta @ x) + noise
        else:
            x = block["x"]
            y = block["y"][:, 0]
    for row, replicate in enumerate(replicates):
        own = None if beta is None else beta.copy()
        yield Sample(np.array(x[row].T, float), y[row], own, replicate, int(block["keys"][row]))
