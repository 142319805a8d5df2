"""What large-sample theory says of a study's rate.

Once n is large no true predictor is missed, and only overfitting is left. The theory covers the
searches that compare likelihoods under a penalty or a p-value. Of any other it claims nothing.
"""

import functools
import math
from dataclasses import astuple
from functools import cached_property

import numpy as np
from scipy import special

from selrate.curves.limit import MOST_REPLICATES, Noise, independent_of_truth
from selrate.curves.of_study import has_right_mean, is_well_specified, only_shrinks_slopes
from selrate.planning.sample_size.simulations import Goal
from selrate.rates.intervals import Estimate
from selrate.studies.methods import BEST_SUBSET
from selrate.studies.study import DEFAULT_SEED, SubsetStudy
from selrate.support.arrays import Floats, Ints

SEARCHES = (BEST_SUBSET, "forward", "backward", "stepwise")
RARE_OVERFIT = 0.01  # the effect of correlation is measured where overfits are no rarer
STEP_RATIO = 1.25  # between the steps at which it is measured
STEP_RANGE = (0.1, 1000)
_NEVER = 1e-300  # probabilities whose logs, and the logs of those, are still finite
_ALWAYS = 1 - 1e-12
HUGE_SIZES = (1e25, 1e50, 1e100)  # log log n gains the same from each to the next


class LargeSample:
    """A *step* is the penalty for one more coefficient, on the deviance scale: 2 under AIC."""

    def __init__(
        self,
        study: SubsetStudy,
        goal: Goal = "exact",
        seed: int = DEFAULT_SEED,
        replicates: int = MOST_REPLICATES,
    ) -> None:
        """`replicates` is the most that a simulation of the limit takes."""
        self.replicates = min(replicates, MOST_REPLICATES)
        self.study = study
        self.goal = goal
        self.seed = seed
        self.method = study.methods[0]
        self.dispersion = getattr(study, "dispersion", 1.0)  # a pilot's study has one
        columns = np.bincount(study.column_predictors)
        coefficients = columns * study.response_family.linear_predictors
        self.parameters = int(coefficients.sum()) + 1
        self.noise_sizes = coefficients[~study.correct_model]
        self._steps = functools.cache(self._steps_at)
        self._no_overfit = functools.cache(self._no_overfit_at)

    @property
    def compares_likelihoods(self) -> bool:
        method = self.method
        return method.is_exact or (method.search in SEARCHES and not method.cross_validates)

    @cached_property
    def limit(self) -> Estimate | None:
        """The rate as n → ∞. None where the theory does not give it."""
        if not self._finds_truth or (step := self._limiting_step()) is None:
            return None
        if self.goal == "retain" or not len(self.noise_sizes):
            return Estimate.exact(1.0)
        if step == math.inf:
            return Estimate.exact(1.0) if self._sheds_noise else None
        return self._no_overfit(step) if self.noise else None

    @cached_property
    def noise(self) -> Noise | None:
        """The noise predictors' scores. None unless they give the chance of overfitting."""
        wanted = self.goal == "exact" and len(self.noise_sizes)
        if wanted and self._finds_truth and self._sheds_noise and is_well_specified(self.study):
            noise = Noise.of(self.study, self.seed, self.replicates)
            # A stepwise search among correlated noise depends on its path.
            if noise and (self.method.is_exact or noise.independent):
                return noise
        return None

    def step(self, n: float) -> float:
        """From the true model to one with a further coefficient."""
        return float(self._steps(n)[0])

    def thresholds(self, step: float, sizes: Ints) -> Floats:
        """By how much predictors with so many coefficients must lower the deviance to enter."""
        if self.method.level:
            return special.chdtri(sizes, self.method.level)
        return max(step, 0) * sizes.astype(float)

    def hazard(self, n: int) -> float:
        """−log P(no overfit), were the noise predictors uncorrelated."""
        return self._hazard(self.step(n))

    def effect_of_correlation(self, n: int) -> tuple[float, float]:
        """The log of the true hazard over `hazard`, and the variance of that estimate."""
        wanted = self.step(n)
        # It is simulated at the nearest of a few steps, so that many sizes share one simulation.
        step = STEP_RATIO ** round(math.log(np.clip(wanted, *STEP_RANGE), STEP_RATIO))
        while self._hazard(step) < RARE_OVERFIT and not self.method.level:
            step /= STEP_RATIO
        rate, low, high = np.clip(astuple(self._no_overfit(step)), _NEVER, _ALWAYS)
        if not _NEVER < rate < _ALWAYS:
            return 0.0, 0.0
        shift = math.log(-math.log(rate) / self._hazard(step))
        error = math.log(math.log(low) / math.log(high)) / 4  # the interval spans four
        # Correlation matters less as the step grows, but slowly.
        drift = shift * (1 - step / max(wanted, step / STEP_RATIO)) / 2
        return shift, error**2 + drift**2

    @cached_property
    def _finds_truth(self) -> bool:
        """Do the fitted model's coefficients tend to zero for the noise, and for it alone?"""
        study = self.study
        zeros_stay = is_well_specified(study) or has_right_mean(study) or only_shrinks_slopes(study)
        return self.compares_likelihoods and zeros_stay and not study.fixed_design

    @property
    def _sheds_noise(self) -> bool:
        """A forward search keeps for good a noise predictor that stood in for a true one."""
        return self.method.search != "forward" or independent_of_truth(self.study)

    def _limiting_step(self) -> float | None:
        """Infinite if the step diverges, but more slowly than n. None if it does neither."""
        far, further, furthest = map(self._steps, HUGE_SIZES)
        if not far.any() and np.allclose(self._steps(1e8), self._steps(1e9)):
            return round(self.step(1e9), 5)  # rounding loses GCV's log(1 − J/n)
        if np.allclose([far, further], furthest[0]) and np.isfinite(furthest[0]):
            return float(furthest[0])
        # From one size to the next log log n gains a constant; what converges gains less and less.
        with np.errstate(invalid="ignore"):
            diverges = (furthest - further >= 0.99 * (further - far)) & (further > far)
        slower_than_n = furthest.max() < 1e-6 * HUGE_SIZES[-1]
        if diverges.all() and slower_than_n:
            return math.inf
        return None

    def _steps_at(self, n: float) -> Floats:
        """For each column past the true model's. With no noise, for the true model's last."""
        study = self.study
        rule = self.method.criterion
        if rule is None or rule.cross_validates:
            return np.array([2.0])  # CV(1) is asymptotically AIC (Stone 1977)
        penalty = study.penalty(rule, n, study.width)
        first = min(int(study.correct_model[study.column_predictors].sum()), len(penalty) - 2)
        with np.errstate(invalid="ignore"):
            steps = np.diff(penalty[first:]) / study.response_family.linear_predictors
        return np.where(np.isnan(steps), np.inf, steps)

    def _noise_thresholds(self, step: float) -> Floats:
        """On the scale of a χ²."""
        return self.thresholds(step, self.noise_sizes) / self.dispersion

    def _hazard(self, step: float) -> float:
        enters = np.minimum(special.chdtrc(self.noise_sizes, self._noise_thresholds(step)), _ALWAYS)
        return float(-np.log1p(-enters).sum())

    def _no_overfit_at(self, step: float) -> Estimate:
        assert self.noise
        if self.method.is_exact:
            nested = self.study.candidates == "nested"
            return self.noise.no_subset(step / self.dispersion, nested=nested)
        return self.noise.none_alone(self._noise_thresholds(step))
