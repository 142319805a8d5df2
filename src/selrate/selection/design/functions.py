"""The functions of R's formulas that formulaic lacks, or defines in another way."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from formulaic import FactorValues, transforms
from formulaic.utils.stateful_transforms import stateful_transform
from scipy.interpolate import BSpline

from selrate.support.arrays import Floats


@stateful_transform
def ns(x: pd.Series, df: int = 1, knots: Sequence[float] | None = None, _state: Any = None) -> Any:
    """R's natural cubic spline: knots at quantiles, and straight lines beyond the data."""
    values = np.asarray(x, float)
    if not _state:
        inner = np.quantile(values, np.arange(1, df) / df) if knots is None else np.sort(knots)
        if df < 1 or not ((values.min() < inner) & (inner < values.max())).all():
            raise ValueError("its knots must lie inside the data's range; try a lower df")
        _state["knots"] = [values.min()] * 4 + inner.tolist() + [values.max()] * 4
    ends = _state["knots"][0], _state["knots"][-1]
    spline = BSpline(_state["knots"], np.eye(len(_state["knots"]) - 4)[:, 1:], 3)
    inside = values.clip(*ends)
    basis = spline(inside) + (values - inside)[:, None] * spline(inside, 1)
    return _numbered(basis @ np.linalg.qr(spline(ends, 2).T, mode="complete").Q[:, 2:])


@stateful_transform
def bs(x: pd.Series, *options: Any, _state: Any = None, **named: Any) -> Any:
    """As in R, it predicts beyond the data."""
    named.setdefault("extrapolation", "extend")
    return transforms.basis_spline(x, *options, _state=_state, **named)


@stateful_transform
def poly(x: pd.Series, degree: int = 1, raw: bool = False, _state: Any = None) -> Any:
    """As in R, column 1 is the first power, even of a raw polynomial."""
    return _numbered(np.asarray(transforms.poly(x, degree, raw, _state=_state)))


def log(x: pd.Series, base: float = np.e) -> pd.Series:
    return np.log(x) / np.log(base)


def offset(x: pd.Series) -> Floats:
    if np.asarray(x).dtype.kind not in "biuf":
        raise ValueError("an offset must be numbers")
    return np.asarray(x, float)


def relevel(x: pd.Series, ref: object) -> Any:
    return transforms.C(x, transforms.ContrastsRegistry.treatment(ref))


def _numbered(columns: Floats) -> Any:
    return FactorValues(columns, column_names=tuple(str(j + 1) for j in range(columns.shape[1])))


FUNCTIONS = {
    **{function.__name__: function for function in (ns, bs, poly, log, offset, relevel)},
    **{name: getattr(np, name) for name in ("sqrt", "log1p", "sin", "cos", "pi")},
    "TRUE": True,
    "FALSE": False,
    "c": lambda *values: list(values),
    "cbind": lambda *columns: np.column_stack(columns),
    "exp10": lambda x: 10.0**x,
    "factor": transforms.C,
    "ifelse": np.where,
    "pmax": np.maximum,
    "pmin": np.minimum,
}
