"""Turns the arguments of `search_glm` and `fit_glm` into batches for their kernels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from selrate.families import Family
from selrate.families.rows import mixed
from selrate.search.glm import newton
from selrate.search.glm.family_kernels import Kernels, is_single, kernels_of
from selrate.search.glm.newton import CONVERGED, DIVERGED, OVERFLOWED, SEPARATED, STALLED, Batch
from selrate.support.arrays import Flags, Floats, Ints
from selrate.support.errors import InputError
from selrate.support.limits import MAX_KERNEL_VALUES

IMPOSSIBLE = OVERFLOWED + 1  # one more ending: no fit was tried
STIFF_RESPONSE = 1e9  # counts past this can make the weights too unequal for the normal equations


@dataclass(frozen=True)
class BatchPart:
    """The replicates that one call of a kernel fits."""

    replicates: Ints
    family: Family
    """Without the categories that these replicates lack."""
    kernels: Kernels
    batch: Batch
    predictors: Ints
    """Where each linear predictor of the whole family is among this one's, or −1."""
    nuisance: Ints
    """Likewise, each nuisance parameter."""

    def workspace(self) -> newton.Workspace:
        _, columns, n = self.batch.x.shape
        predictors = self.kernels.predictors
        extra = len(self.family.nuisance)
        self.check_memory(n * mixed(predictors, predictors, extra), f"{n:,} rows")
        return newton.workspace(n, columns, predictors, extra)

    def check_memory(self, values: int, cause: str) -> None:
        if values > MAX_KERNEL_VALUES:
            raise InputError(
                f"{self.family.name} fits of {cause} would need {8e-9 * values:.1f} GB; use fewer"
                + (", or merge categories" if self.family.categories else "")
            )


@dataclass(frozen=True)
class Endings:
    """How each replicate's fit ended."""

    separated: Flags
    """Whether some coefficient has no finite estimate."""
    boundary: Flags
    """Whether a category is empty, or a dispersion is at the end of its range."""
    failure: NDArray[np.object_]
    """Why the fit failed; empty text if it did not."""


