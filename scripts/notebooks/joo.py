# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Joo, Casella and Wells (2006), written out
#
# *Model selection error rates in nonparametric vs. parametric model comparisons* asks how often
# AIC, BIC, HQ and RIC choose rightly between a spline and a parametric model. This notebook is its
# §4 in plain numpy: draw $y$, fit every candidate, and count the winners. Part 1 is the whole
# computation. Part 2 uses it to make Tables 1 and 2 and Figure 1. Section and equation numbers are
# those of the draft of 25 September 2006.
#
# Nothing here uses selrate, the fast engine that makes this project's tables. The two are separate
# implementations, and every run of the workflow holds the engine to the functions of Part 1.
# `results/audit/crosscheck.csv` has the outcome.
#
# If you think in R: `A @ B` is a matrix product, `x**2` is a power, and counting starts at 0.
# `study["n"]` is `study$n`. `axis=0` works down each column of a matrix, and `axis=1` along each
# row. In a `def` line, what follows `:` or `->` only names a type, and you can skip it.

# %% tags=["plain"]
import numpy as np
from numpy.random import Generator

# %% [markdown]
# ## Settings
#
# The workflow fills in the next two cells from `config/config.yaml`, so you see their values in
# `results/notebooks/joo.ipynb` and not in that file's source. A *study* is the set-up of one table:
# `joo_two` is Table 1, with two candidates, and `joo_three` is Table 2, with three.
#
# | Key | Meaning | In the paper |
# |---|---|---|
# | `cases` | Each true model and range of $x$ | `("T1", 1, 3)`, `("T1", 3, 5)`, `("T2", 3, 5)` |
# | `n` | The sample sizes | 50 and 100 |
# | `sigma` | The errors' standard deviation | 0.15 |
# | `candidates` | The models that compete | spline, quadratic; in Table 2 also exact |
# | `criteria` | The criteria that choose among them | AIC, BIC, HQ, RIC |
# | `encompassing` | $J^{\mathcal{M}_\cup}$, which sets RIC's penalty | 6 (see "The criteria") |
# | `replicates` | The number of data sets behind each rate | 10,000 |
#
# If you change a study beyond what this code can simulate, it is listed under `not_covered`.

# %% tags=["parameters"]
seed = 0

# %% tags=["settings"]
studies: dict[str, dict] = {}
not_covered: dict[str, str] = {}

# %% [markdown]
# ## Part 1. The computation
#
# ### The data (§4.1)
#
# The predictor $x$ is $n$ equally spaced points of its range, ends included, and is the same in
# every data set. The response comes from one of two true models,
#
# $$\mathcal{M}_{T1}: \; y_i = 1 + \sin x_i + 3 \cos x_i + 4 \log x_i + \epsilon_i, \qquad
#   \mathcal{M}_{T2}: \; y_i = 1 + x_i + x_i^2 + \epsilon_i,$$
#
# with independent errors $\epsilon_i \sim N(0, \sigma^2)$. We draw all the data sets at once, as
# the columns of a matrix `Y` with $n$ rows.


# %% tags=["plain"]
def true_mean(truth: str, x: np.ndarray) -> np.ndarray:
    if truth == "T1":
        return 1 + np.sin(x) + 3 * np.cos(x) + 4 * np.log(x)
    return 1 + x + x**2  # T2


def draw(study: dict, truth: str, x: np.ndarray, rng: Generator) -> np.ndarray:
    epsilon = rng.normal(0, study["sigma"], size=(len(x), study["replicates"]))
    return true_mean(truth, x).reshape(-1, 1) + epsilon  # the same mean in every column


