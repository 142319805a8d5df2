"""Every subset fitted by statsmodels: the oracle for `select`."""

import itertools
import math
import warnings

import numpy as np
import pandas as pd
import statsmodels.api as sm

FAMILIES = {"logistic": sm.families.Binomial(), "poisson": sm.families.Poisson()}


def sample(seed, family="linear", n=60, beta=(0.8, 0.5, 0.25, 0, 0), effects=None):
    """Correlated predictors x0, x1, …; with `effects`, a factor g too."""
    rng = np.random.default_rng(seed)
    x = 0.8 * rng.normal(size=(n, len(beta))) + 0.6 * rng.normal(size=(n, 1))
    frame, signal = pd.DataFrame(x).add_prefix("x"), 0.3 + x @ beta
    if effects is not None:
        codes = rng.permutation(n) % len(effects)
        frame["g"], signal = np.array(list("abcdefgh"))[codes], signal + np.take(effects, codes)
    if family == "linear":
        return frame.assign(y=signal + rng.normal(size=n))
    if family == "poisson":
        return frame.assign(y=rng.poisson(np.exp(signal)))
    return frame.assign(y=rng.binomial(1, 1 / (1 + np.exp(-signal))))


def matrix(frame, names):
    columns = [pd.Series(1.0, frame.index, name="(Intercept)")]
    for name in names:
        column = frame[name]
        if column.dtype.kind in "if":
            columns.append(column)
        else:
            levels = sorted(set(column))[1:]
            columns.extend((column == level).rename(f"{name}[{level}]") for level in levels)
    return pd.concat(columns, axis="columns").astype(float)


def fit(x, y, family):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # separation, which some tests want
        if family == "linear":
            return sm.OLS(y, x).fit()
        return sm.GLM(y, x, FAMILIES[family]).fit(tol=1e-11)


def score(x, y, family, criterion, full, kept):
    """`full` is the matrix of all terms, and `kept` counts the columns that every model has."""
    (n, size), rank = x.shape, np.linalg.matrix_rank(orthogonal(full))
    if np.linalg.matrix_rank(x := orthogonal(x)) < size:
        return np.inf
    if criterion == "cv":
        rest = [np.arange(n) != i for i in range(n)]
        errors = [y[~i] - x[~i] @ np.linalg.lstsq(x[i], y[i])[0] for i in rest]
        return n * np.log(np.mean(np.square(errors)))
    found, k = fit(x, y, family), size + (family == "linear")
    if criterion == "cp":
        residuals = y - full @ np.linalg.lstsq(full, y)[0]
        return found.ssr / (residuals @ residuals / (n - rank)) + 2 * size - n
    if criterion == "gcv":
        return n * np.log(2 * np.pi * np.e * found.ssr / n / (1 - size / n) ** 2)
    penalty = {
        "aic": 2 * k,
        "bic": k * np.log(n),
        "hq": 2 * k * np.log(np.log(n)),
        "ric": 2 * k * np.log(rank),
        "aicc": 2 * k + 2 * k * (k + 1) / (n - k - 1) if n > k + 1 else np.inf,
        "ebic": k * np.log(n) + 2 * np.log(math.comb(full.shape[1] - kept, size - kept)),
        "root=sqrt(n)/4": k * np.sqrt(n) / 2,
    }[criterion]
    return -2 * found.llf + penalty


def orthogonal(x):
    """An orthonormal basis for the columns, of which the first is the intercept; then zeros."""
    x = np.column_stack([x[:, 0], x[:, 1:] - x[:, 1:].mean(axis=0)])
    basis, singular, _ = np.linalg.svd(x / np.maximum(np.abs(x).max(axis=0), 1e-300), False)
    return basis * (singular > 1e-11 * singular[0])


def ranked(frame, family="linear", criterion="bic", keep=()):
    """(value, names) of every eligible model, best first."""
    names, y = list(frame.columns.drop("y")), frame.y.to_numpy(float)
    blocks = {name: matrix(frame, [name]).to_numpy()[:, 1:] for name in names}

    def columns(subset):
        return np.column_stack([np.ones(len(y)), *(blocks[name] for name in subset)])

    full, kept = columns(names), columns(keep).shape[1]
    models = [
        (score(columns(subset), y, family, criterion, full, kept), list(subset))
        for size in range(len(names) + 1)
        for subset in itertools.combinations(names, size)
        if set(keep) <= set(subset)
    ]
    return sorted(model for model in models if np.isfinite(model[0]))


def assert_ranking(result, expected):
    found = [result, *result.runners_up]
    assert [model.selected for model in found] == [names for _, names in expected[:6]]
    np.testing.assert_allclose(
        [model.value for model in found], [value for value, _ in expected[:6]], atol=1e-6, rtol=0
    )
