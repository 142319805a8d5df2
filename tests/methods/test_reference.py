"""tests/data/methods.csv is a simulation in R, with intercept 1 and AR(1) normal X."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import selrate


@pytest.mark.slow
def test_every_measure_agrees_with_the_simulation_in_r():
    theirs = pd.read_csv(Path(__file__).parents[1] / "data" / "methods.csv")
    study = selrate.SubsetStudy(
        n=60,
        p=8,
        beta=[3, 1.5, 0, 0, 2],
        intercept=1,
        covariance="ar1",
        rho=0.5,
        vary={"sigma": [1, 3]},
        methods=list(theirs.method.unique()),
        measures=["true_positives", "false_positives", "model_error", "inclusion", "bias"],
        replicates=4000,
    )
    ours = selrate.evaluate(study).measures.astype({"sigma": float})
    both = theirs.merge(ours, on=["sigma", "method", "measure"], suffixes=("", "_ours"))
    assert len(both) == len(theirs) == 60
    gaps = abs(both.value - both.value_ours) - 4 * np.hypot(both.se, both.se_ours)
    assert both[gaps > 0].empty
