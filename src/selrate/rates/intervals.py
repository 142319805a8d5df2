"""Intervals for simulated rates."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Floats

Z = NormalDist().inv_cdf(0.975)  # standard errors on each side of a 95% interval


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's (1927) 95% score interval for a binomial proportion."""
    k = np.asarray(successes, float)
    n = np.asarray(trials, float)
    centre = (k + Z * Z / 2) / (n + Z * Z)
    half = Z * np.sqrt(k * (n - k) / n + Z * Z / 4) / (n + Z * Z)
    return np.where(k == 0, 0.0, centre - half), np.where(k == n, 1.0, centre + half)


@dataclass(frozen=True)
class Estimate:
    """A proportion, with its 95% Wilson interval. If it is exact, the three are equal."""

    rate: float
    low: float
    high: float

    @staticmethod
    def of_count(successes: int, trials: int) -> "Estimate":
        low, high = wilson(successes, trials)
        return Estimate(successes / trials, float(low), float(high))

    @staticmethod
    def exact(rate: float) -> "Estimate":
        return Estimate(rate, rate, rate)

    @property
    def with_interval(self) -> str:
        if self.low == self.high:
            return f"{self.rate:.4f}  (exact)"
        return f"{self.rate:.4f}  (95% interval {self.low:.4f} to {self.high:.4f})"
