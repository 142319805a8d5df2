"""Finding fonts, and drawing the characters that a font lacks in another."""

import contextlib
import functools
from collections.abc import Iterator

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from selrate.config.style import BUNDLED_FONTS
from selrate.render.wording import without_maths
from selrate.support.errors import InputError

LINE = 1.2  # from one line to the next, in ems
# These claim characters that they draw as boxes, or as the symbols of TeX's encodings.
_NOT_FOR_TEXT = ("Last Resort", "LastResort", "cm", "STIXNonUnicode", "STIXSize")


def check_font(family: str) -> None:
    if family not in BUNDLED_FONTS:
        _add_new_fonts()
    try:
        font_manager.findfont(FontProperties(family=[family]), fallback_to_default=False)
    except ValueError:
        raise InputError(f"style.font: no font {family!r} is installed") from None


def _add_new_fonts() -> None:
    """matplotlib lists the machine's fonts once, and keeps that list on disk for good."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        # As in matplotlib's own listing, a font that FreeType cannot scale is passed over.
        with contextlib.suppress(OSError, RuntimeError, ValueError):
            font_manager.fontManager.addfont(path)


def _font(family: str, weight: str | int = "normal") -> FT2Font:
    path = font_manager.findfont(FontProperties(family=[family], weight=weight))
    return font_manager.get_font(path)


@functools.cache
def _characters(family: str, weight: str | int) -> frozenset[str]:
    return frozenset(map(chr, _font(family, weight).get_charmap())) | {"\n"}


def families_for(text: str, family: str, weight: str | int = "normal") -> list[str]:
    """`family`, then the installed fonts that have the characters of `text` which it lacks."""
    families = [family]
    while lacking := set(text).difference(*(_characters(name, weight) for name in families)):
        character = min(lacking)
        found = next((name for name in _spares() if character in _characters(name, weight)), None)
        if found is None:
            raise InputError(
                f"no installed font has the character {character!r} (U+{ord(character):04X}) of "
                f"{text!r}; install one that does, such as a Noto font, or change the text"
            )
        families.append(found)
    return families


def _spares() -> Iterator[str]:
    yield from BUNDLED_FONTS
    _add_new_fonts()
    names = sorted(font_manager.get_font_names())
    yield from (name for name in names if not name.startswith(_NOT_FOR_TEXT))


def set_type(drawing: Artist) -> None:
    """Give each text the fonts that it needs, so that no character is drawn as a box, and the
    same spacing of lines in every font."""
    for text in drawing.findobj(Text):
        upright, family = without_maths(text.get_text()), text.get_fontfamily()[0]
        if len(families := families_for(upright, family, text.get_fontweight())) > 1:
            # matplotlib falls back on other fonts only in text that has no mathematics.
            text.set(text=upright, fontfamily=families)
        if "\n" in upright and (metrics := (font := _font(family)).get_sfnt_table("OS/2")):
            extent = (metrics["sTypoAscender"] - metrics["sTypoDescender"]) / font.units_per_EM
            text.set_linespacing(LINE / extent)
