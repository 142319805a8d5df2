# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Chaurasia and Harel (2013), written out
#
# *Model selection rates of information based criteria* asks how often AIC and BIC pick exactly the
# $p_*$ true predictors out of $p$. It gives a formula for that rate, and solves the formula for
# sample sizes. This notebook is the paper in plain numpy and scipy: draw $X$ and $y$, fit every
# subset, and count. Part 1 is the whole computation. Part 2 uses it to make rates for each of the
# paper's seven set-ups, its Figure 3, and its Tables 1 and 2.
#
# Nothing here uses selrate, the fast engine that makes this project's figures. The two are separate
# implementations, and every run of the workflow holds the engine to the functions of Part 1.
# `results/audit/crosscheck.csv` has the outcome.
#
# If you think in R: `A @ B` is a matrix product, `x**2` is a power, and counting starts at 0.
# We handle $J$ data sets at once, so `X` is an array of $J \times n \times p$ numbers and `y` one
# of $J \times n$. Then `X[j]` is the $j$th data set's matrix, `X.mT @ X` is $X'X$ for each, and
# `np.matvec(X, beta)` is $X\beta$ for each. `axis=1` means "along the second index", `[:k]` is
# "the first $k$", `[k:]` is "the rest", a lone `:` is "all", and `~` is "not". `study["rho"]` is
# `study$rho`, and `X.shape` is `dim(X)`. In a `def` line, what follows `:` or `->` only names
# a type, and you can skip it.

# %% tags=["plain"]
import itertools
import math
from decimal import Decimal

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.special import ndtr

# %% [markdown]
# ## Settings
#
# The workflow fills in the next two cells from `config/config.yaml`, so you see their values in
# `results/notebooks/chaurasia.ipynb` and not in that file's source. A *study* is one of the seven
# set-ups: three laws of $X$ (§5.1), and two heavy-tailed laws of the errors, each in linear and in
# logistic regression (§7).
#
# | Key | Meaning |
# |---|---|
# | `family` | Linear or logistic regression |
# | `design`, `rho` | The law $\mathcal{F}$ of a row of $X$, and any two columns' correlation |
# | `errors`, `sigma` | The law of $\varepsilon$, and a factor on it, which is 1 in the paper |
# | `beta` | The true coefficients, 3, 2, 1, 0.5; the true model has the first $p_*$ of them |
# | `cells` | A few of the paper's thousands of $(n, p, p_*)$, such as `(20, 5, 4)` |
# | `criteria` | AIC and BIC |
# | `replicates` | $J$, the number of data sets in a cell, which is 100 in the paper |
#
# `tables` has the rows (`p`) and columns (`reliability`) of Tables 1 and 2, and the least $p_*$
# that each allows (`p_true`).
#
# Our copy of the paper is a damaged scan, and the text leaves some things unsaid. What we had to
# assume is marked **Reading** below; `docs/replication/papers.md` has reasons and alternatives.
#
# If you change a study beyond what this code can simulate, it is listed under `not_covered`.

# %% tags=["parameters"]
seed = 0

# %% tags=["settings"]
studies: dict[str, dict] = {}
tables: dict[str, dict] = {}
not_covered: dict[str, str] = {}

# %% [markdown]
# ## Part 1. The computation
#
# ### The predictors (§5.1)
#
# Each data set has a new $X$, whose rows are independent draws from one of three laws.
#
# - *IID Normal*: independent standard normals.
# - *Correlated Normal*: standard normals with covariance $\Sigma$. **Reading:** any two have the
#   correlation $\rho = 0.85$, which the paper states for the next law.
# - *Correlated Gamma*: exponentials with scale 2, any two with the correlation $\rho = 0.85$.
#   **Reading:** they are correlated normals $z$, each turned into the exponential with the same
#   quantile, $x = -2 \log(1 - \Phi(z))$. This is a Gaussian copula.
#
# That transformation weakens a correlation a little, so the normals need a larger one, about 0.871.
# We find it by solving $\mathrm{corr}(x_1, x_2) = \rho$, with the expectation $E(x_1 x_2)$ taken by
# Gauss–Hermite quadrature.


# %% tags=["plain"]
def to_exponential(z: np.ndarray) -> np.ndarray:
    return -2 * np.log(ndtr(-z))  # ndtr is Φ, and Φ(−z) = 1 − Φ(z)


