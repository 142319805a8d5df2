"""glmnet's grid of λ, and its rules for ending a path early (Friedman et al. 2010).

A solver is given `lambdas`, a row a data set, and a `ratio`. If the ratio is positive it fills the
rows in, and may end early. If it is GIVEN, it solves at each λ up to the first NaN.
"""

from selrate.support.arrays import Floats
from selrate.support.jit import kernel

LINEAR, BINOMIAL, POISSON = 0, 1, 2
POINTS = 100
GIVEN = 0.0


def grid_ratio(n: int, p: int) -> float:
    """The last λ over the first."""
    return 1e-2 if n < p else 1e-4


@kernel
def fill_grid(grid: Floats, largest: float, ratio: float) -> None:
    """Evenly spaced on the log scale, from the least λ at which no column has entered."""
    step = ratio ** (1 / (len(grid) - 1))
    for k in range(len(grid)):
        grid[k], largest = largest, largest * step


@kernel
def path_ends(family: int, deviances: Floats, k: int, null: float) -> bool:
    """Whether point k explains almost all of the null deviance, or hardly more than before."""
    if k < 4:
        return False
    explained = 1 - deviances[k] / null
    gain = (deviances[k - (4 if family == POISSON else 1)] - deviances[k]) / null
    least = 1e-5 if family == BINOMIAL else (1e-4 if family == POISSON else 1e-5) * explained
    return explained > 0.999 or gain < least
