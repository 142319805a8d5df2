import functools

import numpy as np
import pytest
from oracles import every_model, lower_bound, rss
from scipy import linalg, special, stats

from selrate.search.candidates import FAILED, pick
from selrate.search.linear.cv import press_scores, search_cv
from selrate.search.linear.regression import FullFit, regress
from selrate.search.linear.search import best_of_each_size, search_linear
from selrate.search.linear.weights import all_model_weights
from selrate.search.masks import pack, unpack
from selrate.studies.criteria import Criterion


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
    """replicates × models, and the models' sizes. Each column in turn is left or projected out."""
    rest = np.linalg.qr(np.concatenate([x, y[:, :, None]], axis=2), mode="r").mT[:, None]
    for _ in groups:
        unit = rest[:, :, :1] / np.linalg.norm(rest[:, :, :1], axis=3, keepdims=True)
        rest = rest[:, :, 1:]
        rest = np.concatenate([rest, rest - np.vecdot(rest, unit)[..., None] * unit], axis=1)
    models = [columns for _, columns in every_model(groups)]
    sums = (rest**2).sum(axis=(2, 3))[:, [sum(1 << j for j in columns) for columns in models]]
    return sums, np.array([len(columns) for columns in models])


def masks(ranking):
    """Models of one word as numbers, with −1 in an unfilled place."""
    return np.where(ranking.filled, ranking.packed[..., 0].astype(int), -1)


def flags(mask, count):
    return mask >> np.arange(count) & 1 == 1


def respects(requires):
    """For each mask, whether it holds all that its groups require."""
    held = flags(np.arange(2 ** len(requires))[:, None], len(requires))
    return ~(held @ requires & ~held).any(axis=1)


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
            assert (masks(found)[:, 0] == scores.argmin(axis=1)).all()
            np.testing.assert_allclose(found.values[:, 0], scores.min(axis=1), atol=1e-5)


@pytest.mark.parametrize("groups", [[0, 1, 1, 2, 3, 3, 3, 4], [-1, 2, 0, -1, 1, 0, 3, 2], [-1] * 8])
@pytest.mark.parametrize("n", [10, 200])
def test_groups_forced_columns_and_runners_up_agree_with_brute_force(groups, n):
    x, y = data_sets(np.random.default_rng(n), 300, n, 8, 0.6, 0.4)
    sums, sizes = every_rss(x, y, groups)
    penalty = np.log(n) * np.arange(9)
    order = np.argsort(n * np.log(sums) + penalty[sizes], axis=1)[:, :5]
    found = search_linear(full_fit(x, y), n, penalty, keys(300), groups=np.array(groups), places=5)
    assert (masks(found)[:, : order.shape[1]] == order).all()
    assert (masks(found)[:, order.shape[1] :] == -1).all()


@pytest.mark.parametrize("p", [1, 7, 48, 49])
def test_the_full_fit_is_least_squares_on_the_leading_columns(p):
    x, y = data_sets(np.random.default_rng(p), 3, 70, 52, 0.5, 1)
    columns = np.concatenate([y[:, :, None], x], axis=2)
    fit, x = regress(np.linalg.cholesky(columns.mT @ columns), p), x[..., :p]
    np.testing.assert_allclose(fit.inverse, np.linalg.inv(x.mT @ x), atol=1e-9)
    np.testing.assert_allclose(fit.coefficients, np.matvec(np.linalg.pinv(x), y), atol=1e-9)
    np.testing.assert_allclose(fit.rss, list(map(rss, x, y)))


def test_nested_search_keeps_to_the_leading_columns():
    x, y = data_sets(np.random.default_rng(1), 300, 30, 6, 0.5, 0.5)
    sums, sizes = every_rss(x, y, range(6))
    leading = 2 ** np.arange(7) - 1
    best = leading[(30 * np.log(sums) + 2 * sizes)[:, leading].argmin(axis=1)]
    found = search_linear(full_fit(x, y), 30, 2.0 * np.arange(7), keys(300), nested=True)
    assert (masks(found)[:, 0] == best).all()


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
    picks = masks(search_linear(fit, 20, 2.0 * np.arange(4), keys(6000), incumbent=start))[:, 0]
    assert set(picks) == {1, 2, 4}
    assert stats.chisquare(np.bincount(picks)[[1, 2, 4]]).pvalue > 1e-4
    assert (picks == masks(search_linear(fit, 20, 2.0 * np.arange(4), keys(6000)))[:, 0]).all()


