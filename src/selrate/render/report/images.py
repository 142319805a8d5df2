"""Pictures, made small enough to embed in the report."""

import base64
import io

from PIL import Image

from selrate.render.report.results import Record

WIDTH = 1600  # pixels: sharp on a dense screen, and about 250 to the inch in print
COLOURS = 128


def embedded(picture: bytes | Image.Image) -> Record:
    """The `src`, `width` and `height` of an <img>."""
    image = Image.open(io.BytesIO(picture)) if isinstance(picture, bytes) else picture
    image = image.convert("RGB")
    image.thumbnail((WIDTH, image.height), Image.Resampling.HAMMING)
    # Unlike the faster methods, this one leaves the white background white.
    palette = image.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    palette.save(file := io.BytesIO(), "png")
    source = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
    return {"src": source, "width": image.width, "height": image.height}
