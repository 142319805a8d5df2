"""Marks that figures of several kinds draw."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

from selrate.render.style import tint

FAILURE_MARK = "F"
# The share of a panel's width over which the bars at one x may spread. Half of it must fit into
# the margin beside the first x, which is 0.045.
MOST_SPREAD = 0.06
_MOST_NAMES = 15  # along an axis


def draw_estimates(
    axis: Axes,
    x: pd.Series,
    rows: pd.DataFrame,
    look: dict[str, Any],
    place: int = 0,
    among: int = 1,
    apart: float = 0,
    bars: float = 1,
) -> Line2D:
    """The `value` of each row, a bar for its interval, and a mark where every fit failed.

    The line has this `place` `among` so many. They are drawn `apart` by that share of the panel's
    width, so that no bar hides another. `bars` is the strength of their colour; 0 for none.
    """
    ink = look["color"]
    drawn: list[Any] = []
    if bars:
        drawn.append(axis.vlines(x, rows.low, rows.high, color=tint(ink, bars), lw=0.6))
    if len(failed := x[rows.all_failed.notna()]):
        height = 0.05 + 0.06 * place  # of the panel's: a row along its foot for each line
        mark: dict[str, Any] = {"marker": rf"$\mathrm{{{FAILURE_MARK}}}$", "ms": 5, "mew": 0.3}
        foot = axis.get_xaxis_transform()
        axis.plot(failed, [height] * len(failed), ls="", color=ink, transform=foot, **mark)
    drawn += axis.plot(x.to_numpy(), rows.value.to_numpy(), **look)
    if aside := apart * (place - (among - 1) / 2):
        # Only the picture moves: the artists keep their data, on any scale.
        to_shares = axis.transScale + axis.transLimits
        for artist in drawn:
            artist.set_transform(to_shares + Affine2D().translate(aside, 0) + axis.transAxes)
    return drawn[-1]


def draw_reference(axis: Axes, height: float) -> None:
    axis.axhline(height, color="0.6", lw=0.6, zorder=0)


def number_columns(axis: Axes, names: Sequence[Any]) -> None:
    """Name the places 0, 1, … along x. Of many, as predictors may be, only some are named."""
    step = math.ceil(len(names) / _MOST_NAMES)
    axis.set_xticks(range(0, len(names), step), names[::step])
