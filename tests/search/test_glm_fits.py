"""Single fits against statsmodels, R, and arithmetic of higher precision."""

import decimal
import json

import numpy as np
import pytest
import statsmodels.api as sm
from oracles import assert_binomial, separable
from programs import output
from scipy import optimize, special, stats
from simulated_glms import NAMES, data_sets, keys
from statsmodels.miscmodels.ordinal_model import OrderedModel

import selrate
from selrate.families import FAMILIES, Family, family_named
from selrate.generate.streams import Streams
from selrate.search.glm.search import fit_glm, search_glm
from selrate.support.errors import InputError

LOGISTIC, POISSON = family_named("logistic"), family_named("poisson")
NEGATIVE_BINOMIAL = family_named("negative-binomial")


@pytest.mark.parametrize("name", ["logistic", "poisson", "binomial"])
def test_weighted_fits_with_an_offset_equal_statsmodels(name):
    rng = np.random.default_rng(2)
    trials, offset = rng.integers(1, 30, size=500), rng.normal(size=500)
    weights = rng.integers(1, 4, size=500)
    family = family_named(name, trials=trials if name == "binomial" else None)
    x, y = data_sets(family, 3, 500, 7, 0.4, 0.5)
    found = fit_glm(x, y, family, intercept=True, offset=offset, weights=weights, covariance=True)
    law = sm.families.Poisson() if name == "poisson" else sm.families.Binomial()
    for r in range(3):
        response = np.c_[y[r], trials - y[r]] if name == "binomial" else y[r]
        model = sm.GLM(response, sm.add_constant(x[r].T), law, offset=offset, freq_weights=weights)
        expected = model.fit(tol=1e-12)
        assert found.deviance[r] == pytest.approx(expected.deviance, abs=1e-6)
        total = found.deviance[r] + family.constant(y[r], weights)
        assert total == pytest.approx(-2 * expected.llf, abs=1e-6)
        np.testing.assert_allclose(found.coefficients[r], expected.params, atol=1e-7)
        np.testing.assert_allclose(found.covariance[r], expected.cov_params(), atol=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["negative-binomial", "ordinal", "multinomial"])
def test_estimates_and_standard_errors_equal_statsmodels(name):
    family = family_named(name)
    x, y = data_sets(family, 1, 300, 3, 0.4, 0.7)
    found = fit_glm(x, y, family, intercept=True, covariance=True)
    model = {
        "negative-binomial": lambda: sm.NegativeBinomial(y[0], sm.add_constant(x[0].T)),
        "ordinal": lambda: OrderedModel(y[0], x[0].T, distr="logit"),
        "multinomial": lambda: sm.MNLogit(y[0], sm.add_constant(x[0].T)),
    }[name]()
    expected = model.fit(method="bfgs", gtol=1e-8, maxiter=500, disp=False, warn_convergence=False)
    assert found.deviance[0] + family.constant(y[0]) == pytest.approx(-2 * expected.llf, abs=1e-6)
    first = int(family.has_thresholds)
    ours = found.coefficients.ravel()[first:], np.sqrt(found.covariance[0].diagonal())[first:]
    for mine, theirs in zip(ours, (expected.params, expected.bse), strict=True):
        np.testing.assert_allclose(mine, theirs.T.ravel()[: len(mine)], atol=1e-5)
    if name == "ordinal":
        thresholds = model.transform_threshold_params(expected.params)[1:-1]
        np.testing.assert_allclose(found.nuisance[0], thresholds, atol=1e-5)
    if name == "negative-binomial":
        assert found.nuisance[0, 0] == pytest.approx(1 / expected.params[-1], rel=1e-5)


R_FITS = {
    "binomial": "glm(cbind(y, 10 - y) ~ ., binomial, d)",
    "negative-binomial": "MASS::glm.nb(y ~ ., d)",
    "ordinal": "MASS::polr(factor(y) ~ ., d, control = list(reltol = 1e-14))",
    "multinomial": "nnet::multinom(factor(y) ~ ., d, trace = FALSE, reltol = 1e-14)",
}


