"""How figures look."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool

from selrate.support.schema import Strict, as_sequence

BUNDLED_FONTS = ("STIXGeneral", "DejaVu Sans", "DejaVu Serif")  # they come with matplotlib

Width = Annotated[float, Field(ge=3, le=15)]
Height = Annotated[float, Field(ge=1, le=30)]
LegendPlace = Literal["below", "above", "right", "inside", "none"]


class Style(Strict):
    """The look of every figure: the config's `style`.

    Parameters
    ----------
    width, height
        In inches. By default the height follows from the width and the number of panels.
    font, font_size
        An installed family, and its size in points. STIXGeneral, DejaVu Sans and DejaVu Serif
        come with matplotlib.
    legend
        `below`, `above`, `right`, `inside` (the first panel) or `none`.
    note
        Whether a line under each figure states its scenario and replicates.
    greyscale
        Tell lines apart by shade and dashes alone.
    formats, dpi
        The files that the workflow writes, and the resolution of PNG and TIFF.
    bands
        Shade each simulated curve's 95% interval.
    curve
        The mean function drawn where the paper printed its constants: `published` or `refitted`.

    Examples
    --------
    >>> Style(width=3.3, font_size=8).changed(greyscale=True).width
    3.3
    """

    width: Width = 6.5
    height: Height | None = None
    font: str = "STIXGeneral"
    font_size: Annotated[float, Field(ge=5, le=20)] = 9
    legend: LegendPlace = "below"
    note: StrictBool = True
    greyscale: bool = False
    formats: Annotated[
        tuple[Literal["pdf", "png", "svg", "eps", "tiff"], ...],
        Field(min_length=1),
        BeforeValidator(as_sequence),
        AfterValidator(lambda formats: tuple(sorted(set(formats)))),
    ] = ("pdf", "png", "svg")
    dpi: Annotated[int, Field(ge=50, le=600)] = 300
    bands: bool = False
    curve: Literal["published", "refitted"] = "published"