def test_a_singular_data_set_fails_alone():
    x, y = data_sets(np.random.default_rng(3), 3, 20, 4, 0, 1)
    x[1, :, 2] = 0
    found = search_linear(full_fit(x, y), 20, 2.0 * np.arange(5), keys(3))
    assert found.failed.tolist() == [False, True, False]
    assert not found.exhausted.any()


@pytest.mark.parametrize("groups", [[0, 1, 2], [0, 0, 1]])
def test_an_inverse_that_rounding_has_made_indefinite_fails(groups):
    inverse = np.array([[1, 1.001, 0], [1.001, 1, 0], [0, 0, 1]])
    fit = FullFit(inverse[None], np.array([[0.1, 0.2, 0.3]]), np.array([20.0]))
    assert search_linear(fit, 20, 2.0 * np.arange(4), keys(1), groups=np.array(groups)).failed[0]


@functools.cache
def random_problem(seed):
    """Data sets with groups, a hierarchy, a penalty of any shape and either score, at random."""
    rng = np.random.default_rng(seed)
    p = int(rng.integers(1, 12))
    n = p + int(rng.choice([2, 10, 200]))
    x, y = data_sets(rng, 40, n, p, rng.choice([0, 0.6, 0.95]), rng.choice([0.1, 0.5, 3]))
    groups = np.arange(p)
    if rng.random() < 0.5:
        drawn = rng.integers(-1, p, size=p)
        groups = np.unique(np.append(drawn, -1), return_inverse=True)[1][:-1] - 1
    count, size = groups.max() + 1, np.arange(p + 1)
    requires = rng.random((count, count)) < rng.choice([0, 0.15])
    penalty = [
        2.0 * size,
        np.log(n) * size + 2 * np.log(special.comb(p, size)),
        np.where(rng.random(p + 1) < 0.3, np.inf, rng.normal(size, 3)),
        1e4 * size,
    ][rng.integers(4)]
    sums, sizes = every_rss(x, y, groups)
    variance = sums[:, -1] / (n - p) if rng.random() < 0.3 else None
    scores = (n * np.log(sums) if variance is None else sums / variance[:, None]) + penalty[sizes]
    scores[:, ~respects(requires)] = np.inf
    return x, y, penalty, {"groups": groups, "requires": requires, "variance": variance}, scores


@pytest.mark.parametrize("seed", range(60))
def test_any_penalty_hierarchy_and_score_agree_with_brute_force(seed):
    x, y, penalty, options, scores = random_problem(seed)
    for places in (1, 4):
        found = search_linear(
            full_fit(x, y), x.shape[1], penalty, keys(40), places=places, **options
        )
        best = np.sort(np.c_[scores, np.full((40, places), np.inf)])[:, :places]
        np.testing.assert_allclose(found.values, best, atol=1e-5)
        own = np.take_along_axis(scores, masks(found), 1)
        np.testing.assert_allclose(own[found.filled], best[found.filled], atol=1e-5)
        assert (lower_bound(found) == found.values[:, 0]).all()


@pytest.mark.parametrize("patience", [10**6, 1000])
@pytest.mark.parametrize("nested", [False, True])
def test_the_quick_search_hands_over_what_it_cannot_finish(patience, nested, monkeypatch):
    monkeypatch.setattr("selrate.search.linear.search.PATIENCE", patience)
    for seed in range(30):
        x, y, penalty, _, _ = random_problem(seed)
        fit, (_, n, p) = full_fit(x, y), x.shape
        start = 2**p - 1, fit.rss
        found = search_linear(fit, n, penalty, keys(40), incumbent=start, nested=nested)
        thorough = search_linear(fit, n, penalty, keys(40), nested=nested)
        assert (masks(found) == masks(thorough)).all()


def test_many_factors_take_little_work():
    rng = np.random.default_rng(11)
    x = np.eye(5)[rng.integers(5, size=(1, 500, 30))][..., 1:].reshape(1, 500, 120) - 0.2
    y = x[..., :40] @ rng.normal(0, 0.2, 40) + rng.normal(size=500)
    groups, penalty = np.arange(120) // 4, 2.0 * np.arange(121)
    found = search_linear(full_fit(x, y), 500, penalty, keys(1), groups=groups, max_work=1e8)
    assert not found.exhausted[0]
    held = unpack(found.packed[0, 0], 30)[groups]
    assert found.values[0, 0] == pytest.approx(
        500 * np.log(rss(x[0][:, held], y[0])) + 2 * held.sum()
    )