@pytest.mark.slow
def test_the_best_aic_is_rs_also_with_an_empty_category(tmp_path):
    ours, script = [], []
    for name, call in R_FITS.items():
        family = family_named(name, categories=5 if name in ("ordinal", "multinomial") else None)
        x, y = data_sets(family, 2, 200, 3, 0.3, 0.5)
        y[1, y[1] == 2] = 3

        def aic(fitted):
            return 2.0 * fitted.parameters(np.arange(4), True)[None]

        found = search_glm(x, y, family, aic, keys(2), intercept=True)
        ours.extend(found.ranking.values[:, 0, 0] + family.constant(y))
        for r in range(2):
            np.savetxt(file := tmp_path / f"{name}{r}", np.c_[y[r], x[r].T])
            script.append(
                f"all <- read.table({json.dumps(str(file))}, col.names = c('y', 'a', 'b', 'c'))\n"
                "cat(format(digits = 12, min(sapply(0:7, function(mask) {\n"
                f"  d <- all[c(TRUE, bitwAnd(mask, c(1, 2, 4)) > 0)]; AIC({call})\n"
                "}))), '')"
            )
    (tmp_path / "aic.R").write_text("\n".join(script))
    expected = np.array(output("Rscript", tmp_path / "aic.R").split(), float)
    np.testing.assert_allclose(ours, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("name", NAMES)
def test_weights_stand_for_repeated_rows(name):
    family, weights = family_named(name), np.random.default_rng(0).integers(3, size=40)
    x, y = data_sets(family, 30, 40, 3, 0.2, 1.5)
    weighted = fit_glm(x, y, family, intercept=True, weights=weights)
    repeated = fit_glm(x.repeat(weights, 2), y.repeat(weights, 1), family, intercept=True)
    np.testing.assert_allclose(weighted.deviance, repeated.deviance, atol=1e-7)
    assert (weighted.separated == repeated.separated).all()
    assert (weighted.boundary == repeated.boundary).all()


def test_estimates_beside_an_empty_category_are_those_of_the_others_in_their_places():
    x, y = data_sets(LOGISTIC, 5, 60, 2, 0.3, 0.5)
    options = {"intercept": True, "covariance": True}
    two = fit_glm(x, y, LOGISTIC, **options)
    three = fit_glm(x, 2 * y, family_named("multinomial"), **options)
    assert np.isnan(three.coefficients[:, 0]).all() and np.isnan(three.covariance[:, :3]).all()
    np.testing.assert_allclose(three.coefficients[:, 1], two.coefficients, atol=1e-7)
    np.testing.assert_allclose(three.covariance[:, 3:, 3:], two.covariance, atol=1e-7)
    ordered = fit_glm(x, y + 1, family_named("ordinal"), **options)
    assert np.isnan(ordered.nuisance[:, 0]).all() and not ordered.coefficients[:, 0].any()
    np.testing.assert_allclose(ordered.nuisance[:, 1], -two.coefficients[:, 0], atol=1e-7)


def test_separation_is_what_a_linear_programme_finds():
    x, y = data_sets(LOGISTIC, 100, 20, 5, 0, 2)
    expected = [separable(a.T, b) for a, b in zip(x, y, strict=True)]
    found = fit_glm(x, y, LOGISTIC)
    assert 10 < sum(expected) < 90
    assert found.separated.tolist() == expected
    assert ((found.deviance == 0) == expected).all()


@pytest.mark.parametrize("name", NAMES)
def test_quasi_separation_reaches_the_deviance_of_the_other_rows(name):
    family = family_named(name)
    x, y = data_sets(family, 30, 100, 3, 0, 0.4)
    x[:, 0], y[:, :10] = np.arange(100) < 10, 0
    rest = fit_glm(x[:, 1:, 10:], y[:, 10:], family, intercept=True)
    found = fit_glm(x - 0.1, y, family, intercept=True)
    assert found.separated.all() and not rest.separated.any()
    np.testing.assert_allclose(found.deviance, rest.deviance, atol=1e-7)


def test_counts_that_vary_too_little_put_theta_at_its_boundary():
    x, y = data_sets(family_named("binomial"), 20, 80, 3, 0, 0.3)
    found = fit_glm(x, y, NEGATIVE_BINOMIAL, intercept=True)
    assert found.boundary.all() and not found.separated.any()
    poisson = fit_glm(x, y, POISSON, intercept=True)
    np.testing.assert_allclose(found.deviance, poisson.deviance, atol=1e-8)


@pytest.mark.parametrize(("family", "most"), [(LOGISTIC, 1), (NEGATIVE_BINOMIAL, np.inf)])
def test_one_outlying_x_is_not_taken_for_separation(family, most):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 1, 100))
    y = np.minimum(rng.negative_binomial(1, 1 / (1 + np.exp(1 - x[:, 0]))), most)
    x[:, 0, 0], y[:, 0] = 999_999, 0  # any negative slope fits this row perfectly
    rest = fit_glm(x[..., 1:], y[:, 1:], family, intercept=True)
    found = fit_glm(x, y, family, intercept=True)
    assert not found.separated.any()
    np.testing.assert_allclose(found.coefficients, rest.coefficients, atol=1e-5)


