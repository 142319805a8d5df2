"""The exact search in four families, beside R fitting every subset."""

import tempfile
from pathlib import Path

import pandas as pd
from measure import per_data_set, ratio, rscript, subsets, table

import selrate

N, P = 500, 10
TIMED_SUBSETS = 64
R_FUNCTIONS = {
    "binomial": "glm",
    "negative-binomial": "glm.nb",
    "ordinal": "polr",
    "multinomial": "multinom",
}


def main():
    """Binomial, negative binomial, ordinal and multinomial searches, beside R."""
    table(f"CPU a data set at ({N}, {P}), BIC", "selrate", "Against", "Ratio", "Target", "")
    for family, function in R_FUNCTIONS.items():
        intercept = None if family == "ordinal" else 0.5
        study = subsets(family=family, n=N, p=P, beta=(1, 0.5, 0.3), intercept=intercept)
        sample = next(iter(selrate.samples(study, N)))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "data.csv")
            pd.DataFrame({"y": sample.y}).join(pd.DataFrame(sample.x)).to_csv(file, index=False)
            (theirs,) = rscript("families.R", file, family, TIMED_SUBSETS)
        ratio(family, per_data_set(study), f"`{function}` on every subset", theirs, at_least=1000)
    print(f"\nR's time is that of {TIMED_SUBSETS} random subsets, scaled up to all {2**P:,}.")
