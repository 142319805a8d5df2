"""Writing a figure's files. The same figure always gives the same bytes."""

import copy
import io
import re
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from selrate.support.errors import InputError

_SUFFIXES = (".pdf", ".png", ".svg", ".eps", ".tiff", ".tif")


def write_files(figure: Figure, paths: tuple[Path, ...]) -> None:
    """In the format that each path's suffix names."""
    for path in paths:
        if path.suffix.lower() not in _SUFFIXES:
            raise InputError(f"{path}: a figure is saved as {', '.join(_SUFFIXES)}")
    image = None
    for path in paths:
        match path.suffix.lower():
            case ".pdf":
                figure.savefig(path, metadata={"CreationDate": None})
            case ".svg":
                figure.savefig(path, metadata={"Date": None})
            case ".eps":
                path.write_bytes(_postscript(figure))
            case _:
                image = image or pixels(figure)
                dpi = (mpl.rcParams["savefig.dpi"],) * 2
                # Pillow takes `compress_level` for a PNG, and `compression` for a TIFF.
                image.save(path, dpi=dpi, compress_level=3, compression="tiff_lzw")


def pixels(figure: Figure) -> Image.Image:
    """At the style's resolution, and without the alpha channel that journals refuse."""
    on_screen, canvas = figure.dpi, figure.canvas
    figure.dpi = mpl.rcParams["savefig.dpi"]
    buffer, size = FigureCanvasAgg(figure).print_to_buffer()
    figure.dpi = on_screen
    figure.set_canvas(canvas)
    return Image.frombytes("RGB", size, buffer, "raw", "RGBX")


def _postscript(figure: Figure) -> bytes:
    """PostScript has no transparency, so a band is outlined, lest it hide another."""
    figure = copy.deepcopy(figure)
    for band in figure.findobj(PolyCollection):
        if band.get_alpha():
            ink = np.asarray(band.get_facecolor())[:, :3]
            band.set(alpha=None, facecolor="none", edgecolor=ink, linewidth=0.3)
    figure.savefig(file := io.BytesIO(), format="eps")
    return re.sub(rb"%%CreationDate: .*\n", b"", file.getvalue(), count=1)
