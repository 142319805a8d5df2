# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How often is the best subset the true one? Chaurasia and Harel (2013)
#
# Of $p$ predictors, the first $p_*$ matter. A criterion succeeds when its best of all $2^p$
# subsets is exactly those. This notebook goes from one data set to the paper's Figure 3, refits
# its curve, and tries out one of its sample sizes.

# %%
import numpy as np
import pandas as pd

import selrate

# %matplotlib inline
# %config InlineBackend.figure_format = "retina"

# %% tags=["parameters"]
seed = 0

# %% [markdown]
# ## One data set

# %%
rng = np.random.default_rng(seed)
data = pd.DataFrame(rng.normal(size=(60, 8)), columns=[f"x{j}" for j in range(1, 9)])
data["y"] = 3 * data.x1 + 2 * data.x2 + rng.normal(size=len(data))

for criterion in ("aic", "bic"):
    print(criterion, selrate.select(data, response="y", criterion=criterion, replicates=0).selected)

# %% [markdown]
# ## Figure 3
#
# A study repeats that search on new data at each sample size. With the paper's 100 replicates the
# observed rates are choppy; the smooth curves are its eqs. 8 and 9.

# %%
study = selrate.SubsetStudy(beta=(3, 2), p=(3, 5, 8), n=tuple(range(20, 2001, 20)), replicates=100)
rates = selrate.simulate(study, seed=seed)
selrate.figure(rates, lines="p", mean_function="published")

# %% [markdown]
# ## The curve's constants
#
# Both curves have the form $2^{-ad} - w\,d^k / (n - p - 1)^c$, where $d = p - p_*$. Here are the
# constants refitted to these rates by the paper's procedure, with 95% intervals, beside the
# printed ones. The width of an interval shows how little 100 replicates say about that constant.

# %%
fit = selrate.fit_mean_function(study, seed=seed, limit_from=1600)
fit["published"] = [
    getattr(selrate.published_curve(row.criterion), row.constant) for row in fit.itertuples()
]
fit.set_index(["criterion", "constant"])[["published", "estimate", "low", "high"]].round(3)

# %% [markdown]
# ## Sample sizes
#
# Table 1 solves eq. 9 for $n$. Simulating at that $n$ shows the reliability that it delivers.

# %%
rows = []
for p in (3, 10, 20):
    n = selrate.published_sample_size("bic", p=p, d=p - 2, reliability=0.8)
    assert n is not None  # BIC can reach any reliability below 1
    found = selrate.rate(n=n, p=p, beta=(3, 2), criterion="bic", seed=seed)
    rows.append((p, n, 0.8, found.rate, found.low, found.high))
pd.DataFrame(rows, columns=["p", "n", "promised", "delivered", "low", "high"]).round(3)
