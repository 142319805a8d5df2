"""The logspline model against normal regression, adaptive quadrature and a general optimiser."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.integrate import quad, simpson
from scipy.optimize import minimize

from selrate.search import logspline
from selrate.search.logspline import fit_logspline, log_likelihoods, logspline_size
from selrate.support.errors import InputError

N = 200
X = np.linspace(0, 3, N)
SPLINE = np.column_stack([np.vander(X, 4, True), np.maximum(X[:, None] - [1, 2], 0) ** 3])
LINE, CONSTANT = SPLINE[:, :2], SPLINE[:, :1]
NOISE = np.random.default_rng(0).normal(size=N)
SKEWED = X / 2 + np.random.default_rng(1).gamma(2, size=N)
RESPONSES = {
    "skewed": SKEWED,
    "heavy": X + np.random.default_rng(2).standard_t(2, size=N),
    "bimodal": NOISE + 12 * (np.arange(N) % 2),
    "strong": np.exp(X) + 0.15 * NOISE,
}


def normal_log_likelihood(y, basis):
    residuals = y - basis @ np.linalg.lstsq(basis, y)[0]
    return -len(y) / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)


@pytest.mark.parametrize("sigma", [10, 0.15, 1e-5])
@pytest.mark.parametrize(("units", "offset"), [(1, 0), (1e-9, 0), (-1e9, 0), (1, 100)])
def test_no_knots_is_normal_regression(sigma, units, offset):
    y = units * (X**3 + sigma * NOISE) + offset
    fit = fit_logspline(y, SPLINE)
    assert fit.converged and fit.parameters == 7
    assert fit.log_likelihood == pytest.approx(normal_log_likelihood(y, SPLINE), abs=1e-6, rel=0)


def test_no_knots_is_normal_regression_through_the_origin():
    y, basis = 5 + SKEWED, X[:, None]
    assert_allclose(fit_logspline(y, basis).log_likelihood, normal_log_likelihood(y, basis))


def test_a_shape_for_each_group_gives_separate_normal_fits():
    groups = np.column_stack([X < 1, X >= 1])
    y = np.where(X < 1, 0.05 * NOISE, 40 + 3 * NOISE)
    expected = sum(normal_log_likelihood(y[rows], CONSTANT[rows]) for rows in groups.T)
    assert fit_logspline(y, groups, groups).log_likelihood == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("response", RESPONSES)
@pytest.mark.parametrize("shape", [CONSTANT, LINE], ids=["constant", "line"])
def test_densities_integrate_to_one_and_give_the_likelihood(response, shape):
    y = RESPONSES[response]
    fit = fit_logspline(y, SPLINE, shape, knots=3)
    assert fit.parameters == logspline_size(6, shape.shape[1], 3) == 6 + 4 * shape.shape[1]
    assert fit.log_likelihood > normal_log_likelihood(y, SPLINE)
    assert_allclose(np.log(fit.density(y, SPLINE, shape)).sum(), fit.log_likelihood, rtol=1e-9)
    for row in (0, N - 1):
        edges = pairwise(np.sort([-np.inf, *fit.knots, y[row], np.inf]))
        mass = sum(quad(fit.density, *ends, args=(SPLINE[row], shape[row]))[0] for ends in edges)
        assert mass == pytest.approx(1, abs=1e-8)


@pytest.mark.parametrize("shape", [CONSTANT, LINE], ids=["constant", "line"])
@pytest.mark.parametrize("response", ["skewed", "heavy"])
def test_agrees_with_slsqp_on_simpsons_rule(response, shape):
    y, location, shape = RESPONSES[response][::4], LINE[::4], shape[::4]
    knots = np.quantile(y, [1 / 3, 2 / 3])
    grid = np.sinh(np.linspace(-6, 6, 3001))

    def spline(at):
        return np.vstack([at**2, np.maximum(at - knots[:, None], 0) ** 2])

    def psi(theta):
        return shape @ theta[2:].reshape(3, -1).T

    def loss(theta):
        exponent = np.outer(location @ theta[:2], grid) + psi(theta) @ spline(grid)
        peak = exponent.max(axis=1)
        c = peak + np.log(simpson(np.exp(exponent - peak[:, None]), x=grid))
        return np.mean(c - location @ theta[:2] * y - (psi(theta) * spline(y).T).sum(axis=1))

    def slack(theta):
        ends = psi(theta)[[0, -1]]
        return -np.concatenate([ends[:, 0], ends.sum(axis=1)])

    start = -0.2 * np.eye(2 + 3 * shape.shape[1])[2]
    constraint = {"type": "ineq", "fun": slack}
    options = {"ftol": 1e-12, "maxiter": 300}
    oracle = minimize(loss, start, method="SLSQP", constraints=constraint, options=options)
    fit = fit_logspline(y, location, shape, knots=2)
    assert fit.log_likelihood == pytest.approx(-len(y) * oracle.fun, abs=1e-5)
    assert_allclose(
        np.append(fit.location_coefficients, fit.shape_coefficients), oracle.x, atol=1e-3
    )


@pytest.mark.parametrize(("units", "offset"), [(1e-8, 0), (1e8, 0), (-1, 0), (1, 1e6)])
def test_units_and_offset_change_only_the_jacobian(units, offset):
    before = fit_logspline(SKEWED, SPLINE, LINE, knots=3).log_likelihood
    after = fit_logspline(units * SKEWED + offset, SPLINE, LINE, knots=3).log_likelihood
    assert after + N * np.log(abs(units)) == pytest.approx(before, abs=1e-6)


def test_a_singular_information_on_the_way_is_survived(monkeypatch):
    expected = fit_logspline(SKEWED, SPLINE, knots=3).log_likelihood
    factorise, singular = logspline.dpotrf, iter([0, 1])
    monkeypatch.setattr(
        logspline, "dpotrf", lambda a, lower: (factorise(a, lower=lower)[0], next(singular, 0))
    )
    assert fit_logspline(SKEWED, SPLINE, knots=3).log_likelihood == pytest.approx(
        expected, abs=1e-7
    )


def test_only_the_spans_of_the_bases_matter():
    before = fit_logspline(SKEWED, SPLINE, LINE, knots=2)
    location = SPLINE.cumsum(axis=1) * np.logspace(-9, 9, 6)
    after = fit_logspline(SKEWED, location, np.column_stack([X, 3 - X]), knots=2)
    assert after.log_likelihood == pytest.approx(before.log_likelihood, abs=1e-7)


def test_a_batch_equals_single_fits_and_failures_stay_in_their_rows():
    singles = [fit_logspline(y, SPLINE, knots=2).log_likelihood for y in RESPONSES.values()]
    batch = log_likelihoods([np.ones(N), X**2, *RESPONSES.values()], SPLINE, None, 2)
    assert np.isfinite(singles).all()
    assert_array_equal(batch, [np.nan, np.nan, *singles])


@pytest.mark.parametrize(
    ("y", "shape", "knots"),
    [
        pytest.param(X**2, None, 0, id="exact fit"),
        pytest.param(np.maximum(NOISE, 0), None, 3, id="tied knots"),
        pytest.param(NOISE * (X > 1), np.column_stack([X <= 1, X > 1]), 0, id="exact in a group"),
    ],
)
def test_no_maximum_is_reported(y, shape, knots):
    fit = fit_logspline(y, SPLINE, shape, knots=knots)
    assert not fit.converged and np.isnan(fit.log_likelihood)
    with pytest.raises(InputError, match="did not converge"):
        fit.density(0, SPLINE[0])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": np.append(SKEWED[1:], np.nan)}, "y contains NaN"),
        ({"y": SPLINE}, "y must be a vector"),
        ({"y": np.ones(N)}, "y is constant"),
        ({"y": ["a"] * N}, "array of numbers"),
        ({"location": SPLINE[1:]}, "location must be a matrix with 200 rows"),
        ({"location": np.hstack([SPLINE, LINE])}, "location is rank deficient"),
        ({"shape": X[:, None]}, "shape must span the constant"),
        ({"knots": N}, "too few rows"),
        ({"knots": -1}, "knots must be"),
        ({"knots": 1.5}, "knots must be"),
    ],
)
def test_bad_input_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        fit_logspline(**{"y": SKEWED, "location": SPLINE} | change)


def test_density_refuses_rows_it_cannot_serve():
    fit = fit_logspline(NOISE * (1 + X), LINE, LINE)
    with pytest.raises(InputError, match="shape must have 2 columns"):
        fit.density(0, LINE[0])
    with pytest.raises(InputError, match="different numbers of rows"):
        fit.density([0, 1], LINE, LINE)
    with pytest.raises(InputError, match="not integrable"):
        fit.density(0, [1, 100], [1, 100])
