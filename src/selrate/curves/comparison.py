"""Simulated rates beside the three closed forms."""

import numpy as np
import pandas as pd

from selrate.config.analyses import CurveComparison
from selrate.curves.of_study import formula_rates
from selrate.curves.published import PUBLISHED
from selrate.curves.refitted import refitted_curve
from selrate.studies.study import SubsetStudy


def compare_curves(study: SubsetStudy, rates: pd.DataFrame, fits: pd.DataFrame) -> pd.DataFrame:
    """`rates` with columns formula, published and refitted; empty where one does not apply."""
    formula = formula_rates(study).formula.to_numpy()
    table = rates.assign(formula=formula, published=np.nan, refitted=np.nan)
    printed = {c.name: PUBLISHED.get(c.name) for c in study.criteria if c.is_built_in}
    for (criterion, p_true), rows in table.groupby(["criterion", "p_true"]):
        curves = {
            "published": printed.get(criterion),
            "refitted": refitted_curve(fits, criterion, p_true),
        }
        for column, curve in curves.items():
            if curve:
                table.loc[rows.index, column] = curve.rate(rows.n, rows.p, rows.p - p_true)
    return table[list(CurveComparison.columns)]