# %% [markdown]
# ### The candidates (§4.1, §4.2)
#
# Each candidate is a normal linear model, so its design matrix describes it.
#
# | Model | Name | Columns | Coefficients |
# |---|---|---|---|
# | $\mathcal{M}_1$ | spline | $1,\ x,\ x^2,\ x^3,\ (x - t_1)_+^3,\ (x - t_2)_+^3$ | 6 |
# | $\mathcal{M}_2$ | quadratic | $1,\ x,\ x^2$ | 3 |
# | $\mathcal{M}_3$ | exact | $1,\ \sin x,\ \cos x,\ \log x$ | 4 |
#
# The spline is that of the paper's Example 2, where $(u)_+ = \max(0, u)$. Its two equally spaced
# knots $t_1$ and $t_2$ cut the range of $x$ into thirds. The *exact* model has the form of T1, but
# its coefficients are estimated like any others.


# %% tags=["plain"]
def design_matrix(candidate: str, x: np.ndarray) -> np.ndarray:
    one = np.ones_like(x)
    third = (x.max() - x.min()) / 3
    t1 = x.min() + third
    t2 = x.max() - third
    columns = {
        "spline": [one, x, x**2, x**3, np.maximum(0, x - t1) ** 3, np.maximum(0, x - t2) ** 3],
        "quadratic": [one, x, x**2],
        "exact": [one, np.sin(x), np.cos(x), np.log(x)],
    }
    return np.column_stack(columns[candidate])


# %% [markdown]
# ### The fit
#
# Least squares maximises the likelihood. With $\hat\sigma^2$ the mean of the squared residuals,
# the maximum is
#
# $$\ell = -\frac{n}{2} \left( \log(2 \pi \hat\sigma^2) + 1 \right).$$


