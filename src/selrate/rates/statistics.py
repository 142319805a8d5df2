"""Means, medians and paired differences, with Monte Carlo standard errors. NaNs are left out."""

import math

import numpy as np

from selrate.rates.intervals import Z
from selrate.studies.measures import Measure
from selrate.support.arrays import Floats

Summarised = tuple[float, float, int]  # a value, its standard error, and the data sets counted


def summarised(values: Floats, measure: Measure) -> Summarised:
    """As the measure asks. A square root's error is by the delta method."""
    values = values[~np.isnan(values)]
    if not len(values):
        return math.nan, math.nan, 0
    if measure.median:
        value, error = median_and_error(values)
    else:
        value, error = _mean_and_error(values, measure.ddof)
    if measure.root and value > 0:
        value = math.sqrt(value)
        error /= 2 * value
    return value, error, len(values)


def difference(first: Floats, second: Floats, measure: Measure) -> Summarised:
    """The summary of `first` less that of `second`, in the data sets that have both."""
    paired = first - second
    both = ~np.isnan(paired)
    if measure.median and both.any():
        return _median_difference(first[both], second[both])
    return summarised(paired, measure)


def _mean_and_error(values: Floats, ddof: int) -> tuple[float, float]:
    count = len(values)
    with np.errstate(all="ignore"):  # one value has no error, and values may be infinite
        mean = values.sum() / count
        variance = ((values - mean) ** 2).sum() / (count - ddof)
    return mean, math.sqrt(variance / count)


def median_and_error(values: Floats) -> tuple[float, float]:
    """The error is the width of the median's distribution-free 95% interval, over 2 × 1.96.

    That is McKean and Schrader's (1984) estimate. The number of values below the true median is
    binomial, so the interval runs from the k-th smallest value to the k-th largest, where k is
    that law's 2.5% point. Fewer than six values have no such interval.
    """
    ordered = np.sort(values)
    count = len(ordered)
    median = float(np.median(ordered))
    k = int((count + 1 - Z * math.sqrt(count)) / 2)
    if k < 1:
        return median, math.nan
    low = ordered[k - 1]
    high = ordered[-k]
    # With ties, as of a count, the median may be at one end. Its interval must reach the other.
    sides = 1 if median in (low, high) else 2
    return median, (high - low) / (sides * Z)


def _median_difference(first: Floats, second: Floats) -> Summarised:
    """A median errs in proportion to the mean sign of the values about it (Bahadur 1966).

    So two medians of the same data sets are as correlated as those signs are.
    """
    one, one_error = median_and_error(first)
    other, other_error = median_and_error(second)
    signs = np.sign([first - one, second - other])
    (one_spread, agreement), (_, other_spread) = signs @ signs.T
    correlation = agreement / max(math.sqrt(one_spread * other_spread), 1)
    # Var(A − B), in a form that rounding cannot make negative.
    variance = (one_error - other_error) ** 2 + 2 * (1 - correlation) * one_error * other_error
    return one - other, math.sqrt(variance), len(first)
