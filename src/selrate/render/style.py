"""The look of every figure, whatever the user's matplotlibrc says, and byte-stable saving."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.figure import Figure

from selrate.specs.style import Style
from selrate.support.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9", "#777777")
_GREYS = ("0.0", "0.55", "0.3", "0.65", "0.15", "0.45")
_DASHES = (
    "-",
    (0, (5, 1.5)),
    (0, (5, 1.2, 1, 1.2)),
    (0, (1.2, 1.2)),
    (0, (2.5, 2.5)),
    (0, (7, 1, 1, 1, 1, 1)),
)
_MARKERS = "os^DvPX"
_METADATA: dict[str, dict[str, Any]] = {
    ".pdf": {"CreationDate": None},
    ".svg": {"Date": None},
    ".png": {},
}


@contextmanager
def styled(style: Style) -> Iterator[None]:
    """Figures are made and saved inside this."""
    with mpl.rc_context():
        mpl.rcdefaults()
        check_font(style.font)
        mpl.rcParams.update(_settings(style))
        yield


def check_font(family: str) -> None:
    try:
        font_manager.findfont(
            font_manager.FontProperties(family=[family]), fallback_to_default=False
        )
    except ValueError:
        raise InputError(f"style.font: no font {family!r} is installed") from None


def _settings(style: Style) -> dict[Any, Any]:
    maths = {
        f"mathtext.{kind}": f"{style.font}:{shape}"
        for kind, shape in (("rm", "normal"), ("it", "italic"), ("cal", "italic"))
    }
    return maths | {
        "font.family": [style.font, "DejaVu Sans"],
        "font.size": style.font_size,
        "mathtext.fontset": "stix" if style.font == "STIXGeneral" else "custom",
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.titley": 1.0,
        "axes.titlepad": 4,
        "figure.labelsize": "medium",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        **{
            f"{axis}tick.{key}": value
            for axis in "xy"
            for key, value in (
                ("major.width", 0.6),
                ("major.size", 2.5),
                ("minor.width", 0.4),
                ("minor.size", 1.5),
                ("labelsize", "small"),
            )
        },
        "lines.linewidth": 1.1,
        "lines.markersize": 3,
        "legend.frameon": False,
        "legend.columnspacing": 1.5,
        "legend.handlelength": 2.4,
        "figure.figsize": (style.width, style.width * 0.6),
        "figure.constrained_layout.use": True,
        "savefig.dpi": style.dpi,
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "svg.hashsalt": "selrate",
    }


def colour(style: Style, index: int) -> str:
    palette = _GREYS if style.greyscale else _COLOURS
    return palette[index % len(palette)]


def dashes(index: int) -> Any:
    return _DASHES[index % len(_DASHES)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def plain(text: str) -> str:
    """A user's text, kept from being read as mathematics."""
    return text.replace("$", r"\$")


def save(figure: Figure, *paths: Path) -> None:
    """Write the figure in the format that each path's suffix names."""
    for path in paths:
        if path.suffix.lower() not in _METADATA:
            raise InputError(f"{path}: a figure is saved as {', '.join(_METADATA)}")
    # The layout is worked out once, not once a format.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        for path in paths:
            figure.savefig(path, metadata=_METADATA[path.suffix.lower()])
