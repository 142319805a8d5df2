"""The search against brute force, in every family."""

import numpy as np
import pytest
from oracles import every_model, glm_deviance, lower_bound
from scipy import linalg, special, stats
from simulated_glms import NAMES, data_sets, keys

from selrate.families import family_named
from selrate.search.glm import search as glm
from selrate.search.glm import tree as glm_tree
from selrate.search.glm.search import fit_glm, search_glm
from selrate.search.masks import unpack
from selrate.support.errors import InputError

LOGISTIC, POISSON = family_named("logistic"), family_named("poisson")


def every_score(x, y, family, groups, penalties, **options):
    """Replicates × criteria × models, from a fit of every subset."""
    selected = np.array([np.isin(range(len(groups)), held) for _, held in every_model(groups)])
    deviances = [
        fit_glm(a[None], b, family, selected=selected, **options).deviance
        for a, b in zip(x, y, strict=True)
    ]
    return np.array(deviances)[:, None] + penalties[:, selected.sum(axis=1)]


def assert_best(ranking, scores):
    places, masks = ranking.values.shape[-1], ranking.packed[..., 0].astype(int)
    assert not np.isnan(scores).any()
    np.testing.assert_allclose(ranking.values, np.sort(scores)[..., :places], atol=1e-6)
    np.testing.assert_allclose(np.take_along_axis(scores, masks, 2), ranking.values, atol=1e-6)


def aic_and_bic(family, n, p):
    return np.outer([2, np.log(n)], family.parameters(np.arange(p + 1), True))


@pytest.mark.parametrize("family", [LOGISTIC, POISSON])
@pytest.mark.parametrize(("n", "p", "count"), [(6, 4, 20), (20, 5, 10), (150, 6, 4)])
@pytest.mark.parametrize(("rho", "scale"), [(0, 3), (0.5, 0.3), (0.99, 1)])
def test_finds_an_independent_solvers_minimiser_from_any_start(family, n, p, count, rho, scale):
    x, y = data_sets(family, count, n, p, rho, scale)
    penalties, models = aic_and_bic(family, n, p), [held for _, held in every_model(range(p))]
    deviances = [
        [glm_deviance(a[held].T, b, family.name) for held in models]
        for a, b in zip(x, y, strict=True)
    ]
    plain = search_glm(x, y, family, penalties, keys(count)).ranking
    assert_best(plain, np.array(deviances)[:, None] + penalties[:, list(map(len, models))])
    for start in 5 * np.random.default_rng(0).normal(size=(3, p)):
        found = search_glm(x, y, family, penalties, keys(count), start=start)
        assert (found.ranking.packed == plain.packed).all()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("n", "p", "count"), [(9, 6, 25), (30, 6, 25), (300, 7, 4)])
@pytest.mark.parametrize(("rho", "scale"), [(0, 2), (0.3, 0.25), (0.99, 1)])
def test_pruning_loses_nothing_against_fitting_every_subset(name, n, p, count, rho, scale):
    family = family_named(name)
    x, y = data_sets(family, count, n, p, rho, scale)
    penalties = aic_and_bic(family, n, p)
    found = search_glm(x, y, family, penalties, keys(count), intercept=True, places=2)
    assert_best(found.ranking, every_score(x, y, family, range(p), penalties, intercept=True))
    full = fit_glm(x, y, family, intercept=True)
    assert (found.separated == full.separated).all()
    assert (found.boundary == full.boundary).all()


@pytest.mark.slow
@pytest.mark.parametrize(("rho", "scale"), [(0, 2), (0.3, 0.25), (0.99, 1)])
def test_no_poisson_fit_fails_with_two_rows_to_spare(rho, scale):
    x, y = data_sets(POISSON, 40, 12, 10, rho, scale)
    penalties = aic_and_bic(POISSON, 12, 10)
    found = search_glm(x, y, POISSON, penalties, keys(40))
    assert_best(found.ranking, every_score(x, y, POISSON, range(10), penalties))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("rule", ["free", "nested", "hierarchy"])
