"""R's splines, polynomials and scaling.

Each keeps in `state` what it learns from the data at its first call, and treats new data alike.
"""

from typing import Any

import numpy as np
from numpy.polynomial import legendre, polyutils

from selrate.datasets.limits import check_design_size
from selrate.selection.design.collinearity import triangular_factor
from selrate.support.arrays import Floats

State = dict[str, Any]


def bs(state: State, x: Floats, df: Any = None, knots: Any = None, degree: Any = 3) -> Floats:
    """B-splines, less the first. Beyond the data, their outermost polynomials go on."""
    degree = _count(degree, "degree", x)
    inner = _count(df, "df", x, least=degree) - degree if df is not None else 0
    return _splines(state, x, inner, knots, degree)(x)


def ns(state: State, x: Floats, df: Any = 1, knots: Any = None) -> Floats:
    """Natural cubic splines, which go on as straight lines beyond the data."""
    splines = _splines(state, x, _count(df, "df", x) - 1, knots, 3)
    ends = splines.t[[0, -1]]
    inside = x.clip(*ends)
    basis = splines(inside) + (x - inside)[:, None] * splines(inside, 1)
    # The combinations whose second derivative is 0 at both ends.
    return basis @ np.linalg.qr(splines(ends, 2).T, mode="complete").Q[:, 2:]


def poly(state: State, x: Floats, degree: Any = 1, *, raw: Any = False) -> Floats:
    """Powers of x; unless `raw`, made orthonormal on the data."""
    degree = _count(degree, "degree", x)
    if raw:
        return x[:, None] ** np.arange(1, degree + 1)
    # Legendre's polynomials span the same spaces as the powers, and are far from collinear.
    ends = state.setdefault("ends", (x.min(), x.max()))
    basis: Any = legendre.legvander(polyutils.mapdomain(x, ends, (-1, 1)), degree)
    if "weights" not in state:
        if degree >= len(np.unique(x)):
            raise ValueError("the degree must be less than the number of different values")
        root = triangular_factor(basis)
        state["weights"] = np.linalg.inv(root) * np.sign(root.diagonal())
    return basis @ state["weights"][:, 1:]


def scale(state: State, x: Floats, center: Any = True, scale: Any = True) -> Floats:
    """`center` and `scale` are each TRUE, FALSE or a number."""
    if center is True:
        center = state.setdefault("mean", x.mean())
    x = x - center
    if scale is True:
        scale = state.setdefault("spread", np.sqrt(x @ x / (len(x) - 1)))
    return x if scale is False else x / scale


def center(state: State, x: Floats) -> Floats:
    return scale(state, x, scale=False)


def _splines(state: State, x: Floats, count: int, knots: Any, degree: int) -> Any:
    """With the inner `knots`, or else `count` of them at quantiles."""
    from scipy.interpolate import BSpline

    if not state:
        if knots is None:
            knots = np.quantile(x, np.arange(1, count + 1) / (count + 1))
        inner = np.sort(np.asarray(knots, float), axis=None)
        check_design_size(len(x), len(inner))
        if not ((x.min() < inner) & (inner < x.max())).all():
            raise ValueError("the knots must lie inside the data's range; try a lower df")
        state["knots"] = np.pad(inner, degree + 1, constant_values=(x.min(), x.max()))
    return BSpline(state["knots"], np.eye(len(state["knots"]) - degree - 1)[:, 1:], degree)


def _count(value: Any, name: str, x: Floats, least: int = 1) -> int:
    if not isinstance(value, float | int) or value % 1 or value < least:
        raise ValueError(f"the {name} must be one whole number, at least {least}")
    check_design_size(len(x), int(value))
    return int(value)
