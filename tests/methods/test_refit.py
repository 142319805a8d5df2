import numpy as np
import pytest
import statsmodels.api as sm
from methods.plain import FACTORS, Fitter, batch

from selrate.methods.refit import refit


@pytest.mark.parametrize(
    "settings",
    [
        {"intercept": 2, "margins": FACTORS},
        {},
        {"n": 30, "p": 40, "intercept": 2},
        {"family": "logistic", "intercept": 0.3, "margins": FACTORS},
        {"family": "poisson"},
    ],
)
def test_estimates_and_standard_errors_are_statsmodels(settings):
    data = batch([], **{"n": 150, "p": 5, "beta": [0.5, 0.4, 0.3]} | settings)
    selected = np.random.default_rng(1).random((len(data), data.model.p)) < 0.4
    selected[:, 1] = True
    ours = refit(data, selected)
    assert not ours.failures
    for r, columns in enumerate(selected[:, data.model.predictors]):
        theirs, first = Fitter(data, r).fit(np.flatnonzero(selected[r])), data.model.has_intercept
        assert ours.intercept[r] == pytest.approx(theirs.params[0] * first, abs=1e-6)
        np.testing.assert_allclose(ours.coefficients[r, columns], theirs.params[first:], atol=1e-6)
        np.testing.assert_allclose(ours.standard_errors[r, columns], theirs.bse[first:], 1e-5)
        assert ours.df[r] == (theirs.df_resid if theirs.use_t else np.inf)
        assert not ours.coefficients[r, ~columns].any()
        assert np.isnan(ours.standard_errors[r, ~columns]).all()


def test_a_multinomial_refit_is_statsmodels():
    data = batch([], range(2), n=200, p=3, beta=[0.8], intercept=0.2, family="multinomial")
    ours = refit(data, np.array([[True, False, True]] * 2))
    theirs = sm.MNLogit(data.y[1], sm.add_constant(data.x[1, ::2].T)).fit(disp=0)
    np.testing.assert_allclose(ours.intercept[1], theirs.params[0], atol=1e-6)
    np.testing.assert_allclose(ours.coefficients[1, :, ::2], theirs.params[1:].T, atol=1e-6)
    np.testing.assert_allclose(ours.standard_errors[1, :, ::2], theirs.bse[1:].T, 1e-5)


@pytest.mark.parametrize("family", ["linear", "poisson"])
def test_more_columns_than_rows_is_a_failure(family):
    data = batch([], range(2), n=6, p=9, beta=[1], family=family)
    fit = refit(data, np.arange(9) < [[2], [9]])
    assert list(fit.failures) == [1]
    assert np.isnan(fit.coefficients).any(axis=1).tolist() == [False, True]
