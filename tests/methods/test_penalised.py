from dataclasses import replace

import numpy as np
import pytest
from methods.plain import Fitter, batch, fold_numbers, in_r, picks
from programs import output
from scipy.linalg import hadamard
from sklearn.linear_model import Lasso

import selrate
from selrate.methods.penalised.fitting import penalised_path
from selrate.methods.penalised.grid import Grid
from selrate.methods.penalised.penalties import LASSO, Penalty
from selrate.studies.criteria import Criterion

DESIGN = {"p": 8, "beta": [0.9, 0.5, 0, 0, -0.6], "covariance": "ar1", "rho": 0.5}
GLMNET = {"linear": "gaussian", "logistic": "binomial", "poisson": "poisson"}
# Each with its slope at a standardised coefficient of size t, as its authors give it.
PENALTIES = {
    "lasso": (LASSO, lambda t, lam, unit: lam + 0 * t),
    "elastic net": (Penalty(0.3), lambda t, lam, unit: lam * (0.3 + 0.7 * t / unit)),
    "ridge": (Penalty(0.0), lambda t, lam, unit: lam * t / unit),
    "scad": (
        Penalty.concave(1, 3.7),
        lambda t, lam, unit: np.where(t <= lam, lam, np.maximum(3.7 * lam - t, 0) / 2.7),
    ),
    "mcp": (Penalty.concave(0, 3), lambda t, lam, unit: np.maximum(lam - t / 3, 0)),
}


def path_of(data, penalty=LASSO, **changes):
    model, lambdas = data.model, np.zeros((len(data), 100))
    grid_of = Grid.of_ncvreg if penalty.concavity else Grid.of_glmnet
    grid = grid_of(model.family, model.n, model.p)._replace(**changes)
    return lambdas, penalised_path(data, penalty, np.ones(1), lambdas, grid)


def estimates(data, name):
    found = data.selections[name]
    assert not found.failures
    return np.column_stack([found.intercept, found.coefficients])


@pytest.mark.parametrize("name", PENALTIES)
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
def test_every_fit_of_a_path_meets_the_conditions_for_a_minimum(settings, name):
    check_minima(name, settings, replicates=20)


@pytest.mark.parametrize("name", ["scad", "mcp"])
@pytest.mark.parametrize("settings", [{"n": 400, "p": 200}, {"n": 60, "p": 1000, "rho": 0.1}])
def test_so_it_does_with_dozens_of_coefficients_where_the_penalty_is_concave(settings, name):
    check_minima(name, settings | {"intercept": 0}, replicates=6)


def check_minima(name, settings, replicates):
    data, (penalty, slope) = batch([], range(replicates), **DESIGN | settings), PENALTIES[name]
    model, family = data.model, data.model.family
    lambdas, path = path_of(data, penalty, **{} if penalty.concavity else {"ratio": 1e-4})
    assert not path.failures
    eta = path.intercepts[..., None] + path.coefficients @ data.x
    residuals, reached = data.y[:, None] - family.mean(eta), path.losses < np.inf
    deviations = np.maximum(data.x.std(axis=-1)[:, None], 1e-6)
    z = (data.x - data.means[:, 1:, None]) / deviations.mT
    n, information = model.n * settings.get("trials", 1), family.information(eta)
    sizes, unit = abs(path.coefficients) * deviations, 1
    if family.least_squares:
        unit = np.sqrt(((data.y - data.means[:, :1]) ** 2).mean(axis=1))[:, None, None]
    elif penalty.concavity:
        sizes = sizes * (information @ z.mT**2) / n  # ncvreg's adaptive rescaling
    bounds = n * slope(sizes, lambdas[..., None], unit) * ~model.kept
    scores, signs = residuals @ z.mT, np.sign(path.coefficients)
    gaps = np.where(signs, abs(scores - signs * bounds), abs(scores) - bounds)
    scale = np.sqrt(information.sum(axis=-1))
    assert ((gaps / unit).max(axis=-1) / scale)[reached].max() < 1e-4
    if model.has_intercept:
        assert (abs(residuals.sum(axis=-1)) / scale)[reached].max() < 1e-4
    deviances = family.deviance(data.y[:, None], eta).sum(axis=-1)
    np.testing.assert_allclose(path.losses[reached], deviances[reached], 1e-6, 1e-9)
    if penalty.alpha:
        assert not path.coefficients[:, 0, ~model.kept].any()
    assert path.coefficients[:, 1, ~model.kept].any(axis=-1).all()


