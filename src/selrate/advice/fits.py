"""What `select` needs of a family: to rank the subsets, to fit one, and to select again."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from selrate.advice.design import Design
from selrate.advice.subsets import Subsets
from selrate.generate.streams import Streams
from selrate.search.ranking import TIE
from selrate.support.arrays import Flags, Floats, Ints

# The user's data are one replicate, whose ties must not depend on the simulation's seed.
DATA_KEY = np.zeros(1, np.uint64)


@dataclass(frozen=True)
class Fit:
    """One model, fitted by maximum likelihood."""

    mask: int
    value: float
    """The criterion: −2·log-likelihood + penalty, or n·log(PRESS / n)."""
    deviance: float
    """RSS in a linear model."""
    intercept: float
    slopes: Floats
    """For every column of the standardised design; 0 for those that the model leaves out."""
    sigma: float | None = None
    separated: bool = False


class Selector(Protocol):
    design: Design
    subsets: Subsets

    @property
    def work(self) -> float:
        """A rough cost of one search, in the units of `limits`."""

    def best(self, places: int) -> list[Fit]:
        """The best eligible models of the data, best first."""

    def reselect(self, truth: Fit, streams: Streams) -> tuple[Ints, Flags]:
        """For a response drawn from `truth` by each stream: the best mask, and any separation."""


def in_order(fits: list[Fit]) -> list[Fit]:
    """Best first. Tied models stay in the search's order, which rounding does not decide."""
    return sorted(fits, key=lambda fit: round((fit.value - fits[0].value) / TIE))


def in_data_units(design: Design, columns: Flags) -> Floats:
    """The matrix that takes a model's intercept and slopes to the units of the data."""
    matrix = np.diag([1, *(1 / design.scale[columns])])
    matrix[0, 1:] = -design.centre[columns] / design.scale[columns]
    return matrix
