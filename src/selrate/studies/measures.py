"""Measures: each turns a method's selections into a number for each data set."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Flags, Floats
from selrate.support.registry import Registry


class Selected(Protocol):
    """What a measure can read of one method's work on a batch. Arrays have a row a data set."""

    @property
    def selected(self) -> Flags:
        """Data sets × predictors."""

    @property
    def truth(self) -> Flags:
        """The predictors of the correct model: those with an effect, and any that are kept."""

    @property
    def effects(self) -> Flags:
        """The predictors with an effect."""

    @property
    def errors(self) -> Floats:
        """Estimated minus true coefficients. A dropped predictor's estimate is 0.

        These three are NaN where the refit failed, or has no finite estimate.
        """

    @property
    def model_error(self) -> Floats:
        """The mean over X of (fitted − true linear predictor)²."""

    @property
    def covered(self) -> Floats:
        """1 where the refitted model's 95% interval holds the true coefficient; NaN if dropped."""


class LeftOut(IntEnum):
    """Why a data set has no value of a measure."""

    NOT = 0
    SEPARATED = 1
    METHOD_FAILED = 2
    TOO_WIDE = 3
    NOT_CONVERGED = 4


@dataclass(frozen=True)
class Measure:
    """One way to score a selection. A study reports its mean, with a Monte Carlo standard error.

    Parameters
    ----------
    name, label
        What configs and exhibits call it.
    value
        A function of a `Selected`, which returns a number for each data set. NaN leaves a data
        set out.
    each
        If it has a number for each `predictor` or `coefficient`: NAME_1, NAME_2, ….
    root
        Whether the square root of the mean is reported.
    description
        One sentence, for the report.
    proportion
        Whether its values are 0 or 1, so that its mean gets Wilson's interval. By default, that
        is so in each cell in which they were.
    better
        `higher` or `lower`, if either is. The report then says which method leads.
    among
        Which data sets it counts, if it leaves some out: "only the data sets …".

    Examples
    --------
    >>> import selrate
    >>> empty = Measure("empty", "Nothing selected", lambda s: ~s.selected.any(axis=1))
    >>> _ = selrate.MEASURES.register(empty)
    >>> study = selrate.SubsetStudy(n=50, p=4, beta=[5], measures=["empty"], replicates=100)
    >>> selrate.evaluate(study).measures.query("measure == 'empty'").value.tolist()
    [0.0, 0.0]
    """

    name: str
    label: str
    value: Callable[[Selected], ArrayLike]
    each: Literal["predictor", "coefficient"] | None = None
    root: bool = False
    description: str = ""
    proportion: bool | None = None
    better: Literal["higher", "lower"] | None = None
    among: str = "in which it has a value"

    @property
    def is_single(self) -> bool:
        """Is it one plain mean, so that two methods' values have a paired difference?"""
        return not (self.each or self.root)

    def row_names(self, owners: list[int]) -> list[str]:
        """Its rows in the table of measures, given each coefficient's predictor, from 0."""
        if self.each is None:
            return [self.name]
        sizes = Counter(owners)
        seen = Counter[int]()
        if self.each == "predictor":
            return [f"{self.name}_{j + 1}" for j in sizes]
        names = []
        for j in owners:
            # A predictor's several coefficients are numbered as in a list of them in `beta`.
            seen[j] += 1
            names.append(f"{self.name}_{j + 1}" + f".{seen[j]}" * (sizes[j] > 1))
        return names


CORRECT = Measure(
    "correct",
    "Correct selection rate",
    lambda s: np.all(s.selected == s.truth, 1),
    description="The share of data sets in which exactly the true predictors are selected.",
    proportion=True,
    better="higher",
)

MEASURES = Registry[Measure](
    "measure",
    CORRECT,
    Measure(
        "size",
        "Predictors selected",
        lambda s: s.selected.sum(axis=1),
        description="The mean number of predictors selected.",
        proportion=False,
    ),
    Measure(
        "true_positives",
        "True positives",
        lambda s: (s.selected & s.effects).sum(axis=1),
        description="The mean number of true predictors selected.",
        proportion=False,
        better="higher",
    ),
    Measure(
        "false_positives",
        "False positives",
        lambda s: (s.selected & ~s.truth).sum(axis=1),
        description="The mean number of noise predictors selected.",
        proportion=False,
        better="lower",
    ),
    Measure(
        "model_error",
        "Model error",
        lambda s: s.model_error,
        description="The mean over X of (fitted − true linear predictor)².",
        proportion=False,
        better="lower",
    ),
    Measure(
        "inclusion",
        "Inclusion rate",
        lambda s: s.selected,
        each="predictor",
        description="The share of data sets in which a predictor is selected.",
        proportion=True,
    ),
    Measure(
        "bias",
        "Bias",
        lambda s: s.errors,
        each="coefficient",
        description="An estimate's mean error. A dropped predictor's estimate is 0.",
        proportion=False,
    ),
    Measure(
        "rmse",
        "RMSE",
        lambda s: s.errors**2,
        each="coefficient",
        root=True,
        description="An estimate's root mean squared error. A dropped predictor's estimate is 0.",
        proportion=False,
    ),
    Measure(
        "coverage",
        "Coverage of 95% intervals",
        lambda s: s.covered,
        each="coefficient",
        description="How often a kept predictor's refitted 95% interval holds its coefficient.",
        proportion=True,
        among="that kept the predictor",
    ),
)