@pytest.mark.parametrize("family", [LOGISTIC, POISSON, NEGATIVE_BINOMIAL])
@pytest.mark.parametrize("others", [1, 3, 15])
def test_a_rare_level_with_no_events_separates_however_it_is_coded(family, others):
    rng = np.random.default_rng(0)
    rare = np.arange(20_000) < 5
    y = rng.random((20, len(rare))) < np.where(rare, 0.1, 0.5)
    found = fit_glm((others - 1.0 * rare)[None, None], y, family, intercept=True)
    assert (found.separated == ~y[:, rare].any(axis=1)).all()


@pytest.mark.parametrize(("code", "count"), [(999, 0), (-999, 1)])
def test_a_negative_binomial_row_whose_mean_is_beyond_floating_point(code, count):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 1, 5000))
    y = rng.negative_binomial(1, 1 / (1 + np.exp(x[:, 0])))
    x[:, 0, 0], y[:, 0] = code, count  # against the slope of the other rows
    found = fit_glm(x, y, NEGATIVE_BINOMIAL, intercept=True)

    def minus_twice(parameters, x, y):
        eta, theta = parameters[0] + parameters[1] * x, np.exp(parameters[2])
        log_sum = np.logaddexp(eta, parameters[2])
        counting = special.gammaln(y + theta) - special.gammaln(theta) - special.gammaln(y + 1)
        return -2 * np.sum(counting + y * (eta - log_sum) + theta * (parameters[2] - log_sum))

    for r, deviance in enumerate(found.deviance + NEGATIVE_BINOMIAL.constant(y)):
        at = [*found.coefficients[r], np.log(found.nuisance[r, 0])]
        assert deviance == pytest.approx(minus_twice(at, x[r, 0], y[r]), abs=1e-5)
        best = optimize.minimize(minus_twice, [0.5, 1, 0.5], (x[r, 0], y[r]), "Nelder-Mead")
        assert deviance == pytest.approx(best.fun, abs=1e-3)


@pytest.mark.parametrize(("outlier", "is_poisson"), [(600.0, True), (3000.0, False)])
def test_the_higher_of_two_peaks_in_theta_is_found_from_either(outlier, is_poisson):
    x, y = np.array([0.0] * 8 + [1] * 8 + [4]), np.array([2.0, 3] * 8 + [outlier])

    def profile(theta):
        def deviance(b):
            chance = theta / (theta + np.exp(b[0] + b[1] * x))
            return 2 * (stats.poisson.logpmf(y, y) - stats.nbinom.logpmf(y, theta, chance)).sum()

        return optimize.minimize(deviance, [1, 0.5], method="Nelder-Mead").fun

    deviances = np.array([profile(theta) for theta in np.geomspace(0.3, 1e5, 12)])
    assert np.count_nonzero(np.diff(np.sign(np.diff(deviances)))) == 2
    starts = [[1, 0], *fit_glm(x[None, None], y, POISSON, intercept=True).coefficients]
    arguments = x[None, None], y, NEGATIVE_BINOMIAL, [[np.inf, 0]], keys(2)
    found = search_glm(*arguments, intercept=True, start=starts)
    assert (found.ranking.values <= deviances.min()).all() and (found.boundary == is_poisson).all()


def precise_poisson_deviance(x, y, theta):
    """Newton's method on two coefficients, with 60 digits."""
    with decimal.localcontext(prec=60):
        x, y, (a, b) = ([decimal.Decimal(v) for v in values] for values in (x, y, theta))
        for _ in range(4):
            rows = [(u, k, (a + b * u).exp()) for u, k in zip(x, y, strict=True)]
            g0, g1 = (sum((k - mean) * u**power for u, k, mean in rows) for power in (0, 1))
            h0, h1, h2 = (sum(mean * u**power for u, _, mean in rows) for power in (0, 1, 2))
            a += (h2 * g0 - h1 * g1) / (h0 * h2 - h1 * h1)
            b += (h0 * g1 - h1 * g0) / (h0 * h2 - h1 * h1)
        return float(2 * sum(mean - k + (k * (k / mean).ln() if k else 0) for _, k, mean in rows))


