# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A spline or a quadratic? Joo, Casella and Wells (2006)
#
# Each criterion scores a model by its maximised log-likelihood less $a(n)$ for each parameter.
# This notebook makes that choice by hand for one data set, repeats it to get the paper's Table 1,
# checks the table against its exact form, and draws Figure 1.

# %%
import numpy as np

import selrate

# %matplotlib inline
# %config InlineBackend.figure_format = "retina"

# %% tags=["parameters"]
seed = 0

# %% [markdown]
# ## One data set
#
# The true mean, T1, is in neither candidate. The spline can follow it more closely, and pays for
# three more coefficients.

# %%
n, sigma = 50, 0.15
x = np.linspace(3, 5, n)
y = 1 + np.sin(x) + 3 * np.cos(x) + 4 * np.log(x) + np.random.default_rng(seed).normal(0, sigma, n)

for name, basis in {
    "spline": selrate.cubic_spline(x, knots=2),
    "quadratic": np.vander(x, 3),
}.items():
    residuals = y - basis @ np.linalg.lstsq(basis, y)[0]
    likelihood = -n / 2 * (np.log(2 * np.pi * np.mean(residuals**2)) + 1)
    size = basis.shape[1] + 1  # σ is estimated too
    print(f"{name:10} AIC {likelihood - size:6.2f}   BIC {likelihood - np.log(n) / 2 * size:6.2f}")

# %% [markdown]
# On this scale the larger score wins.
#
# ## Table 1
#
# A study repeats that choice for every truth, sample size and criterion. These are the settings of
# `joo_two` in `config/config.yaml`, so the rates are those of `results/rates/joo_two.csv` in a
# default run.

# %%
t1 = "1 + sin(x) + 3*cos(x) + 4*log(x)"
study = selrate.CandidateStudy(
    n=(50, 100),
    sigma=sigma,
    criteria=("aic", "bic", "hq", "ric"),
    replicates=10_000,
    encompassing=6,  # RIC's penalty is the log of this
    candidates={"spline": {"knots": "2"}, "quadratic": {"terms": ("1", "x", "x^2")}},
    cases=(
        {"truth": "T1", "mean": t1, "x": (1, 3), "best": "spline"},
        {"truth": "T1", "mean": t1, "x": (3, 5), "best": "spline"},
        {"truth": "T2", "mean": "1 + x + x^2", "x": (3, 5), "best": "quadratic"},
    ),
)
rates = selrate.simulate(study, seed=seed)

rows, cases = ["n", "criterion"], ["truth", "x_low", "x_high"]
rates.pivot(index=rows, columns=[*cases, "candidate"], values="rate").round(3)

# %% [markdown]
# ## The same rates without simulation
#
# Every quadratic is a cubic spline, so the choice turns on an F statistic with a known law. Each
# simulated interval has a 95% chance of holding the exact rate. The criteria share their data
# sets, so misses tend to come together.

# %%
spline = rates[rates.candidate == "spline"].merge(selrate.exact_rates(study), on=[*rows, *cases])
spline = spline.rename(columns={"larger_rate": "exact"})
print(f"{spline.exact.between(spline.low, spline.high).sum()} of {len(spline)} intervals hold it.")
spline.query("truth == 'T1' and x_low == 3")[[*rows, "rate", "low", "high", "exact"]].round(4)

# %% [markdown]
# ## Figure 1
#
# T1 lies nearer to a quadratic on [3, 5] than on [1, 3], which is why the criteria find the spline
# less often there.

# %%
selrate.figure(selrate.closest_polynomials(study), "closest-polynomial", where={"truth": "T1"})
