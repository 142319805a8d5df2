import numpy as np
import pytest
from methods.plain import FACTORS, Fitter, batch, in_r, picks
from numba import njit
from scipy import stats

from selrate.methods.linear_steps import sweep_steps
from selrate.methods.moves import TermColumns
from selrate.methods.tails import log_chisquare_tail, log_f_tail
from selrate.search.masks import FORCED
from selrate.studies.methods import Method

SEARCHES = "forward", "backward", "stepwise"
# Opposed effects of correlated columns make the three searches part ways.
HARD = {"p": 7, "beta": [1, -1, 0.6, 0, -0.5], "covariance": "ar1", "rho": 0.8}
WITH_FACTORS = {"p": 5, "beta": [0.4, 0.9, 0, 0.3], "margins": FACTORS, "intercept": 0.2}


def names(*rules, searches=SEARCHES):
    return [f"{search}-{rule}" for search in searches for rule in rules]


@pytest.mark.parametrize(
    ("methods", "settings"),
    [
        (names("aic", "ebic", "cp", "gcv", "aicc", "p0.157"), HARD | {"n": 25, "intercept": 1}),
        (names("aicc", "p0.5"), HARD | {"n": 9, "keep": [2, 7]}),
        (names("aic", "p0.2"), WITH_FACTORS | {"n": 60, "keep": [3]}),
        (names("aic", "p0.157"), HARD | {"n": 80, "family": "logistic"}),
        (names("aic", "p0.2"), WITH_FACTORS | {"n": 70, "family": "poisson", "keep": [5]}),
        (names("bic", "ebic", "p0.01", searches=SEARCHES[::2]), HARD | {"n": 12, "p": 30}),
        (names("ebic", searches=["stepwise"]), HARD | {"n": 40, "p": 70, "family": "poisson"}),
    ],
)
def test_makes_the_moves_of_a_search_that_refits_every_model(methods, settings):
    data = batch(methods, range(6), **settings)
    fitters = [Fitter(data, r) for r in range(len(data))]
    for name in methods:
        assert picks(data, name) == [fitter.step(Method.parse(name)) for fitter in fitters], name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "fit"),
    [
        ("linear", "lm(%s, d)"),
        ("logistic", "glm(%s, binomial, d)"),
        ("poisson", "glm(%s, poisson, d)"),
        ("multinomial", "nnet::multinom(%s, d, trace = FALSE, reltol = 1e-12)"),
        ("ordinal", "MASS::polr(%s, transform(d, y = factor(y)))"),
    ],
)
def test_picks_what_r_step_picks(family, fit, tmp_path):
    settings = WITH_FACTORS | {"intercept": None if family == "ordinal" else 0.2}
    data = batch(names("aic"), range(3), n=120, family=family, **settings)
    lines = in_r(
        f"""d <- data.frame(y, x0 = x[, 1], x1 = factor(x[, 2:4] %*% 1:3), x2 = x[, 5], x3 = x[, 6],
                            x4 = factor(x[, 7:8] %*% 1:2))
        for (direction in c("forward", "backward", "both")) {{
          first <- if (direction == "backward") {fit % "y ~ ."} else {fit % "y ~ 1"}
          capture.output(last <- step(first, ~ x0 + x1 + x2 + x3 + x4, 0, direction, trace = 0))
          cat(substring(labels(terms(last)), 2), "\\n")
        }}""",
        data,
        tmp_path,
    )
    for index, name in enumerate(names("aic")):
        assert picks(data, name) == [set(map(int, line.split())) for line in lines[index::3]]


@pytest.mark.parametrize("family", ["linear", "poisson"])
def test_a_factor_that_lacks_a_level_enters_with_fewer_degrees_of_freedom(family):
    rare = {"kind": "nominal", "levels": [0.03, 0.47, 0.47, 0.03]}
    settings = {"n": 30, "p": 3, "beta": [[0, 0.5, 0]], "margins": [rare] * 2 + ["continuous"]}
    methods = names("aic", "p0.2", searches=["stepwise"])
    data = batch(methods, range(16), family=family, intercept=1, **settings)
    assert 0 < (data.x[:, 2].sum(axis=-1) < 0.5).sum() < 16
    for name in methods:
        assert picks(data, name) == [Fitter(data, r).step(Method.parse(name)) for r in range(16)]


def test_backward_elimination_picks_the_same_in_either_kernel(monkeypatch):
    def by_sweeps(source, kept, steps, dispersion, keys):
        groups = np.where(kept, FORCED, np.arange(len(kept)))
        terms = TermColumns.of(groups, np.zeros(source.cross.shape, bool))
        reached = sweep_steps(source, terms, steps, dispersion, keys)
        selected = np.ones((len(keys), 1, len(kept)), bool)
        selected[..., ~kept] = reached.included
        return selected, reached.losses

    methods = names("aic", "aicc", "ebic", "cp", "p0.3", searches=["backward"])
    settings = HARD | {"n": 24, "p": 22, "keep": [4, 9]}
    eliminated = batch(methods, range(130), **settings)
    monkeypatch.setattr("selrate.methods.stepwise.eliminate", by_sweeps)
    swept = batch(methods, range(130), **settings)
    for name in methods:
        assert picks(eliminated, name) == picks(swept, name), name


def test_a_huge_signal_changes_nothing_among_the_noise():
    methods = names("aic", "p0.157")
    large, huge = (
        batch(methods, range(200), n=30, p=8, beta=[300, 200, 100], sigma=sigma, intercept=1)
        for sigma in (0.1, 1e-9)
    )
    for name in methods:
        assert picks(large, name) == picks(huge, name)


def test_separated_fits_are_flagged_and_their_ties_fall_evenly():
    data = batch(["backward-bic"], range(400), n=8, p=4, beta=[5] * 4, family="logistic")
    found = data.selections["backward-bic"]
    assert not found.failures
    assert found.separated.mean() > 0.5
    assert stats.chisquare(found.selected(4).sum(axis=0)).pvalue > 0.001


@pytest.mark.slow
def test_tails_are_scipys():
    tails = njit(lambda x, df, left: (log_chisquare_tail(x, df), log_f_tail(1 / (1 + x), df, left)))
    for x in np.geomspace(1e-6, 1300, 25):
        for df in (1, 2, 3, 8, 29):
            for left in (1, 2, 7, 100, 10**6):
                chisquare, f = tails(x, df, left)
                assert chisquare == pytest.approx(stats.chi2.logsf(x, df), 1e-9, 1e-12)
                if (expected := stats.f.logsf(x * left / df, df, left)) > -600:
                    assert f == pytest.approx(expected, 1e-7, 1e-9)
    assert -np.inf < tails(1e5, 3, 10**6)[0] < tails(1e5, 4, 10**6)[0] < -49_000