def test_at_its_work_limit_a_search_brackets_the_optimum():
    missed = 0
    for seed in range(30):
        x, y, penalty, options, scores = random_problem(seed)
        for limit in (1000, 3000):
            fit, n = full_fit(x, y), x.shape[1]
            found = search_linear(fit, n, penalty, keys(40), max_work=limit, **options)
            assert (lower_bound(found) <= scores.min(axis=1) + 1e-5).all()
            assert (lower_bound(found) > -np.inf).all()
            wrong = found.values[:, 0] > scores.min(axis=1) + 1e-5
            assert found.exhausted[wrong].all()
            missed += wrong.sum()
    assert missed > 30


def test_a_long_search_reports_progress_and_resumes_where_it_paused(monkeypatch):
    x, y = data_sets(np.random.default_rng(7), 30, 20, 12, 0.5, 0.3)
    arguments, reports = (full_fit(x, y), 20, 2.0 * np.arange(13), keys(30)), []
    whole = search_linear(*arguments, places=3, progress=reports.append)
    assert not reports
    monkeypatch.setattr("selrate.search.linear.search.PAUSE", 2000)
    assert (
        search_linear(*arguments, places=3, progress=reports.append).packed == whole.packed
    ).all()
    assert len(reports) > 30


@pytest.mark.parametrize("groups", [range(10), [0, 0, 0, 1, 1, 1, -1, 2, 2, 2], [-1] * 10])
@pytest.mark.parametrize("n", [12, 100])
def test_the_best_of_each_size_agrees_with_brute_force(groups, n):
    x, y = data_sets(np.random.default_rng(n), 60, n, 10, 0.6, 0.5)
    sums, sizes = every_rss(x, y, groups)
    found = best_of_each_size(full_fit(x, y), keys(60), groups=np.array(groups))
    for size in range(11):
        best = np.where(sizes == size, sums, np.inf).argmin(axis=1) if size in sizes else -1
        assert (masks(found)[:, size, 0] == best).all()


@pytest.mark.slow
@pytest.mark.parametrize(("blocks", "price"), [(13, 2.0), (25, 2.0), (50, 2.0), (50, np.log(3000))])
def test_past_one_word_it_agrees_with_brute_force_within_orthogonal_blocks(blocks, price):
    # Rises in RSS add over blocks, so each block's best of each size gives the best of all.
    rng, n, p = np.random.default_rng(blocks), 3000, 5 * blocks
    x, _ = data_sets(rng, blocks, 40, 5, 0.5, 0)
    inverses = np.linalg.inv(x.mT @ x)
    b = np.matvec(np.linalg.cholesky(inverses), rng.normal(size=(blocks, 5)))
    b += 1.5 * (rng.random((blocks, 5)) < 0.3)
    best = {0: (n - p, [])}
    for inverse, slopes in zip(inverses, b, strict=True):
        options = [
            (slopes[out] @ np.linalg.solve(inverse[out][:, out], slopes[out]), (~out).tolist())
            for out in flags(np.arange(32)[:, None], 5)
        ]
        joined = [(a + c, u + v) for a, u in best.values() for c, v in options]
        best = {sum(held): (total, held) for total, held in sorted(joined, reverse=True)}
    _, expected = min((n * np.log(total) + price * s, held) for s, (total, held) in best.items())

    order = rng.permutation(p)
    inverse = linalg.block_diag(*inverses)[order][:, order]
    fit = FullFit(inverse[None], b.ravel()[None, order], np.array([n - p]))
    found = search_linear(fit, n, price * np.arange(p + 1), keys(1), max_work=2e9)
    assert not found.exhausted[0]
    assert (unpack(found.packed[0, 0], p) == np.array(expected)[order]).all()


@pytest.mark.slow
def test_ties_past_the_first_word_are_broken_uniformly():
    gram, tied = np.eye(130), [3, 67, 129]
    gram[np.ix_(tied, tied)] = 0.99 + 0.01 * np.eye(3)
    b = np.zeros((300, 130))
    b[:, tied] = 1
    fit = FullFit(np.linalg.inv(gram)[None], b, np.full(300, 300.0))
    picks = unpack(search_linear(fit, 400, 2.0 * np.arange(131), keys(300)).packed[:, 0], 130)
    assert picks.sum() == picks[:, tied].sum() == 300
    assert stats.chisquare(picks[:, tied].sum(axis=0)).pvalue > 1e-4


@pytest.mark.parametrize("groups", [0, 1, 64, 65, 250])
def test_masks_pack_a_bit_a_group(groups):
    held = np.random.default_rng(groups).random((4, 3, groups)) < 0.5
    assert (unpack(pack(held), groups) == held).all()
    number = sum(int(word) << 64 * w for w, word in enumerate(pack(held[0, 0])))
    assert number == sum(1 << int(j) for j in np.flatnonzero(held[0, 0]))