def exponentials_correlation(r: float) -> float:
    """The correlation of two such exponentials, if their normals have the correlation r."""
    nodes, weights = hermegauss(40)
    weights = weights / weights.sum()
    u, v = np.meshgrid(nodes, nodes)  # a grid for two independent standard normals
    x1 = to_exponential(u)
    x2 = to_exponential(r * u + np.sqrt(1 - r**2) * v)  # this normal has the correlation r with u
    mean_product = weights @ (x1 * x2) @ weights  # E(x1 x2), as a weighted sum over the grid
    return (mean_product - 2 * 2) / 4  # each has mean 2 and variance 4


def draw_X(study: dict, J: int, n: int, p: int, rng: Generator) -> np.ndarray:
    if study["design"] == "iid-normal":
        return rng.normal(size=(J, n, p))
    if study["design"] == "correlated-normal":
        return correlated_normals(study["rho"], J, n, p, rng)
    # Correlated Gamma. brentq is R's uniroot: it finds the r at which this difference is 0.
    r = brentq(lambda r: exponentials_correlation(r) - study["rho"], -1, 1)
    return to_exponential(correlated_normals(r, J, n, p, rng))


def correlated_normals(r: float, J: int, n: int, p: int, rng: Generator) -> np.ndarray:
    Sigma = np.full((p, p), r)
    np.fill_diagonal(Sigma, 1)
    return rng.multivariate_normal(np.zeros(p), Sigma, size=(J, n), method="cholesky")


# %% [markdown]
# ### The response (eq. 1, §7)
#
# The model is $y = X\beta + \varepsilon$. Only the first $p_*$ columns of $X$ have an effect. The
# errors are standard normal or, in §7, Student's $t_5$ or standard Laplace.
#
# - **Reading:** no model has an intercept, since eq. 1 shows none.
# - **Reading:** the fourth coefficient is 0.5. Our copy has "3" there, as it often does for ½.
# - **Reading:** §7 does not say how the errors enter a logistic response. We take $y = 1$ where
#   $X\beta + \varepsilon > 0$, and $y = 0$ elsewhere.


# %% tags=["plain"]
def draw_y(study: dict, X: np.ndarray, p_true: int, rng: Generator) -> np.ndarray:
    J, n, _ = X.shape
    if study["errors"] == "normal":
        epsilon = rng.normal(size=(J, n))
    elif study["errors"] == "t5":
        epsilon = rng.standard_t(5, size=(J, n))
    else:
        epsilon = rng.laplace(size=(J, n))

    y = X[:, :, :p_true] @ study["beta"][:p_true] + study["sigma"] * epsilon
    if study["family"] == "logistic":
        return np.where(y > 0, 1.0, 0.0)
    return y


# %% [markdown]
# ### The candidates
#
# **Reading:** all $2^p$ subsets of the predictors compete, the empty one included. We list them as
# the rows of a matrix that says which predictors are in. For $p = 2$ the rows are (no, no),
# (no, yes), (yes, no), (yes, yes): first all the subsets without $x_1$, then all those with it.


# %% tags=["plain"]
def subsets(p: int) -> np.ndarray:
    return np.array(list(itertools.product([False, True], repeat=p)))


# %% [markdown]
# ### Fitting a linear model (§3.1)
#
# Up to a constant, a candidate's $-2 \ln L_c$ is $n \ln \hat\sigma_c^2$, where $\hat\sigma_c^2$ is
# its residual sum of squares over $n$.
#
# The sums of squares and products $S$ of the columns $x_1, \dots, x_p, y$ give that for every
# subset. A subset either lacks $x_1$ or has it. If it lacks $x_1$, strike out the first row and
# column of $S$. If it has $x_1$, replace the other columns by their residuals on $x_1$, whose sums
# of products are
#
# $$S_{ij} - S_{i1} S_{1j} / S_{11},$$
#
# as for a partial covariance. Do the same with $x_2$, and so on. When only $y$ is left, its entry
# is the subset's residual sum of squares. So `residual_sums` deals with the first predictor both
# ways, and calls itself on each of the two smaller matrices. This is far quicker than $2^p$
# separate regressions, but it skips no subset, and Part 2 checks it against those regressions.


# %% tags=["plain"]
def residual_sums(S: np.ndarray) -> list[np.ndarray]:
    """For each subset, in the order of `subsets`. An entry S[i, j] holds all J data sets' sums."""
    if len(S) == 1:  # only y is left
        return [S[0, 0].copy()]  # a copy, so that the larger matrices can be freed
    without_first = S[1:, 1:]
    slopes = S[:1, 1:] / S[0, 0]  # of the other columns on the first, as a row
    with_first = without_first - S[1:, :1] * slopes  # column * row is an outer product
    return residual_sums(without_first) + residual_sums(with_first)  # + joins the two lists


