import numpy as np
import pytest
from oracles import every_model, rss
from scipy import stats

from selrate.model.criteria import Criterion
from selrate.search.cv import press_scores, search_cv
from selrate.search.linear import search_linear
from selrate.search.ranking import FAILED
from selrate.search.regression import FullFit, regress


def data_sets(rng, count, n, p, rho, scale):
    x = np.sqrt(rho) * rng.normal(size=(count, n, 1)) + np.sqrt(1 - rho) * rng.normal(
        size=(count, n, p)
    )
    beta = scale * rng.normal(size=(count, p)) * (rng.random((count, p)) < 0.5)
    return x, np.matvec(x, beta) + rng.normal(size=(count, n))


def full_fit(x, y):
    columns = np.concatenate([y[:, :, None], x], axis=2)
    return regress(np.ascontiguousarray(np.linalg.qr(columns, mode="r").mT), x.shape[2])


def every_rss(x, y, groups):
    """replicates × models, and the models' sizes."""
    sums, sizes = [], []
    for _, columns in every_model(groups):
        frame = np.linalg.qr(x[:, :, columns])[0]
        sums.append(((y - np.matvec(frame, np.vecmat(y, frame))) ** 2).sum(axis=1))
        sizes.append(len(columns))
    return np.array(sums).T, np.array(sizes)


def keys(count):
    return np.random.default_rng(count).integers(2**63, size=count).astype(np.uint64)


@pytest.mark.parametrize(("n", "p"), [(3, 1), (6, 4), (10, 8), (12, 10), (40, 9), (300, 8)])
@pytest.mark.parametrize(("rho", "scale"), [(0, 3), (0, 0.2), (0.85, 1), (0.99, 0.3), (0.99, 5)])
def test_finds_the_brute_force_minimiser_from_any_incumbent(n, p, rho, scale):
    rng = np.random.default_rng([n, p, int(100 * rho), int(10 * scale)])
    x, y = data_sets(rng, 150, n, p, rho, scale)
    sums, sizes = every_rss(x, y, range(p))
    for name in ("aic", "bic", "hq", "ric", "aicc"):
        penalty = Criterion.parse(name).penalty(n, np.arange(p + 1) + 1, p + 1)
        scores = n * np.log(sums) + penalty[sizes]
        for mask in (None, 0, 2**p - 1, *rng.integers(2**p, size=2).tolist()):
            incumbent = None if mask is None else (mask, sums[:, mask])
            found = search_linear(full_fit(x, y), n, penalty, keys(150), incumbent=incumbent)
            assert (found.masks[:, 0] == scores.argmin(axis=1)).all()
            np.testing.assert_allclose(found.values[:, 0], scores.min(axis=1), atol=1e-5)


@pytest.mark.parametrize("groups", [[0, 1, 1, 2, 3, 3, 3, 4], [-1, 2, 0, -1, 1, 0, 3, 2], [-1] * 8])
@pytest.mark.parametrize("n", [10, 200])
def test_groups_forced_columns_and_runners_up_agree_with_brute_force(groups, n):
    x, y = data_sets(np.random.default_rng(n), 300, n, 8, 0.6, 0.4)
    sums, sizes = every_rss(x, y, groups)
    penalty = np.log(n) * np.arange(9)
    order = np.argsort(n * np.log(sums) + penalty[sizes], axis=1)[:, :5]
    found = search_linear(full_fit(x, y), n, penalty, keys(300), groups=np.array(groups), places=5)
    assert (found.masks[:, : order.shape[1]] == order).all()
    assert (found.masks[:, order.shape[1] :] == FAILED).all()


def test_nested_search_keeps_to_the_leading_columns():
    x, y = data_sets(np.random.default_rng(1), 300, 30, 6, 0.5, 0.5)
    sums, sizes = every_rss(x, y, range(6))
    leading = 2 ** np.arange(7) - 1
    best = leading[(30 * np.log(sums) + 2 * sizes)[:, leading].argmin(axis=1)]
    found = search_linear(full_fit(x, y), 30, 2.0 * np.arange(7), keys(300), nested=True)
    assert (found.masks[:, 0] == best).all()