@pytest.mark.parametrize("seed", range(30))
def test_weights_over_all_models_agree_with_brute_force(seed):
    x, y, penalty, options, scores = random_problem(seed)
    if options["variance"] is not None:
        options = options | {"variance": options["variance"][0]}
    found = all_model_weights(full_fit(x[:1], y[:1]), x.shape[1], penalty, **options)
    assert found.log_total == pytest.approx(special.logsumexp(-scores[0] / 2), abs=1e-6)
    if np.isinf(scores[0]).all():
        return
    weights, count = special.softmax(-scores[0] / 2), len(options["requires"])
    coefficients = np.zeros((len(weights), x.shape[2]))
    for mask, columns in every_model(options["groups"]):
        coefficients[mask, columns] = np.linalg.lstsq(x[0][:, columns], y[0])[0]
    held = flags(np.arange(len(weights))[:, None], count)
    np.testing.assert_allclose(found.inclusion, weights @ held, atol=1e-7)
    np.testing.assert_allclose(found.coefficients, weights @ coefficients, atol=1e-6)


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
    assert (masks(found) == np.argsort(press, axis=1)[:, :8]).all()
    np.testing.assert_allclose(found.values, 12 * np.log(np.sort(press, axis=1)[:, :8]), rtol=1e-9)


def test_nested_cv_scores_the_leading_columns_only():
    x, y = data_sets(np.random.default_rng(6), 2, 12, 3, 0.5, 0.7)
    found = search_cv(x.mT, y, keys(2), intercept=False, nested=True, places=5)
    assert np.sort(masks(found), axis=1).tolist() == [[-1, 0, 1, 3, 7]] * 2


def test_cv_keeps_to_a_hierarchy():
    x, y = data_sets(np.random.default_rng(8), 4, 15, 5, 0.5, 0.7)
    groups, requires = np.array([0, 1, 1, 2, 3]), np.zeros((4, 4), bool)
    requires[0, 2] = requires[2, 1] = True
    every = masks(search_cv(x.mT, y, keys(4), intercept=False, groups=groups, places=16))
    found = search_cv(x.mT, y, keys(4), intercept=False, groups=groups, requires=requires, places=8)
    assert (masks(found) == every[respects(requires)[every]].reshape(4, 8)).all()


@pytest.mark.parametrize("groups", [[0, 1, 2, 3, 4], [1, -1, 0, 1, 2]])
def test_cv_adds_the_signal_that_it_is_given(groups):
    x, noise = data_sets(np.random.default_rng(9), 20, 25, 5, 0.5, 0)
    beta, options = (
        np.array([0.5, 0.3, 0, 0.4, 0]),
        {"intercept": False, "groups": groups, "places": 8},
    )
    apart = search_cv(x.mT, noise, keys(20), beta=beta, **options)
    added = search_cv(x.mT, x @ beta + noise, keys(20), **options)
    np.testing.assert_allclose(apart.values, added.values, rtol=1e-9)


def test_noise_far_below_the_signal_still_decides_among_the_models_that_hold_it():
    x, noise = data_sets(np.random.default_rng(10), 200, 25, 5, 0.5, 0)
    beta, held = np.array([1e8, 0, 1, 0, 0]), np.array([-1, 1, -1, 3, 4])
    found = search_cv(x.mT, 1e-8 * noise, keys(200), intercept=False, beta=beta)
    expected = search_cv(x.mT, noise, keys(200), intercept=False, groups=held)
    assert (masks(found) == masks(expected) | 0b101).all()

    fit, penalty = full_fit(x, noise), 2.0 * np.arange(6)
    found = search_linear(fit.with_signal(beta, 1e-8), 25, penalty, keys(200))
    expected = search_linear(fit, 25, penalty, keys(200), groups=held)
    assert (masks(found) == masks(expected) | 0b101).all()


def test_named_candidates_tie_uniformly_and_fail_together():
    scores = np.tile([1.0, 2.0, 1.0 + 1e-9], (3000, 1))
    scores[:3] = [[3, 2, 4], [1, np.nan, 2], [np.inf] * 3]
    picks = pick(scores, keys(3000))
    assert picks[:3].tolist() == [1, FAILED, FAILED]
    assert set(picks[3:]) == {0, 2}
    assert stats.binomtest(int(np.sum(picks[3:] == 0)), 2997).pvalue > 1e-4
