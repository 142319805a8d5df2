"""Dependent columns, against the ranks of the leading columns."""

import numpy as np
import pytest

from selrate.support.rank import ALIASED, aliased, centred, independent, orthonormal


def with_dependence(seed):
    """Rows × columns, in wild units: some columns are zero or combine earlier ones."""
    rng = np.random.default_rng(seed)
    x = rng.integers(-50, 50, size=(rng.choice([5, 40]), 8))
    for j in np.flatnonzero(rng.random(8) < 0.3):
        x[:, j] = x[:, :j] @ rng.integers(-1, 2, j)
    ranks = [np.linalg.matrix_rank(x[:, : j + 1]) for j in range(8)]
    return x * 10.0 ** rng.integers(-9, 9, 8), np.diff(ranks, prepend=0) == 1


@pytest.mark.parametrize("seed", range(20))
def test_a_column_is_independent_if_it_raises_the_rank(seed):
    x, expected = with_dependence(seed)
    gram = x.T @ x
    assert (aliased(gram[None], gram.diagonal()[None])[0] == ~expected).all()
    assert (independent(x) == expected).all()
    assert (independent(np.linalg.qr(x, mode="r")) == expected).all()
    frame = orthonormal(x)
    np.testing.assert_allclose(frame.T @ frame, np.eye(expected.sum()), atol=1e-12)
    assert (abs(x - frame @ frame.T @ x) <= 1e-10 * abs(x).max(axis=0)).all()


@pytest.mark.parametrize(("gap", "in_gram", "in_x"), [(1e-4, 0, 0), (1e-6, 1, 0), (1e-13, 1, 1)])
def test_a_near_copy_is_lost_in_the_gram_matrix_before_it_is_in_x(gap, in_gram, in_x):
    x = np.array([[1, 1], [0, gap]])
    gram = x.T @ x
    assert aliased(gram[None], gram.diagonal()[None])[0].tolist() == [False, in_gram]
    assert independent(x, ALIASED**0.5).tolist() == [True, not in_gram]
    assert independent(x).tolist() == [True, not in_x]
    assert orthonormal(x).shape[1] == 2 - in_x


def test_a_centred_constant_is_exactly_zero():
    assert not centred(np.full((2, 3, 7), 0.1)).any()