class GlmData:
    """A batch of data sets, with the intercept as a first column if it has a coefficient."""

    ones: int
    """How many columns of ones there are: 0 or 1."""
    origin: Floats
    """Each null model's intercept. It is moved to the offset, so that θ = 0 is a sound start."""
    possible: Flags
    """Which data sets have responses that the family can fit."""

    def __init__(
        self,
        x: NDArray[np.floating],
        y: ArrayLike,
        family: Family,
        *,
        intercept: bool,
        offset: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        start: ArrayLike | None = None,
        count: int = 1,
    ) -> None:
        n = x.shape[2]
        predictors = family.linear_predictors
        if offset is not None and predictors > 1:
            raise InputError(f"`offset=`: the {family.name} family has several linear predictors")
        self.family = family
        self.ones = int(intercept and not family.has_thresholds)
        y = _rows(y)
        offset = _rows(np.zeros(n) if offset is None else offset)
        weights = _rows(np.ones(n) if weights is None else weights)
        if not weights.min(initial=0) >= 0:
            raise InputError("`weights=` must not be negative")
        self.possible = np.asarray(~family.invalid(y).any(axis=1) & weights.any(axis=1))
        y, weights = family.as_fitted(y, weights)

        if self.ones:
            x = np.concatenate([np.ones((len(x), 1, n)), x], axis=1)
        self.origin = family.null_intercept(y, weights, offset) if self.ones else np.zeros(1)
        first = np.zeros((1, predictors, x.shape[1]))
        if start is not None:
            start = np.asarray(start, float)[..., int(intercept) - self.ones :]
            if predictors == 1 or start.ndim == 1:
                start = start[..., None, :]
            first = np.zeros((len(self.origin), *first.shape[1:])) + start
            first[:, :, : self.ones] -= self.origin[:, None, None]
        self.arrays = x, y, weights, offset + self.origin[:, None], first
        # Each array has an entry a replicate, or one that all share.
        lengths = {count, *map(len, self.arrays)} - {1}
        (self.count,) = lengths or {1}

    def solve(self, run: Callable[[BatchPart], tuple[Ints, Floats]]) -> tuple[Endings, Floats]:
        """Call `run` on every part; it returns their endings and nuisance parameters.

        Data sets that lack the same categories form a part, with a smaller family. Fits that fail
        by the normal equations are tried again by the slower solver.
        """
        family = self.family
        _, y, weights, _, _ = self.arrays
        endings = np.where(self.possible, np.full(self.count, CONVERGED), IMPOSSIBLE)
        nuisance = np.full((self.count, len(family.nuisance)), np.nan)
        incomplete = np.zeros(self.count, bool)

        def attempt(chosen: Flags, *, stiff: bool = False, seen: Flags | None = None) -> None:
            if chosen.any():
                part = self._part(np.flatnonzero(chosen), stiff, seen)
                endings[chosen], estimates = run(part)
                nuisance[chosen] = restored(estimates, part.nuisance, axis=1)

        pending = endings == CONVERGED
        if family.categories:
            held = [((y == k) * weights).any(axis=1) for k in range(family.categories)]
            patterns = np.broadcast_to(np.transpose(held), (self.count, family.categories))
            incomplete = pending & ~patterns.all(axis=1)
            if incomplete.any():
                for seen in np.unique(patterns[incomplete], axis=0):
                    attempt(incomplete & (patterns == seen).all(axis=1), seen=seen)
            attempt(pending & ~incomplete)
        elif is_single(family):
            stiff = (family.response == "count") & (y.max(axis=1) > STIFF_RESPONSE)
            attempt(pending & ~stiff)
            attempt(pending & (stiff | (endings >= STALLED)), stiff=True)
        else:
            attempt(pending)

        reasons = np.full(IMPOSSIBLE + 1, "", object)
        reasons[STALLED] = (
            "Newton's method did not converge; look for extreme values or collinear columns"
        )
        reasons[OVERFLOWED] = "the likelihood is not finite; look for extreme predictors or offsets"
        reasons[IMPOSSIBLE] = (
            f"the {family.name} family needs {family.needs}, in rows of positive weight"
        )
        separated = (endings == DIVERGED) | (endings == SEPARATED)
        boundary = incomplete | family.at_boundary(nuisance)
        return Endings(separated, boundary, reasons[endings]), nuisance

    def _part(self, replicates: Ints, stiff: bool, seen: Flags | None) -> BatchPart:
        family = self.family
        whole = len(replicates) == self.count
        x, y, weights, offset, start = (a if whole else taken(a, replicates) for a in self.arrays)
        predictors = np.arange(family.linear_predictors)
        nuisance = np.arange(len(family.nuisance))
        if seen is not None:
            family, predictors, nuisance = family.restricted(seen)
            renumbered = np.maximum(seen.cumsum() - 1.0, 0)
            y = renumbered[y.astype(int)]
            start = 0 * start[:, : family.linear_predictors]
        arrays = x, y, weights, offset, start.reshape(len(start), -1)
        batch = Batch(*(np.require(a, float, ["C", "WRITEABLE", "ENSUREARRAY"]) for a in arrays))
        return BatchPart(
            replicates, family, kernels_of(family, stiff=stiff), batch, predictors, nuisance
        )


def taken(array: NDArray, replicates: Ints) -> NDArray:
    """Some replicates' entries, of an array that may have one entry for all."""
    return array if len(array) == 1 else array[replicates]


def restored(values: Floats, places: Ints, axis: int) -> Floats:
    """The values at these places along an axis; NaN at a place of −1."""
    if places.tolist() == list(range(values.shape[axis])):
        return values
    return np.insert(values, 0, np.nan, axis=axis).take(places + 1, axis=axis)


def _rows(values: ArrayLike) -> Floats:
    return np.atleast_2d(np.asarray(values, float))
