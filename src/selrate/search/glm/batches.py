"""A batch of data sets as the kernels read it, in parts that one call of a kernel can fit."""

from collections.abc import Iterator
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
    workspace: newton.Workspace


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
    """Data sets to fit. With `intercept`, a column of ones comes before those of x."""

    batch: Batch
    origin: Floats
    """Each null model's intercept. It is moved to the offset, so that θ = 0 is a sound start."""
    seen: Flags
    """Replicates × the family's `categories`: those that have a row of positive weight."""
    incomplete: Flags
    """The data sets that can be fitted, but lack a category."""

    def __init__(
        self,
        x: NDArray[np.floating],
        y: ArrayLike,
        family: Family,
        intercept: bool,
        offset: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        count: int = 1,
    ) -> None:
        n = x.shape[2]
        y = _rows(y)
        offset = _rows(np.zeros(n) if offset is None else offset)
        weights = _rows(np.ones(n) if weights is None else weights)
        # Each array has an entry a replicate, or one that all share.
        (count,) = {count, *map(len, (x, y, offset, weights))} - {1} or {1}
        possible = ~family.invalid(y).any(axis=1) & weights.any(axis=1)
        y, weights = family.as_fitted(y, weights)

        self.family = family
        self.origin = np.zeros(1)
        if intercept:
            x = np.concatenate([np.ones((len(x), 1, n)), x], axis=1)
            self.origin = family.null_intercept(y, weights, offset)

        self.seen = np.zeros((count, family.categories), bool)
        for k in range(family.categories):
            self.seen[:, k] = ((y == k) * weights).any(axis=1)
        self.incomplete = np.asarray(possible & ~self.seen.all(axis=1))
        if self.incomplete.any():  # number each data set's own categories 0, 1, …
            ranks = sum((y >= k) & seen[:, None] for k, seen in enumerate(self.seen.T))
            y = np.maximum(ranks - 1, 0)

        arrays: tuple[NDArray, ...] = x, y, weights, offset + self.origin[:, None]
        columns, y, prior, offset = (
            np.require(a, float, ["C", "WRITEABLE", "ENSUREARRAY"]) for a in arrays
        )
        endings = np.where(possible, np.full(count, CONVERGED), IMPOSSIBLE)
        nuisance = np.full((count, len(family.nuisance)), np.nan)
        self.batch = Batch(columns, y, prior, offset, endings, nuisance)

    def parts(self) -> Iterator[BatchPart]:
        """Each must be fitted, and its endings reported, before the next is asked for.

        Data sets that lack the same categories form a part, with a smaller family. Fits that fail
        by the normal equations come again, with the slower solver.
        """
        family = self.family
        endings = self.batch.endings
        if self.incomplete.any():
            for seen in np.unique(self.seen[self.incomplete], axis=0):
                alike = self.incomplete & (self.seen == seen).all(axis=1)
                yield from self._part(alike, family.restricted(seen)[0])
        pending = (endings != IMPOSSIBLE) & ~self.incomplete
        if not is_single(family):
            yield from self._part(pending, family)
            return
        stiff = (family.response == "count") & (self.batch.y.max(axis=1) > STIFF_RESPONSE)
        yield from self._part(pending & ~stiff, family)
        yield from self._part(pending & (stiff | (endings >= STALLED)), family, stiff=True)

    def _part(self, chosen: Flags, family: Family, stiff: bool = False) -> Iterator[BatchPart]:
        """None if no data set is chosen, so that its kernels are not compiled."""
        if chosen.any():
            _, columns, n = self.batch.x.shape
            predictors = family.linear_predictors
            extra = len(family.nuisance)
            check_memory(family, n * mixed(predictors, predictors, extra), f"{n:,} rows")
            workspace = newton.workspace(n, columns, predictors, extra)
            self.batch.endings[chosen] = CONVERGED
            yield BatchPart(np.flatnonzero(chosen), family, kernels_of(family, stiff), workspace)

    def endings(self) -> Endings:
        """Once every part has been fitted."""
        family = self.family
        endings = self.batch.endings
        reasons = np.full(IMPOSSIBLE + 1, "", object)
        reasons[STALLED] = (
            "Newton's method did not converge; look for extreme values or collinear columns"
        )
        reasons[OVERFLOWED] = "the likelihood is not finite; look for extreme predictors or offsets"
        reasons[IMPOSSIBLE] = (
            f"the {family.name} family needs {family.needs}, in rows of positive weight"
        )
        separated = (endings == DIVERGED) | (endings == SEPARATED)
        boundary = self.incomplete | family.at_boundary(self.batch.nuisance)
        return Endings(separated, boundary, reasons[endings])


def check_memory(family: Family, values: int, cause: str) -> None:
    if values > MAX_KERNEL_VALUES:
        raise InputError(
            f"{family.name} fits of {cause} would need {8e-9 * values:.1f} GB; use fewer"
            + (", or merge categories" if family.categories else "")
        )


def _rows(values: ArrayLike) -> Floats:
    return np.atleast_2d(np.asarray(values, float))