@pytest.mark.parametrize("name", ["scad", "mcp"])
def test_a_rescaled_path_goes_on_through_fits_that_are_saddle_points(name):
    settings = {"n": 80, "p": 10, "beta": [1.5, 0, 1, 0, 0, -1], "rho": 0.8, "family": "logistic"}
    _, path = path_of(batch([], range(60), intercept=0, **DESIGN | settings), PENALTIES[name][0])
    assert np.isfinite(path.losses[:, -1]).sum() >= 59  # as many as ncvreg's


@pytest.mark.parametrize("penalty", [Penalty.concave(0, 1.01), Penalty.concave(1, 2.01)])
def test_so_it_does_with_gamma_near_its_limit_and_it_ends_at_the_full_fit(penalty):
    data = batch([], range(6), n=200, p=3, beta=[2, -1, 1], intercept=0, family="logistic")
    _, path = path_of(data, penalty)
    full = [(f := Fitter(data, r)).fit(f.everything).params[1:] for r in range(6)]
    np.testing.assert_allclose(path.coefficients[:, -1], full, atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [{"family": "poisson", "intercept": 6}, {"family": "binomial", "trials": 2000, "intercept": 0}],
)
def test_a_true_model_that_explains_nearly_everything_is_not_taken_for_a_saturated_one(settings):
    methods = ["scad-bic", "mcp-cv3"]
    data = batch(methods, n=100, p=6, beta=[1.5, 1, 0.1], **settings)
    for name in methods:
        assert all(found >= {0, 1, 2} for found in picks(data, name))


def test_estimates_that_a_flat_penalty_lets_run_off_are_counted_and_not_scored():
    settings = {"n": 40, "p": 1, "beta": [3], "intercept": 0, "family": "logistic"}
    settings |= {"margins": ["binary"]}
    data = batch(["scad-bic"], range(40), **settings)
    cells = [len(set(zip(x, y, strict=True))) for x, y in zip(data.x[:, 0], data.y, strict=True)]
    assert data.selections["scad-bic"].separated.tolist() == [count < 4 for count in cells]

    settings |= {"methods": ["scad-bic", "bic"], "measures": ["model_error"], "replicates": 40}
    table = selrate.evaluate(selrate.SubsetStudy.parse(settings)).measures
    scad, bic = table[table.measure == "model_error"].itertuples()
    assert scad.separated == bic.separated > 0
    assert scad.value < 2


@pytest.mark.parametrize("p", [8, 60])
def test_what_the_kept_predictors_leave_is_searched_alike_however_small_it_is(p):
    methods = ["lasso-cv3", "scad-cv3", "mcp-cv3"]
    settings = {"n": 30, "p": p, "beta": [1, 0.5], "intercept": 1, "keep": [1, 2]}
    # At these σ the lasso's path ends at its fifth point, having explained 99.9% from the first.
    usual, tiny = (batch(methods, sigma=sigma, **settings) for sigma in (1e-2, 1e-5))
    for name in methods:
        assert picks(tiny, name) == picks(usual, name)
    lost = batch(["scad-cv3"], sigma=1e-9, **settings).selections["scad-cv3"]
    assert set(lost.failures.values()) == {"the kept predictors fit y to six digits"}


@pytest.mark.parametrize("beta", [[], [1, 0.5]])
def test_counts_of_any_size_that_can_be_drawn_are_fitted(beta):
    methods = ["lasso-cv3", "scad-bic", "elastic-net-bic"]
    data = batch(methods, n=30, p=6, beta=beta, intercept=42, family="poisson")
    for name in methods:
        assert not data.selections[name].failures
    assert all(found >= set(range(len(beta))) for found in picks(data, "lasso-cv3"))


@pytest.mark.parametrize(
    "settings", [{"n": 40}, {"n": 20, "p": 60}, {"n": 80, "family": "poisson"}]
)
def test_mcp_with_a_huge_gamma_is_the_lasso(settings):
    data = batch([], range(5), intercept=1, **DESIGN | settings)
    _, mcp = path_of(data, Penalty.concave(0, 1e12), ratio=0.05, saturated=0.0)
    _, lasso = path_of(data, ratio=0.05, least_gain=-np.inf)
    np.testing.assert_allclose(mcp.coefficients, lasso.coefficients, atol=2e-5)


