"""The values of λ at which a path is fitted, and where it ends early.

The lasso and the elastic net follow glmnet (Friedman et al. 2010), and SCAD and MCP follow ncvreg
(Breheny and Huang 2011).
"""

import math
from typing import NamedTuple, Self

from selrate.families import Family
from selrate.support.arrays import Floats
from selrate.support.jit import kernel

POINTS = 100
_FEWEST_POINTS = 5
# For each family, glmnet's `lag`, `least_gain` and `relative`.
_GLMNET = {
    "linear": (1, 1e-5, True),
    "logistic": (1, 1e-5, False),
    "binomial": (1, 1e-5, False),
    "poisson": (4, 1e-4, True),
}


class Grid(NamedTuple):
    """Gains and what is explained are shares of the null deviance."""

    ratio: float = 0.0
    """The last λ over the first. With 0, the solver is given the λs, up to the first NaN."""
    saturated: float = 0.0
    """A fit that leaves less than this unexplained is past the end: see `path._follow`."""
    most_explained: float = math.inf
    """A fit that explains more is the last."""
    lag: int = 1
    least_gain: float = -math.inf
    """So is one that gains less than this on the fit `lag` points before it."""
    relative: bool = False
    """Whether the gain is measured against what the fit explains."""

    @classmethod
    def of_glmnet(cls, family: Family, n: int, p: int) -> Self:
        return cls(1e-2 if n < p else 1e-4, 0.0, 0.999, *_GLMNET[family.name])

    @classmethod
    def of_ncvreg(cls, family: Family, n: int, p: int) -> Self:
        return cls(1e-3 if n > p else 0.05, 0.0 if family.least_squares else 0.02)

    @property
    def in_a_fold(self) -> "Grid":
        """A training set is fitted at all of the whole data's λs."""
        return Grid(saturated=self.saturated)


@kernel
def lay_out(grid: Grid, lambdas: Floats, largest: float) -> None:
    """Evenly spaced on the log scale, from the least λ at which no column has entered."""
    step = grid.ratio ** (1 / (len(lambdas) - 1))
    for k in range(len(lambdas)):
        lambdas[k] = largest
        largest *= step


@kernel
def is_last(grid: Grid, deviances: Floats, k: int, null: float) -> bool:
    if k + 1 < _FEWEST_POINTS:
        return False
    explained = 1 - deviances[k] / null
    gain = (deviances[k - grid.lag] - deviances[k]) / null
    least_gain = grid.least_gain * (explained if grid.relative else 1.0)
    return explained > grid.most_explained or gain < least_gain
