"""The smooth curves that go with observed rates: published, fitted or selrate's formula."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from selrate.curves.published import MeanFunction, published_curve
from selrate.curves.refitted import refitted_curve
from selrate.render.rows import matching
from selrate.studies.study import SubsetStudy
from selrate.support.arrays import Floats
from selrate.support.where import NoRows

_EQUATIONS = {"aic": "8", "bic": "9"}
_CURVE_POINTS = 80
_FORMULA_POINTS = 30


def curve_of(cell: pd.Series, fits: pd.DataFrame | None) -> MeanFunction | None:
    """The fit to the rates of a line with this row; without `fits`, the published curve."""
    if fits is None:
        return published_curve(cell.criterion)
    varied = fits.columns[: fits.columns.get_loc("criterion")]
    return refitted_curve(matching(fits, dict(cell.filter(varied))), cell.criterion, cell.p_true)


def name_of_curve(rows: pd.DataFrame, fits: pd.DataFrame | None) -> str:
    if fits is not None:
        return f"Eq. {14 if (fits.constant == 'r').any() else 5} as fitted here"
    numbers = [number for name, number in _EQUATIONS.items() if name in set(rows.criterion)]
    return f"Published eq{'s' * (len(numbers) > 1)}. {' and '.join(numbers)}"


def along(sizes: pd.Series, cell: pd.Series, curve: MeanFunction) -> tuple[Floats, Floats]:
    """Sample sizes over the range of a line's, and the curve's rate at each."""
    # The curve starts just past n = p + r and is steepest there, so its points crowd there.
    first = max(sizes.min(), cell.p + curve.r + 1e-3)
    n = first - 1 + np.geomspace(1, max(sizes.max() - first, 0) + 1, _CURVE_POINTS)
    rates = curve.rate(n, cell.p, cell.p - cell.p_true)
    if curve.r != 1:  # eq. 14 is fitted as zero wherever it is undefined or negative
        return np.r_[sizes.min(), n], np.r_[0, np.fmax(rates, 0)]
    return n, rates


def formula_curves(described: dict[str, Any], rows: pd.DataFrame) -> pd.DataFrame:
    """selrate's formula along the range of n, for the scenarios and the p that the rows have."""
    from selrate.curves.of_study import formula_rates  # scipy is slow to load

    n = np.geomspace(rows.n.min(), rows.n.max(), _FORMULA_POINTS).round()
    curves = []
    for labels, scenario in SubsetStudy.parse(described).scenarios:
        with suppress(NoRows):
            shown = matching(rows, labels)
            curves.append(formula_rates(scenario.changed(n=n), set(shown.p)).assign(**labels))
    return pd.concat(curves)
