"""`select` on a large file, beside a process that only reads it."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from measure import SELRATE, quickest, ratio, table


def main():
    """`select --replicates 0` on a clean CSV of 1,000,000 × 7, against `pandas.read_csv`."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(1_000_000, 6))).add_prefix("x")
    data["y"] = data.x0 + 0.5 * data.x1 + rng.normal(size=len(data))
    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(Path(folder, "data.csv"), index=False)
        ours = quickest([SELRATE, "select", "data.csv", "--response=y", "--replicates=0"], folder)
        theirs = quickest(
            [sys.executable, "-c", "import pandas; pandas.read_csv('data.csv')"], folder
        )
    table("A large file, wall", "selrate", "Against", "Ratio", "Target", "")
    ratio("`select --replicates 0`, 1,000,000 × 7", ours, "`pandas.read_csv`", theirs, at_most=2)