def test_groups_weights_offsets_and_falling_penalties_agree_with_brute_force(name, rule):
    family, groups, rng = family_named(name), [-1, 0, 2, 0, 1, 3, 3, 4], np.random.default_rng(1)
    x, y = data_sets(family, 10, 80, 8, 0.3, 0.4)
    penalties = np.array([[0, 1, 4, 9, 12, 11, 8, np.inf, 7], 2.0 * np.arange(9)])
    options = {"intercept": True, "weights": rng.integers(3, size=80)}
    if family.linear_predictors == 1:
        options["offset"] = rng.normal(size=80)
    requires = np.tri(5, k=-1, dtype=bool) & (rule == "nested")
    if rule == "hierarchy":
        requires[2, [0, 4]] = requires[1, 2] = True
    held = unpack(np.arange(32, dtype=np.uint64)[:, None], 5)
    scores = every_score(x, y, family, groups, penalties, **options)
    scores[..., (held @ requires & ~held).any(axis=1)] = np.inf
    options |= {"nested": True} if rule == "nested" else {"requires": requires}
    found = search_glm(x, y, family, penalties, keys(10), groups=groups, places=3, **options)
    assert_best(found.ranking, scores)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["logistic", "poisson", "ordinal", "multinomial"])
@pytest.mark.parametrize(("n", "rho", "scale"), [(40, 0, 1), (150, 0.8, 0.3), (600, 0.3, 0.12)])
def test_the_bounds_of_wide_searches_lose_nothing(monkeypatch, name, n, rho, scale):
    family, groups = family_named(name), [-1, *range(10), 0, 4, 4]
    x, y = data_sets(family, 20, n, 14, rho, scale)
    ebic = np.log(n) * np.arange(15) + 2 * np.log(special.comb(14, np.arange(15)))
    arguments = x, y, family, np.vstack([aic_and_bic(family, n, 14), ebic]), keys(20)
    plain = search_glm(*arguments, intercept=True, groups=groups, places=2).ranking
    monkeypatch.setattr(glm, "WIDE", 0)
    wide = search_glm(*arguments, intercept=True, groups=groups, places=2).ranking
    assert (wide.packed == plain.packed).all()
    cut = search_glm(*arguments, intercept=True, groups=groups, max_work=0).ranking
    assert (lower_bound(cut) <= plain.values[..., 0] + 1e-6).all()


@pytest.mark.slow
def test_sixty_two_terms_agree_with_brute_force_on_each_block():
    """Pairs of columns share no rows with other pairs, so a model's deviance is their sum."""
    rng = np.random.default_rng(0)
    pairs, beta = rng.normal(size=(31, 2, 30)), rng.choice([0, 1], (31, 2), p=[0.2, 0.8])
    y = rng.poisson(np.exp(np.vecmat(beta, pairs)))
    x = linalg.block_diag(*pairs)[None]
    ranking = search_glm(x, y.ravel(), POISSON, 2.0 * np.arange(63)[None], keys(1)).ranking
    scores = every_score(pairs, y, POISSON, [0, 1], np.array([[0.0, 2, 4]]))[:, 0]
    assert ranking.values[0, 0, 0] == pytest.approx(scores.min(axis=1).sum(), abs=1e-6)
    assert (unpack(ranking.packed[0, 0, 0], 62).reshape(31, 2) @ [1, 2] == scores.argmin(1)).all()


@pytest.mark.parametrize("name", ["logistic", "negative-binomial", "multinomial"])
def test_a_search_at_its_work_limit_brackets_the_optimum(name):
    family = family_named(name)
    x, y = data_sets(family, 12, 150, 12, 0.6, 0.2)
    arguments = x, y, family, aic_and_bic(family, 150, 12), keys(12)
    whole = search_glm(*arguments, intercept=True).ranking
    assert not whole.exhausted.any()
    for limit in (0, whole.work.min() / 2):
        cut = search_glm(*arguments, intercept=True, max_work=limit).ranking
        assert cut.exhausted.any()
        assert cut.work.sum() < whole.work.sum()
        assert (lower_bound(cut) <= whole.values[..., 0] + 1e-6).all()
        assert (whole.values <= cut.values + 1e-6).all() and cut.filled.all()
        assert (cut.packed == whole.packed)[~cut.exhausted].all()


