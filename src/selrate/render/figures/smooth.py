"""The smooth curves that go with observed rates: published, fitted or selrate's formula."""

from typing import Any

import numpy as np
import pandas as pd

from selrate.curves.published import MeanFunction, published_curve
from selrate.curves.refitted import refitted_curve
from selrate.render.rows import matching
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats
from selrate.support.where import require
from selrate.support.wording import as_text

_EQUATIONS = {"aic": 8, "bic": 9}
_CURVE_POINTS = 80
_FORMULA_POINTS = 30


def curve_of(line: pd.DataFrame, fits: pd.DataFrame | None) -> MeanFunction | None:
    """The fit to a line's rates; without `fits`, the published curve."""
    require(line, ["criterion", "p", "p_true"])
    cell = line.iloc[0]
    if fits is None:
        return published_curve(cell.criterion)
    varied = fits.columns[: fits.columns.get_loc("criterion")]
    fits = matching(fits, {key: [cell[key]] for key in varied if key in line})
    return refitted_curve(fits, cell.criterion, cell.p_true)


def name_of_curve(rows: pd.DataFrame, fits: pd.DataFrame | None) -> str:
    if fits is not None:
        return f"Eq. {14 if (fits.constant == 'r').any() else 5} as fitted here"
    numbers = sorted(_EQUATIONS[name] for name in rows.criterion.unique())
    return f"Published eq{'s' * (len(numbers) > 1)}. {' and '.join(map(str, numbers))}"


def along(line: pd.DataFrame, curve: MeanFunction) -> tuple[Floats, Floats]:
    """Sample sizes over the range of a line's, and the curve's rate at each."""
    p = line.p.iloc[0]
    # The curve starts just past n = p + r and is steepest there, so its points crowd there.
    first = max(line.n.min(), p + curve.r + 1e-3)
    n = first - 1 + np.geomspace(1, max(line.n.max() - first, 0) + 1, _CURVE_POINTS)
    rates = curve.rate(n, p, p - line.p_true.iloc[0])
    if curve.r != 1:  # eq. 14 is fitted as zero wherever it is undefined or negative
        return np.r_[line.n.min(), n], np.r_[0, np.fmax(rates, 0)]
    return n, rates


def formula_curves(described: dict[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    """selrate's formula along the range of n, for the scenarios that the rows have."""
    from selrate.curves.of_study import formula_rates  # scipy is slow to load

    study = SubsetStudy.parse(described)
    n = np.geomspace(rows.n.min(), rows.n.max(), _FORMULA_POINTS).round().astype(int).tolist()
    shown = {tuple(map(as_text, row)) for row in rows[list(study.varied)].to_numpy(object)}
    curves = [
        formula_rates(scenario.changed(n=n))[["n", "p", "p_true", "method", "formula"]].assign(
            **labels
        )
        for labels, scenario in study.scenarios
        if tuple(map(as_text, labels.values())) in shown
    ]
    return pd.concat(curves)
