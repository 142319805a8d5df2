"""A matrix of shaded cells, each with its number where there is room."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from selrate.render.figures.margins import INCH
from selrate.support.arrays import Flags, Floats

ROW_HEIGHT = 1.2  # in ems
_NUMBERS = 0.72  # the size of the numbers, relative to other text
_DIGIT = 0.56  # its width, in ems
_LEGIBLE = 4  # points
_LUMA = [0.3, 0.59, 0.11]  # how bright red, green and blue look


def shade(axis: Axes, values: Floats, shades: ScalarMappable) -> None:
    """The first row is at the top, and a cell's centre is at its column and row."""
    rows, columns = (np.arange(size + 1) - 0.5 for size in values.shape)
    axis.pcolormesh(columns, rows, values, cmap=shades.cmap).set_norm(shades.norm)
    axis.set_ylim(rows[-1], rows[0])
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)


def write_in_cells(
    axis: Axes,
    texts: list[list[str]],
    values: Floats,
    shades: ScalarMappable,
    bold: Flags,
    em: float,
) -> None:
    """Call it once the panel has its size. Cells too small for their numbers get none."""
    box = axis.get_window_extent()
    wide, tall = np.array([box.width, box.height]) * INCH / axis.figure.dpi / values.shape[::-1]
    longest = max(len(text) for row in texts for text in row)
    size = min(_NUMBERS * em, tall, wide / (_DIGIT * longest))
    if size < _LEGIBLE:
        return
    dark = shades.to_rgba(values)[..., :3] @ _LUMA < 0.5
    for i, j in zip(*np.nonzero(np.isfinite(values)), strict=True):
        look = {"color": "white" if dark[i, j] else "black", "size": size}
        weight = "bold" if bold[i, j] else "normal"
        axis.text(j, i, texts[i][j], look, ha="center", va="center_baseline", weight=weight)