def linear_deviances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """−2 ln L, with a row for each data set and a column for each subset."""
    _, n, _ = X.shape
    Xy = np.dstack([X, y])  # y becomes the last column
    S = np.moveaxis(Xy.mT @ Xy, 0, -1).copy()  # the data sets' index goes last
    rss = np.transpose(residual_sums(S))
    return n * np.log(rss / n)


# %% [markdown]
# ### Fitting a logistic model (§7)
#
# Let $z_i$ be the $i$th row of a candidate's predictors, with its sign changed if $y_i = 0$. The
# model then gives the observed $y_i$ the probability $\pi_i = 1 / (1 + e^{-z_i'\beta})$, and
# $-2 \ln L = -2 \sum_i \ln \pi_i$. Newton's method minimises this, by the steps
#
# $$\Big( \sum_i \pi_i (1 - \pi_i) \, z_i z_i' \Big)^{-1} \sum_i (1 - \pi_i) \, z_i.$$
#
# Two things need care. A full step can overshoot, so we halve it until the fit is no worse. And in
# small samples a candidate often *separates* the zeros from the ones: some $\beta$ has
# $z_i'\beta > 0$, and so $\pi_i > 1/2$, in every row. Ever larger multiples of that $\beta$ take
# $-2 \ln L$ down to 0, so 0 is the candidate's value. Such data sets are kept, and count like any
# other. (Quasi-complete separation has probability 0, since the predictors are continuous.)
#
# All $J$ data sets take their steps together. Each leaves the loop once it is separated or has
# stopped improving.