def test_on_a_wide_x_the_solvers_lasso_is_the_path_of_least_angles():
    data = batch([], range(10), n=30, intercept=1, keep=[3], **DESIGN | {"p": 90, "rho": 0.9})
    _, solved = path_of(data)
    data.model = replace(data.model, may_be_singular=True)
    _, angles = path_of(data)
    np.testing.assert_array_equal(solved.coefficients != 0, angles.coefficients != 0)
    np.testing.assert_allclose(solved.coefficients, angles.coefficients, atol=1e-9)


@pytest.mark.parametrize("name", ["lasso", "scad"])
def test_the_kernels_get_one_layout_however_x_was_drawn(name, monkeypatch):
    def spy(*arguments):
        arrays = [*arguments[1][:3], arguments[2]] if name == "scad" else [arguments[2]]
        assert all(array.flags.c_contiguous for array in arrays)
        raise StopIteration

    monkeypatch.setattr("selrate.methods.penalised.fitting.solve_paths", spy)
    monkeypatch.setattr("selrate.methods.penalised.fitting.exact_path", spy)
    x = {"values": np.random.default_rng(0).normal(size=(30, 20)), "resample": True}
    data = batch([], n=12, p=20, beta=[1], intercept=1, x=x)
    with pytest.raises(StopIteration):
        path_of(data, PENALTIES[name][0])


