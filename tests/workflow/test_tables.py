"""What one job writes, the next reads unchanged."""

import numpy as np
import pandas as pd

from selrate.support.tables import read_table, write_table


def test_every_digit_and_label_comes_back(tmp_path):
    rng = np.random.default_rng(0)
    labels = ["NA", "None", "007", "-1", "=1+1", "@name", "a,b", "é"] * 500
    numbers = rng.normal(size=len(labels)) * 10.0 ** rng.integers(-30, 30, len(labels))
    table = pd.DataFrame({"candidate": labels, "rate": numbers})
    write_table(table, tmp_path / "table.csv")
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv"), table, check_exact=True)
    assert "\n=" not in (tmp_path / "table.csv").read_text(encoding="utf-8")
