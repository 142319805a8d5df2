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

from selrate.render.fonts import set_type
from selrate.support.errors import InputError


def save(figure: Figure, *paths: Path) -> None:
    """In the format that each path's suffix names."""
    set_type(figure)
    image = None
    for path in paths:
        match path.suffix.lower():
            case ".pdf":
                figure.savefig(path, metadata={"CreationDate": None})
            case ".svg":
                figure.savefig(path, metadata={"Date": None})
            case ".eps":
                path.write_bytes(_postscript(figure))
            case ".png" | ".tiff" | ".tif":
                image = image or pixels(figure)
                dpi = (mpl.rcParams["savefig.dpi"],) * 2
                # Pillow takes `compress_level` for a PNG, and `compression` for a TIFF.
                image.save(path, dpi=dpi, compress_level=1, compression="tiff_lzw")
            case _:
                raise InputError(f"{path}: a figure is saved as .pdf, .png, .svg, .eps or .tiff")


def pixels(figure: Figure) -> Image.Image:
    """At the style's resolution, and without the alpha channel that journals refuse."""
    on_screen = figure.dpi
    figure.dpi = mpl.rcParams["savefig.dpi"]
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    image = Image.frombytes("RGB", canvas.get_width_height(), canvas.buffer_rgba(), "raw", "RGBX")
    figure.dpi = on_screen
    return image


def _postscript(figure: Figure) -> bytes:
    """PostScript has no transparency, so a band is outlined, lest it hide another."""
    figure = copy.deepcopy(figure)
    for band in figure.findobj(PolyCollection):
        if band.get_alpha():
            ink = np.asarray(band.get_facecolor())[:, :3]
            band.set(alpha=None, facecolor="none", edgecolor=ink, linewidth=0.3)
    figure.savefig(file := io.BytesIO(), format="eps")
    return re.sub(rb"%%CreationDate: .*\n", b"", file.getvalue(), count=1)
