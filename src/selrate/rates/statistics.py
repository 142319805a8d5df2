"""Means, medians and paired differences, with Monte Carlo standard errors. NaNs are left out."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from selrate.studies.measures import Measure
from selrate.support.arrays import Floats, Ints

_Z = NormalDist().inv_cdf(0.975)
Summarised = tuple[Floats, Floats, Ints]  # each row's value, standard error and count


def summarised(values: Floats, measures: Sequence[Measure]) -> Summarised:
    """Of each row, as its measure asks. A square root's error is by the delta method."""
    value, error, count = _means(values, measures)
    for row, measure in enumerate(measures):
        if measure.median:
            value[row], error[row] = median_and_error(values[row])
        if measure.root and value[row] > 0:
            value[row] = math.sqrt(value[row])
            error[row] /= 2 * value[row]
    return value, error, count


def differences(first: Floats, second: Floats, measures: Sequence[Measure]) -> Summarised:
    """Each row's summary of `first` less that of `second`, in the data sets that have both."""
    paired = first - second
    value, error, count = _means(paired, measures)
    for row, measure in enumerate(measures):
        if measure.median:
            both = ~np.isnan(paired[row])
            value[row], error[row] = _median_difference(first[row, both], second[row, both])
    return value, error, count


def _means(values: Floats, measures: Sequence[Measure]) -> Summarised:
    count = (~np.isnan(values)).sum(axis=1)
    df = count - [measure.ddof for measure in measures]
    with np.errstate(all="ignore"):
        mean = np.nansum(values, axis=1) / count
        variance = np.nansum((values - mean[:, None]) ** 2, axis=1) / df
        return mean, np.sqrt(variance / count), count


def median_and_error(values: Floats) -> tuple[float, float]:
    """The error is the width of the median's distribution-free 95% interval, over 2 × 1.96.

    That is McKean and Schrader's (1984) estimate. The number of values below the true median is
    binomial, so the interval runs from the k-th smallest value to the k-th largest, where k is
    that law's 2.5% point. Fewer than six values have no such interval.
    """
    ordered = np.sort(values[~np.isnan(values)])
    count = len(ordered)
    if not count:
        return math.nan, math.nan
    median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
    k = int((count + 1 - _Z * math.sqrt(count)) / 2)
    if k < 1:
        return median, math.nan
    low = ordered[k - 1]
    high = ordered[-k]
    # With ties, as of a count, the median may be at one end. Its interval must reach the other.
    if median in (low, high):
        return median, (high - low) / _Z
    return median, (high - low) / (2 * _Z)


def _median_difference(first: Floats, second: Floats) -> tuple[float, float]:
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
    return one - other, math.sqrt(variance)
