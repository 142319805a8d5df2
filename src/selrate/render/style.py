"""The look of every figure, whatever the user's matplotlibrc says."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.colors import to_hex, to_rgb

from selrate.config.style import Style
from selrate.render.fonts import check_font, families_for

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9", "#777777")
# Then those of Paul Tol's that are least like them.
_MORE = ("#882255", "#999933", "#332288", "#44AA99", "#AA4499", "#663300", "#EE8866", "#117733")
_GOLDEN = 0.618034  # steps of this share of a scale never return to one place
_GREYS = ("0.0", "0.55", "0.3", "0.65", "0.15", "0.45")
_DASHES = (
    "-",
    (0, (5, 1.5)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (1.2, 1.2)),
    (0, (2.5, 2.5)),
    (0, (7, 1, 1, 1, 1, 1)),
    (0, (3, 1, 3, 1, 1, 1)),
)
_TICKS = {
    "major.width": 0.6,
    "major.size": 2.5,
    "major.pad": 2.5,
    "minor.width": 0.4,
    "minor.size": 1.5,
    "labelsize": "small",
}
_MARKERS = "os^DvPX<>"


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """Figures are made and saved inside this."""
    with mpl.rc_context():
        mpl.rcdefaults()
        check_font(style.font)
        mpl.rcParams.update(_settings(style))
        yield


def _settings(style: Style) -> dict[Any, Any]:
    return {
        "font.family": families_for("−×", style.font),  # which tick labels may need
        "font.size": style.font_size,
        "mathtext.fontset": "stix" if style.font == "STIXGeneral" else "custom",
        "mathtext.rm": f"{style.font}:normal",
        "mathtext.it": f"{style.font}:italic",
        "mathtext.cal": style.font,  # unused, but matplotlib would warn that its default is missing
        "mathtext.fallback": "stix",
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.titlepad": 4,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        **{f"{axis}tick.{key}": value for axis in "xy" for key, value in _TICKS.items()},
        "lines.linewidth": 1.1,
        "lines.markersize": 3,
        "legend.frameon": False,
        "legend.handlelength": 2.2,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1.3,
        "legend.labelspacing": 0.25,
        "legend.borderpad": 0.25,
        "figure.figsize": (style.width, style.height or style.width * 0.6),
        "savefig.dpi": style.dpi,
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "ps.fonttype": 42,
        "svg.hashsalt": "selrate",
    }


def colour(style: Style, index: int) -> str:
    """No two lines have one colour. Greys do repeat, out of step with the dashes and markers."""
    if style.greyscale:
        return _GREYS[index % len(_GREYS)]
    if index < len(palette := _COLOURS + _MORE):
        return palette[index]
    return to_hex(mpl.colormaps["turbo"](index * _GOLDEN % 1))


def dashes(index: int) -> Any:
    return _DASHES[index % len(_DASHES)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def tint(ink: str, strength: float) -> tuple[float, ...]:
    """A colour mixed with white. Unlike transparency, every format has it."""
    return tuple(1 - strength * (1 - part) for part in to_rgb(ink))
