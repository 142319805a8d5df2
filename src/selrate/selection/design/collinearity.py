"""Standardised columns, their triangular factor, and which of them repeat others."""

import bisect
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from selrate.support.arrays import Floats, Ints
from selrate.support.rank import EXACT

# Past this condition number, half the digits of a coefficient are lost.
MAX_CONDITION = np.finfo(float).eps ** -0.5
# Below this variance inflation factor, the Gram matrix keeps a dozen digits.
_MILD = 1e4
_BLOCK_ROWS = 2_000


def standardise(columns: Sequence[np.ndarray]) -> tuple[Floats, Floats, Floats]:
    """A row for each column, with mean 0 and mean square 1; then their means and their scales.

    A constant has scale 0.
    """
    matrix = np.array(columns, float)
    # Subtracting a value of the column first loses no digits of a year or a time stamp.
    first = matrix[:, 0].copy()
    matrix -= first[:, None]
    rows = matrix.shape[1]
    mean = matrix @ np.ones(rows) / rows  # twice as quick as mean()
    matrix -= mean[:, None]
    with np.errstate(over="ignore"):
        spread = np.sqrt(np.vecdot(matrix, matrix) / rows)
    # Squares of these would overflow or underflow. `hypot` is slower, but takes none.
    extreme = (spread > 1e100) | (spread < 1e-100)
    spread[extreme] = np.hypot.reduce(matrix[extreme] / rows**0.5, axis=1)
    # 0.1 + 0.2 and 0.3 are one value; scaling would turn their difference into a predictor.
    varies = spread > 2 * np.spacing(np.abs(first))
    matrix /= np.where(varies, spread, np.inf)[:, None]
    return matrix, first + mean, spread * varies


def triangular_factor(columns: Floats) -> Floats:
    """R of a QR factorisation: a few rows on which every regression is the same as on them all."""
    root = np.empty((0, columns.shape[1]))
    # By blocks, since LAPACK works on copies of what it is given.
    for start in range(0, len(columns), _BLOCK_ROWS):
        stacked = np.vstack([root, columns[start : start + _BLOCK_ROWS]])
        root = np.asarray(np.linalg.qr(stacked, mode="r"))
    return root


def factorise(columns: Floats) -> tuple[Floats, Floats | None]:
    """The triangular factor and, if the columns are far from collinear, its inverse.

    Then the Gram matrix gives the factor, several times as fast as QR.
    """
    gram = columns.T @ columns
    with suppress(np.linalg.LinAlgError):
        root = np.asarray(np.linalg.cholesky(gram).T, float)
        inverse = np.linalg.inv(root)
        if (np.vecdot(inverse, inverse) * gram.diagonal()).max() < _MILD:
            return root, inverse
    return triangular_factor(columns), None


def find_copies(root: Floats, groups: Ints, order: Sequence[int]) -> dict[int, int]:
    """Map each term to the one before it in `order` that spans the same space, if there is one."""
    bases: dict[int, Floats] = {}
    copies = {}
    for term in order:
        own = np.linalg.qr(root[:, groups == term]).Q
        for other, basis in bases.items():
            if basis.shape == own.shape and np.linalg.norm(own - basis @ (basis.T @ own)) < EXACT:
                copies[term] = other
                break
        else:
            bases[term] = own
    return copies


def first_dependence(root: Floats) -> tuple[Ints, bool] | None:
    """The columns of the first linear dependence, if there is one, and whether it is exact."""
    sizes = range(1, root.shape[1] + 1)
    width = 1 + bisect.bisect(sizes, MAX_CONDITION, key=lambda k: np.linalg.cond(root[:, :k]))
    if width not in sizes:
        return None
    _, singular, directions = np.linalg.svd(root[:, :width])
    weights = np.abs(directions[-1])
    ratio = singular[-1] / singular[0]
    return np.flatnonzero(weights > max(1e3 * ratio, 1e-8) * weights.max()), ratio < EXACT
