"""Which columns of X repeat others, and the tolerances by which that is decided.

A column is *dependent* if next to nothing is left of it once the independent columns before it
are projected out. Like R's `lm`, this keeps the earlier of two columns that repeat each other.
"""

import numpy as np

from selrate.support.arrays import Flags, Floats

# Simulations work on X'X, which has half of X's digits. They cannot fit a column that has only
# this share of its sum of squares left.
ALIASED = 1e-10
# Work on X itself can tell a column from a copy until only this share of its length is left: a
# copy in other units differs by the rounding of its 15 printed digits.
EXACT = 1e-11


def centred(x: Floats) -> Floats:
    """Columns, shaped … × n, less their means. A constant column becomes exactly zero."""
    shifted = np.subtract(x, x[..., :1], dtype=float)
    shifted -= shifted.mean(axis=-1, keepdims=True)
    return shifted


def aliased(gram: Floats, squares: Floats) -> Flags:
    """The dependent columns of each X in a batch, by a Cholesky factorisation that skips them.

    `gram` is X'X, data sets × p × p. What is left of each column is measured against `squares`,
    data sets × p or × 1, which is usually the diagonal.
    """
    factor = np.zeros(gram.shape)
    flags = np.zeros(gram.shape[:2], bool)
    floors = np.broadcast_to(ALIASED * squares, flags.shape)
    for j in range(gram.shape[1]):
        left = gram[:, j:, j] - np.matvec(factor[:, j:, :j], factor[:, j, :j])
        flags[:, j] = left[:, 0] <= floors[:, j]
        pivot = np.where(flags[:, j], np.inf, left[:, 0])
        factor[:, j:, j] = left / np.sqrt(pivot)[:, None]
    return flags


def independent(root: Floats, tolerance: float = EXACT) -> Flags:
    """The independent columns of one X, by Gram–Schmidt.

    `root` is X, rows × p, or anything with the same X'X. Its triangular factor is quickest.
    """
    flags = np.zeros(root.shape[1], bool)
    frame = np.empty(root.T.shape)
    for j, column in enumerate(root.T):
        found = frame[: flags.sum()]
        left = column
        for _ in range(2):  # one pass loses digits
            left = left - found @ left @ found
        length = np.linalg.norm(left)
        if length > tolerance * np.linalg.norm(column):
            flags[j] = True
            frame[len(found)] = left / length
    return flags


def orthonormal(x: Floats) -> Floats:
    """An orthonormal basis of the span of X, rows × p. Its number of columns is X's rank."""
    lengths = np.linalg.norm(x, axis=0)
    frame, spread, _ = np.linalg.svd(x / np.where(lengths > 0, lengths, 1), full_matrices=False)
    return frame[:, spread > EXACT * spread[0]]
