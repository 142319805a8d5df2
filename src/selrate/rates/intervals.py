"""Intervals for simulated rates."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from selrate.support.arrays import Floats


def wilson(successes: ArrayLike, trials: ArrayLike, level: float = 0.95) -> tuple[Floats, Floats]:
    """Wilson's (1927) score interval for a binomial proportion."""
    k, n = np.asarray(successes, float), np.asarray(trials, float)
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * np.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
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
