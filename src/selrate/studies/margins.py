"""The law of one predictor. Each is a function of a standard normal z: a Gaussian copula."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from statistics import NormalDist
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from numpy.polynomial import hermite_e
from pydantic import BeforeValidator, Field, field_validator

from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.limits import MAX_MARGIN_LEVELS
from selrate.support.schema import Count, Probability, Strict, one_kind_of

_TERMS = 300  # of a step function's Hermite series
_SMOOTH_TERMS = 21

Item = TypeVar("Item")


class Margin(Strict):
    kind: str

    @property
    def columns(self) -> int:
        """How many columns of X the predictor takes."""
        return 1

    def hermite(self) -> Floats:
        """Columns × terms: E[column · Heₖ(z)] / √k!, the coefficients in an orthonormal basis."""
        raise NotImplementedError

    def covariance(self) -> Floats:
        """Among its own columns."""
        terms = self.hermite()[:, 1:]
        return terms @ terms.T


class Smooth(Margin):
    def __call__(self, z: float) -> float:
        """The quantile at Φ(z)."""
        raise NotImplementedError

    @functools.cache  # noqa: B019 (equal margins share it, and few differ)
    def hermite(self) -> Floats:
        """By Gauss–Hermite quadrature."""
        nodes, weights = hermite_e.hermegauss(80)
        weighted = weights / weights.sum() * [self(z) for z in nodes]
        return (weighted @ _orthonormal(nodes, _SMOOTH_TERMS))[None]


class Continuous(Smooth):
    """Standard normal."""

    kind: Literal["continuous"] = "continuous"

    def __call__(self, z: float) -> float:
        return z

    def hermite(self) -> Floats:  # type: ignore[override]
        return np.array([[0.0, 1.0]])


class Exponential(Smooth):
    """Of scale 2: the margin of the design `correlated-gamma`."""

    kind: Literal["exponential"] = "exponential"

    def __call__(self, z: float) -> float:
        tail = _upper_tail(abs(z))
        return -2 * (math.log(tail) if z > 0 else math.log1p(-tail))


_Shape = Annotated[float, Field(ge=0.2, le=1000)]


class Proportion(Smooth):
    """A beta law."""

    kind: Literal["proportion"] = "proportion"
    shapes: tuple[_Shape, _Shape] = (2, 2)

    def __call__(self, z: float) -> float:
        from scipy.special import betaincinv  # slow to load, and most studies have no use for it

        a, b = self.shapes
        # From the nearer tail, which keeps its digits.
        tail = _upper_tail(min(abs(z), 9))
        return float(1 - betaincinv(b, a, tail) if z > 0 else betaincinv(a, b, tail))


class Discrete(Margin):
    @property
    def probabilities(self) -> Floats:
        raise NotImplementedError

    @property
    def values(self) -> Floats:
        """Columns × levels."""
        return np.arange(float(len(self.probabilities)))[None]

    @property
    def cuts(self) -> Floats:
        """The values of z between one level and the next."""
        return np.array([NormalDist().inv_cdf(u) for u in np.cumsum(self.probabilities)[:-1]])

    @property
    def columns(self) -> int:
        return len(self.values)

    @functools.cache  # noqa: B019
    def hermite(self) -> Floats:
        """A jump at t adds φ(t)·hₖ₋₁(t) / √k to term k."""
        density = np.exp(-(self.cuts**2) / 2) / math.sqrt(2 * math.pi)
        terms = np.diff(self.values) * density @ _orthonormal(self.cuts, _TERMS)
        mean = self.values @ self.probabilities
        return np.column_stack([mean, terms / np.sqrt(np.arange(1, _TERMS + 1))])

    def covariance(self) -> Floats:
        return np.atleast_2d(np.cov(self.values, aweights=self.probabilities, ddof=0))


class Binary(Discrete):
    """0 or 1."""

    kind: Literal["binary"] = "binary"
    probability: Probability = 0.5
    """Of a 1."""

    @property
    def probabilities(self) -> Floats:
        return np.array([1 - self.probability, self.probability])


class OrdinalScores(Discrete):
    """The scores 0, 1, 2, … in one column."""

    kind: Literal["ordinal"] = "ordinal"
    levels: (
        Annotated[Count, Field(ge=2, le=MAX_MARGIN_LEVELS)]
        | Annotated[tuple[Probability, ...], Field(min_length=2, max_length=MAX_MARGIN_LEVELS)]
    ) = 3
    """A number of equally likely levels, or each level's probability."""

    @field_validator("levels")
    @classmethod
    def _sum_to_one(cls, levels: int | tuple[float, ...]) -> int | tuple[float, ...]:
        # Thirds may be typed as 0.333.
        if isinstance(levels, tuple) and abs(sum(levels) - 1) > 0.0011 * len(levels):
            raise InputError(f"the probabilities sum to {sum(levels):g}, not 1")
        return levels

    @property
    def probabilities(self) -> Floats:
        shares = np.ones(self.levels) if isinstance(self.levels, int) else np.array(self.levels)
        return shares / shares.sum()


