"""Terms that repeat others. Columns arrive centred and scaled, as a triangular QR factor."""

from collections.abc import Sequence

import numpy as np

from selrate.support.arrays import Floats, Ints
from selrate.support.errors import InputError
from selrate.support.wording import listing

# A copy in other units differs only by the rounding of its 15 printed digits.
COPY_TOLERANCE = 1e-11
# The search works with the Gram matrix, whose condition number is the square of this.
MAX_CONDITION = 1e6
_BLOCK_ROWS = 2_000


def triangular_factor(columns: Floats) -> Floats:
    """R of a QR factorisation: a few rows on which every regression is the same as on them all."""
    root = np.empty((0, columns.shape[1]))
    # By blocks, since LAPACK works on copies of what it is given.
    for start in range(0, len(columns), _BLOCK_ROWS):
        stacked = np.vstack([root, columns[start : start + _BLOCK_ROWS]])
        root = np.asarray(np.linalg.qr(stacked, mode="r"))
    return root


def find_copies(root: Floats, groups: Ints, order: Sequence[int]) -> dict[int, int]:
    """Map each term to the one before it in `order` that spans the same space, if there is one."""
    bases = {term: np.linalg.qr(root[:, groups == term]).Q for term in order}
    originals: list[int] = []
    copies = {}
    for term in order:
        twins = [other for other in originals if _same_span(bases[term], bases[other])]
        if twins:
            copies[term] = twins[0]
        else:
            originals.append(term)
    return copies


def refuse_collinear(root: Floats, groups: Ints, names: Sequence[str]) -> None:
    """Name the terms of the first linear dependence among the columns, if there is one."""
    if np.linalg.cond(root) <= MAX_CONDITION:
        return
    width = next(
        k for k in range(1, len(groups) + 1) if np.linalg.cond(root[:, :k]) > MAX_CONDITION
    )
    _, singular, directions = np.linalg.svd(root[:, :width])
    weights = np.abs(directions[-1])
    ratio = singular[-1] / singular[0]
    involved = np.unique(groups[:width][weights > max(1e3 * ratio, 1e-8) * weights.max()])
    degree = "collinear" if ratio < COPY_TOLERANCE else "too nearly collinear to tell apart"
    raise InputError(
        f"Columns {listing((names[term] for term in involved), 40)} are {degree}: one is a linear "
        "combination of the others and the intercept. Which one goes changes the answer, so "
        f"choose with --exclude, for example --exclude {names[involved[-1]]}."
    )


def _same_span(first: Floats, second: Floats) -> bool:
    if first.shape != second.shape:
        return False
    return bool(np.linalg.norm(first - second @ (second.T @ first)) < COPY_TOLERANCE)
