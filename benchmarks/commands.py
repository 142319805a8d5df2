"""The commands, each as a process with its kernels compiled."""

import tempfile

import numpy as np
import pandas as pd
from measure import SELRATE, quickest, row, seconds, table


def main():
    table("Command", "Wall time")
    with tempfile.TemporaryDirectory() as folder:
        rng = np.random.default_rng(1)
        for name, rows, columns in (("small", 200, 10), ("pilot", 500, 15), ("large", 100_000, 30)):
            x = pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x")
            x.assign(y=x.x0 - x.x1 / 2 + rng.normal(size=rows)).round(5).to_csv(
                f"{folder}/{name}.csv", index=False
            )
        for words, note in [
            ("--help", ""),
            ("rate --n 100 --p 8 --beta 3,2", ""),
            ("plan --p 10 --beta 3,2 --reliability 0.8", ""),
            ("plan --p 12 --beta 3,2,1,0.5 --design correlated-normal --reliability 0.8", ""),
            ("plan --pilot pilot.csv --response y --reliability 0.8", ", 500 × 15"),
            ("select small.csv --response y", ", 200 × 10"),
            ("select large.csv --response y", ", 100,000 × 30"),
            ("select small.csv --response y --search backward", ""),
            ("select large.csv --response y --search backward", ""),
            ("select small.csv --response y --search lasso --criterion cv10", ""),
        ]:
            row(f"`selrate {words}`{note}", seconds(quickest([SELRATE, *words.split()], folder)))
