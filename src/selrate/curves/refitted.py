"""Reads a curve back from a table of fitted constants."""

import pandas as pd

from selrate.curves.published import MeanFunction


def refitted_curve(fits: pd.DataFrame, criterion: str, p_true: int) -> MeanFunction | None:
    """The fit for this criterion and true model: the adjusted one, if there is one."""
    rows = fits[(fits.criterion == criterion) & (fits.p_true.astype(str) == str(p_true))]
    rows = rows.drop_duplicates("constant", keep="last")
    if rows.empty or rows.estimate.isna().any():
        return None
    return MeanFunction(**{"k": 1.0} | dict(zip(rows.constant, rows.estimate, strict=True)))