@pytest.mark.parametrize("penalty", [2.0, np.log(500)])
def test_forty_orthogonal_columns_are_kept_by_rank_of_their_coefficients(penalty):
    b = np.random.default_rng(2).normal(size=(200, 40)) * 1.5
    dropped = np.cumsum(np.sort(b**2, axis=1), axis=1)
    scores = 500 * np.log(460 + np.c_[np.zeros(200), dropped]) + penalty * np.arange(40, -1, -1)
    fit = FullFit(np.eye(40)[None], b, np.full(200, 460.0))
    found = search_linear(fit, 500, penalty * np.arange(41), keys(200))
    np.testing.assert_allclose(found.values[:, 0], scores.min(axis=1), rtol=1e-12)


@pytest.mark.parametrize("incumbent", [None, 0b001, 0b100])
def test_the_pick_among_tied_models_is_uniform_and_ignores_the_incumbent(incumbent):
    # Three exchangeable, nearly equal columns: any one of them is the best model.
    gram = np.full((3, 3), 0.99) + 0.01 * np.eye(3)
    fit = FullFit(np.linalg.inv(gram)[None], np.ones((6000, 3)), np.full(6000, 5.0))
    alone = 5 + gram.sum() - gram[0].sum() ** 2
    start = None if incumbent is None else (incumbent, np.full(6000, alone))
    masks = search_linear(fit, 20, 2.0 * np.arange(4), keys(6000), incumbent=start).masks[:, 0]
    assert set(masks) == {1, 2, 4}
    assert stats.chisquare(np.bincount(masks)[[1, 2, 4]]).pvalue > 1e-4
    assert (masks == search_linear(fit, 20, 2.0 * np.arange(4), keys(6000)).masks[:, 0]).all()


def test_a_singular_data_set_fails_alone():
    x, y = data_sets(np.random.default_rng(3), 3, 20, 4, 0, 1)
    x[1, :, 2] = 0
    masks = search_linear(full_fit(x, y), 20, 2.0 * np.arange(5), keys(3)).masks[:, 0]
    assert (masks == FAILED).tolist() == [False, True, False]


def press_by_refits(x, y):
    left_out = [
        y[i] - x[i] @ np.linalg.lstsq(np.delete(x, i, axis=0), np.delete(y, i))[0]
        for i in range(len(y))
    ]
    return np.sum(np.square(left_out))


def test_cv_equals_n_explicit_refits():
    x, y = data_sets(np.random.default_rng(4), 5, 25, 4, 0.5, 1)
    expected = [25 * np.log(press_by_refits(x[0], response)) for response in y]
    np.testing.assert_allclose(press_scores(y, np.linalg.qr(x[0])[0]), expected, rtol=1e-10)
    assert press_by_refits(x[0], y[0]) > rss(x[0], y[0])


@pytest.mark.parametrize("groups", [[0, 1, 2, 3, 4], [1, -1, 0, 1, 2]])
@pytest.mark.parametrize("intercept", [False, True])
def test_cv_ranks_subsets_as_explicit_refits_do(groups, intercept):
    x, y = data_sets(np.random.default_rng(5), 6, 12, 5, 0.5, 0.7)
    ones = np.ones((12, int(intercept)))
    press = [
        [press_by_refits(np.c_[ones, a[:, columns]], b) for _, columns in every_model(groups)]
        for a, b in zip(x, y, strict=True)
    ]
    if intercept:
        x, y = x - x.mean(axis=1, keepdims=True), y - y.mean(axis=1, keepdims=True)
    found = search_cv(x.mT, y, keys(6), intercept=intercept, groups=np.array(groups), places=8)
    assert (found.masks == np.argsort(press, axis=1)[:, :8]).all()
    np.testing.assert_allclose(found.values, 12 * np.log(np.sort(press, axis=1)[:, :8]), rtol=1e-9)


def test_nested_cv_scores_the_leading_columns_only():
    x, y = data_sets(np.random.default_rng(6), 2, 12, 3, 0.5, 0.7)
    found = search_cv(x.mT, y, keys(2), intercept=False, nested=True, places=5)
    assert np.sort(found.masks, axis=1).tolist() == [[FAILED, 0, 1, 3, 7]] * 2
