"""Text that is measured and wrapped before it is drawn, so that a figure is laid out once."""

import re
from dataclasses import dataclass

from selrate.render.fonts import LINE, text_width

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

    def width(self, text: str) -> float:
        return text_width(text, self.family, self.size)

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