# %% tags=["plain"]
@np.errstate(over="ignore", divide="ignore")  # a wild step can give π = 0, and is then halved
def fitted(beta: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """π and −2 ln L in each data set, at that data set's own β."""
    pi = 1 / (1 + np.exp(-np.matvec(Z, beta)))
    return pi, -2 * np.log(pi).sum(axis=1)


def least_deviance(Z: np.ndarray) -> np.ndarray:
    """One candidate's least −2 ln L in each of the J data sets."""
    J, _, p_c = Z.shape
    unfinished = np.arange(J)  # the numbers of the data sets that are still being fitted
    beta = np.zeros((J, p_c))
    pi, least = fitted(beta, Z)
    while len(unfinished) > 0:
        gradient = np.matvec(Z.mT, 1 - pi)
        weight = (pi * (1 - pi))[:, :, np.newaxis]  # the new axis repeats it along its row of Z
        information = Z.mT @ (weight * Z)
        step = np.linalg.solve(information, gradient[:, :, np.newaxis])[:, :, 0]

        before = least[unfinished]
        pi, after = fitted(beta + step, Z)
        worse = after > before + 1e-10  # by more than rounding error
        while worse.any():
            step[worse] /= 2
            pi[worse], after[worse] = fitted(beta[worse] + step[worse], Z[worse])
            worse = after > before + 1e-10
        beta += step

        separated = (pi > 0.5).all(axis=1)
        least[unfinished] = np.where(separated, 0, after)
        go_on = ~separated & (after < before - 1e-8)  # not separated, and still improving
        unfinished = unfinished[go_on]
        Z = Z[go_on]
        beta = beta[go_on]
        pi = pi[go_on]
    return least


def logistic_deviances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """−2 ln L, with a row for each data set and a column for each subset."""
    _, _, p = X.shape
    Z = X * (2 * y - 1)[:, :, np.newaxis]  # the rows with y = 0 change sign
    return np.column_stack([least_deviance(Z[:, :, subset]) for subset in subsets(p)])


# %% [markdown]
# ### The criteria (eqs. 2 and 3)
#
# A candidate with $p_c$ predictors scores
#
# $$\mathrm{AIC} = -2 \ln L_c + 2 p_c, \qquad \mathrm{BIC} = -2 \ln L_c + p_c \ln n,$$
#
# and the **smallest** score wins. Separating candidates of the same size have the same score. We
# choose among tied winners at random, so that the order of the list favours none.


# %% tags=["plain"]
def scores(study: dict, X: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """For each criterion, a row for each data set and a column for each subset."""
    _, n, p = X.shape
    if study["family"] == "logistic":
        deviances = logistic_deviances(X, y)
    else:
        deviances = linear_deviances(X, y)
    p_c = subsets(p).sum(axis=1)
    penalty = {"aic": 2 * p_c, "bic": p_c * np.log(n)}
    return {criterion: deviances + penalty[criterion] for criterion in study["criteria"]}


def winners(score: np.ndarray, rng: Generator) -> np.ndarray:
    """In each data set, the number of the subset with the smallest score."""
    is_best = score == score.min(axis=1, keepdims=True)
    winner = is_best.argmax(axis=1)  # the first of the best
    for j in np.flatnonzero(is_best.sum(axis=1) > 1):  # flatnonzero is R's which
        winner[j] = rng.choice(np.flatnonzero(is_best[j]))
    return winner


# %% [markdown]
# ### The count (§2, §5.1)
#
# The paper's $\hat\phi_n(p, p_*)$ is the share of the $J$ data sets in which the winner is exactly
# the true model. We call that outcome *correct*. We also count the two ways to be wrong: to
# *overfit*, with all the true predictors and more, and to *underfit*, by missing a true one.


# %% tags=["plain"]
def selection_rates(study: dict, rng: Generator) -> dict[tuple, float]:
    rates = {}
    for n, p, p_true in study["cells"]:
        X = draw_X(study, study["replicates"], n, p, rng)
        y = draw_y(study, X, p_true, rng)
        for criterion, score in scores(study, X, y).items():
            chosen = subsets(p)[winners(score, rng)]  # a row of yes and no for each data set
            all_true = chosen[:, :p_true].all(axis=1)
            any_noise = chosen[:, p_true:].any(axis=1)
            rates[n, p, p_true, criterion, "correct"] = np.mean(all_true & ~any_noise)
            rates[n, p, p_true, criterion, "overfit"] = np.mean(all_true & any_noise)
            rates[n, p, p_true, criterion, "underfit"] = np.mean(~all_true)
    return rates


# %% [markdown]
# ### The formula, and its sample sizes (eqs. 5, 8, 9 and 11 to 13)
#
# With $d = p - p_*$ noise predictors, the paper's formula for the rate is
#
# $$\phi_n = 2^{-a d} - \frac{w \, d^k}{(n - p - 1)^c}.$$
#
# AIC has $a = (1 + \sqrt{2}) / 10$, $w = 0.25$ and $k = c = 1$ (eq. 8). BIC has $a = 0$, $w = 0.5$,
# $k = 1$ and $c = 0.6$ (eq. 9). Solving $\phi_n \ge \mathcal{R}$ for $n$ gives the least sample
# size with the reliability $\mathcal{R}$:
#
# $$n_{\min} = \left\lceil \left( \frac{w \, d^k}{2^{-a d} - \mathcal{R}} \right)^{1/c} + p + 1
#   \right\rceil.$$
#
# Table 1, for BIC, takes the smallest true model, $p_* = 2$, so that $d = p - 2$. AIC's rate never
# passes $2^{-a d}$, so Table 2 takes the largest $d$ that leaves $\mathcal{R}$ within reach,
# $d_{\max} = \lfloor -\log_2(\mathcal{R}) / a \rfloor$. Its smallest true model has $p_* = 1$,
# so it has no entry where $d_{\max} > p - 1$.
#
# In some cells the number under the ceiling is exactly whole, and the least rounding error would
# add 1 to $n_{\min}$. So we use `Decimal` numbers, which have 28 digits, and disregard an excess
# below $10^{-12}$.


# %% tags=["plain"]
CONSTANTS = {  # a, w, k, c
    "aic": ((1 + Decimal(2).sqrt()) / 10, Decimal("0.25"), Decimal(1), Decimal(1)),
    "bic": (Decimal(0), Decimal("0.5"), Decimal(1), Decimal("0.6")),
}


def sample_size(criterion: str, p: int, least_p_true: int, reliability: float) -> int | None:
    a, w, k, c = CONSTANTS[criterion]
    R = Decimal(str(reliability))
    most_noise = p - least_p_true
    d = most_noise  # Table 1
    if criterion == "aic":
        d = math.floor(-math.log2(R) / float(a))  # Table 2, by eq. 13
    if not 1 <= d <= most_noise:
        return None  # no entry
    n = (w * d**k / (2 ** (-a * d) - R)) ** (1 / c) + p + 1
    return math.ceil(n - Decimal("1e-12"))


# %% [markdown]
# ## Part 2. The results
#
# From here on the code only calls those functions and lays out what they return.

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown, display

# %matplotlib inline
# %config InlineBackend.figure_format = "retina"

# %% [markdown]
# ### One data set
#
# Here are all eight candidates in a single data set with $n = 20$, $p = 3$ and $p_* = 2$. A
# criterion is correct if its smallest score is in the row `x1 x2`. The last column is AIC again,
# from a separate least-squares fit of each subset. This illustration has settings of its own.

# %%
example: dict = {
    "family": "linear",
    "design": "iid-normal",
    "errors": "normal",
    "sigma": 1,
    "beta": [3, 2],
    "criteria": ["aic", "bic"],
}
rng = np.random.default_rng(seed)
X = draw_X(example, J=1, n=20, p=3, rng=rng)
y = draw_y(example, X, p_true=2, rng=rng)

shown = pd.DataFrame({criterion: score[0] for criterion, score in scores(example, X, y).items()})
for row, subset in enumerate(subsets(3)):
    X_c = X[0][:, subset]
    residuals = y[0] - X_c @ np.linalg.lstsq(X_c, y[0])[0]
    shown.loc[row, "predictors"] = " ".join(np.array(["x1", "x2", "x3"])[subset]) or "none"
    shown.loc[row, "aic, refitted"] = 20 * np.log(np.mean(residuals**2)) + 2 * subset.sum()
shown.set_index("predictors").round(3)

# %% [markdown]
# ### The seven studies
#
# These are the rates in each study's `cells`. From the paper's 100 data sets they are rough. The
# cross-check runs this very code with `replicates` at 10,000, or 2,000 for logistic regression, and
# you can do the same. Most cells have a small $n$, since that is where the laws of $X$ and
# $\varepsilon$ matter.

# %%
for name, study in studies.items():
    rates = pd.Series(selection_rates(study, np.random.default_rng(seed)))
    rates.index.names = ["n", "p", "p*", "criterion", "outcome"]
    most = 1.96 * 0.5 / np.sqrt(study["replicates"])
    display(Markdown(f"**{name}**: each rate's 95% margin of error is at most {most:.2f}."))
    display(rates.unstack(["criterion", "outcome"]).round(3))

# %% [markdown]
# ### Figure 3
#
# The points are the IID Normal study's rates with $p_* = 2$, at every fifth of the paper's sample
# sizes. The curves are eqs. 8 and 9. With the paper's settings AIC's rate soon levels off, and more
# noise predictors lower that level. BIC's climbs slowly towards 1.


# %%
def phi_n(criterion: str, n: np.ndarray, p: int, p_true: int) -> np.ndarray:
    a, w, k, c = map(float, CONSTANTS[criterion])
    d = p - p_true
    return 2 ** (-a * d) - w * d**k / (n - p - 1) ** c


def draw_figure_3(study: dict) -> None:
    sizes = np.arange(20, 2001, 100)
    fine = np.arange(20, 2001)
    _, panels = plt.subplots(1, 2, figsize=(6.5, 2.8), sharey=True, layout="constrained")
    for p, marker in {3: "o", 5: "s", 8: "^"}.items():
        cells = [(n, p, 2) for n in sizes]
        # The same study, with other cells.
        simulated = selection_rates(study | {"cells": cells, "criteria": ["aic", "bic"]}, rng)
        for panel, criterion in zip(panels, ["aic", "bic"], strict=True):
            correct = [simulated[n, p, 2, criterion, "correct"] for n in sizes]
            (points,) = panel.plot(sizes, correct, marker, markersize=3, label=f"p = {p}")
            panel.plot(fine, phi_n(criterion, fine, p, 2), color=points.get_color())
            panel.set(title=criterion.upper(), xlabel="n", ylim=(0, 1.02))
    panels[0].set(ylabel="rate of picking the true model")
    panels[1].legend()
    plt.show()


iid_normal = studies.get("chaurasia_iid_normal")
if iid_normal and iid_normal["family"] == "linear" and len(iid_normal["beta"]) >= 2:
    draw_figure_3(iid_normal)
else:
    display(Markdown("This run has no linear study with two true predictors to draw it from."))

# %% [markdown]
# ### Tables 1 and 2
#
# Each has a row for each $p$ and a column for each reliability. The paper's worked examples, 159
# for BIC and 49 for AIC, are in the rows $p = 10$. At $\mathcal{R} = 0.75$ with $p = 6$ and
# $p = 34$, Table 1 prints one more than we find: in both, the formula is exactly whole.
#
# These are the sizes that the *formula* asks for. Whether they deliver the reliability is another
# question, which the project's report takes up; often they do not.

# %%
for name, table in tables.items():
    columns = {}
    for R in table["reliability"]:
        found = [sample_size(table["criterion"], p, table["p_true"], R) for p in table["p"]]
        columns[R] = [n or "–" for n in found]
    display(Markdown(f"**{name}**"))
    display(pd.DataFrame(columns, index=pd.Index(table["p"], name="p")))