# %% tags=["plain"]
def max_log_likelihood(X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    """One value for each data set, that is, for each column of Y."""
    n = len(Y)
    theta = np.linalg.pinv(X) @ Y  # (X'X)⁻¹X'y, with a column for each data set
    sigma2 = np.mean((Y - X @ theta) ** 2, axis=0)
    return -n / 2 * (np.log(2 * np.pi * sigma2) + 1)


# %% [markdown]
# ### The criteria (eq. 2)
#
# A model with $J$ parameters scores
#
# $$IC = \ell - a(n) \, J,$$
#
# and the **largest** score wins. $J$ counts the coefficients and $\sigma^2$, as in Example 2. The
# four criteria differ only in $a(n)$. The paper leaves two of them in doubt, and we follow the
# values of $a(n)$ that its tables print:
#
# - HQ has $\log \log n$ in §3 but $\frac{3}{2} \log \log n$ in §4.1. The tables print 1.36 and
#   1.53, which are $\log \log n$.
# - RIC has $\log J^{\mathcal{M}_\cup}$, where $\mathcal{M}_\cup$ is the model that encompasses all
#   the candidates. Both tables print 1.79, which is $\log 6$, although Table 2's three candidates
#   have 9 different columns among them. That 6 is the spline's coefficients, so here the paper
#   does not count $\sigma^2$. In $J$ it makes no difference, since every candidate has it.


# %% tags=["plain"]
def a(criterion: str, n: int, J_union: int) -> float:
    penalties = {
        "aic": 1,
        "bic": np.log(n) / 2,
        "hq": np.log(np.log(n)),
        "ric": np.log(J_union),
    }
    return penalties[criterion]


def scores(study: dict, x: np.ndarray, Y: np.ndarray) -> dict[str, np.ndarray]:
    """For each criterion, IC with a row for each data set and a column for each candidate."""
    designs = [design_matrix(candidate, x) for candidate in study["candidates"]]
    ell = np.column_stack([max_log_likelihood(X, Y) for X in designs])
    J = np.array([X.shape[1] + 1 for X in designs])  # the columns of X, and σ²

    IC = {}
    for criterion in study["criteria"]:
        IC[criterion] = ell - a(criterion, len(x), study["encompassing"]) * J
    return IC


# %% [markdown]
# ### The count
#
# A candidate's rate is the share of the data sets in which it has the largest score. All the
# criteria judge the same data sets.


# %% tags=["plain"]
def selection_rates(study: dict, rng: Generator) -> dict[tuple, float]:
    """A rate for each true model, range of x, n, criterion and candidate."""
    rates = {}
    for truth, x_low, x_high in study["cases"]:
        for n in study["n"]:
            x = np.linspace(x_low, x_high, n)
            Y = draw(study, truth, x, rng)
            for criterion, IC in scores(study, x, Y).items():
                winners = IC.argmax(axis=1)  # in each data set, the best candidate's number
                for k, candidate in enumerate(study["candidates"]):
                    rates[truth, x_low, x_high, n, criterion, candidate] = np.mean(winners == k)
    return rates


# %% [markdown]
# ## Part 2. The results
#
# From here on the code only calls those functions and lays out what they return.

# %%
import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import Markdown, display
from scipy.optimize import minimize

# %matplotlib inline
# %config InlineBackend.figure_format = "retina"

# %% [markdown]
# ### One data set
#
# Here are the scores in a single data set of 50 points from T1 on [3, 5]. Each criterion picks the
# largest number in its column. The spline always has a larger $\ell$ than the quadratic, which it
# contains. It beats the quadratic only if that gain is more than $3 a(n)$, the price of three more
# coefficients (eq. 4). This illustration has settings of its own, which are the paper's.

# %%
example: dict = {
    "sigma": 0.15,
    "candidates": ["spline", "quadratic", "exact"],
    "criteria": ["aic", "bic", "hq", "ric"],
    "encompassing": 6,
    "replicates": 1,
}
x = np.linspace(3, 5, 50)
Y = draw(example, "T1", x, np.random.default_rng(seed))
first = {criterion: IC[0] for criterion, IC in scores(example, x, Y).items()}
pd.DataFrame(first, index=example["candidates"]).round(2)

# %% [markdown]
# ### Tables 1 and 2
#
# The right choice in Table 1 is the spline under T1 and the quadratic under T2. In Table 2 it is
# the exact model. One minus the right choice's rate is the paper's *model selection error rate*.
#
# These rates come from other random numbers than the paper's, so expect them to differ from the
# printed ones. From 10,000 data sets a rate has a standard error of at most 0.005, and the
# difference between two such rates has one of at most 0.007.

# %%
for name, study in studies.items():
    rates = pd.Series(selection_rates(study, np.random.default_rng(seed)))
    rates.index.names = ["truth", "x from", "x to", "n", "criterion", "candidate"]
    most = 1.96 * 0.5 / np.sqrt(study["replicates"])
    display(Markdown(f"**{name}**: each rate's 95% margin of error is at most {most:.3f}."))
    display(rates.unstack(["truth", "x from", "x to", "candidate"]).round(3))

# %% [markdown]
# ### Figure 1
#
# Why is the choice so much harder on [3, 5]? The paper finds the quadratic that is closest to T1's
# mean, in the sense that the area between the two curves is least (eq. 5). We take that integral on
# a fine grid, and search from the least-squares quadratic.


# %%
def area_between(beta: np.ndarray, x: np.ndarray) -> float:
    gap = true_mean("T1", x) - design_matrix("quadratic", x) @ beta
    return float(np.trapezoid(np.abs(gap), x))


figure, panels = plt.subplots(1, 2, figsize=(6.5, 2.6), layout="constrained")
for panel, (x_low, x_high) in zip(panels, [(1, 3), (3, 5)], strict=True):
    x = np.linspace(x_low, x_high, 1001)
    X = design_matrix("quadratic", x)
    start = np.linalg.lstsq(X, true_mean("T1", x))[0]
    closest = minimize(area_between, start, args=(x,), method="Nelder-Mead", tol=1e-8)
    panel.plot(x, true_mean("T1", x), color="black", label="T1's mean")
    panel.plot(x, X @ closest.x, color="grey", linestyle="--", label="closest quadratic")
    panel.set(xlabel="x", ylabel="mean of y", title=f"area between the curves: {closest.fun:.3f}")
panels[1].legend()
plt.show()

# %% [markdown]
# On [3, 5] a quadratic comes about three times closer. So the larger models gain less likelihood
# there, and the criteria more often settle for the quadratic.