def test_scad_and_mcp_are_their_thresholding_rules_where_x_is_orthogonal():
    data = batch([], range(5), n=16, p=6, beta=[3, 1, 0.4], intercept=1, x=hadamard(16)[:, 1:7])
    z = np.matvec(data.x, data.y)[:, None] / 16
    for name, gamma in [("scad", 3.7), ("mcp", 3)]:
        lambdas, path = path_of(data, PENALTIES[name][0])
        lam = lambdas[..., None]
        soft = np.maximum(abs(z) - lam, 0)
        firm = soft / (1 - 1 / gamma)
        if name == "scad":
            between = ((gamma - 1) * abs(z) - gamma * lam) / (gamma - 2)
            firm = np.where(abs(z) <= 2 * lam, soft, between)
        expected = np.where(abs(z) > gamma * lam, z, np.sign(z) * firm)
        np.testing.assert_allclose(path.coefficients, expected, atol=2e-5)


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
    points = (path_of(data)[1].losses < np.inf).sum(axis=1)
    assert points.tolist() == theirs[:, 0, 0].tolist()
    for index, name in enumerate(methods):
        found = data.selections[name]
        ours = np.column_stack([found.intercept, found.coefficients])
        np.testing.assert_allclose(ours, theirs[:, index, 1:], atol=2e-5)
        np.testing.assert_array_equal(found.selected(model.p), theirs[:, index, 2:] != 0)


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        {"n": 60, "intercept": 1, "sigma": 2},
        {"n": 30, "p": 50, "intercept": 1},
        {"n": 100, "family": "logistic", "intercept": 0.5, "keep": [3]},
        {"n": 60, "family": "poisson", "intercept": 0.5},
    ],
)
def test_the_elastic_net_the_relaxed_lasso_and_one_standard_error_are_glmnets(settings, tmp_path):
    methods = {
        "lasso-cv5-1se": (1, False, "1se"),
        "elastic-net-cv5": (0.5, False, "min"),
        "ridge": (0, False, "1se"),
        "relaxed-lasso-cv5": (1, True, "min"),
        "relaxed-lasso-cv5-1se": (1, True, "1se"),
    }
    if "keep" in settings:
        del methods["ridge"]  # glmnet starts a ridge's grid as if nothing were kept
    ridge = {"name": "ridge", "method": "elastic-net-cv5-1se", "args": {"alpha": 0}}
    data = batch([ridge if m == "ridge" else m for m in methods], range(2), **DESIGN | settings)
    calls = "\n".join(f"show({a}, {int(relax)}, '{s}')" for a, relax, s in methods.values())
    lines = in_r(
        f"""family <- "{GLMNET[data.model.family.name]}"
        relaxed <- NULL
        show <- function(alpha, relax, rule) {{
          # A relaxed fit evaluates its call again, so the call must hold values and not names.
          options <- list(x = x, y = y, family = family, thresh = 1e-14, penalty.factor = factors,
                          alpha = alpha)
          grid <- do.call("glmnet", options)$lambda
          options <- c(options, list(lambda = grid, foldid = fold, relax = relax == 1))
          cv <- if (relax && !is.null(relaxed)) relaxed else do.call("cv.glmnet", options)
          if (relax) relaxed <<- cv
          best <- paste0(c("lambda.", "gamma."), rule)
          cat(as.vector(coef(cv, s = best[1], gamma = best[2])), "\n")
        }}
        suppressMessages(library(glmnet))
        {calls}""",
        data,
        tmp_path,
        fold=fold_numbers(data, 5) + 1,
        factors=np.tile(1.0 * ~data.model.kept, (2, 1)),
    )
    theirs = np.loadtxt(lines).reshape(2, len(methods), -1)
    for index, name in enumerate(methods):
        np.testing.assert_allclose(estimates(data, name), theirs[:, index], atol=3e-5, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize("family", GLMNET)
def test_scad_and_mcp_are_cv_ncvregs_where_the_problem_is_convex(family, tmp_path):
    if output("Rscript", "-e", "cat(requireNamespace('ncvreg', quietly = TRUE))") != "TRUE":
        pytest.skip("R's ncvreg is not installed")
    settings = {"n": 300, "intercept": 0.3, "family": family, "keep": [3], "rho": 0.2}
    data = batch(["scad-cv5", "mcp-cv5"], range(4), **DESIGN | settings)
    lines = in_r(
        f"""for (penalty in c("SCAD", "MCP")) {{
          cv <- ncvreg::cv.ncvreg(x, y, "{GLMNET[family]}", penalty, fold = fold, eps = 1e-10,
                                  max.iter = 1e6, penalty.factor = factors)
          cat(coef(cv), "\n")
        }}""",
        data,
        tmp_path,
        fold=fold_numbers(data, 5) + 1,
        factors=np.tile(1.0 * ~data.model.kept, (4, 1)),
    )
    theirs = np.loadtxt(lines).reshape(4, 2, -1)
    for index, name in enumerate(["scad-cv5", "mcp-cv5"]):
        np.testing.assert_allclose(estimates(data, name), theirs[:, index], atol=2e-5)


@pytest.mark.parametrize("family", ["linear", "logistic"])
def test_by_a_criterion_the_relaxed_lasso_is_the_best_refit_on_the_lassos_path(family):
    data = batch(["relaxed-lasso-bic"], range(3), n=80, intercept=1, family=family, **DESIGN)
    _, path = path_of(data)
    for r in range(3):
        fitter = Fitter(data, r)
        fits = path.coefficients[r, path.losses[r] < np.inf]
        fits = [fitter.fit(frozenset(np.flatnonzero(one).tolist())) for one in fits]
        best = min(fits, key=lambda fit: len(fit.params) * np.log(80) - 2 * fit.llf)
        ours = estimates(data, "relaxed-lasso-bic")[r]
        np.testing.assert_allclose(ours[ours != 0], best.params, atol=1e-5)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("garrote-bic", "the searches are .* python: mine.py:pick"),
        ("laso-cv10", "did you mean 'lasso-cv10'"),
        ("lasso-bic-1se", "-1se follows a method such as lasso-cv10"),
        ("forward-cv10-1se", "-1se follows"),
        ({"name": "a", "method": "scad-cv10", "args": {"gamma": 2}}, "gamma: .* greater than 2"),
        ({"name": "a", "method": "elastic-net-bic", "args": {"alpha": 2}}, "a: args: alpha"),
        ({"name": "a", "method": "lasso-cv10", "args": {"alpha": 0}}, "unknown key 'alpha'"),
    ],
)
def test_a_method_that_is_not_known_or_is_badly_set_is_refused(method, message):
    with pytest.raises(selrate.InputError, match=message):
        selrate.SubsetStudy.parse({"n": 30, "p": 4, "beta": [1], "methods": [method]})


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
