"""The files are simulations in R, with intercept 1 and AR(1) normal X."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import selrate


@pytest.mark.slow
@pytest.mark.parametrize(("file", "rows"), [("methods.csv", 60), ("penalised.csv", 25)])
def test_every_measure_agrees_with_the_simulation_in_r(file, rows):
    theirs = pd.read_csv(Path(__file__).parents[1] / "data" / file)
    study = selrate.SubsetStudy(
        n=60,
        p=8,
        beta=[3, 1.5, 0, 0, 2],
        intercept=1,
        covariance="ar1",
        rho=0.5,
        vary={"sigma": list(theirs.sigma.unique())},
        methods=list(theirs.method.unique()),
        measures=list(theirs.measure.str.replace(r"_\d+$", "", regex=True).unique()),
        replicates=4000,
    )
    ours = selrate.evaluate(study).measures.astype({"sigma": float})
    both = theirs.merge(ours, on=["sigma", "method", "measure"], suffixes=("", "_ours"))
    assert len(both) == len(theirs) == rows
    gaps = abs(both.value - both.value_ours) - 4 * np.hypot(both.se, both.se_ours)
    assert both[~(gaps <= 0)].empty
