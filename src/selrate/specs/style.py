"""How figures look."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from selrate.model.schema import Strict, as_sequence


class Style(Strict):
    width: Annotated[float, Field(ge=3, le=15)] = 6.5
    """In inches. Heights follow from it."""
    font: str = "STIXGeneral"
    """An installed family. STIXGeneral, DejaVu Sans and DejaVu Serif come with matplotlib."""
    font_size: Annotated[float, Field(ge=5, le=20)] = 9
    greyscale: bool = False
    formats: Annotated[
        tuple[Literal["pdf", "png", "svg"], ...],
        Field(min_length=1),
        BeforeValidator(as_sequence),
        AfterValidator(lambda formats: tuple(sorted(set(formats)))),
    ] = ("pdf", "png", "svg")
    dpi: Annotated[int, Field(ge=50, le=600)] = 300
    bands: bool = False
    """Shade each simulated curve's 95% interval."""
    curve: Literal["published", "refitted"] = "published"
    """The mean function drawn where the paper printed its constants."""
