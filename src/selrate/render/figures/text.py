"""Text that is measured and wrapped before it is drawn, so that a figure is laid out once."""

import functools
import re
from dataclasses import dataclass

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from selrate.render.fonts import LINE, families_for
from selrate.render.wording import as_prose

SMALL = 0.833  # matplotlib's "small", of tick labels and notes
# Where a line may break, best first: between sentences, between phrases, between words.
_BREAKS = (r"(?<=[.;]) (?![^[(]*[\])])", r"(?<=[,:]) (?![^[(]*[\])])", r"(?<![=∈\d]) (?![=∈])")


@dataclass(frozen=True)
class Type:
    """A font at one size. Lengths are in points."""

    family: str
    size: float

    @property
    def small(self) -> "Type":
        return Type(self.family, self.size * SMALL)

    @functools.lru_cache(4096)  # noqa: B019  # as a `Type` is a name and a number
    def width(self, text: str) -> float:
        """Of its longest line. Symbols are measured upright, which needs no parsing."""
        prose = as_prose(text)
        font = FontProperties(family=families_for(prose, self.family), size=self.size)
        measure = text_to_path.get_text_width_height_descent
        widest = max(measure(line, font, ismath=False)[0] for line in prose.split("\n"))
        return widest + 0.05 * self.size * text.count("$")

    def height(self, text: str) -> float:
        return LINE * self.size * len(text.splitlines())

    def wrapped(self, text: str, room: float) -> str:
        """In the fewest lines that fit, broken at the best places that give so few."""
        if self.width(text) <= room:
            return text
        tries = [self._broken(text, room, "|".join(_BREAKS[:k])) for k in (1, 2, 3)]
        fitting = [lines for lines in tries if self.width(lines) <= room]
        return min(fitting or tries[-1:], key=self.height)

    def _broken(self, text: str, room: float, breaks: str) -> str:
        lines: list[str] = []
        for piece in re.split(breaks, text):
            if lines and self.width(f"{lines[-1]} {piece}") <= room:
                lines[-1] += f" {piece}"
            else:
                lines.append(piece)
        return "\n".join(lines)
