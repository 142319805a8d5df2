"""The statistics of a verdict: intervals, tolerances, and the two rules that decide."""

import math
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from scipy import special

REPRODUCED, EXPLAINED, DIFFERS, UNDETERMINED = VERDICTS = (
    "reproduced",
    "explained",
    "differs",
    "undetermined",
)
PROOF, EXACT, SIMULATION = "proof", "exact", "simulation"
FLOAT_NOISE = 1e-9
WHOLE = 1e-6  # a total that is this near a whole number is one

Relation = Literal["equal to", "at least", "at most"]


class Computed(NamedTuple):
    """A computed value, with an interval that has already been widened for multiplicity."""

    value: float
    low: float
    high: float
    cell: str = ""
    """Where it was computed, in words."""
    replicates: int = 0
    """0 if it is exact."""
    binomial: bool = False
    """A proportion. Any other simulated value, such as a mean, has a normal error."""
    counts: bool = False
    """A mean of whole numbers, in which a rare value can go unseen."""
    is_bound: bool = False
    """The value is a proven upper bound on the quantity."""
    basis: str = EXACT

    def arm(self, *, upward: bool) -> float:
        """How far the interval reaches on one side of the value."""
        if upward:
            return self.high - self.value
        return self.value - self.low

    @classmethod
    def exact(cls, value: Any, cell: str = "") -> Self:
        value = float(value)
        return cls(value, value, value, cell)

    @classmethod
    def of_rate(cls, rate: float, replicates: int, alpha: float) -> Self:
        """Clopper and Pearson's interval: the normal one fails in far tails, and near 0 or 1."""
        hits = rate * replicates
        misses = (1 - rate) * replicates
        low = special.betaincinv(hits, misses + 1, alpha / 2) if hits else 0.0
        high = special.betainccinv(hits + 1, misses, alpha / 2) if misses else 1.0
        return cls(rate, low, high, replicates=replicates, binomial=True, basis=SIMULATION)

    @classmethod
    def of_mean(
        cls,
        mean: float,
        se: float,
        replicates: int,
        alpha: float,
        *,
        df: float = math.inf,
        counts: bool = False,
    ) -> Self:
        """Student's interval. For `counts` it has room for values that the sample lacks."""
        arm = -special.stdtrit(df, alpha / 2) * se
        if counts:
            arm += unseen_share(replicates, alpha)
        return cls(
            mean, mean - arm, mean + arm, replicates=replicates, counts=counts, basis=SIMULATION
        )

    @classmethod
    def of_measure(cls, mean: float, se: float, replicates: int, alpha: float) -> Self:
        """The mean of any measure. If its total is a whole number, it is taken for a count."""
        if math.isnan(se):  # one data set says nothing of the spread
            se = math.inf
        total = mean * replicates
        # With no data set the mean is NaN, and so no count.
        counts = abs(total - np.rint(total)) < WHOLE
        return cls.of_mean(mean, se, replicates, alpha, counts=counts)

    @classmethod
    def rate_at_most(cls, bound: float, cell: str = "") -> Self:
        return cls(bound, 0.0, bound, cell, is_bound=True, basis=PROOF)


class Decision(NamedTuple):
    verdict: str
    computed: Computed
    tolerance: float
    z: float = math.nan


def unseen_share(replicates: int, alpha: float) -> float:
    """How common a value can be, and yet be absent from all these data sets: the rule of three.

    A count that is nearly constant, such as the true predictors found, owes its variance to rare
    values. A standard error knows nothing of them, and is 0 if the sample has none.
    """
    return math.log(2 / alpha) / replicates


def critical_z(alpha: float) -> float:
    return -special.ndtri(alpha / 2)


def compare(
    published: float,
    ours: Computed,
    *,
    rounding: float,
    replicates: int | None,
    alpha: float,
    resolution: float,
) -> Decision:
    """The rule for a printed number that came from `replicates` data sets, or from none.

    The tolerance is the rounding plus the arms of the two intervals that face each other, added in
    quadrature (Newcombe's method). z is the difference in the standard errors that they imply.
    """
    difference = ours.value - published
    our_arm = ours.arm(upward=difference <= 0)
    if replicates is None:
        their_arm = 0.0
    elif ours.binomial or not ours.replicates:
        # A rate has its own interval. Of the rates that round to it, take the nearest to ours.
        nearest = published + np.clip(difference, -rounding, rounding)
        theirs = Computed.of_rate(np.clip(nearest, 0, 1), replicates, alpha)
        their_arm = theirs.arm(upward=difference > 0)
    else:
        # A mean is printed without its variance, so ours stands in for it.
        their_arm = our_arm * math.sqrt(ours.replicates / replicates)
        if ours.counts:
            their_arm = math.hypot(their_arm, unseen_share(replicates, alpha))
    error = math.hypot(our_arm, their_arm)
    tolerance = error + rounding
    z = difference / error * critical_z(alpha) if error else math.nan
    if not abs(difference) <= tolerance + FLOAT_NOISE:
        return Decision(DIFFERS, ours, tolerance, z)
    # Near 0 or 1 the facing arm is short however few the replicates, so both count.
    width = max(error, ours.arm(upward=True), ours.arm(upward=False))
    return Decision(REPRODUCED if width < resolution else UNDETERMINED, ours, tolerance, z)


def decide_claim(
    claimed: float, relation: Relation, margin: float, cells: list[Computed]
) -> Decision:
    """The rule for a claim about every one of some cells. It reports the least favourable.

    The claim holds if all the intervals lie in the claimed range, and fails if one lies outside.
    """
    floor = -math.inf if relation == "at most" else claimed - margin
    ceiling = math.inf if relation == "at least" else claimed + margin

    def excess(low: float, high: float) -> float:
        """Positive if `low` is under the claimed range, or `high` over it."""
        return max(floor - low, high - ceiling)

    def doubt(cell: Computed) -> int:
        """0 if its interval lies in the range, 2 if it lies wholly outside, and 1 in between."""
        if excess(cell.high, cell.low) > FLOAT_NOISE:  # even its better end is outside
            return 2
        return 0 if excess(cell.low, cell.high) <= FLOAT_NOISE else 1

    worst = max(cells, key=lambda cell: (doubt(cell), excess(cell.value, cell.value)))
    return Decision((REPRODUCED, UNDETERMINED, DIFFERS)[doubt(worst)], worst, margin)
