import numpy as np
import pytest
from methods.plain import Fitter, batch, fold_numbers, in_r
from sklearn.linear_model import Lasso

from selrate.methods.lasso import lasso_path
from selrate.studies.criteria import Criterion

DESIGN = {"p": 8, "beta": [0.9, 0.5, 0, 0, -0.6], "covariance": "ar1", "rho": 0.5}
GLMNET = {"linear": "gaussian", "logistic": "binomial", "poisson": "poisson"}


def path_of(data, ratio=1e-4):
    lambdas = np.empty((len(data), 100))
    return lambdas, lasso_path(data, np.ones((1, data.model.p)), lambdas, ratio)


@pytest.mark.parametrize(
    "settings",
    [
        {"n": 30, "intercept": 2, "rho": 0.95},
        {"n": 20, "p": 60, "intercept": 2, "keep": [3]},
        {"n": 20, "p": 20},
        {"n": 30, "family": "logistic", "intercept": -1, "keep": [4]},
        {"n": 25, "p": 80, "family": "logistic"},
        {"n": 12, "p": 40, "family": "poisson", "intercept": 3},
        {"n": 50, "family": "poisson", "intercept": 15},
        {"n": 12, "p": 40, "family": "poisson", "intercept": 1, "margins": ["binary"] * 40},
        {"n": 12, "p": 40, "intercept": 1, "margins": ["binary"] * 40},
        {"n": 40, "family": "binomial", "trials": 6, "intercept": 0},
    ],
)
def test_every_fit_of_a_path_meets_the_conditions_for_a_minimum(settings):
    data = batch([], range(20), **DESIGN | settings)
    (lambdas, path), family = path_of(data), data.model.family
    assert not path.failures
    eta = path.intercepts[..., None] + path.coefficients @ data.x
    residuals, reached = data.y[:, None] - family.mean(eta), path.losses < np.inf
    deviations = np.maximum(data.x.std(axis=-1)[:, None], 1e-6)
    bounds = data.model.n * lambdas[..., None] * deviations * ~data.model.kept
    scores, signs = residuals @ (data.x.mT - data.means[:, None, 1:]), np.sign(path.coefficients)
    gaps = np.where(signs, abs(scores - signs * bounds), abs(scores) - bounds)
    scale = np.sqrt(family.information(eta).sum(axis=-1))
    assert ((gaps / deviations).max(axis=-1) / scale)[reached].max() < 1e-4
    if data.model.has_intercept:
        assert (abs(residuals.sum(axis=-1)) / scale)[reached].max() < 1e-4
    deviances = family.deviance(data.y[:, None], eta).sum(axis=-1)
    np.testing.assert_allclose(path.losses[reached], deviances[reached], 1e-6)
    assert not path.coefficients[:, 0, ~data.model.kept].any()
    assert path.coefficients[:, 1, ~data.model.kept].any(axis=-1).all()


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"n": 60, "intercept": 1, "keep": [3]},
        {"n": 60, "design": "correlated-gamma"},
        {"n": 30, "p": 50, "intercept": 1},
        {"n": 100, "family": "logistic", "intercept": 0.5},
        {"n": 60, "family": "poisson", "intercept": 0.5},
    ],
)
def test_grid_choice_and_coefficients_are_cv_glmnets(settings, tmp_path):
    wide = settings.get("p", 0) > settings["n"]
    methods = ["lasso-cv5", *["adaptive-lasso-cv5"] * (not wide)]
    data = batch(methods, range(3), **DESIGN | settings)
    model, factors = data.model, {"plain": np.tile(1.0 * ~data.model.kept, (3, 1))}
    if not wide:
        full = [(f := Fitter(data, r)).fit(f.everything).params[-model.p :] for r in range(3)]
        factors["adaptive"] = factors["plain"] / abs(full * data.x.std(axis=-1))
    lines = in_r(
        f"""for (factors in list({", ".join(factors)})) {{
          options <- list(x, y, family = "{GLMNET[model.family.name]}", thresh = 1e-14,
                          intercept = {int(model.has_intercept)}, penalty.factor = factors)
          grid <- do.call(glmnet::glmnet, options)$lambda
          cv <- do.call(glmnet::cv.glmnet, c(options, list(lambda = grid, foldid = fold)))
          cat(length(grid), as.vector(coef(cv, s = "lambda.min")), "\\n")
        }}""",
        data,
        tmp_path,
        fold=fold_numbers(data, 5) + 1,
        **factors,
    )
    theirs = np.loadtxt(lines).reshape(3, len(methods), -1)
    points = (path_of(data, 1e-2 if wide else 1e-4)[1].losses < np.inf).sum(axis=1)
    assert points.tolist() == theirs[:, 0, 0].tolist()
    for index, name in enumerate(methods):
        found = data.selections[name]
        ours = np.column_stack([found.intercept, found.coefficients])
        np.testing.assert_allclose(ours, theirs[:, index, 1:], atol=2e-5)
        np.testing.assert_array_equal(found.selected(model.p), theirs[:, index, 2:] != 0)


@pytest.mark.parametrize("name", ["bic", "cp"])
def test_a_criterion_picks_among_scikit_learns_fits(name):
    data = batch([f"lasso-{name}"], range(3), n=40, intercept=1, **DESIGN)
    lambdas, path = path_of(data)
    penalty = data.model.penalty(Criterion.parse(name))
    for r, (x, y) in enumerate(zip(data.x.mT, data.y, strict=True)):
        z, fitter = x / x.std(axis=0), Fitter(data, r)
        grid = lambdas[r, path.losses[r] < np.inf]
        fits = [Lasso(lam, tol=1e-12).fit(z, y) for lam in grid]
        rss = np.array([np.sum((y - fit.predict(z)) ** 2) for fit in fits])
        scores = 40 * np.log(rss) if name == "bic" else rss / fitter.fit(fitter.everything).scale
        best = fits[np.argmin(scores + [penalty[np.count_nonzero(fit.coef_)] for fit in fits])]
        found = data.selections[f"lasso-{name}"]
        np.testing.assert_allclose(found.coefficients[r], best.coef_ / x.std(axis=0), atol=1e-8)
        assert found.intercept[r] == pytest.approx(best.intercept_)


def test_a_constant_response_or_a_separated_full_fit_is_a_failure_with_a_reason():
    methods = ["lasso-cv3", "adaptive-lasso-bic"]
    data = batch(methods, range(60), n=12, p=2, beta=[2], intercept=-3, family="logistic")
    plain, adaptive = (data.selections[name].failures for name in methods)
    constant = np.flatnonzero(np.ptp(data.y, axis=1) == 0).tolist()
    assert sorted(plain) == constant != []
    assert all("y is constant" in why for why in plain.values())
    assert set(constant) < set(adaptive) < set(range(60))
    assert all("separated" in why for why in adaptive.values())
