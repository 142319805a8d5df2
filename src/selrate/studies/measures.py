"""Measures: each turns a method's selections into a number for each data set."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Flags, Floats
from selrate.support.registry import Registry


class Selected(Protocol):
    """What a measure can read of one method's work on a batch, and of the batch's scenario."""

    n: int
    beta: Floats
    """Each column's true coefficient."""
    sigma: float
    """What the errors are multiplied by, even where `snr` sets that."""
    scenario: Any
    """The study of this scenario alone, with its `design`, `rho`, `margins` and other keys."""
    x_mean: Floats
    x_covariance: Floats
    """Of the columns: under the law of X, or over a fixed X's rows."""
    truth: Flags
    """The predictors of the correct model: those with an effect, and any that are kept."""
    effects: Flags
    """The predictors with an effect."""

    selected: Flags
    """Data sets × predictors. All that follow have a row a data set too."""
    estimates: Floats
    """A dropped predictor's is 0. They are NaN where the refit failed, or has no finite estimate,
    and then so is what follows."""
    errors: Floats
    """Estimated minus true coefficients."""
    standard_errors: Floats
    """The refit's. NaN for a dropped predictor, and where the estimates are the method's own."""
    df: Floats
    """Their degrees of freedom: ∞ in a GLM."""
    model_error: Floats
    """The mean over X of (fitted − true linear predictor)²."""
    covered: Floats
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
    estimates
        Whether it rests on the estimates, which a table of replicates then lists too.
    ddof
        What is taken from the number of data sets, in the variance behind its standard error.
    median, relative_to
        What an entry of a study's `measures` sets: the median is reported in place of the mean;
        each value is divided by this method's in the same data set.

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
    among: str = "with a value"
    estimates: bool = False
    ddof: int = 1
    median: bool = False
    relative_to: str | None = None

    @property
    def is_single(self) -> bool:
        """Is it one plain mean or median, so that two methods' values have a paired difference?"""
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


def _false_discovery_rate(found: Selected) -> Floats:
    false = (found.selected & ~found.truth).sum(axis=1)
    return false / np.maximum(found.selected.sum(axis=1), 1)


def _relative_risk(found: Selected) -> Floats:
    """With no signal there is none. A multinomial model's Var(Xβ) is the mean of its logits'."""
    signal = np.vecdot(found.beta @ found.x_covariance, found.beta).mean()
    return found.model_error / (signal or np.nan)


# What a table of replicates lists beside the measures.
ESTIMATES = (
    Measure("estimate", "Estimate", lambda s: s.estimates, "coefficient"),
    Measure("se", "Standard error", lambda s: s.standard_errors, "coefficient"),
    Measure("df", "Degrees of freedom", lambda s: s.df),
)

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
        "false_discovery_rate",
        "False discovery rate",
        _false_discovery_rate,
        description="The mean share of noise among the predictors selected; 0 if there are none.",
        proportion=False,
        better="lower",
    ),
    Measure(
        "relative_risk",
        "Relative risk",
        _relative_risk,
        description="The model error over the variance of the true linear predictor.",
        proportion=False,
        better="lower",
        estimates=True,
    ),
    Measure(
        "model_error",
        "Model error",
        lambda s: s.model_error,
        estimates=True,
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
        estimates=True,
        each="coefficient",
        description="An estimate's mean error. A dropped predictor's estimate is 0.",
        proportion=False,
    ),
    Measure(
        "rmse",
        "RMSE",
        lambda s: s.errors**2,
        estimates=True,
        each="coefficient",
        root=True,
        description="An estimate's root mean squared error. A dropped predictor's estimate is 0.",
        proportion=False,
    ),
    Measure(
        "coverage",
        "Coverage of 95% intervals",
        lambda s: s.covered,
        estimates=True,
        ddof=0,  # the binomial error of Morris, White and Crowther (2019), and of rsimsum
        each="coefficient",
        description="How often a kept predictor's refitted 95% interval holds its coefficient.",
        proportion=True,
        among="that kept the predictor",
    ),
)