@pytest.mark.parametrize(
    ("intercept", "outlier", "error"), [(21, 1, 1e-7), (35, 1, 1e-5), (50, 1, 1e-2), (0, 54, 1e-3)]
)
def test_deviances_of_huge_counts_agree_with_sixty_digits(intercept, outlier, error):
    x = np.random.default_rng(intercept).normal(size=(3, 1, 30))
    x[:, 0, 0] = outlier
    y = POISSON.draw(intercept + x[:, 0], Streams.open(0, [], range(3)))
    found = fit_glm(x, y, POISSON, intercept=True)
    expected = list(map(precise_poisson_deviance, x[:, 0], y, found.coefficients))
    np.testing.assert_allclose(found.deviance, expected, atol=error, rtol=0)
    assert not found.separated.any()


@pytest.mark.parametrize(
    "study",
    [
        {"n": 50, "p": 3, "beta": [0.5], "intercept": 21},
        {"n": 50, "p": 3, "beta": [0.5], "intercept": 48},
        {"n": 200, "p": 4, "beta": [1, 0.5], "design": "correlated-gamma"},
    ],
)
def test_with_huge_counts_bic_overfits_as_the_chi_square_law_says(study):
    """Then it never underfits, and the two noise columns' statistics are nearly independent."""
    found = selrate.simulate(
        selrate.SubsetStudy(family="poisson", criteria="bic", replicates=1500, **study)
    ).iloc[0]
    assert found.failed == 0
    assert_binomial(round(1500 * found.rate), 1500, stats.chi2(1).cdf(np.log(study["n"])) ** 2)


PROBIT = """
import math

from scipy.special import ndtr

from selrate.families import FAMILIES, Family


def normal_cdf(z):
    return math.erfc(-z / math.sqrt(2)) / 2


@FAMILIES.register
class Probit(Family):
    name = "probit"
    response = "binary"

    def mean(self, eta):
        return ndtr(eta)

    def draw(self, eta, streams):
        return 1.0 * (streams.normal(eta.shape[-1]) < eta)

    @staticmethod
    def likelihood(y, eta):
        sign = 2 * y - 1
        z = max(sign * eta, -37.0)
        hazard = math.exp(-z * z / 2) / math.sqrt(2 * math.pi) / normal_cdf(z)
        return math.log(normal_cdf(z)), sign * hazard, -hazard * (hazard + z)
"""


@pytest.mark.slow
def test_a_family_in_one_file_outside_the_package_works_in_searches_and_studies(tmp_path, request):
    from selrate.studies.plugins import load_plugins

    (file := tmp_path / "probit.py").write_text(PROBIT)
    load_plugins([file])
    request.addfinalizer(lambda: FAMILIES.pop("probit"))
    study = selrate.SubsetStudy(
        family="probit", n=60, p=3, beta=[0.6], criteria="bic", replicates=25
    )
    picks = []
    for sample in selrate.samples(study, 60):
        models = [[], [0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]
        fits = [sm.Probit(sample.y, sample.x[:, held]).fit(disp=False) for held in models[1:]]
        bic = [120 * np.log(2), *(-2 * fit.llf + np.log(60) * len(fit.params) for fit in fits)]
        penalty = np.log(60) * np.arange(4)[None]
        found = search_glm(sample.x.T[None], sample.y, family_named("probit"), penalty, keys(1))
        assert found.ranking.values.item() == pytest.approx(min(bic), abs=1e-6)
        picks.append(models[np.argmin(bic)])
    assert 0 < picks.count([0]) / 25 == selrate.simulate(study).rate.item() < 1


def test_a_family_that_cannot_be_compiled_is_named():
    class Table(Family):
        name = "table"

        @staticmethod
        def likelihood(y, eta):
            return stats.norm.logpdf(y, eta), y - eta, -1.0

    with pytest.raises(InputError, match="cannot compile the family table"):
        fit_glm(np.ones((1, 1, 5)), np.ones(5), Table())