class Nominal(OrdinalScores):
    """A factor: a column of 0s and 1s for each level but the first. They are selected together."""

    kind: Literal["nominal"] = "nominal"  # type: ignore[assignment]

    @property
    def values(self) -> Floats:
        return np.eye(len(self.probabilities))[1:]


def _with_kind(value: Any) -> Any:
    return {"kind": value} if isinstance(value, str) else value


AnyMargin = Annotated[Margin, one_kind_of(Margin), BeforeValidator(_with_kind)]


def repeated(named: tuple[Item, ...], p: int) -> tuple[Item, ...]:
    """One for each of p predictors. The last stands for all that follow."""
    return (*named, *named[-1:] * (p - len(named)))[:p]


def moments(margins: Sequence[Margin], latent: Floats) -> tuple[Floats, Floats]:
    """The columns' means and covariance, when the copula has these correlations."""
    series = _series(margins)
    owner = np.repeat(np.arange(len(margins)), [margin.columns for margin in margins])
    mehler, correlations, places = _pairs(series, latent[np.ix_(owner, owner)])
    covariance = mehler(correlations)[places]
    # The series converges slowly at a correlation of 1, which a predictor has with itself.
    covariance[owner[:, None] == owner] = np.concatenate([m.covariance() for m in margins], None)
    return series[:, 0], covariance


def latent_correlation(margins: Sequence[Margin], pearson: Floats) -> Floats:
    """The copula's correlations that give the margins these Pearson ones; NaN if none can."""
    spread = np.sqrt([margin.covariance().item() for margin in margins])
    mehler, wanted, places = _pairs(_series(margins) / spread[:, None], pearson)
    high = np.ones(len(wanted))
    possible = (mehler(-high) <= wanted) & (wanted <= mehler(high))
    # A Pearson correlation rises with the latent one, so bisection finds it to the last bit.
    for step in 0.5 ** np.arange(53):
        high[mehler(high - step) >= wanted] -= step
    latent = np.where(possible, high, np.nan)[places]
    np.fill_diagonal(latent, 1.0)
    return latent


def _pairs(series: Floats, matrix: Floats) -> tuple[Callable[[Floats], Floats], Floats, Ints]:
    """The pairs of columns that differ in a law or in their entry of the matrix: few, at any p.

    Returns their covariances as a function of their latent correlations, their entries, and each
    entry's pair.
    """
    laws, law = np.unique(series, axis=0, return_inverse=True)
    entries = np.unique(matrix)
    # A pair of columns is known by one number for its entry and its two laws.
    shape = len(entries), len(laws), len(laws)
    codes = np.ravel_multi_index((entries.searchsorted(matrix), law[:, None], law), shape)
    distinct = np.unique(codes)
    entry, first, second = np.unravel_index(distinct, shape)

    def mehler(latent: Floats) -> Floats:
        """Mehler's formula: two columns' covariance is Σ aₖ·bₖ·ρᵏ, over k ≥ 1."""
        total: Any = 0
        for term in laws.T[:0:-1]:
            total = (total + term[first] * term[second]) * latent
        return total

    return mehler, entries[entry], distinct.searchsorted(codes)


def _series(margins: Sequence[Margin]) -> Floats:
    """Columns × terms. The shorter series end in zeros."""
    columns = [column for margin in margins for column in margin.hermite()]
    return np.transpose([*itertools.zip_longest(*columns, fillvalue=0)])


def _orthonormal(z: Floats, terms: int) -> Floats:
    """hₖ(z) = Heₖ(z) / √k!, a column for each k."""
    h = [np.ones(len(z)), z]
    for k in range(2, terms):
        h.append((z * h[-1] - math.sqrt(k - 1) * h[-2]) / math.sqrt(k))
    return np.column_stack(h)


def _upper_tail(z: float) -> float:
    return math.erfc(z / math.sqrt(2)) / 2