@pytest.mark.slow
def test_pauses_report_all_the_work_and_change_nothing():
    x, y = data_sets(LOGISTIC, 12, 1000, 24, 0.3, 0.07)
    penalties, reports = aic_and_bic(LOGISTIC, 1000, 24)[:1], []
    found = search_glm(x, y, LOGISTIC, penalties, keys(12), progress=reports.append).ranking
    assert len(reports) > 1 and max(reports) < 1.1 * glm_tree.PAUSE
    assert sum(reports) == pytest.approx(found.work.sum())
    backwards = search_glm(x[::-1], y[::-1], LOGISTIC, penalties, keys(12)[::-1]).ranking
    assert (backwards.packed[::-1] == found.packed).all()
    assert (backwards.work[::-1] == found.work).all()


@pytest.mark.parametrize("name", NAMES)
def test_rare_levels_that_separate_and_repeated_columns_agree_with_brute_force(name):
    family = family_named(name)
    x, y = data_sets(family, 20, 80, 7, 0.2, 0.5)
    x[:, 0], x[:, 1], y[:, :6] = np.arange(80) < 4, np.arange(80) >= 6, 0
    x[::2, 2], x[::4, 3] = 0, x[::4, 4]
    penalties = aic_and_bic(family, 80, 7)
    found = search_glm(x, y, family, penalties, keys(20), intercept=True, places=3)
    assert_best(found.ranking, every_score(x, y, family, range(7), penalties, intercept=True))
    assert found.separated.all()


def test_a_search_that_would_not_fit_in_memory_is_refused():
    family = family_named("multinomial", categories=30)
    with pytest.raises(InputError, match=r"1,740 parameters would need 1\.5 GB"):
        search_glm(np.ones((1, 60, 90)), np.arange(90) % 30, family, np.zeros((1, 61)), keys(1))


def test_a_multinomial_with_an_empty_category_counts_fewer_parameters():
    x, y = data_sets(LOGISTIC, 20, 60, 5, 0.3, 0.5)

    def penalties(family):
        return aic_and_bic(family, 60, 5)

    three = search_glm(x, 2 * y, family_named("multinomial"), penalties, keys(20), intercept=True)
    two = search_glm(x, y, LOGISTIC, penalties, keys(20), intercept=True)
    assert three.boundary.all() and not two.boundary.any()
    np.testing.assert_allclose(three.ranking.values, two.ranking.values, atol=1e-7)


def test_the_pick_among_separating_models_is_uniform():
    rng = np.random.default_rng(5)
    y = 1.0 * (np.arange(12) < 6)
    x = np.vstack([rng.exponential(size=(3, 12)) * (2 * y - 1), rng.normal(size=12)])
    found = search_glm(x[None], y, LOGISTIC, 2.0 * np.arange(5)[None], keys(3000))
    masks = found.ranking.packed.ravel().astype(int)
    assert set(masks) == {1, 2, 4}
    assert stats.chisquare(np.bincount(masks)[[1, 2, 4]]).pvalue > 1e-4


@pytest.mark.parametrize("name", NAMES)
def test_a_bad_data_set_fails_alone_and_says_why(name):
    family = family_named(name)
    x, y = data_sets(family, 4, 30, 3, 0, 1)
    y[1, 4], x[2, 0, 0] = np.nan, np.inf
    found = search_glm(x, y, family, aic_and_bic(family, 30, 3), keys(4), intercept=True)
    assert found.ranking.failed[:, 0].tolist() == [False, True, True, False]
    assert family.needs in found.failure[1] and "not finite" in found.failure[2]
    assert found.failure[0] == found.failure[3] == ""
